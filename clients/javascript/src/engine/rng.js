// Random numbers by SplitMix64, as in the Python engine.

import { check, quote } from "../checks.js";

const wrap = (/** @type {bigint} */ number) => BigInt.asUintN(64, number);

/** A seed as 64 bits. Without one it is random. @param {unknown} seed */
export function readSeed(seed, name = "seed") {
  if (seed === undefined || seed === null) return crypto.getRandomValues(new BigUint64Array(1))[0];
  const rounded = typeof seed === "number" && seed > Number.MAX_SAFE_INTEGER;
  check(!rounded, `${name} is past 2^53, where JavaScript rounds numbers; give it as a BigInt or as text`);
  const digits = ["number", "bigint", "string"].includes(typeof seed) && /^\d{1,20}$/.exec(String(seed))?.[0];
  check(digits && BigInt(digits) < 2n ** 64n, `${name} must be a whole number from 0 to 2^64 - 1, not ${quote(seed)}`);
  return BigInt(digits);
}

export class Rng {
  /** @param {bigint} seed */
  constructor(seed) {
    this.seed = seed;
  }

  _bits() {
    let mixed = (this.seed = wrap(this.seed + 0x9e3779b97f4a7c15n));
    mixed = wrap((mixed ^ (mixed >> 30n)) * 0xbf58476d1ce4e5b9n);
    mixed = wrap((mixed ^ (mixed >> 27n)) * 0x94d049bb133111ebn);
    return mixed ^ (mixed >> 31n);
  }

  /** @param {number} limit */
  below(limit) {
    return Number(((this._bits() >> 16n) * BigInt(limit)) >> 48n);
  }

  /** Make what follows depend on these whole numbers too. @param {Iterable<number>} numbers */
  absorb(numbers) {
    for (const number of numbers) this.seed = this._bits() ^ BigInt(number);
  }

  /** @param {number[]} items */
  shuffle(items) {
    for (let index = 0; index < items.length - 1; index++) {
      const other = index + this.below(items.length - index);
      [items[index], items[other]] = [items[other], items[index]];
    }
    return items;
  }
}
