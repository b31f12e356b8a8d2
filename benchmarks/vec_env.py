"""Steps per second of the Stable-Baselines3 VecEnv, beside DummyVecEnv over the single environment."""

import argparse
import platform
import statistics
from collections.abc import Callable

import gymnasium
import numpy as np
from measuring import ROUNDS, rates
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv

from cross_env.integrations.sb3 import DominoVecEnv


def random_play(env: VecEnv) -> Callable[[], int]:
    """Masks are fetched as MaskablePPO fetches them, and a random legal move is played in each game."""
    random = np.random.default_rng(0)
    env.seed(0)
    env.reset()

    def play() -> int:
        masks = get_action_masks(env)
        env.step((masks * (1 + random.random(masks.shape))).argmax(axis=1))
        return env.num_envs

    return play


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=256)
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    parser.add_argument("--seconds", type=float, default=1.0, help="for each side in each round")
    arguments = parser.parse_args()

    envs: dict[str, VecEnv] = {
        "DominoVecEnv": DominoVecEnv(arguments.games),
        "DummyVecEnv": DummyVecEnv([lambda: gymnasium.make("cross_env:CrossDominoes-v0")] * arguments.games),
    }
    measured = rates({name: random_play(env) for name, env in envs.items()}, arguments.seconds, arguments.rounds)

    print(
        f"{arguments.games} games of Cross against heuristic, {platform.machine()}, Python {platform.python_version()}"
    )
    for name, values in measured.items():
        print(f"{name:<14}{statistics.median(values):>10,.0f} steps/s")
    ratios = [ours / theirs for ours, theirs in zip(*measured.values(), strict=True)]
    print(
        f"ratio {statistics.median(ratios):.1f} (from {min(ratios):.1f} to {max(ratios):.1f} in {len(ratios)} rounds)"
    )


if __name__ == "__main__":
    main()
