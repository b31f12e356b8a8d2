// Choosing the game, the players and the opponents.

import { catalogue, gameOf, openTable, request } from "./api.js";
import { Board } from "./board.js";
import { byId, capitalised, element, fill, range, reporting } from "./dom.js";

const FRIEND = { title: "Friend", about: "You get a link to send them", plays: true };
const HOUSE_RULES = {
  max_pip: ["Set", { 6: "Double-6", 9: "Double-9", 12: "Double-12", 15: "Double-15", 18: "Double-18" }],
  draw: ["Drawing", { until: "Until a tile fits", one: "One tile", none: "None" }],
  reserve: ["Never drawn", { 1: "The last tile", 2: "The last two" }],
};

// `wanted` holds the title chosen for each other seat, if the player has chosen.
let { rules, wanted } = JSON.parse(localStorage.getItem("setup")) ?? {
  rules: { variant: "cross", players: 2 },
  wanted: [],
};
let offered = [];

function choice(name, label, checked, onchange) {
  return element(
    "label",
    {},
    element("input", { type: "radio", name, checked, onchange, id: `${name} ${label}` }),
    element("span", {}, label),
  );
}

function showGames() {
  for (const game of catalogue.games) {
    const picture = element("div.board", { "aria-hidden": true });
    new Board(picture).show(game.sample);
    const card = choice("game", game.title, false, () =>
      change({ variant: game.variant, players: game.players, match: rules.match }),
    );
    card.prepend(picture);
    byId("games").append(card);
  }
}

const change = reporting(async (newRules) => {
  rules = newRules;
  showRules();
  byId("deal").disabled = true;
  try {
    const answer = await request("POST", "opponents", newRules);
    if (rules !== newRules) return;
    offered = [...answer, FRIEND];
  } catch (error) {
    if (error.status !== 400) throw error;
    byId("setup-problem").textContent = capitalised(error.message);
    return;
  }
  byId("setup-problem").textContent = "";
  byId("deal").disabled = false;
  showOpponents();
});

/** Replace the controls in `node`, keeping its legend and the keyboard's place. */
function refill(node, ...children) {
  const focused = node.contains(document.activeElement) && document.activeElement.id;
  fill(node, node.querySelector("legend"), children);
  if (focused) byId(focused)?.focus();
}

function showRules() {
  const game = gameOf(rules);
  byId(`game ${game.title}`).checked = true;
  byId("game-title").textContent = game.title;
  byId("game-about").textContent = game.about;
  const seated = (players, teams) => () => change({ ...rules, players, teams });
  refill(
    byId("players"),
    range(game.mostPlayers - 1, 2).map((count) =>
      choice("players", count, count === rules.players && !rules.teams, seated(count)),
    ),
    game.teams && choice("players", "2 v 2", rules.teams, seated(4, true)),
  );
  refill(
    byId("length"),
    choice("length", "One hand", !rules.match, () => change({ ...rules, match: false, target: undefined })),
    choice("length", "A match", rules.match, () => change({ ...rules, match: true })),
  );
  const houseRule = ([name, [label, values]]) =>
    element(
      "label.field",
      {},
      label,
      element(
        "select",
        { id: name, onchange: ({ target }) => change({ ...rules, [name]: target.value || undefined }) },
        element("option", { value: "" }, "As usual"),
        Object.entries(values).map(([value, text]) =>
          element("option", { value, selected: value === String(rules[name]) }, text),
        ),
      ),
    );
  refill(byId("house-rules"), Object.entries(HOUSE_RULES).map(houseRule));
}

function seatedOpponents() {
  const playing = (title) => offered.find((opponent) => opponent.title === title && opponent.plays);
  const first = playing(wanted[0]);
  const usual = (first !== FRIEND && first) || playing("Expert") || playing("Search");
  return range(rules.players - 1).map((index) => playing(wanted[index]) ?? usual);
}

function showOpponents() {
  const seated = seatedOpponents();
  const seatField = (current, index) => {
    const onchange = ({ target }) => {
      const opponent = offered.find(({ title }) => title === target.value);
      wanted[index] = opponent.title;
      // The host's own agent brings the rules that it was trained on.
      if (opponent.plays) showOpponents();
      else change({ match: rules.match, ...opponent.rules });
    };
    const options = offered
      .filter((opponent) => opponent.plays || opponent.rules)
      .map(({ title, plays, rules: own }) =>
        element(
          "option",
          { value: title, selected: title === current.title },
          plays ? title : `${title} (switches to ${gameOf(own).title})`,
        ),
      );
    const label = rules.teams && index === 1 ? "Partner" : `Seat ${index + 1}`;
    const select = element("select", { id: `seat-${index + 1}`, "aria-label": label, onchange }, options);
    return element("label.field", {}, seated.length > 1 && label, select);
  };
  refill(byId("opponents"), seated.map(seatField));
  const notes = [...new Set(seated)].map(({ title, about }) => `${title}: ${about[0].toLowerCase()}${about.slice(1)}.`);
  const untrained = !offered.find(({ title }) => title === "Expert").plays && "No shipped network plays these rules.";
  byId("opponent-note").textContent = [...notes, untrained].filter(Boolean).join(" ");
}

export function showLobby() {
  if (!byId("games").querySelector("label")) showGames();
  fill(byId("heading"));
  byId("setup").onsubmit = reporting((event) => {
    event.preventDefault();
    localStorage.setItem("setup", JSON.stringify({ rules, wanted }));
    return openTable(
      rules,
      seatedOpponents().map(({ title }) => title),
    );
  });
  return change(rules);
}
