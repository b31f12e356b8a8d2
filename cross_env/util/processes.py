"""Long jobs in worker processes, which stop when their parent asks and die when it dies."""

import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, suppress
from multiprocessing.connection import wait
from typing import Any, Literal

from cross_env.util.checks import ORDINARY_ERRORS, one_line

Report = Callable[[float], None]
News = tuple[Literal["progress", "done", "failed"], Any]  # with a fraction, the answer or the cause

_SECONDS_TO_STOP = 30


def in_processes(
    work: Callable[[Any, Report], Any], jobs: Sequence[Any], processes: int
) -> Generator[tuple[int, News], None, None]:
    """Calls `work(job, report)` for each job, and yields news of them by index. A failure costs only its own job.

    `report(fraction)` tells of progress. Once the generator is closed, it raises KeyboardInterrupt instead.
    """
    waiting = deque(range(len(jobs)))
    workers: dict[Any, Any] = {}  # by the pipe that leads to each
    doing: dict[Any, int] = {}

    def assign(pipe: Any) -> None:
        doing[pipe] = waiting.popleft()
        with suppress(OSError):  # a dead worker is noticed when its pipe is read
            pipe.send((work, jobs[doing[pipe]]))

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler))
        stack.callback(_stop, workers)
        while waiting or doing:
            while waiting and len(doing) < processes:
                assign(_start(workers))
            for pipe in wait(list(doing)):
                index, (kind, content) = doing[pipe], _receive(pipe, workers[pipe])
                if kind != "progress":
                    del doing[pipe]
                    if kind == "done" and waiting:
                        assign(pipe)
                    else:
                        _stop({pipe: workers.pop(pipe)})
                yield index, (kind, content)


def _start(workers: dict[Any, Any]) -> Any:
    context = multiprocessing.get_context("spawn")  # torch's threads and GPUs do not survive a fork
    ours, theirs = context.Pipe()
    with theirs:
        (process := context.Process(target=_serve, args=[theirs])).start()
    workers[ours] = process
    return ours


def _receive(pipe: Any, process: Any) -> News:
    try:
        return pipe.recv()
    except (EOFError, OSError):
        process.join(_SECONDS_TO_STOP)
        return "failed", f"its process ended with exit code {process.exitcode}"


def _stop(workers: dict[Any, Any]) -> None:
    """Closing a pipe is the request. A signal would come on top of the terminal's own, and count as insisting."""
    deadline = time.monotonic() + _SECONDS_TO_STOP
    try:
        for pipe in workers:
            pipe.close()
        for process in workers.values():
            process.join(max(deadline - time.monotonic(), 0))
    finally:
        for process in workers.values():
            process.kill()
            process.join()


def _serve(pipe: Any) -> None:
    threading.Thread(target=_die_with_parent, daemon=True).start()
    os.dup2(2, 1)  # standard output is for the parent's results

    def tell(*news: object) -> None:
        try:
            pipe.send(news)
        except OSError:
            raise KeyboardInterrupt from None

    with suppress(KeyboardInterrupt, EOFError, ConnectionError):
        while True:
            work, job = pipe.recv()
            try:
                tell("done", work(job, lambda fraction: tell("progress", fraction)))
            except ORDINARY_ERRORS as error:
                tell("failed", one_line(error))
            except Exception as error:
                traceback.print_exc()
                tell("failed", f"{type(error).__name__}: {one_line(error)}")


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
