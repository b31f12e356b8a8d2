// Talking to the server. Every request is safe to repeat, so each is tried until it is answered or its screen is left.

import { byId } from "./dom.js";
import { pressEnded } from "./input.js";
import { screenSignal, sentence, toast } from "./screen.js";

const RETRY_MS = 1000;
const PATIENCE_MS = 15_000;

/** @typedef {{body?: unknown, token?: string, slow?: boolean}} Options A `slow` request has no time limit. */

export class Refusal extends Error {
  /**
   * @param {string} reason
   * @param {number} status 0 if it came from a proxy, and not from the table's server
   */
  constructor(reason, status) {
    super(reason);
    this.status = status;
  }
}

/** @type {(method: string, path: string, options: Options) => Promise<{status: number, text: string, reason?: string}>} */
async function attempt(method, path, { body, token, slow }) {
  try {
    const response = await fetch(`api/${path}`, {
      method,
      headers: { "Content-Type": "application/json", ...(token && { "X-Seat": token }) },
      body: body instanceof Blob ? body : JSON.stringify(body),
      signal: slow ? null : AbortSignal.timeout(PATIENCE_MS),
    });
    const text = await response.text();
    const explained = !response.ok && response.headers.get("Content-Type") === "application/json";
    return { status: response.status, text, reason: explained ? JSON.parse(text).error : undefined };
  } catch {
    return { status: 503, text: "" };
  }
}

/** @type {(method: string, path: string, options?: Options) => Promise<string>} */
export async function requestText(method, path, options = {}) {
  const signal = screenSignal();
  for (;;) {
    signal.throwIfAborted();
    const { status, text, reason } = await attempt(method, path, options);
    await pressEnded();
    signal.throwIfAborted();
    const answered = status < 502;
    const trouble = `${sentence(reason ?? "the server cannot be reached")} Trying again…`;
    Object.assign(byId("offline"), { hidden: answered, textContent: answered ? "" : trouble });
    if (status < 400) return text;
    if (answered) throw new Refusal(reason ?? `the request failed with status ${status}`, reason ? status : 0);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** @type {(method: string, path: string, options?: Options) => Promise<any>} */
export const request = async (method, path, options) =>
  JSON.parse((await requestText(method, path, options)) || "null");

/**
 * A handler whose refusal the player gets to read.
 * @template {unknown[]} Values
 * @param {(...values: Values) => unknown} work
 * @param {(reason: string, status: number) => void} tell
 * @returns {(...values: Values) => Promise<void>}
 */
export const reporting =
  (work, tell = toast) =>
  async (...values) => {
    try {
      await work(...values);
    } catch (error) {
      if (error instanceof Refusal) tell(error.message, error.status);
      else if (!(error instanceof DOMException && error.name === "AbortError")) throw error;
    }
  };

/** @type {Catalogue} */
export const catalogue = await request("GET", "catalogue");
