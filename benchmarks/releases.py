"""Training and one move of `expert`, beside another installation. Run nothing else meanwhile.

The two take turns. This installation judges both sides' agents, on the same deals.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean

from measuring import ROUNDS, hardware, print_table, spread

import cross_env

HANDS = 100_000
_ONE_MOVE = """
import time, cross_env
expert, heuristic, views = cross_env.load_agent("expert"), cross_env.load_agent("heuristic", seed=0), []
for seed in range(100):
    game = cross_env.Game(seed=seed)
    while not game.over:
        views += [game.view()] * (len(game.legal_moves()) > 1)
        game.play(heuristic.act(game.view()))
expert.act(views[0])
start = time.perf_counter()
[*map(expert.act, views)]
print(1000 * (time.perf_counter() - start) / len(views))
"""


def run(python: str, *arguments: str) -> str:
    return subprocess.run([python, "-P", *arguments], check=True, capture_output=True, text=True).stdout


def train(python: str, seed: int, flags: list[str]) -> tuple[float, float, str]:
    """The seconds of the whole command, and its agent's win rate against `heuristic`, also with the interval."""
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        run(python, "-m", "cross_env", "train", "--seed", str(seed), "--out", out, *flags)
        seconds = time.perf_counter() - start
        (result,) = cross_env.evaluate(max(Path(out).glob("checkpoints/*")), "heuristic", HANDS, seed=1000 + seed)
    return seconds, result.win_rate, "{:.1%} ({:.1%} to {:.1%})".format(result.win_rate, *result.ci95)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Any other flags go to `cross-dominoes train`.")
    parser.add_argument("python", help="the other installation's Python")
    parser.add_argument("--seeds", type=int, nargs="*", default=[101, 102, 103])
    arguments, flags = parser.parse_known_args()
    sides = {"other": arguments.python, "this": sys.executable}
    print(hardware(), end="\n\n")
    other, this = zip(
        *([float(run(python, "-c", _ONE_MOVE)) for python in sides.values()] for _ in range(ROUNDS)), strict=True
    )
    ratios = [theirs / ours for theirs, ours in zip(other, this, strict=True)]
    print_table(
        ["ms a move, other", "this", "ratio"], [[spread(other, ".3f"), spread(this, ".3f"), spread(ratios, ".2f", "x")]]
    )
    for python in sides.values() if arguments.seeds else ():  # to fill their caches
        with tempfile.TemporaryDirectory() as out:
            run(python, "-m", "cross_env", "train", "--out", out, "--steps", "1")
    runs = {(side, seed): train(python, seed, flags) for seed in arguments.seeds for side, python in sides.items()}
    rows = [[side, str(seed), f"{seconds:.1f}", won] for (side, seed), (seconds, _, won) in runs.items()]
    for side in sides if runs else ():
        seconds, rates, _ = zip(*(runs[side, seed] for seed in arguments.seeds), strict=True)
        rows.append([side, "mean", f"{mean(seconds):.1f}", f"{mean(rates):.2%}"])
    print_table(["installation", "seed", "seconds", "won against `heuristic`"], rows)


if __name__ == "__main__":
    main()
