// The tiles on the table. The server says where each lies; this fits them to the screen and moves them there.

import { catalogue } from "./api.js";
import { animate, element, fill } from "./dom.js";
import { tile } from "./tiles.js";

const DRAWN_SCALE = 24; // pixels to a unit at which tiles are drawn, and the most at which they are shown
const WORTH_TURNING = 1.25;

export class Board {
  #root;
  #station = element("div.station");
  #tiles = element("div.tiles");
  #marks = element("div.marks");
  #shown = null;
  #mayTurn;
  #turned = false;

  constructor(root, { mayTurn = false } = {}) {
    this.#root = root;
    this.#mayTurn = mayTurn;
    fill(root, this.#station, this.#tiles, this.#marks);
    new ResizeObserver(() => this.#shown && this.#arrange()).observe(root);
  }

  /**
   * `ends(end, number)` and `platforms(number)` make the elements that mark those places. A new tile flies in from
   * `origin(seat)`, a point on the screen.
   */
  show(position, { ends = null, platforms = null, origin = null } = {}) {
    const nodes = this.#tiles.children;
    const key = (laid) => `${laid.halves} ${position.pipColours.length}`;
    let kept = 0;
    while (kept < position.tiles.length && nodes[kept]?.dataset.key === key(position.tiles[kept])) kept++;
    while (nodes.length > kept) this.#tiles.lastChild.remove();
    for (const laid of position.tiles.slice(kept)) {
      const properties = { "data-key": key(laid), "--seat": catalogue.seatColours[laid.seat] ?? "transparent" };
      this.#tiles.append(element("div.laid", properties, tile(laid.halves, position.pipColours)));
    }
    const marks = [
      ...(platforms ? position.platforms.map((at, number) => [at, platforms(number)]) : []),
      ...(ends ? position.ends.map((end, number) => [end.at, ends(end, number)]) : []),
    ];
    this.#root.classList.toggle("moving", position.tiles.length > kept);
    this.#shown = { position, marks };
    this.#arrange();
    if (origin && this.#root.clientWidth && position.tiles.length - kept <= 3) {
      for (let index = kept; index < nodes.length; index++)
        this.#flyIn(nodes[index], origin(position.tiles[index].seat));
    }
  }

  #flyIn(node, from) {
    const box = this.#root.getBoundingClientRect();
    const start = `translate(${from[0] - box.x}px, ${from[1] - box.y}px) rotate(90deg) scale(.8)`;
    animate(node, [{ transform: start }, { transform: node.style.transform }], 480);
  }

  #arrange() {
    const { position, marks } = this.#shown;
    const { clientWidth, clientHeight } = this.#root;
    if (!clientWidth) return;
    const [left, top, right, bottom] = position.bounds;
    const fit = (width, height) => Math.min(width / (right - left), height / (bottom - top), DRAWN_SCALE);
    const scaleIf = (turned) => (turned ? fit(clientHeight, clientWidth) : fit(clientWidth, clientHeight));
    // The layout turns a quarter if that shows it much larger, but not to and fro for a small gain.
    if (!position.tiles.length) this.#turned = false;
    else if (this.#mayTurn && scaleIf(!this.#turned) > WORTH_TURNING * scaleIf(this.#turned))
      this.#turned = !this.#turned;
    const turned = this.#turned;
    const scale = scaleIf(turned);
    const place = ([x, y], angle = null) => {
      const [across, down] = [scale * (x - (left + right) / 2), scale * (y - (top + bottom) / 2)];
      const [dx, dy] = turned ? [-down, across] : [across, down];
      const turn = angle === null ? "" : ` rotate(${angle + (turned ? 90 : 0)}deg)`;
      return `translate(${clientWidth / 2 + dx}px, ${clientHeight / 2 + dy}px)${turn}`;
    };
    const strip = (node, [x, y], length, breadth, angle) =>
      Object.assign(node.style, {
        width: `${length * scale}px`,
        height: `${breadth * scale}px`,
        transform: place([x, y], angle),
      });

    this.#root.style.setProperty("--unit", `${scale}px`);
    this.#root.classList.toggle("distant", scale < 9);
    const threads = [];
    position.tiles.forEach(({ at, angle, thread }, index) => {
      this.#tiles.children[index].style.transform = `${place(at, angle)} scale(${scale / DRAWN_SCALE})`;
      if (thread === undefined) return;
      const [dx, dy] = position.tiles[thread].at.map((value, axis) => value - at[axis]);
      threads.push(element("div.thread"));
      strip(
        threads.at(-1),
        [at[0] + dx / 2, at[1] + dy / 2],
        Math.hypot(dx, dy),
        0.2,
        (Math.atan2(dy, dx) * 180) / Math.PI,
      );
    });
    for (const [at, node] of marks) node.style.transform = place(at);
    fill(
      this.#marks,
      threads,
      marks.map(([, node]) => node),
    );

    this.#station.hidden = !position.station;
    if (position.station) {
      const [x0, y0, x1, y1] = position.station;
      strip(this.#station, [(x0 + x1) / 2, (y0 + y1) / 2], x1 - x0, y1 - y0, 0);
    }
  }
}
