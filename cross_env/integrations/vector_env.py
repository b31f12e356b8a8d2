"""The vector environment as frameworks' adapters hold it."""

from collections.abc import Mapping
from typing import Any

import gymnasium

__all__: list[str] = []

GYMNASIUM_ID = "CrossDominoes-v0"  # adapters ask Gymnasium for it, as any user does


def same_step_vector(num_envs: int, options: Mapping[str, Any]) -> Any:
    if "autoreset_mode" in options:
        raise ValueError("this environment restarts games as its framework expects, so it takes no autoreset_mode")
    return gymnasium.make_vec(GYMNASIUM_ID, num_envs, "vector_entry_point", **options)
