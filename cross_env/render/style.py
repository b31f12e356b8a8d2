"""How tiles look, in pictures and in the browser alike."""

from cross_env.rules.variants import SETS, Rules

FELT, FELT_DARK, WOOD = "#17604a", "#0f4434", "#4a3120"
IVORY, IVORY_EDGE, DIVIDER = "#fbf6e9", "#b9ac8b", "#c4b898"
BACK, BACK_EDGE = "#22344a", "#56708f"
GOLD, INK, CHALK, FAINT = "#f2c75c", "#22262b", "#f4f1e6", "#7fae9c"
SEAT_COLOURS = ("#f2c75c", "#8fc7f2", "#f2998f", "#c3a8f0", "#9bdc9f", "#f5ad6b", "#7fdcd4", "#f0a3d0")

# Large sets give each number a colour, since nobody counts eleven pips at a glance.
_SUIT_COLOURS = (
    INK, "#1787c9", "#1f8a3b", "#d02b2b", "#8a5220", "#1f3fae", "#c98200", "#8332ac", "#0b7d78", "#3d3d46",
    "#e25b0e", "#8f1238", "#5d7284", "#d23b94", "#5d7d12", "#4a2fd0", "#a8431f", "#0a5c8a", "#22262b",
)  # fmt: skip

_RING = [complex(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]
_CORNERS = [pip for pip in _RING if pip.real and pip.imag]
_SIDES = [pip for pip in _RING if pip.imag]
_DICE: list[list[complex]] = [
    [], [0], [-1 + 1j, 1 - 1j], [-1 + 1j, 0, 1 - 1j], _CORNERS, [*_CORNERS, 0],
    _SIDES, [*_SIDES, 0], _RING, [*_RING, 0],
]  # fmt: skip
_ROWS = {
    10: (4, 2, 4), 11: (4, 3, 4), 12: (4, 4, 4), 13: (4, 3, 2, 4), 14: (4, 3, 3, 4), 15: (4, 4, 3, 4),
    16: (4, 4, 4, 4), 17: (4, 3, 3, 3, 4), 18: (4, 3, 4, 3, 4),
}  # fmt: skip


def _spread(count: int) -> list[float]:
    return [2 * place / (count - 1) - 1 for place in range(count)]


def _pips(number: int) -> tuple[list[complex], float]:
    if number < len(_DICE):
        return [0.5 * pip for pip in _DICE[number]], 0.19 if number < 7 else 0.175
    rows = _ROWS[number]
    pips = [0.58 * complex(x, y) for y, count in zip(_spread(len(rows)), rows, strict=True) for x in _spread(count)]
    return pips, 0.15 if len(rows) < 5 else 0.125


# For each number, the middles of its pips in a half that spans -1 to 1, and their radius.
PIPS = [_pips(number) for number in range(max(SETS) + 1)]


def pip_colours(rules: Rules) -> tuple[str, ...]:
    return _SUIT_COLOURS[: rules.suits] if rules.max_pip > 6 else (INK,) * rules.suits
