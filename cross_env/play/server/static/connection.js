// One seat's line to its table. The server holds the game; this fetches its latest state and sends changes.

import { Refusal, reporting, request } from "./api.js";
import { element } from "./dom.js";
import { go, screenSignal, sentence, showDoor } from "./screen.js";
import { noteState, updateSeat } from "./seats.js";

const POLL_MS = { forAgent: 200, forPerson: 400, idle: 1500 };

export class Connection {
  /** @type {SeatState | null} */
  #state = null;
  #signal = screenSignal();
  #busy = false;
  #timer = 0;
  #seat;
  #onState;
  #onFailure;

  /**
   * @param {SavedSeat} seat
   * @param {(state: SeatState) => void} onState is called at each change
   * @param {(reason: string, status: number) => void} onFailure
   */
  constructor(seat, onState, onFailure = showFailure) {
    this.#seat = seat;
    this.#onState = onState;
    this.#onFailure = onFailure;
    this.#signal.addEventListener("abort", () => clearTimeout(this.#timer));
    this.#poll();
  }

  #poll = reporting(
    async () => {
      const known = this.#state ? `?seen=${this.#state.version}&away=${this.#state.away}` : "";
      this.#accept(await request("GET", `seat${known}`, { token: this.#seat.token }));
    },
    (reason, status) => {
      // The seat is kept, since the server may only have been started with another tables file.
      if (status === 404) updateSeat(this.#seat.table, { missing: true });
      this.#onFailure(reason, status);
    },
  );

  /** @param {SeatState | null} state */
  #accept(state) {
    const known = this.#state;
    const isNews = state && (!known || state.version > known.version || `${state.away}` !== `${known.away}`);
    if (isNews && state.version >= (known?.version ?? 0)) {
      noteState(this.#seat.table, state);
      this.#onState((this.#state = state));
    }
    clearTimeout(this.#timer);
    const delay = this.#state && pollDelay(this.#state);
    if (delay) this.#timer = setTimeout(this.#poll, delay);
  }

  /** One change at a time. */
  send = reporting(async (/** @type {string} */ path, /** @type {object} */ body) => {
    if (this.#busy) return;
    this.#busy = true;
    try {
      this.#accept(await request("POST", path, { body, token: this.#seat.token }));
    } catch (error) {
      // The table has moved on, perhaps by this very request. Its state says more than the refusal.
      if (error instanceof Refusal && [404, 409].includes(error.status)) await this.#poll();
      else throw error;
    } finally {
      this.#busy = false;
    }
  });
}

/** @type {(reason: string, status: number) => void} */
function showFailure(reason, status) {
  showDoor(
    status === 404 ? "This game cannot be found" : "This game cannot be shown",
    element("p", {}, sentence(reason)),
    element("p.note", {}, "It stays under Your games until you remove it."),
    element("button.primary", { onclick: () => go(location.hash.slice(1)) }, "Try again"),
  );
}

/** @param {SeatState} state */
function pollDelay({ finished, people, moves, result, turn, vacancies }) {
  if (finished) return people.length > 1 ? POLL_MS.idle : null;
  if (moves.length || (result && people.length === 1)) return POLL_MS.idle;
  return result || vacancies.length || people.includes(turn) ? POLL_MS.forPerson : POLL_MS.forAgent;
}
