// The rules in force once house rules are applied to a game.

import { check, checkObject, wholeNumber } from "../checks.js";
import { HOUSE_RULES, readValue, refusal } from "./house-rules.js";
import { MATCH_RULES, NAMED_TABLES, SCORE_TABLE, SCORING, VARIANTS } from "./tables.js";

/** @import { Rules } from "../../index.d.ts" */
/** @typedef {typeof VARIANTS.cross & Record<string, any>} Variant */
/** @typedef {ReturnType<typeof readRules>} FullRules */

const LARGEST_SMALL_SET = 5;

export const RULE_NAMES = /** @type {(keyof Rules)[]} */ (["variant", "players", ...Object.keys(HOUSE_RULES)]);

/**
 * The variant and house rules that are meant. A keyword that undoes one of a table's rules leaves neither.
 * @type {(name: string, players: number, typed: Record<string, any>) => [Variant, Record<string, any>]}
 */
function withNamedTable(name, players, typed) {
  const table = NAMED_TABLES[/** @type {"cuban"} */ (name)];
  /** @type {Variant} */
  const game = VARIANTS[/** @type {"cross"} */ (table?.variant ?? name)];
  if (!table) return [game, typed];
  const size = !typed.teams && table.hand_sizes[players - 2];
  const own = { ...(size ? { hand_size: size } : {}), ...table.rules, ...(typed.match && table.in_a_match) };
  const entries = Object.entries({ ...own, ...typed });
  return [
    game,
    Object.fromEntries(entries.filter(([key, value]) => !(key in own) || key === "hand_size" || value !== game[key])),
  ];
}

/** What the game rewards. @type {(rules: Record<string, any>) => Omit<typeof SCORE_TABLE, "counts"> & { counts: number[][] }} */
function scoreTable(rules) {
  const changes = Object.entries(SCORING).map(
    ([name, values]) => /** @type {Record<string, object>} */ (values)[rules[name]],
  );
  return Object.assign({}, SCORE_TABLE, ...changes);
}

/**
 * The variant's own rules, and the keywords that change them. It throws if they do not go together.
 * @param {Rules} keywords
 */
function readKeywords(keywords) {
  const name = readValue("variant", keywords.variant ?? "cross", Object.keys({ ...VARIANTS, ...NAMED_TABLES }));
  /** @type {Record<string, any>} */
  const typed = {};
  for (const [key, value] of Object.entries(keywords)) {
    if (Object.hasOwn(HOUSE_RULES, key) && (value ?? null) !== null)
      typed[key] = readValue(key, value, HOUSE_RULES[key].values);
  }
  const [game, given] = withNamedTable(name, keywords.players ?? 2, typed);
  const players = wholeNumber("players", keywords.players ?? (given.teams ? 4 : game.players), 2, 8);
  for (const key of Object.keys(given)) {
    const reason = refusal(key, game, { ...given, players });
    check(!reason, key in typed ? String(reason) : `${reason} (${name} has ${key}=${given[key]})`);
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
    scoreTable: scoreTable(rules),
    scoresInPlay: Boolean(rules.count || rules.pass_bonus || rules.first_pass_bonus),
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
  if (number && (rules.opening_hands === "first" || rules.next_leader !== "rotate")) delete keywords.opening;
  if (rules.playsEveryHub && !keywords.opening) keywords.hub = rules.max_pip - number;
  return readRules(keywords);
}
