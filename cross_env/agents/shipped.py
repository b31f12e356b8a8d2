"""The opponents that come with the package."""

import json
from functools import cache, partial
from pathlib import Path

import safetensors

from cross_env.agents.spec import VERSIONS, YARDSTICKS
from cross_env.agents.universal_player import MixedWeights, UniversalPlayer, stored_weights
from cross_env.rules.variants import Rules, make_rules

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds the models inside the package, and a checkout beside it.
MODELS = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parent / "models"


def weights_path(level: str, rules: Rules) -> Path:
    """A checkpoint that holds the network alone. A level may have weights of their own for a kind of game."""
    if rules.scoring != "difference":
        threes = rules.count == "fives_and_threes" and rules.draw == "none"
        return _weights_path(level, *["-threes"] * threes, f"-{rules.scoring}")
    return _weights_path(level, "-teams" if rules.teams else "-multiplayer" if rules.sides > 2 else "")


@cache
def _weights_path(level: str, *kinds: str) -> Path:
    """For the narrowest kind that it has. Where `expert` was not trained further, it has its last version's."""
    versions = (level, YARDSTICKS[-1]) if level == "expert" else (level,)
    paths = (MODELS / f"{version}{kind}.safetensors" for kind in (*kinds, "") for version in versions)
    return next(filter(Path.exists, paths))


@cache
def _read_weights(level: str, path: Path) -> MixedWeights:
    with safetensors.safe_open(path, "numpy") as file:
        arrays = {name.removeprefix("network."): file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        return stored_weights(level, arrays, json.loads(file.metadata()["training"]))


def _weights(level: str, rules: Rules) -> MixedWeights:
    return _read_weights(level, weights_path(level, rules))


def shipped_level(
    level: str, default_rules: Rules | None, seed: int | None, temperature: float, reward: str | None
) -> UniversalPlayer:
    player = UniversalPlayer(partial(_weights, level), default_rules or make_rules(), seed, temperature, reward)
    player.versions = {level: VERSIONS.get(level, level)}
    player.usual_observation = "belief"
    return player
