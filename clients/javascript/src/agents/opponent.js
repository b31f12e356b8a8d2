// Playing from an exported agent.

import { check, checkObject, quote } from "../checks.js";
import { Rng, readSeed } from "../engine/rng.js";
import { View, readStanding, rulesOfPosition } from "../game/view.js";
import { RULE_NAMES, rulesOfHand } from "../rules/variants.js";
import { matchChances, softmax } from "./match-odds.js";
import { readMetadata } from "./metadata.js";

/** @import * as Runtime from "onnxruntime-web/wasm" */
/** @import * as Public from "../../index.d.ts" */

const TIE = 3e-5; // logits this near the best count as equal to it, so that rounding picks no move

// An ONNX model that returns its input. A runtime that fails on this is at fault itself.
const TRIVIAL = "CAc6NwoQCgF4EgF5IghJZGVudGl0eRIBZ1oPCgF4EgoKCAgBEgQKAggBYg8KAXkSCgoICAESBAoCCAFCBAoAEA0=";

async function startRuntime() {
  const runtime = await import("onnxruntime-web/wasm"); // only now, so that a page with no opponent never fetches it
  runtime.env.wasm.numThreads ??= 1; // more only slow a small network down
  const session = await runtime.InferenceSession.create(Uint8Array.from(atob(TRIVIAL), (byte) => byte.charCodeAt(0)));
  await session.release();
  return runtime;
}

/** @type {(problem: string, cause: unknown) => Error} */
const failure = (problem, cause) => new Error(`${problem}: ${/** @type {Error} */ (cause).message}`, { cause });

/** @implements {Public.Opponent} */
export class Opponent {
  /** A function, which no Proxy around an opponent reaches into. */
  _onnx;
  _metadata;
  /** @type {Promise<unknown>} Settles once all that was asked of the session so far is done. */
  _idle = Promise.resolve();
  /** @type {Promise<void> | undefined} */
  _released;

  /** @param {Uint8Array | ArrayBuffer} bytes */
  static async load(bytes) {
    check(bytes?.byteLength >= 0, "Opponent.load takes the bytes of a file, as a Uint8Array or an ArrayBuffer");
    const model = new Uint8Array(bytes);
    const runtime = await startRuntime().catch((cause) => {
      throw failure("onnxruntime-web could not be downloaded or started", cause);
    });
    try {
      const metadata = readMetadata(model);
      return new Opponent(runtime, await runtime.InferenceSession.create(model), metadata);
    } catch (cause) {
      throw failure("the file cannot be used as an agent", cause);
    }
  }

  /**
   * @param {typeof Runtime} runtime
   * @param {Runtime.InferenceSession} session
   * @param {ReturnType<typeof readMetadata>} metadata
   */
  constructor(runtime, session, metadata) {
    this._onnx = () => ({ Tensor: runtime.Tensor, session });
    this._metadata = metadata;
    this.rules = metadata.rules.keywords;
  }

  /** @param {Public.Position} position @param {Public.MoveOptions} options */
  async move(position, options = {}) {
    const { temperature = 0, seed } = checkObject("the options", options, ["temperature", "seed"]);
    const valid = Number.isFinite(temperature) && temperature >= 0;
    check(valid, `temperature must be a number, 0 or more, not ${quote(temperature)}`);
    const [rng, view] = [new Rng(readSeed(seed)), this._view(position)];
    const moves = view.legalMoves();
    if (moves.length === 1) return moves[0];
    const { scores, observation } = await this._evaluate(view);
    const best = Math.max(...scores);
    if (!temperature) return moves[scores.findIndex((score) => score >= best - TIE * Math.min(Math.abs(best), 1))];
    // With the position mixed in, one seed serves a whole game.
    rng.absorb(new Uint32Array(observation.buffer));
    let rest = rng.below(2 ** 48) / 2 ** 48;
    return moves[
      softmax(scores, temperature).findIndex((odds, index) => (rest -= odds) < 0 || index === moves.length - 1)
    ];
  }

  /** @param {Public.Position} position */
  async advise(position) {
    const [view, standing] = [this._view(position), readStanding(rulesOfPosition(position), position)];
    const { scores, value } = await this._evaluate(view);
    const probabilities = softmax(scores, 1);
    const moves = view.legalMoves().map((move, index) => ({ move, probability: probabilities[index] }));

    const { rules, reward, matchOdds } = this._metadata;
    let chance = reward === "win" ? (1 + value * (rules.sides - 1)) / rules.sides : NaN;
    if (matchOdds) chance = matchChances(rules, matchOdds, standing)[view.seat % rules.sides] + value / matchOdds.scale;
    return {
      moves: moves.sort((one, other) => other.probability - one.probability),
      chance: Number.isNaN(chance) ? null : Math.min(Math.max(chance, 0), 1),
    };
  }

  release() {
    return (this._released ??= this._inTurn(() => this._onnx().session.release()));
  }

  /** @param {Public.Position} position */
  _view(position) {
    check(!this._released, "this opponent has been released; load it again to go on");
    const [own, told] = [this._metadata.rules, rulesOfPosition(position)];
    check(
      own.match || !told.match || !this._metadata.handsOnly,
      "this agent was exported for single hands, and its weights play a match in another way; export it with --match",
    );
    // An agent that only knows single hands also plays the hands of a match, without seeing the score.
    const asked = own.match ? told : rulesOfHand(told, 0);
    const name = RULE_NAMES.find((rule) => own[rule] !== asked[rule]);
    if (name)
      throw new Error(`the position has ${name}=${asked[name]}, and this agent plays ${JSON.stringify(this.rules)}`);
    const view = new View(position);
    check(view.turn === view.seat, `it is the turn of seat ${view.turn}, not of seat ${view.seat}`);
    return view;
  }

  /** The logits of the legal moves, and the value or NaN. @param {View} view */
  async _evaluate(view) {
    const { Tensor, session } = this._onnx();
    const [observation, mask] = [
      view.observation(this._metadata.encoding, this._metadata.rules.match),
      view.actionMask(),
    ];
    const inputs = {
      observation: new Tensor(observation, [1, observation.length]),
      action_mask: new Tensor(mask, [1, mask.length]),
    };
    const { logits, value } = await this._inTurn(() => session.run(inputs));
    const scores = [.../** @type {Float32Array} */ (logits.data)].filter((_, action) => mask[action]);
    check(scores.every(Number.isFinite), "the agent is damaged: it scores a legal move as NaN or infinite");
    return { scores, value: Number(value?.data[0]), observation };
  }

  /** The session does one thing at a time. @type {<T>(work: () => Promise<T>) => Promise<T>} */
  _inTurn(work) {
    const done = this._idle.then(work);
    this._idle = done.catch(() => {});
    return done;
  }
}
