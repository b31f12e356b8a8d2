// Following an invitation. Opening a link only shows it, and the seat is taken by a button.

import { reporting, request } from "./api.js";
import { element } from "./dom.js";
import { showDoor } from "./screen.js";
import { browserKey, nameField, ownName, savedSeats, takeSeat } from "./seats.js";

/** @param {string} invitation */
export async function showInvitation(invitation) {
  const body = { invitation, key: browserKey(), held: savedSeats().map(({ token }) => token) };
  /** @type {Ticket} */
  const ticket = await request("POST", "invitation", { body });
  if (ticket.token) {
    return showDoor(
      "You already have a seat at this table",
      element("p", {}, "If this link is for a friend, send it to them: opening it here has not used it up."),
      element("a.button.primary", { href: `#${takeSeat(ticket)}` }, "Go to your seat"),
    );
  }
  const accept = reporting(async (/** @type {Event} */ event) => {
    event.preventDefault();
    location.replace(`#${takeSeat(await request("POST", "join", { body: { ...body, name: ownName() } }))}`);
  });
  showDoor(
    `Join a game of ${ticket.title}`,
    element("p", {}, `${ticket.goal}, with ${ticket.company}.`),
    element("p.note", {}, ticket.about),
    element("form", { onsubmit: accept }, nameField(), element("button.primary", {}, "Take the seat")),
  );
}
