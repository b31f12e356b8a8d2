"""The one door for every file that a user asks us to write.

It may replace an earlier output of its own kind, and nothing else. A file's content tells its kind, never its name.
"""

import mmap
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from cross_env.util.checks import quote
from cross_env.util.files import PathLike, write_atomically


class Kind(NamedTuple):
    name: str
    matches: Callable[[mmap.mmap], object]  # whether a file with this content may be replaced


def _beginning(name: str, *patterns: bytes) -> Kind:
    return Kind(name, re.compile(b"|".join(patterns), re.DOTALL).match)


AGENT = _beginning("an exported agent", rb"\x08.*\x06format\x12\x14cross-dominoes-agent")
WEIGHTS = _beginning("a file of weights alone", rb'.{8}\{(?!.*"optimizer\.).*"cross-dominoes-checkpoint"')
SOLUTION = _beginning("a solution", rb'.{8}\{.{0,4000}"cross-dominoes-solution"')
VECTORS = _beginning("a file of reference vectors", rb'\{"format": "cross-dominoes-vectors"')
DEMONSTRATIONS = _beginning("a file from collect", rb"PK\x03\x04.{26}format\.npy.*action_mask\.npy")
REPORT = _beginning("a tournament's report", rb"<!doctype html>.{0,400}<title>Dominoes tournament</title>")
# Our drawings are told from the user's own by their size, and by what wrote them.
PICTURE = _beginning(
    "a picture of a game",
    rb'<svg xmlns="[^"]*" width="880" height="640" viewBox="[^"]*" font-family="Helvetica, Arial, sans-serif">',
    rb"\x89PNG.{8}IHDR\0\0\x03\x70\0\0\x02\x80\x08\x02.{11}IDAT",
    rb"GIF89a\x70\x03\x80\x02.{3}\0{3}\x01{3}\x02{3}",
)
PLOT = _beginning(
    "a plot of results",
    rb'<\?xml.{0,400} width="540pt".{0,1000}Matplotlib',
    rb"\x89PNG.{8}IHDR\0\0\x03\xcf.{21}Software\0Matplotlib",
    rb"%PDF.{0,1000}/MediaBox \[ 0 0 540 .*/Creator \(Matplotlib",
)

_OF_A_RUN = re.compile(r"agent\.onnx|config\.toml|evaluation\.json|learning_curve\.png|metrics\..*|checkpoints")
_OF_A_SWEEP = re.compile(r"table\.csv|curves\.png")


class Output:
    """Make one before the work starts, so that a refusal wastes nothing."""

    def __init__(self, path: PathLike, kind: Kind, owner: Path | None = None) -> None:
        """`owner` is the folder of the sweep that asks, which may write its own files again."""
        if not isinstance(path, str | os.PathLike):
            raise ValueError(f"a file's name is text or a path, not {quote(path)}")
        self.path, self._kind, self._owner = Path(path), kind, owner and owner.resolve()
        self._target = Path(os.path.realpath(path))  # a link stays a link, and the work may change folder
        self._check()

    def write(self, content: bytes | str) -> Path:
        self._check()
        write_atomically(self._target, content)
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
        if (keeper := _keeper(target)) not in (None, self._owner):
            return f"that name belongs to the run or sweep in {keeper}; choose another"
        if not target.exists():
            return None
        if not (target.is_file() and os.access(target, os.R_OK | os.W_OK)):
            return "it is not a file that can be written to"
        if target.stat().st_size:
            with target.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                if not self._kind.matches(content):
                    return f"it exists and is not {self._kind.name}; choose another name, or delete it first"
        return None


def _keeper(target: Path) -> Path | None:
    """The run or sweep that has written this file, or will."""
    for place in (target, target.parent):
        if _OF_A_RUN.fullmatch(place.name.lower()) and _is_run(place.parent):
            return place.parent
    if _OF_A_SWEEP.fullmatch(target.name.lower()) and any(map(_is_run, target.parent.glob("*/seed-*"))):
        return target.parent
    return None


def _is_run(folder: Path) -> bool:
    signs = (".lock", "metrics.csv", "checkpoints/step-*.safetensors")
    return (folder / "config.toml").is_file() and any(any(folder.glob(sign)) for sign in signs)
