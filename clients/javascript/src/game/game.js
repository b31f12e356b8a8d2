// One checked hand, hidden tiles included.

import { check, quote, wholeNumber } from "../checks.js";
import { Episode, replayed } from "../engine/dealing.js";
import { legalMoves } from "../engine/legal.js";
import { applyMove } from "../engine/moves.js";
import { readSeed } from "../engine/rng.js";
import { State } from "../engine/state.js";
import { handNames, moveNames, readMove, tileName } from "../rules/notation.js";
import { readRules, rulesOfHand } from "../rules/variants.js";
import { makeRecord } from "./record-format.js";

/** @import * as Public from "../../index.d.ts" */

/** @param {Public.Options} options */
function deal(options) {
  const rules = readRules(options, ["seed"]);
  check(!rules.match, "a Game is one hand; use Match for a match");
  return new Episode(rules, readSeed(options.seed)).current;
}

/** @implements {Public.Game} */
export class Game {
  _state;

  /** @param {Public.Options | State} options */
  constructor(options = {}) {
    this._state = options instanceof State ? options : deal(options);
  }

  get rules() {
    return this._state.rules.keywords;
  }

  get turn() {
    return this._state.turn;
  }

  get over() {
    return this._state.result !== undefined;
  }

  get blocked() {
    return this._state.result?.blocked ?? false;
  }

  get winners() {
    return [...(this._state.result?.winners ?? [])];
  }

  get points() {
    return [...this._state.points];
  }

  get hands() {
    return this._state.hands.map(handNames);
  }

  get boneyardSize() {
    return this._state.rules.boneyardSize - this._state.draws;
  }

  get ends() {
    return this._state.ends.map((end) => end.suit);
  }

  get table() {
    return [...this._state.table].map(tileName);
  }

  get history() {
    return this._state.log.map(({ seat, name, end }) => ({ seat, move: name, end: end ?? null }));
  }

  legalMoves() {
    return moveNames(legalMoves(this._state));
  }

  /** @param {Public.Tile} move */
  play(move) {
    check(!this.over, `${quote(move)} cannot be played: the hand is over`);
    const legal = legalMoves(this._state);
    const meant = readMove(this._state.rules, legal, move);
    check(meant, `${quote(move)} is not legal for seat ${this.turn}; legal moves: ${moveNames(legal).join(", ")}`);
    applyMove(this._state, meant);
  }

  undo() {
    const state = this._state;
    check(state.log.length, "there is no move to take back");
    check(!state.followed, "the match has gone on from this hand; use its own undo");
    Object.assign(state, replayed(state, state.log.length - 1)); // in place, since a match may hold it too
  }

  copy() {
    return new Game(replayed(this._state));
  }

  position(seat = this.turn) {
    const { rules, deal: dealt, log, totals, handNumber, chaining, turn } = this._state;
    wholeNumber("seat", seat, 0, rules.players - 1);
    const draws = (/** @type {number} */ holder) =>
      log.flatMap(({ seat: mover, drawn }) => (mover === holder && drawn !== undefined ? [tileName(drawn)] : []));
    const ownDraws = draws(seat);
    return {
      ...rules.keywords,
      seat,
      leader: log[0]?.seat ?? turn,
      hand: handNames(dealt.hands[seat]),
      moves: log.map((move) => (move.seat === seat && move.name === "draw" ? `draw ${ownDraws.shift()}` : move.name)),
      ...(rules.match && { totals: [...totals], hand_number: handNumber }),
      ...(chaining && turn !== seat && { turn }),
      // The hands of a finished game lie face up, to be scored.
      ...(this.over && { revealed: dealt.hands.map((hand, holder) => [...handNames(hand), ...draws(holder)]) }),
    };
  }

  record() {
    const { rules, handNumber, totals } = this._state;
    if (rules.match_ends === "after_hand") return makeRecord(rulesOfHand(rules, handNumber), [this._state]);
    return {
      ...makeRecord(rules, [this._state]),
      version: 2,
      standing: { hand_number: handNumber, totals: [...totals] },
    };
  }

  toJSON() {
    return this.record();
  }
}
