"""Measure the package beside its peers, and print Markdown games. Run nothing else meanwhile."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.metadata import distributions
from itertools import count
from os import environ
from pathlib import Path

from measuring import ROUNDS, hardware, in_new_process, print_table, spread

from cross_env.rules.variants import VARIANTS

_PAIRS = [
    ("AEC loop", "our_aec", "PettingZoo tic-tac-toe", "tic_tac_toe"),
    ("`BatchEnv`, 1,024 games", "our_batch", "OpenSpiel `python_block_dominoes`", "open_spiel_dominoes"),
    ("`BatchEnv`, 1,024 games", "our_batch", "the same, reading its Python observer directly", "open_spiel_direct"),
    ("`BatchEnv`, 1,024 games", "our_batch", "Pgx `leduc_holdem`, jitted, 1,024 games", "pgx_leduc"),
]
_FIRST_STEP = "import cross_env; e = cross_env.env(); e.reset(); e.step(e.last()[0]['action_mask'].argmax())"


def peers() -> None:
    measured = in_new_process("workloads", "beside_peers")
    rows = []
    for path, ours, peer, theirs in _PAIRS:
        ratios = [one / other for one, other in zip(measured[ours], measured[theirs], strict=True)]
        medians = [f"{statistics.median(measured[name]):,.0f}" for name in (ours, theirs)]
        rows.append([path, medians[0], peer, medians[1], spread(ratios, ".1f", "x")])
    print("The peers play other games, so these ratios compare tools, not equal work.\n")
    print_table(["path", "steps/s", "peer", "steps/s", "ratio"], rows)


def games() -> None:
    measured = in_new_process("workloads", "every_game")
    print_table(["game", "`BatchEnv` steps/s"], [[f"`{name}`", spread(values)] for name, values in measured.items()])


def agents() -> None:
    measured = in_new_process("workloads", "every_agent")
    rows = [[f"`{name}`", spread([1000 / rate for rate in values], ".2f")] for name, values in measured.items()]
    largest = [1000 * seconds for seconds in in_new_process("workloads", "master_at_the_largest_table")]
    print_table(["agent", "ms a move"], [*rows, ["`master`, at the largest table", spread(largest)]])


def positions() -> None:
    measured = in_new_process("workloads", "every_history")
    rows = [[name, spread([1000 / rate for rate in values], ".2f")] for name, values in measured.items()]
    print_table(["`View.from_moves`", "ms"], rows)


def sampling() -> None:
    rows = []
    for game, options in {"Cross": {}, "partnership Block": {"variant": "block", "teams": True}}.items():
        measured = in_new_process("sampling", "both_ways", options)
        for way, values in measured.items():
            gains = [rate / slow for rate, slow in zip(values, measured["objects"], strict=True)]
            rows.append([game, way, spread([1e6 / rate for rate in values], ".2f"), spread(gains, ".0f", "x")])
    print_table(["64 deals for each of 64 positions", "way", "CPU microseconds a deal", "as quick as objects"], rows)


def engine() -> None:
    (times, _), (_, memory) = (in_new_process("scaling", "engine_replies", size) for size in (5_000, 100_000))
    header = ["`engine`", "median ms", "99th percentile", "MB after 1,000 requests", "after 100,000"]
    print_table(header, [["`expert`", *(f"{time:.2f}" for time in times), *(f"{size:.1f}" for size in memory)]])


def threads() -> None:
    one, two = (max(values) for values in in_new_process("workloads", "with_threads", cores=2).values())
    print_table(["16,384 games, best of five", "one thread", "two", "gain"], [
        ["steps/s", f"{one:,.0f}", f"{two:,.0f}", f"{two / one:.2f}x"]
    ])  # fmt: skip


def scaling() -> None:
    rows = []
    for work, function, sizes in (
        ("400 steps of {:,} games", "batch_of", (1024, 10_240, 102_400)),
        ("{:,} hands", "evaluation_of", (10**5, 10**6)),
    ):
        for size in sizes:
            seconds, memory = zip(*(in_new_process("scaling", function, size) for _ in range(3)), strict=True)
            rows.append([work.format(size), spread(seconds, ".2f"), f"{max(memory):.1f}"])
    print_table(["work", "seconds", "added memory, MB"], rows)
    first, *_, last = in_new_process("scaling", "long_run")
    print(f"Peak memory: {first:.1f} MB after one million steps, {last:.1f} MB after ten million.\n")


def agreement() -> None:
    rows = []
    for variant in VARIANTS:
        measured = in_new_process("exact", "agreement", variant)
        gap = max(abs(ours - theirs) for ours, theirs in measured)
        rows.append([variant, *(f"{ours:.4%}" for ours, _ in measured), f"{gap:.0e}"])
    print_table(["best response at max_pip=2", "`random`", "`heuristic`", "`expert`", "most from `nash_conv`"], rows)


def exact() -> None:
    ours, seconds, theirs, their_seconds = in_new_process("exact", "beside_openspiel", "block", 3, 2)
    print_table(["block, max_pip=3, hand_size=2", "best response", "seconds"], [
        ["`exploit`", f"{ours:.10%}", f"{seconds:.3f}"],
        ["`nash_conv`", f"{theirs:.10%}", f"{their_seconds:.0f}, {their_seconds / seconds:,.0f} times as long"],
    ])  # fmt: skip
    rows = []
    for size in (("cross", 3, 3), ("block", 4, 5)):
        win_rate, seconds, memory = in_new_process("exact", "against_a_network", *size, cores=2)
        rows.append([*map(str, size), f"{win_rate:.4%}", f"{seconds:.1f}", f"{memory:,.0f}"])
    print_table(["game", "max_pip", "hand_size", "best response", "seconds, two cores", "peak MB"], rows)


def _seconds(command: list[str], **variables: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, env={**environ, **variables}, check=True, capture_output=True)
    return time.perf_counter() - start


def startup() -> None:
    first_step = [sys.executable, "-c", _FIRST_STEP]
    show_help = [str(Path(sys.executable).with_name("cross-dominoes")), "--help"]
    with tempfile.TemporaryDirectory() as cache:
        cold = _seconds(first_step, NUMBA_CACHE_DIR=cache)
        warm = [_seconds(first_step, NUMBA_CACHE_DIR=cache) for _ in range(ROUNDS)]
    print_table(["whole process", "seconds"], [
        ["`cross-dominoes --help`", spread([_seconds(show_help) for _ in range(ROUNDS)], ".2f")],
        ["first step, warm cache", spread(warm, ".2f")],
        ["first step, compiling", f"{cold:.1f}"],
    ])  # fmt: skip


def _time_to_goal(seed: int) -> tuple[float, float]:
    """Of a doubling series of budgets, the first whose agent's whole interval lies above 60%."""
    attempts = (in_new_process("race", "ours", 2**power, seed) for power in count(17))
    return next((seconds, win_rate) for seconds, win_rate, lowest in attempts if lowest >= 0.6)


