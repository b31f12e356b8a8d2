// The panels: beside the table where there is room, and otherwise over it while their tab is pressed.

import { all, byId, element, fill, refill } from "./dom.js";
import { guideText } from "./guide.js";
import { halvesOf, seatColour, tile } from "./tiles.js";

const SMALL = matchMedia("(max-width: 1000px), (max-height: 500px)"); // as in phone.css
let beside = "moves";

/** @type {() => string | undefined} The panel over the table. It is a step in the history, so that Back closes it. */
const covering = () => (SMALL.matches ? history.state?.panel : undefined);

function arrange() {
  const shown = SMALL.matches ? covering() : beside;
  byId("panels").classList.toggle("open", (byId("felt").inert = Boolean(covering())));
  for (const panel of all("#panels [data-panel]")) panel.hidden = panel.dataset.panel !== shown;
  for (const tab of all("#tabs button")) tab.ariaPressed = String(tab.dataset.panel === shown);
}

/**
 * Turn to a panel beside the table.
 * @param {string} panel
 */
export function turnToPanel(panel) {
  beside = panel;
  arrange();
}

/**
 * The same, unless the player is reading the rules.
 * @param {"moves" | "score"} panel
 */
export const suggestPanel = (panel) => turnToPanel(beside === "rules" ? beside : panel);

export function closePanel() {
  if (history.state?.panel) {
    history.replaceState(null, ""); // going back takes a moment, in which this may be called again
    history.back();
  }
  arrange();
}

/** @param {string} panel */
function pressTab(panel) {
  if (panel === covering()) return closePanel();
  if (SMALL.matches) history[covering() ? "replaceState" : "pushState"]({ panel }, "");
  turnToPanel(SMALL.matches ? beside : panel);
  byId("panels").scrollTop = 0;
  byId("close-panel").focus(); // so that the arrows scroll a panel that covers the table
}

for (const tab of all("#tabs button")) tab.onclick = () => pressTab(tab.dataset.panel ?? beside);
byId("close-panel").onclick = SMALL.onchange = closePanel;
addEventListener("popstate", arrange);
addEventListener("keydown", ({ key }) => key === "Escape" && !all("dialog[open]").length && closePanel());

/** @type {(hand: HandSoFar, keys: Record<string, string>) => void} */
export function showHelp({ guide }, keys) {
  const shortcuts = Object.entries(keys).map(([key, does]) => element("span", {}, element("kbd", {}, key), ` ${does}`));
  refill(byId("help"), element("h2", {}, "How to play"), guideText(guide), element("p.keys", {}, shortcuts));
}

/**
 * Newest first. `choose(count)` makes each move a button that goes to the position after it.
 * @type {(hand: HandSoFar, choose?: (count: number) => void) => void}
 */
export function showLog({ log, pipColours }, choose) {
  const rows = log.map((turn, index) => {
    const laid = turn.move.includes("-");
    const shown = laid ? turn.move : turn.drawn;
    const picture =
      turn.move === "pass" ? element("span.knock", {}, "pass") : tile(shown ? halvesOf(shown) : null, pipColours);
    const row = choose ? element("button", { onclick: () => choose(index + 1) }) : element("div");
    const text = turn.text.replaceAll(" + ", "\u00a0+\u00a0"); // a sum stays on one line
    fill(row, element("span", {}, text), picture);
    return element("li", { ...seatColour(turn.seat), classes: { stuck: !laid } }, row);
  });
  fill(byId("log"), rows.length ? rows.reverse() : element("li.note", {}, "None yet."));
}

/**
 * Each side's points in each finished hand, whose number links to its review. `source` is a table's id, or "file".
 * `running` has the totals with the points made so far in a hand that is being played.
 * @type {(hand: HandSoFar, source: string, running: number[] | false, ...buttons: Child[]) => void}
 */
export function showScoreSheet({ sheet, totals, wiped, sides, goal, takeovers }, source, running, ...buttons) {
  /** @type {(title: Child, cell: (seat: number) => Child) => HTMLElement} */
  const row = (title, cell) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, title),
      sides.map((_, seat) => element("td", {}, cell(seat))),
    );
  const columns = sides.map((name, seat) => element("th", { scope: "col", ...seatColour(seat) }, name));
  const rows = sheet.map(({ points, winners }, number) => {
    const link = { href: `#review=${source}/${number}`, "aria-label": `Review hand ${number + 1}` };
    return row(element("a", link, number + 1), (seat) =>
      winners.includes(seat) ? element("strong", {}, points[seat]) : points[seat],
    );
  });
  for (const old of rows.slice(0, wiped)) old.classList.add("wiped");
  const soFar = (running || []).map((total, seat) => total - (totals?.[seat] ?? 0));
  if (soFar.some(Boolean)) rows.push(row("In play", (seat) => soFar[seat]));
  const table = element(
    "table",
    { classes: { crowd: sides.length > 3 } },
    element("thead", {}, element("tr", {}, element("th", { scope: "col" }, "Hand"), columns)),
    element("tbody", {}, rows),
    element(
      "tfoot",
      {},
      row("Total", (seat) => (running || totals)?.[seat]),
    ),
  );
  const reset = wiped ? [`The totals last went back to 0 after hand ${wiped}.`] : [];
  const note = sheet.length ? "A hand's winner is in gold. Press its number to review it." : "No hand has ended yet.";
  refill(
    byId("sheet"),
    element("h2", {}, "Score sheet"),
    rows.length > 0 && element("div.scroller", {}, table),
    element("p.note", {}, [`${goal}.`, ...reset, note, ...takeovers].join(" ")),
    element("div.row", {}, buttons),
  );
}
