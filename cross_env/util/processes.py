"""Worker processes, and the pipes to them.

They start afresh, which is safe on any system and, unlike `multiprocessing`, does not run the user's script again.
"""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from typing import IO, Any

from cross_env.util.capacity import check_memory
from cross_env.util.importing import import_for_good

_BYTES_A_PROCESS = 200_000_000  # with torch loaded
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_START = "import sys; _, name, *sys.path = sys.argv; from cross_env.util.processes import serve; serve(name)"


def check_processes(count: int, advice: str) -> None:
    if count > 1:
        check_memory(count * _BYTES_A_PROCESS, f"{count:,} processes", advice, count)


def out_of_reach() -> dict[str, Any]:
    """The options of `Popen` that keep the terminal's Ctrl-C from a child."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


class Link:
    """Pipes to another process."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing

    def send(self, message: Any) -> None:
        with suppress(OSError):  # if it has gone, the next `receive` says so
            self._outgoing.write(pickle.dumps(message))
            self._outgoing.flush()

    def receive(self) -> Any:
        """An exception that was sent is raised here."""
        try:
            message = pickle.load(self._incoming)
        except (EOFError, pickle.UnpicklingError):
            raise ConnectionError("a process has died, perhaps for lack of memory; try fewer threads") from None
        if isinstance(message, Exception):
            raise message
        return message


class Process(Link):
    """A new process. The first message is a function, which it calls with its own end of the link.

    It imports the module `preloaded` while it waits for that.
    """

    def __init__(self, preloaded: str = __name__) -> None:
        command, pipe = [sys.executable, "-c", _START, preloaded, *map(str, sys.path)], subprocess.PIPE
        self._child = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=os.environ | _ONE_THREAD, **out_of_reach())
        assert self._child.stdout and self._child.stdin
        super().__init__(self._child.stdout, self._child.stdin)

    def dismiss(self) -> None:
        """Closing its input tells it to leave."""
        with suppress(subprocess.TimeoutExpired, OSError):
            self._child.communicate(timeout=10)
        self.kill()

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()

    def exit_code(self) -> int:
        return self._child.wait()


def serve(preloaded: str) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)  # the parent decides how to stop, so that all can be saved
    # The link leaves the standard streams, which a user's code may use. And on Windows, a library that touches
    # standard input as it loads would wait for ever behind a thread that is reading it.
    link = Link(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    import_for_good(preloaded)
    with suppress(ConnectionError):  # it was not needed after all
        link.receive()(link)
