// What playing and reviewing both show: the hands, the board, the boneyard and the list of moves.

import { catalogue, gameOf } from "./api.js";
import { Board } from "./board.js";
import { animate, byId, counted, element, fill, middle, range } from "./dom.js";
import { halvesOf, tile } from "./tiles.js";

const board = new Board(byId("board"), { mayTurn: true });
let previous = null;

const rackOf = (seat) => document.querySelector(`.rack[data-seat="${seat}"]`);

export const seatColour = (seat) => ({ "--seat": catalogue.seatColours[seat] });

export function clearFelt() {
  previous = null;
  for (const id of ["others", "own", "message", "actions", "log", "boneyard"]) fill(byId(id));
  for (const id of ["hint", "waiting", "ruled-out"]) byId(id).hidden = true;
  board.show({ tiles: [], bounds: [0, 0, 1, 1] });
}

/** `ownTile(halves)` makes a tile of the nearest hand, and `target(end, number)` the button on an end, if it has one. */
export function showFelt(state, { ownTile = undefined, target = undefined } = {}) {
  const near = state.viewer ?? 0;
  const players = state.seats.length;
  const news = previous?.handNumber === state.handNumber ? state.log.slice(previous.log.length) : [];
  const origins = state.seats.map((_, seat) => rackOf(seat) && whereItWasHeld(seat, news));

  fill(byId("heading"), element("strong", {}, state.heading), element("span", {}, state.goal));
  fill(
    byId("others"),
    range(players - 1, near + 1).map((seat) => rack(state, seat % players)),
  );
  byId("others").className = players > 4 ? "several crowd" : players > 2 ? "several" : "";
  fill(byId("own"), rack(state, near, ownTile));
  showBoneyard(state);
  byId("board").classList.toggle("choosing", Boolean(target));
  board.show(state, {
    ends: state.result ? null : (end, number) => target?.(end, number) ?? endMark(end),
    platforms: (train) => platform(state, train),
    origin: news.length ? (seat) => origins[seat] : null,
  });
  for (const turn of news.slice(-3)) if (turn.move === "draw") flyFromBoneyard(turn);
  previous = state;
}

/** The place on the screen of the tile that a seat has just laid, or of its hand if that was face down. */
function whereItWasHeld(seat, news) {
  const hand = rackOf(seat).querySelector(".hand");
  const laid = news.findLast((turn) => turn.seat === seat && turn.move.includes("-"));
  const halves = laid && halvesOf(laid.move).sort((one, other) => other - one);
  return middle((halves && hand.querySelector(`svg[aria-label="${halves.join("-")}"]`)) ?? hand);
}

function rack(state, seat, makeTile = (halves) => tile(halves, state.pipColours, true)) {
  const { hand, size, total } = state.seats[seat];
  const { result } = state;
  const active = result ? result.winners.includes(seat) : state.turn === seat && !state.absent?.length;
  const partner = state.rules.teams && seat === ((state.viewer ?? 0) + 2) % 4;
  const remark = !result
    ? latestTurn(state.log, seat)
    : size
      ? `${counted(result.pips[seat], "pip")} left`
      : "Went out";
  const gain = result && state.rules.match && result.points[seat] ? ` (+${result.points[seat]})` : "";
  return element(
    "div.rack",
    { "data-seat": seat, "--count": size, ...seatColour(seat), classes: { active, open: hand } },
    element(
      "div.who",
      {},
      element("span.badge", { "aria-hidden": true }, initial(state.names[seat])),
      element("strong", {}, state.names[seat], partner && element("small", {}, " partner")),
      element("span.count", {}, state.scored ? counted(total, "point") + gain : counted(size, "tile")),
    ),
    element(
      "div.hand",
      { role: "group", "aria-label": `${state.names[seat]}: ${counted(size, "tile")}` },
      (hand ?? range(size).map(() => null)).map((halves) => makeTile(halves)),
    ),
    element("p.remark", { classes: { stuck: /Drew|assed/.test(remark) } }, remark),
  );
}

