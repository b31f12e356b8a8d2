"""Several numbers handled as one, in the CPU's vector registers: 32 bytes, 32 flags or 8 floats.

Numba seldom finds vectors in loops as short as ours. LLVM turns these into whatever the CPU has. A set of lanes is
the bits of an integer, like every other set in the engine, and a plain number stands for itself in every lane.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from cross_env.engine.compiler.jit import operation
from cross_env.engine.compiler.plain import Lanes

BYTE_LANES, FLOAT_LANES = 32, 8


class LanesType(types.Type):
    def __init__(self, item: Any, width: int) -> None:
        self.item, self.width = item, width
        super().__init__(f"{item}x{width}")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.item).get_value_type(), kind.width))


_BYTES, _FLOATS = LanesType(types.uint8, BYTE_LANES), LanesType(types.float32, FLOAT_LANES)
_FLAGS = LanesType(types.float32, BYTE_LANES)


def as_lanes(context: Any, builder: Any, value: Any, given: Any, kind: LanesType) -> Any:
    if given == kind:
        return value
    blank, lane_zero = context.get_value_type(kind)(None), ir.VectorType(cgutils.int32_t, kind.width)(None)
    single = builder.insert_element(blank, context.cast(builder, value, given, kind.item), cgutils.int32_t(0))
    return builder.shuffle_vector(single, blank, lane_zero)


def lane_mask(builder: Any, bits: Any, kind: LanesType) -> Any:
    return builder.bitcast(builder.trunc(bits, ir.IntType(kind.width)), ir.VectorType(cgutils.bool_t, kind.width))


def _address(context: Any, builder: Any, array: Any, given: Any, start: Any, width: int) -> Any:
    first = builder.gep(context.make_array(given)(context, builder, array).data, [start])
    return builder.bitcast(first, ir.VectorType(context.get_data_type(given.dtype), width).as_pointer())


@operation(plain=lambda array, start: Lanes(array.span(start, BYTE_LANES).copy()))
def bytes_at(_typing: Any, array: Any, start: Any) -> Any:
    """The lanes from `start` on in an array of uint8, which must have that many."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, args[0], array, args[1], BYTE_LANES), align=1)

    return (_BYTES(array, types.int64), generate) if array.dtype == types.uint8 else None


@operation(plain=lambda array, start: Lanes(array.span(start, FLOAT_LANES).astype(np.float32)))
def floats_at(_typing: Any, array: Any, start: Any) -> Any:
    """As `bytes_at`, turned into floats."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        numbers = builder.load(_address(context, builder, args[0], array, args[1], FLOAT_LANES), align=1)
        return builder.uitofp(numbers, context.get_value_type(_FLOATS))

    return (_FLOATS(array, types.int64), generate) if array.dtype == types.uint8 else None


@operation(plain=lambda bits: Lanes.where(bits, 1, 0, np.float32))
def ones_at(_typing: Any, bits: Any) -> Any:
    """32 floats that are 1 in the given lanes and 0 in the others."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        vector = context.get_value_type(_FLAGS)
        return builder.select(lane_mask(builder, args[0], _FLAGS), vector([1.0] * BYTE_LANES), vector(None))

    return _FLAGS(types.int64), generate


@operation(plain=lambda array, start, lanes: lanes.store(array, start, BYTE_LANES))
def put_bytes(_typing: Any, array: Any, start: Any, lanes: Any) -> Any:
    """The reverse of `bytes_at`."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, args[0], array, args[1], BYTE_LANES), align=1)

    return (types.void(array, types.int64, _BYTES), generate) if array.dtype == types.uint8 else None


@operation(plain=lambda array, start, lanes, most: lanes.store(array, start, most))
def put_floats(_typing: Any, array: Any, start: Any, lanes: Any, most: Any) -> Any:
    """Write the lanes from `start` on, or only the first `most` of them."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        one, width = args[3].type(1), args[3].type(lanes.width)
        written = builder.select(builder.icmp_signed("<", args[3], width), args[3], width)
        mask = lane_mask(builder, builder.sub(builder.shl(one, written), one), lanes)
        operands = [args[2], _address(context, builder, args[0], array, args[1], lanes.width), cgutils.int32_t(4), mask]
        signature = ir.FunctionType(ir.VoidType(), [operand.type for operand in operands])
        name = f"llvm.masked.store.v{lanes.width}f32.p0"
        builder.call(cgutils.get_or_insert_function(builder.module, signature, name), operands)

    return (types.void(array, types.int64, lanes, types.int64), generate) if array.dtype == lanes.item else None


@operation(plain=lambda bits, inside, outside: Lanes.where(bits, inside, outside, np.uint8))
def where(_typing: Any, bits: Any, inside: Any, outside: Any) -> Any:
    """Bytes: `inside` in the given lanes, and `outside` in the others."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        options = (as_lanes(context, builder, *pair, _BYTES) for pair in ((args[1], inside), (args[2], outside)))
        return builder.select(lane_mask(builder, args[0], _BYTES), *options)

    return _BYTES(types.int64, inside, outside), generate


def _define(function: Any, kind: LanesType, result: Any, instruction: Callable[[Any, Any, Any], Any]) -> None:
    """Give an operator its meaning between lanes, on the left, and a number."""

    @type_callable(function)
    def typer(_context: Any) -> Any:
        return lambda lanes, number: result if lanes == kind and isinstance(number, types.Number) else None

    @lower_builtin(function, kind, types.Number)
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return instruction(builder, args[0], as_lanes(context, builder, args[1], signature.args[1], kind))


def _comparison(sign: str) -> Callable[[Any, Any, Any], Any]:
    def compare(builder: Any, lanes: Any, other: Any) -> Any:
        bits = builder.bitcast(builder.icmp_unsigned(sign, lanes, other), ir.IntType(BYTE_LANES))
        return builder.zext(bits, ir.IntType(64))

    return compare


_define(operator.add, _BYTES, _BYTES, ir.IRBuilder.add)
_define(operator.sub, _BYTES, _BYTES, ir.IRBuilder.sub)
_define(operator.eq, _BYTES, types.int64, _comparison("=="))
_define(operator.le, _BYTES, types.int64, _comparison("<="))
_define(operator.gt, _BYTES, types.int64, _comparison(">"))
_define(operator.truediv, _FLOATS, _FLOATS, ir.IRBuilder.fdiv)
