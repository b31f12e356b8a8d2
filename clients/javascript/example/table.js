// One hand against the agent in agent.onnx, which may be exported for Cross, Double Cross, Maltese Cross, Block or Draw.
// The page deals and keeps the moves. Each seat is told only what it could see.

import { Opponent, View } from "cross-dominoes";

const YOU = 0;
const NAMES = ["You", "The agent"];

const element = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const create = (/** @type {string} */ tag, /** @type {object} */ properties) =>
  Object.assign(document.createElement(tag), properties);

function shuffledSet() {
  /** @type {string[]} */
  const tiles = [];
  for (let high = 0; high <= 6; high++) {
    for (let low = 0; low <= high; low++) tiles.splice(Math.random() * (tiles.length + 1), 0, `${high}-${low}`);
  }
  return tiles;
}

/** @type {(moves: string[]) => Promise<string>} */
function ask(moves) {
  element("status").textContent = "Your move. The first number goes against an end.";
  return new Promise((choose) => {
    const buttons = moves.map((move) => create("button", { textContent: move, onclick: () => choose(move) }));
    element("choices").replaceChildren(...buttons);
    buttons[0].focus();
  });
}

/** Returns how the hand ended. @param {Opponent} opponent */
async function playHand(opponent) {
  const boneyard = shuffledSet();
  const hands = [boneyard.splice(0, 7), boneyard.splice(0, 7)];
  /** @type {string[][]} The moves, as each seat saw them. */
  const seen = [[], []];
  const position = (/** @type {number} */ seat) => ({ ...opponent.rules, seat, hand: hands[seat], moves: seen[seat] });

  while (seen[YOU].slice(-2).join() !== "pass,pass") {
    const yours = new View(position(YOU));
    element("ends").textContent = yours.ends.join(", ");
    element("hand").textContent = yours.hand.join(", ");

    const { turn } = yours;
    const move = await (turn === YOU ? ask(yours.legalMoves()) : opponent.move(position(turn)));
    element("choices").replaceChildren();
    element("log").prepend(create("li", { textContent: `${NAMES[turn]}: ${move}` }));
    if (move.includes("-") && new View(position(turn)).hand.length === 1) {
      if (turn === YOU) element("hand").textContent = "";
      return `${NAMES[turn]} went out, and won.`;
    }
    seen[turn].push(move === "draw" ? `draw ${boneyard.shift()}` : move);
    seen[1 - turn].push(move);
  }
  const pips = (/** @type {number} */ seat) =>
    new View(position(seat)).hand.flatMap((tile) => tile.split("-")).reduce((sum, half) => sum + Number(half), 0);
  return `The hand is blocked, and fewer pips win: you hold ${pips(YOU)} and the agent ${pips(1)}.`;
}

try {
  const response = await fetch("agent.onnx");
  if (!response.ok) throw new Error("agent.onnx is missing: export an agent into this folder");
  element("status").textContent = await playHand(await Opponent.load(await response.arrayBuffer()));
  element("choices").append(create("button", { textContent: "Deal again", onclick: () => location.reload() }));
} catch (error) {
  element("status").textContent = String(error);
}
