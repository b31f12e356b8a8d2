// A hand as one seat tells it: its own tiles, and the moves.

import { check, checkList, quote, range, wholeNumber, within, zeros } from "../checks.js";
import { Knowledge, noteMove } from "../engine/knowledge.js";
import { legalMoves } from "../engine/legal.js";
import { holdsLink, makeMove, mayChain, moveOn, plainlyEnded } from "../engine/moves.js";
import { observe } from "../engine/observation.js";
import { matchWinners } from "../engine/scoring.js";
import { State } from "../engine/state.js";
import { handNames, moveNames, readMove, readTile, spell, tileLaid, tileName } from "../rules/notation.js";
import { readRules } from "../rules/variants.js";

/** @import * as Public from "../../index.d.ts" */
/** @import { FullRules } from "../rules/variants.js" */

const MAX_TOTAL = 1e8;
const ENCODINGS = ["basic", "belief", "events", "history"];
const POSITION_KEYS = ["hand", "moves", "seat", "leader", "totals", "hand_number", "turn", "revealed"];

/** @param {Public.Position} position */
export function rulesOfPosition(position) {
  const rules = readRules(position, POSITION_KEYS, "the position");
  check(!position.revealed, "the hand is over");
  return rules;
}

/** @param {FullRules} rules @param {Pick<Public.Position, "totals" | "hand_number">} position */
export function readStanding(rules, { totals, hand_number: handNumber }) {
  check(rules.match || (totals ?? handNumber ?? null) === null, "totals and hand_number need match: true");
  const listed = checkList("totals", totals ?? zeros(rules.players));
  check(listed.length === rules.players, "totals needs a number for each seat");
  const standing = {
    handNumber: wholeNumber("hand_number", handNumber ?? 0, 0, rules.playsEveryHub ? rules.max_pip : MAX_TOTAL),
    totals: listed.map((total) => wholeNumber("a total", total, 0, MAX_TOTAL)),
  };
  const alike = listed.every((total, seat) => total === listed[seat % rules.sides]);
  check(alike, `partners have the same total, so totals cannot be ${quote(totals)}`);
  check(!(rules.match_resets && listed.every(Boolean)), "totals return to 0 once every side has points");
  check(!matchWinners(rules, standing).length, `with totals of ${quote(totals)}, the match is already over`);
  return standing;
}

/** @implements {Public.View} */
export class View {
  _state;
  _known;

  /** @param {Public.Position} position */
  constructor(position) {
    const rules = rulesOfPosition(position);
    const { hand, turn } = position;
    this.seat = wholeNumber("seat", position.seat ?? 0, 0, rules.players - 1);
    const leader = wholeNumber("leader", position.leader ?? 0, 0, rules.players - 1);
    const hidden = range(rules.players).map(() => []);
    this._state = new State(rules, readStanding(rules, position), hidden, leader);
    this._known = hidden.map(() => new Knowledge(rules.suits));

    check(Array.isArray(hand) && hand.length === rules.hand_size, `hand must list the ${rules.hand_size} tiles dealt`);
    for (const tile of hand) this._state.hands[this.seat].add(this._unseenTile(tile));
    const moves = checkList("moves", position.moves ?? []);
    for (const [index, move] of moves.entries()) {
      // Laying on one's own train closes it to the others, so the next tile there can only be the same seat's.
      const goesOn = index + 1 < moves.length ? spell(moves[index + 1]).endsWith(`@${this.turn}`) : turn === this.turn;
      within(`move ${index + 1} (${quote(move)})`, () => this._follow(move, goesOn));
    }
    check((turn ?? this.turn) === this.turn, `after these moves it is the turn of seat ${this.turn}`);
  }

  get turn() {
    return this._state.turn;
  }

  get hand() {
    return handNames(this._state.hands[this.seat]);
  }

  get ends() {
    return this._state.ends.map((end) => end.suit);
  }

  legalMoves() {
    return moveNames(this._ownMoves());
  }

  actionMask() {
    const mask = new Int8Array(this._state.rules.actions);
    for (const { action } of this._ownMoves()) mask[action] = 1;
    return mask;
  }

  observation(encoding = "belief", withScore = this._state.rules.match) {
    check(ENCODINGS.includes(encoding), `a view has no ${quote(encoding)} observation`);
    return observe(this._state, this._known, this.seat, encoding, withScore);
  }

  _ownMoves() {
    return this.turn === this.seat ? legalMoves(this._state) : [];
  }

  /** @param {number} tile */
  _isSeen(tile) {
    return this._state.hands[this.seat].has(tile) || this._state.table.has(tile);
  }

  /** @param {unknown} written */
  _unseenTile(written) {
    const { tile } = readTile(this._state.rules, written);
    check(!this._isSeen(tile), `${tileName(tile)} is already in play`);
    return tile;
  }

  /**
   * The legal move that a told one stands for. Another seat is taken to hold the tile that it lays.
   * @param {unknown} told
   */
  _read(told) {
    const [state, turn, own] = [this._state, this.turn, this.turn === this.seat];
    const laid = tileLaid(state.rules, told);
    if (laid && !own) {
      const mayHold = !this._isSeen(laid.tile) && this._known[turn].oldestSlot(laid.tile) < state.handSizes[turn];
      check(mayHold, `seat ${turn} cannot hold ${tileName(laid.tile)}`);
    }
    check(!laid || laid.end || state.rules.first_turn !== "chain", 'it must name its train, like "6-3@0"');
    const legal = own ? legalMoves(state) : legalMoves(state, laid ? [laid.tile] : []);
    const move = readMove(state.rules, legal, told);
    const instead = own ? `, which may play ${moveNames(legal).join(" or ")}` : "";
    check(move, `it is not legal for seat ${turn}${instead}`);
    return move;
  }

  /** @type {(told: unknown, chainGoesOn: boolean) => void} */
  _follow(told, chainGoesOn) {
    const [state, turn, own] = [this._state, this.turn, this.turn === this.seat];
    const [, draw, drawn] = /^(draw) *[:=]? *(.*)$/.exec(spell(told)) ?? [];
    const move = this._read(draw ?? told);
    check(!draw || own === !!drawn, `seat ${this.seat}'s own draws name their tile, like "draw 5-1", and no others do`);
    noteMove(state, this._known, move);
    makeMove(state, move, drawn ? this._unseenTile(drawn) : undefined);
    check(!plainlyEnded(state), "it ends the hand");

    const link = mayChain(state, move) ? [state.ends[turn].suit] : [];
    moveOn(state, move, link.length > 0 && (own ? holdsLink(state) : chainGoesOn));
    if (!state.chaining) this._known[turn].ruleOut(state.handSizes[turn], link, link); // nothing more fitted
  }
}
