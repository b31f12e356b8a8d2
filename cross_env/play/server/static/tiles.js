// Tiles as small SVG pictures. As on the server, a half is two units square.

import { catalogue } from "./api.js";

/** @type {(tag: string, attributes: Record<string, unknown>, ...children: Element[]) => SVGElement} */
function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/** @type {(number: number, offset: number, colours: string[]) => SVGElement[]} */
function pips(number, offset, colours) {
  const { places, radius } = catalogue.pips[number];
  return places.map(([x, y]) => shape("circle", { cx: x + offset, cy: y, r: radius, fill: colours[number] }));
}

/**
 * Face down if `halves` is null.
 * @type {(halves: number[] | null, colours: string[], upright?: boolean) => SVGElement}
 */
export function tile(halves, colours, upright = false) {
  const body = shape("rect", { class: "body", x: -1.95, y: -0.95, width: 3.9, height: 1.9, rx: 0.3 });
  const marks = halves
    ? [shape("path", { d: "M0 -.72V.72" }), ...pips(halves[0], -1, colours), ...pips(halves[1], 1, colours)]
    : [shape("path", { d: "M-.6 0L0 -.4L.6 0L0 .4Z" })];
  const group = shape("g", { transform: `rotate(${upright ? 90 : 0})` }, body, ...marks);
  const viewBox = upright ? "-1 -2 2 4" : "-2 -1 4 2";
  const label = halves ? { role: "img", "aria-label": halves.join("-") } : { "aria-hidden": true };
  return shape("svg", { class: halves ? "tile" : "tile back", viewBox, ...label }, group);
}

/**
 * The halves of a move or a tile's name, such as `6-3@m`.
 * @param {string} name
 */
export const halvesOf = (name) => name.split("@")[0].split("-").map(Number);

/** @param {number | null} seat */
export const seatColour = (seat) => (seat === null ? {} : { "--seat": catalogue.seatColours[seat] });
