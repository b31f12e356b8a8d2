"""The vector environment in Stable-Baselines3's dialect. Import it from `cross_env.integrations.sb3`."""

from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices

from cross_env.integrations.vector_env import same_step_vector
from cross_env.util.arrays import Array
from cross_env.util.checks import seed_or_random
from cross_env.util.copies import Independent

__all__: list[str] = []


class DominoVecEnv(Independent, VecEnv):
    """`num_envs` single-seat games on the batch engine. `options` are those of `cross_env:CrossDominoes-v0`.

    The games share one environment, so its attributes and methods, such as `set_opponents`, serve them all.
    """

    def __init__(self, num_envs: int = 256, seed: int | None = None, **options: Any) -> None:
        self._env: Any = same_step_vector(num_envs, options)
        super().__init__(self._env.num_envs, self._env.single_observation_space, self._env.single_action_space)
        self._actions: Array | None = None
        if seed is not None:
            self.seed(seed_or_random(seed))

    def reset(self) -> Array:
        """Deal every game. Observations are (num_envs, size) float32."""
        options = {key: value for each in self._options for key, value in each.items()}
        observations, info = self._env.reset(seed=self._seeds[0], options=options)
        self._reset_seeds()
        self._reset_options()
        self.reset_infos = _by_game(info)
        return observations

    def step_async(self, actions: Array) -> None:
        """Keep action ids (num_envs,) for `step_wait`."""
        self._actions = actions

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        """Observations (num_envs, size), rewards and dones (num_envs,), and an info for each game."""
        observations, rewards, ended, _, info = self._env.step(self._actions)
        infos = _by_game(info)
        for row in np.flatnonzero(ended).tolist():
            self.reset_infos[row] = infos[row]
            infos[row] = {
                "action_mask": info["final_info"]["action_mask"][row],
                "seat": int(info["final_info"]["seat"][row]),
                "terminal_observation": info["final_obs"][row],
                "TimeLimit.truncated": False,
            }
        return observations, rewards, ended, infos

    def action_masks(self) -> Array:
        """(num_envs, actions) int8, with 1 for each legal action."""
        return self._env.action_masks()

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        """Call a method of the shared environment once, and repeat its result for each game."""
        if method_name == "action_masks":
            return list(self.action_masks()[list(self._get_indices(indices))])
        self._refuse_some(indices)
        return [getattr(self._env, method_name)(*args, **kwargs)] * self.num_envs

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """An attribute of the shared environment, once for each game."""
        owner = self if attr_name in ("observation_space", "action_space") else self._env
        return [getattr(owner, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Set an attribute of the shared environment."""
        self._refuse_some(indices)
        setattr(self._env, attr_name, value)

    def env_is_wrapped(self, wrapper_class: type[gymnasium.Wrapper], indices: VecEnvIndices = None) -> list[bool]:
        """False for each game: there are no wrappers inside."""
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """Close the shared environment."""
        self._env.close()

    def _refuse_some(self, indices: VecEnvIndices) -> None:
        if len(set(self._get_indices(indices))) != self.num_envs:
            raise ValueError("the games share one environment, so a change applies to all of them; leave out indices")


def _by_game(info: dict[str, Any]) -> list[dict[str, Any]]:
    pairs = zip(info["action_mask"], info["seat"].tolist(), strict=True)
    return [{"action_mask": mask, "seat": seat} for mask, seat in pairs]
