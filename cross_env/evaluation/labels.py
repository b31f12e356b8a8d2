"""What a report or a plot calls an agent. They are made to be shared, so it is never a command or a whole path."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import PureWindowsPath

_COMMAND = re.compile(r"\s*run\s*:", re.IGNORECASE)
_SEARCH = re.compile(r"(master[^:/\\]*:(?:\d+:)?)?(.*)", re.IGNORECASE | re.DOTALL)


def public_labels(names: Iterable[str]) -> dict[str, str]:
    """A path keeps its last part, and then only the parts that tell it from the others. Programs are numbered."""
    names = [*dict.fromkeys(names)]
    programs = [name for name in names if _COMMAND.match(name)]
    kept = {name: 1 for name in names if name not in programs}
    for _ in range(max(map(len, kept), default=0)):
        namesakes = Counter(_tail(name, parts) for name, parts in kept.items())
        if not (unclear := [name for name, parts in kept.items() if namesakes[_tail(name, parts)] > 1]):
            break
        kept |= {name: kept[name] + 1 for name in unclear}
    numbered = {name: f"program {number}" for number, name in enumerate(programs, 1)}
    return numbered | {name: _tail(name, parts) for name, parts in kept.items()}


def _tail(name: str, parts: int) -> str:
    search, path = _SEARCH.findall(name)[0]
    if not (PureWindowsPath(path).anchor or os.path.exists(re.sub(r" \(\d+\)$", "", path))):  # noqa: PTH110
        return name  # the user's own words, such as "lab/model-7b"
    return search + "/".join(re.findall(r"[^/\\]+", path)[-parts:])
