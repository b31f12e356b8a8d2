"""Rebuild the shipped weights from their recipes. Run it again after an interruption, and it goes on."""

import argparse
import hashlib
import os
import shutil
import tomllib
from pathlib import Path
from typing import Any

import cross_env

ROOT = Path(__file__).resolve().parents[1]
_KINDS = ("", "-multiplayer", "-fives", "-penalty")
# In order, since some train on from the weights of an earlier one.
MODELS = ["easy", "medium", *(f"expert-{version}{kind}" for version in ("v2", "v3") for kind in _KINDS)]
MODELS += ["expert", "expert-teams", "expert-threes"]


def _layers(recipe: Path) -> list[dict[str, Any]]:
    table = tomllib.loads(recipe.read_text())
    return [table, *(_layers(recipe.with_name(table["extends"])) if "extends" in table else [])]


def trained(recipe: Path, runs: Path) -> Path:
    """The folder of its finished run. A recipe that its own file names, as `init` or as an opponent, is run first."""

    def agent(name: str) -> str:
        return str(trained(recipe.with_name(name), runs)) if name.endswith(".toml") else name

    own, *bases = _layers(recipe)
    if "init" in own:
        own["init"] = agent(own["init"])
    if "names" in own.get("opponents", {}):
        own["opponents"]["names"] = [*map(agent, own["opponents"]["names"])]
    # A changed recipe gets a folder of its own, so that it never resumes the old one's run.
    folder = runs / f"{recipe.stem}-{hashlib.sha256(repr([own, bases]).encode()).hexdigest()[:8]}"
    stages = {key: own[key] for key in ("init", "opponents") if key in own}
    return cross_env.train(recipe, folder, resume="auto", **stages).parent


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
        run = trained(ROOT / "models" / "recipes" / f"{model}.toml", arguments.runs)
        weights = cross_env.export(run, run / f"{model}.safetensors")
        arguments.out.mkdir(parents=True, exist_ok=True)
        print(f"wrote {shutil.copy(weights, arguments.out)}")  # an export would not replace the shipped file


if __name__ == "__main__":
    main()
