// A seat at a table. The server holds the game; this shows its latest state and sends the player's moves.

import { percent, showHint, showRuledOut } from "./advice.js";
import { download, forgetSeat, go, openTable, request, seatToken, takeSeat } from "./api.js";
import { byId, capitalised, element, fill, onKeys, reporting, toast } from "./dom.js";
import { clearFelt, say, sayResult, showFelt, showHelp, showLog } from "./felt.js";
import { startReview } from "./review.js";
import { tile } from "./tiles.js";

const POLL_MS = { waiting: 200, idle: 1500 };
const KEYS = { "← →": "choose", Enter: "play", Esc: "put back", H: "hint" };

let usingKeyboard = false;
addEventListener("keydown", () => (usingKeyboard = true), true);
addEventListener("pointerdown", () => (usingKeyboard = false), true);

export function showTable(signal) {
  const token = seatToken();
  if (!token) return go("");
  takeSeat(token);
  clearFelt();
  const table = new Table(token, signal);
  onKeys(
    {
      ArrowLeft: () => moveFocus(-1),
      ArrowRight: () => moveFocus(1),
      Escape: () => table.pickUp(null),
      h: () => byId("ask-hint")?.click(),
    },
    signal,
  );
  table.poll();
}

class Table {
  state = null;
  hint = null;
  picked = null; // the name of a tile that is waiting for its end
  busy = false;
  timer;

  constructor(token, signal) {
    this.token = token;
    this.signal = signal;
    signal.addEventListener("abort", () => clearTimeout(this.timer));
  }

  ask = (method, path, body) => request(method, path, body, this.token);

  async poll() {
    try {
      this.accept(await this.ask("GET", `seat?seen=${this.state?.version ?? 0}`));
    } catch (error) {
      if (error.status === undefined) throw error;
      if (this.signal.aborted) return;
      toast(error.message);
      if (error.status !== 404) return this.pollAfter(POLL_MS.idle);
      forgetSeat(this.token);
      go("");
    }
  }

