"""The public `BatchEnv`, which also knows agents by name."""

import os
from functools import cached_property
from typing import Self

from cross_env.agents.player import Player
from cross_env.api.loading import resolve_player
from cross_env.engine import GameArray
from cross_env.envs import batch


class BatchEnv(batch.BatchEnv):
    __doc__ = batch.BatchEnv.__doc__

    @cached_property
    def _loaded(self) -> dict[object, Player]:
        """Shared with the batches that are made from this one, which each fork their own players from it."""
        return {}

    @cached_property
    def _players(self) -> dict[object, Player]:
        return {}

    def _player(self, agent: object) -> Player:
        named = isinstance(agent, str | os.PathLike)
        if not (named or hasattr(agent, "for_hand")):
            return resolve_player(agent, self.rules, self._seed)  # type: ignore[arg-type]
        # A bound method stands for its object alone. An id would not: in a copy of the batch it can become another's.
        key = agent if named else agent.for_hand  # type: ignore[attr-defined]
        if key not in self._loaded:
            self._loaded[key] = resolve_player(agent, self.rules, self._seed)  # type: ignore[arg-type]
        if key not in self._players:
            self._players[key] = self._loaded[key].fork(self._seed)
        return self._players[key]

    def _holding(self, games: GameArray, seed: int) -> Self:
        other = super()._holding(games, seed)
        other._loaded, other._players = self._loaded, {}
        return other
