"""A run's `metrics.jsonl`, the one record of its metrics: a line that names the format, then a line for each update."""

import csv
import json
import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cross_env.util.checks import one_line
from cross_env.util.files import MAX_TEXT_BYTES, append, check_version, decode, parse_json, read_text, write_atomically

Row = dict[str, float]  # by name; only `steps` is in every row

LOG, TABLE, EVENTS = "metrics.jsonl", "metrics.csv", "tensorboard"
FORMAT, VERSION = "cross-dominoes-metrics", 1
_MAX_TABLE_BYTES = 50_000_000


def write_log(run: Path, rows: Iterable[Row]) -> None:
    write_atomically(run / LOG, json.dumps({"format": FORMAT, "version": VERSION}) + "\n" + "".join(map(_line, rows)))


def add_to_log(run: Path, row: Row) -> None:
    append(run / LOG, _line(row).encode())


def _line(row: Row) -> str:
    """JSON has no NaN or infinity, so those are text."""
    return json.dumps({name: x if math.isfinite(x) else str(x) for name, x in row.items()}) + "\n"


def read_log(run: Path) -> list[Row]:
    if not (path := run / LOG).exists():
        return _recovered_rows(run)
    rows: list[Row] = []
    with path.open("rb") as file:
        lines = iter(lambda: file.readline(MAX_TEXT_BYTES + 1), b"")
        with _blaming(path, 1):
            version = _fields(next(lines, b""))["version"]
        check_version(f"log {path}", version, VERSION)
        for number, line in enumerate(lines, start=2):
            if line.strip() and (line.endswith((b"\n", b"}")) or file.peek(1)):  # a kill can leave half a last line
                with _blaming(path, number):
                    rows.append(_row(_fields(line)))
    return rows


def _fields(line: bytes) -> dict[str, Any]:
    return dict(parse_json(decode(line, "line"), "line"))


def _row(cells: Mapping[str, Any]) -> Row:
    return {name: float(cell) for name, cell in cells.items()} | {"steps": int(cells["steps"])}


@contextmanager
def _blaming(path: Path, line: int) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, KeyError, OverflowError) as error:
        raise ValueError(
            f"line {line} of {path} is damaged ({one_line(error)}); delete that file, and the run's history is "
            "recovered from its TensorBoard events"
        ) from None


def _recovered_rows(run: Path) -> list[Row]:
    """Of a run with no log, as early releases left them. Nobody edits the events, so they overrule the table."""
    table, events = {row["steps"]: row for row in _rows_of_table(run / TABLE)}, _rows_of_events(run / EVENTS)
    for steps, row in events.items():
        for name, shown in table.get(steps, {}).items():
            if math.isclose(shown, row.get(name, math.nan), rel_tol=1e-5):
                row[name] = shown  # rounding the event's float32 again could change the last digit
    rows = table | events if events.keys() <= table.keys() else events
    return [rows[steps] for steps in sorted(rows)]


def _rows_of_table(path: Path) -> list[Row]:
    """Only if it is in the dialect that we write. Any other would take guessing."""
    try:
        columns, *table = csv.reader(read_text(path, "table", _MAX_TABLE_BYTES).split("\n")[:-1])  # whole lines
        return [_row({name: cell for name, cell in zip(columns, cells, strict=True) if cell}) for cells in table]
    except (ValueError, KeyError, csv.Error):
        return []


def _rows_of_events(folder: Path) -> dict[float, Row]:
    rows: dict[float, Row] = {}
    if folder.is_dir():
        from tensorboard.backend.event_processing.event_accumulator import SCALARS, EventAccumulator

        events = EventAccumulator(str(folder), {SCALARS: 0}).Reload()  # 0 keeps them all
        for name in events.Tags()[SCALARS]:
            for event in events.Scalars(name):
                rows.setdefault(event.step, {"steps": event.step})[name] = event.value
    return rows
