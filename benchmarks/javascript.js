// The time that the JavaScript client takes for a move with a choice: node benchmarks/javascript.js AGENT.onnx

import { readFile } from "node:fs/promises";
import { Game, Match, Opponent } from "../clients/javascript/index.js";

const [WARM_UP, MOVES] = [500, 3000];
const opponent = await Opponent.load(await readFile(process.argv[2]));
const times = [];
for (let seed = 0; times.length < WARM_UP + MOVES; seed++) {
  const played = new (opponent.rules.match ? Match : Game)({ ...opponent.rules, seed });
  while (!played.over) {
    const [choices, start] = [played.legalMoves().length, performance.now()];
    played.play(await opponent.move(played.position()));
    if (choices > 1) times.push(performance.now() - start);
  }
}
const sorted = times.slice(WARM_UP, WARM_UP + MOVES).sort((one, other) => one - other);
const [median, slow] = [0.5, 0.99].map((share) => sorted[share * MOVES].toFixed(2));
console.log(`${median} ms a move, or ${slow} at the 99th percentile`);
