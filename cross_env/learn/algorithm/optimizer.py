"""Muon for weight matrices and Adam for the rest. Muon learns much more from each sample in this small setting.

Both work on one flat gradient, in few operations. torch's own optimizers would add seconds to every start, and its
Muon uses bfloat16, which most CPUs emulate slowly.
"""

from collections.abc import Container, Mapping
from itertools import accumulate
from typing import Any

import numpy as np
import torch
from torch import Tensor

from cross_env.learn.devices import CudaGraphs, upload
from cross_env.learn.settings.config import PpoConfig
from cross_env.networks.stored_weights import with_present_features

_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_BETAS = (0.9, 0.999)


def _orthogonalise(wide: Tensor) -> Tensor:
    """Push every singular value of each matrix toward 1. Padding with zeros changes nothing."""
    wide = wide / (torch.linalg.vector_norm(wide, dim=(1, 2), keepdim=True) + 1e-9)
    linear, cubic, quintic = _NEWTON_SCHULZ
    for _ in range(3 if wide.shape[1] <= 64 else 5):  # a small matrix learns no less from a rougher answer
        gram = wide @ wide.mT
        wide = torch.baddbmm(wide, torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic), wide, beta=linear)
    return wide


def _wide(matrix: Tensor) -> Tensor:
    return matrix.T if matrix.shape[0] > matrix.shape[1] else matrix


class _Stack:
    """Matrices of about one size, which are orthogonalised together, in place."""

    def __init__(self, matrices: list[Tensor]) -> None:
        self._matrices, (rows, columns) = matrices, zip(*(matrix.shape for matrix in matrices), strict=True)
        self._padded = matrices[0].new_zeros(len(matrices), max(rows), max(columns))
        self._places = [place[:high, :wide] for place, high, wide in zip(self._padded, rows, columns, strict=True)]
        # This makes a step about as large as Adam's, so that one learning rate serves both.
        self._scales = 0.2 * self._padded.new_tensor(columns).sqrt().view(-1, 1, 1)

    def orthogonalise(self) -> None:
        torch._foreach_copy_(self._places, self._matrices)
        torch.mul(_orthogonalise(self._padded), self._scales, out=self._padded)
        torch._foreach_copy_(self._matrices, self._places)


class Optimizer:
    """`step` takes the gradients of `parameters`, flattened in that order. The `reader`'s have their own rate."""

    def __init__(self, trained: Mapping[str, Tensor], config: PpoConfig, reader: Container[str] = ()) -> None:
        matrices = [name for name, weights in trained.items() if weights.ndim == 2 and min(weights.shape) > 1]
        self._config, self._matrices = config, matrices if config.optimizer == "muon" else []
        self._names = names = [*dict.fromkeys([*self._matrices, *trained])]
        self.parameters = [trained[name] for name in names]
        self._starts = [0, *accumulate(weights.numel() for weights in self.parameters)]
        self._split, self._steps, self._device = self._starts[len(self._matrices)], 0, self.parameters[0].device
        self._first, self._second, self._update = torch.zeros(3, self._starts[-1], device=self._device)
        self._updates = self._shaped(self._update)
        self._reader = [update for name, update in zip(names, self._updates, strict=True) if name in reader]
        groups: dict[int, list[Tensor]] = {}
        for update in self._updates[: len(self._matrices)]:
            groups.setdefault(max(min(update.shape) - 1, 31).bit_length(), []).append(_wide(update))
        self._stacks = [_Stack(group) for group in groups.values()]

    def _shaped(self, flat: Tensor) -> list[Tensor]:
        pairs = zip(self._starts, self.parameters, strict=False)
        return [flat[start : start + weights.numel()].view(weights.shape) for start, weights in pairs]

    def step(self, gradient: Tensor, learning_rate: float, graphs: CudaGraphs) -> Tensor:
        """Returns the gradient's norm."""
        self._steps += 1
        numbers = np.array([learning_rate, *(1 - beta**self._steps for beta in _BETAS)], np.float32)
        return graphs(self._step, gradient, upload(numbers, self._device))

    @torch.no_grad()
    def _step(self, gradient: Tensor, numbers: Tensor) -> Tensor:
        norm, (learning_rate, first_bias, second_bias) = gradient.norm(), numbers
        gradient = gradient * (self._config.max_grad_norm / (norm + 1e-6)).clamp(max=1)
        muon, adam = slice(self._split), slice(self._split, None)

        mean = self._first[adam].lerp_(gradient[adam], 1 - _BETAS[0])
        square = self._second[adam].lerp_(gradient[adam].square(), 1 - _BETAS[1])
        torch.div(mean / first_bias, (square / second_bias).sqrt_().add_(1e-8), out=self._update[adam])

        momentum = self._first[muon].lerp_(gradient[muon], 1 - _MOMENTUM)
        torch.lerp(gradient[muon], momentum, _MOMENTUM, out=self._update[muon])
        for stack in self._stacks:
            stack.orthogonalise()
        if count := len(self._matrices):
            torch._foreach_add_(self._updates[:count], self.parameters[:count], alpha=self._config.weight_decay)

        if self._reader:
            torch._foreach_mul_(self._reader, self._config.reader_learning_rate / self._config.learning_rate)
        self._update *= learning_rate
        torch._foreach_sub_(self.parameters, self._updates)
        return norm

    def state(self) -> dict[str, Tensor]:
        """Views of its own memory, but for the counts of steps."""
        first, second = self._shaped(self._first), self._shaped(self._second)
        state = {f"muon.{name}": momentum for name, momentum in zip(self._matrices, first, strict=False)}
        for index, place in enumerate(range(len(self._matrices), len(first))):
            fields = {"step": torch.tensor(float(self._steps)), "exp_avg": first[place], "exp_avg_sq": second[place]}
            state |= {f"adam.{index}.{field}": value for field, value in fields.items()}
        return state

    def restore(self, saved: Mapping[str, Any], weights: Mapping[str, Any]) -> None:
        """`weights` are those that were saved with it, whose features its rows follow."""
        for key, tensor in self.state().items():
            kind, _, name = key.partition(".")
            name = name if kind == "muon" else self._names[len(self._matrices) + int(name.partition(".")[0])]
            if key in saved:
                stored = with_present_features({name: saved[key]}, weights)[name] if tensor.ndim else saved[key]
                tensor.copy_(torch.as_tensor(stored))
        self._steps = max((int(steps) for name, steps in saved.items() if name.endswith(".step")), default=0)
