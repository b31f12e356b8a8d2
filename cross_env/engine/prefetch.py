"""Fetching games into the CPU's cache early, so that large batches stay quick."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from cross_env.engine.jit import compiled, operation
from cross_env.engine.state import STATE, Array

_LINE = 64
_OFFSETS = {name: field[1] for name, field in (STATE.fields or {}).items()}
_BY_SEAT = ("lacks_suit", "lacks_double", "left_open", "passed_over")
# What most moves touch, with few seats and a small set.
_BUSY = (
    *(_OFFSETS[name] for name in (*_BY_SEAT, "legal")),
    *range(_OFFSETS["turn"], _OFFSETS["hands"] + 2 * _LINE, _LINE),
    _OFFSETS["stock"] + 3 * _LINE // 4,
)
_LEGAL = _OFFSETS["legal"]


def new_states(count: int) -> Array:
    """Zeroed states that each start on a cache line, so that they span as few as they can."""
    memory = np.zeros(count * STATE.itemsize + _LINE, np.uint8)
    return np.frombuffer(memory, STATE, count, -memory.ctypes.data % _LINE)


@operation
def _prefetch(_typing: Any, _address: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        signature = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        for_reading, keep_near, as_data = (cgutils.int32_t(flag) for flag in (0, 3, 1))
        builder.call(function, [builder.inttoptr(args[0], cgutils.voidptr_t), for_reading, keep_near, as_data])

    return types.void(types.uintp), generate


@compiled
def _fetch(array: Array, row: int, offset: int) -> None:
    """A row past the end does no harm: fetching never faults."""
    _prefetch(array.ctypes.data + row * array.strides[0] + offset)


@compiled
def prefetch_game(states: Array, row: int) -> None:
    for offset in _BUSY:
        _fetch(states, row, offset)


@compiled
def prefetch_log(states: Array, logs: Array, row: int) -> None:
    """Where the game's next move will be written."""
    _fetch(logs, row, states[row].moves * logs.strides[1])


@compiled
def prefetch_moves(states: Array, row: int) -> None:
    """What checking an action reads."""
    _fetch(states, row, _LEGAL)


@compiled
def prefetch_row(array: Array, row: int) -> None:
    for offset in range(0, array.strides[0], _LINE):
        _fetch(array, row, offset)
