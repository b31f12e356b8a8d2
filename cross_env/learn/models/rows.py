"""Batches of decisions as nested dicts, whose values each have a row for every decision."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

Rows = dict[str, Any]


def map_rows(function: Callable[..., Any], *batches: Any) -> Any:
    """`function` of the matching values of some batches."""
    if not isinstance(batches[0], dict):
        return function(*batches)
    return {name: map_rows(function, *(batch[name] for batch in batches)) for name in batches[0]}


def join_rows(batches: Sequence[Rows]) -> Rows:
    def join(first: Any, *others: Any) -> Any:
        return torch.cat([first, *others]) if isinstance(first, Tensor) else first.join(others)

    return map_rows(join, *batches)


def take_rows(batch: Rows, index: Tensor) -> Rows:
    return map_rows(lambda rows: rows.index_select(0, index), batch)
