// The seats that this browser holds. Starting a game never ends another: each stays until its player leaves it.
// Only what never changes is saved here. How a game stands is always asked of the server.

import { catalogue, request, requestText } from "./api.js";
import { element, listed } from "./dom.js";
import { confirmed, notify } from "./screen.js";

/** @type {() => SavedSeat[]} The last visited first. */
export const savedSeats = () => JSON.parse(localStorage.getItem("seats") ?? "[]");

/** @param {SavedSeat[]} seats */
const save = (seats) => localStorage.setItem("seats", JSON.stringify(seats));

/** @param {string} table */
export const savedSeat = (table) => savedSeats().find((seat) => seat.table === table);

/** @param {string} table */
const otherSeats = (table) => savedSeats().filter((seat) => seat.table !== table);

/** @param {SavedSeat} seat */
export const rememberSeat = (seat) => save([seat, ...otherSeats(seat.table)]);

/** @type {(before: Company | null | undefined, now: Company) => void} */
export function announceArrivals(before, { names, viewer, people, absent, away }) {
  const arrived = (before?.vacancies ?? [])
    .filter(({ seat }) => people.includes(seat) && ![viewer, ...absent, ...away].includes(seat))
    .map(({ seat }) => names[seat]);
  if (arrived.length) notify(`${listed(arrived)} ${arrived.length > 1 ? "are" : "is"} now at the table`);
}

/**
 * @param {Ticket} ticket
 * @returns the fragment that shows its table
 */
export function takeSeat({ table, token, title }) {
  if (token) rememberSeat({ title, began: Date.now(), ...savedSeat(table), table, token });
  return `table=${table}`;
}

/**
 * @param {SavedSeat} seat
 * @param {Company} [company] unless the server has refused to show it
 * @returns whether the player went through with it
 */
export async function leaveSeat({ table, token }, company) {
  const fate = company?.people.at(1) ? "The others are told, and can fill your seat." : "It cannot be taken up again.";
  const loss = company ? "Its score and its record go with it." : "This browser can then never open it again.";
  const [question, verb] =
    company && !company.finished
      ? [`Leave this game for good? ${fate}`, "Leave"]
      : [`Remove this game? ${loss}`, "Remove"];
  if (!(await confirmed(question, verb))) return false;
  await request("DELETE", "seat", { token });
  save(otherSeats(table));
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
