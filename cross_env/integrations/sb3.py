"""Stable-Baselines3: a vector environment, our network and self-play for MaskablePPO, and its models as agents."""

from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO, RecurrentPPO
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from stable_baselines3.common.callbacks import BaseCallback

from cross_env.agents.agent import NetworkAgent, as_agent, as_player
from cross_env.agents.network_player import NetworkPlayer
from cross_env.agents.player import Player
from cross_env.envs.spaces import encoding_of
from cross_env.integrations.sb3_env import DominoVecEnv
from cross_env.integrations.sb3_file import MAX_ZIP_BYTES, read_model
from cross_env.integrations.sb3_policy import SuitPolicy, UniversalPolicy, network_of
from cross_env.integrations.sb3_recurrent import RecurrentAgent
from cross_env.learn.models.modules import adopt
from cross_env.rules.encodings import Encoding
from cross_env.util.arrays import Array
from cross_env.util.checks import error_prefix, whole_number
from cross_env.util.files import read_bytes
from cross_env.util.trust import UntrustedCode

__all__ = ["DominoVecEnv", "SelfPlay", "SuitPolicy", "UniversalPolicy", "to_agent"]


def to_agent(model: MaskablePPO | RecurrentPPO, seed: int | None = None, *, temperature: float = 0.0) -> Any:
    """A copy of the model's present policy as an agent, to play, evaluate or (unless it is recurrent) export."""
    with error_prefix("the model cannot be used as an agent"):
        name = "RecurrentPPO" if isinstance(model, RecurrentPPO) else "MaskablePPO"
        return as_agent(_player(model.policy, vars(model), name, seed, temperature))


def load_sb3_player(path: Path, seed: int | None, temperature: float, trust: bool) -> Player:
    """From a file that `MaskablePPO.save` or `RecurrentPPO.save` wrote."""
    content = read_bytes(path, "agent", MAX_ZIP_BYTES)
    try:
        saved, weights = read_model(path, content, trust)
        settings = {key: value for key, value in saved["policy_kwargs"].items() if not key.startswith("optimizer_")}
        with torch.random.fork_rng(devices=[]):
            spaces = saved["observation_space"], saved["action_space"]
            policy = saved["policy_class"](*spaces, lambda _: 0.0, **settings)
        policy.load_state_dict(weights)
    except UntrustedCode:
        raise
    except Exception as error:  # a damaged pickle can raise anything
        raise ValueError(f"{path} is damaged or is not a Stable-Baselines3 model: {str(error)[:200]!r}") from None
    with error_prefix(f"{path} cannot be used as an agent"):
        return _player(policy, saved, str(path), seed, temperature)


def _player(policy: Any, model: dict[str, Any], name: str, seed: int | None, temperature: float) -> Player:
    """`model` holds the attributes of the algorithm that trained `policy`."""
    network = None if isinstance(policy, RecurrentActorCriticPolicy) else network_of(policy)
    encoding = encoding_of(policy.observation_space, policy.action_space)
    _refuse_rescaling(model)
    if (last_seen := model.get("_last_obs")) is not None and not _shows_hands(last_seen, encoding):
        raise ValueError(f"a wrapper has changed its observations from the {encoding.name!r} encoding")
    if network is None:
        if temperature:
            raise ValueError("a recurrent policy plays its best moves, and takes no temperature")
        return as_player(RecurrentAgent(policy, encoding, name))
    training = {"algorithm": "MaskablePPO", "policy": type(policy).__name__, "steps": int(model["num_timesteps"])}
    return NetworkPlayer(adopt(network, encoding, name, training), seed, temperature)


def _refuse_rescaling(model: dict[str, Any]) -> None:
    """VecNormalize leaves the space as it was, but no encoding holds a negative number."""
    last_seen, wrapper = model.get("_last_obs"), model.get("_vec_normalize_env")
    if (wrapper is not None and wrapper.norm_obs) or (last_seen is not None and np.min(last_seen) < 0):
        raise ValueError("a wrapper has rescaled its observations; give VecNormalize norm_obs=False")
    if wrapper is None and last_seen is None and model.get("_last_original_obs") is not None:
        raise ValueError(
            "it was trained behind VecNormalize, and loading it erased whether observations were rescaled; "
            "if it had norm_obs=False, use the file that training saved, or load that with force_reset=False"
        )


def _shows_hands(observations: Array, encoding: Encoding) -> bool:
    """Whether the tiles in each are whole, in one place and as many as it says. Few changes leave that true."""
    hand, table, sizes = (observations[:, encoding.slices[field]] for field in ("hand", "table", "hand_sizes"))
    whole = np.isin([hand, table, hand + table], (0, 1)).all()
    return bool(whole and np.allclose(hand.sum(axis=1), sizes[:, 0] * encoding.rules.hand_size))


class SelfPlay(BaseCallback):
    """Makes the opponents a pool of the learner's latest snapshots, which sample their moves.

    Args:
        every: rollouts between snapshots.
        snapshots: how many the pool keeps.
        others: agents, or their names, that stay in the pool too.
    """

    def __init__(self, every: int = 4, snapshots: int = 3, others: Sequence[Any] = ()) -> None:
        super().__init__()
        self._every = whole_number("every", every, 1)
        self._snapshots: deque[NetworkAgent] = deque(maxlen=whole_number("snapshots", snapshots, 1, 1000))
        self._others = list(others) if isinstance(others, list | tuple) else [others]
        self._rollouts = 0

    def _on_rollout_start(self) -> None:
        if self._rollouts % self._every == 0:
            self._snapshots.append(to_agent(self.model, temperature=1.0))  # type: ignore[arg-type]
            self.training_env.env_method("set_opponents", [*self._snapshots, *self._others])
        self._rollouts += 1

    def _on_step(self) -> bool:
        return True
