// For each line of standard input, plays a hand or match and writes what it saw as one line of JSON.

import { createInterface } from "node:readline";
import { Game, Match, loadRecord } from "../../clients/javascript/index.js";

const glance = (played) => [played.turn, played.legalMoves(), (played.game ?? played).points];

function everything(played) {
  const game = played.game ?? played;
  const { over, blocked, winners, hands, ends, table, boneyardSize, history } = game;
  return {
    facts: [over, blocked, winners, hands, ends, table, boneyardSize],
    history: history.map(({ seat, move, end }) => [seat, move, end]),
    result: [played.over, played.winners, played.totals ?? null, played.rules],
    positions: hands.map((_, seat) => played.position(seat)),
    records: [played.record(), game.record()],
  };
}

/** After each number of moves in `stops`, it looks at everything, and at an odd one goes on from its own record. */
function replay({ options, moves = [], stops = [], record }) {
  let played = record ? loadRecord(record) : new (options.match ? Match : Game)(options);
  const seen = [];
  for (const [count, move] of [...moves, null].entries()) {
    seen.push(glance(played));
    if (stops.includes(count)) {
      seen.push(everything(played));
      if (count % 2) played = loadRecord(JSON.parse(JSON.stringify(played.record())));
    }
    if (move) played.play(move);
  }
  return seen;
}

for await (const line of createInterface({ input: process.stdin })) {
  try {
    console.log(JSON.stringify(replay(JSON.parse(line))));
  } catch (error) {
    console.log(JSON.stringify(error.message));
  }
}
