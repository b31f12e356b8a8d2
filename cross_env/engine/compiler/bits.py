"""Sets of suits, seats or ends held as the bits of an integer."""

from typing import Any

import numpy as np
from numba import types

from cross_env.engine.compiler.jit import compiled, operation


@operation(plain=lambda bits: int(bits).bit_count())
def count(_typing: Any, _bits: Any) -> Any:
    return types.int64(types.int64), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@operation(plain=lambda bits: int(bits & -bits).bit_length() - 1 if bits else 64)
def lowest(_typing: Any, _bits: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), generate


# For a narrow integer passed on: Numba would compile the callee again for each width.
wide: Any = np.int64


@compiled
def has(bits: int, index: int) -> int:
    return (bits >> index) & 1


@compiled
def low_bits(size: int) -> int:
    """The set {0, ..., size - 1}."""
    return (1 << size) - 1
