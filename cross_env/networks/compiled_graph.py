"""A traced network as a tape for the engine, which runs it on a CPU with neither torch nor onnxruntime."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from math import prod
from typing import Any, NamedTuple

import numpy as np

from cross_env.engine import LOOPS, OPERATORS, run_tape
from cross_env.networks.tracing import BATCH, MOVES, Shape, Traced, gradients, steps_to
from cross_env.util.arrays import Array

# The positions that go through the whole tape together, a power of two. Indexes count from the start of their block.
BLOCK = 64

_ALIGNMENT = 64  # bytes, so that no vector straddles two lines of the cache
_SCRATCH, _CONSTANTS, _KEPT, _FIRST_PORT = range(4)  # the buffers; a port is an input or an output


class CompiledGraph:
    """Each input and output has a row for each position or each move, or is the same for all, as weights are.

    `fixed` inputs become constants. With `trained` inputs, `forward` also gives a way to their gradients.
    """

    def __init__(
        self, outputs: Sequence[Traced], fixed: Mapping[str, Array] | None = None, trained: Iterable[Traced] = ()
    ) -> None:
        self._outputs, self._fixed, self._trained = outputs, fixed or {}, list(trained)

    @cached_property
    def _for_blocks(self) -> "_Tape":
        return _Tape(self._outputs, self._fixed, BATCH)

    @cached_property
    def _for_one(self) -> "_Tape":
        """Without the batch's axis, the next one fills the vectors."""
        return _Tape(self._outputs, self._fixed, 1)

    @cached_property
    def _with_gradients(self) -> "_Tape":
        upstream = {out: out.graph.input(f"upstream {place}", out.shape) for place, out in enumerate(self._outputs)}
        return _Tape(self._outputs, self._fixed, BATCH, gradients(upstream, self._trained))

    def __call__(self, inputs: Mapping[str, Array], batch: int, positions: Array | None = None) -> list[Array]:
        """The outputs for `batch` positions. `positions` are those of the moves, in rising order."""
        return (self._for_one if batch == 1 else self._for_blocks).run(inputs, batch, positions)[0]

    def forward(
        self, inputs: Mapping[str, Array], batch: int, positions: Array | None = None
    ) -> tuple[list[Array], Callable[[Sequence[Array]], dict[str, Array]]]:
        """Also a function from the gradient at each output to those of the trained inputs that matter."""
        return self._with_gradients.run(inputs, batch, positions)


class _Storage:
    def __init__(self, size: int, buffer: int = _SCRATCH, offset: int = 0) -> None:
        self.size, self.buffer, self.offset = size, buffer, offset


class _View(NamedTuple):
    storage: _Storage
    shape: Shape
    strides: Shape  # in bytes
    offset: int = 0

    @classmethod
    def of(cls, storage: _Storage, shape: Shape, offset: int = 0) -> "_View":
        return cls(storage, shape, tuple(4 * prod(shape[axis + 1 :]) for axis in range(len(shape))), offset)

    def narrow(self, axis: int, start: int, length: int) -> "_View":
        shape = *self.shape[:axis], length, *self.shape[axis + 1 :]
        return self._replace(shape=shape, offset=self.offset + start * self.strides[axis])

    def permute(self, axes: Sequence[int]) -> "_View":
        return self._replace(shape=tuple(self.shape[a] for a in axes), strides=tuple(self.strides[a] for a in axes))

    def steps(self, loops: int) -> Shape:
        """Its strides as it is broadcast to so many axes."""
        return (0,) * (loops - len(self.shape)) + tuple(
            s * (n != 1) for n, s in zip(self.shape, self.strides, strict=True)
        )


class _Instruction(NamedTuple):
    operator: str
    lengths: Shape
    tensors: Sequence[tuple[_View, Shape]]  # the result and two operands, each with its step in each loop

    def may_overwrite(self, storage: _Storage) -> bool:
        """Whether it reads that operand only where it then writes its result."""
        (out, steps), *operands = self.tensors
        alike = all((view.offset, own) == (out.offset, steps) for view, own in operands if view.storage is storage)
        by_element = self.operator not in ("MatMul", "Gather", "Scatter") and 4 * prod(self.lengths) == storage.size
        return alike and by_element and out.storage is not storage and out.storage.size == storage.size


