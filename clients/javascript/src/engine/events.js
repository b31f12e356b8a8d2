// Each seat's latest events: a tile laid or a pass, with the draws before it and the table as it then lay.

import { range, zeros } from "../checks.js";
import { HALVES, tileId } from "../rules/notation.js";
import { openEnds, takesMixed } from "./legal.js";
import { pointsForLaying } from "./scoring.js";

/** @import { Knowledge } from "./knowledge.js" */
/** @import { LegalMove, State } from "./state.js" */
/** @typedef {ReturnType<typeof newEvent>} SeatEvent */

const EVENTS = 8; // of each seat, in an observation

/** By suit: 1 where any tile of it fits, and 0.5 where only its double does. @param {State} state */
export function offer(state) {
  const offered = zeros(state.rules.suits);
  for (const end of openEnds(state)) {
    const { suit } = state.ends[end];
    offered[suit] = Math.max(offered[suit], takesMixed(state, end) ? 1 : 0.5);
  }
  return offered;
}

/** The most points that each tile would make. @param {State} state */
function scores(state) {
  const most = zeros(state.rules.tiles);
  const places = state.opened ? state.ends.map((end) => end.suit) : range(state.rules.suits);
  for (const [index, against] of places.entries()) {
    for (const leaving of range(state.rules.suits)) {
      const points = pointsForLaying(state, against, leaving, state.opened ? index : undefined);
      most[tileId(against, leaving)] = Math.max(most[tileId(against, leaving)], points);
    }
  }
  return most;
}

/**
 * Just before a tile is laid or a seat passes. `lacked` is what the following seat last drew or passed on.
 * @param {State} state @param {LegalMove} move @param {number[]} lacked
 */
export function newEvent(state, { halves }, lacked) {
  const [suits, size] = [range(state.rules.suits), state.handSizes[state.turn]];
  const isEvent = state.log.map((move) => move.name !== "draw");
  return {
    number: isEvent.filter(Boolean).length,
    drawn: isEvent.length - 1 - isEvent.lastIndexOf(true),
    size,
    kept: size,
    against: suits.map((suit) => Number(suit === halves?.[0])),
    leaving: suits.map((suit) => Number(suit === halves?.[1])),
    ends: suits.map((suit) => state.ends.filter((end) => end.suit === suit).length),
    offer: offer(state),
    table: suits.map((suit) => [...state.table].filter((tile) => HALVES[tile].includes(suit)).length / 4),
    lacked,
    scores: state.rules.count ? scores(state).map((points) => points / 20) : [],
  };
}

/**
 * The fields that `events` adds to `belief`, for the seats in this order.
 * @type {(state: State, known: Knowledge[], order: number[]) => number[][]}
 */
export function eventFields({ rules, log, handSizes }, known, order) {
  const soFar = log.filter((move) => move.name !== "draw").length;
  /** @type {(length: number, read: (event: SeatEvent, seat: number) => number | number[]) => number[]} */
  const field = (length, read) =>
    order.flatMap((seat) =>
      range(EVENTS).flatMap((age) => (known[seat].events[age] ? read(known[seat].events[age], seat) : zeros(length))),
    );
  const bySuit = /** @type {const} */ (["against", "leaving", "ends", "offer", "table", "lacked"]);
  return [
    field(1, (event) => 1 / (soFar - event.number)),
    field(1, (event) => event.drawn / 4),
    field(1, (event) => event.size / rules.hand_size),
    field(1, (event, seat) => event.kept / handSizes[seat]),
    ...bySuit.map((name) => field(rules.suits, (event) => event[name])),
    field(rules.count ? rules.tiles : 0, (event) => event.scores),
  ];
}
