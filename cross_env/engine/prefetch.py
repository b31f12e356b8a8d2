"""Asking the CPU for a game's memory before it is needed, so that a large batch costs no more for each game."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from cross_env.engine.jit import compiled
from cross_env.engine.state import STATE, Array

_LINE = 64
_OFFSETS = {name: field[1] for name, field in (STATE.fields or {}).items()}
_BY_SEAT = ("lacks_suit", "lacks_double", "left_open", "passed_over")
# What a move touches with few seats and a small set: all up to the second hand, and the start of each later field.
_BUSY = (
    *range(0, _OFFSETS["hands"] + 2 * _LINE, _LINE),
    *(_OFFSETS[name] for name in (*_BY_SEAT, "legal", "leader", "points")),
    *(_OFFSETS[name] + 3 * _LINE // 4 for name in (*_BY_SEAT, "stock")),
)
_CHECKED = tuple(_OFFSETS[name] for name in ("over", "legal_count", "legal"))


@intrinsic
def _prefetch(_typing: Any, _address: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> None:
        signature = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        for_reading, keep_near, as_data = (cgutils.int32_t(flag) for flag in (0, 3, 1))
        builder.call(function, [builder.inttoptr(args[0], cgutils.voidptr_t), for_reading, keep_near, as_data])

    return types.void(types.uintp), generate


_fetch: Any = _prefetch


@compiled
def prefetch_game(states: Array, row: int) -> None:
    for offset in _BUSY:
        _fetch(states.ctypes.data + row * states.strides[0] + offset)


@compiled
def prefetch_log(states: Array, logs: Array, row: int) -> None:
    """Where the game's next move will be written."""
    _fetch(logs.ctypes.data + row * logs.strides[0] + states[row].moves * logs.strides[1])


@compiled
def prefetch_moves(states: Array, row: int) -> None:
    """What checking an action reads."""
    for offset in _CHECKED:
        _fetch(states.ctypes.data + row * states.strides[0] + offset)
