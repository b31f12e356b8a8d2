"""Exact results of two-sided hands with every tile face up, by alpha-beta search."""

import numpy as np

from cross_env.engine.compiler.bits import has, wide
from cross_env.engine.compiler.jit import compiled, kernel
from cross_env.engine.compiler.memory import copy_game
from cross_env.engine.moves import apply_move
from cross_env.engine.state import Record
from cross_env.util.arrays import Array

UNSOLVED = 2

# One level of the search. Results are side 0's: 1 for a win, 0 for a tie, -1 for a loss.
LEVEL = np.dtype([("tried", np.int64), ("floor", np.int64), ("ceiling", np.int64)])


@compiled
def _search(rules: Record, line: Array, levels: Array, budget: int) -> int:
    """The result of `line[0]`. It keeps its own stack, since Numba cannot cache recursion."""
    depth = 0
    levels[0].tried, levels[0].floor, levels[0].ceiling = 0, -1, 1
    while budget > 0:
        state, level = line[depth], levels[depth]
        if level.tried < state.legal_count and level.floor < level.ceiling:
            copy_game(line[depth + 1], state)
            levels[depth + 1] = level
            level.tried += 1
            depth += 1
            levels[depth].tried = 0
            # Heavy tiles first: they are more often right, and so cut more.
            apply_move(rules, line[depth], wide(state.legal[state.legal_count - level.tried]))
            budget -= 1
            continue
        if state.over:
            result = has(state.winners, 0) - has(state.winners, 1)
        else:
            result = level.floor if state.turn % 2 == 0 else level.ceiling
        if depth == 0:
            return result
        depth -= 1
        if line[depth].turn % 2 == 0:
            levels[depth].floor = max(levels[depth].floor, result)
        else:
            levels[depth].ceiling = min(levels[depth].ceiling, result)
    return UNSOLVED


@kernel
def solve(rules: Array, states: Array, rows: Array, budget: int, line: Array, levels: Array, results: Array) -> None:
    """Side 0's result in each listed game, or UNSOLVED where that takes more than `budget` moves.

    `line` (of states) and `levels` are working space, each one longer than the longest hand.
    """
    for index in range(len(rows)):
        copy_game(line[0], states[rows[index]])
        results[index] = _search(rules[0], line, levels, budget)
