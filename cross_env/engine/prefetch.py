"""Fetching games into the CPU's cache early, so that large batches stay quick."""

import numpy as np

from cross_env.engine.compiler.jit import compiled
from cross_env.engine.compiler.memory import prefetch
from cross_env.engine.state import CACHE_LINE, STATE
from cross_env.util.arrays import Array

_OFFSETS = {name: field[1] for name, field in (STATE.fields or {}).items()}
_BY_SEAT = ("lacks_suit", "lacks_double", "left_open", "passed_over")
# What most moves touch, with few seats and a small set.
_BUSY = (
    *(_OFFSETS[name] for name in (*_BY_SEAT, "legal")),
    *range(_OFFSETS["turn"], _OFFSETS["hands"] + 2 * CACHE_LINE, CACHE_LINE),
    _OFFSETS["stock"] + 3 * CACHE_LINE // 4,
)
_LEGAL = _OFFSETS["legal"]


def new_states(count: int) -> Array:
    """Zeroed states that each start on a cache line, so that they span as few as they can."""
    memory = np.zeros(count * STATE.itemsize + CACHE_LINE, np.uint8)
    return np.frombuffer(memory, STATE, count, -memory.ctypes.data % CACHE_LINE)


@compiled
def prefetch_game(states: Array, row: int) -> None:
    for offset in _BUSY:
        prefetch(states, row, offset)


@compiled
def prefetch_log(states: Array, logs: Array, row: int) -> None:
    """Where the game's next move will be written."""
    prefetch(logs, row, states[row].moves * logs.strides[1])


@compiled
def prefetch_moves(states: Array, row: int) -> None:
    """What checking an action reads."""
    prefetch(states, row, _LEGAL)


@compiled
def prefetch_row(array: Array, row: int) -> None:
    for offset in range(0, array.strides[0], CACHE_LINE):
        prefetch(array, row, offset)
