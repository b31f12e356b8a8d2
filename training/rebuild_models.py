"""Rebuild the shipped weights from their configs. Run it again after an interruption, and it goes on.

`expert` is trained in stages, each from the weights of the one before.
"""

import argparse
import hashlib
import os
from math import inf
from pathlib import Path
from typing import Any

import cross_env

ROOT = Path(__file__).resolve().parents[1]
# For each stage: the steps at which it is cut short, if it is, and what it changes in the level's config.
STAGES: dict[str, list[tuple[float, dict[str, Any]]]] = {
    "easy": [(inf, {})],
    "medium": [(inf, {})],
    "expert": [
        (5_017_600, {"steps": 36e6, "learning_rate": 0.006, "weight_decay": 0.03, "gae_lambda": 0.6,
                     "entropy_start": 0.09, "entropy_end": 0.04, "value_weight": 0.5}),
        (4_403_200, {"seed": 2}),
    ],
}  # fmt: skip


def train_until(until: float, config: Path, out: Path, **settings: Any) -> None:
    cross_env.train(config, out, resume="auto", callback=lambda run: run.steps < until, **settings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("levels", nargs="*", metavar="LEVEL", help=f"default: all of {', '.join(STAGES)}")
    parser.add_argument("--runs", type=Path, default=Path("runs", "models"), help="where the run folders go")
    parser.add_argument("--out", type=Path, default=ROOT / "models", help="where the weights go")
    arguments = parser.parse_args()
    if unknown := set(arguments.levels) - set(STAGES):
        parser.error(f"no recipe for {', '.join(sorted(unknown))}")

    os.environ["CUDA_VISIBLE_DEVICES"] = ""  # a GPU would reach other weights
    for level in arguments.levels or STAGES:
        config, runs = ROOT / "configs" / f"{level}.toml", list[Path]()
        recipe = hashlib.sha256(config.read_bytes())
        for until, changes in STAGES[level]:
            # A changed recipe gets a folder of its own, so that it never resumes the old one's run.
            recipe.update(repr((until, changes)).encode())
            runs.append(arguments.runs / f"{level}-{recipe.hexdigest()[:8]}")
            train_until(until, config, runs[-1], init=runs[-2] if runs[1:] else None, **changes)
        print(f"wrote {cross_env.export(runs[-1], arguments.out / f'{level}.safetensors')}")


if __name__ == "__main__":
    main()
