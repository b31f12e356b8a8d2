// What everyone at the table can prove about each hand.
//
// A draw or pass proves that the mover held nothing that fitted, and says nothing of tiles drawn later. So the places
// in a hand (slots) are ordered by when their tiles arrived, and each count says how many of the oldest lack something.

import { check, range, zeros } from "../checks.js";
import { HALVES, isDouble, tileId } from "../rules/notation.js";
import { newEvent, offer } from "./events.js";
import { bestTileOpens, openEnds, openingRank, takesMixed } from "./legal.js";

/** @import { SeatEvent } from "./events.js" */
/** @import { LegalMove, State } from "./state.js" */

/** What is known of one seat. */
export class Knowledge {
  /** @type {number[]} The tiles that would have opened the hand, had they been dealt. */
  undealt = [];
  lacksUndealt = 0;
  /** @type {SeatEvent[]} Newest first. */
  events = [];

  /** @param {number} suits */
  constructor(suits) {
    this.leftOpen = zeros(suits);
    this.passedOver = zeros(suits);
    this.lacksSuit = zeros(suits);
    this.lacksDouble = zeros(suits);
    /** 1 for each suit that any tile would have fitted at its latest draw or pass. */
    this.lacked = zeros(suits);
  }

  /** The oldest slot that could hold a tile. @param {number} tile */
  oldestSlot(tile) {
    const [high, low] = HALVES[tile];
    if (high === low) return this.lacksDouble[high];
    return Math.max(this.lacksSuit[high], this.lacksSuit[low], this.undealt.includes(tile) ? this.lacksUndealt : 0);
  }

  /** @type {(size: number, suits: number[], doubles: number[]) => void} */
  ruleOut(size, suits, doubles) {
    for (const suit of suits) this.lacksSuit[suit] = size;
    for (const suit of doubles) this.lacksDouble[suit] = size;
  }

  /** Account for a tile by the oldest slot that admits it, which assumes the least. @param {number} tile */
  takeSlot(tile) {
    const slot = this.oldestSlot(tile);
    const shifted = (/** @type {number} */ count) => (count > slot ? count - 1 : count);
    this.lacksSuit = this.lacksSuit.map(shifted);
    this.lacksDouble = this.lacksDouble.map(shifted);
    this.lacksUndealt = shifted(this.lacksUndealt);
    for (const event of this.events) event.kept = shifted(event.kept);
  }

  /**
   * The chance of holding each tile, if the slots are filled oldest first.
   * @type {(size: number, unseen: boolean[]) => number[]}
   */
  chances(size, unseen) {
    const oldest = unseen.map((hidden, tile) => (hidden ? this.oldestSlot(tile) : size));
    const bySlot = zeros(size + 1);
    for (let slot = size - 1, escapes = 1; slot >= 0; slot--) {
      const choices = oldest.filter((first) => first <= slot).length - slot;
      check(choices > 0, "no deal allows these moves: too few unseen tiles fit what a hand is known to lack");
      escapes *= 1 - 1 / choices;
      bySlot[slot] = 1 - escapes;
    }
    return oldest.map((slot) => bySlot[slot]);
  }
}

/**
 * Just before a move, note what it shows of the hands.
 * @type {(state: State, known: Knowledge[], move: LegalMove) => void}
 */
export function noteMove(state, known, move) {
  const { halves } = move;
  const [mover, size, open] = [known[state.turn], state.handSizes[state.turn], openEnds(state)];
  const suitsOf = (/** @type {number[]} */ ends) => [...new Set(ends.map((end) => state.ends[end].suit))];
  const doublesIn = (/** @type {number[]} */ tiles) => tiles.filter(isDouble).map((tile) => HALVES[tile][0]);
  const betterOpeners = () => {
    const rank = halves ? openingRank(state, tileId(halves[0], halves[1])) : 0;
    return range(state.rules.tiles).filter((tile) => openingRank(state, tile) > rank);
  };
  if (!state.log.length && bestTileOpens(state)) {
    const undealt = betterOpeners();
    for (const [seat, knowledge] of known.entries()) {
      const held = undealt.some((tile) => state.hands[seat].has(tile));
      check(!held, `seat ${seat} holds a tile that would open the hand; leader is the seat that moved first`);
      knowledge.ruleOut(size, [], doublesIn(undealt));
      [knowledge.undealt, knowledge.lacksUndealt] = [undealt, size];
    }
  }
  if (move.name !== "draw") mover.events.unshift(newEvent(state, move, known[(state.turn + 1) % known.length].lacked));
  if (!halves) mover.lacked = offer(state).map(Math.floor);
  if (halves) {
    for (const suit of suitsOf(open)) if (suit !== halves[0]) mover.passedOver[suit]++;
    mover.leftOpen[halves[1]]++;
    mover.takeSlot(tileId(halves[0], halves[1]));
  } else if (state.opened) {
    mover.ruleOut(size, suitsOf(open.filter((end) => takesMixed(state, end))), suitsOf(open));
  } else {
    check(state.opening !== "any_tile", "any tile may open the hand");
    mover.ruleOut(size, [], doublesIn(betterOpeners()));
  }
}
