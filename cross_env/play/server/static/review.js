// Stepping through a finished hand with every tile face up: one of a table's, or one in a file.

import { Refusal, request } from "./api.js";
import { Connection } from "./connection.js";
import { all, byId, element, fill, range } from "./dom.js";
import { clearFelt, say, sayResult, showFelt } from "./felt.js";
import { onKeys } from "./input.js";
import { showHelp, showLog, showScoreSheet, suggestPanel } from "./panels.js";
import { go, offerReturn, showScreen } from "./screen.js";
import { savedSeat } from "./seats.js";

const KEYS = { "← ↑ ↓ →": "step", Home: "start", End: "end" };
const ignore = () => {};

/** @param {File} file */
export async function openRecord(file) {
  const { record } = await request("POST", "review", { body: file, slow: true });
  sessionStorage.setItem("record", JSON.stringify(record));
  sessionStorage.removeItem("place");
  go("review=file/0");
}

/** @type {(source: string, hand: number) => Promise<Review>} */
function fetchReview(source, hand) {
  const [seat, record] = [savedSeat(source), sessionStorage.getItem("record")];
  if (seat) return request("GET", `seat/review?hand=${hand}`, { token: seat.token, slow: true });
  if (source !== "file" || !record) throw new Refusal("this browser does not hold that game", 404);
  return request("POST", `review?hand=${hand}`, { body: new Blob([record]), slow: true });
}

/** @type {(label: string, options: string[], chosen: number, choose: (index: number) => void) => Child} */
function picker(label, options, chosen, choose) {
  const select = element(
    "select",
    { "aria-label": label, onchange: () => choose(select.selectedIndex) },
    options.map((text, index) => element("option", { selected: index === chosen }, text)),
  );
  return options.length > 1 && select;
}

/** @param {string} subject `SOURCE/HAND`, where the source is a table's id or "file" */
export async function showReview(subject) {
  const [source, hand = "0"] = (subject || "file").split("/");
  showScreen("review");
  clearFelt();
  say("Opening the record…");
  const { positions, handCount, ...common } = await fetchReview(source, Number(hand));
  const last = positions.length - 1;
  /** @type {{step: number, near: number}} A reload keeps these. */
  const place = JSON.parse(sessionStorage.getItem("place") ?? "{}")[subject] ?? { step: 0, near: common.viewer ?? 0 };

  /** @param {Partial<typeof place>} changes */
  function show(changes) {
    Object.assign(place, changes);
    const step = (slider.valueAsNumber = place.step = Math.min(Math.max(place.step, 0), last));
    sessionStorage.setItem("place", JSON.stringify({ [subject]: place }));
    const state = { ...common, ...positions[step], log: common.log.slice(0, step) };
    if (state.result) sayResult(state.result);
    else say(state.log.at(-1)?.text ?? "The deal", `Move ${step} of ${last}`);
    showFelt(state, { near: place.near });
    markMove(last - step);
  }

  /** @param {number} step */
  const goTo = (step) => show({ step });
  /** @type {(label: string, symbol: string, by: number) => HTMLElement} */
  const stepper = (label, symbol, by) =>
    element(
      "button.step.repeatable",
      { "aria-label": label, title: label, onclick: () => goTo(place.step + by) },
      symbol,
    );
  const slider = element("input", {
    type: "range",
    max: last,
    "aria-label": "Move",
    oninput: () => goTo(slider.valueAsNumber),
  });
  const hands = range(handCount, 1).map((number) => `Hand ${number}`);
  fill(
    byId("actions"),
    picker("Hand", hands, Number(hand), (number) => location.replace(`#review=${source}/${number}`)),
    common.viewer === null && picker("Seat at the bottom", common.names, place.near, (near) => show({ near })),
    stepper("Previous move", "‹", -1),
    slider,
    stepper("Next move", "›", 1),
  );
  const seat = savedSeat(source);
  offerReturn(seat?.table);
  if (seat) new Connection(seat, ignore, ignore); // or the others would be told that the player is away
  byId("new-game").hidden = common.viewer !== null;
  suggestPanel("moves");
  showLog(common, goTo);
  showHelp(common, KEYS);
  showScoreSheet(common, source, false);
  onKeys({
    ArrowLeft: () => goTo(place.step - 1),
    ArrowRight: () => goTo(place.step + 1),
    ArrowUp: () => goTo(place.step + 1), // the list of moves has the newest on top
    ArrowDown: () => goTo(place.step - 1),
    Home: () => goTo(0),
    End: () => goTo(last),
  });
  show({});
}

/** @param {number} current its row in the list of moves, which has the newest first */
function markMove(current) {
  const rows = all("#log li");
  rows.forEach((row, index) => {
    row.classList.toggle("ahead", index < current);
    row.classList.toggle("current", index === current);
  });
  byId("log").scrollTop = rows[Math.min(current, rows.length - 1)].offsetTop - byId("log").clientHeight / 2;
}
