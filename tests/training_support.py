"""Small runs that the training tests share."""

import csv
import os
from pathlib import Path

from safetensors.numpy import load_file

TINY = {
    "steps": 2048,
    "network": {"name": "own_code:Flat"},
    "ppo": {"games": 32, "rollout_steps": 16, "minibatches": 2},
    "run": {"device": "cpu", "threads": 1, "evaluation_hands": 0},
}
SMALL = TINY | {"network": {"width": 8, "rounds": 1}}  # the default kind, which exports at once
STEPS_AN_UPDATE = 512
IN_TESTS = {**os.environ, "PYTHONPATH": str(Path(__file__).parent)}


def checkpoints(run):
    return sorted((run / "checkpoints").glob("*.safetensors"))


def weights(checkpoint):
    return {name: array.tobytes() for name, array in load_file(checkpoint).items() if name.startswith("network.")}


def final_weights(run):
    return weights(checkpoints(run)[-1])


def metrics(run):
    with (run / "metrics.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
