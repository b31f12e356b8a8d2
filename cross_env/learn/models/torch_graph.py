"""A trace from `networks.tracing`, run by torch, so that it can run on a GPU or inside a user's module."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from cross_env.networks.tracing import BATCH, Traced, steps_to

_OPERATORS: dict[str, Callable[..., Tensor]] = {
    **{name: getattr(torch, name.lower()) for name in ("Add", "Sub", "Mul", "Div", "MatMul", "Reshape", "Clip")},
    **{name: getattr(torch, name.lower()) for name in ("Relu", "Exp", "Log", "Sqrt", "Floor")},
    "Concat": lambda *operands: torch.cat(operands[:-1], operands[-1]),
    "Gather": lambda tensor, rows: tensor[rows],
    "Slice": torch.narrow,
    "Transpose": torch.permute,
    "ReduceSum": torch.sum,
    "ReduceMax": torch.amax,
}


class TorchGraph(nn.Module):
    def __init__(self, outputs: Sequence[Traced]) -> None:
        super().__init__()
        steps = steps_to(outputs)
        names = {step: step.option[0] if step.operator == "Input" else f"t{step.number}" for step in steps}
        last_use = {operand: step for step in steps for operand in step.operands if operand not in outputs}
        self._outputs = [names[output] for output in outputs]
        self._steps: list[tuple[str, str, list[str], tuple[Any, ...], set[str]]] = []
        for step in steps:
            if step.operator == "Constant":
                self.register_buffer(names[step], torch.tensor(step.value({})), persistent=False)
            elif step.operands:
                spent = {names[operand] for operand in step.operands if last_use.get(operand) is step}
                operands = [names[operand] for operand in step.operands[: 1 if step.operator == "Clip" else None]]
                self._steps.append((names[step], step.operator, operands, _numbers(step), spent))

    def forward(self, **inputs: Tensor) -> list[Tensor]:
        values = dict(self.named_buffers()) | inputs
        for result, operator, operands, numbers, spent in self._steps:
            values[result] = _OPERATORS[operator](*(values[name] for name in operands), *numbers)
            for name in spent:
                del values[name]
        return [values[name] for name in self._outputs]


def _numbers(step: Traced) -> tuple[Any, ...]:
    """What torch's function takes after its tensors."""
    match step.operator, step.option:
        case "Reshape", _:
            return ([-1 if size >= BATCH else size for size in step.shape],)
        case "Slice", (axis, start):
            return axis, start, step.shape[axis]
        case "ReduceSum" | "ReduceMax", axis:
            return axis, len(step.shape) == len(step.operands[0].shape)
        case "Concat" | "Transpose", axes:
            return (axes,)
        case "Clip", _:
            return tuple(bound.value({}).item() for bound in step.operands[1:])
    return ()
