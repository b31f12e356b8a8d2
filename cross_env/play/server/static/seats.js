// The seats that this browser holds. Starting a game never ends another: each stays until its player leaves it.

import { catalogue, request, requestText } from "./api.js";
import { element } from "./dom.js";
import { confirmed } from "./screen.js";

const MOST_SEATS = 40;

/** @type {() => SavedSeat[]} The latest first. */
export const savedSeats = () => JSON.parse(localStorage.getItem("seats") ?? "[]");

/** @param {string} table */
export const savedSeat = (table) => savedSeats().find((seat) => seat.table === table);

/** @param {string} table */
const otherSeats = (table) => savedSeats().filter((seat) => seat.table !== table);

/** @param {SavedSeat} seat */
export function rememberSeat(seat) {
  const others = otherSeats(seat.table);
  const oldestFinished = others.findLastIndex(({ finished }) => finished);
  if (others.length >= MOST_SEATS) others.splice(oldestFinished, 1); // or else, at -1, the oldest of all
  localStorage.setItem("seats", JSON.stringify([seat, ...others]));
}

/** @param {string} table */
export const forgetSeat = (table) => localStorage.setItem("seats", JSON.stringify(otherSeats(table)));

/**
 * @param {Ticket} ticket
 * @returns the fragment that shows its table
 */
export function takeSeat({ table, token, title, company }) {
  if (token) rememberSeat({ table, token, title, company });
  return `table=${table}`;
}

/**
 * @param {SavedSeat} seat
 * @returns whether the player went through with it
 */
export async function leaveSeat({ table, token, finished }) {
  const question = finished
    ? "Remove this game? Its score and its record go with it."
    : "Leave this game for good? Any friends are told, and can fill your seat.";
  if (!(await confirmed(question, finished ? "Remove" : "Leave"))) return false;
  await request("DELETE", "seat", { token });
  forgetSeat(table);
  return true;
}

/** @param {SavedSeat} seat */
export async function downloadRecord({ token }) {
  const record = new Blob([await requestText("GET", "seat/record", { token })], { type: "application/json" });
  const href = URL.createObjectURL(record);
  element("a", { href, download: "dominoes-record.json" }).click();
  URL.revokeObjectURL(href);
}

/** The server answers a request that repeats a key as it answered the first. */
export const newKey = () => crypto.getRandomValues(new Uint32Array(6)).join("-");

/** The same for every invitation, so that it outlasts a reload. */
export function browserKey() {
  const key = localStorage.getItem("key") ?? newKey();
  localStorage.setItem("key", key);
  return key;
}

export const ownName = () => localStorage.getItem("name") ?? "";

export function nameField() {
  const input = element("input", {
    id: "name",
    type: "text",
    value: ownName(),
    maxLength: catalogue.longestName,
    autocomplete: "nickname",
    placeholder: "For your friends to see",
    oninput: () => localStorage.setItem("name", input.value),
  });
  return element("label.field", {}, "Your name", input);
}
