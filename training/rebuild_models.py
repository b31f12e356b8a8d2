"""Rebuild the shipped weights from their configs. Run it again after an interruption, and it goes on."""

import argparse
import hashlib
import os
from pathlib import Path

import cross_env

ROOT = Path(__file__).resolve().parents[1]
_KINDS = ("", "-multiplayer", "-fives", "-penalty")
# In order, since some train on from the weights of an earlier one.
MODELS = ("easy", "medium", *(f"{level}{kind}" for level in ("expert-v2", "expert") for kind in _KINDS))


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
        run = None
        # NAME.2.toml and so on are later stages, each of which trains on from the one before.
        for config in [ROOT / "configs" / f"{model}.toml", *sorted(ROOT.glob(f"configs/{model}.*.toml"))]:
            # A changed recipe gets a folder of its own, so that it never resumes the old one's run.
            folder = arguments.runs / f"{config.stem}-{hashlib.sha256(config.read_bytes()).hexdigest()[:8]}"
            run = cross_env.train(config, folder, resume="auto", init=run).parent
        print(f"wrote {cross_env.export(run, arguments.out / f'{model}.safetensors')}")


if __name__ == "__main__":
    main()
