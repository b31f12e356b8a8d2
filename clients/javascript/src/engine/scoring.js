// Points, and the winners of a hand and of a match.

import { range, sum } from "../checks.js";
import { HALVES } from "../rules/notation.js";

/** @import { FullRules } from "../rules/variants.js" */
/** @import { LegalMove, Standing, State } from "./state.js" */

/** The values of a seat and of any partner. @type {(rules: FullRules, bySeat: number[], seat: number) => number[]} */
const ofSide = (rules, bySeat, seat) => bySeat.filter((_, other) => (other - seat) % rules.sides === 0);

/** @type {(bySeat: number[], best: (...values: number[]) => number) => number[]} */
const seatsWith = (bySeat, best) => range(bySeat.length).filter((seat) => bySeat[seat] === best(...bySeat));

/** @type {(rules: FullRules, seats: number[]) => boolean} */
export const isOneSide = (rules, seats) => seats.length * rules.sides === rules.players;

/** By how much the mover's side is, with its points from play in a hand that is not yet scored. @param {State} state */
const shortOfTarget = ({ rules, totals, points, turn }) =>
  rules.target - totals[turn] - sum(ofSide(rules, points, turn));

/**
 * What a tile scores by the count, worked out before it is laid.
 * @type {(state: State, against: number, leaving: number, index?: number) => number}
 */
export function pointsForLaying(state, against, leaving, index) {
  const others = state.ends.filter((end, other) => other !== index && !end.bare);
  const own = index === undefined || against === leaving ? against + leaving : leaving;
  const count = own + sum(others.map((end) => end.suit * (end.crosswise ? 2 : 1)));
  const points = sum(state.rules.scoreTable.counts.map(([unit, each]) => (count % unit ? 0 : (count / unit) * each)));
  return state.rules.match_ends === "exact" && points > shortOfTarget(state) ? 0 : points;
}

/** Just before a move: pay for the passes that it completes. @type {(state: State, move: LegalMove) => void} */
export function payForPasses({ rules, log, laid, points, turn }, move) {
  if (!rules.scoresInPlay || !laid.length) return;
  const [{ seat, halves = [] }, latest] = [laid[0], log.findLastIndex((each) => each.halves)];
  const passes = log.slice(latest).filter(({ name }) => name === "pass").length;
  if (move.halves && passes === rules.players - 1) points[turn] += rules.pass_bonus;
  if (move.name === "pass" && laid.length === 1 && !passes)
    points[seat] += rules.first_pass_bonus * new Set(halves).size;
}

/** Whether the mover's points from play have just won the match. @param {State} state */
export const reachesTarget = (state) => state.rules.match_ends !== "after_hand" && shortOfTarget(state) <= 0;

/** In half pips, so that a tie can be settled. @type {(state: State, pips: number[], seat: number) => number} */
function weightAtBlock({ rules, laid }, pips, seat) {
  const [opener, blocker] = [laid[0]?.seat, laid[laid.length - 1]?.seat];
  const withSeat = (/** @type {number} */ other) => Number((other - seat) % rules.sides === 0);
  const side = ofSide(rules, pips, seat);
  let weight = rules.team_block === "lightest_hand" ? Math.min(...side) : sum(side);
  if (rules.team_block === "blocker_and_next")
    weight = pips[withSeat(blocker) ? blocker : (blocker + 1) % rules.players];
  const { opener_weight: forOpening, blocker_weight: forBlocking } = rules.scoreTable;
  return 2 * weight + forOpening * withSeat(opener) + forBlocking * withSeat(blocker);
}

/** For the way that the mover went out. A last tile that fitted both ends leaves them alike. @param {State} state */
function finishBonus({ rules, laid, ends }) {
  const [against, leaving] = laid[laid.length - 1].halves ?? [];
  const both = laid.length > 1 && ends[0].suit === ends[1].suit;
  if (against !== leaving) return both ? rules.out_on_both_ends : 0;
  return Math.max(rules.out_on_double, against ? 0 : rules.out_on_blank, both ? rules.out_on_both_with_double : 0);
}

/**
 * What a side that is alone lightest takes.
 * @type {(state: State, pips: number[], seat: number, blocked: boolean) => number}
 */
function bonus(state, pips, seat, blocked) {
  const [table, own] = [state.rules.scoreTable, sum(ofSide(state.rules, pips, seat))];
  const taken = table.other_pips * (sum(pips) - own) + table.own_pips * own;
  const rounded = Math.floor((taken + table.round_up_by) / table.round_to) * table.round_to;
  return rounded + (blocked ? table.winning_block : table.going_out + finishBonus(state));
}

/** @param {State} state */
export function finishHand(state) {
  const [{ rules, turn }, seats, cutShort] = [state, range(state.rules.players), reachesTarget(state)];
  const blocked = state.handSizes[turn] > 0 && !cutShort;
  const pips = state.hands.map((hand) => sum([...hand].map((tile) => sum(HALVES[tile]) || rules.blank_penalty)));
  const weights = seats.map((seat) =>
    blocked ? weightAtBlock(state, pips, seat) : Math.abs(seat - turn) % rules.sides,
  );
  const lightest = cutShort ? [] : seatsWith(weights, Math.min);
  const taken = (/** @type {number} */ seat) =>
    lightest.includes(seat) && isOneSide(rules, lightest) ? bonus(state, pips, seat, blocked) : 0;
  const scores = seats.map((seat) => sum(ofSide(rules, state.points, seat)) + taken(seat));
  state.points = rules.scoreTable.penalties ? pips : scores;
  state.result = { blocked, pips, winners: rules.scoreTable.most_points_win ? seatsWith(scores, Math.max) : lightest };
  state.chaining = state.freeMove = false;
}

/** Where the match stands, with this hand if it is over. @type {(state: State) => Standing} */
export function standingAfter({ rules, result, handNumber, totals, points }) {
  const after = totals.map((total, seat) => total + (result ? points[seat] : 0));
  return {
    handNumber: handNumber + (result ? 1 : 0),
    totals: rules.match_resets && after.every(Boolean) ? after.fill(0) : after,
  };
}

/** The seats that have won a match; none if it goes on. @type {(rules: FullRules, standing: Standing) => number[]} */
export function matchWinners(rules, { handNumber, totals }) {
  const reached = Math.max(...totals) >= rules.target;
  if (rules.playsEveryHub) return reached || handNumber === rules.suits ? seatsWith(totals, Math.min) : [];
  const ahead = seatsWith(totals, Math.max);
  return reached && (isOneSide(rules, ahead) || rules.match_ends !== "after_hand") ? ahead : [];
}
