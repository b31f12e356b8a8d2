"""The public `BatchEnv`, which also knows agents by name."""

import os
from functools import cached_property

from cross_env.agents.player import Player
from cross_env.api.loading import resolve_player
from cross_env.envs import batch


class BatchEnv(batch.BatchEnv):
    __doc__ = batch.BatchEnv.__doc__

    @cached_property
    def _named(self) -> dict[object, Player]:
        return {}

    def _player(self, agent: object) -> Player:
        if not isinstance(agent, str | os.PathLike):
            return super()._player(agent)
        if agent not in self._named:
            self._named[agent] = resolve_player(agent, self.rules, self._seed)
        return self._named[agent]
