// A seat at a table: what the player is shown, and what they can do.

import { percent, showHint, showRuledOut } from "./advice.js";
import { reporting, request } from "./api.js";
import { Connection } from "./connection.js";
import { all, byId, capitalised, element, refill } from "./dom.js";
import { clearFelt, explain, isOwnTrain, say, sayResult, showFelt } from "./felt.js";
import { onKeys, usingKeyboard } from "./input.js";
import { showHelp, showLog, showScoreSheet, suggestPanel, turnToPanel } from "./panels.js";
import { clearToast, go, screenSignal, showDoor, showScreen } from "./screen.js";
import { downloadRecord, leaveSeat, rememberSeat, savedSeat, savedSeats, takeSeat } from "./seats.js";
import { tile } from "./tiles.js";
import { showVacancies } from "./vacancies.js";

const KEYS = { "← ↑ ↓ →": "choose", Enter: "play", Esc: "put back", H: "hint" };

/** @param {string} id of the table; without one, the latest */
export function showTable(id) {
  const seat = id ? savedSeat(id) : savedSeats()[0];
  if (!seat) {
    const advice = "This browser has no seat at that table. To join a friend's game, ask them for a link.";
    return showDoor("This game is closed", element("p", {}, advice));
  }
  rememberSeat(seat);
  showScreen("table");
  clearFelt();
  /** @type {Table | undefined} */
  let table;
  const connection = new Connection(seat, (state) => (table ??= new Table(seat, connection, state)).update(state));
}

class Table {
  /** @type {Hint | null} */
  hint = null;
  /** @type {string | null} The name of a tile that is waiting for its end. */
  picked = null;
  awaitingHint = false;
  signal = screenSignal();

  /**
   * @param {SavedSeat} seat
   * @param {Connection} connection
   * @param {SeatState} state
   */
  constructor(seat, connection, state) {
    this.seat = seat;
    this.send = connection.send;
    this.state = state;
    suggestPanel(panelFor(state));
    onKeys({
      ArrowLeft: () => moveFocus(-1),
      ArrowUp: () => moveFocus(-1),
      ArrowRight: () => moveFocus(1),
      ArrowDown: () => moveFocus(1),
      Escape: () => this.pickUp(null),
      h: () => document.getElementById("ask-hint")?.click(),
    });
  }

  /** @param {SeatState} state */
  update(state) {
    const { result, finished, sheet } = state;
    if (state.version !== this.state.version) this.hint = this.picked = null;
    if (Boolean(result) !== Boolean(this.state.result)) suggestPanel(panelFor(state));
    this.state = state;
    showScoreSheet(
      state,
      this.seat.table,
      !result && state.scored && state.seats.map(({ total }) => total),
      sheet.length > 0 && element("button", { onclick: this.download }, "Download"),
      element("button", { onclick: this.leave }, finished ? "Remove this game" : "Leave this game"),
    );
    showHelp(state, KEYS);
    showLog(state);
    showRuledOut(state);
    showVacancies(state, this.send);
    this.show();
  }

  /** @param {string} move */
  play = (move) => this.send("seat/move", { version: this.state.version, move });

  leave = reporting(async () => (await leaveSeat(this.seat, this.state)) && location.replace("#"));

  download = reporting(() => downloadRecord(this.seat));

  rematch = reporting(async () => go(takeSeat(await request("POST", "seat/rematch", { token: this.seat.token }))));

  askHint = reporting(async () => {
    const { version } = this.state;
    clearToast();
    this.awaitingHint = true;
    refill(byId("actions"), this.hintButton());
    try {
      const hint = await request("POST", "seat/hint", { body: { version }, token: this.seat.token, slow: true });
      if (version !== this.state.version) return;
      this.hint = hint;
      turnToPanel("moves");
    } finally {
      this.awaitingHint = false;
      if (!this.signal.aborted) this.show();
    }
  });

  /** @param {string | null} name */
  movesOf = (name) => this.state.moves.filter((legal) => legal.tile?.join("-") === name);

  /** @param {Move[]} moves */
  chanceOf = (moves) => this.hint?.chances.find(({ move }) => moves.some((legal) => legal.move === move));

  /** @param {string | null} name */
  pickUp(name) {
    const moves = this.movesOf(name);
    if (moves.length === 1) return this.play(moves[0].move);
    const held = this.picked;
    if (moves.length || held) /** @type {HTMLElement} */ (document.activeElement).blur(); // for `show` to move it on
    this.picked = name === held || !moves.length ? null : name;
    this.show(this.picked ? null : (name ?? held));
    if (name && name in this.state.unfit) explain(this.state.unfit[name], "That one does not fit");
  }

