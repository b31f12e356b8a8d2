"""Training speed on one core and on two. Run nothing else meanwhile."""

import tempfile
import time
from concurrent.futures import Executor, ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

from measuring import hardware, print_table, spread

import cross_env

ROUNDS = 7
UPDATES = 8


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


def main() -> None:
    print(hardware(), end="\n\n")
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        side_by_side(pool)
        rounds = [(steps_a_second(1), steps_a_second(2), side_by_side(pool)) for _ in range(ROUNDS)]
    one, two, apart = zip(*rounds, strict=True)
    gains = [
        spread([pair / alone for alone, pair in zip(one, pairs, strict=True)], ".2f", "x") for pairs in (two, apart)
    ]
    print_table(
        ["steps/s, one core", "two cores", "ratio", "ratio of two separate runs"], [[spread(one), spread(two), *gains]]
    )


if __name__ == "__main__":
    main()
