// The chance of winning a match from its totals, as in the Python package. An agent that plays for the match values a
// position by what this hand will add to that chance.

import { sum } from "../checks.js";

/** @import { Standing } from "../engine/state.js" */
/** @import { FullRules } from "../rules/variants.js" */

/**
 * @typedef {object} MatchOdds From the agent's file.
 * @property {number} mean a side's points in a hand
 * @property {number} slope from a lead to its log-odds
 * @property {number} scale from a gain in chance to a value
 */

/** Each side's chance as a hand begins. @type {(rules: FullRules, odds: MatchOdds, standing: Standing) => number[]} */
export function matchChances(rules, { mean, slope }, { totals, handNumber }) {
  const handsLeft = Math.min(rules.suits - handNumber, 1 + (rules.target - Math.max(...totals)) / mean);
  const reply = rules.match_ends === "after_hand" ? mean : 0;
  const leads = totals.slice(0, rules.sides).map((total) => {
    if (rules.playsEveryHub) return -total / Math.sqrt(handsLeft);
    return -2 * Math.sqrt(mean * (Math.max(rules.target - total, 0) + reply));
  });
  return softmax(leads, 1 / slope);
}

/** @type {(scores: number[], temperature: number) => number[]} */
export function softmax(scores, temperature) {
  const best = Math.max(...scores);
  const odds = scores.map((score) => Math.exp((score - best) / temperature));
  return odds.map((each) => each / sum(odds));
}
