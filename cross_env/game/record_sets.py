"""Reading many game records at once: a folder of them, or a list."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from cross_env.game.game import Game
from cross_env.game.match import Match
from cross_env.game.records import load_record
from cross_env.util.checks import error_prefix, quote
from cross_env.util.files import PathLike

RecordLike = PathLike | Mapping[str, Any] | Game | Match
Records = RecordLike | Iterable[RecordLike]


def load_records(given: Records) -> dict[str | None, Game | Match]:
    """By file, or by place in the list; a lone record is under None. They must all have the same rules."""
    records: dict[str | None, Game | Match] = {}
    for name, source in _sources(given, None):
        with error_prefix(name) if name else nullcontext():
            played = records[name] = source if isinstance(source, Game | Match) else load_record(source)
            first, earlier = next(iter(records.items()))
            if played.rules != earlier.rules:
                raise ValueError(f"it is of {played.rules}, and {first} is of {earlier.rules}; give each game apart")
    if not records:
        raise ValueError("the list of records is empty")
    return records


def _sources(given: object, name: str | None) -> Iterator[tuple[str | None, RecordLike]]:
    if isinstance(given, str | os.PathLike) and Path(given).is_dir():
        found = [path for path in sorted(Path(given).rglob("*.[jJ][sS][oO][nN]")) if not path.name.startswith(".")]
        if not found:
            raise ValueError(f"the folder {given} holds no records: it has no .json file")
        yield from ((str(path), path) for path in found)
    elif isinstance(given, str | os.PathLike):
        yield name and os.fspath(given), given
    elif isinstance(given, Mapping | Game | Match):
        yield name, given
    elif isinstance(given, Iterable) and name is None:
        for number, one in enumerate(given, start=1):
            yield from _sources(one, f"record {number}")
    else:
        raise ValueError(f"a record is a path, a Game, a Match or what their record() returns, not {quote(given)}")
