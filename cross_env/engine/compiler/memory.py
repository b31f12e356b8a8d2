"""Working space for kernels, which cannot allocate, and moving memory quickly."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from cross_env.engine.compiler.jit import operation
from cross_env.engine.compiler.plain import wrap


@operation(plain=lambda dtype, length: wrap(np.zeros(length, dtype)))
def on_stack(_typing: Any, dtype: Any, length: Any) -> Any:
    """Like `np.empty`, for a constant length. The array lasts until the function that asked for it returns."""
    kind = types.Array(dtype.dtype, 1, "C")

    def generate(context: Any, builder: Any, _signature: Any, _args: Any) -> Any:
        item, array = context.get_data_type(kind.dtype), context.make_array(kind)(context, builder)
        with builder.goto_entry_block():
            data, size = builder.alloca(item, length.literal_value), context.get_abi_sizeof(item)
        data.align = 8
        shape, strides = [cgutils.intp_t(length.literal_value)], [cgutils.intp_t(size)]
        context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=size, meminfo=None)
        return array._getvalue()

    return kind(dtype, length), generate


@operation(plain=lambda target, source: target.copy_from(source))
def copy_game(_typing: Any, target: Any, source: Any) -> Any:
    """Numba's own assignment of a record moves each byte apart, which is slow to run and slower to compile."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        cgutils.raw_memcpy(builder, args[0], args[1], cgutils.intp_t(1), source.size)

    return (types.void(target, source), generate) if target == source else None


@operation(plain=lambda array, row, offset: None)
def prefetch(_typing: Any, array: Any, _row: Any, _offset: Any) -> Any:
    """Bring a byte of a row into the CPU's cache. A row past the end does no harm: this never faults."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        fields = context.make_array(array)(context, builder, args[0])
        distance = builder.add(builder.mul(args[1], builder.extract_value(fields.strides, 0)), args[2])
        signature = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        for_reading, keep_near, as_data = (cgutils.int32_t(flag) for flag in (0, 3, 1))
        address = cgutils.pointer_add(builder, fields.data, distance, cgutils.voidptr_t)
        builder.call(function, [address, for_reading, keep_near, as_data])

    return types.void(array, types.int64, types.int64), generate