def training() -> None:
    seconds, win_rates = zip(*map(_time_to_goal, range(3)), strict=True)
    allowed = 20 * statistics.median(seconds)
    best, steps = in_new_process("race", "peer", allowed)
    print_table(["to 60% against `heuristic`", "seconds", "win rate"], [
        ["our trainer, three seeds", spread(seconds, ".1f"), spread(win_rates, ".1%")],
        [f"stock MaskablePPO, {steps:,} steps", f"stopped at {allowed:.0f}", f"{best:.1%} at best"],
    ])  # fmt: skip


def main() -> None:
    every = (peers, games, agents, positions, sampling, engine, threads, scaling, agreement, exact, startup, training)
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: all of {', '.join(parts)}")
    chosen = parser.parse_args().parts or list(parts)
    if unknown := set(chosen) - set(parts):
        parser.error(f"no part named {', '.join(sorted(unknown))}")

    libraries = ("numba", "torch", "pettingzoo", "open-spiel", "pgx", "jax", "sb3-contrib")
    installed = {package.name.replace("_", "-"): package.version for package in distributions()}
    print(hardware(), ", ".join(f"{name} {installed.get(name, 'missing')}" for name in libraries), sep="\n")
    print("One core, except for threads and start-up. Figures are medians, with the range of the rounds.\n")
    for name in chosen:
        parts[name]()


if __name__ == "__main__":
    main()
