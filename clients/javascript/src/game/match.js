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
  _episode;
  /** @type {Game[]} */
  _games = [];

  /** @param {Public.Options | Episode} options */
  constructor(options = {}) {
    this._episode = options instanceof Episode ? options : deal(options);
  }

  get games() {
    return this._episode.hands.map((state, number) => (this._games[number] ??= new Game(state)));
  }

  get game() {
    const state = this._episode.current;
    return (this._games[state.handNumber] ??= new Game(state));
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
    return standingAfter(this._episode.current).totals;
  }

  get winners() {
    const state = this._episode.current;
    return matchWinners(state.rules, standingAfter(state));
  }

  legalMoves() {
    return this.game.legalMoves();
  }

  /** @param {Public.Tile} move */
  play(move) {
    this.game.play(move);
  }

  undo() {
    const state = this._episode.withdrawDeal();
    this._games.splice(state.handNumber + 1);
    new Game(state).undo();
  }

  copy() {
    return new Match(this._episode.copy());
  }

  position(seat = this.turn) {
    return this.game.position(seat);
  }

  record() {
    const { hands, rng } = this._episode;
    return { ...makeRecord(hands[0].rules, hands), next_seed: String(rng.seed) };
  }

  toJSON() {
    return this.record();
  }
}