const initial = (name) => name.match(/ (\d)$/)?.[1] ?? [...name][0];

/** All that a seat did when it last had the turn: "Drew 2, laid 6-3". */
function latestTurn(log, seat) {
  const end = log.findLastIndex((turn) => turn.seat === seat) + 1;
  const start = log.slice(0, end).findLastIndex((turn) => turn.seat !== seat) + 1;
  const moves = log.slice(start, end).map((turn) => turn.move.split("@")[0]);
  const draws = moves.filter((move) => move === "draw").length;
  const laid = moves.filter((move) => move.includes("-"));
  const parts = [
    draws && `drew ${draws}`,
    laid.length && `laid ${laid.join(", ")}`,
    moves.includes("pass") && "passed",
  ];
  return parts
    .filter(Boolean)
    .join(", ")
    .replace(/^./, (letter) => letter.toUpperCase());
}

function endMark(end) {
  const title = end.locked ? `Waits for ${end.suit}-${end.suit}` : end.owed ? "Must be filled first" : "Open end";
  const text = end.locked ? `${end.suit}·${end.suit}` : end.suit;
  return element("span.end", { title, classes: { owed: end.owed, locked: end.locked } }, text);
}

function platform(state, train) {
  const { name, marked } = state.ends[train];
  const mexican = train === state.seats.length;
  const properties = {
    title: marked ? `${name}, open to all` : name,
    classes: { marked },
    ...(!mexican && seatColour(train)),
  };
  return element("span.badge", properties, mexican ? "M" : initial(state.names[train]));
}

function showBoneyard({ boneyard }) {
  const pile = element(
    "div.pile",
    {},
    range(Math.min(boneyard, 3)).map(() => tile(null)),
  );
  fill(byId("boneyard"), pile, element("span", {}, "Boneyard ", element("strong", {}, boneyard)));
}

function flyFromBoneyard({ seat, drawn }) {
  const hand = rackOf(seat).querySelector(".hand");
  const node = drawn ? hand.querySelector(`svg[aria-label="${drawn}"]`) : hand.lastChild;
  if (!node) return;
  const [from, to] = [middle(byId("boneyard").firstChild), middle(node)];
  animate(
    node,
    [{ transform: `translate(${from[0] - to[0]}px, ${from[1] - to[1]}px) rotate(-90deg)` }, { transform: "none" }],
    520,
  );
}

/** Newest first. `choose(count)` makes each move a button that goes to the position after it. */
export function showLog(state, choose) {
  const rows = state.log.map((turn, index) => {
    const shown = turn.drawn ?? (turn.move.includes("-") ? turn.move : null);
    const picture =
      turn.move === "pass" ? element("span.knock", {}, "pass") : tile(shown && halvesOf(shown), state.pipColours);
    const row = choose ? element("button", { onclick: () => choose(index + 1) }) : element("div");
    fill(row, element("span", {}, turn.text), picture);
    return element("li", { ...seatColour(turn.seat), classes: { stuck: !turn.move.includes("-") } }, row);
  });
  fill(byId("log"), rows.length ? rows.reverse() : element("li.note", {}, "None yet."));
}

export function showHelp(state, keys) {
  const shortcuts = Object.entries(keys).map(([key, does]) => element("span", {}, element("kbd", {}, key), ` ${does}`));
  fill(
    byId("help"),
    element("h2", {}, "How to play"),
    element("p.note", {}, gameOf(state.rules).about),
    element("p.keys", {}, shortcuts),
  );
}

export function say(title, detail) {
  const message = byId("message");
  // Left alone when the same, or a screen reader would read it out again.
  if (message.textContent !== title + detail)
    fill(message, element("strong", {}, title), detail && element("span", {}, detail));
}

export const sayResult = ({ result }) => say(result.outcome, result.explanation.join(" "));
