// For each line of [position, encoding] on standard input, writes what a View makes of it as one line of JSON.

import { createInterface } from "node:readline";
import { View } from "../../clients/javascript/index.js";

const base64 = (array) => Buffer.from(array.buffer).toString("base64");

for await (const line of createInterface({ input: process.stdin })) {
  const [position, encoding] = JSON.parse(line);
  try {
    const view = new View(position);
    const facts = [view.turn, view.hand, view.ends, view.legalMoves()];
    console.log(JSON.stringify([...facts, base64(view.actionMask()), base64(view.observation(encoding))]));
  } catch (error) {
    console.log(JSON.stringify(error.message));
  }
}
