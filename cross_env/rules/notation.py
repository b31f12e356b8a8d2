"""Names of tiles and moves: the canonical spelling out, and what people type in."""

import operator
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from cross_env.rules.variants import Rules
from cross_env.util.checks import plain_text, quote, whole_number

_BETWEEN = r" ?[-|:/,x_ \u2010-\u2015\u2212] ?"  # word processors turn a hyphen into one of several dashes
_MOVE = re.compile(rf"[\[(]? ?([0-9][0-9]?){_BETWEEN}([0-9][0-9]?) ?[\])]? ?(?:@ ?([0-9]|m))? ?[\])]?")
_DRAW = re.compile(r"draw ?[:=]? ?(.+)")
_LONGEST = 64
# For `str.translate`: Unicode's double-6 sets, lying and standing.
_PICTURED_TILES = {first + tile: f" {tile // 7}-{tile % 7} " for first in (0x1F031, 0x1F063) for tile in range(49)}


class IllegalMove(ValueError):
    """No reading of a move is legal."""


class ToldMove(NamedTuple):
    """A move of a history, as far as it can be read without the position."""

    move: Any  # for `read_move`
    tile: int | None = None  # laid
    end: str | None = None
    drawn: int | None = None


def tile_halves(tile: int) -> tuple[int, int]:
    """The high and low halves of a tile id."""
    high = int(((8 * tile + 1) ** 0.5 - 1) / 2)
    return high, tile - high * (high + 1) // 2


def tile_name(tile: int) -> str:
    return "{}-{}".format(*tile_halves(tile))


def tile_number(one: int, other: int) -> int:
    high, low = max(one, other), min(one, other)
    return high * (high + 1) // 2 + low


def _split(text: object) -> tuple[int, int, str | None] | None:
    if not isinstance(text, str) or len(text) > _LONGEST:
        return None
    match = _MOVE.fullmatch(plain_text(text.translate(_PICTURED_TILES)))
    return (int(match[1]), int(match[2]), match[3]) if match else None


def is_move(text: str) -> bool:
    """Whether it is spelt as a move, legal or not."""
    return bool(_split(text)) or plain_text(text) in ("draw", "pass")


def _spellings(value: Any) -> list[Any]:
    """A pair of numbers as text, both ways round if it has no order. Anything else is left as it is."""
    unordered = isinstance(value, set | frozenset | Mapping)
    if not (unordered or isinstance(value, list | tuple) or getattr(value, "shape", None) == (2,)):
        return [value]
    halves = list(value.values() if isinstance(value, Mapping) else value)
    if len(halves) == 1 and isinstance(value, set | frozenset):
        halves *= 2
    try:
        one, other = (whole_number("a half", half, 0, 99) for half in halves)
    except ValueError:
        return [value]
    return [f"{one}-{other}", f"{other}-{one}"] if unordered and one != other else [f"{one}-{other}"]


def _run_together(rules: Rules, text: str) -> list[tuple[int, int, None]]:
    """The tiles of the set that digits with nothing between them could be, such as "63" or "1012"."""
    digits = plain_text(text[:_LONGEST])
    halves = {str(half): half for half in range(rules.suits)} | {f"{half:02}": half for half in range(rules.suits)}
    cuts = [(digits[:cut], digits[cut:]) for cut in (1, 2)]
    if len(digits) == 3:  # a half is padded with a zero only if both are
        cuts = [cut for cut in cuts if not max(cut, key=len).startswith("0")]
    found = {tile_number(halves[one], halves[other]) for one, other in cuts if one in halves and other in halves}
    return [(*tile_halves(tile), None) for tile in sorted(found)]


def parse_tile(rules: Rules, tile: object) -> int:
    text = _spellings(tile)[0]
    parts = _split(text)
    readings = [parts] if parts else _run_together(rules, text) if isinstance(text, str) else []
    if len(readings) > 1:
        raise ValueError(f"{quote(tile)} could mean {' or '.join(f'{high}-{low}' for high, low, _ in readings)}")
    if not readings or readings[0][2] is not None:
        raise ValueError(f"{quote(tile)} is not a tile; write one like '6-3' or [6, 3]")
    if max(readings[0][:2]) > rules.max_pip:
        raise ValueError(f"{quote(tile)} is not in the double-{rules.max_pip} set")
    return tile_number(*readings[0][:2])


@lru_cache(maxsize=256)
def move_names(rules: Rules, seat: int) -> tuple[str, ...]:
    """The name of every action id when `seat` is the mover."""
    if rules.trains:
        ends = [f"@{(seat + place) % rules.players}" for place in range(rules.players)] + ["@m"]
    else:
        ends = ["", *(f"@{end}" for end in range(rules.named_ends))]
    suits = range(rules.suits)
    return (*(f"{a}-{b}{end}" for end in ends for a in suits for b in suits), "draw", "pass")


