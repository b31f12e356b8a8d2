// The panels that help a player: win chances, and what the others' draws have given away.

import { byId, counted, element, fill } from "./dom.js";
import { closePanel } from "./panels.js";
import { halvesOf, seatColour, tile } from "./tiles.js";

/** @param {number} fraction */
export const percent = (fraction) => `${Math.round(100 * fraction)}%`;

/**
 * What a hint's chances are of winning.
 * @param {SeatState} state
 */
export const prize = ({ rules }) => (rules.match ? "the match" : "the hand");

/** @type {(state: SeatState, hint: Hint | null, play: (move: string) => unknown) => void} */
export function showHint(state, hint, play) {
  byId("hint").hidden = !hint;
  if (!hint) return;
  const rows = hint.chances.map(({ move, chance, error }) => {
    const legal = state.moves.find((option) => option.move === move);
    const onclick = () => {
      closePanel();
      play(move);
    };
    return element(
      "button.chance",
      { "--chance": percent(chance), onclick },
      tile(halvesOf(move), state.pipColours),
      element("span", {}, legal?.place),
      element("strong", {}, percent(chance)),
      element("small", {}, `±${Math.round(100 * error)}`),
    );
  });
  fill(
    byId("hint"),
    element("h2", {}, `Chance to win ${prize(state)}`),
    element("div.chances", {}, rows),
    element("p.note", {}, hint.method),
  );
}

/** @param {SeatState} state */
export function showRuledOut(state) {
  const known = state.ruledOut.filter(({ groups }) => groups.length);
  const seats = known.map(({ seat, groups }) =>
    element(
      "div.known",
      seatColour(seat),
      element("strong", {}, state.names[seat]),
      groups.map((group) => fact(state, seat, group)),
    ),
  );
  const nothing = element("p.note", {}, "Nothing yet. A draw or a pass shows what a hand lacks.");
  byId("ruled-out").hidden = Boolean(state.result);
  fill(byId("ruled-out"), element("h2", {}, "Ruled out"), known.length ? element("div.facts", {}, seats) : nothing);
}

/** @type {(state: SeatState, seat: number, group: RuledOut) => HTMLElement} */
function fact(state, seat, { tiles, suits, doubles }) {
  const { size } = state.seats[seat];
  const holders = tiles === size ? "Holds no" : `${counted(tiles, "tile")} with no`;
  const everyDouble = suits.length + doubles.length === state.pipColours.length && doubles.length > 1;
  const lacking = [...suits, ...(everyDouble ? ["double"] : doubles.map((suit) => `${suit}-${suit}`))];
  return element(
    "p",
    {},
    element("span", {}, holders),
    lacking.map((what) => element("span.lacks", {}, what)),
  );
}
