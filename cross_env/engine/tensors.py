"""Running a tape of tensor operations, which `networks/compiled_graph.py` writes from a traced network.

A small network is hundreds of small operations, and a general runtime spends more on starting each than on its sums.
This runs the whole tape for one block of positions at a time, so the block's tensors stay in the CPU's cache.
Every sum has a fixed order, so a position's result does not depend on the others in its batch.

An instruction is five nested loops over a result and two operands, each an address with a step for each loop. Its
numbers are linear in the block's size: a constant, a factor for its positions and a factor for its moves.
"""

import numpy as np

from cross_env.engine.compiler import floats as v
from cross_env.engine.compiler.floats import SQUARE, WIDTH
from cross_env.engine.compiler.jit import compiled, kernel, subroutine
from cross_env.engine.compiler.memory import on_stack
from cross_env.util.arrays import Array

OPERATORS = (
    "Copy", "Add", "Sub", "Mul", "Div", "Max", "Min", "IfPositive", "Exp", "Log", "Sqrt", "Floor",
    "MatMul", "Gather", "Scatter",
)  # fmt: skip
_COPY, _ADD, _SUB, _MUL, _DIV, _MAX, _MIN, _IF_POSITIVE, _EXP, _LOG, _SQRT, _FLOOR, _MATMUL, _GATHER, _SCATTER = range(
    15
)

# An instruction: its operator, the loops' lengths, and for the result and each operand a buffer, an offset and steps.
LOOPS = 5
_TENSOR = 2 + LOOPS
_OUT, _A, _B, _FIELDS = (1 + LOOPS + place * _TENSOR for place in range(4))
_ROWS = 6  # of a matrix product at once; AVX2's registers hold no more sums


@kernel
def run_tape(tape: Array, buffers: Array, starts: Array) -> None:
    """`tape` is (instructions, 3, fields). `starts` (blocks + 1, 2) are each block's first position and first move.

    `buffers` (any, 4) hold an address, and the bytes by which it moves on for each block, position and move.
    """
    f = on_stack(np.int64, _FIELDS)
    for block in range(len(starts) - 1):
        position, move = starts[block, 0], starts[block, 1]
        positions, moves = starts[block + 1, 0] - position, starts[block + 1, 1] - move
        for line in range(len(tape)):
            for i in range(_FIELDS):
                f[i] = tape[line, 0, i] + tape[line, 1, i] * positions + tape[line, 2, i] * moves
            for tensor in range(_OUT, _FIELDS, _TENSOR):
                base = buffers[f[tensor]]
                f[tensor + 1] += base[0] + base[1] * block + base[2] * position + base[3] * move
            for i in range(f[1]):
                for j in range(f[2]):
                    out = f[_OUT + 1] + i * f[_OUT + 2] + j * f[_OUT + 3]
                    a, b = f[_A + 1] + i * f[_A + 2] + j * f[_A + 3], f[_B + 1] + i * f[_B + 2] + j * f[_B + 3]
                    if f[0] == _MATMUL:
                        _matmul(f, out, a, b)
                    elif f[0] > _MATMUL:
                        _gather(f, out, a, b)
                    else:
                        _elementwise(f, out, a, b)


@subroutine
def _elementwise(f: Array, out: int, a: int, b: int) -> None:
    """The commonest operators get loops of their own, with no choice inside."""
    operator = f[0]
    if operator == _COPY and f[_OUT + 6] == f[_A + 5] == 4 < f[_A + 6] and min(f[4], f[5]) >= SQUARE:
        _transpose(f, out, a)
    elif f[_OUT + 6] != 4 or f[_A + 6] > 4 or f[_B + 6] > 4:
        _one_by_one(f, out, a, b)
    elif operator == _ADD:
        _by_rows(_ADD, f, out, a, b)
    elif operator == _MUL:
        _by_rows(_MUL, f, out, a, b)
    elif operator == _MAX:
        _by_rows(_MAX, f, out, a, b)
    elif operator == _COPY:
        _by_rows(_COPY, f, out, a, b)
    elif operator == _IF_POSITIVE:
        _by_rows(_IF_POSITIVE, f, out, a, b)
    else:
        _by_rows(operator, f, out, a, b)


