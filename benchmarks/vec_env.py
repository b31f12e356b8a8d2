"""Steps per second of the Stable-Baselines3 VecEnv, beside DummyVecEnv over the single environment."""

import argparse
import platform
import statistics
import time

import gymnasium
import numpy as np
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv

from cross_env.integrations.sb3 import DominoVecEnv


def steps_per_second(env: VecEnv, seconds: float) -> float:
    """Masks are fetched as MaskablePPO fetches them, and a random legal move is played in each game."""
    random, steps, start = np.random.default_rng(0), 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        masks = get_action_masks(env)
        env.step((masks * (1 + random.random(masks.shape))).argmax(axis=1))
        steps += env.num_envs
    return steps / elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=256)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=1.0, help="for each side in each round")
    arguments = parser.parse_args()

    envs: dict[str, VecEnv] = {
        "DominoVecEnv": DominoVecEnv(arguments.games),
        "DummyVecEnv": DummyVecEnv([lambda: gymnasium.make("cross_env:CrossDominoes-v0")] * arguments.games),
    }
    for env in envs.values():
        env.seed(0)
        env.reset()
        steps_per_second(env, 0.2)
    rounds = [[steps_per_second(env, arguments.seconds) for env in envs.values()] for _ in range(arguments.rounds)]

    print(
        f"{arguments.games} games of Cross against heuristic, {platform.machine()}, Python {platform.python_version()}"
    )
    for name, rates in zip(envs, zip(*rounds, strict=True), strict=True):
        print(f"{name:<14}{statistics.median(rates):>10,.0f} steps/s")
    ratios = [ours / theirs for ours, theirs in rounds]
    print(
        f"ratio {statistics.median(ratios):.1f} (from {min(ratios):.1f} to {max(ratios):.1f} in {len(ratios)} rounds)"
    )


if __name__ == "__main__":
    main()
