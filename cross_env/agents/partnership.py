"""Two different players as one team."""

from typing import Self

import numpy as np

from cross_env.agents.player import Player
from cross_env.engine import GameArray
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array
from cross_env.util.seeds import derive_seed


def require_teams(rules: Rules) -> None:
    if not rules.teams:
        raise ValueError(f"a partner needs a game of teams, not {rules}; add --teams or teams=True")


class Partnership(Player):
    """`agent` holds its team's lower seat, and `partner` the one opposite. Chance picks the leader, so that is fair."""

    def __init__(self, agent: Player, partner: Player) -> None:
        super().__init__(agent.name, 0)
        self._agent, self._partner, self.temperature = agent, partner, agent.temperature
        self.versions = {**agent.versions, **partner.versions}
        self.batched, self.thread_safe = agent.batched and partner.batched, agent.thread_safe and partner.thread_safe

    @property
    def games_at_once(self) -> int:
        return min(self._agent.games_at_once, self._partner.games_at_once)

    def fork(self, seed: int | None, forgiven: bool = False) -> Self:
        partner = self._partner.fork(None if seed is None else derive_seed("partner", seed), forgiven)
        return type(self)(self._agent.fork(seed, forgiven), partner)

    def check(self, rules: Rules) -> None:
        require_teams(rules)
        self._agent.check(rules)
        self._partner.check(rules)

    def choose(self, games: GameArray, rows: Array) -> Array:
        own, actions = games.turn[rows] < games.rules.sides, np.empty(len(rows), np.int64)
        actions[own] = self._agent.choose(games, rows[own])
        actions[~own] = self._partner.choose(games, rows[~own])
        return actions
