"""Long jobs in worker processes, which stop when their parent asks and die when it dies.

The pools of loky and `concurrent.futures` would not do: one worker's death fails all their jobs, and a running job can
neither report progress nor be asked to save and stop.
"""

import os
import signal
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack
from queue import Empty, SimpleQueue
from typing import Any, Literal

from cross_env.util.checks import ORDINARY_ERRORS, one_line
from cross_env.util.processes import Link, Process, check_processes

Report = Callable[[float], None]
News = tuple[Literal["progress", "done", "failed"], Any]  # with a fraction, the answer or the cause

_SECONDS_TO_STOP = 30
_STOP = None


def in_processes(
    work: Callable[[Any, Report], Any], jobs: Sequence[Any], processes: int
) -> Generator[tuple[int, News], None, None]:
    """Calls `work(job, report)` for each job, and yields news of them by index. A failure costs only its own job.

    `report(fraction)` tells of progress. Once the generator is closed, it raises KeyboardInterrupt instead.
    """
    check_processes(min(processes, len(jobs)), "lower jobs")
    waiting, idle = deque(enumerate(jobs)), list[Process]()
    busy: dict[int, tuple[Process, threading.Thread]] = {}
    inbox: SimpleQueue[tuple[int, News]] = SimpleQueue()
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler))
        stack.callback(lambda: _stop([*busy.values()], idle))
        while waiting or busy:
            while waiting and len(busy) < processes:
                (index, job), process = waiting.popleft(), idle.pop() if idle else _new_worker()
                process.send((work, job))
                (listener := threading.Thread(target=_listen, args=[process, index, inbox], daemon=True)).start()
                busy[index] = process, listener
            try:
                index, (kind, content) = inbox.get(timeout=1)  # on Windows, Ctrl-C cannot end an endless wait
            except Empty:
                continue
            if kind != "progress":
                process, _ = busy.pop(index)
                if kind == "done" and waiting:
                    idle.append(process)
                else:
                    process.dismiss()
            yield index, (kind, content)


def _new_worker() -> Process:
    process = Process()
    process.send(_serve)
    return process


def _listen(process: Process, index: int, inbox: SimpleQueue[tuple[int, News]]) -> None:
    """Pass on the news of one job. A thread does this, since Windows cannot wait on several pipes at once."""
    try:
        while (news := process.receive())[0] == "progress":
            inbox.put((index, news))
    except ConnectionError:
        news = "failed", f"its process ended with exit code {process.exit_code()}"
    inbox.put((index, news))


def _stop(busy: Sequence[tuple[Process, threading.Thread]], idle: Sequence[Process]) -> None:
    deadline = time.monotonic() + _SECONDS_TO_STOP
    try:
        for process, _ in busy:
            process.send(_STOP)
        for _, listener in busy:
            listener.join(max(deadline - time.monotonic(), 0))
    finally:
        for process, listener in busy:
            process.kill()
            listener.join()
        for process in (*idle, *(process for process, _ in busy)):
            process.dismiss()


def _serve(link: Link) -> None:
    tasks: SimpleQueue[Any] = SimpleQueue()
    stopping = threading.Event()

    def obey() -> None:
        try:
            while (task := link.receive()) is not _STOP:
                tasks.put(task)
            stopping.set()
            link.receive()
        finally:
            os._exit(1)  # the parent has gone, or has no more work

    def report(fraction: float) -> None:
        if stopping.is_set():
            raise KeyboardInterrupt
        link.send(("progress", fraction))

    threading.Thread(target=obey, daemon=True).start()
    while True:
        work, job = tasks.get()
        try:
            link.send(("done", work(job, report)))
        except KeyboardInterrupt:
            link.send(("failed", "it was stopped"))
        except ORDINARY_ERRORS as error:
            link.send(("failed", one_line(error)))
        except (Exception, SystemExit) as error:
            traceback.print_exc()
            link.send(("failed", f"{type(error).__name__}: {one_line(str(error))}"))