@compiled
def _by_rows(operator: int, f: Array, out: int, a: int, b: int) -> None:
    rows, length, a_step, b_step = f[4], f[5], f[_A + 6], f[_B + 6]
    out_row, a_row, b_row, whole = f[_OUT + 5], f[_A + 5], f[_B + 5], length - length % WIDTH
    for i in range(f[3]):
        to, x, y = out + i * f[_OUT + 4], a + i * f[_A + 4], b + i * f[_B + 4]
        for _ in range(rows):
            done = 0
            while done < whole:
                _apply(operator, to + 4 * done, x + a_step * done, a_step, y + b_step * done, b_step, WIDTH)
                done += WIDTH
            if done < length:
                _apply(operator, to + 4 * done, x + a_step * done, a_step, y + b_step * done, b_step, length - done)
            to, x, y = to + out_row, x + a_row, y + b_row


@compiled
def _apply(operator: int, out: int, a: int, a_step: int, b: int, b_step: int, count: int) -> None:
    x = v.load(a, count) if a_step else v.spread(v.float_at(a))
    y = v.load(b, count) if b_step else v.spread(v.float_at(b))
    if operator == _ADD:
        x = v.add(x, y)
    elif operator == _SUB:
        x = v.subtract(x, y)
    elif operator == _MUL:
        x = v.multiply(x, y)
    elif operator == _DIV:
        x = v.divide(x, y)
    elif operator == _MAX:
        x = v.maximum(x, y)
    elif operator == _MIN:
        x = v.minimum(x, y)
    elif operator == _IF_POSITIVE:
        x = v.if_positive(x, y)
    elif operator == _EXP:
        x = _exp(x)
    elif operator == _FLOOR:
        x = v.floor(x)
    elif operator == _SQRT:
        x = v.sqrt(x)
    elif operator == _LOG:
        x = _log(x)
    v.store(out, count, x)


@compiled
def _exp(x: Array) -> Array:
    """A power of two, times Taylor's series for the rest. The C library would take the lanes one by one."""
    x = v.minimum(v.maximum(x, -87.0), 88.0)
    power = v.floor(v.multiply_add(x, np.log2(np.e), 0.5))
    rest = v.multiply_add(power, 2.12194440e-4, v.multiply_add(power, -0.693359375, x))  # ln 2 in two exact parts
    series = v.multiply_add(v.multiply_add(v.multiply_add(rest, 1 / 720, 1 / 120), rest, 1 / 24), rest, 1 / 6)
    series = v.multiply_add(v.multiply_add(v.multiply_add(series, rest, 1 / 2), rest, 1.0), rest, 1.0)
    return v.multiply(series, v.power_of_two(power))


@compiled
def _log(x: Array) -> Array:
    """Of positive numbers: a power of two, and the series of 2 artanh for the rest, which lies near 1."""
    power = v.exponent(v.multiply(x, np.sqrt(2.0)))
    rest = v.divide(x, v.power_of_two(power))
    ratio = v.divide(v.subtract(rest, 1.0), v.add(rest, 1.0))
    square = v.multiply(ratio, ratio)
    series = v.multiply_add(v.multiply_add(v.multiply_add(square, 2 / 7, 2 / 5), square, 2 / 3), square, 2.0)
    return v.multiply_add(power, np.log(2.0), v.multiply(ratio, series))


@compiled
def _transpose(f: Array, out: int, a: int) -> None:
    """The last square of each side overlaps the one before."""
    rows, columns, out_row, a_row = f[4], f[5], f[_OUT + 5], f[_A + 6]
    for i in range(f[3]):
        for j in range(0, rows, SQUARE):
            row = min(j, rows - SQUARE)
            to, x = out + i * f[_OUT + 4] + row * out_row, a + i * f[_A + 4] + 4 * row
            for k in range(0, columns, SQUARE):
                column = min(k, columns - SQUARE)
                v.transpose(to + 4 * column, out_row, x + column * a_row, a_row)


