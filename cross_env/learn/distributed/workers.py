"""Sharing one machine's cores between processes that train together, with no launcher.

They are processes because Python's threads, sharing one lock and one heap, gain a third on two cores.
"""

import os
import pickle
import tempfile
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import cloudpickle
import numpy as np
import torch

from cross_env.learn.devices import keep_freed_memory
from cross_env.learn.distributed.launching import launched
from cross_env.learn.distributed.ranks import Ranks, Result
from cross_env.util.checks import ORDINARY_ERRORS, one_line
from cross_env.util.processes import Link


class Workers(Ranks):
    """Rank 0 is the user's process, with a link to each of the others."""

    shares_games = True

    def __init__(self, rank: int, size: int, links: Sequence[Link]) -> None:
        super().__init__(rank, size)
        self._links, self._shared, self._turn = links, torch.empty(0), 0

    def order(self, method: str, *arguments: Any) -> None:
        for link in self._links if self.rank == 0 else ():
            link.send((method, arguments))

    def gather(self, value: Result) -> list[Result]:
        if self.rank:
            self._links[0].send(value)
            return self._links[0].receive()
        values = [value, *(link.receive() for link in self._links)]
        for link in self._links:
            link.send(values)
        return values

    def average(self, tensor: torch.Tensor) -> torch.Tensor:
        """Added in the ranks' order, so that a run does not depend on which finishes first."""
        if not len(self._shared):
            self._share(len(tensor))
        rows = self._shared[self._turn % 2]  # a quick rank can write the next while a slow one reads this
        rows[self.rank], self._turn = tensor, self._turn + 1
        self.gather(None)
        return rows.mean(dim=0)

    def _share(self, length: int) -> None:
        shape = 2, self.size, length
        with tempfile.NamedTemporaryFile(prefix="gradients") if self.rank == 0 else nullcontext() as made:
            if made:
                made.write(bytes(4 * np.prod(shape)))  # a full disk is an error now, but a crash once mapped
                made.flush()
            # Windows deletes no file that is mapped, unless all have opened it as one to go with its last handle.
            flags = os.O_RDWR | getattr(os, "O_TEMPORARY", 0) | getattr(os, "O_BINARY", 0)
            with os.fdopen(os.open(self.gather(made.name if made else "")[0], flags), "r+b") as file:
                self._shared = torch.from_numpy(np.memmap(file, np.float32, shape=shape))
            self.gather(None)


@contextmanager
def start_workers(size: int, build: Callable[[Ranks], Any]) -> Iterator[Ranks]:
    """Each new process makes an object with `build`, and then calls its methods as rank 0 orders."""
    task = cloudpickle.dumps(build) if size > 1 else b""
    with launched(size - 1) as links:
        for rank, link in enumerate(links, start=1):
            link.send(_serve)
            link.send((rank, size, task))
        yield Workers(0, size, links) if links else Ranks()


def _serve(link: Link) -> None:
    """The life of a worker. It ends when rank 0 does, however that ends."""
    try:
        rank, size, task = link.receive()
        keep_freed_memory()
        worker = pickle.loads(task)(Workers(rank, size, [link]))
        while True:
            method, arguments = link.receive()
            getattr(worker, method)(*arguments)
    except Exception as error:
        kind = next((kind for kind in ORDINARY_ERRORS if isinstance(error, kind)), None)
        link.send(kind(one_line(error)) if kind else RuntimeError(f"in a worker:\n{traceback.format_exc()}"))
