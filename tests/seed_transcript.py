"""Prints what one seed gives in every game, for `.ci/platforms` to compare. It needs no torch and no test library."""

import hashlib

import numpy as np

import cross_env
from cross_env.rules.variants import VARIANTS


def steps(variant):
    batch, rng = cross_env.BatchEnv(variant, 16, seed=1, observation="events"), np.random.default_rng(0)
    step = batch.reset()
    for _ in range(300):
        yield from step
        step = batch.step((rng.random(step.action_mask.shape) * step.action_mask).argmax(axis=1))


def hands(variant, name):
    agent = cross_env.load_agent(name, seed=1)
    for seed in range(3):
        game = cross_env.Game(variant, seed=seed)
        while not game.over:
            game.play(agent.act(game.view()))
        yield repr(game.record()).encode()


if __name__ == "__main__":
    for variant in VARIANTS:
        results = {"steps": steps(variant)} | {name: hands(variant, name) for name in ("random", "heuristic", "expert")}
        for name, parts in results.items():
            print(variant, name, hashlib.sha256(b"".join(map(bytes, parts))).hexdigest()[:16])