@compiled
def _one_by_one(f: Array, out: int, a: int, b: int) -> None:
    """Where a row is not in one piece: a transposing copy, or a sum or a maximum along it."""
    operator, length, out_step, a_step, b_step = f[0], f[5], f[_OUT + 6], f[_A + 6], f[_B + 6]
    for i in range(f[3]):
        for j in range(f[4]):
            to, x = out + i * f[_OUT + 4] + j * f[_OUT + 5], a + i * f[_A + 4] + j * f[_A + 5]
            if operator == _COPY:
                for k in range(length):
                    v.put_float(to + k * out_step, v.float_at(x + k * a_step))
                continue
            for k in range(length):
                one, other = v.float_at(x + k * a_step), v.float_at(b + i * f[_B + 4] + j * f[_B + 5] + k * b_step)
                v.put_float(to + k * out_step, one + other if operator == _ADD else max(one, other))


@subroutine
def _matmul(f: Array, out: int, a: int, b: int) -> None:
    """The last three loops are the rows, the terms of each sum, and the columns."""
    rows, columns = f[3], f[5]
    for row in range(0, rows, _ROWS):
        to, left, last = out + row * f[_OUT + 4], a + row * f[_A + 4], min(rows - row, _ROWS) - 1
        column = 0
        while column + WIDTH <= columns:
            _product_tile(f, to + 4 * column, left, b + 4 * column, last, WIDTH)
            column += WIDTH
        if column + WIDTH // 2 == columns:  # a width that is known here takes half the multiplications
            _product_tile(f, to + 4 * column, left, b + 4 * column, last, WIDTH // 2)
        elif column < columns:
            _product_tile(f, to + 4 * column, left, b + 4 * column, last, columns - column)


@compiled
def _product_tile(f: Array, out: int, a: int, b: int, last: int, count: int) -> None:
    """Six rows, in registers. Past the `last`, that one is worked out again."""
    r1, r2, r3, r4, r5 = min(1, last), min(2, last), min(3, last), min(4, last), last
    row, a_step, b_step = f[_A + 4], f[_A + 5], f[_B + 5]
    s0 = s1 = s2 = s3 = s4 = s5 = v.spread(0.0)
    for _ in range(f[4]):
        right = v.load(b, count)
        s0 = v.multiply_add(v.float_at(a), right, s0)
        s1 = v.multiply_add(v.float_at(a + r1 * row), right, s1)
        s2 = v.multiply_add(v.float_at(a + r2 * row), right, s2)
        s3 = v.multiply_add(v.float_at(a + r3 * row), right, s3)
        s4 = v.multiply_add(v.float_at(a + r4 * row), right, s4)
        s5 = v.multiply_add(v.float_at(a + r5 * row), right, s5)
        a, b = a + a_step, b + b_step
    row = f[_OUT + 4]
    v.store(out, count, s0)
    v.store(out + r1 * row, count, s1)
    v.store(out + r2 * row, count, s2)
    v.store(out + r3 * row, count, s3)
    v.store(out + r4 * row, count, s4)
    v.store(out + r5 * row, count, s5)


@subroutine
def _gather(f: Array, out: int, a: int, indexes: int) -> None:
    """The fourth loop runs over indexes, which pick rows of `a` to copy or, to scatter, rows of `out` to add to."""
    scatter, count, length, out_row, a_row = f[0] == _SCATTER, f[4], f[5], f[_OUT + 5], f[_A + 5]
    for i in range(f[3]):
        out_start, a_start = out + i * f[_OUT + 4], a + i * f[_A + 4]
        for place in range(count):
            index = v.integer_at(indexes + 8 * place)
            to, x = out_start + (index if scatter else place) * out_row, a_start + (place if scatter else index) * a_row
            done = 0
            while done + WIDTH <= length:
                _apply(_ADD if scatter else _COPY, to + 4 * done, x + 4 * done, 4, to + 4 * done, 4, WIDTH)
                done += WIDTH
            if length == 1 and not scatter:
                v.put_float(to, v.float_at(x))
            elif done < length:
                _apply(_ADD if scatter else _COPY, to + 4 * done, x + 4 * done, 4, to + 4 * done, 4, length - done)
