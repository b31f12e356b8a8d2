"""Training time to 60% against `heuristic`: our trainer, and stock MaskablePPO on our Gymnasium environment."""

import tempfile
import time
from typing import Any

import gymnasium
import numpy as np
from sb3_contrib import MaskablePPO

import cross_env

HANDS = 20_000
_PEER_CHECKS = 10


def ours(steps: int, seed: int, hands: int = HANDS) -> tuple[float, float, float]:
    """Seconds for a whole first call of `train` (set-up, logs and export too), the win rate, and its lower bound."""
    cross_env.evaluate("heuristic", "random", 2)  # neither side's clock includes compiling the engine
    cross_env.BatchEnv().reset()
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        agent = cross_env.train(out=folder, steps=steps, seed=seed, progress=False)
        seconds = time.perf_counter() - start
        (result,) = cross_env.evaluate(agent, "heuristic", hands, seed=1000 + seed)
    return seconds, result.win_rate, result.ci95[0]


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
    best = spent = 0.0
    for check in range(1, _PEER_CHECKS + 1):
        while spent < seconds * check / _PEER_CHECKS:
            start = time.perf_counter()
            model.learn(model.n_steps, reset_num_timesteps=False)
            spent += time.perf_counter() - start
        best = max(best, cross_env.evaluate(_Player(model), "heuristic", HANDS, seed=1000)[0].win_rate)
    return best, model.num_timesteps
