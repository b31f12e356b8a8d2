"""Time and peak memory as the work grows. Each function is run in a new process."""

import itertools
import json
import os
import random
import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from workloads import our_batch

import cross_env


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def batch_of(games: int) -> tuple[float, float]:
    """Seconds for 400 steps of the batch, and the memory that it added."""
    our_batch(games=1)()
    before, play = peak_megabytes(), our_batch(games=games)
    start = time.perf_counter()
    for _ in range(100):
        play()
    return time.perf_counter() - start, peak_megabytes() - before


def evaluation_of(hands: int) -> tuple[float, float]:
    cross_env.evaluate("heuristic", "random", hands=2)
    before, start = peak_megabytes(), time.perf_counter()
    cross_env.evaluate("heuristic", "random", hands=hands)
    return time.perf_counter() - start, peak_megabytes() - before


def _requests() -> list[bytes]:
    """The choices of some random hands of Cross."""
    chance, lines = random.Random(0), []
    for seed in range(200):
        game = cross_env.Game(seed=seed)
        while moves := game.legal_moves():
            lines += [f"{json.dumps(game.view().to_dict())}\n".encode()] * (len(moves) > 1)
            game.play(chance.choice(moves))
    return lines


def engine_replies(count: int) -> tuple[list[float], list[float]]:
    """A round trip's median and 99th percentile in ms, and the peak MB after 1,000 requests and at last. Linux only."""
    command, seconds, memory = [sys.executable, "-m", "cross_env", "engine"], [], []
    engine: Any = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with engine:
        for number, line in zip(range(1, count + 1), itertools.cycle(_requests()), strict=False):
            start = time.perf_counter()
            os.write(engine.stdin.fileno(), line)
            assert b'"move"' in engine.stdout.readline()
            seconds.append(time.perf_counter() - start)
            if number in (1000, count):
                status = Path(f"/proc/{engine.pid}/status").read_text()
                memory.append(int(status.partition("VmHWM:")[2].split()[0]) / 1024)
    return (1000 * np.percentile(seconds[1:], [50, 99])).tolist(), memory


def long_run() -> list[float]:
    """Peak memory after each million steps."""
    play, peaks = our_batch(), []
    for _ in range(10):
        steps = 0
        while steps < 1_000_000:
            steps += play()
        peaks.append(peak_megabytes())
    return peaks
