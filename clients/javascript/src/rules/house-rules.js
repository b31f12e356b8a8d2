// Reading a house rule's value, and the reasons to refuse it.

import { check, quote, wholeNumber } from "../checks.js";
import * as tables from "./tables.js";

/** @typedef {Record<string, unknown[]>} Condition Each fact must have one of its listed values. */
/** @typedef {{ values: unknown[] | { from: number, to: number }, refusals: unknown[][] }} Keyword */

/** @type {Record<string, Keyword>} */
export const HOUSE_RULES = { ...tables.HOUSE_RULES, match: { values: [false, true], refusals: [] } };

/**
 * Why a rule cannot be added to a variant's own rules along with the other keywords, if it cannot.
 * @type {(name: string, game: Record<string, unknown>, given: Record<string, unknown>) => string | undefined}
 */
export function refusal(name, game, given) {
  const fact = (/** @type {string} */ key) => (key.startsWith("game_") ? game[key.slice(5)] : given[key]);
  const met = (/** @type {Condition} */ facts) => Object.keys(facts).every((key) => facts[key].includes(fact(key)));
  const refusals = /** @type {[string, Condition, Condition][]} */ (HOUSE_RULES[name].refusals);
  const [reason] = refusals.find(([, when, unless]) => met(when) && !(Object.keys(unless).length && met(unless))) ?? [];
  return reason && name + reason.replace(/{(\w+)}/g, (_, key) => String(key === "game" ? game.variant : given[key]));
}

/** A value as `values` has it. @type {(name: string, value: unknown, values: Keyword["values"]) => any} */
export function readValue(name, value, values) {
  if (!Array.isArray(values)) return wholeNumber(name, value, values.from, values.to);
  const plain =
    typeof value === "string"
      ? value
          .trim()
          .toLowerCase()
          .replace(/[ _-]+/g, "_")
      : value;
  check(values.includes(plain), `${name} must be one of ${values.join(", ")}, not ${quote(value)}`);
  return plain;
}
