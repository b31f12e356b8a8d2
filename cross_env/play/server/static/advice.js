// The panels that help a player: win chances, and what the others' draws have given away.

import { byId, element, fill, refill } from "./dom.js";
import { closePanel } from "./panels.js";
import { halvesOf, seatColour, tile } from "./tiles.js";

/** @param {number} fraction */
export const percent = (fraction) => `${Math.round(100 * fraction)}%`;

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
      { id: `hint ${move}`, "--chance": percent(chance), onclick },
      tile(halvesOf(move), state.pipColours),
      element("span", {}, legal?.place),
      element("strong", {}, percent(chance)),
      element("small", {}, `±${Math.round(100 * error)}`),
    );
  });
  refill(
    byId("hint"),
    element("h2", {}, `Chance to win ${state.prize}`),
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
      groups.map((_, index) => fact(state, seat, groups.slice(0, index + 1))),
    ),
  );
  const nothing = element("p.note", {}, "Nothing yet. A draw or a pass shows what a hand lacks.");
  byId("ruled-out").hidden = Boolean(state.result);
  fill(byId("ruled-out"), element("h2", {}, "Ruled out"), known.length ? element("div.facts", {}, seats) : nothing);
}

/** @type {(state: SeatState, seat: number, groups: RuledOut[]) => HTMLElement} The last group, within the others. */
function fact(state, seat, groups) {
  const { holders, suits, doubles } = groups[groups.length - 1];
  const lackedDoubles = new Set(groups.flatMap((group) => [...group.suits, ...group.doubles]));
  const everyDouble = lackedDoubles.size === state.pipColours.length && doubles.length > 1;
  const lacking = [...suits, ...(everyDouble ? ["double"] : doubles.map((suit) => `${suit}-${suit}`))];
  return element(
    "p",
    {},
    element("span", {}, holders),
    lacking.map((what) => element("span.lacks", {}, what)),
  );
}
