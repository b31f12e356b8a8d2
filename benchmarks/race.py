"""Training time to 60% against `heuristic`: our trainer, and stock MaskablePPO on our Gymnasium environment."""

import tempfile
import time
from typing import Any

import gymnasium
import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback

import cross_env

GOAL = 0.6
HANDS = 20_000
_PEER_CHECKS = 10


def ours(seed: int) -> tuple[float, float]:
    """The first of a doubling series of budgets whose interval clears the goal: its seconds, and its win rate.

    The seconds are those of the whole call: setting up, training, logs, checkpoints and export.
    """
    cross_env.BatchEnv().reset()
    steps = 2**16
    while True:
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            agent = cross_env.train(out=folder, steps=steps, seed=seed, progress=False)
            seconds = time.perf_counter() - start
            (result,) = cross_env.evaluate(agent, "heuristic", HANDS, seed=1000 + seed)
        if result.ci95[0] >= GOAL:
            return seconds, result.win_rate
        steps *= 2


class _Deadline(BaseCallback):
    def __init__(self, seconds: float) -> None:
        super().__init__()
        self._end = time.perf_counter() + seconds

    def _on_step(self) -> bool:
        return time.perf_counter() < self._end


class _Player:
    def __init__(self, model: MaskablePPO) -> None:
        self._model = model

    def act(self, view: cross_env.View) -> int:
        return int(self.act_batch(view.observation(), view.action_mask()))

    def act_batch(self, observations: np.ndarray, masks: np.ndarray) -> Any:
        return self._model.predict(observations, action_masks=masks, deterministic=True)[0]


def peer(seconds: float) -> tuple[float, int]:
    """The best win rate at ten checks during `seconds` of training, and the steps made. Checks are not timed."""
    model = MaskablePPO("MlpPolicy", gymnasium.make("cross_env:CrossDominoes-v0", opponent="heuristic"), seed=0)
    best = 0.0
    for _ in range(_PEER_CHECKS):
        model.learn(10**12, _Deadline(seconds / _PEER_CHECKS), reset_num_timesteps=False)
        best = max(best, cross_env.evaluate(_Player(model), "heuristic", HANDS, seed=1000)[0].win_rate)
    return best, model.num_timesteps
