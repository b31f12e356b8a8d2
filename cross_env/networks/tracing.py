"""Tensors that write down what is done to them as an ONNX graph, in operators that every runtime has.

They spell their methods as torch does, so one function can run on either. Tracing takes milliseconds, where torch's
own exporter takes many seconds.
"""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

OPSET = 13
_IR_VERSION = 7  # the oldest that has this opset, so that old runtimes load the file

Shape = Sequence[int | str]  # a name stands for the size of the batch


class Graph:
    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._constants: dict[tuple[Any, ...], onnx.TensorProto] = {}

    def input(self, name: str, shape: Shape, dtype: type = np.float32) -> "Traced":
        """An input of any type, as floats; but int64 stays, for indexes."""
        self._inputs.append(
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape)
        )
        given = Traced(self, name)
        return given if dtype in (np.float32, np.int64) else self.apply("Cast", given, to=onnx.TensorProto.FLOAT)

    def constant(self, value: Any, dtype: type = np.float32) -> "Traced":
        array: np.ndarray = np.asarray(value, dtype)
        key = dtype, array.shape, array.tobytes()
        if key not in self._constants:
            self._constants[key] = numpy_helper.from_array(array, f"c{len(self._constants)}")
        return Traced(self, self._constants[key].name)

    def apply(self, operator: str, *operands: Any, **attributes: Any) -> "Traced":
        names = [(operand if isinstance(operand, Traced) else self.constant(operand)).name for operand in operands]
        result = Traced(self, f"t{len(self._nodes)}")
        self._nodes.append(helper.make_node(operator, names, [result.name], **attributes))
        return result

    def cat(self, tensors: Sequence[Any], dim: int = 0) -> "Traced":
        return self.apply("Concat", *tensors, axis=dim)

    def addmm(self, start: Any, inputs: Any, weights: Any) -> "Traced":
        return self.apply("MatMul", inputs, weights) + start

    def model(
        self,
        outputs: Mapping[str, tuple["Traced", Shape | None]],
        metadata: Mapping[str, str] | None = None,
        fixed: Mapping[str, Any] = MappingProxyType({}),
    ) -> bytes:
        """The ONNX file, with only what the outputs need. An input that `fixed` names becomes that constant."""
        nodes = [helper.make_node("Identity", [tensor.name], [name]) for name, (tensor, _) in outputs.items()]
        needed = {node.input[0] for node in nodes}
        for node in reversed(self._nodes):
            if node.output[0] in needed:
                needed.update(node.input)
                nodes.append(node)
        results = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, out[1]) for name, out in outputs.items()]
        constants = [constant for constant in self._constants.values() if constant.name in needed]
        inputs = [given for given in self._inputs if given.name in needed]
        constants += [numpy_helper.from_array(fixed[given.name], given.name) for given in inputs if given.name in fixed]
        inputs = [given for given in inputs if given.name not in fixed]
        graph = helper.make_graph(nodes[::-1], "cross-dominoes", inputs, results, constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=_IR_VERSION)
        helper.set_model_props(model, dict(metadata or {}))
        return model.SerializeToString()


def _operator(name: str, reflected: bool = False) -> Any:
    return lambda *operands: operands[0].graph.apply(name, *operands[:: -1 if reflected else 1])


class Traced:
    __array_ufunc__ = None  # so that `array * traced` comes here

    __add__, __sub__, __mul__, __truediv__, __matmul__ = map(_operator, ("Add", "Sub", "Mul", "Div", "MatMul"))
    __radd__, __rsub__, __rmul__, __rtruediv__, __rmatmul__ = (
        _operator(name, reflected=True) for name in ("Add", "Sub", "Mul", "Div", "MatMul")
    )
    relu, exp, log, sqrt, floor = map(_operator, ("Relu", "Exp", "Log", "Sqrt", "Floor"))
    relu_ = relu

    def __init__(self, graph: Graph, name: str) -> None:
        self.graph, self.name = graph, name

    def _with_integers(self, operator: str, *integers: Any, **attributes: Any) -> "Traced":
        return self.graph.apply(operator, self, *(self.graph.constant(i, np.int64) for i in integers), **attributes)

    def __getitem__(self, rows: slice | Sequence[int] | np.ndarray[Any, Any]) -> "Traced":
        """Along the first axis, which stays."""
        if isinstance(rows, slice):
            return self._with_integers("Slice", [rows.start or 0], [rows.stop], [0])
        return self._with_integers("Gather", rows)

    def index_select(self, dim: int, index: "Traced") -> "Traced":
        return self.graph.apply("Gather", self, index, axis=dim)

    def reshape(self, *shape: int) -> "Traced":
        return self._with_integers("Reshape", shape)

    def permute(self, *axes: int) -> "Traced":
        return self.graph.apply("Transpose", self, perm=axes)

    def sum(self, dim: int, keepdim: bool = False) -> "Traced":
        return self._with_integers("ReduceSum", [dim], keepdims=int(keepdim))

    def amax(self, dim: int, keepdim: bool = False) -> "Traced":
        return self.graph.apply("ReduceMax", self, axes=[dim], keepdims=int(keepdim))

    def clamp(self, low: float, high: float) -> "Traced":
        return self.graph.apply("Clip", self, low, high)
