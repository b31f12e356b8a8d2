"""The interface through which environments, evaluation, training and search ask for moves."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Self

import numpy as np

from cross_env.engine import GameArray
from cross_env.networks.network import Network
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array
from cross_env.util.checks import quote, seed_or_random
from cross_env.util.seeds import generator


class NoPolicy(ValueError):
    """The probabilities of a player's moves are needed, and cannot be had."""


class Player(ABC):
    """Moves in many games at once, and reads only what each mover can see."""

    rules: Rules | None = None  # that it was trained on, if it is tied to any
    temperature: float | None = None  # a network's: at 0 it plays its best move, and above that it samples
    versions: Mapping[str, str] = {}  # of the shipped opponents that it plays by
    batched = True  # it moves in thousands of games for little more than the cost of one
    thread_safe = True  # its forks can run side by side
    has_network = False  # it plays straight from what `network` gives
    assumes_rules = False  # it plays many games, and was not told which: `network()` is a guess
    searches = False  # its moves depend on sampled deals, so it cannot say how likely each is
    usual_observation: str | None = None  # for `act_batch` and exports, where that is not the one that it plays from
    states_policy = False  # its `policy` is more than the assumption that `choose` is deterministic

    def __init__(self, name: str, seed: int | None) -> None:
        self.name, self._rng = name, _generator(seed)

    def fork(self, seed: int | None) -> Self:
        """The same player with random numbers of its own."""
        twin = copy.copy(self)
        twin._rng = _generator(seed)
        return twin

    def check(self, rules: Rules) -> None:  # noqa: B027
        """Raise ValueError if it cannot play under `rules`. Most can play under any."""

    def check_policy(self) -> None:
        """Raise NoPolicy if `policy` would be one sample of a search, and so no policy at all."""
        if self.searches:
            raise NoPolicy(f"{self.name} searches sampled deals, so it cannot say how likely each move is")

    @abstractmethod
    def choose(self, games: GameArray, rows: Array) -> Array:
        """(n,) int64: a legal action for the mover of each listed game, none of which is over. `check` first."""

    def attempt(self, games: GameArray, rows: Array) -> Array:
        """As `choose`, but where a user's agent makes a wrong move the action is an illegal one, not an error."""
        return self.choose(games, rows)

    def policy(self, games: GameArray, rows: Array) -> Array:
        """(n, actions) float64: the probability that `choose` gives each action. By default, 1 for one such choice."""
        return one_hot(self.choose(games, rows), games.rules.num_actions)

    def choose_with_policy(self, games: GameArray, rows: Array) -> tuple[Array, Array]:
        """`choose`, and the policy that it states, or else 1 for each move chosen."""
        actions = self.choose(games, rows)
        return actions, self.policy(games, rows) if self.states_policy else one_hot(actions, games.rules.num_actions)

    def checked_policy(self, games: GameArray, rows: Array) -> Array:
        """`policy`, for uses that one sample of random play would make wrong. It asks twice if none is stated."""
        policy = self.policy(games, rows)
        if not (self.states_policy or np.array_equal(policy, self.policy(games, rows))):
            raise NoPolicy(
                f"{quote(self.name)} moves at random, and does not say how: give it a method policy(view) that returns "
                '{move: probability}, or in a bot add that to each reply as "policy"'
            )
        return policy

    def network(self, rules: Rules | None = None) -> Network:
        """The network that plays under `rules`, or under its default ones."""
        raise ValueError(f"{quote(self.name)} is not a network")

    def for_arrays(self, rules: Rules | None = None, observation: str | None = None) -> Network:
        """`network`, for those who bring observations of their own: of that encoding, or of its usual one."""
        network, name = self.network(rules), observation or self.usual_observation
        return network.on_encoding(name) if name else network

    def belief(self, views: GameArray, seats: Array) -> Array:
        """(size, other seats, tiles): the chance of each tile in each hand, to each seat. With no reader it counts."""
        return self.network(views.rules).belief(views, seats) if self.has_network else views.tiles_in("held", seats)

    def choose_alike(self, games: GameArray, rows: Array) -> tuple[Array, Array]:
        """`choose`, where many movers see the same, as in a search. Also its value of each position, or NaN."""
        return self.choose(games, rows), np.full(len(rows), np.nan)

    def policy_alike(self, games: GameArray, rows: Array) -> Array:
        """`policy`, where many movers see the same."""
        return self.policy(games, rows)

    def draw_from(self, policy: Array) -> Array:
        """(n,): an action for each row of probabilities."""
        return (policy / self._rng.exponential(size=policy.shape)).argmax(axis=1)

    def needs_perfect_recall(self, rules: Rules) -> bool:
        """Whether its policy may depend on more than the public moves and its hand: its seat, or when it drew what."""
        return True


def one_hot(actions: Array, size: int) -> Array:
    return (actions[:, None] == np.arange(size)).astype(float)


def _generator(seed: int | None) -> np.random.Generator:
    return generator("agent", seed_or_random(seed))
