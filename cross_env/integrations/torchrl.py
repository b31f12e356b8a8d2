"""TorchRL. Train on this environment: through its PettingZoo wrapper a loss lands where the loser is not acting."""

from __future__ import annotations  # the manual is built without TorchRL

from typing import Any

import numpy as np
import torch
from tensordict import TensorDict, TensorDictBase
from torchrl.data import Binary, Categorical, Composite, Unbounded
from torchrl.envs import EnvBase

from cross_env.integrations.vector_env import same_step_vector
from cross_env.util.copies import Independent

__all__ = ["TorchrlEnv"]


class TorchrlEnv(EnvBase):
    """`num_envs` single-seat games on the batch engine, with the keys `observation`, `action_mask` and `seat`.

    `options` are those of `cross_env:CrossDominoes-v0`. The games step together, and only finished ones can be
    reset alone: that is how collectors, `step_and_maybe_reset` and `rollout(break_when_any_done=False)` work.
    """

    __copy__ = Independent.__copy__  # a torch module has its own way to unpickle

    def __init__(self, num_envs: int = 256, seed: int | None = None, **options: Any) -> None:
        games: Any = same_step_vector(num_envs, options)
        size, actions = games.num_envs, int(games.single_action_space.n)
        super().__init__(batch_size=torch.Size([size]))
        self._games, self._seed = games, seed
        self._finished = np.zeros(size, np.bool_)
        self._present = TensorDict()  # the engine restarts a game before TorchRL asks for that
        self.observation_spec = Composite(
            observation=Unbounded(games.observation_space.shape, dtype=torch.float32),
            action_mask=Binary(actions, (size, actions), dtype=torch.bool),
            seat=Categorical(games.rules.players, (size,)),
            shape=(size,),
        )
        self.action_spec = Categorical(actions, (size,))
        self.reward_spec = Unbounded((size, 1))

    def set_opponents(self, pool: Any) -> None:
        """Play later episodes against this agent or name, or against one drawn from a list for each episode."""
        self._games.set_opponents(pool)

    def _set_seed(self, seed: int | None) -> None:
        self._seed = seed

    def _reset(self, tensordict: TensorDictBase | None = None, **kwargs: Any) -> TensorDictBase:
        asked = None if tensordict is None else tensordict.get("_reset", None)
        unfinished = (
            np.ones_like(self._finished) if asked is None else asked.reshape(-1).cpu().numpy() & ~self._finished
        )
        if asked is None or (unfinished.any() and asked.all()):
            observations, info = self._games.reset(seed=self._seed)
            self._seed, self._present = None, self._tensors(observations, info)
        elif unfinished.any():
            raise ValueError(f"row {unfinished.argmax()}: a game in progress can only be reset with all the others")
        return self._present.clone()

    def _step(self, tensordict: TensorDictBase) -> TensorDictBase:
        if not tensordict.get("_step", torch.tensor(True)).all():
            raise ValueError("the games step together; use rollout(break_when_any_done=False)")
        observations, rewards, self._finished, _, info = self._games.step(tensordict["action"].cpu().numpy())
        self._present = self._tensors(observations, info)
        outcome, ended = self._present.clone(), torch.tensor(self._finished)
        if ended.any():
            outcome["observation"][ended] = torch.from_numpy(np.stack(info["final_obs"][self._finished]))
            outcome["action_mask"][ended] = False
            outcome["action_mask"][ended, -1] = True  # `pass`, since TorchRL samples even from a last mask
            outcome["seat"][ended] = torch.from_numpy(info["final_info"]["seat"][self._finished])
        ended = ended[:, None]
        return outcome.update(
            {"reward": torch.from_numpy(rewards)[:, None], "done": ended, "terminated": ended.clone()}
        )

    def _tensors(self, observations: np.ndarray, info: dict[str, Any]) -> TensorDict:
        shown = {"observation": observations, "action_mask": info["action_mask"] != 0, "seat": info["seat"]}
        return TensorDict(shown, self.batch_size)
