// Starting a hand, and the hands of a match one after another.

import { range, zeros } from "../checks.js";
import { tileId } from "../rules/notation.js";
import { rulesOfHand } from "../rules/variants.js";
import { bestTileOpens, openingRank } from "./legal.js";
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
  #rules;
  /** @type {State[]} */
  #hands;

  /** @param {FullRules} rules @param {bigint} seed */
  constructor(rules, seed) {
    this.#rules = rules;
    this.rng = new Rng(seed);
    this.#hands = [this.#deal({ handNumber: 0, totals: zeros(rules.players) }, this.rng.below(rules.players))];
  }

  /** @param {Standing} standing @param {number} leader */
  #deal(standing, leader) {
    for (;;) {
      const stock = this.rng.shuffle(tilesDealt(this.#rules, standing.handNumber));
      const state = dealStock(this.#rules, standing, stock, leader);
      if (state) return state;
    }
  }

  /** Every hand so far. The next is dealt when it is asked for, so moves may be made on a hand itself. */
  get hands() {
    const [rules, last] = [this.#rules, this.#hands[this.#hands.length - 1]];
    if (rules.match && last.result && !matchWinners(rules, standingAfter(last)).length) {
      this.#hands.push(this.#deal(standingAfter(last), nextLeader(last, last.result)));
    }
    return this.#hands;
  }

  get current() {
    return this.hands[this.hands.length - 1];
  }
}
