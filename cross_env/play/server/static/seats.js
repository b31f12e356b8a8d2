// The seats that this browser holds. Starting a game never ends another: each stays until its player leaves it.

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

/** @type {(table: string, changes: Partial<SavedSeat>) => void} */
export const updateSeat = (table, changes) =>
  save(savedSeats().map((seat) => (seat.table === table ? { ...seat, ...changes } : seat)));

/**
 * Keep what the lobby shows of a game, and say who has arrived since this browser last looked.
 * @type {(table: string, state: SeatState) => void}
 */
export function noteState(table, { heading, names, viewer, people, finished, standing, absent, away, vacancies }) {
  const arrived = (savedSeat(table)?.awaited ?? [])
    .filter((seat) => !finished && people.includes(seat) && ![viewer, ...absent, ...away].includes(seat))
    .map((seat) => names[seat]);
  if (arrived.length) notify(`${listed(arrived)} ${arrived.length > 1 ? "are" : "is"} now at the table`);
  updateSeat(table, {
    title: heading,
    company: listed(names.filter((_, seat) => seat !== viewer)),
    friends: people.length > 1,
    awaited: vacancies.map(({ seat }) => seat),
    standing,
    finished,
    missing: false,
  });
}

/**
 * @param {Ticket} ticket
 * @returns the fragment that shows its table
 */
export function takeSeat({ table, token, title, company }) {
  if (token) rememberSeat({ title, company, began: Date.now(), ...savedSeat(table), table, token });
  return `table=${table}`;
}

/**
 * @param {SavedSeat} seat
 * @returns whether the player went through with it
 */
export async function leaveSeat({ table, token, finished, missing, friends }) {
  const fate = friends ? "The others are told, and can fill your seat." : "It cannot be taken up again.";
  const [question, verb] =
    finished || missing
      ? ["Remove this game? Its score and its record go with it.", "Remove"]
      : [`Leave this game for good? ${fate}`, "Leave"];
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