@lru_cache(maxsize=256)
def _action_ids(rules: Rules, seat: int) -> dict[str, int]:
    return {name: action for action, name in enumerate(move_names(rules, seat))}


def _tidy(text: str) -> str:
    parts = _split(text)
    if parts is None:
        return plain_text(text)
    return f"{parts[0]}-{parts[1]}" + (f"@{parts[2]}" if parts[2] else "")


def action_id(rules: Rules, seat: int, name: object) -> int:
    text, *turned_round = _spellings(name)
    if turned_round:
        raise ValueError(f"{quote(name)} could mean {text} or {turned_round[0]}")
    action = _action_ids(rules, seat).get(_tidy(text)) if isinstance(text, str) else None
    if action is None:
        raise ValueError(f"{quote(name)} is not a move in {rules}")
    return action


def check_action(rules: Rules, action: Any) -> int:
    try:
        number = None if isinstance(action, bool) else operator.index(action)
    except TypeError:
        number = None
    if number is None:
        raise ValueError(f"an action id is a whole number, not {quote(action)}")
    if not 0 <= number < rules.num_actions:
        raise ValueError(f"action {quote(number)} is out of range: ids run from 0 to {rules.num_actions - 1}")
    return number


def read_move(rules: Rules, seat: int, legal: Sequence[int], move: object) -> int:
    """The legal action that `move`, a name, a pair of numbers or an id, stands for."""
    if not legal:
        raise ValueError(f"{quote(move)} cannot be played: the hand is over")
    names = move_names(rules, seat)
    spellings = _spellings(move)
    if isinstance(spellings[0], str):
        if not isinstance(move, str) and max(map(int, spellings[0].split("-"))) > rules.max_pip:
            raise ValueError(f"{quote(move)} is out of range: the halves of a tile run from 0 to {rules.max_pip}")
        readings = sorted({action for text in spellings for action in _readings(names, legal, text)})
        if len(readings) > 1:
            raise ValueError(f"{quote(move)} could mean {' or '.join(names[action] for action in readings)}")
    else:
        action = check_action(rules, move)
        readings = [action] if action in legal else []
    if not readings:
        offered = f"legal moves: {', '.join(names[action] for action in legal)}"
        if isinstance(move, str) and (tiles := _run_together(rules, move)):
            meant = " or ".join(f"'{high}-{low}'" for high, low, _ in tiles)
            advice = f"write a tile as {meant}, and an action id as a number"
            raise IllegalMove(f"{quote(move)} is not a move; {advice}; {offered}")
        shown = quote(move) if isinstance(spellings[0], str) else f"action {action} ({names[action]})"
        raise IllegalMove(f"{shown} is not legal for seat {seat}; {offered}")
    return readings[0]


def _readings(names: Sequence[str], legal: Sequence[int], text: str) -> list[int]:
    """The legal moves that match the text as written or, failing that, with the tile turned round."""
    wanted = _tidy(text)
    exact = [action for action in legal if names[action] == wanted]
    parts = _split(text)
    if exact or parts is None:
        return exact
    one, other, end = parts
    for halves in (f"{one}-{other}", f"{other}-{one}"):
        readings = [
            action
            for action in legal
            if names[action] == f"{halves}@{end}" or (end is None and names[action].split("@")[0] == halves)
        ]
        if readings:
            return readings
    return []


def read_told_move(rules: Rules, move: Any) -> ToldMove:
    """Any move that `read_move` takes, or a draw with its tile: "draw 5-1" or ("draw", [5, 1])."""
    if isinstance(move, list | tuple) and len(move) == 2 and isinstance(move[0], str) and _tidy(move[0]) == "draw":
        return ToldMove("draw", drawn=parse_tile(rules, move[1]))
    text = _spellings(move)[0]
    is_id = not isinstance(text, str)
    if is_id:
        text = move_names(rules, 0)[check_action(rules, move)]
    if not (parts := _split(text)):
        if (word := plain_text(text[: _LONGEST + 1])) in ("draw", "pass"):
            return ToldMove(word)
        if match := _DRAW.fullmatch(word):
            return ToldMove("draw", drawn=parse_tile(rules, match[1]))
        raise ValueError(f"{quote(move)} is not a move; write one like '6-3', 'draw', 'draw 5-1' or 'pass'")
    if rules.first_turn == "chain" and (is_id or parts[2] is None):
        raise ValueError(f"{quote(move)} must name its train, like '6-3@0', or a chain hides whose move it is")
    return ToldMove(move, parse_tile(rules, f"{parts[0]}-{parts[1]}"), parts[2])
