"""A run's `metrics.csv`, which people open in spreadsheets and save again."""

import csv
import io
import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from pathlib import Path

from cross_env.util.files import decode, write_atomically

Row = dict[str, float]


def format_rows(columns: Sequence[str], rows: Iterable[Mapping[str, float]], header: bool = True) -> str:
    writer = csv.DictWriter(text := io.StringIO(), columns, lineterminator="\n")
    if header:
        writer.writeheader()
    writer.writerows({name: f"{x:.0f}" if name == "steps" else f"{x:.6g}" for name, x in row.items()} for row in rows)
    return text.getvalue()


def read_metrics(run: Path) -> list[Row]:
    """Each row's numbers by name, without its empty cells. Rows that cannot be read are left out."""
    return _parse((run / "metrics.csv").read_bytes())[1]


def reopen_metrics(run: Path) -> list[Row]:
    """The rows so far. A file that is not as we wrote it is first copied, so that nothing in it is lost."""
    path = run / "metrics.csv"
    content = path.read_bytes() if path.exists() else b""
    columns, rows = _parse(content)
    ours = format_rows(columns, rows).encode()
    if content and (not content.startswith(ours) or content[len(ours) :].strip(b"0123456789.,e+-")):
        copy = next(copy for number in count(1) if not (copy := run / f"metrics-saved-{number}.csv").exists())
        write_atomically(copy, content)
        warnings.warn(f"{path} was edited; {len(rows)} rows are read from it, and it is kept as {copy}", stacklevel=2)
    return rows


def _parse(content: bytes) -> tuple[list[str], list[Row]]:
    try:
        text = decode(content, "metrics")
    except ValueError:
        text = content.decode("latin-1")  # the numbers are the same in any code page
    lines = text.split("\n")
    header = next((index for index, line in enumerate(lines) if "steps" in line and "seconds" in line), len(lines) - 1)
    separator = max(",;\t", key=lines[header].count)
    columns, rows = [], []
    try:
        columns, *table = csv.reader(lines[header:], delimiter=separator)
    except csv.Error:
        return [], []
    for cells in table:
        try:
            pairs = zip(columns, cells, strict=True)  # a kill can leave half a row
            # A decimal comma comes with another separator, or in quotes.
            row = {name: float(cell.replace(",", ".")) for name, cell in pairs if cell.strip()}
        except ValueError:
            continue
        if row.get("steps", 0.5).is_integer():
            rows.append(row)
    return columns, rows
