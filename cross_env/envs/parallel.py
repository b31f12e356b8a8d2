"""The game behind PettingZoo's Parallel interface."""

from collections.abc import Mapping
from typing import Any

from gymnasium import spaces
from pettingzoo import ParallelEnv

from cross_env.envs.aec import CrossDominoesEnv
from cross_env.game.game import Game
from cross_env.util.arrays import Array
from cross_env.util.checks import quote
from cross_env.util.copies import Independent

Observations = dict[str, dict[str, Array]]
Infos = dict[str, dict[str, Any]]


class CrossDominoesParallelEnv(Independent, ParallelEnv):
    """Every agent is asked at every step, and only the mover's action counts. It takes `cross_env.env`'s arguments.

    The others' masks allow `pass` alone, so no mask is ever all zero. Each info names the mover as `active_agent`.
    """

    metadata = CrossDominoesEnv.metadata

    def __init__(self, *arguments: Any, **options: Any) -> None:
        self._turns = turns = CrossDominoesEnv(*arguments, **options)
        self.rules, self.render_mode, self.state_space = turns.rules, turns.render_mode, turns.state_space
        self.observation_spaces, self.action_spaces = turns.observation_spaces, turns.action_spaces
        self.possible_agents = turns.possible_agents[:]
        self.agents: list[str] = []

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        """A Dict of `observation`, (size,) float32 or a prompt, and `action_mask`, (actions,) int8."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """Discrete, the same for every agent; or Text, where the observations are."""
        return self.action_spaces[agent]

    @property
    def observation_slices(self) -> dict[str, slice]:
        """Where each named field lies in an observation."""
        return self._turns.observation_slices

    @property
    def game(self) -> Game:
        """The present hand. Read it freely, but move with `step`."""
        return self._turns.game

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observations, Infos]:
        """Deal from `seed`, or go on from the last one. `options["deal"]` sets the deal."""
        self._turns.reset(seed, options)
        self.agents = self.possible_agents[:]
        return self._show()

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Make the mover's move. The other agents' actions are ignored, and may be left out."""
        if not self.agents:
            raise RuntimeError("no episode is being played; call reset()")
        turns, mover = self._turns, self._turns.agent_selection
        if not isinstance(actions, Mapping) or mover not in actions:
            raise ValueError(f"actions must be a dictionary with an action for {mover}, not {quote(actions)}")
        turns.step(actions[mover])
        if turns.terminations[mover]:
            self.agents = []
        observations, infos = self._show()
        return observations, dict(turns.rewards), dict(turns.terminations), dict(turns.truncations), infos

    def _show(self) -> tuple[Observations, Infos]:
        mover = self._turns.agent_selection if self.agents else None
        observations = {agent: self._turns.observe(agent) for agent in self.possible_agents}
        for agent, seen in observations.items():
            if agent != mover:
                seen["action_mask"][-1] = 1
        return observations, {agent: {"active_agent": mover} for agent in self.possible_agents}

    def state(self) -> Array:
        """(size,) float32: everything, hidden tiles too, from the side of the seat to move."""
        return self._turns.state()

    def render(self) -> str | Array | None:
        """The table with every hand face up."""
        return self._turns.render()

    def close(self) -> None:
        """Close any window that `render` opened."""
        self._turns.close()


parallel_env = CrossDominoesParallelEnv
