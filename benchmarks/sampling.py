"""Sampling deals for a search: in a batch, beside a Python object for each deal."""

import time
from collections.abc import Callable
from typing import Any

from measuring import rates

import cross_env

POSITIONS, DEALS = 64, 64


def both_ways(options: dict[str, Any]) -> dict[str, list[float]]:
    """Deals a CPU second. Each way starts from positions in mid-hand, and ends with a batch that can be stepped."""
    batch = cross_env.BatchEnv(num_envs=POSITIONS, seed=0, **options)
    batch.reset()
    for _ in range(4):
        batch.step(batch.ask("heuristic"))
    views = [batch.game(row).view() for row in range(POSITIONS)]
    fixed = cross_env.BatchEnv(num_envs=POSITIONS * DEALS, autoreset=False, skip_forced=False, **options)

    def by_objects() -> int:
        return len(fixed.reset(games=[view.sample(seed) for view in views for seed in range(DEALS)]).seat)

    def in_a_batch(belief: str | None) -> Callable[[], int]:
        return lambda: batch.sample(DEALS, seed=0, belief=belief).num_envs

    ways = {"objects": by_objects, "counting": in_a_batch(None), "belief": in_a_batch("expert")}
    return rates(ways, seconds=0.25, rounds=3, clock=time.process_time)
