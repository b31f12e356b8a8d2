// The address's fragment names the screen, so that reloading and going back both work. What a screen has started
// stops when it is left.

import { byId, capitalised, element, fill } from "./dom.js";

const TITLE = document.title;
const NEWS_MS = 6000;

let leaving = new AbortController();

export const screenSignal = () => leaving.signal;

export function leaveScreen() {
  leaving.abort();
  leaving = new AbortController();
  clearToast();
  /** @type {HTMLDialogElement} */ (byId("question")).close();
}

/** @param {"lobby" | "door" | "table" | "review"} screen */
export function showScreen(screen) {
  const atTable = screen === "table" || screen === "review";
  byId("lobby").hidden = byId("open-record").hidden = screen !== "lobby";
  byId("door").hidden = screen !== "door";
  byId("table").hidden = byId("tabs").hidden = !atTable;
  byId("new-game").hidden = screen !== "table";
  offerReturn();
  fill(byId("heading"));
  document.body.dataset.screen = screen;
  scrollTo(0, 0);
}

/** @param {string} [table] */
export const offerReturn = (table) => Object.assign(byId("resume"), { hidden: !table, href: `#table=${table}` });

/**
 * Show a screen afresh, even the present one.
 * @param {string} fragment
 */
export function go(fragment) {
  if (location.hash === `#${fragment}`) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = fragment;
}

/**
 * A screen with one thing to say, which stays until it is left.
 * @type {(title: string, ...content: Child[]) => void}
 */
export function showDoor(title, ...content) {
  showScreen("door");
  clearToast();
  fill(byId("door"), element("h2", {}, title), content, element("a.button", { href: "#" }, "Choose a game"));
}

/** @param {string} message */
export const sentence = (message) => capitalised(message).replace(/\.?$/, ".");

export function clearToast() {
  byId("toast").hidden = true;
  document.title = TITLE;
}

/** @param {string} message */
export function toast(message) {
  fill(byId("toast"), element("span", {}, sentence(message)), element("button", { onclick: clearToast }, "OK"));
  byId("toast").hidden = false;
}

/**
 * A toast that goes by itself, once it has been seen. The tab's title shows it too, for a player who is elsewhere.
 * @param {string} news
 */
export function notify(news) {
  toast((document.title = news));
  const shown = byId("toast").firstChild;
  requestAnimationFrame(() => setTimeout(() => shown?.isConnected && clearToast(), NEWS_MS)); // only in a visible tab
}

/**
 * Ask before something that cannot be undone. The safe answer has the keyboard.
 * @type {(question: string, verb: string) => Promise<boolean>}
 */
export function confirmed(question, verb) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("question"));
  const answers = ["Cancel", verb].map((answer) => element("button", { onclick: () => dialog.close(answer) }, answer));
  fill(dialog, element("p", {}, question), element("div.row", {}, answers));
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === verb)));
}
