"""The interface through which environments, evaluation, training and search ask for moves."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Self

import numpy as np

from cross_env.engine import GameArray
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array
from cross_env.util.checks import quote, seed_or_random
from cross_env.util.seeds import generator


class NoPolicy(ValueError):
    """The probabilities of a player's moves are needed, and cannot be had."""


class Player(ABC):
    """Moves in many games at once, and reads only what each mover can see."""

    # What results say of it.
    rules: Rules | None = None  # that it was trained on, if it is tied to any
    temperature: float | None = None  # a network's: at 0 it plays its best move, and above that it samples
    versions: Mapping[str, str] = {}  # of the shipped opponents that it plays by

    # How it may be asked.
    batched = True  # it moves in thousands of games for little more than the cost of one
    thread_safe = True  # its forks can run side by side
    states_policy = False  # its `policy` is more than the assumption that `choose` is deterministic
    remembers = False  # it must be asked about each seat's choices in their order
    searches = False  # its moves depend on sampled deals, so it cannot say how likely each is

    def __init__(self, name: str, seed: int | None) -> None:
        self.name, self._rng, self._forgiven = name, generator("agent", seed_or_random(seed)), False

    @property
    def games_at_once(self) -> int:
        """In a piece of a long job. It depends on no clock and no core count, so results repeat anywhere."""
        return 2048 if self.batched else 8

    def fork(self, seed: int | None, forgiven: bool = False) -> Self:
        """The same player with random numbers of its own. If `forgiven`, a wrong move is just an illegal action."""
        twin = copy.copy(self)
        twin._rng, twin._forgiven = generator("agent", seed_or_random(seed)), forgiven
        return twin

    def check(self, rules: Rules) -> None:  # noqa: B027
        """Raise ValueError if it cannot play under `rules`. Most can play under any."""

    @abstractmethod
    def choose(self, games: GameArray, rows: Array) -> Array:
        """(n,) int64: a legal action for the mover of each listed game, none of which is over. `check` first."""

    def policy(self, games: GameArray, rows: Array) -> Array:
        """(n, actions) float64: the probability that `choose` gives each action. By default, 1 for one such choice."""
        return one_hot(self.choose(games, rows), games.rules.num_actions)

    def belief(self, views: GameArray, seats: Array) -> Array:
        """(size, other seats, tiles): the chance of each tile in each hand, to each seat. By default it counts."""
        return views.tiles_in("held", seats)

    def needs_perfect_recall(self, rules: Rules) -> bool:
        """Whether its policy may depend on more than the public moves and its hand: its seat, or when it drew what."""
        return True


def require_policy(player: Player) -> None:
    refuse_memory(player, "a mixture or a best response asks for its policy in any position")
    if player.searches:
        raise NoPolicy(f"{player.name} searches sampled deals, so it cannot say how likely each move is")


def refuse_memory(player: Player, reason: str) -> None:
    if player.remembers:
        raise NoPolicy(f"{player.name} remembers, so it must play each hand in order from its start; but {reason}")


def checked_policy(player: Player, games: GameArray, rows: Array) -> Array:
    """Its `policy`, for uses that one sample of random play would make wrong. It is asked twice if it states none."""
    policy = player.policy(games, rows)
    if not (player.states_policy or np.array_equal(policy, player.policy(games, rows))):
        raise NoPolicy(
            f"{quote(player.name)} moves at random, and does not say how: give it a method policy(view) that returns "
            '{move: probability}, or in a bot add that to each reply as "policy"'
        )
    return policy


def sample_actions(policy: Array, rng: np.random.Generator) -> Array:
    """(n,): an action for each row of probabilities."""
    return (policy / rng.exponential(size=policy.shape)).argmax(axis=1)


def one_hot(actions: Array, size: int) -> Array:
    return (actions[:, None] == np.arange(size)).astype(float)
