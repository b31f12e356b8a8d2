"""Where torch computes: choosing a device, keeping a GPU busy, and leaving torch's settings as the caller had them."""

import gc
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor

from cross_env.util.arrays import Array

CPU = torch.device("cpu")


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


def upload(array: Array, device: torch.device) -> Tensor:
    """On the CPU it shares the array's memory."""
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)


def start_download(tensor: Tensor) -> Callable[[], Array]:
    """The function waits for this tensor alone, not for work that is queued later."""
    if not tensor.is_cuda:
        return tensor.cpu().numpy
    copy, copied = tensor.to("cpu", non_blocking=True), torch.cuda.Event()
    copied.record()

    def finish() -> Array:
        copied.synchronize()
        return copy.numpy()

    return finish


def map_fields(function: Callable[..., Any], first: Any, *others: Any) -> Any:
    """`function` of the matching fields of some tuples, which may be named or nested. A field of None stays None."""
    if not isinstance(first, tuple):
        return None if first is None else function(first, *others)
    fields = (map_fields(function, *matching) for matching in zip(first, *others, strict=True))
    return getattr(first, "_make", tuple)(fields)


class CudaGraphs:
    """Calls functions of tensors. If enabled, it records each as a CUDA graph, and replays that for the same shapes.

    A replay runs no Python, so whatever varies between calls must be an argument, or a tensor that changes in place.
    The graphs share a stream and a pool of memory, and go all at once: destroying one frees cuBLAS's workspace for
    that stream, which the others have recorded too.
    """

    def __init__(self, enabled: bool) -> None:
        self.enabled = enabled
        self._stream = torch.cuda.Stream() if enabled else None
        self._warm: set[tuple[Any, ...]] = set()
        self._graphs: dict[tuple[Any, ...], tuple[torch.cuda.CUDAGraph, Any, Any]] = {}

    def __call__(self, function: Callable[..., Any], *arguments: Any, of: object = None) -> Any:
        """Tensors are inputs of the graph. Whatever it is recorded `of` is passed first, and must never change."""
        call = function if of is None else lambda *tensors: function(of, *tensors)
        if not self.enabled:
            return call(*arguments)
        key = function, of, map_fields(Tensor.size, arguments)
        if key not in self._warm:  # libraries set themselves up in a first call, which cannot be recorded
            self._warm.add(key)
            return call(*arguments)
        if key not in self._graphs:
            self._graphs[key] = self._record(call, map_fields(Tensor.clone, arguments))
        graph, inputs, outputs = self._graphs[key]
        map_fields(Tensor.copy_, inputs, arguments)
        graph.replay()
        return map_fields(Tensor.clone, outputs)  # the next graph may write over them

    def _record(self, call: Callable[..., Any], inputs: Any) -> tuple[torch.cuda.CUDAGraph, Any, Any]:
        graph, pool = torch.cuda.CUDAGraph(), next((other.pool() for other, *_ in self._graphs.values()), None)
        with ExitStack() as stack:
            if gc.isenabled():  # collecting anything of CUDA's would spoil the capture
                gc.disable()
                stack.callback(gc.enable)
            stack.enter_context(torch.cuda.stream(self._stream))  # torch stays on it after a capture that fails
            with torch.cuda.graph(graph, pool, self._stream, capture_error_mode="thread_local"):  # NCCL's threads go on
                return graph, inputs, call(*inputs)

    def clear(self) -> None:
        if self._graphs:
            torch.cuda.synchronize()
        self._graphs.clear()
        self._warm.clear()
