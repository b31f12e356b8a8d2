"""`random`, `greedy`, `heuristic` and `search:N`."""

from cross_env.agents.player import Player
from cross_env.engine import GameArray
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array
from cross_env.util.threads import stop_if_abandoned


class Baseline(Player):
    """Plays one of the engine's `POLICIES` or, given `deals`, searches that many."""

    def __init__(self, kind: str, seed: int | None = None, deals: int = 0) -> None:
        super().__init__(f"search:{deals}" if deals else kind, seed)
        self._kind, self._deals, self.batched = kind, deals, not deals
        self.searches, self.states_policy = bool(deals), not deals

    def choose(self, games: GameArray, rows: Array) -> Array:
        seeds = self._rng.bit_generator.random_raw((len(rows), 1))
        if self._deals:
            return games.search_actions(rows, seeds, self._deals, stop_if_abandoned)
        return games.baseline_actions(rows, seeds, self._kind)

    def policy(self, games: GameArray, rows: Array) -> Array:
        if self._deals:
            return super().policy(games, rows)
        scores = games.baseline_scores(rows, self._kind)
        best = scores == scores.max(axis=1, keepdims=True)
        return best / best.sum(axis=1, keepdims=True)

    def needs_perfect_recall(self, rules: Rules) -> bool:
        return False
