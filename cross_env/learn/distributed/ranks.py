"""Several processes training one network, as `torchrun` starts them. One process alone is the same with no waiting."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import torch
import torch.distributed as dist

from cross_env.learn.distributed.messages import pack, unpack
from cross_env.util.checks import ORDINARY_ERRORS

Result = TypeVar("Result")

_LOOPBACK = {"linux": "lo", "win32": "Loopback Pseudo-Interface 1"}.get(sys.platform, "lo0")


class Ranks:
    shares_games = False  # whether they divide the config's games between them, or each plays that many

    def __init__(self, rank: int = 0, size: int = 1, on_cpu: Any = None) -> None:
        """`on_cpu` is the process group for tensors on the CPU, if that is not the default one."""
        self.rank, self.size, self._on_cpu = rank, size, on_cpu

    @property
    def writes(self) -> bool:
        return self.rank == 0

    def order(self, method: str, *arguments: Any) -> None:
        """Have the other ranks call this method too. Under torchrun they run the same code, and need no telling."""

    def gather(self, value: Result) -> list[Result]:
        """Every rank's value, on every rank. `messages` has the kinds of value that can travel."""
        if self.size == 1:
            return [value]
        message, lengths = pack(value), torch.zeros(self.size, dtype=torch.int64)
        lengths[self.rank] = len(message)
        with _with_the_others():
            dist.all_reduce(lengths, group=self._on_cpu)
            padded = torch.zeros(self.size, int(lengths.max()), dtype=torch.uint8)
            padded[self.rank, : len(message)] = message
            dist.all_gather(list(padded), padded[self.rank].clone(), self._on_cpu)
        return [unpack(row[:length]) for row, length in zip(padded, lengths, strict=True)]

    def on_writer(self, task: Callable[[], Result]) -> Result:
        """Run `task` on the one rank that touches the run's files. All ranks get its result, or its error."""
        if self.size == 1:
            return task()
        if not self.writes:
            outcome = unpack(self._broadcast(torch.empty(0, dtype=torch.uint8)))
            if isinstance(outcome, Exception):
                raise outcome
            return outcome
        try:
            outcome = task()
        except ORDINARY_ERRORS as error:
            self._broadcast(pack(error))
            raise
        self._broadcast(pack(outcome))
        return outcome

    def average(self, tensor: torch.Tensor) -> torch.Tensor:
        """The mean over the ranks, in place."""
        if self.size > 1:
            with _with_the_others():
                dist.all_reduce(tensor, group=self._on_cpu if tensor.is_cpu else None)
            tensor /= self.size
        return tensor

    def _broadcast(self, message: torch.Tensor) -> torch.Tensor:
        """Rank 0's bytes."""
        length = torch.tensor(len(message))
        with _with_the_others():
            dist.broadcast(length, 0, self._on_cpu)
            dist.broadcast(message.resize_(int(length)), 0, self._on_cpu)
        return message


@contextmanager
def _with_the_others() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:  # torch's errors for a lost peer share no narrower base
        cause = str(error).partition("\n")[0].rpartition("] ")[2].partition(". ")[0]
        raise ConnectionError(f"another rank has stopped, and its own message says why ({cause})") from None


@contextmanager
def join_ranks() -> Iterator[Ranks]:
    if not (dist.is_available() and (dist.is_initialized() or int(os.environ.get("WORLD_SIZE", "1")) > 1)):
        yield Ranks()
        return
    if os.environ.get("LOCAL_WORLD_SIZE", "") == os.environ.get("WORLD_SIZE"):  # one machine, so let no other in
        for variable in ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"):
            os.environ.setdefault(variable, _LOOPBACK)
    if dist.is_initialized():  # by the user, and perhaps with NCCL alone, which sends nothing from the CPU
        own_group = dist.new_group(backend="gloo")
    else:
        with_gpus = torch.cuda.is_available() and dist.is_nccl_available()
        own_group = None
        dist.init_process_group("cpu:gloo,cuda:nccl" if with_gpus else "gloo")
    try:
        yield Ranks(dist.get_rank(), dist.get_world_size(), own_group)
    finally:
        dist.destroy_process_group(own_group)
