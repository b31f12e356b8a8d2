"""Several floats handled as one, and memory by its address: what `engine/tensors.py` is written in."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features

from cross_env.engine.compiler.jit import operation
from cross_env.engine.compiler.lanes import LanesType, as_lanes, lane_mask

# Two of the CPU's registers, which is what keeps its multipliers busy. The results are the same at any width.
WIDTH = 32 if "+avx512f" in (get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES) else 16  # type: ignore[attr-defined]

SQUARE = 8  # the side of what `transpose` takes

_VECTOR = LanesType(types.float32, WIDTH)
_FLOATS, _INTEGERS = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(cgutils.int32_t, WIDTH)


def _memory(address: int, count: int = 1, kind: Any = ctypes.c_float) -> Any:
    return np.ctypeslib.as_array((kind * count).from_address(address))


def _call(builder: Any, name: str, result: Any, *operands: Any) -> Any:
    signature = ir.FunctionType(result, [operand.type for operand in operands])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}"), operands)


def _first_lanes(builder: Any, count: Any) -> Any:
    return lane_mask(builder, builder.sub(builder.shl(count.type(1), count), count.type(1)), _VECTOR)


@operation(plain=lambda address: _memory(address)[0])
def float_at(_typing: Any, _address: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.load(builder.inttoptr(args[0], ir.FloatType().as_pointer()))

    return types.float32(types.int64), generate


@operation(plain=lambda address: int(_memory(address, 1, ctypes.c_int64)[0]))
def integer_at(_typing: Any, _address: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.load(builder.inttoptr(args[0], ir.IntType(64).as_pointer()))

    return types.int64(types.int64), generate


@operation(plain=lambda address, number: _memory(address).fill(number))
def put_float(_typing: Any, _address: Any, _number: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        builder.store(args[1], builder.inttoptr(args[0], ir.FloatType().as_pointer()))

    return types.void(types.int64, types.float32), generate


@operation(plain=lambda address, count: np.resize(_memory(address, count), WIDTH))
def load(_typing: Any, _address: Any, _count: Any) -> Any:
    """The first `count` lanes. Nothing past them is touched."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        pointer, mask = builder.inttoptr(args[0], _FLOATS.as_pointer()), _first_lanes(builder, args[1])
        return _call(builder, f"masked.load.v{WIDTH}f32.p0", _FLOATS, pointer, cgutils.int32_t(4), mask, _FLOATS(None))

    return _VECTOR(types.int64, types.int64), generate


@operation(plain=lambda address, count, vector: np.copyto(_memory(address, count), vector[:count]))
def store(_typing: Any, _address: Any, _count: Any, _vector: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        pointer, mask = builder.inttoptr(args[0], _FLOATS.as_pointer()), _first_lanes(builder, args[1])
        _call(builder, f"masked.store.v{WIDTH}f32.p0", ir.VoidType(), args[2], pointer, cgutils.int32_t(4), mask)

    return types.void(types.int64, types.int64, _VECTOR), generate


def _transpose_plainly(out: int, out_row: int, source: int, source_row: int) -> None:
    for row, numbers in enumerate(np.transpose([_memory(source + row * source_row, SQUARE) for row in range(SQUARE)])):
        _memory(out + row * out_row, SQUARE)[:] = numbers


@operation(plain=_transpose_plainly)
def transpose(_typing: Any, _out: Any, _out_row: Any, _source: Any, _source_row: Any) -> Any:
    """A square, between two places that each have an address and the bytes from one row to the next."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        def places(start: Any, step: Any) -> list[Any]:
            addresses = (builder.add(start, builder.mul(step, step.type(row))) for row in range(SQUARE))
            return [
                builder.inttoptr(address, ir.VectorType(ir.FloatType(), SQUARE).as_pointer()) for address in addresses
            ]

        half, rows = SQUARE // 2, [builder.load(place, align=4) for place in places(*args[2:])]
        zips = [[start + lane // 2 + lane % 2 * SQUARE for lane in range(SQUARE)] for start in (0, half)]
        masks = [*map(ir.VectorType(cgutils.int32_t, SQUARE), zips)]
        for _ in range(half.bit_length()):  # perfect shuffles, each of which turns an index by one bit
            rows = [builder.shuffle_vector(rows[row], rows[row + half], mask) for row in range(half) for mask in masks]
        for row, place in zip(rows, places(*args[:2]), strict=True):
            builder.store(row, place, align=4)

    return types.void(*[types.int64] * 4), generate


def _by_lane(plain: Callable[..., Any], instruction: Callable[..., Any]) -> Any:
    """A function of up to three vectors, for any of which a number may stand."""

    def typer(_typing: Any, first: Any, second: Any = None, third: Any = None) -> Any:
        count = plain.__code__.co_argcount

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            pairs = zip(args[:count], signature.args, strict=False)
            return instruction(builder, *(as_lanes(context, builder, *pair, _VECTOR) for pair in pairs))

        return _VECTOR(first, *(types.Omitted(None) if kind is None else kind for kind in (second, third))), generate

    def uncompiled(*operands: Any) -> Any:
        with np.errstate(all="ignore"):
            return plain(*(np.broadcast_to(np.float32(operand), WIDTH) for operand in operands))

    return operation(plain=uncompiled)(typer)


def _builtin(name: str) -> Callable[..., Any]:
    return lambda builder, *vectors: _call(builder, f"{name}.v{WIDTH}f32", _FLOATS, *vectors)


def _if_less(builder: Any, low: Any, high: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", low, high), then, otherwise)


def _power_of_two(builder: Any, exponents: Any) -> Any:
    biased = builder.add(builder.fptosi(exponents, _INTEGERS), _INTEGERS([127] * WIDTH))
    return builder.bitcast(builder.shl(biased, _INTEGERS([23] * WIDTH)), _FLOATS)


def _exponent(builder: Any, numbers: Any) -> Any:
    biased = builder.lshr(builder.bitcast(numbers, _INTEGERS), _INTEGERS([23] * WIDTH))
    return builder.sitofp(builder.sub(biased, _INTEGERS([127] * WIDTH)), _FLOATS)


spread = _by_lane(lambda a: a, lambda _builder, a: a)
add = _by_lane(lambda a, b: a + b, ir.IRBuilder.fadd)
subtract = _by_lane(lambda a, b: a - b, ir.IRBuilder.fsub)
multiply = _by_lane(lambda a, b: a * b, ir.IRBuilder.fmul)
divide = _by_lane(lambda a, b: a / b, ir.IRBuilder.fdiv)
multiply_add = _by_lane(lambda a, b, c: a * b + c, _builtin("fmuladd"))
floor = _by_lane(lambda a: np.floor(a), _builtin("floor"))
sqrt = _by_lane(lambda a: np.sqrt(a), _builtin("sqrt"))
exponent = _by_lane(lambda a: np.floor(np.log2(a)), _exponent)  # in base 2, of a positive number
power_of_two = _by_lane(lambda a: np.exp2(a), _power_of_two)  # of whole numbers from -126 to 127
# A NaN on the left stays, so that damaged weights show in the output.
maximum = _by_lane(lambda a, b: np.where(a < b, b, a), lambda builder, a, b: _if_less(builder, a, b, b, a))
minimum = _by_lane(lambda a, b: np.where(b < a, b, a), lambda builder, a, b: _if_less(builder, b, a, b, a))
if_positive = _by_lane(
    lambda a, b: a * (b > 0), lambda builder, a, b: _if_less(builder, _FLOATS(None), b, a, _FLOATS(None))
)
