// Points, and the winners of a hand and of a match.

import { range, sum } from "../checks.js";
import { HALVES } from "../rules/notation.js";

/** @import { FullRules } from "../rules/variants.js" */
/** @import { Standing, State } from "./state.js" */

/** The values of a seat and of any partner. @type {(rules: FullRules, bySeat: number[], seat: number) => number[]} */
const ofSide = (rules, bySeat, seat) => bySeat.filter((_, other) => (other - seat) % rules.sides === 0);

/** @type {(bySeat: number[], best: (...values: number[]) => number) => number[]} */
const seatsWith = (bySeat, best) => range(bySeat.length).filter((seat) => bySeat[seat] === best(...bySeat));

/** @type {(rules: FullRules, seats: number[]) => boolean} */
const isOneSide = (rules, seats) => seats.length * rules.sides === rules.players;

/**
 * What a tile scores at once, worked out before it is laid.
 * @type {(state: State, against: number, leaving: number, index?: number) => number}
 */
export function pointsForLaying(state, against, leaving, index) {
  if (state.rules.scoring !== "fives") return 0;
  const others = state.ends.filter((end, other) => other !== index && !end.bare);
  const own = index === undefined || against === leaving ? against + leaving : leaving;
  const count = own + sum(others.map((end) => end.suit * (end.crosswise ? 2 : 1)));
  return sum(Object.entries(state.rules.counts).map(([unit, each]) => (count % +unit ? 0 : (count / +unit) * each)));
}

/**
 * Whether the mover's points from play have just won the match, in a hand that is not yet scored.
 * @param {State} state
 */
export const reachesTarget = ({ rules, totals, points, turn }) =>
  rules.match_ends === "at_once" && totals[turn] + sum(ofSide(rules, points, turn)) >= rules.target;

/** What a side that is alone lightest takes. @type {(rules: FullRules, pips: number[], seat: number) => number} */
function bonus(rules, pips, seat) {
  const own = sum(ofSide(rules, pips, seat));
  const others = sum(pips) - own;
  if (rules.scoring === "fives") return 5 * (rules.bonus === "down" ? Math.floor : Math.round)(others / 5);
  if (rules.winner_scores === "all") return others + own;
  return rules.teams || rules.winner_scores === "total" ? others : others - own;
}

/** @param {State} state */
export function finishHand(state) {
  const [{ rules, turn }, seats, cutShort] = [state, range(state.rules.players), reachesTarget(state)];
  const blocked = state.handSizes[turn] > 0 && !cutShort;
  const pips = state.hands.map((hand) => sum([...hand].map((tile) => sum(HALVES[tile]) || rules.blank_penalty)));
  const weights = seats.map((seat) => {
    if (!blocked) return (seat - turn) % rules.sides ? 1 : 0;
    const side = ofSide(rules, pips, seat);
    return rules.team_block === "lightest_hand" ? Math.min(...side) : sum(side);
  });
  const lightest = cutShort ? [] : seatsWith(weights, Math.min);
  const taken = (/** @type {number} */ seat) =>
    lightest.includes(seat) && isOneSide(rules, lightest) ? bonus(rules, pips, seat) : 0;
  const scores = seats.map((seat) => sum(ofSide(rules, state.points, seat)) + taken(seat));
  state.points = rules.scoring === "penalty" ? pips : scores;
  state.result = { blocked, winners: rules.scoring === "fives" ? seatsWith(scores, Math.max) : lightest };
  state.chaining = false;
}

/** Where the match stands, with this hand if it is over. @type {(state: State) => Standing} */
export const standingAfter = ({ result, handNumber, totals, points }) => ({
  handNumber: handNumber + (result ? 1 : 0),
  totals: totals.map((total, seat) => total + (result ? points[seat] : 0)),
});

/** The seats that have won a match; none if it goes on. @type {(rules: FullRules, standing: Standing) => number[]} */
export function matchWinners(rules, { handNumber, totals }) {
  const reached = Math.max(...totals) >= rules.target;
  if (rules.playsEveryHub) return reached || handNumber === rules.suits ? seatsWith(totals, Math.min) : [];
  const ahead = seatsWith(totals, Math.max);
  return reached && (isOneSide(rules, ahead) || rules.match_ends === "at_once") ? ahead : [];
}
