// The seats that play is waiting for, and the host's ways to fill them.

import { byId, element, refill } from "./dom.js";
import { opponentOptions, USUAL_OPPONENT } from "./opponents.js";

/** @typedef {(path: string, body: object) => unknown} Send */

/** @type {(state: SeatState, send: Send) => void} */
export function showVacancies(state, send) {
  const { vacancies, hosting, invitations, names, rules, viewer } = state;
  byId("waiting").hidden = !vacancies.length;
  if (!vacancies.length) return refill(byId("waiting"));
  const rows = vacancies.map(({ seat, text }) => {
    const partner = rules.teams && seat === (viewer + 2) % 4;
    const invite = element("button", { onclick: () => send("seat/invite", { seat }) }, "New link");
    return element(
      "div.vacancy",
      {},
      element("strong", {}, text, partner && element("small", {}, " Your partner")),
      seat in invitations && linkToCopy(invitations[seat], names[seat]),
      hosting && element("div.row", {}, invite, agentChooser(state, seat, send)),
    );
  });
  const local = /^(localhost|127\..*|\[::1\])$/.test(location.hostname);
  const links = Object.keys(invitations).length > 0;
  const notes = [
    links && "Each link seats one person.",
    links && local && "This address works only on this computer: for others, start the server with --host.",
    !hosting && "The host can send a link, or seat an agent.",
  ];
  refill(byId("waiting"), rows, element("p.note", {}, notes.filter(Boolean).join(" ")));
}

/** @type {(invitation: string, name: string) => HTMLElement} */
function linkToCopy(invitation, name) {
  const link = `${location.origin}${location.pathname}#join=${invitation}`;
  const label = { "aria-label": `Link for ${name}` };
  const field = element("input", {
    type: "text",
    readOnly: true,
    value: link,
    ...label,
    onfocus: () => field.select(),
  });
  const copy = async () => {
    field.select();
    // The clipboard's own interface is closed to pages served over plain HTTP to another machine.
    if (navigator.clipboard) await navigator.clipboard.writeText(link);
    else document.execCommand("copy");
    button.textContent = "Copied";
  };
  const button = element("button.primary", { onclick: copy }, "Copy");
  return element("div.row", {}, field, button);
}

/** @type {(state: SeatState, seat: number, send: Send) => Child} */
function agentChooser({ names, substitutes }, seat, send) {
  const id = `agent-${seat}`;
  const chosen = /** @type {HTMLSelectElement | null} */ (byId(id))?.value ?? USUAL_OPPONENT;
  const select = element(
    "select",
    { id, "aria-label": `Agent in place of ${names[seat]}` },
    opponentOptions(
      substitutes.filter(({ plays }) => plays),
      chosen,
    ),
  );
  const onclick = () => send("seat/agent", { seat, opponent: select.value });
  return [select, element("button", { onclick }, "Seat agent")];
}
