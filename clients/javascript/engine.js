#!/usr/bin/env node
// Answers positions on standard input with the moves of an exported agent: node engine.js AGENT.onnx

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { Opponent } from "./index.js";

const MAX_LINE_BYTES = 100_000;

/** The lines of a stream. One that is too long is cut just past the limit. @param {AsyncIterable<Buffer>} stream */
async function* lines(stream) {
  let line = Buffer.alloc(0);
  for await (let chunk of stream) {
    for (let end; (end = chunk.indexOf("\n")) >= 0; chunk = chunk.subarray(end + 1)) {
      yield Buffer.concat([line, chunk.subarray(0, end)]);
      line = Buffer.alloc(0);
    }
    line = Buffer.concat([line, chunk]).subarray(0, MAX_LINE_BYTES + 1);
  }
  if (line.length) yield line;
}

/** @type {(opponent: Opponent, line: Buffer) => Promise<string>} */
async function answer(opponent, line) {
  let id;
  try {
    if (line.length > MAX_LINE_BYTES) throw new Error(`the request is longer than ${MAX_LINE_BYTES} bytes`);
    const request = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(line));
    if (request?.id instanceof Object) throw new Error("id must be text or a number");
    if (typeof request?.id === "number" && Math.abs(request.id) > Number.MAX_SAFE_INTEGER) {
      throw new Error("id is past 2^53, where JavaScript rounds numbers; send it as text");
    }
    id = request?.id;
    for (const name of ["id", "legal_moves"]) delete request?.[name];
    return JSON.stringify({ id, move: await opponent.move(request) });
  } catch (error) {
    return JSON.stringify({ id, error: /** @type {Error} */ (error).message });
  }
}

try {
  if (process.argv.length !== 3) throw new Error("give one exported agent, as in: node engine.js agent.onnx");
  const opponent = await Opponent.load(await readFile(process.argv[2]));
  process.stdout.on("error", () => process.exit()); // nobody is listening any more
  for await (const line of lines(process.stdin)) {
    if (line.length <= MAX_LINE_BYTES && /^[ \t\r]*$/.test(line.toString())) continue;
    if (!process.stdout.write(`${await answer(opponent, line)}\n`)) await once(process.stdout, "drain");
  }
} catch (error) {
  console.error(`error: ${/** @type {Error} */ (error).message}`);
  process.exitCode = 2;
}
