"""Before a run trusts a GPU, two small updates there must do what they do on the CPU, replayed or not."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import torch
from torch import Tensor

from cross_env.learn.algorithm.learner import Learner, OwnCode
from cross_env.learn.devices import CPU, CudaGraphs, borrowing_torch, choose_device
from cross_env.learn.distributed.ranks import Ranks
from cross_env.learn.settings.config import Config
from cross_env.learn.settings.config_files import make_config
from cross_env.util.checks import one_line

_TRIAL = {"games": 256, "rollout_steps": 12, "epochs": 2, "minibatches": 1, "learning_rate": 1e-4}
_TOLERANCE = 0.25  # of the change in the weights. Rounding may turn one game of the trial; a fault turns them all


def working_device(config: Config, network: Any, ranks: Ranks) -> torch.device:
    """`network` is a module or a factory from Python."""
    automatic, reason = config.run.device.strip().lower() == "auto", ""
    try:
        if (device := choose_device(config.run.device)).type != "cpu":
            reason = _differs_from_cpu(config, network, device)
    except Exception as error:  # a driver's failures have no narrower base
        if not automatic:
            raise
        device, reason = CPU, one_line(error)
    if reason:
        advice = "training on the CPU; set device=cuda to insist" if automatic else "training there, as you asked"
        warnings.warn(f"the GPU failed its check ({reason}); {advice}", stacklevel=2)
    if automatic and any(ranks.gather(bool(reason))):  # ranks average their gradients on one kind of device
        return CPU
    return device


def _differs_from_cpu(config: Config, network: Any, device: torch.device) -> str:
    found = _trial(config, network, device, _Unrecorded(), precision="float32")
    with suppress(RuntimeError):  # a user's network may be written for the GPU alone
        return _difference(found, _trial(config, network, CPU, _Unrecorded(), precision="float32"), "the CPU's")
    return ""


def should_replay(config: Config, network: Any, device: torch.device) -> bool:
    """Whether to use CUDA graphs. A user's loss may keep state in Python, which a replay would miss."""
    return device.type == "cuda" and not config.loss and replays_work(config, network, device)


def replays_work(config: Config, network: Any, device: torch.device) -> bool:
    try:
        plain = _trial(config, network, device, _Unrecorded(may_wait=False))
        reason = _difference(_trial(config, network, device, CudaGraphs(True)), plain, "a plain one")
    except Exception as error:
        reason = one_line(error)
    if reason:
        warnings.warn(f"CUDA graphs failed their check ({reason}); training without them, more slowly", stacklevel=2)
    return not reason


def _trial(config: Config, network: Any, device: torch.device, graphs: CudaGraphs, **settings: Any) -> Tensor:
    """The change in the weights, in self-play."""
    kept = {
        key: value for key, value in config.to_dict().items() if key in ("observation", "game", "network", "ppo", "run")
    }
    trial = make_config(kept, _TRIAL | settings)
    with borrowing_torch(device):
        learner = Learner(trial, OwnCode(network), Ranks(), device, graphs)
        try:
            before = learner.weights()
            for _ in range(2):
                learner.update(0)
            return learner.weights() - before
        finally:
            graphs.clear()


def _difference(found: Tensor, expected: Tensor, other: str) -> str:
    error = float((found - expected).norm() / expected.norm())
    return "" if error < _TOLERANCE else f"an update differs from {other} by {error:.0%}"


class _Unrecorded(CudaGraphs):
    """Plain calls, in the shapes that would be recorded.

    A capture that fails can leave CUDA unusable. So a wait for the GPU, the usual cause, is looked for here first.
    """

    def __init__(self, may_wait: bool = True) -> None:
        super().__init__(False)
        self.enabled, self._may_wait = True, may_wait

    def __call__(self, function: Callable[..., Any], *arguments: Any, of: object = None) -> Any:
        arguments = arguments if of is None else (of, *arguments)
        if self._may_wait:
            return function(*arguments)
        with warnings.catch_warnings(action="ignore"):
            torch.cuda.set_sync_debug_mode("error")
        try:
            return function(*arguments)
        finally:
            torch.cuda.set_sync_debug_mode("default")
