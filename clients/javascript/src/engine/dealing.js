// Starting a hand, and the hands of a match one after another.

import { range, zeros } from "../checks.js";
import { tileId } from "../rules/notation.js";
import { rulesOfHand } from "../rules/variants.js";
import { bestTileOpens, openingRank } from "./legal.js";
import { applyMove } from "./moves.js";
import { Rng } from "./rng.js";
import { isOneSide, matchWinners, standingAfter } from "./scoring.js";
import { State } from "./state.js";

/** @import { FullRules } from "../rules/variants.js" */
/** @import { Standing } from "./state.js" */

/**
 * The tiles of a hand's deal, in the order that is shuffled.
 * @type {(rules: FullRules, handNumber: number) => number[]}
 */
export function tilesDealt(rules, handNumber) {
  if (!rules.trains) return range(rules.tiles);
  const { hub } = rulesOfHand(rules, handNumber);
  return range(rules.tiles).with(tileId(hub, hub), 0).slice(1); // the 0-0 stands in the place of the hub
}

/**
 * A hand from its hands and then its boneyard, unless the rules want it dealt again.
 * @type {(rules: FullRules, standing: Standing, stock: number[], leader: number) => State | undefined}
 */
export function dealStock(rules, standing, stock, leader) {
  const hands = range(rules.players).map((seat) => stock.slice(seat * rules.hand_size, (seat + 1) * rules.hand_size));
  const state = new State(rules, standing, hands, leader, stock.slice(rules.players * rules.hand_size));
  const claims = hands.map((hand) => Math.max(...hand.map((tile) => openingRank(state, tile))));
  const best = bestTileOpens(state) ? Math.max(...claims) : 0;
  if (best) state.turn = claims.indexOf(best);
  if (rules.opening_hands === "first" && standing.handNumber === 0) state.deal.leader = state.turn;
  return best || state.opening !== "highest_double" ? state : undefined;
}

/** A hand as it stood after its first `count` moves. @type {(state: State, count?: number) => State} */
export function replayed(state, count = state.log.length) {
  const { hands, boneyard, leader } = state.deal;
  const again = /** @type {State} */ (dealStock(state.rules, state, [...hands.flat(), ...boneyard], leader));
  for (const move of state.log.slice(0, count)) applyMove(again, move);
  return Object.assign(again, { seed: state.seed });
}

/** Who leads the hand after this one. @type {(state: State, result: NonNullable<State["result"]>) => number} */
function nextLeader({ rules, turn, deal, laid }, { blocked, winners, pips }) {
  if (rules.next_leader !== "rotate" && !blocked) return turn;
  if (rules.next_leader !== "hand_winner") return (deal.leader + 1) % rules.players;
  if (!isOneSide(rules, winners)) return (laid[0].seat + 1) % rules.players;
  const fromBlocker = range(rules.players).map((steps) => (laid[laid.length - 1].seat + steps) % rules.players);
  return fromBlocker.filter((seat) => winners.includes(seat)).sort((one, other) => pips[one] - pips[other])[0];
}

/** One hand, or the hands of a match so far. */
export class Episode {
  _rules;
  /** @type {State[]} */
  _hands;

  /** @param {FullRules} rules @param {bigint} seed */
  constructor(rules, seed) {
    this._rules = rules;
    this.rng = new Rng(seed);
    this._hands = [this._deal({ handNumber: 0, totals: zeros(rules.players) }, this.rng.below(rules.players))];
  }

  /** @param {Standing} standing @param {number} leader */
  _deal(standing, leader) {
    for (const { seed } = this.rng; ;) {
      const stock = this.rng.shuffle(tilesDealt(this._rules, standing.handNumber));
      const state = dealStock(this._rules, standing, stock, leader);
      if (state) return Object.assign(state, { seed });
    }
  }

  /** Every hand so far. The next is dealt when it is asked for, so moves may be made on a hand itself. */
  get hands() {
    const [rules, last] = [this._rules, this._hands[this._hands.length - 1]];
    if (rules.match && last.result && !matchWinners(rules, standingAfter(last)).length) {
      last.followed = true;
      this._hands.push(this._deal(standingAfter(last), nextLeader(last, last.result)));
    }
    return this._hands;
  }

  copy() {
    const twin = new Episode(this._rules, 0n);
    twin._hands = this._hands.map((hand) => Object.assign(replayed(hand), { followed: hand.followed }));
    twin.rng.seed = this.rng.seed;
    return twin;
  }

  /** Take back a deal on which no move has been made, and return the hand that has the latest move. */
  withdrawDeal() {
    const { hands, current } = this;
    if (current.log.length || hands.length === 1) return current;
    this.rng.seed = current.seed;
    hands.pop();
    return Object.assign(hands[hands.length - 1], { followed: false });
  }

  get current() {
    return this.hands[this.hands.length - 1];
  }
}
