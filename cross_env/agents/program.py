"""`run:COMMAND`: a program in any language as a player. docs/game-makers.md has the protocol."""

import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import threading
import weakref
from typing import IO, Any

import numpy as np

from cross_env.agents.player import Player
from cross_env.engine import NONE, GameArray
from cross_env.game.game import View
from cross_env.rules.notation import IllegalMove
from cross_env.rules.replies import read_reply
from cross_env.util.arrays import Array
from cross_env.util.checks import quote, whole_number
from cross_env.util.files import decode, parse_json

MAX_LINE_BYTES = 100_000  # the longest hand of the largest game takes under half of this
TIME_LIMIT = "CROSS_DOMINOES_REPLY_SECONDS"
_USUAL_SECONDS = 30
_WORDS_SHOWN = 300  # characters of what a program says about its own failure


class ProgramPlayer(Player):
    """Its forks share one process, which starts at the first move, and again after a failure."""

    thread_safe = False  # so that a program with random numbers of its own is asked in the same order every time

    def __init__(self, name: str, command_line: str) -> None:
        super().__init__(name, 0)
        try:
            # On Windows a backslash belongs to a path, and escapes nothing.
            command = shlex.split(command_line.replace(os.sep, "/"))
        except ValueError as error:
            raise ValueError(f"cannot read the command of {quote(name)}: {error}") from None
        if not command:
            raise ValueError('run: needs a command, as in "run:node bot.js"')
        if shutil.which(command[0]) is None:
            raise ValueError(f"cannot start {quote(name)}: {quote(command[0])} is not a program on PATH, or executable")
        seconds = whole_number(TIME_LIMIT, os.environ.get(TIME_LIMIT, _USUAL_SECONDS), 1, 10**6)
        self._program = _Program(command, seconds)

    def choose(self, games: GameArray, rows: Array) -> Array:
        return np.array([self._move(games, row, strict=True) for row in rows.tolist()], np.int64)

    def attempt(self, games: GameArray, rows: Array) -> Array:
        return np.array([self._move(games, row, strict=False) for row in rows.tolist()], np.int64)

    def _move(self, games: GameArray, row: int, strict: bool) -> int:
        view = View(games, row, int(games.turn[row]))
        try:
            return read_reply(games.rules, view.seat, games.legal(row), self._program.move(view))
        except ValueError as error:
            if isinstance(error, IllegalMove) and not strict:
                return NONE
            raise ValueError(f"the agent {quote(self.name)} failed: {error}") from None


class _Program:
    """A command, and its process while it has one. A copy, or a forked Python, starts its own."""

    def __init__(self, command: list[str], seconds: int) -> None:
        self._command, self._seconds = command, seconds
        self._lock, self._requests = threading.Lock(), 0
        self._process: _Process | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Program, (self._command, self._seconds)

    def move(self, view: View) -> object:
        with self._lock:
            if self._process is None or self._process.parent != os.getpid():
                self._process = _Process(self._command)
            self._requests += 1
            request = {"id": self._requests, **view.to_dict(), "legal_moves": view.legal_moves()}
            try:
                return _move_in(self._process.exchange(json.dumps(request), self._seconds), self._requests)
            except BaseException:  # after Ctrl-C too, its next line might answer the wrong request
                self._process.stop()
                self._process = None
                raise


def _move_in(line: bytes, request_id: int) -> object:
    reply = parse_json(decode(line, "reply").strip(), "reply")
    if isinstance(reply, dict) and reply.get("error") is not None:
        raise ValueError(f"it replied with the error {str(reply['error'])[:_WORDS_SHOWN]!r}")
    if not isinstance(reply, dict) or reply.get("id") != request_id or "move" not in reply:
        raise ValueError(f'it must reply once, like {{"id": {request_id}, "move": "6-3"}}, and sent {quote(reply)}')
    return reply["move"]


class _Process:
    """A running program. It is killed, with all that it started, once nothing refers to it or Python exits."""

    def __init__(self, command: list[str]) -> None:
        pipe = subprocess.PIPE
        try:
            self._child: Any = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)
        except OSError as error:
            raise ValueError(f"it cannot be started: {error.strerror}") from None
        self.parent, self._last_words = os.getpid(), bytearray()
        self.stop = weakref.finalize(self, _kill, self._child, self.parent)
        self._listener = threading.Thread(target=_keep_tail, args=(self._child.stderr, self._last_words), daemon=True)
        self._listener.start()

    def exchange(self, request: str, seconds: int) -> bytes:
        """The line that answers a request."""
        child, reply = self._child, bytearray()

        def talk() -> None:
            with contextlib.suppress(OSError):
                child.stdin.raw.write(f"{request}\n".encode())
                reply.extend(child.stdout.readline(MAX_LINE_BYTES + 1))

        # Writing can block as well as reading, and only a thread can be left waiting on every system.
        talker = threading.Thread(target=talk, daemon=True)
        talker.start()
        for _ in range(seconds):
            ended = child.poll() is not None  # a process that it started may still hold the pipe open
            talker.join(1)
            if ended or not talker.is_alive():
                break
        else:
            raise ValueError(f"it gave no reply in {seconds} s; it must flush each line, or be given {TIME_LIMIT}")
        if len(reply.removesuffix(b"\n")) > MAX_LINE_BYTES:
            raise ValueError(f"its reply is longer than the limit of {MAX_LINE_BYTES:,} bytes")
        if not reply:
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(1)
            self.stop()
            self._listener.join(1)
            said = " ".join(self._last_words.decode(errors="replace").split())
            raise ValueError(f"it ended with status {child.returncode}" + (f", after saying {said!r}" if said else ""))
        return bytes(reply)


def _keep_tail(stream: IO[bytes], tail: bytearray) -> None:
    with stream:
        while chunk := os.read(stream.fileno(), 2**16):
            tail[:] = (tail + chunk)[-_WORDS_SHOWN:]


def _kill(child: Any, parent: int) -> None:
    if os.getpid() != parent:
        return
    child.stdin.raw.close()
    with contextlib.suppress(OSError):
        os.killpg(child.pid, signal.SIGKILL) if hasattr(os, "killpg") else child.kill()
    child.wait()
    child.stdout.raw.close()
