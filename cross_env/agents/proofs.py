"""Holding a belief to all that a view proves, which is more than counting one hand at a time shows."""

import numpy as np

from cross_env.engine import GameArray
from cross_env.util.arrays import Array

_DEALS = 128  # in each round of the search for the places where a tile can be
_PULL = 30.0  # toward a place where no deal has yet put the tile
_LEAST_CHANCE = 1e-6
_MOST_ROUNDS, _CLOSE_ENOUGH = 2000, 1e-7


def within_proof(view: GameArray, seat: int, chances: Array) -> Array:
    """The nearest to `chances` (other seats, tiles) that are 0 and 1 where all deals agree, and fill each hand."""
    possible, sizes = _possible_places(view, seat)
    chances = _with_boneyard(chances.astype(float)).clip(_LEAST_CHANCE) * possible
    for _ in range(_MOST_ROUNDS):
        chances *= sizes / chances.sum(axis=1, keepdims=True).clip(1e-300)
        chances /= chances.sum(axis=0).clip(1e-300)
        if np.abs(chances.sum(axis=1, keepdims=True) - sizes).max() < _CLOSE_ENOUGH:
            break
    return chances[:-1]


def _possible_places(view: GameArray, seat: int) -> tuple[Array, Array]:
    """For the other hands and then the boneyard: the tiles that some deal puts there, and how many each holds."""
    unseen, tile_odds = 1 - sum(view.tiles_in(field, np.array([seat]))[0] for field in ("hand", "table")), None
    possible = np.zeros((view.rules.players, view.rules.tiles), np.bool_)
    for seed in range(possible.size):
        deals = view.sample(seat, seed, _DEALS, tile_odds)
        places = _with_boneyard(deals.tiles_in("other_hands", np.full(_DEALS, seat))) * unseen
        if not (places.any(axis=0) & ~possible).any():
            break
        possible |= places.any(axis=0)
        pull = np.where(possible, 1, _PULL)
        tile_odds = pull[:-1] / pull[-1]
    return possible, places[0].sum(axis=1, keepdims=True)


def _with_boneyard(hands: Array) -> Array:
    return np.concatenate([hands, 1 - hands.sum(axis=-2, keepdims=True)], axis=-2)
