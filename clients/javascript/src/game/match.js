// A whole match: hand after hand, with running totals.

import { checkObject } from "../checks.js";
import { Episode } from "../engine/dealing.js";
import { readSeed } from "../engine/rng.js";
import { matchWinners, standingAfter } from "../engine/scoring.js";
import { RULE_NAMES, readRules } from "../rules/variants.js";
import { Game } from "./game.js";
import { makeRecord } from "./record-format.js";

/** @import * as Public from "../../index.d.ts" */

/** @param {Public.Options} options */
function deal(options) {
  const { seed, ...keywords } = checkObject("the rules", options, [...RULE_NAMES, "seed"]);
  return new Episode(readRules({ ...keywords, match: true }), readSeed(seed));
}

/** @implements {Public.Match} */
export class Match {
  #episode;
  /** @type {Game[]} */
  #games = [];

  /** @param {Public.Options | Episode} options */
  constructor(options = {}) {
    this.#episode = options instanceof Episode ? options : deal(options);
  }

  get games() {
    return this.#episode.hands.map((state, number) => (this.#games[number] ??= new Game(state)));
  }

  get game() {
    const state = this.#episode.current;
    return (this.#games[state.handNumber] ??= new Game(state));
  }

  get rules() {
    return this.game.rules;
  }

  get turn() {
    return this.game.turn;
  }

  get over() {
    return this.game.over;
  }

  get totals() {
    return standingAfter(this.#episode.current).totals;
  }

  get winners() {
    const state = this.#episode.current;
    return matchWinners(state.rules, standingAfter(state));
  }

  legalMoves() {
    return this.game.legalMoves();
  }

  /** @param {Public.Tile} move */
  play(move) {
    this.game.play(move);
  }

  position(seat = this.turn) {
    return this.game.position(seat);
  }

  record() {
    const { hands, rng } = this.#episode;
    return { ...makeRecord(hands[0].rules, hands), next_seed: String(rng.seed) };
  }
}
