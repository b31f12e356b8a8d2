// The panels: beside the table where there is room, and otherwise over it while their tab is pressed.

import { all, byId, element, fill } from "./dom.js";
import { guideText } from "./guide.js";
import { halvesOf, seatColour, tile } from "./tiles.js";

const SMALL = matchMedia("(max-width: 1000px), (max-height: 500px)"); // as in phone.css
let current = "moves";
let open = false;

function arrange() {
  byId("panels").classList.toggle("open", open);
  for (const panel of all("#panels [data-panel]")) panel.hidden = panel.dataset.panel !== current;
  for (const tab of all("#tabs button"))
    tab.ariaPressed = String(tab.dataset.panel === current && (open || !SMALL.matches));
}

/**
 * Turn to a panel beside the table, unless the player is reading the rules.
 * @param {"moves" | "score"} panel
 */
export function suggestPanel(panel) {
  if (!open && current !== "rules") current = panel;
  arrange();
}

export function closePanel() {
  open = false;
  arrange();
}

for (const tab of all("#tabs button")) {
  tab.onclick = () => {
    open = SMALL.matches && !(open && current === tab.dataset.panel);
    current = tab.dataset.panel ?? current;
    arrange();
    byId("panels").scrollTop = 0;
  };
}
byId("close-panel").onclick = SMALL.onchange = closePanel;

/** @type {(hand: HandSoFar, keys: Record<string, string>) => void} */
export function showHelp({ guide }, keys) {
  const shortcuts = Object.entries(keys).map(([key, does]) => element("span", {}, element("kbd", {}, key), ` ${does}`));
  fill(byId("help"), element("h2", {}, "How to play"), guideText(guide), element("p.keys", {}, shortcuts));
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
 * The points of each finished hand, whose number links to its review. `source` is a table's id, or "file".
 * @type {(hand: HandSoFar, source: string, ...buttons: Child[]) => void}
 */
export function showScoreSheet({ sheet, names, goal }, source, ...buttons) {
  const columns = names.map((name, seat) => element("th", { scope: "col", ...seatColour(seat) }, name));
  const rows = sheet.map(({ points, winners }, number) => {
    const link = { href: `#review=${source}/${number}`, "aria-label": `Review hand ${number + 1}` };
    return element(
      "tr",
      {},
      element("th", { scope: "row" }, element("a", link, number + 1)),
      points.map((gain, seat) => element("td", {}, winners.includes(seat) ? element("strong", {}, gain) : gain)),
    );
  });
  const totals = names.map((_, seat) => sheet.reduce((sum, { points }) => sum + points[seat], 0));
  const table = element(
    "table",
    { classes: { crowd: names.length > 3 } },
    element("thead", {}, element("tr", {}, element("th", { scope: "col" }, "Hand"), columns)),
    element("tbody", {}, rows),
    element(
      "tfoot",
      {},
      element(
        "tr",
        {},
        element("th", { scope: "row" }, "Total"),
        totals.map((total) => element("td", {}, total)),
      ),
    ),
  );
  const note = sheet.length ? "A hand's winner is in gold. Press its number to review it." : "No hand has ended yet.";
  fill(
    byId("sheet"),
    element("h2", {}, "Score sheet"),
    sheet.length > 0 && element("div.scroller", {}, table),
    element("p.note", {}, `${goal}. ${note}`),
    element("div.row", {}, buttons),
  );
}
