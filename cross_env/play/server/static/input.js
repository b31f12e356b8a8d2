// Keys, and presses that were not meant.

import { byId } from "./dom.js";
import { screenSignal } from "./screen.js";

const DOUBLE_TAP = { ms: 300, pixels: 30 };
const LONGEST_PRESS_MS = 1000; // a list that drops down never reports the release

let keyboard = false;
let lastTap = { time: -Infinity, x: 0, y: 0 };
let secondTap = false;
let press = Promise.resolve();

export const usingKeyboard = () => keyboard;

/** A click is lost if its control moves between the press and the release, so whatever redraws the page waits. */
export const pressEnded = () => press;

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopPropagation();
}

/** @param {KeyboardEvent} event */
function noteKey(event) {
  keyboard = true;
  if (event.repeat && event.key === "Enter") swallow(event);
}

/** @param {PointerEvent} event */
function notePress({ pointerType, timeStamp: time, clientX: x, clientY: y }) {
  keyboard = false;
  // Safari does not count taps as it counts clicks.
  const near = Math.hypot(x - lastTap.x, y - lastTap.y) < DOUBLE_TAP.pixels;
  secondTap = pointerType === "touch" && near && time - lastTap.time < DOUBLE_TAP.ms;
  lastTap = { time, x, y };
  press = new Promise((resolve) => {
    addEventListener("pointerup", () => setTimeout(resolve), { once: true });
    setTimeout(resolve, LONGEST_PRESS_MS);
  });
}

/**
 * A double click is one press, since by its second half another control may lie under the pointer.
 * @param {MouseEvent} event
 */
function dropSecondClick(event) {
  const second = event.detail > 1 || (event.detail === 1 && secondTap);
  if (second && event.target instanceof Element && event.target.closest(":is(button, a):not(.repeatable)"))
    swallow(event);
}

addEventListener("keydown", noteKey, true);
addEventListener("pointerdown", notePress, true);
addEventListener("click", dropSecondClick, true);

/**
 * On this screen, call `keys[key]` for each key pressed outside a form field, unless a panel covers the table.
 * @param {Record<string, () => unknown>} keys
 */
export function onKeys(keys) {
  /** @param {KeyboardEvent} event */
  const handle = (event) => {
    const action = keys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    const inField = event.target instanceof Element && event.target.closest("input, select, dialog");
    if (!action || inField || byId("felt").inert || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  };
  document.addEventListener("keydown", handle, { signal: screenSignal() });
}
