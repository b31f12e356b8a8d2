// Choosing the game, the players and the opponents, or a game to go back to.

import { catalogue, reporting, request } from "./api.js";
import { Board } from "./board.js";
import { byId, element, fill, range, refill } from "./dom.js";
import { guideText } from "./guide.js";
import { showHouseRules } from "./house-rules.js";
import { opponentOptions, USUAL_OPPONENT } from "./opponents.js";
import { go, showScreen } from "./screen.js";
import { nameField, newKey, ownName, takeSeat } from "./seats.js";
import { showYourGames } from "./your-games.js";

/** @type {Opponent} */
const FRIEND = {
  title: "Friend",
  label: "Friend",
  about: "You get a link to send them",
  baseline: false,
  plays: true,
  rules: null,
};

/**
 * What the player is asking for, what they last chose for each game, and any title chosen for each other seat.
 * @type {{rules: Wishes, games: Record<string, Wishes>, wanted: string[]}}
 */
const asked = {
  rules: { variant: "cross" },
  games: {},
  wanted: [],
  ...JSON.parse(localStorage.getItem("setup") ?? "{}"),
};

/** @type {Promise<Setup>} The server's answer to the latest of those. */
let latest;

/** @type {(name: string, label: string | number, checked: unknown, onchange: () => unknown) => HTMLElement} */
function choice(name, label, checked, onchange) {
  const input = element("input", { type: "radio", name, checked, onchange, id: `${name} ${label}` });
  return element("label", {}, input, element("span", {}, label));
}

/** @type {(title: string, usual: Wishes) => HTMLElement} */
const gameCard = (title, usual) => choice("game", title, false, () => wishFor(asked.games[usual.variant] ?? usual));

function showGames() {
  for (const { variant, title, sample } of catalogue.games) {
    const picture = element("div.board", { "aria-hidden": true });
    new Board(picture).show(sample);
    const card = gameCard(title, { variant });
    card.prepend(picture);
    byId("games").append(card);
  }
  const tables = catalogue.tables.map(({ title, ...usual }) => gameCard(title, usual));
  byId("games").append(element("div.named", {}, tables));
}

const wishFor = reporting(async (/** @type {Wishes} */ rules) => {
  asked.rules = rules;
  const setup = await (latest = request("POST", "setup", { body: rules }));
  if (asked.rules !== rules) return;
  asked.rules = asked.games[setup.wishes.variant] = setup.wishes;
  localStorage.setItem("setup", JSON.stringify(asked));
  showSetup(setup);
});

/** @param {Partial<Wishes>} changes */
const change = (changes) => wishFor({ ...asked.rules, ...changes });

/** @param {Setup} setup */
function showSetup(setup) {
  const { players, teams, match } = setup.rules;
  /** @type {HTMLInputElement} */ (byId(`game ${setup.title}`)).checked = true;
  fill(byId("game-title"), setup.title);
  fill(byId("game-about"), setup.about);
  refill(
    byId("players"),
    range(setup.seating.alone ? catalogue.mostPlayers - 1 : 0, 2).map((count) =>
      choice("players", count, count === players && !teams, () => change({ players: count, teams: undefined })),
    ),
    setup.seating.teams && choice("players", "2 v 2", teams, () => change({ players: 4, teams: true })),
  );
  refill(
    byId("length"),
    choice("length", "One hand", !match, () => change({ match: false })),
    choice("length", "A match", match, () => change({ match: true })),
  );
  showOpponents(setup);
  showHouseRules(setup, (name, value) => change({ [name]: value }));
  byId("usual-rules").hidden = !setup.fields.some(({ name }) => name in setup.wishes);
  byId("usual-rules").onclick = () => wishFor({ variant: setup.wishes.variant, players, teams, match });
  fill(byId("setup-notes"), setup.notes.join(" "));
  fill(byId("lobby-guide"), guideText(setup.guide));
}

/** @type {(setup: Setup) => Opponent[]} */
function seatedOpponents({ opponents, rules }) {
  /** @param {string} wanted */
  const playing = (wanted) => [...opponents, FRIEND].find(({ title, plays }) => title === wanted && plays);
  const first = playing(asked.wanted[0]);
  const usual = (first !== FRIEND && first) || playing(USUAL_OPPONENT) || FRIEND;
  return range(rules.players - 1).map((index) => playing(asked.wanted[index]) ?? usual);
}

/** @param {Setup} setup */
function showOpponents(setup) {
  const seated = seatedOpponents(setup);
  const offered = [...setup.opponents, FRIEND].filter(({ plays, rules }) => plays || rules);
  const fields = seated.map((current, index) => {
    const onchange = () => {
      const { title, plays, rules } = offered.find((one) => one.title === select.value) ?? current;
      asked.wanted[index] = title;
      // The host's own agent brings the rules that it was trained on.
      wishFor(plays || !rules ? asked.rules : { match: asked.rules.match, ...rules });
    };
    const options = opponentOptions(offered, current.title);
    const place = setup.rules.teams && index === 1 ? "Partner" : `Seat ${index + 1}`;
    const select = element("select", { id: `seat-${index + 1}`, "aria-label": place, onchange }, options);
    return element("label.field", {}, seated.length > 1 && place, select);
  });
  refill(byId("opponents"), fields);
  const notes = [...new Set(seated)].map(({ title, about }) => `${title}: ${about[0].toLowerCase()}${about.slice(1)}.`);
  fill(byId("opponent-note"), notes.join(" "));
  byId("host-name").hidden = !seated.includes(FRIEND);
}

/** @param {string} key the same for every press on one visit to the lobby, so that they open one table */
async function deal(key) {
  const setup = await latest;
  const seated = seatedOpponents(setup);
  const name = seated.includes(FRIEND) ? ownName() : "";
  const body = { rules: setup.rules, opponents: seated.map(({ title }) => title), name, key };
  go(takeSeat(await request("POST", "tables", { body })));
}

export function showLobby() {
  showScreen("lobby");
  if (!byId("games").querySelector("label")) showGames();
  showYourGames();
  fill(byId("host-name"), nameField());
  const key = newKey();
  byId("setup").onsubmit = reporting((event) => {
    event.preventDefault();
    return deal(key);
  });
  return wishFor(asked.rules);
}