  pollAfter(delay) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.poll(), delay);
  }

  accept(state) {
    if (this.signal.aborted) return;
    if (state && state.version > (this.state?.version ?? 0)) {
      Object.assign(this, { state, hint: null, picked: null });
      showLog(state);
      showRuledOut(state);
      showHelp(state, KEYS);
      showInvitations(state);
      this.show();
    }
    const { moves, finished, failure } = this.state;
    if (!finished && !failure) this.pollAfter(moves.length ? POLL_MS.idle : POLL_MS.waiting);
  }

  /** One change at a time, so that a double click is one move. */
  send = reporting(async (path, body) => {
    if (this.busy) return;
    this.busy = true;
    try {
      this.accept(await this.ask("POST", path, body));
    } finally {
      this.busy = false;
    }
  });

  play = (move) => this.send("seat/move", { version: this.state.version, move });

  askHint = reporting(async ({ currentTarget: button }) => {
    const { version } = this.state;
    Object.assign(button, { disabled: true, textContent: "Thinking…" });
    try {
      const hint = await this.ask("POST", "seat/hint", { version });
      if (version === this.state.version) this.hint = hint;
    } finally {
      if (!this.signal.aborted) this.show();
    }
  });

  movesOf = (name) => this.state.moves.filter((legal) => legal.tile?.join("-") === name);

  chanceOf = (moves) => this.hint?.chances.find(({ move }) => moves.some((legal) => legal.move === move));

  pickUp(name) {
    const moves = this.movesOf(name);
    if (moves.length === 1) return this.play(moves[0].move);
    const held = this.picked;
    this.picked = name === held ? null : name;
    this.show(this.picked ? null : held);
  }

  show(focusTile = null) {
    const { state } = this;
    const choices = this.movesOf(this.picked);
    const target = (end, number) => {
      const choice = choices.find((legal) => legal.end === number);
      const properties = { tabIndex: -1, "aria-label": `Lay it on ${end.name}`, onclick: () => this.play(choice.move) };
      return choice && element("button.end", properties, end.suit);
    };
    byId("felt").classList.toggle("over", Boolean(state.result));
    this.announce();
    fill(byId("actions"), this.actions(choices));
    showFelt(state, { ownTile: (halves) => this.ownTile(halves), target: this.picked && target });
    showHint(state, this.hint, this.play);
    if (usingKeyboard && document.activeElement === document.body) {
      const wanted = document.querySelector(`#own [data-tile="${focusTile}"]`) ?? document.querySelector("#own .best");
      (this.picked ? choosable()[0] : (wanted ?? choosable()[0]))?.focus({ preventScroll: true });
    }
  }

  ownTile(halves) {
    const name = halves.join("-");
    const moves = this.movesOf(name);
    const chance = this.chanceOf(moves);
    const classes = {
      picked: name === this.picked,
      unfit: this.state.moves.length && !moves.length,
      best: chance && chance === this.hint.chances[0],
    };
    return element(
      "button.held",
      { disabled: !moves.length, "data-tile": name, classes, onclick: () => this.pickUp(name) },
      tile(halves, this.state.pipColours, true),
      chance && element("span.odds", {}, percent(chance.chance)),
    );
  }

  announce() {
    const { state } = this;
    if (state.failure) say("The game has stopped", state.failure);
    else if (state.absent.length) say("Waiting for the table to fill", "");
    else if (state.result) sayResult(state);
    else if (!state.moves.length) say(`${state.names[state.turn]} to move`, state.demand);
    else if (!state.moves[0].tile) say("Nothing fits", state.demand);
    else if (this.picked) say(`Where does ${this.picked} go?`, "");
    else say("Your turn", state.demand || "Choose a tile.");
  }

  actions(choices) {
    const { moves, ends, result } = this.state;
    if (result) return this.afterHand();
    if (!moves.length) return null;
    if (!moves[0].tile)
      return element("button.primary", { onclick: () => this.play(moves[0].move) }, capitalised(moves[0].move));
    if (!choices.length) return !this.hint && element("button", { id: "ask-hint", onclick: this.askHint }, "Hint");
    return choices.map((choice) => {
      const chance = this.chanceOf([choice]);
      const label = `On ${ends[choice.end].name}${chance ? ` · ${percent(chance.chance)}` : ""}`;
      const onfocus = () => markEnd(choice.end);
      return element(
        "button.primary",
        { onclick: () => this.play(choice.move), onfocus, onmouseenter: onfocus },
        label,
      );
    });
  }

  afterHand() {
    const { finished, ready, viewer, handNumber, rules, titles } = this.state;
    const withRecord = (use) => reporting(async () => use(await this.ask("GET", "seat/record")));
    const buttons = [
      element("button", { onclick: withRecord((record) => startReview(record, handNumber)) }, "Review"),
      element("button", { onclick: withRecord(download) }, "Download"),
    ];
    if (!finished) {
      const waiting = ready.includes(viewer);
      const onclick = () => this.send("seat/next", { after: handNumber });
      buttons.push(
        element("button.primary", { disabled: waiting, onclick }, waiting ? "Waiting for the others" : "Next hand"),
      );
    } else if (viewer === 0) {
      buttons.push(
        element("button.primary", { onclick: reporting(() => openTable(rules, titles.slice(1))) }, "Play again"),
      );
    }
    return buttons;
  }
}

/** @returns {any[]} */
function choosable() {
  const actions = [...document.querySelectorAll("#actions .primary:enabled")];
  return actions.length ? actions : [...document.querySelectorAll("#own .held:enabled")];
}

function moveFocus(step) {
  const options = choosable();
  const index = options.indexOf(document.activeElement);
  options.at(index < 0 ? 0 : (index + step) % options.length)?.focus();
}

function markEnd(number) {
  document.querySelectorAll("#board .end").forEach((node, index) => node.classList.toggle("aimed", index === number));
}

function showInvitations({ absent, invitations, names }) {
  byId("waiting").hidden = !absent.length;
  const links = Object.entries(invitations).map(([seat, code]) => {
    const link = `${location.origin}${location.pathname}#join=${code}`;
    const field = element("input", {
      readOnly: true,
      value: link,
      "aria-label": `Link for ${names[seat]}`,
      onfocus: () => field.select(),
    });
    const copy = async ({ currentTarget: button }) => {
      field.select();
      // The clipboard's own interface is closed to pages served over plain HTTP to another machine.
      if (navigator.clipboard) await navigator.clipboard.writeText(link);
      else document.execCommand("copy");
      button.textContent = "Copied";
    };
    return element("div.invitation", {}, field, element("button.primary", { onclick: copy }, "Copy"));
  });
  const local = /^(localhost|127\..*|\[::1\])$/.test(location.hostname);
  fill(
    byId("waiting"),
    element("h2", {}, links.length ? "Invite a friend" : "You are seated"),
    element(
      "p",
      {},
      links.length ? "Each link seats one person. Play starts when all are here." : "Play starts when all are here.",
    ),
    links,
    links.length && local
      ? element("p.note", {}, "This address works only on this computer. For others, start the server with --host.")
      : null,
  );
}
