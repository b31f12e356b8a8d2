"""`master`: a network with search on top."""

from collections.abc import Iterator

import numpy as np

from cross_env.agents.player import Player
from cross_env.engine import GameArray
from cross_env.rules.variants import Rules
from cross_env.search.params import master_params
from cross_env.search.result import SearchResult
from cross_env.search.root import best_move
from cross_env.util.arrays import Array


class Master(Player):
    """Tries each likely move on up to `deals` deals. Given the `opponents` whom it plays, it seeks their weaknesses."""

    batched, searches = False, True

    def __init__(
        self,
        name: str,
        base: Player,
        seed: int | None,
        deals: int | None = None,
        opponents: Player | None = None,
    ) -> None:
        super().__init__(name, seed)
        self.base, self.rules, self._deals, self._opponents = base, base.rules, deals, opponents
        self.thread_safe = opponents is None or opponents.thread_safe

    def check(self, rules: Rules) -> None:
        self.base.check(rules)

    def choose(self, games: GameArray, rows: Array) -> Array:
        return np.array([result.action for result in self.search(games, rows)], np.int64)

    def search(self, games: GameArray, rows: Array) -> Iterator[SearchResult]:
        """For the mover of each listed game."""
        params = master_params(games.rules, self._deals, self._opponents is not None)
        all_logits = self.base.network(games.rules).evaluate_games(games, rows)[0]
        for row, logits in zip(rows.tolist(), all_logits, strict=True):
            view = games.seen_by(row, int(games.turn[row]))
            yield best_move(view, logits, self.base, params, self._rng, self._opponents)
