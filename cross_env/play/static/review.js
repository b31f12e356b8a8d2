// Stepping through a record with every hand face up.

import { download, go, request } from "./api.js";
import { byId, element, fill, onKeys, range, reporting } from "./dom.js";
import { clearFelt, say, sayResult, showFelt, showHelp, showLog } from "./felt.js";

const KEYS = { "← →": "step", Home: "start", End: "end" };

function remember(place) {
  sessionStorage.setItem("review", JSON.stringify(place));
}

/** `source` is a record, or a file that holds one. */
export async function startReview(source, hand = 0) {
  const { record } = await request("POST", `review?hand=${hand}`, source);
  sessionStorage.setItem("record", JSON.stringify(record));
  remember({ hand, step: 0 });
  go("review");
}

export async function showReview(signal) {
  if (!sessionStorage.getItem("review")) return go("");
  let { hand, step } = JSON.parse(sessionStorage.getItem("review"));
  clearFelt();
  const { positions, record, handCount, ...common } = await request(
    "POST",
    `review?hand=${hand}`,
    JSON.parse(sessionStorage.getItem("record")),
  );
  if (signal.aborted) return;
  const last = positions.length - 1;

  const slider = element("input", {
    type: "range",
    max: last,
    "aria-label": "Move",
    oninput: () => show(slider.valueAsNumber),
  });
  const stepper = (label, symbol, to) =>
    element("button.step", { "aria-label": label, title: label, onclick: () => show(to()) }, symbol);
  const hands = element(
    "select",
    { "aria-label": "Hand", onchange: reporting(() => startReview(record, hands.selectedIndex)) },
    range(handCount).map((number) => element("option", { selected: number === hand }, `Hand ${number + 1}`)),
  );
  const controls = [
    handCount > 1 && hands,
    stepper("Previous move", "‹", () => step - 1),
    slider,
    stepper("Next move", "›", () => step + 1),
    element("button", { onclick: () => download(record) }, "Download"),
  ];

  function show(wanted) {
    slider.value = step = Math.min(Math.max(wanted, 0), last);
    remember({ hand, step });
    const state = { ...common, ...positions[step], log: common.log.slice(0, step) };
    byId("felt").classList.toggle("over", Boolean(state.result));
    if (state.result) sayResult(state);
    else say(step ? state.log.at(-1).text : "The deal", `Move ${step} of ${last}`);
    showFelt(state);
    [...byId("log").children].forEach((row, index) => {
      row.classList.toggle("ahead", last - index > step);
      row.classList.toggle("current", last - index === step);
    });
    const current = byId("log").children[Math.min(last - step, Math.max(last - 1, 0))];
    byId("log").scrollTop = current.offsetTop - byId("log").clientHeight / 2;
  }

  fill(byId("actions"), controls);
  showLog(common, show);
  showHelp(common, KEYS);
  onKeys(
    { ArrowLeft: () => show(step - 1), ArrowRight: () => show(step + 1), Home: () => show(0), End: () => show(last) },
    signal,
  );
  show(step);
}
