"""Muon for weight matrices and Adam for the rest. Muon learns much more from each sample in this small setting.

Both work on one flat gradient, in few operations. torch's own optimizers would add seconds to every start, and its
Muon uses bfloat16, which most CPUs emulate slowly.
"""

from collections.abc import Mapping
from itertools import accumulate

import torch
from torch import Tensor, nn

_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_BETAS = (0.9, 0.999)


def _orthogonalise(wide: Tensor) -> Tensor:
    """Push every singular value of each matrix toward 1. Padding with zeros changes nothing."""
    wide = wide / (torch.linalg.vector_norm(wide, dim=(1, 2), keepdim=True) + 1e-9)
    linear, cubic, quintic = _NEWTON_SCHULZ
    for _ in range(5):
        gram = wide @ wide.mT
        wide = torch.baddbmm(wide, torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic), wide, beta=linear)
    return wide


def _wide(matrix: Tensor) -> Tensor:
    return matrix.T if matrix.shape[0] > matrix.shape[1] else matrix


class Optimizer:
    """`step` takes the gradients of `parameters`, flattened in that order."""

    def __init__(self, network: nn.Module, kind: str) -> None:
        trained = {name: weights for name, weights in network.named_parameters() if weights.requires_grad}
        if not trained:
            raise ValueError("the network has no weights to train")
        self._matrices = [name for name, w in trained.items() if kind == "muon" and w.ndim == 2 and min(w.shape) > 1]
        self._others = [name for name in trained if name not in self._matrices]
        self.parameters = [trained[name] for name in self._matrices + self._others]
        self._starts = [0, *accumulate(weights.numel() for weights in self.parameters)]
        self._split, self._steps = self._starts[len(self._matrices)], 0
        self._first, self._second, self._update = torch.zeros(3, self._starts[-1], device=self.parameters[0].device)

        # Matrices of about one size are stacked, to be orthogonalised together.
        groups: dict[int, list[tuple[Tensor, Tensor]]] = {}
        for weights, update in zip(self.parameters, self._shaped(self._update)[: len(self._matrices)], strict=False):
            groups.setdefault(max(min(weights.shape) - 1, 31).bit_length(), []).append(
                (_wide(weights.data), _wide(update))
            )
        self._groups = list(groups.values())
        self._other_updates = self._shaped(self._update)[len(self._matrices) :]

    def _shaped(self, flat: Tensor) -> list[Tensor]:
        pairs = zip(self._starts, self.parameters, strict=False)
        return [flat[start : start + weights.numel()].view(weights.shape) for start, weights in pairs]

    def step(self, gradient: Tensor, learning_rate: float, weight_decay: float) -> None:
        self._steps += 1
        self._step_adam(gradient, learning_rate)
        muon = slice(self._split)
        momentum = self._first[muon].lerp_(gradient[muon], 1 - _MOMENTUM)
        torch.lerp(gradient[muon], momentum, _MOMENTUM, out=self._update[muon])
        for group in self._groups:
            stack = gradient.new_zeros(len(group), *(max(w.shape[axis] for w, _ in group) for axis in (0, 1)))
            for place, (_, update) in enumerate(group):
                stack[place, : update.shape[0], : update.shape[1]] = update
            stack = _orthogonalise(stack).mul_(learning_rate)
            for place, (weights, _) in enumerate(group):
                # The factor makes a step about as large as Adam's, so that one learning rate serves both.
                rows, columns = weights.shape
                weights.mul_(1 - learning_rate * weight_decay)
                weights.sub_(stack[place, :rows, :columns], alpha=0.2 * columns**0.5)

    def _step_adam(self, gradient: Tensor, learning_rate: float) -> None:
        adam, (first, second) = slice(self._split, None), (1 - beta**self._steps for beta in _BETAS)
        mean = self._first[adam].lerp_(gradient[adam], 1 - _BETAS[0])
        square = self._second[adam].lerp_(gradient[adam].square(), 1 - _BETAS[1])
        torch.div(mean * (learning_rate / first), (square / second).sqrt_().add_(1e-8), out=self._update[adam])
        for weights, update in zip(self.parameters[len(self._matrices) :], self._other_updates, strict=True):
            weights.data.sub_(update)

    def state(self) -> dict[str, Tensor]:
        """Views of its own memory, but for the counts of steps."""
        first, second = self._shaped(self._first), self._shaped(self._second)
        state = {f"muon.{name}": momentum for name, momentum in zip(self._matrices, first, strict=False)}
        for index, place in enumerate(range(len(self._matrices), len(first))):
            fields = {"step": torch.tensor(float(self._steps)), "exp_avg": first[place], "exp_avg_sq": second[place]}
            state |= {f"adam.{index}.{field}": value for field, value in fields.items()}
        return state

    def restore(self, saved: Mapping[str, Tensor]) -> None:
        for name, tensor in self.state().items():
            if name in saved:
                tensor.copy_(saved[name])
        self._steps = max((int(steps) for name, steps in saved.items() if name.endswith(".step")), default=0)
