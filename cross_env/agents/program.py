"""`run:COMMAND`: a program in any language as a player. docs/game-makers.md has the protocol."""

import json
import os
import shlex
import shutil
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from cross_env.agents.agent import read_policy
from cross_env.agents.player import Player
from cross_env.engine import NONE, GameArray
from cross_env.game.game import View
from cross_env.rules.notation import IllegalMove
from cross_env.rules.replies import read_reply
from cross_env.util.arrays import Array
from cross_env.util.checks import error_prefix, quote, whole_number
from cross_env.util.files import decode, parse_json
from cross_env.util.line_process import WORDS_SHOWN, LineProcess

TIME_LIMIT = "CROSS_DOMINOES_REPLY_SECONDS"
_DEFAULT_SECONDS = 30


class ProgramPlayer(Player):
    """Its forks share one process, which starts at the first move, and again after a failure."""

    thread_safe = False  # so that a program with random numbers of its own is asked in the same order every time

    def __init__(self, name: str, command_line: str) -> None:
        super().__init__(name, 0)
        with error_prefix(f"cannot read the command of {quote(name)}"):
            # On Windows a backslash belongs to a path, and escapes nothing.
            command = shlex.split(command_line.replace(os.sep, "/"))
        if not command:
            raise ValueError('run: needs a command, as in "run:node bot.js"')
        if (program := shutil.which(command[0])) is None:
            raise ValueError(f"cannot start {quote(name)}: {quote(command[0])} is not a program on PATH, or executable")
        seconds = whole_number(TIME_LIMIT, os.environ.get(TIME_LIMIT, _DEFAULT_SECONDS), 1, 10**6)
        self._program = _Program([program, *command[1:]], seconds)  # on Windows, `Popen` would not find a .cmd

    def choose(self, games: GameArray, rows: Array) -> Array:
        actions = np.full(len(rows), NONE)
        for place, row in enumerate(rows.tolist()):
            with self._asking(games, row) as view:
                actions[place] = _action(view, self._program.ask(view))
        return actions

    def policy(self, games: GameArray, rows: Array) -> Array:
        table = np.zeros((len(rows), games.rules.num_actions))
        for probabilities, row in zip(table, rows.tolist(), strict=True):
            with self._asking(games, row) as view:
                reply = self._program.ask(view)
                probabilities[:] = read_policy(view, reply.get("policy") or {_action(view, reply): 1}, self._forgiven)
        return table

    @property
    def states_policy(self) -> bool:  # type: ignore[override]
        """Only its replies so far can tell."""
        return self._program.policy_given == {True}

    @contextmanager
    def _asking(self, games: GameArray, row: int) -> Iterator[View]:
        with error_prefix(f"the agent {quote(self.name)} failed"), suppress(*[IllegalMove] * self._forgiven):
            try:
                yield View(games, row, int(games.turn[row]))
            except TimeoutError as error:
                raise ValueError(f"{error}; it must flush each line, or be given {TIME_LIMIT}") from None


def _action(view: View, reply: Mapping[str, Any]) -> int:
    return read_reply(view.rules, view.seat, view._games.legal(0), reply["move"])


class _Program:
    """A command, and its process while it has one. A copy, or a forked Python, starts its own."""

    def __init__(self, command: list[str], seconds: int) -> None:
        self._command, self._seconds = command, seconds
        self._lock, self._requests = threading.Lock(), 0
        self._process: LineProcess | None = None
        self.policy_given: set[bool] = set()  # whether replies that had a choice carried `policy`

    def __reduce__(self) -> tuple[Any, ...]:
        return _Program, (self._command, self._seconds)

    def ask(self, view: View) -> dict[str, Any]:
        with self._lock:
            if self._process is None or self._process.parent != os.getpid():
                self._process = LineProcess(self._command)
            self._requests += 1
            request = {"id": self._requests, **view.to_dict(), "legal_moves": view.legal_moves()}
            try:
                reply = _checked(self._process.exchange(json.dumps(request), self._seconds, _as_reply), self._requests)
            except BaseException:  # after Ctrl-C too, its next line might answer the wrong request
                self._process.stop()
                self._process = None
                raise
            if len(request["legal_moves"]) > 1:
                self.policy_given.add("policy" in reply)
            return reply


def _as_reply(line: bytes) -> dict[str, Any] | None:
    """A reply without its empty keys, or None for a banner, a log's line or anything else."""
    try:
        found = parse_json(decode(line, "reply").strip(), "reply")
    except ValueError:
        return None
    if not isinstance(found, dict) or not ("move" in found or found.get("error")):
        return None
    return {key: value for key, value in found.items() if value not in (None, "", [], {})}


def _checked(reply: dict[str, Any], request_id: int) -> dict[str, Any]:
    if reply.get("error"):
        raise ValueError(f"it replied with the error {str(reply['error'])[:WORDS_SHOWN]!r}")
    if reply.get("id") != request_id or "move" not in reply:
        raise ValueError(f'it must reply once, like {{"id": {request_id}, "move": "6-3"}}, and sent {quote(reply)}')
    return reply
