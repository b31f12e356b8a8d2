// What playing and reviewing both show: the hands, the board and the boneyard.

import { Board } from "./board.js";
import { all, animate, byId, capitalised, counted, element, fill, middle, range, refill } from "./dom.js";
import { halvesOf, seatColour, tile } from "./tiles.js";

/** @typedef {{label: string, press: () => unknown}} Target An end on which the tile in hand can go. */
/** @typedef {(halves: Halves) => Element} MakeTile */

const MEXICAN = "M";

const board = new Board(byId("board"), { mayTurn: true });
/** @type {Shown | null} */
let previous = null;
let headline = "";

/** @param {number} seat */
const handOf = (seat) => all(`.rack[data-seat="${seat}"] .hand`).at(0);

/** @param {boolean} zoomed on an end that is on offer, the end of the player's own train, or the last tile laid */
function zoom(zoomed) {
  const view = byId("view");
  const box = view.getBoundingClientRect();
  const [x, y] = middle(all("#board button.end")[0] ?? all("#board .end.own")[0] ?? all("#board .laid").at(-1) ?? view);
  byId("zoom").ariaPressed = String(view.classList.toggle("zoomed", zoomed));
  const [across, down] = [(x - box.x) / box.width, (y - box.y) / box.height];
  view.scrollTo(across * view.scrollWidth - box.width / 2, down * view.scrollHeight - box.height / 2);
}
byId("zoom").onclick = () => zoom(byId("zoom").ariaPressed !== "true");

export function clearFelt() {
  previous = null;
  for (const id of ["others", "own", "message", "actions", "log", "boneyard", "count", "sheet", "waiting", "hint"])
    fill(byId(id));
  for (const id of ["hint", "waiting", "ruled-out"]) byId(id).hidden = true;
  byId("felt").className = "";
  board.show({ tiles: [], station: null, bounds: [0, 0, 1, 1], pipColours: [] });
  zoom(false);
}

/**
 * @param {Shown} state
 * @param {{near: number, ownTile?: MakeTile, target?: (end: number) => Target | undefined}} options `near` is the
 *   seat at the bottom, and `ownTile` makes its tiles
 */
export function showFelt(state, { near, ownTile, target }) {
  const players = state.seats.length;
  const news = previous?.handNumber === state.handNumber ? state.log.slice(previous.log.length) : [];
  const origins = state.seats.map((_, seat) => whereItWasHeld(seat, news));
  const scrolled = handOf(near)?.scrollTop ?? 0;

  fill(byId("heading"), element("strong", {}, state.heading), element("span", {}, subheading(state)));
  byId("felt").classList.toggle("over", Boolean(state.result));
  fill(
    byId("others"),
    range(players - 1, near + 1).map((seat) => rack(state, seat % players, near)),
  );
  byId("others").className = players > 4 ? "several crowd" : players > 2 ? "several" : "";
  refill(byId("own"), rack(state, near, near, ownTile));
  handOf(near)?.scrollTo(0, scrolled);
  showStatus(state);
  /** @type {[Point, HTMLElement][]} */
  const platforms = state.platforms.map((at, train) => [at, platform(state, train)]);
  /** @type {[Point, HTMLElement][]} */
  const ends = state.ends.map((end, number) => [end.at, endMark(state, number, target?.(number))]);
  board.show(state, state.result ? platforms : [...platforms, ...ends], news.length ? origins : []);
  for (const turn of news.slice(-3)) if (turn.move === "draw") flyFromBoneyard(turn);
  previous = state;
}

/** @param {Shown} state */
function subheading({ goal, guide: { houseRules } }) {
  return houseRules.length ? `${goal} · ${counted(houseRules.length, "house rule")}` : goal;
}

/**
 * The place on the screen of the tile that a seat has just laid, or of its hand if that was face down.
 * @type {(seat: number, news: Turn[]) => Point | undefined}
 */
function whereItWasHeld(seat, news) {
  const hand = handOf(seat);
  const laid = news.findLast((turn) => turn.seat === seat && turn.move.includes("-"));
  const halves = laid && halvesOf(laid.move).sort((one, other) => other - one);
  return hand && middle((halves && hand.querySelector(`svg[aria-label="${halves.join("-")}"]`)) ?? hand);
}

/** @type {(state: Shown, seat: number, near: number, makeTile?: MakeTile) => HTMLElement} */
function rack(state, seat, near, makeTile) {
  const { hand, size, total } = state.seats[seat];
  const { result, players: names } = state;
  const active = result ? result.winners.includes(seat) : state.turn === seat && !state.absent?.length;
  const partner = state.rules.teams && seat === (near + 2) % 4;
  const missing = state.absent?.includes(seat) ? "Empty seat" : state.away?.includes(seat) && "Away";
  const remark = missing || remarkOn(state, seat);
  const gain = result && state.rules.match && result.points[seat] ? ` (+${result.points[seat]})` : "";
  return element(
    "div.rack",
    { "data-seat": seat, "--count": size, ...seatColour(seat), classes: { active, open: hand, missing } },
    element(
      "div.who",
      {},
      element("span.badge", { "aria-hidden": true }, initial(state, seat)),
      element("strong", {}, names[seat]),
      element(
        "span.counts",
        {},
        partner && element("span", {}, "partner"),
        !result && element("span", {}, counted(size, "tile")),
        state.scored &&
          element("span.points", {}, (state.rules.teams ? `team: ${total}` : counted(total, "point")) + gain),
      ),
    ),
    element(
      "div.hand",
      { role: "group", "aria-label": `${names[seat]}: ${counted(size, "tile")}` },
      hand
        ? hand.map(makeTile ?? ((halves) => tile(halves, state.pipColours, true)))
        : range(size).map(() => tile(null, [], true)),
    ),
    element("p.remark", { classes: { stuck: missing || /Drew|assed/.test(remark) } }, remark),
  );
}

