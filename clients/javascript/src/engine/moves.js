// What a move does.

import { range } from "../checks.js";
import { HALVES, tileId } from "../rules/notation.js";
import { isBlocked } from "./legal.js";
import { finishHand, payForPasses, pointsForLaying, reachesTarget } from "./scoring.js";
import { newEnd } from "./state.js";

/** @import { LegalMove, State } from "./state.js" */

/** @type {(state: State, high: number, low: number) => void} */
function open(state, high, low) {
  const { hub_sides: sides, count, spinner } = state.rules;
  const ends = sides ? state.addEnds(high, sides) : [...state.addEnds(high, 1), ...state.addEnds(low, 1)];
  const [crosswise, spinnerSide] = [count !== null && high === low, spinner && high === low];
  for (const end of ends) Object.assign(end, { owed: sides > 0, crosswise, spinnerSide });
  if (sides || spinnerSide) state.hub = high;
}

/** @type {(state: State, index: number, suit: number, double: boolean) => void} */
function extend(state, index, suit, double) {
  const [rules, before] = [state.rules, state.ends[index]];
  const end = (state.ends[index] = {
    ...newEnd(suit),
    marked: before.marked && index !== state.turn,
    locked: rules.unlock !== null && before.owed,
    crosswise: rules.count !== null && double,
  });
  if (before.spinnerSide && !state.ends.some((other) => other.spinnerSide)) {
    for (const tip of state.addEnds(state.hub, 2)) tip.bare = true;
  } else if (rules.spinner && double && state.hub < 0) {
    state.hub = suit;
    end.spinnerSide = true;
  }
  if (double && state.owingDoubles < rules.owing_doubles) {
    state.owingDoubles++;
    for (const side of [end, ...state.addEnds(suit, rules.double_sides - 1)]) side.owed = true;
  }
}

/** @type {(state: State, halves: number[], index?: number) => void} */
function lay(state, [against, leaving], index) {
  const { rules, turn, table } = state;
  state.points[turn] += pointsForLaying(state, against, leaving, index);
  state.hands[turn].delete(tileId(against, leaving));
  state.handSizes[turn]--;
  table.add(tileId(against, leaving));
  if (index === undefined) open(state, against, leaving);
  else extend(state, index, leaving, against === leaving);
  for (const end of state.ends.filter(({ owed }) => owed && rules.dead_double === "release")) {
    end.owed = !range(rules.suits).every((suit) => table.has(tileId(end.suit, suit)));
  }
  state.freeMove = rules.after_double === "anywhere" && state.ends[index ?? 0].owed;
}

/**
 * The part of a move that needs no hand but the mover's.
 * @type {(state: State, move: LegalMove, drawn?: number) => void}
 */
export function makeMove(state, move, drawn) {
  payForPasses(state, move);
  state.log.push({ ...move, seat: state.turn, drawn });
  state.drew = move.name === "draw";
  if (move.halves) {
    lay(state, move.halves, move.end);
  } else if (state.drew) {
    if (drawn !== undefined) state.hands[state.turn].add(drawn);
    state.handSizes[state.turn]++;
    state.draws++;
  } else if (state.rules.trains) {
    state.ends[state.turn].marked = true;
    state.freeMove = false;
  }
}

/** Whether all can see that the move just made was the last. @param {State} state */
export const plainlyEnded = (state) => state.handSizes[state.turn] === 0 || reachesTarget(state);

/**
 * Whether the mover must follow that tile with another, if they hold one.
 * @type {(state: State, move: LegalMove) => boolean}
 */
export const mayChain = (state, move) => state.inFirstTurn[state.turn] && move.end === state.turn && !state.owing;

/** Whether the mover holds a tile that fits their own train. @param {State} state */
export const holdsLink = ({ hands, ends, turn }) =>
  [...hands[turn]].some((tile) => HALVES[tile].includes(ends[turn].suit));

/**
 * After a move that did not end the hand: find who moves next.
 * @type {(state: State, move: LegalMove, chaining: boolean) => void}
 */
export function moveOn(state, move, chaining) {
  state.chaining = chaining;
  const owesOwnDouble = state.rules.trains && move.end !== undefined && state.ends[move.end].owed;
  if (state.drew || chaining || owesOwnDouble) return;
  state.inFirstTurn[state.turn] = false;
  state.turn = (state.turn + 1) % state.rules.players;
}

/** Make a legal move in a hand with no tile hidden. @type {(state: State, move: LegalMove) => void} */
export function applyMove(state, move) {
  makeMove(state, move, move.name === "draw" ? state.deal.boneyard[state.draws] : undefined);
  if (plainlyEnded(state) || isBlocked(state)) finishHand(state);
  else moveOn(state, move, mayChain(state, move) && holdsLink(state));
}
