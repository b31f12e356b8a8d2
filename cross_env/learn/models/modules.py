"""A user's torch module: as a model to train, and as a player."""

import copy
from collections.abc import Mapping
from typing import Any

from torch import nn

from cross_env.agents.network_player import NeuralPlayer
from cross_env.learn.models.policies import Model
from cross_env.learn.models.suit_network import SuitNetwork
from cross_env.learn.models.torch_network import TorchNetwork, masked
from cross_env.learn.models.universal_module import UniversalModule
from cross_env.networks.network import Network
from cross_env.rules.encodings import Encoding, encoding_for
from cross_env.rules.variants import Rules, make_rules
from cross_env.util.checks import plain_name, quote
from cross_env.util.importing import OBJECT_NAME, describe, import_object


def build_own(encoding: Encoding, given: Any, name: str, options: Mapping[str, Any]) -> Model:
    """`given` is a module or a factory, where the name stands for one."""
    if OBJECT_NAME.fullmatch(name):
        given = import_object(name)
        if not (isinstance(given, type) and issubclass(given, nn.Module)):
            raise ValueError(f"the network {name} is not a subclass of torch.nn.Module")
    if given is None:
        raise ValueError(f"the network {name} was given from Python, so only its agent.onnx plays by itself")
    if isinstance(given, nn.Module) and options:
        raise ValueError(f"options would do nothing, since the network {name} is already made; give its class")
    arguments = {"observation_size": encoding.size, "num_actions": encoding.rules.num_actions, **options}
    try:
        module = copy.deepcopy(given) if isinstance(given, nn.Module) else given(**arguments)
    except Exception as error:  # the user's code can raise anything
        raise ValueError(f"cannot make the network {name} from {arguments}: {describe(error)}") from error
    if not isinstance(module, nn.Module):
        raise ValueError(f"the network {name} must make a torch.nn.Module, not {quote(module)}")
    return masked(module, encoding, f"the network {name}", needs_value=True)


def adopt(
    module: nn.Module, encoding: Encoding, name: str | None = None, training: Mapping[str, Any] | None = None
) -> Network:
    """A network from a copy of a user's module, which may be in mid-training and must stay as it is."""
    name = name or type(module).__name__
    training = training or {"algorithm": "external", "module": name}
    if type(module) is UniversalModule:  # so it plays and exports as a run's network does
        return module.weights.as_network(encoding, module.reward, name, training)
    return TorchNetwork(masked(copy.deepcopy(module), encoding, name), encoding, name, training)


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
            self._networks[rules] = adopt(module, encoding_for(rules, self._observation))
        return self._networks[rules]
