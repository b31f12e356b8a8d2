"""The one door for every file that a user asks us to write.

It replaces only what we wrote, as an output of the same kind, and nobody has changed since. A hidden list in each
folder holds the digests that show it.
"""

import os
import re
from collections.abc import Callable
from pathlib import Path

from cross_env.util.checks import quote
from cross_env.util.files import PathLike, append, file_digest, set_aside, unless_held_open, write_atomically

AGENT, WEIGHTS, SOLUTION = "an exported agent", "a file of weights", "a solution"
VECTORS, DEMONSTRATIONS = "a file of reference vectors", "a file from collect"
REPORT, PICTURE, PLOT = "a tournament's report", "a picture of a game", "a plot of results"

_DIGESTS = ".cross-dominoes-outputs"
_OF_A_RUN = re.compile(r"agent\.onnx|config\.toml|evaluation\.json|learning_curve\.png|metrics\..*|checkpoints")


class Output:
    """Make one before the work starts, so that a refusal wastes nothing."""

    def __init__(self, path: PathLike, kind: str, includes: Callable[[Path], bool] | None = None) -> None:
        """`includes` says whether the new file will hold all that an old one does. With it, no digest is needed."""
        if not isinstance(path, str | os.PathLike):
            raise ValueError(f"a file's name is text or a path, not {quote(path)}")
        self.path, self._kind, self._includes = Path(path), kind, includes
        self._target = Path(os.path.realpath(path))  # a link stays a link, and the work may change folder
        self._check()

    def write(self, content: bytes | str) -> Path:
        self._check()
        write_atomically(self._target, content)
        if not self._includes:
            _note(self._target, self._kind)
        return self.path

    def _check(self) -> None:
        if reason := self._objection():
            raise ValueError(f"cannot write {self.path}: {reason}")

    def _objection(self) -> str | None:
        target = self._target
        nearest = next(parent for parent in (*target.parents, target) if parent.exists())
        if target.is_dir():
            return "it is a folder"
        if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
            return f"{nearest} is not a folder that can be written to"
        for place in (target, target.parent):
            if _OF_A_RUN.fullmatch(place.name.lower()) and is_run(place.parent):
                return f"that name belongs to the run in {place.parent}; choose another"
        if not target.exists():
            return None
        if not (target.is_file() and os.access(target, os.R_OK | os.W_OK)):
            return "it is not a file that can be written to"
        if not target.stat().st_size or (self._includes(target) if self._includes else _is_ours(target, self._kind)):
            return None
        kind = self._kind if self._includes else f"{self._kind} that cross-dominoes wrote here, or has changed since"
        return f"it exists and is not {kind}; choose another name, or delete it first"


def rewrite(path: Path, content: bytes | str) -> None:
    """For a run's or a sweep's table or figure, whose name is fixed. One that is not as we left it is set aside."""
    with unless_held_open(path):
        if path.exists() and not _is_ours(path, path.name):
            set_aside(path)
        _note(write_atomically(path, content), path.name)


def is_run(folder: Path) -> bool:
    signs = (".lock", "metrics.csv", "checkpoints/step-*.safetensors")
    return (folder / "config.toml").is_file() and any(any(folder.glob(sign)) for sign in signs)


def _entry(path: Path, kind: str) -> bytes:
    return f"{file_digest(path)} {kind}\n".encode()


def _note(path: Path, kind: str) -> None:
    """Lines are only added, so that processes which write to one folder need no lock."""
    if not _is_ours(path, kind):
        with unless_held_open(digests := path.with_name(_DIGESTS)):
            append(digests, _entry(path, kind))


def _is_ours(path: Path, kind: str) -> bool:
    return (digests := path.with_name(_DIGESTS)).is_file() and _entry(path, kind) in digests.read_bytes()
