"""PufferLib's trainer on our vector environment. It trains against `heuristic` itself, which our recipe never meets."""

import configparser
import io
import os
import tempfile
import time
from ast import literal_eval
from contextlib import chdir, redirect_stdout, suppress
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from gymnasium.spaces import Box, flatdim
from torch import Tensor, nn

import cross_env
from cross_env.integrations.networks import suit_network

# Importing PufferLib leaves a link in the current folder.
with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
    import pufferlib
    from pufferlib.pufferl import PuffeRL

# The best of those tried: see docs/performance.md. The rest are PufferLib's own defaults.
TUNED: dict[str, Any] = {
    **{"network": "suit", "width": 32, "layers": 2, "games": 256, "bptt_horizon": 32, "minibatch_size": 512},
    **{"optimizer": "adam", "learning_rate": 0.008, "adam_beta1": 0.9, "adam_eps": 1e-5, "prio_alpha": 0},
    **{"gamma": 1.0, "gae_lambda": 0.6, "ent_coef": 0.04, "vf_coef": 1, "vf_clip_coef": 10},
}


class Dominoes(pufferlib.PufferEnv):
    """PufferLib has no action masks, so the mask follows the observation."""

    def __init__(self, games: int) -> None:
        self._games = gymnasium.make_vec("cross_env:CrossDominoes-v0", games, opponent="heuristic")
        self.num_agents, self.single_action_space = games, self._games.single_action_space
        self.sizes = flatdim(self._games.single_observation_space), flatdim(self.single_action_space)
        self.single_observation_space = Box(0, np.inf, (sum(self.sizes),))
        super().__init__()

    def reset(self, seed: int | None = None) -> tuple[np.ndarray, list[Any]]:
        observations, info = self._games.reset(seed=seed)
        return np.concatenate([observations, info["action_mask"]], axis=1, out=self.observations), []

    def step(self, actions: np.ndarray) -> tuple[Any, ...]:
        observations, self.rewards[:], self.terminals[:], _, info = self._games.step(actions)
        np.concatenate([observations, info["action_mask"]], axis=1, out=self.observations)
        return self.observations, self.rewards, self.terminals, self.truncations, []


class Flat(nn.Module):
    """Like PufferLib's default policy, with a choice of depth."""

    def __init__(self, sizes: tuple[int, int], width: int, layers: int) -> None:
        super().__init__()
        linears = [nn.Linear(inputs, width) for inputs in (sum(sizes), *[width] * (layers - 1))]
        self.body = nn.Sequential(*(layer for linear in linears for layer in (linear, nn.GELU())))
        self.policy = pufferlib.pytorch.layer_init(nn.Linear(width, sizes[1]), std=0.01)
        self.value = nn.Linear(width, 1)

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.body(torch.cat([observation, action_mask.float()], dim=1))
        return self.policy(hidden), self.value(hidden)


class Masked(nn.Module):
    def __init__(self, network: nn.Module, sizes: tuple[int, int]) -> None:
        super().__init__()
        self.network, self._sizes = network, sizes

    def forward(self, joined: Tensor, _state: object = None) -> tuple[Tensor, Tensor]:
        observation, action_mask = joined.split(self._sizes, dim=1)
        logits, values = self.network(observation, action_mask)
        return logits.masked_fill(action_mask == 0, -1e9), values

    forward_eval = forward


def _defaults() -> dict[str, Any]:
    stock = configparser.ConfigParser()
    stock.read(Path(pufferlib.__file__).parent / "config" / "default.ini")
    settings: dict[str, Any] = dict(stock["train"])
    for key, text in settings.items():
        with suppress(ValueError, SyntaxError):
            settings[key] = literal_eval(text)
    return settings


def train(steps: int, seed: int, network: str, width: int, layers: int, games: int, **settings: Any) -> nn.Module:
    """`network` is "flat", or "suit" for ours. `settings` replace those of PufferLib's `default.ini`."""
    torch.manual_seed(seed)
    env = Dominoes(games)
    module = suit_network(width=width, rounds=layers) if network == "suit" else Flat(env.sizes, width, layers)
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        run = {"env": "cross", "device": "cpu", "use_rnn": False, "data_dir": folder, "seed": seed}
        trainer = PuffeRL(_defaults() | run | settings | {"total_timesteps": steps}, env, Masked(module, env.sizes))
        trainer.print_dashboard = lambda: None
        try:
            while trainer.epoch < trainer.total_epochs:
                trainer.evaluate()
                trainer.train()
        finally:
            trainer.utilization.stop()
    return module


def attempt(steps: int, seed: int, hands: int) -> tuple[float, float, float]:
    """As `race.ours`, but its seconds count the training alone."""
    torch.set_num_threads(len(os.sched_getaffinity(0)))
    Dominoes(1).reset(seed)  # compiles the engine
    start = time.perf_counter()
    module = train(steps, seed, **TUNED)
    seconds = time.perf_counter() - start
    torch.set_num_threads(1)
    (result,) = cross_env.evaluate(module, "heuristic", hands, seed=1000 + seed)
    return seconds, result.win_rate, result.ci95[0]
