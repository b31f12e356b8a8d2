// A seat's observation. The manual's page on encodings defines every field.

import { range } from "../checks.js";
import { eventFields } from "./events.js";
import { newEnd } from "./state.js";

/** @import { Knowledge } from "./knowledge.js" */
/** @import { State } from "./state.js" */

/** @type {(applies: unknown, values: (number | boolean)[]) => (number | boolean)[]} */
const only = (applies, values) => (applies ? values : []);

/** A token for each move, padded to the longest hand. @type {(state: State, seat: number) => number[]} */
function history({ rules, log }, seat) {
  const { players, tiles, actions } = rules;
  const tokens = log.map(({ seat: mover, action, drawn }) => {
    const place = (mover - seat + players) % players;
    return 1 + place * (actions + tiles) + (drawn === undefined ? action : actions + drawn);
  });
  const draws = rules.draw === "none" ? 0 : rules.boneyardSize;
  const mostMoves = tiles + 2 * draws + (tiles + 1) * (players * (rules.trains ? 2 : 1) - 1);
  return range(mostMoves).map((index) => tokens[index] ?? 0);
}

/** @type {(state: State, known: Knowledge[], seat: number, encoding: string, withScore: boolean) => Float32Array} */
export function observe(state, known, seat, encoding, withScore) {
  const { rules, ends, table, handSizes: sizes } = state;
  const { players, suits, tiles } = rules;
  const [hand, penalties] = [state.hands[seat], rules.scoreTable.penalties];
  const order = range(players).map((place) => (seat + place) % players);
  const named = (rules.trains ? [...order, players] : range(rules.namedEnds)).map((end) => ends[end] ?? newEnd(-1));
  const count = (/** @type {typeof ends} */ some) => range(suits).map((n) => some.filter((e) => e.suit === n).length);

  const fields = [
    range(tiles).map((tile) => hand.has(tile)),
    range(tiles).map((tile) => table.has(tile)),
    count(ends),
    count(ends.filter((end) => end.owed)).map((owed) => owed / 4),
    range(suits).map((suit) => suit === state.hub),
    only(rules.unlock, count(ends.filter((end) => end.locked)).map(Boolean)),
    only(rules.owing_doubles === 1, [state.owingDoubles]),
    named.flatMap((end) => count([end])),
    named.flatMap((end) => [end.marked, end.owed, end.crosswise, end.bare, end.spinnerSide]),
    order.flatMap((each) => known[each].leftOpen.map((times) => times / 4)),
    order.flatMap((each) => known[each].passedOver.map((times) => times / 4)),
    order.map((each) => sizes[each] / rules.hand_size),
    order.map((each) => each === state.turn),
    [state.drawable / tiles, state.opened, state.drew],
    rules.scoresInPlay ? order.map((each) => state.points[each] / 50) : [],
    withScore ? order.map((each) => state.totals[each] / (penalties ? 100 : rules.target)) : [],
    only(withScore && penalties, [state.handNumber / rules.max_pip]),
    only(rules.first_turn === "chain", [...order.map((each) => state.inFirstTurn[each]), state.chaining]),
    only(rules.after_double === "anywhere", [state.freeMove]),
  ];
  if (encoding !== "basic") {
    const unseen = range(tiles).map((tile) => !hand.has(tile) && !table.has(tile));
    fields.push(
      order.slice(1).flatMap((each) => known[each].chances(sizes[each], unseen)),
      order.flatMap((each) => known[each].lacksSuit.map((slots) => slots / sizes[each])),
      order.flatMap((each) => known[each].lacksDouble.map((slots) => slots / sizes[each])),
    );
  }
  if (encoding === "events") fields.push(...eventFields(state, known, order));
  if (encoding === "history") fields.push(history(state, seat));
  return Float32Array.from(fields.flat(), Number);
}
