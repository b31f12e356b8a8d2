"""Several processes training one network, as `torchrun` starts them. One process alone is the same with no waiting."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
import torch.distributed as dist

Result = TypeVar("Result")


@dataclass(frozen=True)
class Ranks:
    rank: int = 0
    size: int = 1

    @property
    def writes(self) -> bool:
        return self.rank == 0

    def gather(self, value: Result) -> list[Result]:
        """Every rank's value, on every rank."""
        values: list[Any] = [value] * self.size
        if self.size > 1:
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
            dist.broadcast_object_list(outcome, device=torch.device("cpu"))
        if outcome[1] is not None:
            raise outcome[1]
        return outcome[0]

    def average_gradients(self, parameters: Sequence[torch.Tensor]) -> None:
        if self.size == 1:
            return
        trained = [parameter for parameter in parameters if parameter.requires_grad]
        flat = torch.cat([(torch.zeros_like(p) if p.grad is None else p.grad).flatten() for p in trained])
        dist.all_reduce(flat)
        for parameter, gradient in zip(trained, (flat / self.size).split([p.numel() for p in trained]), strict=True):
            parameter.grad = gradient.view_as(parameter)


def choose_device(name: str) -> torch.device:
    local_rank = int(os.environ.get("LOCAL_RANK", "0"))
    name = name.strip().lower()
    if name == "auto":
        enough = torch.cuda.device_count() >= int(os.environ.get("LOCAL_WORLD_SIZE", "1"))
        name = "cuda" if torch.cuda.is_available() and enough else "cpu"
    try:
        device = torch.device(f"cuda:{local_rank}" if name == "cuda" else name)
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(f"the device {name!r} cannot be used: {str(error).splitlines()[0]}") from None
    return device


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
