"""A graph from `networks.tracing`, run by torch, so that it can run on a GPU or inside a user's module."""

from collections.abc import Callable
from typing import Any

import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

_OPERATORS: dict[str, Callable[..., Tensor]] = {
    **{name: getattr(torch, name.lower()) for name in ("Add", "Sub", "Mul", "Div", "MatMul", "Reshape", "Clip")},
    **{name: getattr(torch, name.lower()) for name in ("Relu", "Exp", "Log", "Sqrt", "Floor")},
    "Identity": lambda tensor: tensor,
    "Concat": lambda *tensors, axis: torch.cat(tensors, axis),
    "Gather": lambda tensor, rows: tensor[rows],
    "Slice": lambda tensor, starts, stops, _axes: tensor[starts[0] : stops[0]],
    "Transpose": lambda tensor, perm: tensor.permute(perm),
    "ReduceSum": lambda tensor, axes, keepdims: tensor.sum(axes, bool(keepdims)),
    "ReduceMax": lambda tensor, axes, keepdims: tensor.amax(axes, bool(keepdims)),
}
_TAKING_NUMBERS = ("Reshape", "Clip", "Slice", "ReduceSum")  # after their first operand, where others take tensors


class TorchGraph(nn.Module):
    def __init__(self, model: bytes) -> None:
        super().__init__()
        graph = onnx.load_from_string(model).graph
        constants = {constant.name: numpy_helper.to_array(constant) for constant in graph.initializer}
        self._outputs = [port.name for port in graph.output]
        self._nodes: list[tuple[str, list[str], list[Any], dict[str, Any], str]] = []
        for node in graph.node:
            split = 1 if node.op_type in _TAKING_NUMBERS else len(node.input)
            operands, numbers = node.input[:split], [constants[name].tolist() for name in node.input[split:]]
            options = {option.name: helper.get_attribute_value(option) for option in node.attribute}
            self._nodes.append((node.op_type, operands, numbers, options, node.output[0]))
            for name in filter(constants.__contains__, operands):
                self.register_buffer(name, torch.tensor(constants[name]), persistent=False)

    def forward(self, **inputs: Tensor) -> list[Tensor]:
        values = dict(self.named_buffers()) | inputs
        for operator, operands, numbers, options, result in self._nodes:
            values[result] = _OPERATORS[operator](*(values[name] for name in operands), *numbers, **options)
        return [values[name] for name in self._outputs]
