"""Training speed on one core and on two, and its share of the CPU's arithmetic limit. Run nothing else meanwhile."""

import tempfile
import time
from concurrent.futures import Executor, ProcessPoolExecutor
from multiprocessing import get_context
from statistics import median
from typing import Any

import torch
from measuring import hardware, print_table, spread
from torch.utils.flop_counter import FlopCounterMode

import cross_env

ROUNDS = 7
UPDATES = 4


def steps_a_second(threads: int) -> float:
    """Of the default run, after its first update."""
    marks: list[tuple[int, float]] = []

    def mark(run: Any) -> bool:
        marks.append((run.steps, time.perf_counter()))
        return len(marks) <= UPDATES

    with tempfile.TemporaryDirectory() as out:
        cross_env.train(out=out, threads=threads, evaluation_hands=0, progress=False, callback=mark)
    return (marks[-1][0] - marks[0][0]) / (marks[-1][1] - marks[0][1])


def side_by_side(pool: Executor) -> float:
    """The steps a second of two unconnected runs together: the most that this machine's second core can give."""
    return sum(pool.map(steps_a_second, [1, 1]))


def operations_a_step() -> float:
    """In torch's matrix products: playing, learning and the optimizer."""
    steps: list[int] = []
    with tempfile.TemporaryDirectory() as out, FlopCounterMode(display=False) as counter:
        settings = {"steps": 1, "threads": 1, "evaluation_hands": 0}
        cross_env.train(settings, out, progress=False, callback=lambda run: steps.append(run.steps))
    return counter.get_total_flops() / steps[0]


def operations_a_second() -> float:
    """Of a large float32 product on one core, which is as near to the limit as a library comes."""
    torch.set_num_threads(1)
    matrix, start = torch.randn(1024, 1024), time.perf_counter()
    for _ in range(10):
        matrix @ matrix
    return 10 * 2 * 1024**3 / (time.perf_counter() - start)


def main() -> None:
    print(hardware(), end="\n\n")
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        side_by_side(pool)
        rounds = [
            (steps_a_second(1), steps_a_second(2), side_by_side(pool), operations_a_second()) for _ in range(ROUNDS)
        ]
    one, two, apart, limits = zip(*rounds, strict=True)
    gains = [
        spread([pair / alone for alone, pair in zip(one, pairs, strict=True)], ".2f", "x") for pairs in (two, apart)
    ]
    print_table(
        ["steps/s, one core", "two cores", "ratio", "ratio of two separate runs"], [[spread(one), spread(two), *gains]]
    )
    work, limit = operations_a_step(), median(limits)
    print(f"A step is {work / 1e3:.0f} kFLOP, and one core's limit is {limit / 1e9:.0f} GFLOP/s.")
    alone, together = work * median(one) / limit, work * median(two) / 2 / limit
    print(f"That is {alone:.0%} of the limit on one core, and {together:.0%} on two.")


if __name__ == "__main__":
    main()
