"""From a config to the torch module that is trained, and from that to a `Network` that plays."""

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import nn

from cross_env.agents.network_player import NetworkPlayer, NeuralPlayer
from cross_env.agents.universal_player import MixedWeights, UniversalNetwork, UniversalPlayer
from cross_env.learn.models.checkpoints import load_weights, read_checkpoint
from cross_env.learn.models.sharing import PRIVATE
from cross_env.learn.models.suit_network import SuitNetwork
from cross_env.learn.models.torch_network import MaskedPolicy, TorchNetwork, adopt, masked
from cross_env.learn.models.universal_module import UniversalModule, UniversalWeights
from cross_env.learn.settings.config import Config, is_from_python
from cross_env.learn.settings.named_code import code_in
from cross_env.networks.network import Network
from cross_env.rules.encodings import encoding_for
from cross_env.rules.variants import Rules, make_rules
from cross_env.util.arrays import Array
from cross_env.util.checks import plain_name, quote
from cross_env.util.importing import describe, import_object
from cross_env.util.trust import check_trust


def build_module(config: Config, given: Any = None) -> nn.Module:
    """`given` is a module or a factory, where the config's name stands for one."""
    network, encoding = config.network, config.encoding
    if network.built_in == "universal":
        return UniversalWeights(network.width, network.rounds, network.parts)
    if network.built_in:
        return MaskedPolicy(SuitNetwork(encoding, network.width, network.rounds))
    if not is_from_python(network.name):
        given = import_object(network.name)
        if not (isinstance(given, type) and issubclass(given, nn.Module)):
            raise ValueError(f"the network {network.name} is not a subclass of torch.nn.Module")
    if given is None:
        raise ValueError(f"the network {network.name} was given from Python, so only its agent.onnx plays by itself")
    if isinstance(given, nn.Module) and network.options:
        raise ValueError(f"options would do nothing, since the network {network.name} is already made; give its class")
    arguments = {"observation_size": encoding.size, "num_actions": encoding.rules.num_actions, **network.options}
    try:
        module = copy.deepcopy(given) if isinstance(given, nn.Module) else given(**arguments)
    except Exception as error:  # the user's code can raise anything
        raise ValueError(f"cannot make the network {network.name} from {arguments}: {describe(error)}") from error
    if not isinstance(module, nn.Module):
        raise ValueError(f"the network {network.name} must make a torch.nn.Module, not {quote(module)}")
    return masked(module, encoding, f"the network {network.name}", needs_value=True)


def own_layers(module: nn.Module) -> nn.Module:
    """The module whose weights a checkpoint names."""
    return module.network if isinstance(module, MaskedPolicy) else module


def as_network(module: nn.Module, config: Config, name: str, training: Mapping[str, Any]) -> Network:
    """It plays with a copy of the weights."""
    if isinstance(module, MaskedPolicy):
        return TorchNetwork(copy.deepcopy(module), config.encoding, name, training)
    return UniversalNetwork(_arrays(module), config.encoding, config.reward, name, training)


class ModulePlayer(NeuralPlayer):
    """Plays from a copy of a user's module. Unless that is a `universal_network`, it meets any rules."""

    def __init__(self, module: Any, observation: str | None, seed: int | None) -> None:
        super().__init__(type(module).__name__, seed, 0.0)
        named = own if isinstance(own := getattr(module, "observation", None), str) else None
        if observation and named and plain_name(observation) != plain_name(named):
            raise ValueError(f"{self.name} reads {named!r} observations, not {observation!r}")
        self._module, self._observation = copy.deepcopy(module), observation or named or "belief"
        self.rules = module.rules if isinstance(module, UniversalModule | SuitNetwork) else None
        self._networks: dict[Rules, Network] = {}

    def network(self, rules: Rules | None = None) -> Network:
        module = self._module
        rules = module.rules if isinstance(module, UniversalModule) else rules or self.rules or make_rules()
        if rules not in self._networks:
            encoding = encoding_for(rules, self._observation)
            if type(module) is UniversalModule:  # so it plays and exports as a run's network does
                arrays, training = _arrays(module.weights), {"algorithm": "external", "module": self.name}
                self._networks[rules] = UniversalNetwork(arrays, encoding, module.reward, self.name, training)
            else:
                self._networks[rules] = adopt(module, encoding)
        return self._networks[rules]


def checkpoint_player(
    path: Path, default_rules: Rules | None, seed: int | None, temperature: float, trust: bool
) -> NeuralPlayer:
    checkpoint = read_checkpoint(path)
    config, name = checkpoint.config, str(path)
    check_trust(path, code_in({"network.name": config.network.name}), trust)
    if PRIVATE in repr(config.network.options):
        raise ValueError(f"{path} was shared without the paths in its network's options; give it as init, with those")
    with torch.random.fork_rng(devices=[]):
        module = build_module(config)
    load_weights(own_layers(module), checkpoint.part("network."), path)
    if not config.mix.draws:
        return NetworkPlayer(as_network(module, config, name, checkpoint.provenance), seed, temperature)
    weights = MixedWeights(name, _arrays(module), checkpoint.provenance)
    player = UniversalPlayer(weights.for_rules, default_rules or config.rules, seed, temperature)
    player.rules = default_rules or config.rules
    return player


def _arrays(module: nn.Module) -> dict[str, Array]:
    return {name: tensor.cpu().numpy().copy() for name, tensor in module.state_dict().items()}
