"""Muon for weight matrices and Adam for the rest. Muon learns much more from each sample in this small setting."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


def _orthogonalise(matrix: Tensor) -> Tensor:
    """Push every singular value toward 1. torch's own Muon does this in bfloat16, which most CPUs emulate slowly."""
    tall = matrix.shape[0] > matrix.shape[1]
    wide = (matrix.T if tall else matrix) / (matrix.norm() + 1e-9)
    linear, cubic, quintic = _NEWTON_SCHULZ
    for _ in range(5):
        gram = wide @ wide.T
        wide = torch.addmm(wide, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), wide, beta=linear)
    return wide.T if tall else wide


class Optimizer:
    def __init__(self, network: nn.Module, kind: str) -> None:
        trained = {name: weights for name, weights in network.named_parameters() if weights.requires_grad}
        if not trained:
            raise ValueError("the network has no weights to train")
        self._matrices = {
            name: weights
            for name, weights in trained.items()
            if kind == "muon" and weights.ndim == 2 and min(weights.shape) > 1
        }
        self._momenta = {name: torch.zeros_like(weights) for name, weights in self._matrices.items()}
        others = [weights for name, weights in trained.items() if name not in self._matrices]
        self._adam = torch.optim.Adam([{"params": others}], foreach=True)

    @torch.no_grad()
    def step(self, learning_rate: float, weight_decay: float) -> None:
        self._adam.param_groups[0]["lr"] = learning_rate
        self._adam.step()
        for name, weights in self._matrices.items():
            if weights.grad is not None:
                momentum = self._momenta[name].lerp_(weights.grad, 1 - _MOMENTUM)
                # The factor makes a step about as large as Adam's, so that one learning rate serves both.
                size = learning_rate * 0.2 * max(weights.shape) ** 0.5
                weights.mul_(1 - learning_rate * weight_decay)
                weights.sub_(_orthogonalise(weights.grad.lerp(momentum, _MOMENTUM)), alpha=size)

    def state(self) -> dict[str, Tensor]:
        adam = self._adam.state_dict()["state"]
        return {
            **{f"muon.{name}": momentum for name, momentum in self._momenta.items()},
            **{f"adam.{index}.{name}": value for index, entry in adam.items() for name, value in entry.items()},
        }

    def restore(self, state: Mapping[str, Tensor]) -> None:
        adam: dict[int, dict[str, Tensor]] = {}
        for key, value in state.items():
            kind, name = key.split(".", 1)
            if kind == "muon":
                self._momenta[name].copy_(value)
            else:
                index, field = name.split(".")
                adam.setdefault(int(index), {})[field] = value.clone()
        self._adam.load_state_dict({**self._adam.state_dict(), "state": adam})
