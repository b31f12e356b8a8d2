"""NumPy arrays: their type, and reading users' actions into one."""

from typing import Any

import numpy as np

from cross_env.util.checks import quote

Array = np.ndarray[Any, Any]


def _is_int64(item: object) -> bool:
    return isinstance(item, int | np.integer) and not isinstance(item, bool) and abs(int(item)) < 2**63


def integer_array(actions: Any, size: int) -> Array:
    try:
        array = np.asarray(actions)
    except (ValueError, TypeError, RuntimeError):
        raise ValueError(f"actions must be {size} whole numbers, not {quote(actions)}") from None
    if array.shape != (size,):
        raise ValueError(f"actions must have the shape ({size},), not {array.shape}")
    if array.dtype.kind not in "iu" and size:
        items = actions if isinstance(actions, list | tuple) else array.tolist()
        row = next((row for row, item in enumerate(items) if not _is_int64(item)), 0)
        raise ValueError(f"row {row}: an action id is a whole number in range, not {quote(items[row])}")
    # A private copy: the caller cannot change it between the check and the step.
    return np.array(array, np.int64)
