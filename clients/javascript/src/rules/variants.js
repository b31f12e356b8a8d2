// The rules in force once house rules are applied to a game.

import { check, checkObject, wholeNumber } from "../checks.js";
import { HOUSE_RULES, readValue, refusal } from "./house-rules.js";
import { ALIASES, COUNTS, MATCH_RULES, VARIANTS } from "./tables.js";

/** @import { Rules } from "../../index.d.ts" */
/** @typedef {typeof VARIANTS.cross & Record<string, any>} Variant */
/** @typedef {ReturnType<typeof readRules>} FullRules */

const LARGEST_SMALL_SET = 5;

export const RULE_NAMES = /** @type {(keyof Rules)[]} */ (["variant", "players", ...Object.keys(HOUSE_RULES)]);

/**
 * The variant's own rules, and the keywords that change them. It throws if they do not go together.
 * @param {Rules} keywords
 */
function readKeywords(keywords) {
  const name = readValue("variant", keywords.variant ?? "cross", Object.keys({ ...VARIANTS, ...ALIASES }));
  /** @type {Record<string, any>} */
  const { variant = name, ...given } = ALIASES[/** @type {"muggins"} */ (name)] ?? {};
  for (const [key, value] of Object.entries(keywords)) {
    if (!Object.hasOwn(HOUSE_RULES, key) || value === undefined || value === null) continue;
    const read = readValue(key, value, HOUSE_RULES[key].values);
    check((given[key] ??= read) === read, `${name} is ${variant} with ${key}=${given[key]}, not ${read}`);
  }
  /** @type {Variant} */
  const game = VARIANTS[/** @type {"cross"} */ (variant)];
  const players = wholeNumber("players", keywords.players ?? (given.teams ? 4 : game.players), 2, 8);
  for (const key of Object.keys(given)) {
    const reason = refusal(key, game, { ...given, players });
    check(!reason, String(reason));
  }
  given.players = players;
  return { game, given };
}

/**
 * Every rule, and what follows from them. `keywords` are the fewest that give these rules again.
 * @param {Rules} options
 * @param {string[]} otherKeys that `options` may have too
 */
export function readRules(options, otherKeys = [], name = "the rules") {
  const { game, given } = readKeywords(checkObject(name, options, [...RULE_NAMES, ...otherKeys]));
  const [players, maxPip] = /** @type {number[]} */ ([given.players, given.max_pip ?? game.max_pip]);
  const handSize = given.teams ? 7 : (game.hand_sizes[players - 2] ?? 0);
  const usual = { ...game, hub: maxPip, hand_size: handSize, target: game.target ?? Infinity };
  /** @type {typeof usual} */
  const rules = { ...usual, ...given };
  const most = game.hand_sizes.length + 1;
  check(rules.hand_size, `${game.variant} seats 2 to ${most} players; give hand_size to seat ${players}`);
  check(rules.hub <= maxPip, `hub must be at most max_pip (${maxPip}), not ${rules.hub}`);

  const suits = maxPip + 1;
  const tiles = (suits * (suits + 1)) / 2;
  const undealt = () => tiles - players * rules.hand_size - Number(game.trains);
  // A set too small for the usual deal is shared out as if the boneyard were one more hand.
  if (!given.hand_size && undealt() < 0 && maxPip <= LARGEST_SMALL_SET) {
    rules.hand_size = Math.max(Math.floor(tiles / (players + 1)), 1);
  }
  const deal = `a deal of ${rules.hand_size} tiles to ${players} players`;
  check(undealt() >= 0, `${deal} is larger than the double-${maxPip} set allows; lower hand_size or raise max_pip`);

  const named = RULE_NAMES.filter((key) => ["variant", "players"].includes(key) || rules[key] !== usual[key]);
  const namedEnds = game.trains ? players + 1 : game.count ? 4 : 0;
  return {
    ...rules,
    /** @type {Readonly<Rules>} */
    keywords: Object.freeze(Object.fromEntries(named.map((key) => [key, rules[key]]))),
    suits,
    tiles,
    boneyardSize: undealt(),
    sides: rules.teams ? 2 : players, // seat `s` plays for side `s % sides`
    namedEnds,
    /** @type {Record<number, number>} */
    counts: game.count ? COUNTS[game.count] : {},
    actions: (namedEnds + Number(!game.trains)) * suits ** 2 + 2,
    playsEveryHub: rules.match && game.scoring === "penalty",
  };
}

/**
 * The rules under which a hand of a match could be played on its own.
 * @type {(rules: FullRules, number: number) => FullRules}
 */
export function rulesOfHand(rules, number) {
  if (!rules.match) return rules;
  const keywords = Object.fromEntries(Object.entries(rules.keywords).filter(([name]) => !MATCH_RULES.includes(name)));
  if (number && (rules.opening_hands === "first" || rules.next_leader === "winner")) delete keywords.opening;
  if (rules.playsEveryHub && !keywords.opening) keywords.hub = rules.max_pip - number;
  return readRules(keywords);
}
