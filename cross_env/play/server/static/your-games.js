// The lobby's list of this browser's games.

import { reporting } from "./api.js";
import { Connection } from "./connection.js";
import { byId, element, refill } from "./dom.js";
import { offerReturn } from "./screen.js";
import { leaveSeat, savedSeat, savedSeats } from "./seats.js";

const MOST_WATCHED = 3;
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {SavedSeat} seat */
function row(seat) {
  const { table, title, company, began, standing, finished, missing } = seat;
  const onclick = reporting(async () => (await leaveSeat(savedSeat(table) ?? seat)) && showRows());
  const verb = finished || missing ? "Remove" : "Leave";
  return element(
    "li.card",
    {},
    element(
      "a",
      { href: `#table=${table}` },
      element("strong", {}, title),
      element("span", {}, missing ? "Not found on the server" : (standing ?? (finished ? "Finished" : "In play"))),
      element("span.note", {}, began && `${WHEN.format(began)}, `, `with ${company}`),
    ),
    element("button", { onclick, "aria-label": `${verb} ${title}` }, verb),
  );
}

function showRows() {
  const seats = savedSeats();
  refill(byId("saved-list"), seats.map(row));
  byId("saved").hidden = !seats.length;
  offerReturn(seats.find(({ finished, missing }) => !finished && !missing)?.table);
}

/** The latest tables that wait for a friend are watched, so that the player hears when they come. */
export function showYourGames() {
  showRows();
  const waiting = savedSeats().filter(({ awaited, missing }) => awaited?.length && !missing);
  for (const seat of waiting.slice(0, MOST_WATCHED)) new Connection(seat, showRows, showRows);
}
