"""What lets the engine's source run as ordinary Python, under `NUMBA_DISABLE_JIT=1`, to the same results.

Compiled code widens each integer that it reads, and narrows it again when it writes. NumPy would keep the narrow type
and overflow, so kernels are handed these thin views of their arrays. They also refuse an index that is out of range.
"""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

import numpy as np

_LANES = np.arange(32)


def wrap(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return PlainArray(value)
    if isinstance(value, np.void):
        return PlainRecord(value)
    return int(value) if isinstance(value, np.integer) and not isinstance(value, np.uint64) else value


def run_plainly(kernel: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(kernel)
    def run(*arguments: Any) -> Any:
        with np.errstate(over="ignore"):  # the random generator wraps around on purpose
            return kernel(*map(wrap, arguments))

    return run


def _narrowed(value: Any, dtype: np.dtype[Any]) -> Any:
    return value._record if isinstance(value, PlainRecord) else np.asarray(value).astype(dtype)


def _unsigned(index: Any) -> Any:
    if not isinstance(index, slice) and min(index if isinstance(index, tuple) else (index,)) < 0:
        raise IndexError(f"index {index} is negative, and compiled code does not count from the end")
    return index


class PlainArray:
    def __init__(self, array: np.ndarray[Any, Any]) -> None:
        self._array, self.shape, self.strides = array, array.shape, array.strides

    def __len__(self) -> int:
        return len(self._array)

    def __iter__(self) -> Iterator[Any]:
        return map(wrap, self._array)

    def __getitem__(self, index: Any) -> Any:
        return wrap(self._array[_unsigned(index)])

    def __setitem__(self, index: Any, value: Any) -> None:
        self._array[_unsigned(index)] = _narrowed(value, self._array.dtype)

    def span(self, start: int, length: int) -> np.ndarray[Any, Any]:
        if not 0 <= start <= len(self) - length:
            raise IndexError(f"{length} lanes from {start} on do not fit an array of {len(self)}")
        return self._array[start : start + length]

    def __repr__(self) -> str:
        return repr(self._array)


class PlainRecord:
    _record: Any

    def __init__(self, record: np.void) -> None:
        vars(self)["_record"] = record

    def __getattr__(self, name: str) -> Any:
        return wrap(self._record[name])

    def __setattr__(self, name: str, value: Any) -> None:
        self._record[name] = _narrowed(value, self._record.dtype[name])

    def copy_from(self, source: "PlainRecord") -> None:
        for name in self._record.dtype.names:
            self._record[name] = source._record[name]

    def __repr__(self) -> str:
        return repr({name: self._record[name] for name in self._record.dtype.names})


class Lanes:
    """The twin of the vectors in `lanes.py`. A comparison gives the set of lanes where it holds."""

    def __init__(self, items: np.ndarray[Any, Any]) -> None:
        self.items = items

    @classmethod
    def where(cls, bits: int, inside: Any, outside: Any, dtype: type) -> "Lanes":
        options = (option.items if isinstance(option, Lanes) else option for option in (inside, outside))
        return cls(np.where(bits >> _LANES & 1, *options).astype(dtype))

    def store(self, array: PlainArray, start: int, most: int) -> None:
        array.span(start, min(most, len(self.items)))[:] = self.items[:most]

    def __add__(self, number: int) -> "Lanes":
        return Lanes(self.items + np.uint8(number))

    def __sub__(self, number: int) -> "Lanes":
        return Lanes(self.items - np.uint8(number))

    def __truediv__(self, number: int) -> "Lanes":
        return Lanes(self.items / np.float32(number))

    def __eq__(self, number: Any) -> Any:
        return int((self.items == number) @ (1 << _LANES))

    def __le__(self, number: int) -> int:
        return int((self.items <= number) @ (1 << _LANES))

    def __gt__(self, number: int) -> int:
        return int((self.items > number) @ (1 << _LANES))
