"""Measure this checkout beside an earlier commit, in turns. Run nothing else meanwhile."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from measuring import hardware, print_table, rates, spread

ROOT = Path(__file__).resolve().parents[1]
_SERVE = (
    "import os, sys, time, workloads\n"
    "if hasattr(os, 'sched_setaffinity'): os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n"
    "play = getattr(workloads, sys.argv[1])()\n"
    "for _ in sys.stdin:\n"
    "    end, steps = time.perf_counter() + 0.02, 0\n"
    "    while time.perf_counter() < end: steps += play()\n"
    "    print(steps, flush=True)"
)


def _environment(tree: Path) -> dict[str, str]:
    variables = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    return {**variables, "PYTHONPATH": os.pathsep.join([str(tree), str(ROOT / "benchmarks")])}


@contextmanager
def _served(tree: Path, workload: str) -> Iterator[Callable[[], int]]:
    """A workload that runs in a process of its own, on the package in `tree`."""
    command, pipe = [sys.executable, "-c", _SERVE, workload], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, cwd=tree, env=_environment(tree)) as process:

        def play() -> int:
            assert process.stdin and process.stdout
            print(file=process.stdin, flush=True)
            return int(process.stdout.readline())

        yield play


def engine(trees: dict[str, Path]) -> None:
    rows = []
    for title, workload in (("`BatchEnv`", "our_batch"), ("AEC loop", "our_aec")):
        with ExitStack() as stack:
            served = {name: stack.enter_context(_served(tree, workload)) for name, tree in trees.items()}
            then, now = rates(served, 0.05, 101).values()
        ratios = [one / other for one, other in zip(now, then, strict=True)]
        rows.append([title, spread(then), spread(now), spread(ratios, ".2f", "x")])
    print_table(["steps/s", *trees, "ratio"], rows)


def _train(tree: Path, out: Path, *flags: str) -> float:
    """The seconds of the whole command."""
    command, start = [sys.executable, "-m", "cross_env", "train", "--out", str(out), *flags], time.perf_counter()
    subprocess.run(command, cwd=tree, env=_environment(tree), check=True, capture_output=True)
    return time.perf_counter() - start


def training(trees: dict[str, Path]) -> None:
    import cross_env

    rows = []
    with tempfile.TemporaryDirectory() as runs:
        for name, tree in trees.items():
            _train(tree, Path(runs, name), "--steps", "1")  # warms the caches
        for seed in map(str, range(3)):
            seconds, wins = [], []
            for name, tree in trees.items():
                seconds.append(_train(tree, run := Path(runs, f"{name}-{seed}"), "--seed", seed))
                (result,) = cross_env.evaluate(run, "heuristic", 100_000, seed=2026)
                wins.append("{:.1f} ({:.1f} to {:.1f})".format(*(100 * x for x in (result.win_rate, *result.ci95))))
            rows.append([seed, *(f"{one:.0f}" for one in seconds), f"{seconds[0] / seconds[1]:.2f}x", *wins])
    print_table(["seed", *(f"seconds, {name}" for name in trees), "ratio", *(f"% won, {name}" for name in trees)], rows)


def main() -> None:
    parts = {part.__name__: part for part in (engine, training)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("part", choices=parts)
    arguments = parser.parse_args()
    found = subprocess.run(["git", "rev-parse", arguments.commit], cwd=ROOT, capture_output=True, text=True, check=True)
    earlier = Path(tempfile.gettempdir(), f"cross-dominoes-{found.stdout.strip()}")  # kept, for its compiled engine
    if not earlier.exists():
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, earlier], check=True)
        subprocess.run(["git", "checkout", "--quiet", found.stdout.strip()], cwd=earlier, check=True)
    print(hardware(), end="\n\n")
    parts[arguments.part]({arguments.commit: earlier, "now": ROOT})


if __name__ == "__main__":
    main()
