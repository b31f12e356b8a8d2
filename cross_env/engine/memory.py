"""Working space for kernels, which cannot allocate."""

from typing import Any

from numba import types
from numba.core import cgutils

from cross_env.engine.jit import operation


@operation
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


@operation
def copy_game(_typing: Any, target: Any, source: Any) -> Any:
    """Numba's own assignment of a record moves each byte apart, which is slow to run and slower to compile."""

    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        cgutils.raw_memcpy(builder, args[0], args[1], cgutils.intp_t(1), source.size)

    return (types.void(target, source), generate) if target == source else None
