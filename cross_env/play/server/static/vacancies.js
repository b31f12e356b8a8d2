// The seats that play is waiting for, and the host's ways to fill them.

import { reporting, request, USUAL_OPPONENT } from "./api.js";
import { byId, element, fill } from "./dom.js";

/** @typedef {(path: string, body: object) => unknown} Send */

/** @type {(state: SeatState, send: Send) => void} */
export function showVacancies(state, send) {
  const { vacancies, hosting, invitations, names, rules, viewer } = state;
  byId("waiting").hidden = !vacancies.length;
  if (!vacancies.length) return fill(byId("waiting"));
  const agents = hosting ? request("POST", "opponents", { body: rules }) : null;
  const rows = vacancies.map(({ seat, text }) => {
    const partner = rules.teams && seat === (viewer + 2) % 4;
    const invite = element("button", { onclick: () => send("seat/invite", { seat }) }, "New link");
    return element(
      "div.vacancy",
      {},
      element("strong", {}, text, partner && element("small", {}, " Your partner")),
      seat in invitations && linkToCopy(invitations[seat], names[seat]),
      agents && element("div.row", {}, invite, agentChooser(agents, state, seat, send)),
    );
  });
  const local = /^(localhost|127\..*|\[::1\])$/.test(location.hostname);
  const links = Object.keys(invitations).length > 0;
  const notes = [
    links && "Each link seats one person.",
    links && local && "This address works only on this computer: for others, start the server with --host.",
    !hosting && "The host can send a link, or seat an agent.",
  ];
  fill(byId("waiting"), rows, element("p.note", {}, notes.filter(Boolean).join(" ")));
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

/** @type {(agents: Promise<Opponent[]>, state: SeatState, seat: number, send: Send) => Child} */
function agentChooser(agents, { names }, seat, send) {
  const select = element("select", { "aria-label": `Agent in place of ${names[seat]}` });
  reporting(async () => {
    const titles = (await agents).filter(({ plays }) => plays).map(({ title }) => title);
    select.append(...titles.map((title) => element("option", { selected: title === USUAL_OPPONENT }, title)));
  })();
  const onclick = () => send("seat/agent", { seat, opponent: select.value });
  return [select, element("button", { onclick }, "Seat agent")];
}
