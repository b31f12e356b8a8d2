"""The weights that `init` names."""

from pathlib import Path
from typing import NamedTuple

import onnx
import torch
from torch import Tensor

from cross_env.agents.names import FIRST_EXPERT, LEVELS, shipped_name
from cross_env.agents.shipped import first_expert, weights_path
from cross_env.learn.checkpoints import read_checkpoint
from cross_env.learn.config import NetworkConfig
from cross_env.learn.suit_network import SuitNetwork
from cross_env.rules.variants import Rules, make_rules


class InitialWeights(NamedTuple):
    network: NetworkConfig
    weights: dict[str, Tensor]


def initial_weights(source: str, rules: Rules) -> InitialWeights:
    """A file or folder goes before a shipped opponent of the same name."""
    name = None if Path(source).exists() else shipped_name(source)
    if name == FIRST_EXPERT:
        return _of_first_expert(make_rules(rules.variant))
    checkpoint = read_checkpoint(weights_path(name if name in LEVELS else "expert") if name else Path(source))
    return InitialWeights(checkpoint.config.network, checkpoint.part("network."))


def _of_first_expert(rules: Rules) -> InitialWeights:
    """Its file has the weights by name, but for the layers without a bias, which it has in order and transposed."""
    expert = first_expert(rules)
    network = NetworkConfig(**expert.training["config"]["network"])
    initializers = onnx.load_from_string(expert.model).graph.initializer
    stored = {item.name: torch.tensor(onnx.numpy_helper.to_array(item)) for item in initializers}
    unnamed = (
        array.T for name, array in stored.items() if name.startswith("val_") and array.shape[1:] == (network.width,)
    )
    with torch.random.fork_rng(devices=[]):
        names = SuitNetwork(expert.encoding, network.width, network.rounds).state_dict()
    weights = {name: stored[f"network.{name}"] if f"network.{name}" in stored else next(unnamed) for name in names}
    return InitialWeights(network, weights)
