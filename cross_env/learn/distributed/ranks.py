"""Several processes training one network, as `torchrun` starts them. One process alone is the same with no waiting."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import torch
import torch.distributed as dist

Result = TypeVar("Result")


class Ranks:
    shares_games = False  # whether they divide the config's games between them, or each plays that many

    def __init__(self, rank: int = 0, size: int = 1) -> None:
        self.rank, self.size = rank, size

    @property
    def writes(self) -> bool:
        return self.rank == 0

    def order(self, method: str, *arguments: Any) -> None:
        """Have the other ranks call this method too. Under torchrun they run the same code, and need no telling."""

    def gather(self, value: Result) -> list[Result]:
        """Every rank's value, on every rank."""
        values: list[Any] = [value] * self.size
        if self.size > 1:
            with _with_the_others():
                dist.all_gather_object(values, value)
        return values

    def on_writer(self, task: Callable[[], Result]) -> Result:
        """Run `task` on the one rank that touches the run folder. All ranks get its result, or its error."""
        outcome: list[Any] = [None, None]
        if self.writes:
            try:
                outcome[0] = task()
            except (ValueError, OSError) as error:
                outcome[1] = error
        if self.size > 1:
            with _with_the_others():
                dist.broadcast_object_list(outcome, device=torch.device("cpu"))
        if outcome[1] is not None:
            raise outcome[1]
        return outcome[0]

    def average(self, tensor: torch.Tensor) -> torch.Tensor:
        """The mean over the ranks, in place."""
        if self.size > 1:
            with _with_the_others():
                dist.all_reduce(tensor)
            tensor /= self.size
        return tensor


@contextmanager
def _with_the_others() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:  # torch's errors for a lost peer share no narrower base
        cause = str(error).partition("\n")[0].rpartition("] ")[2].partition(". ")[0]
        raise ConnectionError(f"another rank has stopped, and its own message says why ({cause})") from None


@contextmanager
def join_ranks() -> Iterator[Ranks]:
    starting = int(os.environ.get("WORLD_SIZE", "1")) > 1 and not dist.is_initialized()
    if starting:
        with_gpus = torch.cuda.is_available() and dist.is_nccl_available()
        dist.init_process_group("cpu:gloo,cuda:nccl" if with_gpus else "gloo")
    try:
        joined = dist.is_available() and dist.is_initialized()
        yield Ranks(dist.get_rank(), dist.get_world_size()) if joined else Ranks()
    finally:
        if starting:
            dist.destroy_process_group()
