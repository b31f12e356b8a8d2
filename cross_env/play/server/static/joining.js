// Following an invitation. Opening a link only shows it, and the seat is taken by a button.

import { reporting, request } from "./api.js";
import { element } from "./dom.js";
import { sentence, showDoor, toast } from "./screen.js";
import { browserKey, nameField, ownName, savedSeats, takeSeat } from "./seats.js";

const MOST_TOKENS = 64; // that fit in a request
const FOR_A_FRIEND = "If this link is for a friend, send it to them: opening it here has not used it up.";

/** @param {string} reason */
function showRefusal(reason) {
  showDoor(
    "This invitation no longer works",
    element("p", {}, sentence(reason)),
    element("p", {}, "Ask whoever sent it for a new link, or start a game of your own."),
  );
}

/** @param {string} invitation */
async function offerSeat(invitation) {
  const held = savedSeats().map(({ token }) => token);
  const body = { invitation, key: browserKey(), held: held.slice(0, MOST_TOKENS) };
  /** @type {Ticket} */
  const ticket = await request("POST", "invitation", { body });
  if (ticket.token) {
    return showDoor(
      "You already have a seat at this table",
      element("p", {}, ticket.spent ? "This link no longer seats anyone." : FOR_A_FRIEND),
      element("a.button.primary", { href: `#${takeSeat(ticket)}` }, "Go to your seat"),
    );
  }
  const accept = reporting(
    async (/** @type {Event} */ event) => {
      event.preventDefault();
      location.replace(`#${takeSeat(await request("POST", "join", { body: { ...body, name: ownName() } }))}`);
    },
    (reason, status) => (status === 404 ? showRefusal(reason) : toast(reason)),
  );
  showDoor(
    `Join a game of ${ticket.title}`,
    element("p", {}, `${ticket.goal}, with ${ticket.company}.`),
    element("p.note", {}, ticket.about),
    element("form", { onsubmit: accept }, nameField(), element("button.primary", {}, "Take the seat")),
  );
}

export const showInvitation = reporting(offerSeat, showRefusal);
