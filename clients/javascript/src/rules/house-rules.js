// The house rules: the values of each, and the reasons to refuse it.

import { check, quote, wholeNumber } from "../checks.js";

/** @import { Rules } from "../../index.d.ts" */
/** @import { Variant } from "./variants.js" */

/**
 * @typedef {object} Keyword
 * @property {unknown[] | { from: number, to: number }} values
 * @property {(game: Variant, given: Rules) => unknown[]} [refusals] For each way to be refused, its reason if it holds.
 */

const penalties = (/** @type {Variant} */ game) => game.scoring === "penalty";

/** @type {Record<Exclude<keyof Rules, "variant" | "players">, Keyword>} */
export const HOUSE_RULES = {
  max_pip: { values: [2, 3, 4, 5, 6, 9, 12, 15, 18] },
  hand_size: { values: { from: 1, to: 10_000 } },
  draw: { values: ["until", "one", "none"] },
  reserve: { values: [0, 1, 2] },
  opening: {
    values: ["highest_double", "highest_tile"],
    refusals: (game, { opening }) => [
      game.trains && `opening does not apply to ${game.variant}, whose hub is set aside`,
      opening === "highest_tile" &&
        game.hub_sides &&
        `opening=highest_tile does not apply to ${game.variant}, which must open with a double`,
    ],
  },
  hub: {
    values: { from: 0, to: 18 },
    refusals: (game, { match, opening }) => [
      game.opening !== "hub" && `hub does not apply to ${game.variant}, which opens on no fixed double`,
      penalties(game) && match && `hub cannot be set in a ${game.variant} match, which plays every hub`,
      opening && "opening and hub both choose the first tile; give only one",
    ],
  },
  teams: {
    values: [false, true],
    refusals: (game, { teams, players }) => [
      teams && penalties(game) && `teams do not apply to ${game.variant}, where each player counts their own penalties`,
      teams && players !== 4 && `teams need four players, not ${players}`,
    ],
  },
  unlock: {
    values: ["each", "all"],
    refusals: (game) => [!game.unlock && `unlock does not apply to ${game.variant}, whose arms never lock`],
  },
  dead_double: { values: ["release", "block"] },
  blank_penalty: {
    values: [0, 25, 50],
    refusals: (game) => [
      !penalties(game) && `blank_penalty does not apply to ${game.variant}, whose points are not penalties`,
    ],
  },
  target: {
    values: { from: 1, to: 100_000 },
    refusals: (_, { match }) => [!match && "target applies only to a match"],
  },
  spinner: {
    values: [true, false],
    refusals: (game) => [!game.spinner && `spinner does not apply to ${game.variant}; only all_fives has one`],
  },
  hub_sides: {
    values: [4, 6],
    refusals: (game) => [
      !(penalties(game) && game.hub_sides) &&
        `hub_sides does not apply to ${game.variant}; only chicken_foot has a choice of them`,
    ],
  },
  first_turn: {
    values: ["one", "chain"],
    refusals: (game) => [!game.trains && `first_turn does not apply to ${game.variant}, which has no trains`],
  },
  winner_scores: {
    values: ["difference", "total", "all"],
    refusals: (game, { winner_scores: scores, teams }) => [
      game.scoring !== "difference" &&
        `winner_scores does not apply to ${game.variant}, whose winner scores no difference of pips`,
      scores === "total" &&
        teams &&
        "winner_scores=total does not apply with teams, whose winners subtract nothing anyway",
      scores === "all" && !teams && "winner_scores=all applies only with teams",
    ],
  },
  team_block: {
    values: ["sum", "lightest_hand"],
    refusals: (_, { teams }) => [!teams && "team_block applies only with teams"],
  },
  next_leader: {
    values: ["rotate", "winner"],
    refusals: (_, { match }) => [!match && "next_leader applies only to a match"],
  },
  opening_hands: {
    values: ["all", "first"],
    refusals: (_, given) => [
      !given.match && "opening_hands applies only to a match",
      !given.opening && "opening_hands applies only with the house rule opening",
      given.opening_hands === "all" &&
        given.next_leader === "winner" &&
        "opening_hands=all does not go with next_leader=winner, where whoever went out leads",
    ],
  },
  match_ends: {
    values: ["after_hand", "at_once"],
    refusals: (game, { match }) => [
      game.scoring !== "fives" && `match_ends does not apply to ${game.variant}; only all_fives scores in mid-hand`,
      !match && "match_ends applies only to a match",
    ],
  },
  bonus: {
    values: ["nearest", "down"],
    refusals: (game) => [
      game.scoring !== "fives" && `bonus does not apply to ${game.variant}; only all_fives rounds its pips`,
    ],
  },
  match: { values: [false, true] },
};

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
