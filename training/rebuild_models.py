"""Rebuild the shipped models from their configs. Run it again after an interruption, and it goes on."""

import argparse
import hashlib
import os
from pathlib import Path

import cross_env

ROOT = Path(__file__).resolve().parents[1]
RECIPES = {path.stem: path for level in ("easy", "medium", "expert") for path in ROOT.glob(f"configs/*-{level}.toml")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(sorted(RECIPES))}")
    parser.add_argument("--runs", type=Path, default=ROOT / "runs" / "models", help="where the run folders go")
    parser.add_argument("--out", type=Path, default=ROOT / "models", help="where the models go")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(RECIPES):
        parser.error(f"no recipe for {', '.join(sorted(unknown))}")

    os.environ["CUDA_VISIBLE_DEVICES"] = ""  # a GPU would reach other weights
    for name in arguments.names or sorted(RECIPES):
        # A changed recipe gets a folder of its own, so that it never resumes the old one's run.
        run = arguments.runs / f"{name}-{hashlib.sha256(RECIPES[name].read_bytes()).hexdigest()[:8]}"
        begun = (run / "config.toml").exists()
        agent = cross_env.train(None if begun else RECIPES[name], run, resume=begun)
        print(f"wrote {cross_env.export(agent, arguments.out / f'{name}.onnx')}")


if __name__ == "__main__":
    main()
