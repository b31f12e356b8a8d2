"""What a run is rewarded for: the engine's rewards, the odds of the match, and the user's shaping."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from cross_env.rules.variants import Rules, rules_from_dict
from cross_env.util.arrays import Array

REWARDS = ("win", "points", "match")


def rules_for(game: Mapping[str, Any], reward: str) -> Rules:
    return rules_from_dict({**game, "match": True} if reward == "match" else game)


class Transitions(NamedTuple):
    """N moves, in no promised order. Where `done` is set, the `next_` fields belong to a new episode."""

    observation: Array  # (N, size), as the mover saw the game
    seat: Array  # (N,), the mover
    action: Array  # (N,)
    next_observation: Array  # (N, size), as the next seat with a choice sees it
    next_seat: Array  # (N,)
    rewards: Array  # (N, players), at about the size of a win
    done: Array  # (N,)
    observation_slices: dict[str, slice]
    rules: Rules


Shaping = Callable[[Transitions], Any]
