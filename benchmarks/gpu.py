"""Training on this machine's GPU, beside its CPU: the default run, and the steps a second at several sizes."""

import sys
import tempfile
import time
from typing import Any

import torch
from measuring import hardware, print_table

import cross_env

SECONDS = 4  # for each size on each device, after its first updates
SIZES: dict[str, dict[str, Any]] = {
    "1,024 games": {"games": 1024},
    "8,192 games": {"games": 8192},
    "8,192 games, bfloat16": {"games": 8192, "precision": "bfloat16"},
    "8,192 games, `expert`'s size": {"games": 8192, "width": 48, "rounds": 3, "observation": "events"},
}


def default_run(device: str) -> list[str]:
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        agent = cross_env.train(out=out, device=device, progress=False)
        seconds = time.perf_counter() - start
        (result,) = cross_env.evaluate(agent, "heuristic", 20_000)
    return [device, f"{seconds:.1f}", "{:.1%} ({:.1%} to {:.1%})".format(result.win_rate, *result.ci95)]


def steps_a_second(device: str, settings: dict[str, Any]) -> str:
    marks: list[tuple[int, float]] = []

    def mark(run: Any) -> bool:
        marks.append((run.steps, time.perf_counter()))
        return len(marks) < 3 or marks[-1][1] < marks[1][1] + SECONDS

    with tempfile.TemporaryDirectory() as out:
        fixed = {"version": 4, "steps": 10**12, "evaluation_hands": 0, "checkpoint_seconds": 1e9}
        cross_env.train(fixed | settings, out, device=device, progress=False, callback=mark)
    return f"{(marks[-1][0] - marks[1][0]) / (marks[-1][1] - marks[1][1]):,.0f}"


def main(device: str = "cuda") -> None:
    print(f"{hardware()}, {torch.cuda.get_device_name() if device == 'cuda' else device}\n")
    cross_env.evaluate("easy", "heuristic", 2)  # so that no clock includes compiling the engine
    print_table(["the default run on", "seconds", "won against `heuristic`"], [default_run(device), default_run("cpu")])
    rows = [[name, *(steps_a_second(on, settings) for on in (device, "cpu"))] for name, settings in SIZES.items()]
    print_table(["steps a second", device, "cpu"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
