"""The tables file: an SQLite database that holds every table, and the secrets that lead to each.

It is the truth, and a `Table` in memory is a copy. So several servers can share one file.
"""

import json
import logging
import os
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cross_env.play.limits import ABANDONED_DAYS, MAX_STORED_TABLES
from cross_env.play.table.refusals import Busy, TryAgain
from cross_env.util.files import PathLike, check_version

IN_MEMORY = ":memory:"
VERSION = 1
_APPLICATION_ID = int.from_bytes(b"XDom")
_ABANDONED_SECONDS = ABANDONED_DAYS * 24 * 3600
_SCHEMA = (
    "CREATE TABLE tables (id TEXT PRIMARY KEY, version INTEGER NOT NULL, keep REAL NOT NULL, state TEXT NOT NULL)",
    "CREATE TABLE secrets (secret TEXT PRIMARY KEY, id TEXT NOT NULL REFERENCES tables ON DELETE CASCADE)",
    "CREATE INDEX tables_by_keep ON tables (keep)",
    "CREATE INDEX secrets_by_table ON secrets (id)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
)

_log = logging.getLogger(__name__)


class Store:
    """What `save` has returned from is on the disk."""

    def __init__(self, path: PathLike = IN_MEMORY) -> None:
        """A file that cannot be made raises OSError. One that is not ours raises ValueError, and is left alone."""
        file = None if str(path) == IN_MEMORY else Path(path).absolute()
        if file:
            _create_privately(file)
        self._lock = threading.Lock()
        self._database = sqlite3.connect(file or IN_MEMORY, check_same_thread=False, isolation_level=None)
        try:
            self._prepare(f"tables file {path}")
        except (ValueError, sqlite3.Error) as error:
            self._database.close()
            cause = f"cannot use the tables file {path}: {error}" if isinstance(error, sqlite3.Error) else error
            raise ValueError(f"{cause}; --tables can name another file") from None
        if file:
            file.chmod(0o600)

    def _prepare(self, kind: str) -> None:
        execute = self._database.execute
        execute("PRAGMA foreign_keys = ON")
        execute("PRAGMA synchronous = EXTRA")  # FULL does not wait for the deletion of the journal, which commits
        with self._database:
            execute("BEGIN IMMEDIATE")
            if not execute("SELECT 1 FROM sqlite_master").fetchall():
                for statement in _SCHEMA:
                    execute(statement)
            if execute("PRAGMA application_id").fetchone() != (_APPLICATION_ID,):
                raise ValueError(f"the {kind} is another program's database")
            check_version(kind, execute("PRAGMA user_version").fetchone()[0], VERSION)

    def close(self) -> None:
        with self._lock:
            self._database.close()

    @contextmanager
    def _transaction(self, mode: str = "DEFERRED") -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._database:
                self._database.execute(f"BEGIN {mode}")
                yield self._database
        except sqlite3.Error as error:
            _log.error("The tables file failed: %s", error)
            raise TryAgain(f"the server cannot keep this table: {error}") from None

    def _row(self, query: str, key: str) -> Any:
        with self._transaction() as database:
            return database.execute(query, [key]).fetchone()

    def table_of(self, secret: str) -> str | None:
        row = self._row("SELECT id FROM secrets WHERE secret = ?", secret) if secret.isascii() else None
        return row[0] if row else None

    def version(self, table: str) -> int | None:
        row = self._row("SELECT version FROM tables WHERE id = ?", table)
        return row[0] if row else None

    def load(self, table: str) -> tuple[int, dict[str, Any]] | None:
        """Its version and its state."""
        row = self._row("SELECT version, state FROM tables WHERE id = ?", table)
        return (row[0], json.loads(row[1])) if row else None

    def save(self, table: str, version: int, state: dict[str, Any], secrets: Iterable[str], finished: bool) -> None:
        """Version 1 is a new table. Any other must follow the one that is stored."""
        # A finished table is stored as old as an abandoned one, so that one comparison finds both.
        row = {"id": table, "version": version, "keep": time.time() - finished * _ABANDONED_SECONDS}
        row["state"] = json.dumps(state, separators=(",", ":"))
        with self._transaction("IMMEDIATE") as database:
            if version == 1:
                _make_room(database)
                database.execute("INSERT INTO tables VALUES (:id, :version, :keep, :state)", row)
            elif not database.execute(
                "UPDATE tables SET version = :version, keep = :keep, state = :state "
                "WHERE id = :id AND version = :version - 1",
                row,
            ).rowcount:
                raise TryAgain("the table has been changed from elsewhere")
            database.execute("DELETE FROM secrets WHERE id = ?", [table])
            database.executemany("INSERT INTO secrets VALUES (?, ?)", [(secret, table) for secret in secrets])

    def delete(self, table: str) -> None:
        with self._transaction("IMMEDIATE") as database:
            database.execute("DELETE FROM tables WHERE id = ?", [table])


def _make_room(database: sqlite3.Connection) -> None:
    stalest = "SELECT rowid FROM tables ORDER BY keep DESC LIMIT -1 OFFSET ?"
    database.execute(
        f"DELETE FROM tables WHERE rowid IN ({stalest}) AND keep <= ?",
        [MAX_STORED_TABLES - 1, time.time() - _ABANDONED_SECONDS],
    )
    if database.execute("SELECT count(*) FROM tables").fetchone()[0] >= MAX_STORED_TABLES:
        raise Busy(f"the server is full: all its {MAX_STORED_TABLES:,} tables are in use. Finish or leave a game first")


def _create_privately(file: Path) -> None:
    """SQLite would make it readable by all, and gives its journal the file's own permissions."""
    if file.exists() and not file.is_file():
        raise ValueError(f"--tables names a file, and {file} is not one")
    file.parent.mkdir(0o700, parents=True, exist_ok=True)
    os.close(os.open(file, os.O_CREAT | os.O_RDWR, 0o600))
