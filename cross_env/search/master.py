"""`master`: a network with search on top."""

import zlib
from collections.abc import Iterator
from typing import Self

import numpy as np

from cross_env.agents.network_player import NeuralPlayer
from cross_env.agents.player import Player
from cross_env.engine import GameArray
from cross_env.rules.variants import Rules
from cross_env.search.belief import table_reader
from cross_env.search.params import master_params
from cross_env.search.result import SearchResult
from cross_env.search.root import best_move
from cross_env.util.arrays import Array
from cross_env.util.seeds import draw_seed, generator


class Master(Player):
    """Tries each likely move on up to `deals` deals. Given the `opponents` whom it plays, it seeks their weaknesses."""

    batched, searches, states_policy = False, True, True

    def __init__(
        self,
        name: str,
        base: NeuralPlayer,
        seed: int | None,
        deals: int | None = None,
        opponents: Player | None = None,
    ) -> None:
        super().__init__(name, seed)
        self.base, self.rules, self._deals, self._opponents = base, base.rules, deals, opponents
        self.thread_safe = opponents is None or opponents.thread_safe
        self._seed = draw_seed(self._rng)

    def fork(self, seed: int | None, forgiven: bool = False) -> Self:
        twin = super().fork(seed, forgiven)
        twin._seed = draw_seed(twin._rng)
        return twin

    def check(self, rules: Rules) -> None:
        self.base.check(rules)

    def choose(self, games: GameArray, rows: Array) -> Array:
        return np.array([result.action for result in self.search(games, rows)], np.int64)

    def policy(self, games: GameArray, rows: Array) -> Array:
        """The search's weights. They are what it can teach, and not how often it makes each move."""
        return self.choose_with_policy(games, rows)[1]

    def choose_with_policy(self, games: GameArray, rows: Array) -> tuple[Array, Array]:
        actions, policy = np.empty(len(rows), np.int64), np.zeros((len(rows), games.rules.num_actions))
        for place, result in enumerate(self.search(games, rows)):
            actions[place], policy[place, result.moves] = result.action, result.weights
        return actions, policy

    def belief(self, views: GameArray, seats: Array) -> Array:
        return table_reader(self.base, views).belief(views, seats)

    def search(self, games: GameArray, rows: Array) -> Iterator[SearchResult]:
        """For the mover of each listed game. Chance follows from the seed and the view, so `policy` fits `choose`."""
        params = master_params(games.rules, self._deals, self._opponents is not None)
        all_logits = self.base.network(games.rules).evaluate_games(games, rows)[0]
        for row, logits in zip(rows.tolist(), all_logits, strict=True):
            view = games.seen_by(row, seat := int(games.turn[row]))
            rng = generator("agent", self._seed, zlib.crc32(repr((view.hand(0, seat), view.log(0))).encode()))
            yield best_move(view, logits, self.base, params, rng, self._opponents)
