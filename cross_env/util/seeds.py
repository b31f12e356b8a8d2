"""Many independent seeds from one. `keys` tell apart the uses that share a purpose, such as a rank and a step."""

import numpy as np

from cross_env.util.arrays import Array

# Each purpose gets its own numbers, so that an agent seeded like its game learns nothing of the deal.
# Never renumber one: deals follow from these, and so do the rules of the games in a checkpoint.
_PURPOSES = {
    "deals": 0,
    "agent": 1,
    "sample": 2,
    "mix": 2,  # always with keys, which "sample" never has
    "evaluation": 3,
    "training": 4,
    "seats": 5,
    "analysis": 6,
    "sweep": 7,
    "opponent": 8,
    "partner": 9,
    "trial": 10,
    "rollout": 11,
    "torch": 12,
    "demonstrations": 13,
}


def seed_sequence(purpose: str, seed: int, *keys: int) -> np.random.SeedSequence:
    return np.random.SeedSequence(seed, spawn_key=(_PURPOSES[purpose], *keys))


def derive_seeds(purpose: str, seed: int, count: int, *keys: int) -> Array:
    """`count` independent 64-bit seeds. The first ones do not depend on `count`."""
    return seed_sequence(purpose, seed, *keys).generate_state(count, np.uint64)


def derive_seed(purpose: str, seed: int, *keys: int) -> int:
    return int(derive_seeds(purpose, seed, 1, *keys)[0])


def generator(purpose: str, seed: int, *keys: int) -> np.random.Generator:
    return np.random.default_rng(derive_seeds(purpose, seed, 2, *keys))


def draw_seed(rng: np.random.Generator) -> int:
    """For one who already holds a generator."""
    return int(rng.integers(2**63))
