"""Rebuild the shipped weights from their configs. Run it again after an interruption, and it goes on."""

import argparse
import hashlib
import os
import tomllib
from pathlib import Path

import cross_env

ROOT = Path(__file__).resolve().parents[1]
_KINDS = ("", "-multiplayer", "-fives", "-penalty")
# In order, since some train on from the weights of an earlier one.
MODELS = ("easy", "medium", *(f"{level}{kind}" for level in ("expert-v2", "expert") for kind in _KINDS))


def trained(recipe: Path, runs: Path) -> Path:
    """The folder of its finished run. A recipe that it names, as `init` or as an opponent, is run first."""

    def agent(name: str) -> str:
        return str(trained(recipe.with_name(name), runs)) if name.endswith(".toml") else name

    config = tomllib.loads(recipe.read_text())
    if "init" in config:
        config["init"] = agent(config["init"])
    if "opponents" in config:
        config["opponents"]["names"] = [*map(agent, config["opponents"]["names"])]
    # A changed recipe gets a folder of its own, so that it never resumes the old one's run.
    folder = runs / f"{recipe.stem}-{hashlib.sha256(repr(config).encode()).hexdigest()[:8]}"
    return cross_env.train(config, folder, resume="auto").parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"default: all of {', '.join(MODELS)}")
    parser.add_argument("--runs", type=Path, default=Path("runs", "models"), help="where the run folders go")
    parser.add_argument("--out", type=Path, default=ROOT / "models", help="where the weights go")
    arguments = parser.parse_args()
    if unknown := set(arguments.models) - set(MODELS):
        parser.error(f"no recipe for {', '.join(sorted(unknown))}")

    os.environ["CUDA_VISIBLE_DEVICES"] = ""  # a GPU would reach other weights
    for model in arguments.models or MODELS:
        run = trained(ROOT / "configs" / f"{model}.toml", arguments.runs)
        print(f"wrote {cross_env.export(run, arguments.out / f'{model}.safetensors')}")


if __name__ == "__main__":
    main()
