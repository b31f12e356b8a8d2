"""Any torch module as a `Network`."""

import copy
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from cross_env.networks.network import Network
from cross_env.networks.universal import ILLEGAL
from cross_env.rules.encodings import Encoding
from cross_env.util.arrays import Array

_SANE_LOGIT = 1e6


class MaskedPolicy(nn.Module):
    """Wraps a module that returns logits, or logits and values, so that no illegal move can be chosen."""

    def __init__(self, network: nn.Module, mask_type: torch.dtype = torch.int8) -> None:
        super().__init__()
        self.network, self.mask_type = network, mask_type

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, ...]:
        return self.all_outputs(observation, action_mask)[:2]

    def all_outputs(self, observation: Tensor, action_mask: Tensor) -> tuple[Any, ...]:
        """With whatever the module returns after its values, which only a loss reads."""
        legal = action_mask != 0
        outputs = self.network(observation, legal.to(self.mask_type))
        logits, *rest = (outputs,) if isinstance(outputs, Tensor) else outputs
        logits = torch.where(legal, logits.clamp(min=ILLEGAL / 2), ILLEGAL)
        return (logits, rest[0].reshape(-1), *rest[1:]) if rest and rest[0] is not None else (logits,)


def blank_inputs(encoding: Encoding, module: nn.Module) -> tuple[Tensor, Tensor]:
    masks = torch.ones(2, encoding.rules.num_actions, dtype=torch.int8, device=device_of(module))
    return torch.zeros(2, encoding.size, device=masks.device), masks


def masked(module: nn.Module, encoding: Encoding, name: str, needs_value: bool = False) -> MaskedPolicy:
    """The module, handed the type of mask that it was written for.

    It is tried on blank input, so that a mismatch is reported by name and not from deep in a run.
    """
    shape = 2, encoding.rules.num_actions
    wanted = f"observations (batch, {encoding.size}) and masks (batch, {shape[1]})"
    working, errors = [], []
    for mask_type in (torch.int8, torch.bool, torch.float32):
        policy = MaskedPolicy(module, mask_type).eval()
        try:
            with torch.no_grad():
                working.append((policy, policy(*blank_inputs(encoding, module))))
        except (RuntimeError, TypeError, IndexError, AttributeError, NotImplementedError) as error:
            errors.append(error)
    if not working:
        raise ValueError(f"{name} does not take {wanted} of {encoding.rules}: {errors[0]}")
    # `~mask` on integers raises nothing, but the huge number meant for illegal moves then lands on the legal ones.
    policy, (logits, *value) = min(working, key=lambda tried: tried[1][0].abs().max().item() > _SANE_LOGIT)
    if logits.shape != shape or [tensor.shape for tensor in value] not in ([(2,)], [(2,)] * needs_value):
        raise ValueError(f"{name} must map {wanted} to logits (batch, {shape[1]}) and values (batch,)")
    return policy


def device_of(module: nn.Module) -> torch.device:
    return next(module.parameters(), torch.empty(0)).device


class TorchNetwork(Network):
    def __init__(self, policy: MaskedPolicy, encoding: Encoding, name: str, training: Mapping[str, Any]) -> None:
        super().__init__(name, encoding, training)
        self.policy = policy.eval()

    def predict(self, observations: Array, masks: Array) -> tuple[Array, Array | None]:
        inputs = (torch.tensor(array, device=device_of(self.policy)) for array in (observations, masks))
        with torch.no_grad():
            logits, *value = (output.cpu().numpy() for output in self.policy(*inputs))
        return logits, value[0] if value else None


def adopt(
    module: nn.Module, encoding: Encoding, name: str | None = None, training: Mapping[str, Any] | None = None
) -> TorchNetwork:
    """A network from a copy of a user's module, which may be in mid-training and must stay as it is."""
    name = name or type(module).__name__
    policy = masked(copy.deepcopy(module), encoding, name)
    return TorchNetwork(policy, encoding, name, training or {"algorithm": "external", "module": name})
