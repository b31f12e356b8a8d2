// The nine games as rows of rule fields, and the rules in force once house rules are applied.

import { check, checkObject, wholeNumber } from "../checks.js";
import { HOUSE_RULES, readValue } from "./house-rules.js";

/** @import { Rules } from "../../index.d.ts" */
/** @typedef {typeof CROSS} Variant */
/** @typedef {ReturnType<typeof readRules>} FullRules */

const CROSS = {
  variant: "cross",
  players: 2,
  handSizes: [7, 6, 5], // for two players, three, and so on
  max_pip: 6,
  draw: "until",
  reserve: 0,
  opening: "any_double", // or any_tile, hub, highest_double, highest_tile
  teams: false,
  unlock: "", // set where each arm waits for its own double
  dead_double: "release",
  blank_penalty: 0,
  spinner: false,
  hub_sides: 4, // sides that the first tile owes; 0 makes a line
  first_turn: "one",
  winner_scores: "difference",
  team_block: "sum",
  bonus: "nearest",
  match: false,
  target: 100,
  next_leader: "rotate",
  opening_hands: "all",
  match_ends: "after_hand",
  scoring: "difference", // or penalty, fives
  doubleSides: 0, // sides that a later double owes
  owingDoubles: 0, // how many later doubles owe them
  trains: false,
};
const LINE = { handSizes: [7, 5, 5], opening: "any_tile", hub_sides: 0 };
const PENALTY = {
  players: 4,
  draw: "one",
  opening: "hub",
  scoring: "penalty",
  target: Infinity,
  owingDoubles: Infinity,
};
const TRAINS = { hub_sides: 0, doubleSides: 1, trains: true };

/** @type {Record<string, Partial<Variant>>} How each differs from Cross. */
const VARIANTS = {
  cross: {},
  sebastopol: { handSizes: [7, 7, 7], players: 4, opening: "hub" },
  double_cross: { owingDoubles: 1, doubleSides: 3 },
  maltese_cross: { handSizes: [7, 5, 5], unlock: "each" },
  chicken_foot: { ...PENALTY, handSizes: [9, 7, 7, 6, 6, 6, 6], max_pip: 9, doubleSides: 3 },
  mexican_train: { ...PENALTY, ...TRAINS, handSizes: [15, 15, 15, 12, 12, 11, 11], max_pip: 12 },
  block: { ...LINE, draw: "none" },
  draw: LINE,
  all_fives: { ...LINE, handSizes: [9, 7, 5], scoring: "fives", spinner: true, target: 200 },
};
const MATCH_RULES = ["match", "target", "next_leader", "opening_hands", "match_ends"];
const LARGEST_SMALL_SET = 5;

export const RULE_NAMES = /** @type {(keyof Rules)[]} */ (["variant", "players", ...Object.keys(HOUSE_RULES)]);

/**
 * The variant's own rules, and the keywords that change them. It throws if they do not go together.
 * @param {Rules} keywords
 */
function readKeywords(keywords) {
  let variant = readValue("variant", keywords.variant ?? "cross", [...Object.keys(VARIANTS), "muggins"]);
  /** @type {Record<string, any>} */
  const given = {};
  const houseRules = new Map(Object.entries(HOUSE_RULES));
  for (const [name, value] of Object.entries(keywords)) {
    const rule = houseRules.get(name);
    if (rule && value !== undefined && value !== null) given[name] = readValue(name, value, rule.values);
  }
  if (variant === "muggins") {
    check(!given.spinner, "muggins is all_fives with spinner=false, not true");
    [variant, given.spinner] = ["all_fives", false];
  }
  /** @type {Variant} */
  const game = { ...CROSS, ...VARIANTS[variant], variant };
  given.players = wholeNumber("players", keywords.players ?? (given.teams ? 4 : game.players), 2, 8);
  for (const name of Object.keys(given)) {
    const reason = houseRules.get(name)?.refusals?.(game, given).find(Boolean);
    check(!reason, String(reason));
  }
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
  const usual = { ...game, hub: maxPip, hand_size: given.teams ? 7 : (game.handSizes[players - 2] ?? 0) };
  /** @type {typeof usual} */
  const rules = { ...usual, ...given };
  const most = game.handSizes.length + 1;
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
  const namedEnds = game.trains ? players + 1 : game.scoring === "fives" ? 4 : 0;
  return {
    ...rules,
    /** @type {Readonly<Rules>} */
    keywords: Object.freeze(Object.fromEntries(named.map((key) => [key, rules[key]]))),
    suits,
    tiles,
    boneyardSize: undealt(),
    sides: rules.teams ? 2 : players, // seat `s` plays for side `s % sides`
    namedEnds,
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