  /** @param {string | null} focusTile */
  show(focusTile = null) {
    const { state } = this;
    /** @param {Move} move */
    const own = ({ ends }) => Number(ends.some((end) => isOwnTrain(state, end)));
    /** @param {Move} move */
    const chance = (move) => this.chanceOf([move])?.chance ?? 0;
    // The first has the keyboard, so after a hint it is the best.
    const choices = this.movesOf(this.picked).sort(
      (one, other) => chance(other) - chance(one) || own(other) - own(one),
    );
    /** @param {number} number */
    const target = (number) => {
      const choice = choices.find(({ ends }) => ends.includes(number));
      return (
        choice && { label: `Lay it ${choice.place} ${this.worth(choice)}`.trim(), press: () => this.play(choice.move) }
      );
    };
    byId("felt").classList.toggle("choosing", Boolean(this.picked));
    this.announce();
    refill(byId("actions"), this.actions(choices));
    showFelt(state, { near: state.viewer, ownTile: (halves) => this.ownTile(halves), target });
    showHint(state, this.hint, this.play);
    const [wanted] = [...all(`#own [data-tile="${focusTile}"]`), ...all("#own .best"), ...choosable()];
    if (state.moves.length && !this.picked) (all("#own :focus")[0] ?? wanted)?.scrollIntoView({ block: "nearest" });
    // A result takes the keyboard away from every button, so that a key pressed in rhythm cannot dismiss it.
    const focus = state.result ? byId("message") : this.picked ? choosable()[0] : wanted;
    if (usingKeyboard() && document.activeElement?.matches("body, #message")) focus?.focus();
  }

  /** @param {Move} move */
  worth(move) {
    const chance = this.chanceOf([move]);
    return [move.effect, chance && `wins ${percent(chance.chance)}`].filter(Boolean).join(", ");
  }

  /** @param {Halves} halves */
  ownTile(halves) {
    const name = halves.join("-");
    const moves = this.movesOf(name);
    const chance = this.chanceOf(moves);
    const unfit = this.state.unfit[name];
    const properties = {
      disabled: !moves.length && !unfit,
      ...(unfit && { title: unfit }),
      id: `tile ${name}`,
      "data-tile": name,
      classes: {
        fits: moves.length,
        unfit,
        picked: name === this.picked,
        best: chance && chance === this.hint?.chances[0],
      },
      onclick: () => this.pickUp(name),
    };
    const odds = chance && element("span.odds", {}, percent(chance.chance));
    return element("button.held", properties, tile(halves, this.state.pipColours, true), odds);
  }

  announce() {
    const { result, moves, names, turn, demand, vacancies, rematch } = this.state;
    if (result) sayResult(result, ...(rematch?.news ?? []));
    else if (vacancies.length) say("Waiting for the table to fill", vacancies.length === 1 ? vacancies[0].text : "");
    else if (!moves.length) say(`${names[turn]} to move`, demand);
    else if (!moves[0].tile) say("Nothing fits", demand);
    else if (this.picked) say(`Where does ${this.picked} go?`);
    else if (this.hint)
      say("Your turn", `Under each tile is its chance to win ${this.state.prize}. A tie counts half.`);
    else say("Your turn", demand || "Choose a tile.");
  }

  /** @param {Move[]} choices */
  actions(choices) {
    const { moves, result } = this.state;
    if (result) return this.afterHand();
    if (!moves.length) return null;
    const [{ move, tile: laid }] = moves;
    if (!laid) return element("button.primary.repeatable", { onclick: () => this.play(move) }, capitalised(move));
    if (!choices.length) return !this.hint && this.hintButton();
    return choices.map((choice) => {
      const onfocus = () => markEnds(choice.ends);
      const properties = {
        id: `move ${choice.move}`,
        onclick: () => this.play(choice.move),
        onfocus,
        onmouseenter: onfocus,
      };
      return element(
        "button.primary",
        properties,
        capitalised(choice.place),
        " ",
        element("small", {}, this.worth(choice)),
      );
    });
  }

  hintButton() {
    const properties = { id: "ask-hint", disabled: this.awaitingHint, onclick: this.askHint };
    return element("button", properties, this.awaitingHint ? "Thinking…" : "Hint");
  }

  afterHand() {
    const { rematch, ready, viewer } = this.state;
    const asked = ready.includes(viewer);
    const next = { disabled: asked, onclick: () => this.send("seat/next", { after: this.state.handNumber }) };
    return [
      element("button", { onclick: () => go(`review=${this.seat.table}/${this.state.handNumber}`) }, "Review"),
      element("button", { onclick: this.download }, "Download"),
      rematch?.mayDecline && element("button", { onclick: () => this.send("seat/decline", {}) }, "Decline"),
      rematch
        ? rematch.button && element("button.primary", { onclick: this.rematch }, rematch.button)
        : element("button.primary", next, asked ? "Waiting for the others" : "Next hand"),
    ];
  }
}

/** @param {SeatState} state */
const panelFor = ({ result, rules }) => (result && rules.match ? "score" : "moves");

function choosable() {
  const actions = all("#actions .primary:enabled");
  return actions.length ? actions : all("#own .fits");
}

/** @param {number} step */
function moveFocus(step) {
  const options = choosable();
  const index = options.findIndex((option) => option === document.activeElement);
  options.at(index < 0 ? 0 : (index + step) % options.length)?.focus();
}

/** @param {number[]} ends */
function markEnds(ends) {
  all("#board .end").forEach((node, index) => node.classList.toggle("aimed", ends.includes(index)));
}
