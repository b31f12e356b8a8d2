"""Sets of suits, seats or ends held as the bits of an integer."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from cross_env.engine.jit import compiled


@intrinsic
def _count_ones(_typing: Any, _bits: Any) -> Any:
    return types.int64(types.int64), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@intrinsic
def _trailing_zeros(_typing: Any, _bits: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), generate


# Numba supplies the first argument of an intrinsic, which a type checker cannot know.
count: Any = _count_ones
lowest: Any = _trailing_zeros

# For a narrow integer passed on: Numba would compile the callee again for each width.
wide: Any = np.int64


@compiled
def has(bits: int, index: int) -> int:
    return (bits >> index) & 1


@compiled
def first(size: int) -> int:
    """The set {0, ..., size - 1}."""
    return (1 << size) - 1
