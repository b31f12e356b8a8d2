"""Random numbers by SplitMix64: integers only, so a seed gives the same game on any machine.

A generator's state, `rng`, is a one-element uint64 array, advanced in place.
"""

import numpy as np

from cross_env.engine.compiler.jit import compiled
from cross_env.util.arrays import Array


@compiled
def scramble(mixed: np.uint64) -> np.uint64:
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


@compiled
def random_bits(rng: Array) -> np.uint64:
    rng[0] += np.uint64(0x9E3779B97F4A7C15)
    return scramble(rng[0])


@compiled
def random_below(rng: Array, limit: int) -> int:
    return int(np.int64(random_bits(rng) >> np.uint64(16)) * limit >> 48)


@compiled
def shuffle(rng: Array, items: Array, start: int, stop: int) -> None:
    for index in range(start, stop - 1):
        other = index + random_below(rng, stop - index)
        items[index], items[other] = items[other], items[index]
