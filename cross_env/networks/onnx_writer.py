"""A trace as an ONNX file, in operators that every runtime has."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from cross_env.networks.tracing import BATCH, Traced, steps_to
from cross_env.util.arrays import Array

_OPSET = 13
_IR_VERSION = 7  # the oldest that has this opset, so that old runtimes load the file


def write_onnx(
    outputs: Mapping[str, Traced], weights: Mapping[str, Array], metadata: dict[str, str]
) -> onnx.ModelProto:
    nodes, inputs, constants = [], [], {}
    names = {
        step: step.option[0] if step.operator == "Input" else f"t{step.number}" for step in steps_to(outputs.values())
    }
    for step, name in names.items():
        if (value := step.value(weights)) is not None:
            constants[name] = value
        elif step.operator == "Input":
            inputs.append(_port(name, step, step.option[1]))
        else:
            integers, attributes = _arguments(step)
            constants |= {f"i{numbers}": np.array(numbers, np.int64) for numbers in integers}
            operands = [*(names[operand] for operand in step.operands), *(f"i{numbers}" for numbers in integers)]
            nodes.append(helper.make_node(step.operator, operands, [name], **attributes))
    nodes += [helper.make_node("Identity", [names[tensor]], [name]) for name, tensor in outputs.items()]
    results = [_port(name, tensor, np.float32) for name, tensor in outputs.items()]
    initializers = [numpy_helper.from_array(array, name) for name, array in constants.items()]
    graph = helper.make_graph(nodes, "cross-dominoes", inputs, results, initializers)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", _OPSET)], ir_version=_IR_VERSION)
    helper.set_model_props(model, metadata)
    return model


def _port(name: str, tensor: Traced, dtype: type) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(
        name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), ["batch", *tensor.shape[1:]]
    )


def _arguments(step: Traced) -> tuple[list[list[int]], dict[str, Any]]:
    """What the operator takes as further operands, and as attributes."""
    match step.operator, step.option:
        case "Reshape", _:
            return [[-1 if size >= BATCH else size for size in step.shape]], {}
        case "Slice", (axis, start):
            return [[start], [start + step.shape[axis]], [axis]], {}
        case "ReduceSum", axis:
            return [[axis]], {"keepdims": int(len(step.shape) == len(step.operands[0].shape))}
        case "ReduceMax", axis:
            return [], {"axes": [axis], "keepdims": int(len(step.shape) == len(step.operands[0].shape))}
        case "Transpose", axes:
            return [], {"perm": axes}
        case "Concat" | "Gather", axis:
            return [], {"axis": axis}
        case "Cast", _:
            return [], {"to": onnx.TensorProto.FLOAT}
    return [], {}
