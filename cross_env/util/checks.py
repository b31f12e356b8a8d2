"""Checks on what users type. Each one returns the clean value or raises a one-line ValueError."""

import difflib
import numbers
import re
import reprlib
import secrets
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal, InvalidOperation
from typing import Any

MAX_SEED = 2**64 - 1
ORDINARY_ERRORS = (ValueError, OSError, FloatingPointError, MemoryError)  # whose messages need no traceback

_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 80


def quote(value: object) -> str:
    """A value as an error message shows it: short and on one line."""
    try:
        text = " ".join(_brief.repr(value).splitlines())
    except ValueError:  # an integer with more digits than Python will print
        return "a value too large to show"
    return text if len(text) <= 100 else text[:97] + "..."


def one_line(error: Exception | str) -> str:
    return " ".join([*str(error).splitlines(), *getattr(error, "__notes__", ())]) or type(error).__name__


@contextmanager
def error_prefix(prefix: str) -> Iterator[None]:
    """A ValueError from the block says what it is about, as `prefix: its message`."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{prefix}: {error}") from None


def plain_text(text: str) -> str:
    """Lower case, with single spaces, and full-width letters and digits as ordinary ones."""
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


def plain_name(name: str) -> str:
    """`Chicken Foot` and `chicken-foot` both become `chicken_foot`."""
    return re.sub(r"[ _-]+", "_", plain_text(name))


def unknown(kind: str, name: object, known: Iterable[str]) -> ValueError:
    """The error for a name that is not among `known`, with the nearest one suggested."""
    names = list(known)
    nearest = difflib.get_close_matches(plain_name(name[:80]), names, n=1, cutoff=0.7) if isinstance(name, str) else []
    advice = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names)}"
    return ValueError(f"unknown {kind} {quote(name)}; {advice}")


def one_of(kind: str, name: object, known: Iterable[str]) -> str:
    names = list(known)
    if isinstance(name, str) and plain_name(name) in names:
        return plain_name(name)
    raise unknown(kind, name, names)


def known_keys(kind: str, mapping: Mapping[Any, Any], known: Iterable[str]) -> dict[str, Any]:
    """The mapping with its keys spelt as in `known`. An unknown key is refused, as are two spellings of one."""
    names, clean = list(known), {}
    for key, value in mapping.items():
        name = one_of(kind, key, names)
        if name in clean:
            raise ValueError(f"{name!r} is given twice, in different spellings")
        clean[name] = value
    return clean


def whole_number(name: str, value: object, low: int = 0, high: int = 10**15) -> int:
    """Accepts 1000000, 1e6 and the strings "1e6" and "1_000_000"."""
    number = _as_integer(value)
    if number is None:
        raise ValueError(f"{name} must be a whole number, not {quote(value)}")
    if number < low:
        raise ValueError(f"{name} must be at least {low}, not {quote(number)}")
    if number > high:
        raise ValueError(f"{name} must be at most {high}, not {quote(number)}")
    return number


def _as_integer(value: object) -> int | None:
    if isinstance(value, bool):
        return None
    if isinstance(value, numbers.Integral):
        return int(value)
    value = _from_numpy(value)
    if not isinstance(value, str | float):
        return None
    try:
        exact = Decimal(value)
    except InvalidOperation:
        return None
    # The bound keeps "1e999999" from becoming a million digits.
    if exact.is_finite() and exact.adjusted() < 30 and exact == exact.to_integral_value():
        return int(exact)
    return None


def _from_numpy(value: Any) -> object:
    """A NumPy scalar as Python's own, without importing NumPy."""
    return value.item() if getattr(value, "shape", None) == () else value


def flag(name: str, value: object) -> bool:
    value = _from_numpy(value)
    if isinstance(value, bool):
        return value
    if isinstance(value, str) and plain_name(value) in ("true", "false"):
        return plain_name(value) == "true"
    raise ValueError(f"{name} must be true or false, not {quote(value)}")


def seed_or_random(seed: object) -> int:
    return secrets.randbits(64) if seed is None else whole_number("seed", seed, 0, MAX_SEED)


def real_number(name: str, value: object, low: float, high: float) -> float:
    number = _from_numpy(value)
    if isinstance(number, bool) or not isinstance(number, int | float) or not low <= number <= high:
        raise ValueError(f"{name} must be a number from {low:g} to {high:g}, not {quote(value)}")
    return float(number)
