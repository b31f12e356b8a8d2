"""Time and peak memory as the work grows. Each function is run in a new process."""

import resource
import sys
import time

from workloads import our_batch

import cross_env


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def batch_of(games: int) -> tuple[float, float]:
    """Seconds for 400 steps of the batch, and the memory that it added."""
    our_batch(games=1)()
    before, play = peak_megabytes(), our_batch(games=games)
    start = time.perf_counter()
    for _ in range(100):
        play()
    return time.perf_counter() - start, peak_megabytes() - before


def evaluation_of(hands: int) -> tuple[float, float]:
    cross_env.evaluate("heuristic", "random", hands=2)
    before, start = peak_megabytes(), time.perf_counter()
    cross_env.evaluate("heuristic", "random", hands=hands)
    return time.perf_counter() - start, peak_megabytes() - before


def long_run() -> list[float]:
    """Peak memory after each million steps."""
    play, peaks = our_batch(), []
    for _ in range(10):
        steps = 0
        while steps < 1_000_000:
            steps += play()
        peaks.append(peak_megabytes())
    return peaks
