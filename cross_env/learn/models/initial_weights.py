"""The weights that `init` names."""

from collections.abc import Mapping
from typing import NamedTuple

from torch import Tensor, nn

from cross_env.agents.shipped import weights_path
from cross_env.agents.spec import parse_agent
from cross_env.learn.models.checkpoints import load_weights, read_checkpoint
from cross_env.learn.settings.config import NetworkConfig
from cross_env.networks.universal import part_shapes, parts_of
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


def load_initial_weights(network: nn.Module, weights: Mapping[str, Tensor], source: object) -> None:
    """A part that the weights lack starts anew, and one that the network lacks is left out."""
    own = network.state_dict()
    theirs, ours = part_shapes(parts_of(weights), 1), part_shapes(parts_of(own), 1)
    kept = {name: tensor for name, tensor in weights.items() if name in ours or name not in theirs}
    load_weights(network, {name: own[name] for name in ours} | kept, source)
