"""A user's program, which answers lines with lines, and is trusted neither to answer nor to stop."""

import os
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

from cross_env.util.checks import quote
from cross_env.util.processes import out_of_reach

MAX_LINE_BYTES = 100_000  # the longest hand of the largest game takes under half of this
MAX_OTHER_LINES = 1_000  # before each reply
WORDS_SHOWN = 300  # characters of what a program says about its own failure

# No handler runs in a process that is killed, but its pipes close. So another process waits for that, or for a byte.
_WATCHDOG = """
import os, subprocess, sys
os.read(0, 1)
if hasattr(os, "killpg"):
    os.killpg(int(sys.argv[1]), 9)
else:
    subprocess.run(["taskkill", "/f", "/t", "/pid", sys.argv[1]])
"""


class LineProcess:
    """It is killed, with all that it started, once nothing refers to it or this process ends in any way."""

    def __init__(self, command: list[str]) -> None:
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        try:
            self._child: Any = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, **out_of_reach())
        except OSError as error:
            raise ValueError(f"it cannot be started: {error.strerror}") from None
        watch = [sys.executable, "-I", "-S", "-c", _WATCHDOG, str(self._child.pid)]
        watchdog = subprocess.Popen(watch, stdin=pipe, stdout=nowhere, stderr=nowhere, **out_of_reach())
        self.parent, self._stderr_tail = os.getpid(), bytearray()
        self.stop = weakref.finalize(self, _kill, self._child, watchdog, self.parent)
        self._listener = threading.Thread(target=_keep_tail, args=(self._child.stderr, self._stderr_tail), daemon=True)
        self._listener.start()

    def exchange(self, request: str, seconds: int, read_reply: Callable[[bytes], Any]) -> Any:
        """What `read_reply` makes of the first line for which it does not return None."""
        child, line, reply, skipped = self._child, b"", None, 0

        def talk() -> None:
            nonlocal line, reply, skipped
            with suppress(OSError, ValueError):  # a pipe was closed
                child.stdin.raw.write(f"{request}\n".encode())
                while skipped <= MAX_OTHER_LINES and (read := child.stdout.readline(MAX_LINE_BYTES + 1)):
                    line = read.removesuffix(b"\n") or line
                    if len(line) > MAX_LINE_BYTES or (reply := read_reply(read)) is not None:
                        return
                    skipped += 1

        def printed() -> str:
            return f" (it last printed {quote(line.decode(errors='replace').strip())})" if line else ""

        # Writing can block as well as reading, and only a thread can be left waiting on every system.
        talker = threading.Thread(target=talk, daemon=True)
        talker.start()
        for _ in range(seconds):
            ended = child.poll() is not None  # a process that it started may still hold the pipe open
            talker.join(1)
            if ended or not talker.is_alive():
                break
        else:
            raise TimeoutError(f"it gave no reply in {seconds} s{printed()}")
        if reply is not None:
            return reply
        if len(line) > MAX_LINE_BYTES:
            raise ValueError(f"it sent a line longer than the limit of {MAX_LINE_BYTES:,} bytes")
        if skipped > MAX_OTHER_LINES:
            raise ValueError(f"it sent more than the limit of {MAX_OTHER_LINES:,} lines that are no reply{printed()}")
        with suppress(subprocess.TimeoutExpired):
            child.wait(1)
        self.stop()
        self._listener.join(1)
        said = " ".join(self._stderr_tail.decode(errors="replace").split())
        raise ValueError(
            f"it ended with status {child.returncode}" + (f", after saying {said!r}" if said else printed())
        )


def _keep_tail(stream: IO[bytes], tail: bytearray) -> None:
    with stream:
        while chunk := os.read(stream.fileno(), 2**16):
            tail[:] = (tail + chunk)[-WORDS_SHOWN:]


def _kill(child: Any, watchdog: "subprocess.Popen[bytes]", parent: int) -> None:
    if os.getpid() != parent:
        return
    child.stdin.raw.close()
    watchdog.communicate(b"!")
    child.kill()  # in case the watchdog had died
    child.wait()
    child.stdout.raw.close()
