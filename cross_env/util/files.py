"""Reading the files that users give us, and writing ours so that a crash never leaves half of one."""

import hashlib
import io
import json
import os
import re
import secrets
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from cross_env.util.checks import quote, whole_number

PathLike = str | os.PathLike[str]

MAX_TEXT_BYTES = 1_000_000
MAX_NESTING = 16

_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"?')
_BRACKET = re.compile(r"[\[\]{}]")
_PLACE = re.compile(r"line (\d+),? column (\d+)")
_NEARBY = 20  # characters


def write_atomically(path: PathLike, content: bytes | str) -> Path:
    target = Path(path)
    scratch = target.parent / f".{secrets.token_hex(6)}.partial"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with scratch.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from None
    finally:
        if scratch.exists():
            scratch.unlink()
    return target


def set_aside(path: Path) -> None:
    """Keep a file that we are about to write anew, and that somebody may have worked on."""
    copies = (path.with_stem(f"{path.stem}-saved-{number}") for number in count(1))
    copy = path.rename(next(copy for copy in copies if not copy.exists()))
    warnings.warn(f"{path} may have been edited, so it is kept as {copy} and written anew", stacklevel=3)


def append(path: Path, content: bytes) -> None:
    try:
        with path.open("ab") as file:
            file.write(content)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


@contextmanager
def unless_held_open(path: Path) -> Iterator[None]:
    """For a change that the work can do without. Windows refuses any to a file that is open in, say, a spreadsheet."""
    try:
        yield
    except PermissionError:
        warnings.warn(f"{path} is left as it was: it is open in another program, or read-only", stacklevel=3)


def read_bytes(path: PathLike, kind: str, limit: int) -> bytes:
    try:
        with Path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size  # 0 for a pipe
            content = b"" if size > limit else file.read((size or limit) + 1)
    except MemoryError:
        raise ValueError(f"the {kind} {path} does not fit in memory") from None
    except (OSError, TypeError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else "that is not a path"
        shown = str(path) if str(path).isprintable() and len(str(path)) < 200 else quote(path)
        raise ValueError(f"cannot read the {kind} {shown}: {reason}") from None
    if max(size, len(content)) > limit:
        raise ValueError(f"the {kind} {path} is larger than the limit of {limit:,} bytes")
    return content


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_note(path: Path) -> dict[str, Any]:
    """A JSON object that we wrote for ourselves. It is empty if the file is missing or damaged."""
    with suppress(ValueError, TypeError):
        return dict(parse_json(read_text(path, "note"), "note"))
    return {}


def read_text(path: PathLike, kind: str, limit: int = MAX_TEXT_BYTES) -> str:
    return decode(read_bytes(path, kind, limit), f"{kind} {path}")


def decode(content: bytes, kind: str) -> str:
    """UTF-8, or UTF-16 as Windows saves it, with any line ends."""
    try:
        return io.TextIOWrapper(io.BytesIO(content), json.detect_encoding(content)).read()
    except UnicodeDecodeError as error:
        cause = f"the {kind} is not UTF-8 text (byte {error.start})"
        raise ValueError(f"{cause}: it is another kind of file, or was saved in another encoding") from None
    except MemoryError:
        raise ValueError(f"the {kind} does not fit in memory") from None


def check_nesting(text: str, kind: str) -> None:
    """Refuse deep brackets before a recursive parser meets them."""
    depth = 0
    for bracket in _BRACKET.findall(_STRING.sub("", text)):
        depth = depth + 1 if bracket in "[{" else max(depth - 1, 0)
        if depth > MAX_NESTING:
            raise ValueError(f"the {kind} is nested more than {MAX_NESTING} levels deep")


def name_invisible(text: str, error: Exception) -> str:
    """What to add to a JSON or TOML parser's error if a character there cannot be seen; otherwise nothing."""
    place = _PLACE.search(str(error))
    if place is None:
        return ""
    line, column = text.split("\n")[int(place[1]) - 1], int(place[2]) - 1
    nearby = range(max(column - _NEARBY, 0), min(column + _NEARBY, len(line)))
    for index in sorted(nearby, key=lambda index: abs(index - column)):
        if not line[index].isprintable() and (line[index] != "\t" or index == column):
            name = unicodedata.name(line[index], "control character").lower()
            return f"; column {index + 1} holds an invisible {name} (U+{ord(line[index]):04X})"
    return ""


def parse_json(text: str, kind: str, limit: int = MAX_TEXT_BYTES) -> Any:
    if len(text) > limit:
        raise ValueError(f"the {kind} is larger than the limit of {limit:,} bytes")
    if not text.strip():
        raise ValueError(f"the {kind} is empty")
    check_nesting(text, kind)
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        near = " ".join(text[max(error.pos - _NEARBY, 0) : error.pos + _NEARBY].split())
        cause = f"{error}, near {quote(near)}{name_invisible(text, error)}"
        raise ValueError(f"the {kind} is not valid JSON: {cause}") from None
    except ValueError as error:
        raise ValueError(f"the {kind} is not valid JSON: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in pairs:
        if key in result:
            raise ValueError(f"the key {key[:80]!r} is given twice")
        result[key] = value
    return result


def check_version(kind: str, version: object, newest: int) -> None:
    try:
        version = whole_number("version", version, 1)
    except ValueError:
        raise ValueError(f"the {kind} has no valid format version") from None
    if version > newest:
        raise ValueError(
            f"the {kind} has format version {version}, and this release reads up to {newest}; upgrade cross-dominoes"
        )
