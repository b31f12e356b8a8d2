"""Keeping a GPU busy: copies that do not wait, and whole computations that start with one launch."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from cross_env.learn.models.rows import Rows, map_rows
from cross_env.util.arrays import Array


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


class Replayer:
    """Calls functions of tensors. If enabled, it records each as a CUDA graph, and replays that for the same shapes.

    A replay runs no Python, so whatever varies between calls must be in the rows or in tensors that change in place.
    """

    def __init__(self, enabled: bool) -> None:
        self.enabled = enabled
        self._graphs: dict[str, tuple[torch.cuda.CUDAGraph, Rows, Any] | None] = {}

    def __call__(self, name: str, function: Callable[[Rows], Any], rows: Rows) -> Any:
        if not self.enabled:
            return function(rows)
        key = f"{name} {map_rows(Tensor.size, rows)}"
        if key not in self._graphs:  # libraries set themselves up in a first call, which cannot be recorded
            self._graphs[key] = None
            return function(rows)
        graph, inputs, outputs = self._graphs[key] = self._graphs[key] or _record(function, rows)
        map_rows(Tensor.copy_, inputs, rows)
        graph.replay()
        return map_rows(Tensor.clone, outputs)


def _record(function: Callable[[Rows], Any], rows: Rows) -> tuple[torch.cuda.CUDAGraph, Rows, Any]:
    graph, inputs = torch.cuda.CUDAGraph(), map_rows(Tensor.clone, rows)
    with torch.cuda.graph(graph, capture_error_mode="thread_local"):  # NCCL's threads go on meanwhile
        outputs = function(inputs)
    return graph, inputs, outputs
