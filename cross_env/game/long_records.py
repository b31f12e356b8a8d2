"""Parsing a record one hand at a time. Parsed whole, it could take thirty times its size before any check."""

import re
from collections.abc import Iterator
from typing import Any

from cross_env.game.record_format import size_limit
from cross_env.util.files import MAX_TEXT_BYTES, parse_json

_FIRST_HAND = re.compile(r'"hands"\s*+:\s*+\[\s*+(?=\{)', re.IGNORECASE)
_LAST_HAND = re.compile(r".*\}(?=\s*+\])", re.DOTALL)
_HAND = re.compile(r"(\{[^{}]*+\{[^{}]*+\}[^{}]*+\})(?:\s*+,\s*+(?=\{)|\Z)")  # an object around one other, its deal


def parse_record(text: str, kind: str) -> tuple[Any, Iterator[Any]]:
    """The record, and the hands that were left out of it: all those of a long one, parsed as they are asked for."""
    if len(text) <= MAX_TEXT_BYTES:
        return parse_json(text, kind), iter(())
    first = _FIRST_HAND.search(text, 0, MAX_TEXT_BYTES)
    last = first and _LAST_HAND.match(text, max(len(text) - MAX_TEXT_BYTES, first.end()))
    if not (first and last) or len(text) > size_limit(frame := text[: first.end()] + text[last.end() :]):
        raise ValueError(
            f"the {kind} is larger than the limit of {MAX_TEXT_BYTES:,} bytes, and is no whole match to a 'target'"
        )
    return parse_json(frame, kind), _hands(text, first.end(), last.end(), kind)


def _hands(text: str, start: int, end: int, kind: str) -> Iterator[Any]:
    while start < end:
        found = _HAND.match(text, start, min(start + MAX_TEXT_BYTES, end))
        try:
            if found is None:
                raise ValueError(f"a hand must hold a 'deal' and its 'moves', within {MAX_TEXT_BYTES:,} bytes")
            hand = parse_json(found[1], "hand")
        except ValueError as error:
            line = text.count("\n", 0, start) + 1
            raise ValueError(f"in the hand from line {line} of the {kind}: {error}") from None
        yield hand
        start = found.end()
