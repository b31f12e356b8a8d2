"""Many independent seeds from one."""

import numpy as np

from cross_env.util.arrays import Array

# Each use of a seed gets its own numbers, so that an agent seeded like its game learns nothing of the deal.
_PURPOSES = ("deals", "agent", "sample", "evaluation", "training", "seats", "analysis", "sweep")


def derive_seeds(purpose: str, seed: int, count: int) -> Array:
    """`count` independent 64-bit seeds. The first ones do not depend on `count`."""
    sequence = np.random.SeedSequence(seed, spawn_key=(_PURPOSES.index(purpose),))
    return sequence.generate_state(count, np.uint64)
