"""Tianshou. Train on the single-seat environment: in its multi-agent mode a loss misses the loser's transition."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from cross_env.integrations.vector_env import GYMNASIUM_ID
from cross_env.util.arrays import Array
from cross_env.util.copies import Independent

__all__ = ["TianshouEnv"]


class TianshouEnv(Independent, gymnasium.ObservationWrapper):
    """`cross_env:CrossDominoes-v0` with observations `{"obs", "mask"}`, where Tianshou looks for a mask."""

    def __init__(self, **options: Any) -> None:
        env: Any = gymnasium.make(GYMNASIUM_ID, **options)
        super().__init__(env)
        mask = spaces.Box(0, 1, (env.action_space.n,), np.bool_)  # type: ignore[arg-type]
        self.observation_space = spaces.Dict({"obs": env.observation_space, "mask": mask})

    def observation(self, observation: Array) -> dict[str, Array]:
        """`obs`, (size,) float32, and `mask`, (actions,) bool."""
        return {"obs": observation, "mask": self.get_wrapper_attr("action_masks")() != 0}
