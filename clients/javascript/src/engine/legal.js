// Which moves are open to the mover.

import { range } from "../checks.js";
import { HALVES } from "../rules/notation.js";

/** @import { LegalMove, State } from "./state.js" */

/** The indexes of the ends where the mover may lay or, with `everyTrain`, where anybody could. @param {State} state */
export function openEnds(state, everyTrain = false) {
  const { rules, ends, owing } = state;
  return range(ends.length).filter((index) => {
    if (owing) return ends[index].owed;
    if (!rules.trains || everyTrain || index === state.turn) return true;
    return !state.chaining && (index === rules.players || ends[index].marked);
  });
}

/** Whether an open end takes tiles other than its double. @type {(state: State, index: number) => boolean} */
export function takesMixed(state, index) {
  const allWait = state.rules.unlock === "all" && !state.owing && state.ends.some((end) => end.locked);
  return !allWait && !state.ends[index].locked;
}

/** @type {(state: State, tile: number, index: number) => boolean} */
const fits = (state, tile, index) =>
  HALVES[tile].includes(state.ends[index].suit) && (HALVES[tile][0] === HALVES[tile][1] || takesMixed(state, index));

/** A tile's claim to open the hand, or 0 if it has none. @type {(state: State, tile: number) => number} */
export function openingRank({ opening, hub, rules }, tile) {
  const [high, low] = HALVES[tile];
  if (opening === "any_tile") return 1;
  if (opening === "any_double") return Number(high === low);
  if (high !== low) return opening === "highest_tile" ? 20 * (high + low) + high : 0;
  if (high === hub) return 2000;
  return opening === "hub" && rules.draw !== "none" ? 0 : 1000 + high;
}

/** Whether the best tile dealt must open the hand, whoever holds it. @param {State} state */
export const bestTileOpens = ({ rules, opening }) => !rules.trains && !opening.startsWith("any");

/** The mover's moves if it holds these tiles, in order of action id. @param {State} state */
export function legalMoves(state, tiles = [...state.hands[state.turn]]) {
  if (state.result) return [];
  const { suits, trains, players, namedEnds, actions, draw } = state.rules;
  /** @type {Map<number, LegalMove>} */
  const moves = new Map();
  /** @type {(halves: number[], plane: number, suffix: string, end?: number) => void} */
  const offer = (halves, plane, suffix, end) => {
    const action = (plane * suits + halves[0]) * suits + halves[1];
    // A double that an arm is waiting for can go nowhere else.
    if (moves.has(action) && (!state.ends[end ?? 0].locked || state.ends[moves.get(action)?.end ?? 0].locked)) return;
    moves.set(action, { name: halves.join("-") + suffix, action, halves, end });
  };
  if (!state.opened) {
    const best = Math.max(1, ...tiles.map((tile) => openingRank(state, tile)));
    for (const tile of tiles) if (openingRank(state, tile) === best) offer(HALVES[tile], 0, "");
  }
  for (const end of openEnds(state)) {
    const { suit } = state.ends[end];
    const mexican = trains && end === players;
    const plane = !namedEnds ? 0 : !trains ? end + 1 : mexican ? end : (end - state.turn + players) % players;
    for (const tile of tiles.filter((held) => fits(state, held, end))) {
      const [high, low] = HALVES[tile];
      offer([suit, high + low - suit], plane, namedEnds ? `@${mexican ? "m" : end}` : "", end);
    }
  }
  if (moves.size) return [...moves.values()].sort((one, other) => one.action - other.action);
  const keepsDrawing = draw === "until" && (state.opened || state.opening !== "hub");
  const draws = state.drawable > 0 && (keepsDrawing || !state.drew);
  return [draws ? { name: "draw", action: actions - 2 } : { name: "pass", action: actions - 1 }];
}

/** Whether nobody can lay or draw a tile. No hand may be hidden. @param {State} state */
export function isBlocked(state) {
  if (state.drawable) return false;
  const [held, ends] = [state.hands.flatMap((hand) => [...hand]), openEnds(state, true)];
  return !held.some((tile) => (state.opened ? ends.some((end) => fits(state, tile, end)) : openingRank(state, tile)));
}
