"""Names of tiles and moves: the canonical spelling out, and what people type in."""

import operator
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from cross_env.rules.variants import Rules
from cross_env.util.checks import plain_text, quote

_BETWEEN = r" ?[-|:/, \u2010-\u2015\u2212] ?"  # word processors turn a hyphen into one of several dashes
_MOVE = re.compile(rf"[\[(]? ?([0-9][0-9]?){_BETWEEN}([0-9][0-9]?) ?[\])]? ?(?:@ ?([0-9]|m))? ?[\])]?")
_LONGEST = 64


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
    match = _MOVE.fullmatch(plain_text(text))
    return (int(match[1]), int(match[2]), match[3]) if match else None


def parse_tile(rules: Rules, text: object) -> int:
    parts = _split(text)
    if parts is None or parts[2] is not None:
        raise ValueError(f"{quote(text)} is not a tile; write one like '6-3'")
    if max(parts[:2]) > rules.max_pip:
        raise ValueError(f"{quote(text)} is not in the double-{rules.max_pip} set")
    return tile_number(*parts[:2])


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
    action = _action_ids(rules, seat).get(_tidy(name)) if isinstance(name, str) else None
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
    """The legal action that `move`, a name or an id, stands for."""
    if not legal:
        raise ValueError(f"{quote(move)} cannot be played: the hand is over")
    names = move_names(rules, seat)
    if isinstance(move, str):
        readings = _readings(names, legal, move)
        if len(readings) > 1:
            raise ValueError(f"{quote(move)} could mean {' or '.join(names[action] for action in readings)}")
        shown = quote(move)
    else:
        action = check_action(rules, move)
        readings = [action] if action in legal else []
        shown = f"action {action} ({names[action]})"
    if not readings:
        raise ValueError(
            f"{shown} is not legal for seat {seat}; legal moves: {', '.join(names[action] for action in legal)}"
        )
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
