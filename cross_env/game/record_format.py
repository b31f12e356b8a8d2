"""Writing game records. `cross_env.game.records` reads them."""

import json
import re
from pathlib import Path
from typing import Any

from cross_env.rules.variants import Rules
from cross_env.util.files import MAX_TEXT_BYTES, PathLike, parse_json, read_text
from cross_env.util.outputs import Output

FORMAT = "cross-dominoes-record"
VERSION = 2  # which adds `standing`, and is written only where that is needed
MAX_RECORD_BYTES = 250_000_000


def size_limit(text: str) -> int:
    """Only a match to a target of its own can run to thousands of hands."""
    return MAX_RECORD_BYTES if re.search('"target"', text, re.IGNORECASE) else MAX_TEXT_BYTES


def make_record(
    rules: Rules, hands: list[dict[str, Any]], next_seed: int | None = None, standing: dict[str, Any] | None = None
) -> dict[str, Any]:
    record = {"format": FORMAT, "version": 1, "rules": rules.to_dict(), "hands": hands}
    if standing:
        record |= {"version": 2, "standing": standing}
    if next_seed is not None:
        record["next_seed"] = str(next_seed)  # as text, since JavaScript would round a 64-bit number
    return record


def record_to_json(record: dict[str, Any]) -> str:
    """Indented, with each list of tiles or moves on one line."""
    text = json.dumps(record, indent=2)
    return re.sub(r"\[\s+([^\[\]{}]*?)\s+\]", lambda flat: f"[{' '.join(flat[1].split())}]", text) + "\n"


def save_record(record: dict[str, Any], path: PathLike) -> Path:
    text = record_to_json(record)
    if len(text) > size_limit(text):
        raise ValueError(f"the record is larger than the limit of {size_limit(text):,} bytes, so it could not be read")
    return record_output(record, path).write(text)


def record_output(record: dict[str, Any], path: PathLike) -> Output:
    """A record may replace only one of which it holds every move, and all else."""
    longest = 8 * len(record_to_json(record))  # however an editor has indented or encoded it

    def goes_on_from(saved: Path) -> bool:
        try:
            earlier = parse_json(read_text(saved, "record", longest), "record", longest)
            *finished, last = earlier["hands"]
            same = record["hands"][len(finished)]
            so_far = [*record["hands"][: len(finished)], same | {"moves": same["moves"][: len(last["moves"])]}]
            return earlier | {"next_seed": None} == record | {"hands": so_far, "next_seed": None}
        except (ValueError, LookupError, TypeError):
            return False

    return Output(path, "an earlier save of this game", goes_on_from)
