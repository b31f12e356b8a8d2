"""Tensors that write down what is done to them, in ONNX's operators, and the gradient of what they wrote.

They spell their methods as torch does, so one function can run on either. A trace runs as a `CompiledGraph` on a
CPU and as a `TorchGraph` on a GPU, and is exported by `onnx_writer`. Tracing takes milliseconds.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, zip_longest
from math import prod
from typing import Any

import numpy as np

# Stand-ins for the sizes that vary. They lie so far apart that any sum of multiples can be read back digit by digit.
BATCH, MOVES = 2**40, 2**80

Shape = tuple[int, ...]


class Graph:
    """It makes each distinct tensor once."""

    def __init__(self) -> None:
        self._tensors: dict[tuple[Any, ...], Traced] = {}

    def input(self, name: str, shape: Sequence[int], dtype: type = np.float32) -> "Traced":
        """Indexes are int64."""
        return self.apply("Input", shape=shape, option=(name, dtype))

    def constant(self, value: Any, dtype: type = np.float32) -> "Traced":
        array: np.ndarray = np.asarray(value, dtype)
        return self.apply("Constant", shape=array.shape, option=(array.tobytes(), dtype))

    def apply(self, operator: str, *given: Any, shape: Sequence[int] | None = None, option: Any = None) -> "Traced":
        """By default the operands are broadcast."""
        operands = tuple(map(self.traced, given))
        shape = _broadcast(*(operand.shape for operand in operands)) if shape is None else tuple(map(int, shape))
        if (key := (operator, operands, shape, option)) not in self._tensors:
            self._tensors[key] = Traced(self, len(self._tensors), *key)
        return self._tensors[key]

    def traced(self, value: Any) -> "Traced":
        return value if isinstance(value, Traced) else self.constant(value)

    def cat(self, tensors: Sequence[Any], dim: int = 0) -> "Traced":
        shape = _resized(tensors[0].shape, dim, sum(tensor.shape[dim] for tensor in tensors))
        return self.apply("Concat", *tensors, shape=shape, option=dim)

    def addmm(self, start: Any, inputs: Any, weights: Any) -> "Traced":
        return self.matmul(inputs, weights) + start

    def matmul(self, left: Any, right: Any) -> "Traced":
        shape = *_broadcast(left.shape[:-2], right.shape[:-2]), left.shape[-2], right.shape[-1]
        assert left.shape[-1] == right.shape[-2]
        return self.apply("MatMul", left, right, shape=shape)


def _broadcast(*shapes: Shape) -> Shape:
    by_axis = [{*sizes} - {1} or {1} for sizes in zip_longest(*map(reversed, shapes), fillvalue=1)]
    return tuple(size for (size,) in reversed(by_axis))


def _resized(shape: Shape, axis: int, *sizes: int) -> Shape:
    return *shape[:axis], *sizes, *shape[axis + 1 :]


def _operator(name: str, reflected: bool = False) -> Any:
    return lambda *operands: operands[0].graph.apply(name, *operands[:: -1 if reflected else 1])


class Traced:
    __array_ufunc__ = None  # so that `array * traced` comes here

    __add__, __sub__, __mul__, __truediv__ = map(_operator, ("Add", "Sub", "Mul", "Div"))
    __radd__, __rsub__, __rmul__, __rtruediv__ = (_operator(name, True) for name in ("Add", "Sub", "Mul", "Div"))
    relu, exp, log, sqrt, floor, clamp = map(_operator, ("Relu", "Exp", "Log", "Sqrt", "Floor", "Clip"))
    relu_ = relu

    def __init__(
        self, graph: Graph, number: int, operator: str, operands: tuple["Traced", ...], shape: Shape, option: Any
    ) -> None:
        self.graph, self.number, self.shape = graph, number, shape
        self.operator, self.operands, self.option = operator, operands, option

    def value(self, inputs: Mapping[str, Any]) -> Any:
        """The array of a constant or of one of these inputs, or else None."""
        if self.operator == "Constant":
            return np.frombuffer(*self.option).reshape(self.shape)
        return inputs.get(self.option[0]) if self.operator == "Input" else None

    def __matmul__(self, other: Any) -> "Traced":
        return self.graph.matmul(self, other)

    def __rmatmul__(self, other: Any) -> "Traced":
        return self.graph.matmul(other, self)

    def __getitem__(self, rows: slice | Sequence[int] | np.ndarray[Any, Any]) -> "Traced":
        """Along the first axis, which stays."""
        if isinstance(rows, slice):
            start, stop, _ = rows.indices(self.shape[0])
            return self.narrow(0, start, stop - start)
        return self.index_select(0, self.graph.constant(rows, np.int64))

    def narrow(self, dim: int, start: int, length: int) -> "Traced":
        return self.graph.apply("Slice", self, shape=_resized(self.shape, dim, length), option=(dim, start))

    def index_select(self, dim: int, index: "Traced") -> "Traced":
        return self.graph.apply("Gather", self, index, shape=_resized(self.shape, dim, *index.shape), option=dim)

    def reshape(self, *shape: int) -> "Traced":
        sizes = tuple(prod(self.shape) // -prod(shape) if size == -1 else size for size in map(int, shape))
        assert prod(sizes) == prod(self.shape)
        return self if sizes == self.shape else self.graph.apply("Reshape", self, shape=sizes)

    def permute(self, *axes: int) -> "Traced":
        return self.graph.apply("Transpose", self, shape=[self.shape[axis] for axis in axes], option=axes)

    @property
    def mT(self) -> "Traced":
        *batch, rows, columns = range(len(self.shape))
        return self.permute(*batch, columns, rows)

    def sum(self, dim: int, keepdim: bool = False) -> "Traced":
        return self.graph.apply("ReduceSum", self, shape=_resized(self.shape, dim, *[1] * keepdim), option=dim)

    def amax(self, dim: int, keepdim: bool = False) -> "Traced":
        return self.graph.apply("ReduceMax", self, shape=_resized(self.shape, dim, *[1] * keepdim), option=dim)


def steps_to(outputs: Iterable[Traced]) -> list[Traced]:
    """All that the outputs need, in the order in which it was traced."""
    needed = set(waiting := [*outputs])
    while waiting:
        waiting += (new := set(waiting.pop().operands) - needed)
        needed |= new
    return sorted(needed, key=lambda tensor: tensor.number)


def gradients(upstream: Mapping[Traced, Traced], weights: Iterable[Traced]) -> dict[Traced, Traced]:
    """Reverse-mode differentiation: from the gradient at some outputs, that at each of the weights that they use."""
    steps, varying, found = steps_to(upstream), set(weights), dict(upstream)
    for step in steps:
        if varying.intersection(step.operands):
            varying.add(step)
    for step in (step for step in reversed(steps) if step in varying and step in found and step.operands):
        for operand, gradient in zip(step.operands, _backward(step, found.pop(step)), strict=False):
            if operand in varying:
                gradient = _summed_to(gradient, operand.shape)
                found[operand] = found[operand] + gradient if operand in found else gradient
    return found


def _backward(step: Traced, gradient: Traced) -> Iterator[Traced]:
    """For each operand, in the operators that only a `CompiledGraph` has, too."""
    apply, option, a, b = step.graph.apply, step.option, step.operands[0], step.operands[-1]
    match step.operator:
        case "Add":
            yield from (gradient, gradient)
        case "Sub":
            yield from (gradient, 0 - gradient)
        case "Mul":
            yield from (gradient * b, gradient * a)
        case "Div":
            yield from (gradient / b, 0 - gradient / b * step)
        case "MatMul":
            yield gradient @ b.mT
            if len(b.shape) == 2:  # one long product, in the place of a sum of short ones
                a, gradient = a.reshape(-1, b.shape[0]), gradient.reshape(-1, b.shape[1])
            yield a.mT @ gradient
        case "Relu":
            yield apply("IfPositive", gradient, step)
        case "Clip":
            yield apply("IfPositive", gradient, (step - step.operands[1]) * (b - step))
        case "Exp":
            yield gradient * step
        case "Reshape":
            yield gradient.reshape(*a.shape)
        case "Transpose":
            yield gradient.permute(*np.argsort(option).tolist())
        case "ReduceSum":
            yield apply("Copy", gradient.reshape(*_resized(a.shape, option, 1)), shape=a.shape)
        case "Gather":
            yield apply("Scatter", gradient, b, shape=a.shape, option=option)
        case "Slice":
            index = step.graph.constant(option[1] + np.arange(step.shape[option[0]]), np.int64)
            yield apply("Scatter", gradient, index, shape=a.shape, option=option[0])
        case "Concat":
            lengths = [operand.shape[option] for operand in step.operands]
            yield from map(gradient.narrow, [option] * len(lengths), [0, *accumulate(lengths)], lengths)
        case _:
            raise NotImplementedError(f"{step.operator} has no gradient yet")


def _summed_to(gradient: Traced, shape: Shape) -> Traced:
    """Over the axes along which an operand was broadcast."""
    for axis, size in enumerate((1,) * (len(gradient.shape) - len(shape)) + shape):
        if size != gradient.shape[axis]:
            gradient = gradient.sum(axis, keepdim=True)
    return gradient.reshape(*shape)
