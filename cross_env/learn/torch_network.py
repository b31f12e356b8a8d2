"""Any torch module as a `Network`."""

import copy
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from cross_env.agents.network import Network
from cross_env.rules.encodings import Encoding
from cross_env.util.arrays import Array

ILLEGAL = -1e9  # finite, so that probabilities times log-probabilities stay numbers


class MaskedPolicy(nn.Module):
    """Wraps a module that returns logits, or logits and values, so that no illegal move can be chosen."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, ...]:
        outputs = self.network(observation, action_mask)
        logits, *rest = (outputs,) if isinstance(outputs, Tensor) else outputs
        masked = torch.where(action_mask != 0, logits.clamp(min=ILLEGAL / 2), ILLEGAL)
        return (masked, rest[0].reshape(-1)) if rest and rest[0] is not None else (masked,)


def check_policy(policy: MaskedPolicy, encoding: Encoding, name: str, needs_value: bool = False) -> None:
    """Try a policy on blank input, so that a mismatch is reported by name and not from deep in a run."""
    device = device_of(policy)
    shape = 2, encoding.rules.num_actions
    wanted = f"observations (batch, {encoding.size}) and masks (batch, {shape[1]})"
    try:
        with torch.no_grad():
            logits, *value = policy(
                torch.zeros(2, encoding.size, device=device), torch.ones(shape, dtype=torch.int8, device=device)
            )
    except (RuntimeError, TypeError, IndexError, AttributeError) as error:
        raise ValueError(f"{name} does not take {wanted} of {encoding.rules}: {error}") from None
    if logits.shape != shape or [tensor.shape for tensor in value] not in ([(2,)], [(2,)] * needs_value):
        raise ValueError(f"{name} must map {wanted} to logits (batch, {shape[1]}) and values (batch,)")


def device_of(module: nn.Module) -> torch.device:
    return next(module.parameters(), torch.empty(0)).device


class TorchNetwork(Network):
    def __init__(self, module: nn.Module, encoding: Encoding, name: str, training: Mapping[str, Any]) -> None:
        super().__init__(name, encoding, training)
        self.policy = MaskedPolicy(module).eval()

    def predict(self, observations: Array, masks: Array) -> tuple[Array, Array | None]:
        inputs = (torch.tensor(array, device=device_of(self.policy)) for array in (observations, masks))
        with torch.no_grad():
            logits, *value = (output.cpu().numpy() for output in self.policy(*inputs))
        return logits, value[0] if value else None


def adopt(module: nn.Module, encoding: Encoding) -> TorchNetwork:
    """A network from a copy of a user's module, which may be in mid-training and must stay as it is."""
    name = type(module).__name__
    return TorchNetwork(copy.deepcopy(module), encoding, name, {"algorithm": "external", "module": name})
