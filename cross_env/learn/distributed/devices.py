"""Where torch computes, and leaving its global settings as the caller had them."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
import torch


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


def keep_freed_memory() -> None:
    """glibc hands large blocks back at once, and faulting them in again costs a tenth of a run's time.

    It raises that threshold to the largest block that has been freed, up to 32 MiB.
    """
    np.empty(31 * 2**20, np.uint8)


def seed_torch(seed: int, device: torch.device) -> None:
    """Unlike `torch.manual_seed`, this leaves the generators of other devices alone."""
    torch.default_generator.manual_seed(seed)
    if device.type != "cpu":
        torch.get_device_module(device).set_rng_state(torch.Generator(device).manual_seed(seed).get_state(), device)


@contextmanager
def borrowing_torch(device: torch.device) -> Iterator[None]:
    """Make a GPU repeatable, and afterwards put back the generators, the threads and all else that a run sets."""
    with ExitStack() as stack:
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        stack.callback(torch.set_rng_state, torch.get_rng_state())
        if device.type != "cpu":
            backend = torch.get_device_module(device)
            stack.callback(backend.set_rng_state, backend.get_rng_state(device), device)
            if not torch.are_deterministic_algorithms_enabled():
                os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
                stack.callback(torch.use_deterministic_algorithms, False)
                torch.use_deterministic_algorithms(True, warn_only=True)  # a user's network may have no such way
        if device.type == "cuda":
            stack.enter_context(torch.cuda.device(device))
        try:
            yield
        except RuntimeError as error:
            on_the_cpu = any(words in str(error) for words in ("allocate memory", "not enough memory"))
            if on_the_cpu or isinstance(error, torch.OutOfMemoryError):
                raise MemoryError("torch ran out of memory; lower games, rollout_steps or the network's size") from None
            raise
