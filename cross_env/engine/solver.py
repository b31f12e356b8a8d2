"""Exact results of two-sided hands with every tile face up, by alpha-beta search with a transposition table."""

import numpy as np

from cross_env.engine.compiler.bits import has, wide
from cross_env.engine.compiler.jit import compiled, kernel
from cross_env.engine.compiler.memory import copy_game
from cross_env.engine.moves import apply_move
from cross_env.engine.rng import scramble
from cross_env.engine.state import Record
from cross_env.util.arrays import Array

UNSOLVED = 2

# Results are side 0's: 1 for a win, 0 for a tie, -1 for a loss. A level of the search has a window on them.
LEVEL = np.dtype([("tried", np.int64), ("floor", np.int64), ("ceiling", np.int64), ("key", np.int64)])
# What is proved of a position's result, for when other moves lead to it again.
BOUNDS = np.dtype([("key", np.int64), ("least", np.int32), ("most", np.int32)])
TABLE_SIZE = 2**15


@compiled
def _hashed(kind: int, value: int) -> int:
    """Small enough to add up without overflow."""
    return wide(scramble(np.uint64(kind << 32 | value)) >> np.uint64(12))


@compiled
def _key(rules: Record, state: Record) -> int:
    """A hash of all that the result depends on. As a sum it ignores the order of the ends, unless they are trains."""
    flags = (state.first_turns << 5 | state.hub + 1) << 5 | state.owing_doubles
    key = _hashed(1, flags << 6 | state.turn << 3 | state.opened << 2 | state.drew << 1 | state.chaining)
    key += _hashed(0, (state.opener << 3 | state.last_layer) << 1 | state.free_move)
    for end in range(state.end_count):
        shown = wide(state.end_suits[end]) + 32 * end * rules.trains
        for ends in (state.owed, state.locked, state.marked, state.crosswise, state.bare, state.spinner_sides):
            shown = shown << 1 | has(ends, end)
        key += _hashed(2, shown)
    for seat in range(rules.players):
        key += _hashed(3 + seat, state.points[seat] + (state.totals[seat] << 16))
        for suit in range(rules.suits):
            key += _hashed(32 * (1 + seat) + suit, state.hands[seat, suit])
    for place in range(state.next_draw, rules.tiles):
        key += _hashed(512 + place, state.stock[place])
    return key


@compiled
def _search(rules: Record, line: Array, levels: Array, table: Array, budget: int) -> int:
    """The result of `line[1]`, below a level with the widest window. Numba cannot cache recursion."""
    levels[0].tried, levels[0].floor, levels[0].ceiling = 0, -1, 1
    levels[1] = levels[0]
    depth = 1
    while budget > 0:
        state, level, above = line[depth], levels[depth], levels[depth - 1]
        if level.tried == 0 and state.legal_count > 1:
            level.key = _key(rules, state)
            known = table[level.key % TABLE_SIZE]
            if known.key == level.key:
                level.floor, level.ceiling = max(level.floor, known.least), min(level.ceiling, known.most)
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
        if state.legal_count > 1:
            known = table[level.key % TABLE_SIZE]
            if known.key != level.key:
                known.key, known.least, known.most = level.key, -1, 1
            known.least = max(known.least, result if result > above.floor else -1)
            known.most = min(known.most, result if result < above.ceiling else 1)
        depth -= 1
        if depth == 0:
            return result
        if line[depth].turn % 2 == 0:
            above.floor = max(above.floor, result)
        else:
            above.ceiling = min(above.ceiling, result)
    return UNSOLVED


@kernel
def solve(
    rules: Array, states: Array, rows: Array, budget: int, line: Array, levels: Array, table: Array, results: Array
) -> None:
    """Side 0's result in each listed game, or UNSOLVED where that takes more than `budget` moves.

    `line` (of states) and `levels` are working space, each two longer than the longest hand. `table` starts at 0.
    """
    for index in range(len(rows)):
        copy_game(line[1], states[rows[index]])
        results[index] = _search(rules[0], line, levels, table, budget)
