// One hand. A game and a seat's view are the same state, but for the tiles that the view leaves out.

import { range, zeros } from "../checks.js";
import { tileId } from "../rules/notation.js";
import { rulesOfHand } from "../rules/variants.js";

/** @import { FullRules } from "../rules/variants.js" */
/** @typedef {{ handNumber: number, totals: number[] }} Standing Where a match stands as a hand begins. */
/** @typedef {{ name: string, action: number, halves?: number[], end?: number }} LegalMove */

export const newEnd = (/** @type {number} */ suit) => ({
  suit,
  marked: false, // a train open to all
  owed: false,
  crosswise: false, // a double, in All Fives
  bare: false, // a spinner's tip with nothing on it
  spinnerSide: false, // where the spinner is still the end of the line
  locked: false, // waiting for its own double
});

export class State {
  /** The suit of the hub or spinner, laid or awaited, or else -1. */
  hub = -1;
  /** How many later doubles have owed sides. */
  owingDoubles = 0;
  /** The mover has drawn in this turn. */
  drew = false;
  /** The mover must go on along their own train. */
  chaining = false;
  /** The mover has the move that a double gave, and is bound by no debt. */
  freeMove = false;
  /** A later hand of the match has been dealt. */
  followed = false;
  /** In a match, the seed that is next again once this hand is taken back. */
  seed = 0n;
  /** @type {Set<number>} In the order of laying. */
  table = new Set();
  /** @type {ReturnType<typeof newEnd>[]} */
  ends = [];
  /** @type {(LegalMove & { seat: number, drawn?: number })[]} */
  log = [];
  /** @type {{ blocked: boolean, pips: number[], winners: number[] } | undefined} Once the hand is over. */
  result;

  /**
   * @param {FullRules} rules
   * @param {Standing} standing
   * @param {number[][]} hands empty where they are hidden
   * @param {number} leader
   * @param {number[]} boneyard in the order of drawing, or empty if it is hidden
   */
  constructor(rules, { handNumber, totals }, hands, leader, boneyard = []) {
    const { opening, hub } = rulesOfHand(rules, handNumber);
    this.rules = rules;
    this.opening = opening;
    this.handNumber = handNumber;
    this.totals = totals;
    this.deal = { hands, boneyard, leader };
    this.turn = leader;
    this.hands = hands.map((hand) => new Set(hand));
    this.handSizes = hands.map(() => rules.hand_size);
    this.draws = 0;
    this.points = zeros(rules.players);
    this.inFirstTurn = hands.map(() => rules.first_turn === "chain");
    if (opening === "hub" || rules.trains) this.hub = hub;
    if (rules.trains) {
      this.table.add(tileId(hub, hub));
      this.addEnds(hub, rules.namedEnds);
    }
  }

  get opened() {
    return this.ends.length > 0;
  }

  /** The moves that laid a tile. */
  get laid() {
    return this.log.filter((move) => move.halves);
  }

  /** Whether the next tile must pay a debt. */
  get owing() {
    return !this.freeMove && this.ends.some((end) => end.owed);
  }

  get drawable() {
    const { draw, boneyardSize, reserve } = this.rules;
    return draw === "none" ? 0 : Math.max(boneyardSize - this.draws - reserve, 0);
  }

  /** @param {number} suit @param {number} count */
  addEnds(suit, count) {
    const added = range(count).map(() => newEnd(suit));
    this.ends.push(...added);
    return added;
  }
}
