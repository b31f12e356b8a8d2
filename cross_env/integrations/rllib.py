"""RLlib. Importing this module does not start Ray."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv

from cross_env.envs.aec import CrossDominoesEnv
from cross_env.util.arrays import Array
from cross_env.util.copies import Independent

__all__ = ["RllibEnv"]


class _ForMaskingModule(CrossDominoesEnv):
    """Observations with the keys and the type that RLlib's `ActionMaskingTorchRLModule` reads."""

    def _observation_space(self) -> spaces.Dict:
        plain = super()._observation_space()
        mask = spaces.Box(0, 1, plain["action_mask"].shape, np.float32)
        return spaces.Dict({"observations": plain["observation"], "action_mask": mask})

    def observe(self, agent: str) -> dict[str, Array]:
        plain = super().observe(agent)
        return {"observations": plain["observation"], "action_mask": plain["action_mask"].astype(np.float32)}


class RllibEnv(Independent, PettingZooEnv):
    """Every seat as an RLlib agent. `config` holds the arguments of `cross_env.env`.

    An illegal move loses by default, because RLlib tries an environment out with unmasked actions.
    """

    def __init__(self, config: Mapping[str, Any] | None = None) -> None:
        super().__init__(_ForMaskingModule(**{"illegal_move": "lose", **(config or {})}))
        # RLlib's wrapper lists the agents in the order of a set.
        self.agents, self.possible_agents = self.env.possible_agents[:], self.env.possible_agents[:]
        self.render_mode = self.env.render_mode

    def render(self) -> Any:
        """As the PettingZoo environment renders."""
        return self.env.render()
