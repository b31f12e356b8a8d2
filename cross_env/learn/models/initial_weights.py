"""The weights that `init` names."""

from pathlib import Path
from typing import NamedTuple

import onnx
import torch
from torch import Tensor

from cross_env.agents.names import FIRST_EXPERT, LEVELS, shipped_name
from cross_env.agents.shipped import first_expert, weights_path
from cross_env.learn.models.checkpoints import read_checkpoint
from cross_env.learn.models.suit_network import SuitNetwork
from cross_env.learn.settings.config import NetworkConfig
from cross_env.networks.suit import suit_weights
from cross_env.rules.variants import Rules, make_rules


class InitialWeights(NamedTuple):
    network: NetworkConfig
    observation: str
    weights: dict[str, Tensor]


def initial_weights(source: str, rules: Rules) -> InitialWeights:
    """A file or folder goes before a shipped opponent of the same name."""
    name = None if Path(source).exists() else shipped_name(source)
    if name == FIRST_EXPERT:
        return _of_first_expert(make_rules(rules.variant))
    level = name if name in LEVELS else "expert"
    checkpoint = read_checkpoint(weights_path(level, rules) if name else Path(source))
    return InitialWeights(checkpoint.config.network, checkpoint.config.observation, checkpoint.part("network."))


def _of_first_expert(rules: Rules) -> InitialWeights:
    expert = first_expert(rules)
    network, stored = (
        NetworkConfig(**expert.training["config"]["network"]),
        suit_weights(onnx.load_from_string(expert.model)),
    )
    assert stored is not None
    with torch.random.fork_rng(devices=[]):
        names = SuitNetwork(expert.encoding, network.width, network.rounds).state_dict()
    return InitialWeights(network, expert.encoding.name, {name: torch.tensor(stored[name]) for name in names})
