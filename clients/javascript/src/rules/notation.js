// Names of tiles and moves. Tile `high-low` has the id `high * (high + 1) / 2 + low` in every set.

import { check, quote, range } from "../checks.js";

/** @import { FullRules } from "./variants.js" */

/** The high and low half of each tile, by its id. */
export const HALVES = range(19).flatMap((high) => range(high + 1).map((low) => [high, low]));

/** @type {(one: number, other: number) => number} */
export const tileId = (one, other) => (Math.max(one, other) * (Math.max(one, other) + 1)) / 2 + Math.min(one, other);

export const tileName = (/** @type {number} */ tile) => HALVES[tile].join("-");
export const isDouble = (/** @type {number} */ tile) => HALVES[tile][0] === HALVES[tile][1];

/** The names of some tiles, highest first. @param {Iterable<number>} tiles */
export const handNames = (tiles) => [...tiles].sort((one, other) => other - one).map(tileName);

/** A move as plain text, such as "draw 5,1" for `["draw", [5, 1]]`. @param {unknown} move */
export function spell(move) {
  const text = Array.isArray(move) && move[0] === "draw" ? move.join(" ") : String(move);
  return text.trim().toLowerCase();
}

/** @type {(rules: FullRules, written: unknown) => { halves: number[], tile: number, end?: string }} */
export function readTile(rules, written) {
  const [, one, other, end] = /^[[(]? *(\d+) *[-|:/, ] *(\d+) *[\])]? *(?:@ *(\d|m))?$/.exec(spell(written)) ?? [];
  check(one, `${quote(written)} is not a tile; write one like "6-3" or [6, 3]`);
  check(Math.max(+one, +other) <= rules.max_pip, `${quote(written)} is not in the double-${rules.max_pip} set`);
  return { halves: [+one, +other], tile: tileId(+one, +other), end };
}

/**
 * The tile that a move lays, if it is no draw or pass.
 * @type {(rules: FullRules, move: unknown) => ReturnType<typeof readTile> | undefined}
 */
export const tileLaid = (rules, move) => (["draw", "pass"].includes(spell(move)) ? undefined : readTile(rules, move));

export const moveNames = (/** @type {{ name: string }[]} */ moves) => moves.map(({ name }) => name);

/**
 * The one of the `legal` moves that `move` stands for, as written or else with its tile turned round.
 * @type {<T extends { name: string }>(rules: FullRules, legal: T[], move: unknown) => T | undefined}
 */
export function readMove(rules, legal, move) {
  const laid = tileLaid(rules, move);
  for (const spelling of laid ? [laid.halves.join("-"), laid.halves.toReversed().join("-")] : [spell(move)]) {
    const readings = legal.filter(({ name }) =>
      laid?.end ? name === `${spelling}@${laid.end}` : name.split("@")[0] === spelling,
    );
    check(readings.length < 2, `${quote(move)} could mean ${moveNames(readings).join(" or ")}`);
    if (readings.length) return readings[0];
  }
}
