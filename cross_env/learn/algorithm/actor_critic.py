"""The network that will play, and those that only help to train it."""

import copy

import torch
from torch import Tensor, nn

from cross_env.learn.models.modules import own_layers
from cross_env.learn.models.universal_module import UniversalWeights
from cross_env.learn.settings.config import Config


def frozen_copy(module: nn.Module) -> nn.Module:
    return copy.deepcopy(module).eval().requires_grad_(False)


class ActorCritic:
    """The critic sees every hand, so it shares no weights with the actor. The magnet is a slow average of the actor."""

    def __init__(self, config: Config, actor: nn.Module, device: torch.device) -> None:
        self.actor, self._magnet_rate = actor.to(device), config.ppo.magnet_rate
        self.magnet = frozen_copy(actor) if config.ppo.magnet else None
        size = config.network.width, config.network.rounds
        self.critic = UniversalWeights(*size).to(device) if config.ppo.critic == "full" else None

    def by_prefix(self) -> dict[str, nn.Module]:
        """As a checkpoint names them."""
        modules = {"network.": self.actor, "magnet.": self.magnet, "critic.": self.critic}
        return {prefix: own_layers(module) for prefix, module in modules.items() if module is not None}

    def trained(self) -> dict[str, Tensor]:
        weights: dict[str, Tensor] = dict(own_layers(self.actor).named_parameters())
        if not any(tensor.requires_grad for tensor in weights.values()):
            raise ValueError("the network has no weights to train")
        if self.critic is not None:
            weights.update(self.critic.named_parameters(".critic"))  # no name in a user's network starts with a dot
        return {name: tensor for name, tensor in weights.items() if tensor.requires_grad}

    def start_like_actor(self) -> None:
        for module in (self.magnet, self.critic):
            if isinstance(module, type(self.actor)):
                module.load_state_dict(self.actor.state_dict(), strict=False)  # a critic has no reader

    def move_magnet(self) -> None:
        if self.magnet is not None:
            for average, weights in zip(self.magnet.parameters(), self.actor.parameters(), strict=True):
                average.lerp_(weights.detach(), self._magnet_rate)
            for kept, buffer in zip(self.magnet.buffers(), self.actor.buffers(), strict=True):
                kept.copy_(buffer)
