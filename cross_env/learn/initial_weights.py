"""The weights that `init` names."""

from pathlib import Path
from typing import NamedTuple

from torch import Tensor

from cross_env.learn.checkpoints import read_checkpoint
from cross_env.learn.config import NetworkConfig
from cross_env.rules.variants import Rules


class InitialWeights(NamedTuple):
    network: NetworkConfig
    weights: dict[str, Tensor]


def initial_weights(source: str, rules: Rules) -> InitialWeights:
    checkpoint = read_checkpoint(Path(source))
    return InitialWeights(checkpoint.config.network, checkpoint.part("network."))
