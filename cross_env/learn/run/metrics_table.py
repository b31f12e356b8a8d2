"""A run's `metrics.csv`: a copy of its log for people, who open it in spreadsheets and save it again."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from cross_env.learn.run.metrics_log import TABLE, Row
from cross_env.util.files import append, set_aside, unless_held_open, write_atomically


class MetricsTable:
    def __init__(self, run: Path, first_columns: Sequence[str], rows: Sequence[Row]) -> None:
        """`rows` are all that were logged so far, which tells our own file from an edited one."""
        self._path, self._columns = run / TABLE, [*first_columns]
        self._stamp = self._look() if self._holds_only(rows) else None  # of the file as we left it
        self._written = 0  # rows

    def update(self, rows: Sequence[Row]) -> None:
        """After the first call, `rows` may only grow."""
        new_rows = rows[self._written :]
        columns = [*dict.fromkeys([*self._columns, *(name for row in new_rows for name in row)])]
        with unless_held_open(self._path):
            edited = self._look() != self._stamp
            if edited and self._path.exists():
                set_aside(self._path)
            if edited or columns != self._columns or not self._written:
                write_atomically(self._path, _format(columns, rows))
            else:
                append(self._path, _format(columns, new_rows, header=False))
            self._stamp, self._columns, self._written = self._look(), columns, len(rows)

    def _look(self) -> tuple[int, int] | None:
        return ((status := self._path.stat()).st_size, status.st_mtime_ns) if self._path.exists() else None

    def _holds_only(self, rows: Sequence[Row]) -> bool:
        """A kill can leave it behind the log, by some rows or by the columns that they brought."""
        columns = [*dict.fromkeys([*self._columns, *(name for row in rows for name in row)])]
        try:
            with self._path.open("rb") as file:
                content = file.read(len(_format(columns, rows)) + 1)
            header = next(csv.reader([content.partition(b"\n")[0].decode()]))
        except (OSError, ValueError, csv.Error):
            return False
        return set(header) <= set(columns) and _format(header, rows).startswith(content)


def _format(columns: Sequence[str], rows: Iterable[Row], header: bool = True) -> bytes:
    writer = csv.DictWriter(text := io.StringIO(), columns, extrasaction="ignore", lineterminator="\n")
    if header:
        writer.writeheader()
    writer.writerows({name: f"{x:.0f}" if name == "steps" else f"{x:.6g}" for name, x in row.items()} for row in rows)
    return text.getvalue().encode()
