"""Running the pieces of a long job on every core, in order, with a progress bar."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from tqdm import tqdm

from cross_env.util.checks import whole_number

Piece = TypeVar("Piece")
Answer = TypeVar("Answer")

_MAX_THREADS = 1024
_worker = threading.local()


def thread_count(threads: int | None, thread_safe: bool = True) -> int:
    """As many as asked for, or one for each core; but one for work that is not thread-safe."""
    if threads is None:
        threads = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    threads = whole_number("threads", threads, 1, _MAX_THREADS)
    return threads if thread_safe else 1


def abandonable_pool(threads: int, abandoned: threading.Event) -> ThreadPoolExecutor:
    """Once `abandoned` is set, `stop_if_abandoned` raises in its threads."""
    return ThreadPoolExecutor(threads, initializer=setattr, initargs=(_worker, "abandoned", abandoned))


def in_order(work: Callable[[Piece], Answer], pieces: Iterable[Piece], threads: int) -> Generator[Answer, None, None]:
    """Like `map`, a few pieces ahead. Closing the generator, or an error, abandons those."""
    if threads == 1:
        yield from map(work, pieces)
        return
    abandoned, remaining = threading.Event(), iter(pieces)
    with abandonable_pool(threads, abandoned) as pool:
        try:
            running: deque[Future[Answer]] = deque(pool.submit(work, piece) for piece in islice(remaining, 2 * threads))
            while running:
                answer = running.popleft().result()
                running.extend(pool.submit(work, piece) for piece in islice(remaining, 1))
                yield answer
        finally:
            abandoned.set()


def stop_if_abandoned() -> None:
    """Long pieces call this often, so that Ctrl-C need not wait for them."""
    if hasattr(_worker, "abandoned") and _worker.abandoned.is_set():
        raise CancelledError


@contextmanager
def progress_bar(shown: bool, title: str, total: int | None, unit: str) -> Iterator[tqdm]:
    """On standard error, once a job has lasted a second. A log file gets fewer updates than a terminal."""
    pause, finished = 0.2 if shown and sys.stderr.isatty() else 10, threading.Event()
    bar = tqdm(
        desc=title, total=total, unit=f" {unit}", disable=not shown, leave=False, delay=1, mininterval=pause, miniters=1
    )

    def tick() -> None:
        """Left alone, tqdm draws nothing until a piece of work is done, however long that takes."""
        while not finished.wait(max(pause, 1) if bar.delay == 0 else bar.delay):
            bar.delay = 0
            bar.refresh()

    with bar, ThreadPoolExecutor(1) as clock:
        try:
            if shown:
                clock.submit(tick)
            yield bar
        finally:
            finished.set()
