// The tiles on the table. The server says where each lies; this fits them to the screen and moves them there.

import { animate, element, fill } from "./dom.js";
import { seatColour, tile } from "./tiles.js";

const DRAWN_SCALE = 24; // pixels to a unit at which tiles are drawn, and the most at which they are shown
const WORTH_TURNING = 1.25;
const MOST_IN_FLIGHT = 3;

export class Board {
  #root;
  #station = element("div.station");
  #tiles = element("div.tiles");
  #marks = element("div.marks");
  /** @type {HTMLElement[]} */
  #laid = [];
  /** @type {{drawing: Drawing, marks: [Point, HTMLElement][]} | null} */
  #shown = null;
  #mayTurn;
  #turned = false;

  /** @param {HTMLElement} root */
  constructor(root, { mayTurn = false } = {}) {
    this.#root = root;
    this.#mayTurn = mayTurn;
    fill(root, this.#station, this.#tiles, this.#marks);
    new ResizeObserver(() => this.#arrange()).observe(root);
  }

  /**
   * @param {Drawing} drawing
   * @param {[Point, HTMLElement][]} marks elements to lay at places on the table
   * @param {(Point | undefined)[]} origins by seat, the point on the screen from which a new tile flies in
   */
  show(drawing, marks = [], origins = []) {
    const { tiles, pipColours } = drawing;
    const keys = tiles.map(({ halves }) => `${halves} ${pipColours.length}`);
    let kept = 0;
    while (kept < tiles.length && this.#laid[kept]?.dataset.key === keys[kept]) kept++;
    for (const node of this.#laid.splice(kept)) node.remove();
    const added = tiles
      .slice(kept)
      .map(({ halves, seat }, index) =>
        element("div.laid", { "data-key": keys[kept + index], ...seatColour(seat) }, tile(halves, pipColours)),
      );
    this.#laid.push(...added);
    this.#tiles.append(...added);
    this.#root.classList.toggle("moving", added.length > 0);
    this.#shown = { drawing, marks };
    this.#arrange();
    if (!this.#root.clientWidth || added.length > MOST_IN_FLIGHT) return;
    added.forEach((node, index) => {
      const from = origins[tiles[kept + index].seat ?? -1];
      if (from) this.#flyIn(node, from);
    });
  }

  /** @type {(node: HTMLElement, from: Point) => void} */
  #flyIn(node, from) {
    const box = this.#root.getBoundingClientRect();
    const start = `translate(${from[0] - box.x}px, ${from[1] - box.y}px) rotate(90deg) scale(.8)`;
    animate(node, [{ transform: start }, { transform: node.style.transform }], 480);
  }

  #arrange() {
    const { clientWidth, clientHeight } = this.#root;
    if (!clientWidth || !this.#shown) return;
    const { drawing, marks } = this.#shown;
    const [left, top, right, bottom] = drawing.bounds;
    /** @type {(width: number, height: number) => number} */
    const fit = (width, height) => Math.min(width / (right - left), height / (bottom - top), DRAWN_SCALE);
    /** @param {boolean} turned */
    const scaleIf = (turned) => (turned ? fit(clientHeight, clientWidth) : fit(clientWidth, clientHeight));
    // The layout turns a quarter if that shows it much larger, but not to and fro for a small gain.
    if (!drawing.tiles.length) this.#turned = false;
    else if (this.#mayTurn && scaleIf(!this.#turned) > WORTH_TURNING * scaleIf(this.#turned))
      this.#turned = !this.#turned;
    const turned = this.#turned;
    const scale = scaleIf(turned);
    /** @type {(at: Point, angle?: number) => string} */
    const place = ([x, y], angle) => {
      const [across, down] = [scale * (x - (left + right) / 2), scale * (y - (top + bottom) / 2)];
      const [dx, dy] = turned ? [-down, across] : [across, down];
      const turn = angle === undefined ? "" : ` rotate(${angle + (turned ? 90 : 0)}deg)`;
      return `translate(${clientWidth / 2 + dx}px, ${clientHeight / 2 + dy}px)${turn}`;
    };
    /** @type {(node: HTMLElement, at: Point, length: number, breadth: number, angle: number) => HTMLElement} */
    const strip = (node, [x, y], length, breadth, angle) => {
      Object.assign(node.style, { width: `${length * scale}px`, height: `${breadth * scale}px` });
      node.style.transform = place([x, y], angle);
      return node;
    };

    this.#root.style.setProperty("--unit", `${scale}px`);
    this.#root.classList.toggle("turned", turned);
    this.#root.classList.toggle("distant", scale < 9 && drawing.tiles.length > 0);
    const threads = drawing.tiles.map(({ at, angle, thread }, index) => {
      this.#laid[index].style.transform = `${place(at, angle)} scale(${scale / DRAWN_SCALE})`;
      if (thread === undefined) return null;
      const [dx, dy] = drawing.tiles[thread].at.map((value, axis) => value - at[axis]);
      const slope = (Math.atan2(dy, dx) * 180) / Math.PI;
      return strip(element("div.thread"), [at[0] + dx / 2, at[1] + dy / 2], Math.hypot(dx, dy), 0.2, slope);
    });
    for (const [at, node] of marks) node.style.transform = place(at);
    fill(
      this.#marks,
      threads,
      marks.map(([, node]) => node),
    );

    this.#station.hidden = !drawing.station;
    if (drawing.station) {
      const [x0, y0, x1, y1] = drawing.station;
      strip(this.#station, [(x0 + x1) / 2, (y0 + y1) / 2], x1 - x0, y1 - y0, 0);
    }
  }
}
