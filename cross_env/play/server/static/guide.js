// How to play, in the server's words.

import { element } from "./dom.js";

/** @param {Guide} guide */
export function guideText({ sections, houseRules }) {
  const changes = houseRules.map(([title, value]) => element("li", {}, `${title}: `, element("strong", {}, value)));
  return [
    changes.length > 0 && [element("h3", {}, "House rules"), element("ul", {}, changes)],
    sections.map(([heading, text]) => [element("h3", {}, heading), element("p", {}, text)]),
  ];
}
