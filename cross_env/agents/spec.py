"""The one parser of agents' names. It loads nothing and runs nothing, so it is quick to import."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cross_env.util.checks import plain_name, quote, unknown, whole_number
from cross_env.util.files import PathLike
from cross_env.util.importing import OBJECT_NAME

BASELINES = ("random", "greedy", "heuristic")
LEVELS = ("easy", "medium", "expert")
# Weights or a search that play otherwise need the next version.
VERSIONS = {"easy": "easy-v2", "medium": "medium-v2", "expert": "expert-v4", "master": "master-v4"}
YARDSTICKS = ("expert-v2", "expert-v3")  # earlier weights, which stay as levels of those names
_NAMED = {plain_name(name): word for word, version in VERSIONS.items() for name in (word, version)}
_NAMED |= {plain_name(name): name for name in (*YARDSTICKS, "master-v2", "master-v3")}
_MAX_SEARCH_DEALS, _MAX_MASTER_DEALS = 10**7, 10**5


@dataclass(frozen=True)
class AgentSpec:
    """What a name stands for. `target` is the baseline, the level, the `module:name` or the command."""

    kind: Literal["baseline", "level", "master", "path", "module", "program"]
    name: str  # by which results call it
    target: str = ""
    path: Path | None = None  # of the agent, or of the network that `master` searches with
    deals: int | None = None  # the N of search:N and master:N
    reward: str | None = None  # that a level plays for, if not the hand or the match

    @property
    def runs_code(self) -> bool:
        """Whether the name itself says what to run. A file at `path` may name code of its own."""
        return self.kind in ("module", "program")


class Settled(str):
    """A name whose meaning no folder can put in doubt: a default, or one that was checked when a run began."""


EXPERT, HEURISTIC = Settled("expert"), Settled("heuristic")


def parse_agent(name: PathLike) -> AgentSpec:
    """Text may be any kind of name, and a `Path` is always a path."""
    if not isinstance(name, str):
        return AgentSpec("path", os.fspath(name), path=Path(name))
    if shipped := _shipped(name):
        if not isinstance(name, Settled) and _may_be_an_agent(name):
            other = VERSIONS.get(name, "rename it")
            raise ValueError(
                f"{quote(name)} names both a shipped agent and a file or run here; "
                f"write ./{name} for yours, or {other} for the shipped one"
            )
        return shipped
    head, colon, command = name.strip().partition(":")
    if colon and plain_name(head) == "run":
        return AgentSpec("program", name.strip(), command)
    if os.path.exists(name):  # noqa: PTH110 (Path.exists raises on an overlong name)
        return AgentSpec("path", name, path=Path(name))
    if OBJECT_NAME.fullmatch(name):
        return AgentSpec("module", name, name)
    if set(name) & set("/\\."):
        raise ValueError(f"there is no agent at {quote(name)}: no such file or folder")
    raise _unknown("agent", name, "search:N", "master:N")


def parse_shipped(name: object) -> AgentSpec:
    """For a name from a stranger: it reads no path, runs no code and sets no budget."""
    if isinstance(name, str) and ":" not in name and plain_name(name) != "search" and (shipped := _shipped(name)):
        return shipped
    raise _unknown("shipped agent", name)


def name_of_path(path: PathLike) -> str:
    """As text that `parse_agent` takes for that path, and never for a shipped agent or a command."""
    text = os.fspath(path)
    word = plain_name(text.partition(":")[0])
    return f"./{text}" if word in (*BASELINES, *_NAMED, "search", "run") else text


def _may_be_an_agent(name: str) -> bool:
    """Any file may, since a solution has no set suffix. A folder of other things, such as a package, may not."""
    with suppress(OSError):  # the name is too long for a path
        return Path(name).is_file() or any(Path(name, part).exists() for part in ("agent.onnx", "checkpoints"))
    return False


def _shipped(name: str) -> AgentSpec | None:
    head, colon, options = name.strip().partition(":")
    word = plain_name(head)
    if word in BASELINES and not colon:
        return AgentSpec("baseline", word, word)
    if word == "search" and (options in ("N", "n") or not OBJECT_NAME.fullmatch(name)):
        deals = whole_number("the N of search:N", options, 1, _MAX_SEARCH_DEALS)
        return AgentSpec("baseline", f"search:{deals}", "heuristic", deals=deals)
    if not (word := _NAMED.get(word, "")):
        return None
    if word.startswith("master"):
        return _master(name.strip() if colon else word, word.replace("master", "expert"), options)
    if not colon:
        return AgentSpec("level", word, word)
    if plain_name(options) == "points":
        return AgentSpec("level", f"{word}:points", word, reward="points")
    return None


def _master(name: str, level: str, options: str) -> AgentSpec:
    """`options` are a number of deals, the path of a network, both as N:PATH, or nothing."""
    number, _, path = options.partition(":")
    if os.path.exists(options) or not (number[:1].isdigit() or number in ("N", "n")) or set(number) & set("/\\"):  # noqa: PTH110
        number, path = "", options
    deals = whole_number("the N of master:N", number, 1, _MAX_MASTER_DEALS) if number else None
    return AgentSpec("master", name, level, Path(path) if path else None, deals)


def _unknown(kind: str, name: object, *other_names: str) -> ValueError:
    if isinstance(name, str) and plain_name(name) == "expert_v1":
        return ValueError(
            "expert-v1 is no longer shipped; use expert, or export it with the 1.0.0 of 2026-12-27 and load that file: "
            "cross-dominoes export expert-v1 --variant GAME --out expert-v1/agent.onnx"
        )
    return unknown(kind, name, [*BASELINES, *LEVELS, *YARDSTICKS, "master", *other_names])
