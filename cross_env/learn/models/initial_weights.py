"""The weights that `init` names."""

from pathlib import Path
from typing import NamedTuple

from torch import Tensor

from cross_env.agents.names import LEVELS, shipped_name
from cross_env.agents.shipped import weights_path
from cross_env.learn.models.checkpoints import read_checkpoint
from cross_env.learn.settings.config import NetworkConfig
from cross_env.rules.variants import Rules


class InitialWeights(NamedTuple):
    network: NetworkConfig
    observation: str
    weights: dict[str, Tensor]


def initial_weights(source: str, rules: Rules) -> InitialWeights:
    """A file or folder goes before a shipped opponent of the same name."""
    name = None if Path(source).exists() else shipped_name(source)
    level = name if name in LEVELS else "expert"
    checkpoint = read_checkpoint(weights_path(level, rules) if name else Path(source))
    return InitialWeights(checkpoint.config.network, checkpoint.config.observation, checkpoint.part("network."))
