// A list of opponents, for the lobby and for a seat that has fallen empty.

import { catalogue } from "./api.js";
import { element } from "./dom.js";

export const USUAL_OPPONENT = "Expert";

/** @type {(opponents: Opponent[], chosen: string) => Child} */
export function opponentOptions(opponents, chosen) {
  /** @param {boolean} wanted */
  const options = (wanted) =>
    opponents
      .filter(({ baseline }) => baseline === wanted)
      .map(({ title, label, plays, rules }) => {
        const game = catalogue.games.find(({ variant }) => variant === rules?.variant);
        const text = plays || !game ? label : `${title} (switches to ${game.title})`;
        return element("option", { value: title, selected: title === chosen }, text);
      });
  return [options(false), element("optgroup", { label: "Simpler methods, weakest first" }, options(true))];
}
