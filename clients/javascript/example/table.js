// A match of Draw against easy.onnx, medium.onnx or expert.onnx, which the page fetches from its own folder.

import { Match, Opponent, loadRecord } from "cross-dominoes";

/** @import { Game } from "cross-dominoes" */

const RULES = { variant: "draw" };
const [YOU, AGENT] = [0, 1];
const PAUSE = 400; // milliseconds, so that a person can follow the agent's moves

const byId = (/** @type {string} */ id) => /** @type {HTMLSelectElement} */ (document.getElementById(id));
const say = (/** @type {unknown} */ text) => (byId("status").textContent = String(text));
const percent = (/** @type {number} */ share) => `${Math.round(100 * share)}%`;

/** @type {(tag: string, properties: object, ...children: (Node | string)[]) => HTMLElement} */
function create(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const saved = localStorage.getItem("dominoes");
let match = saved ? /** @type {Match} */ (loadRecord(JSON.parse(saved))) : new Match(RULES);

/** @type {Record<string, Promise<Opponent>>} Each level is fetched when it is first needed. */
const opponents = {};
const opponent = (/** @type {string} */ level) =>
  (opponents[level] ??= fetch(`${level}.onnx`).then(async (reply) => Opponent.load(await reply.arrayBuffer())));

function tile(/** @type {string[]} */ halves) {
  const pictures = halves.map((pips) => create("span", { className: `half n${pips}` }));
  return create("span", { className: "tile", role: "img", ariaLabel: halves.join("-") }, ...pictures);
}

/** The tiles from end 0 to end 1. A move names first the half that touches the line. @param {Game} game */
function line(game) {
  const tiles = [];
  for (const { move, end } of game.history.filter((turn) => turn.move.includes("-"))) {
    if (end === 0) tiles.unshift(tile(move.split("-").reverse()));
    else tiles.push(tile(move.split("-")));
  }
  return tiles;
}

function show() {
  const { game } = match;
  const moves = match.turn === YOU ? match.legalMoves() : [];
  const button = (/** @type {string} */ move, /** @type {string} */ text) =>
    create("button", { onclick: () => play(move), title: move }, text);
  const hand = game.hands[YOU].map((name) => {
    const halves = name.split("-");
    const ways = moves.filter((move) => move === name || move === halves.toReversed().join("-"));
    return create(
      "div",
      {},
      tile(halves),
      ...ways.map((move) => button(move, game.table.length ? `on ${move[0]}` : "lead")),
    );
  });
  byId("hand").replaceChildren(
    ...hand,
    ...moves.filter((move) => !move.includes("-")).map((move) => button(move, move)),
  );
  byId("line").replaceChildren(...line(game));
  byId("counts").textContent = `The agent holds ${game.hands[AGENT].length}, and the boneyard ${game.boneyardSize}.`;
  byId("hint").disabled = !moves.length;

  const hands = match.games.filter((each) => each.over).map((each, number) => [number + 1, ...each.points]);
  const rows = [...hands, ["Total", ...match.totals]];
  byId("sheet").replaceChildren(
    ...rows.map((row) => create("tr", {}, ...row.map((cell) => create("td", {}, `${cell}`)))),
  );
}

/** What has happened since the hand before, or since your last move. */
function news() {
  const who = (/** @type {number[]} */ winners) => (winners.length > 1 ? "Nobody" : ["You", "The agent"][winners[0]]);
  if (match.over) return `${who(match.winners)} won the match.`;
  const [last, before] = [match.game.history.at(-1), match.games.at(-2)];
  const result = before && match.game.table.length < 2 ? `${who(before.winners)} won the last hand. ` : "";
  const reply = last?.seat === AGENT ? `The agent's move: ${last.move}. ` : "";
  return result + reply + (match.turn === YOU ? "Your turn." : "The agent is thinking…");
}

/** Make a move, if one is given, and let the agent answer. @param {string} [move] */
function play(move) {
  if (move) match.play(move);
  localStorage.setItem("dominoes", JSON.stringify(match));
  show();
  say(news());
  if (!match.over && match.turn === AGENT) answer(match).catch(say);
}

async function answer(/** @type {Match} */ asked) {
  const [agent] = await Promise.all([opponent(byId("level").value), new Promise((done) => setTimeout(done, PAUSE))]);
  const move = await agent.move(asked.position(), { temperature: 0.3 });
  if (asked === match) play(move);
}

async function hint() {
  const position = match.position();
  const { moves, chance } = await (await opponent("expert")).advise(position);
  if (JSON.stringify(position) !== JSON.stringify(match.position())) return; // you moved while it loaded
  const odds = chance === null ? "" : ` It gives you a ${percent(chance)} chance of winning.`;
  say(`The expert would play ${moves[0].move}.${odds}`);
}

byId("hint").onclick = () => hint().catch(say);
byId("again").onclick = () => {
  match = new Match(RULES);
  play();
};
play();
