"""Starting the processes of `workers`. This imports no torch, so that they can load theirs while we load ours.

They start afresh, which is safe on any system and, unlike `multiprocessing`, does not run the user's script again.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from cross_env.learn.config import Config
from cross_env.util.workers import thread_count

Process = subprocess.Popen[bytes]

_LEAST_SAMPLES_A_PROCESS = 128  # of a minibatch; with fewer, they mostly wait for each other
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_START = "import sys; sys.path[:] = sys.argv[1:]; from cross_env.learn import learner, workers; workers.serve()"
_started_early: list[Process] = []


def process_count(config: Config) -> int:
    """One for each core that the config can keep busy, the user's own process among them."""
    ppo, games = config.ppo, config.ppo.games // config.rule_sets
    busy = max(games * ppo.rollout_steps // ppo.minibatches // _LEAST_SAMPLES_A_PROCESS, 1)
    return min(config.run.threads or min(thread_count(None), busy), games)


@contextmanager
def launched(count: int) -> Iterator[list[Process]]:
    """Those that were started early come first, and any more of them are dismissed."""
    processes, spare = _started_early[:count], _started_early[count:]
    _started_early.clear()
    _dismiss(spare)
    try:
        command, pipe = [sys.executable, "-c", _START, *map(str, sys.path)], subprocess.PIPE
        while len(processes) < count:
            processes.append(
                subprocess.Popen(command, stdin=pipe, stdout=pipe, env=os.environ | _ONE_THREAD, start_new_session=True)
            )
        yield processes
    finally:
        _dismiss(processes)


@contextmanager
def starting_early(config: Config) -> Iterator[None]:
    """Have the processes ready that a run will probably ask for."""
    with launched(0 if "WORLD_SIZE" in os.environ else process_count(config) - 1) as processes:
        _started_early.extend(processes)
        processes.clear()
        try:
            yield
        finally:
            processes.extend(_started_early)
            _started_early.clear()


def _dismiss(processes: list[Process]) -> None:
    """Closing its input tells one to leave. Unloading torch takes it a second, which the run need not wait for."""

    def see_out(process: Process) -> None:
        with suppress(subprocess.TimeoutExpired, OSError):
            process.communicate(timeout=10)
        process.kill()
        process.wait()

    for process in processes:
        threading.Thread(target=see_out, args=[process], daemon=True).start()
