// The lobby's list of this browser's games.

import { reporting, request } from "./api.js";
import { failureTitle } from "./connection.js";
import { byId, element, listed, refill } from "./dom.js";
import { offerReturn, screenSignal } from "./screen.js";
import { announceArrivals, leaveSeat, savedSeats } from "./seats.js";

const POLL_MS = 1500;
const MOST_WATCHED = 4;
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @type {Map<string, {summary?: Summary, failure?: string}>} By table, the answers of this visit to the lobby. */
const answers = new Map();

/** @param {SavedSeat} seat */
function row(seat) {
  const { summary, failure } = answers.get(seat.table) ?? {};
  const title = summary?.heading ?? seat.title;
  const others = summary && `with ${listed(summary.names.filter((_, other) => other !== summary.viewer))}`;
  const verb = summary && !summary.finished ? "Leave" : "Remove";
  const onclick = reporting(async () => (await leaveSeat(seat, summary)) && showRows());
  return element(
    "li.card",
    {},
    element(
      "a",
      { href: `#table=${seat.table}` },
      element("strong", {}, title),
      element("span", {}, failure ?? summary?.standing ?? "…"),
      element("span.note", {}, [seat.began && WHEN.format(seat.began), others].filter(Boolean).join(", ")),
    ),
    (summary || failure) && element("button", { onclick, "aria-label": `${verb} ${title}` }, verb),
  );
}

function showRows() {
  const seats = savedSeats();
  refill(byId("saved-list"), seats.map(row));
  byId("saved").hidden = !seats.length;
  offerReturn(seats.find(({ table }) => answers.get(table)?.summary?.finished === false)?.table);
}

/** @type {(seat: SavedSeat) => Promise<void>} */
const ask = ({ table, token }) =>
  reporting(
    async () => {
      const summary = await request("GET", "seat/summary", { token });
      announceArrivals(answers.get(table)?.summary, summary);
      answers.set(table, { summary });
    },
    (_, status) => answers.set(table, { failure: failureTitle(status) }),
  )();

/** Each game is asked after once, and the latest few for as long as the lobby is on show. */
export async function showYourGames() {
  const signal = screenSignal();
  answers.clear();
  showRows();
  for (let seats = savedSeats(); !signal.aborted; seats = savedSeats().slice(0, MOST_WATCHED)) {
    for (const seat of seats) {
      await ask(seat);
      if (signal.aborted) return;
      showRows();
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}
