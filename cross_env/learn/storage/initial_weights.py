"""The weights that `init` names."""

from typing import NamedTuple

from cross_env.agents.shipped import weights_path
from cross_env.agents.spec import parse_agent
from cross_env.learn.settings.config import NetworkConfig
from cross_env.learn.storage.checkpoints import read_checkpoint
from cross_env.networks.universal import Tensor
from cross_env.rules.variants import Rules


class InitialWeights(NamedTuple):
    network: NetworkConfig
    observation: str
    weights: dict[str, Tensor]


def initial_weights(source: str, rules: Rules) -> InitialWeights:
    spec = parse_agent(source)
    if spec.kind not in ("path", "level", "master"):
        raise ValueError(f"{spec.name} has no weights to start from; init takes a level, a run or a checkpoint")
    checkpoint = read_checkpoint(spec.path or weights_path(spec.target, rules))
    return InitialWeights(checkpoint.config.network, checkpoint.config.observation, checkpoint.part("network."))
