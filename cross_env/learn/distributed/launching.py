"""Starting the processes of `workers`. This imports no torch, so that they can load theirs while we load ours."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from cross_env.learn.settings.config import Config
from cross_env.util.processes import Process, check_processes
from cross_env.util.threads import thread_count

_LEAST_SAMPLES_A_PROCESS = 128  # of a minibatch; with fewer, they mostly wait for each other
_started_early: list[Process] = []


def process_count(config: Config) -> int:
    """One for each core that the config can keep busy, the user's own process among them."""
    ppo, games = config.ppo, config.ppo.games // config.rule_sets
    busy = max(games * ppo.rollout_steps // ppo.minibatches // _LEAST_SAMPLES_A_PROCESS, 1)
    return min(config.run.threads or min(thread_count(None), busy), games)


@contextmanager
def launched(count: int, *preloaded: str) -> Iterator[list[Process]]:
    """Those that were started early come first, and any more of them are dismissed."""
    check_processes(count + 1, "lower threads")
    processes, spare = _started_early[:count], _started_early[count:]
    _started_early.clear()
    _dismiss(spare)
    try:
        while len(processes) < count:
            processes.append(Process(*preloaded))
        yield processes
    finally:
        _dismiss(processes)


@contextmanager
def starting_early(config: Config, preloaded: str) -> Iterator[None]:
    """Have the processes ready that a run will probably ask for, with this module imported."""
    with launched(0 if "WORLD_SIZE" in os.environ else process_count(config) - 1, preloaded) as processes:
        _started_early.extend(processes)
        processes.clear()
        try:
            yield
        finally:
            processes.extend(_started_early)
            _started_early.clear()


def _dismiss(processes: list[Process]) -> None:
    """Unloading torch takes each a second, which the run need not wait for."""
    for process in processes:
        threading.Thread(target=process.dismiss, daemon=True).start()
