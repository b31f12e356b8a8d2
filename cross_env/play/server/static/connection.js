// One seat's line to its table. The server holds the game; this fetches its latest state and sends changes.

import { Refusal, reporting, request } from "./api.js";
import { element } from "./dom.js";
import { go, screenSignal, sentence, showDoor, toast } from "./screen.js";
import { announceArrivals } from "./seats.js";

const POLL_MS = { forAgent: 200, forPerson: 400, idle: 1500 };

export class Connection {
  /** @type {SeatState | null} */
  #state = null;
  #busy = false;
  #timer = 0;
  #requests = 0;
  #seat;
  #onState;
  #poll;

  /**
   * @param {SavedSeat} seat
   * @param {(state: SeatState) => void} onState is called at each change
   * @param {(reason: string, status: number, seat: SavedSeat) => void} onFailure
   */
  constructor(seat, onState, onFailure = showFailure) {
    this.#seat = seat;
    this.#onState = onState;
    this.#poll = reporting(
      () => this.#ask("GET", `seat?seen=${this.#state?.stamp ?? ""}`),
      (reason, status) => onFailure(reason, status, seat),
    );
    screenSignal().addEventListener("abort", () => clearTimeout(this.#timer));
    this.#poll();
  }

  /** @type {(method: string, path: string, body?: object) => Promise<void>} The answer to the latest is the truth. */
  async #ask(method, path, body) {
    clearTimeout(this.#timer);
    const number = ++this.#requests;
    /** @type {SeatState | null} */
    const state = await request(method, path, { body, token: this.#seat.token });
    if (number !== this.#requests) return;
    if (state) {
      if (state.version < (this.#state?.version ?? 0))
        toast("the server has gone back to an earlier copy of this game");
      announceArrivals(this.#state, state);
      this.#onState((this.#state = state));
    }
    const delay = this.#state && pollDelay(this.#state);
    if (delay) this.#timer = setTimeout(this.#poll, delay);
  }

  /** One change at a time. */
  send = reporting(async (/** @type {string} */ path, /** @type {object} */ body) => {
    if (this.#busy) return;
    this.#busy = true;
    try {
      await this.#ask("POST", path, body);
    } catch (error) {
      if (error instanceof Refusal) await this.#poll();
      // The table has moved on, perhaps by this very request. Its state says more than the refusal.
      if (!(error instanceof Refusal && [404, 409, 410].includes(error.status))) throw error;
    } finally {
      this.#busy = false;
    }
  });
}

/** @type {(reason: string, status: number, seat: SavedSeat) => void} */
function showFailure(reason, status, { table }) {
  const [button, fragment] = status === 410 ? ["Review your hands", "review"] : ["Try again", "table"];
  showDoor(
    failureTitle(status),
    element("p", {}, sentence(reason)),
    element("p.note", {}, "The game stays under Your games until you remove it."),
    element("button.primary", { onclick: () => go(`${fragment}=${table}`) }, button),
  );
}

/** @param {number} status */
export const failureTitle = (status) =>
  ({ 404: "This game cannot be found", 410: "Your seat has gone to another player" })[status] ??
  "This game cannot be shown";

/** @param {SeatState} state */
function pollDelay({ finished, people, moves, result, turn, vacancies }) {
  if (finished) return people.length > 1 ? POLL_MS.idle : null;
  if (moves.length || (result && people.length === 1)) return POLL_MS.idle;
  return result || vacancies.length || people.includes(turn) ? POLL_MS.forPerson : POLL_MS.forAgent;
}