/**
 * For a seat's badge, the letter or two that tell its name from the others and from the Mexican train, or its number.
 * @type {(state: Shown, seat: number) => string | number}
 */
function initial({ players: names, platforms }, seat) {
  const badges = platforms.length ? [...names, MEXICAN] : names;
  for (const length of [1, 2]) {
    const starts = badges.map((name) => [...name].slice(0, length).join(""));
    if (starts.filter((start) => start === starts[seat]).length === 1) return starts[seat];
  }
  return seat;
}

/**
 * What a seat is left with or, during the hand, all that it did when it last had the turn: "Drew 2, laid 6-3".
 * @type {(state: Shown, seat: number) => string}
 */
function remarkOn({ result, seats, log }, seat) {
  if (result) return seats[seat].size ? `${counted(result.pips[seat], "pip")} left` : "Went out";
  /** @param {Turn} turn */
  const own = (turn) => turn.seat === seat && !turn.inherited;
  const end = log.findLastIndex(own) + 1;
  const start = log.slice(0, end).findLastIndex((turn) => !own(turn)) + 1;
  const moves = log.slice(start, end).map((turn) => turn.move.split("@")[0]);
  const draws = moves.filter((move) => move === "draw").length;
  const laid = moves.filter((move) => move.includes("-"));
  const parts = [
    draws && `drew ${draws}`,
    laid.length && `laid ${laid.join(", ")}`,
    moves.includes("pass") && "passed",
  ];
  return capitalised(parts.filter(Boolean).join(", "));
}

/**
 * A mark that says what it means, to a pointer, a finger and a screen reader.
 * @param {End} end
 */
const explained = ({ about }) => ({ role: "img", title: about, "aria-label": about, onclick: () => explain(about) });

/** @type {(state: Shown, end: number) => boolean} */
export const isOwnTrain = ({ platforms, viewer }, end) => platforms.length > 0 && end === viewer;

/** @type {(state: Shown, number: number, target?: Target) => HTMLElement} */
function endMark(state, number, target) {
  const [end, own] = [state.ends[number], isOwnTrain(state, number)];
  const { suit, owed, locked, closed, letter, counts } = end;
  const text = [
    letter && element("small", {}, letter),
    locked ? `${suit}-${suit}` : counts === 2 ? `${suit}+${suit}` : suit,
  ];
  if (target) return element("button.end", { tabIndex: -1, "aria-label": target.label, onclick: target.press }, text);
  const classes = { own, owed, locked, closed, bare: counts === 0 };
  return element("span.end", { ...explained(end), ...seatColour(own ? number : null), classes }, text);
}

/** @type {(state: Shown, train: number) => HTMLElement} */
function platform(state, train) {
  const [mexican, own] = [train === state.names.length, isOwnTrain(state, train)];
  const properties = {
    ...explained(state.ends[train]),
    classes: { own, marked: state.ends[train].marked },
    ...seatColour(mexican ? null : train),
  };
  return element("span.badge", properties, mexican ? MEXICAN : own ? "You" : initial(state, train));
}

/** @param {Shown} state */
function showStatus({ boneyard, count, pipColours }) {
  const pile = range(Math.min(boneyard, 3)).map(() => tile(null, pipColours));
  fill(
    byId("boneyard"),
    element("div.pile", {}, pile),
    element("span", {}, "Boneyard ", element("strong", {}, boneyard)),
  );
  const total = count && element("strong", { classes: { scores: count.points } }, count.total);
  fill(byId("count"), count && [element("span", {}, `Count ${count.working}`), " = ", total]);
}

/** @param {Turn} turn */
function flyFromBoneyard({ seat, drawn }) {
  const hand = handOf(seat);
  const node = drawn ? hand?.querySelector(`svg[aria-label="${drawn}"]`) : hand?.lastElementChild;
  if (!node) return;
  const [from, to] = [middle(byId("boneyard")), middle(node)];
  const start = `translate(${from[0] - to[0]}px, ${from[1] - to[1]}px) rotate(-90deg)`;
  animate(node, [{ transform: start }, { transform: "none" }], 520);
}

/** @type {(title: string, lines: string[]) => void} */
function showMessage(title, lines) {
  // Left alone when the same, or a screen reader would read it out again.
  if (byId("message").textContent === title + lines.join("")) return;
  fill(
    byId("message"),
    element("strong", {}, title),
    lines.map((line) => element("span", {}, line)),
  );
}

/** @type {(title: string, ...details: string[]) => void} How play stands. */
export const say = (title, ...details) => showMessage((headline = title), details.filter(Boolean));

/** @type {(detail: string, title?: string) => void} About something that was pressed, until the next thing is said. */
export function explain(detail, title = headline) {
  if (!previous?.result) showMessage(title, [detail]);
}

/** @type {(result: Result, ...news: string[]) => void} */
export const sayResult = ({ outcome, explanation }, ...news) => say(outcome, ...explanation, ...news);