class _Tape:
    def __init__(
        self,
        outputs: Sequence[Traced],
        fixed: Mapping[str, Array],
        batch: int,
        found: Mapping[Traced, Traced] | None = None,
    ) -> None:
        """`batch` is 1, or stands for any size. `found` are the gradients of inputs."""
        found = found or {}
        self._fixed, self._batch, self._code = fixed, batch, list[_Instruction]()
        self._constants, self._ports, self._views = bytearray(4), list[Traced](), dict[Traced, _View]()
        self._zero, self._inputs = _View.of(_Storage(4, _CONSTANTS), ()), dict[str, int]()
        self._weights: dict[int, tuple[Array, int]] = {}  # the arrays that were last checked, with their addresses
        self._outputs = self._compute(outputs, adding=False)
        split = len(self._code)
        self._gradients = dict(zip((w.option[0] for w in found), self._compute([*found.values()], True), strict=True))
        bounds = [0, *accumulate(prod(weights.shape) for weights in found)]  # the gradients share one array
        self._gradient_places = np.array([[*self._gradients.values()], bounds[:-1], bounds[1:]], np.int64)
        self._gradient_size = bounds[-1]
        self._scratch, self._kept = self._allocate(split)
        tape = _digits([_fields(instruction) for instruction in self._code]).swapaxes(1, 2).copy()
        self._forward, self._backward = tape[:split], tape[split:]
        self._memory = _aligned(len(self._constants))
        self._memory[:] = np.frombuffer(self._constants, np.uint8)
        self._buffers = np.zeros((_FIRST_PORT + len(self._ports), 4), np.int64)
        self._buffers[_CONSTANTS, 0], self._buffers[_KEPT, 1:] = self._memory.ctypes.data, _digits(self._kept)
        for row, port in zip(self._buffers[_FIRST_PORT:], self._ports, strict=True):
            row[2:] = _digits(prod(port.shape) * np.dtype(_type(port)).itemsize)[1:]

    def run(self, inputs: Mapping[str, Array], batch: int, positions: Array | None) -> tuple[list[Array], Any]:
        moves, buffers = 0 if positions is None else len(positions), self._buffers.copy()
        starts = np.zeros((-(-batch // BLOCK) + 1, 2), np.int64)
        starts[-1] = batch, moves
        if batch > BLOCK:
            starts[:-1, 0] = np.arange(0, batch, BLOCK)
            starts[:-1, 1] = 0 if positions is None else positions.searchsorted(starts[:-1, 0])
        most_moves = int((starts[1:, 1] - starts[:-1, 1]).max()) if batch > BLOCK else moves
        scratch = _aligned(_size(self._scratch, min(batch, BLOCK), most_moves))
        kept = _aligned(_size(self._kept, batch, moves) + self._kept % BATCH * len(starts)) if self._kept else scratch
        buffers[_SCRATCH, 0], buffers[_KEPT, 0] = scratch.ctypes.data, kept.ctypes.data
        held = [scratch, kept]  # the tape has only their addresses

        def connect(port: int, array: Array | None) -> Array:
            tensor = self._ports[port]
            shape = _size(tensor.shape[0], batch, moves), *tensor.shape[1:]
            held.append(
                array := np.empty(shape, np.float32) if array is None else np.asarray(array, _type(tensor), "C")
            )
            if array.shape != shape:
                raise ValueError(f"the network's {tensor.option[0]} must be shaped {shape}, not {array.shape}")
            buffers[_FIRST_PORT + port, 0] = array.ctypes.data
            return array

        def backward(upstream: Sequence[Array]) -> dict[str, Array]:
            for place, gradient in enumerate(upstream):
                connect(self._inputs[f"upstream {place}"], gradient)
            flat, (ports, firsts, lasts) = np.zeros(self._gradient_size, np.float32), self._gradient_places
            buffers[_FIRST_PORT + ports, 0] = flat.ctypes.data + 4 * firsts
            run_tape(self._backward, buffers, starts)
            places = zip(self._gradients, firsts.tolist(), lasts.tolist(), strict=True)
            return {name: flat[first:last].reshape(inputs[name].shape) for name, first, last in places}

        for name, port in self._inputs.items():
            if (last := self._weights.get(port)) and last[0] is inputs[name]:
                buffers[_FIRST_PORT + port, 0] = last[1]
                held.append(last[0])
            elif not name.startswith("upstream"):
                array = connect(port, inputs[name])
                if self._ports[port].shape[0] < BATCH:
                    self._weights[port] = array, buffers[_FIRST_PORT + port, 0]
        outputs = [connect(port, None) for port in self._outputs]
        run_tape(self._forward, buffers, starts)
        return outputs, backward

    def _compute(self, outputs: Sequence[Traced], adding: bool) -> list[int]:
        """The outputs' ports. With `adding`, they get the sum over the blocks."""
        for step in steps_to(outputs):
            if step not in self._views:
                self._views[step] = self._trace(step)
        for output in outputs:
            port = self._port(output)
            self._emit("Add" if adding else "Copy", port, self._dense(output), port if adding else self._zero)
        return [*range(len(self._ports) - len(outputs), len(self._ports))]

    def _port(self, tensor: Traced) -> _View:
        self._ports.append(tensor)
        return _View.of(_Storage(0, _FIRST_PORT + len(self._ports) - 1), self._shape(tensor))

    def _shape(self, tensor: Traced) -> Shape:
        return tuple(_size(size, self._batch, MOVES) for size in tensor.shape)

    def _new(self, shape: Shape) -> _View:
        return _View.of(_Storage(4 * prod(shape)), shape)

    def _dense(self, tensor: Traced) -> _View:
        """Its view in one piece and in order, which may take a copy."""
        view = self._views[tensor]
        if view.steps(0) != _View.of(view.storage, view.shape).steps(0):
            self._views[tensor] = self._emit("Copy", self._new(view.shape), view)
        return self._views[tensor]

    def _trace(self, step: Traced) -> _View:
        shape, operator, option = self._shape(step), step.operator, step.option
        if (value := step.value(self._fixed)) is not None:
            self._constants += bytes(-len(self._constants) % _ALIGNMENT)
            storage = _Storage(0, _CONSTANTS, len(self._constants))
            self._constants += np.asarray(value, _type(step)).reshape(shape).tobytes()
            return _View.of(storage, shape)
        if operator == "Input":
            self._inputs[option[0]] = len(self._ports)
            return self._port(step)
        first = step.operands[0]
        if operator == "Transpose":
            return self._views[first].permute(option)
        if operator == "MatMul":  # whose left side may lie in any order
            return self._matmul(self._new(shape), self._views[first], self._dense(step.operands[1]))
        (a, *others), out = map(self._dense, step.operands), self._new(shape)
        match operator:
            case "Reshape":
                return _View.of(a.storage, shape, a.offset)
            case "Slice":
                return a.narrow(option[0], option[1], shape[option[0]])
            case "Concat":
                lengths = [part.shape[option] for part in (a, *others)]
                for part, start, length in zip((a, *others), [0, *accumulate(lengths)], lengths, strict=False):
                    self._emit("Copy", out.narrow(option, start, length), part)
            case "ReduceSum" | "ReduceMax":
                total = _View.of(out.storage, a.narrow(option, 0, 1).shape)
                self._emit("Copy", total, self._zero if operator == "ReduceSum" else a.narrow(option, 0, 1))
                self._emit("Add" if operator == "ReduceSum" else "Max", total, total, a, a.shape)
            case "Gather":
                self._index(operator, out, a, others[0], option, a.shape)
            case "Scatter":
                self._index(operator, self._emit("Copy", out, self._zero), a, others[0], option, shape)
            case "Relu":
                self._emit("Max", out, a)
            case "Clip":
                self._emit("Min", out, self._emit("Max", out, a, others[0]), others[1])
            case _:
                self._emit(operator, out, a, others[0] if others else None)
        return out

    def _emit(self, operator: str, out: _View, a: _View, b: _View | None = None, shape: Shape | None = None) -> _View:
        views, shape = (out, a, b or self._zero), out.shape if shape is None else shape
        lengths, steps = _merged_loops((*shape, 1), [(*view.steps(len(shape)), 0) for view in views])
        if lengths == (1,):
            steps[0] = (4,)
        self._code.append(_Instruction(operator, lengths, [*zip(views, steps, strict=True)]))
        return out

    def _matmul(self, out: _View, a: _View, b: _View) -> _View:
        (*to, _), (*left, a_term), (*right, b_term, _) = (view.steps(len(out.shape)) for view in (out, a, b))
        lengths, steps = _merged_loops(out.shape[:-1], [to, left, [*right, 0]])
        if steps[2][-1]:  # there was one row, and it was dropped
            lengths, steps = (*lengths, 1), [(*step, 0) for step in steps]
        tensors = (out, (*steps[0], 0, 4)), (a, (*steps[1], a_term, 0)), (b, (*steps[2], b_term, 4))
        self._code.append(_Instruction("MatMul", (*lengths, a.shape[-1], out.shape[-1]), tensors))
        return out

    def _index(self, operator: str, out: _View, a: _View, index: _View, axis: int, whole: Shape) -> None:
        """`whole` is the shape of the tensor whose rows the index picks."""
        outer, row = prod(whole[:axis]), prod(whole[axis + 1 :])
        tensors = [(view, (4 * prod(view.shape) // outer, 4 * row, 4)) for view in (out, a)]
        self._code.append(_Instruction(operator, (outer, prod(index.shape), row), [*tensors, (index, (0, 0, 0))]))

    def _allocate(self, split: int) -> tuple[int, int]:
        """The sizes of the scratch, which every block uses in turn, and of what each keeps for the gradient."""
        last = {view.storage: time for time, line in enumerate(self._code) for view, _ in line.tensors}
        sizes, free, placed = {_SCRATCH: 0, _KEPT: 0}, defaultdict[int, list[int]](list), set[_Storage]()
        for time, line in enumerate(self._code):
            storages = dict.fromkeys(view.storage for view, _ in line.tensors if view.storage.buffer == _SCRATCH)
            for storage in (storage for storage in storages if storage not in placed):
                placed.add(storage)
                storage.buffer = _KEPT if time < split <= last[storage] else _SCRATCH
                spent = [s for s in storages if last[s] == time and s.buffer == _SCRATCH and line.may_overwrite(s)]
                if storage.buffer == _SCRATCH and spent:  # which is still in the cache
                    storage.offset, last[spent[0]] = spent[0].offset, -1
                elif storage.buffer == _SCRATCH and free[storage.size]:
                    storage.offset = free[storage.size].pop()
                else:  # a whole block's rows are aligned in any case
                    storage.offset, unit = sizes[storage.buffer], MOVES if storage.size >= MOVES else 1
                    sizes[storage.buffer] += storage.size + -storage.size % (_ALIGNMENT * unit)
            for storage in (storage for storage in storages if last[storage] == time):
                free[storage.size].append(storage.offset)
        return sizes[_SCRATCH], sizes[_KEPT]


def _merged_loops(shape: Shape, steps: Sequence[Sequence[int]]) -> tuple[Shape, list[Shape]]:
    """Without loops of one round, and with neighbours joined wherever every tensor runs straight on."""
    loops: list[tuple[int, ...]] = []
    for length, *inner in zip(shape, *steps, strict=True):
        if length != 1 and loops and loops[-1][1:] == tuple(length * step for step in inner):
            loops[-1] = loops[-1][0] * length, *inner
        elif length != 1:
            loops.append((length, *inner))
    lengths, *merged = zip(*loops or [(1, 0, 0, 0)], strict=True)
    return lengths, merged


def _fields(line: _Instruction) -> list[int]:
    spare = LOOPS - len(line.lengths)
    assert spare >= 0
    fields = [OPERATORS.index(line.operator), *[1] * spare, *line.lengths]
    for view, steps in line.tensors:
        fields += view.storage.buffer, view.storage.offset + view.offset, *[0] * spare, *steps
    return fields


def _size(size: int, batch: int, moves: int) -> int:
    return size if size < BATCH else size % BATCH + size // BATCH % BATCH * batch + size // MOVES * moves


def _digits(sizes: Any) -> Array:
    """(..., 3): the constant, the factor of `BATCH` and that of `MOVES`."""
    return (np.array(sizes, object)[..., None] // np.array([1, BATCH, MOVES], object) % BATCH).astype(np.int64)


def _type(tensor: Traced) -> type:
    return tensor.option[1] if tensor.operator in ("Input", "Constant") else np.float32


def _aligned(size: int) -> Array:
    memory = np.empty(size + _ALIGNMENT, np.uint8)
    return memory[-memory.ctypes.data % _ALIGNMENT :][:size]
