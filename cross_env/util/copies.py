"""Copies that share no memory with their original."""

from copy import deepcopy
from typing import Any, Self

import numpy as np


class Independent:
    """A base for objects that change their arrays in place: every copy, shallow or unpickled, gets its own.

    Unpickled arrays can be read-only, or lie in the sender's buffers, as joblib and pickle's protocol 5 leave them.
    """

    def __copy__(self) -> Self:
        return deepcopy(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            vars(self)[name] = np.array(value) if isinstance(value, np.ndarray) else value
