"""The public `BatchEnv`, which also knows agents by name."""

import os
from functools import cached_property

from cross_env.agents.player import Player
from cross_env.api.loading import resolve_player
from cross_env.envs import batch


class BatchEnv(batch.BatchEnv):
    __doc__ = batch.BatchEnv.__doc__

    @cached_property
    def _players(self) -> dict[object, Player]:
        return {}

    def _player(self, agent: object) -> Player:
        named = isinstance(agent, str | os.PathLike)
        if not (named or hasattr(agent, "for_hand")):
            return super()._player(agent)
        key = agent if named else id(agent)  # its player keeps it alive, with its memory of each row
        if key not in self._players:
            self._players[key] = resolve_player(agent, self.rules, self._seed)  # type: ignore[arg-type]
        return self._players[key]
