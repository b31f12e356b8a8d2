"""Hints and reviews, which take seconds and much memory: a few run, a few wait, and the rest are refused."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import TypeVar

from cross_env.play.limits import LONG_JOBS_AT_ONCE, MAX_LONG_JOBS
from cross_env.play.table.refusals import Busy, TryAgain
from cross_env.util.threads import abandonable_pool, stop_if_abandoned

Answer = TypeVar("Answer")


class LongJobs:
    def __init__(self) -> None:
        self._abandoned = threading.Event()
        self._pool = abandonable_pool(LONG_JOBS_AT_ONCE, self._abandoned)
        self._places = threading.Semaphore(MAX_LONG_JOBS)

    def run(self, work: Callable[[], Answer]) -> Answer:
        def unless_abandoned() -> Answer:
            stop_if_abandoned()
            return work()

        with if_free(self._places):
            try:
                return self._pool.submit(unless_abandoned).result()
            except CancelledError:
                raise TryAgain("the server is stopping") from None

    def abandon(self) -> None:
        self._abandoned.set()


@contextmanager
def if_free(lock: "threading.Lock | threading.Semaphore") -> Iterator[None]:
    if not lock.acquire(blocking=False):
        raise Busy("the server is still working on another request; try again in a moment")
    try:
        yield
    finally:
        lock.release()
