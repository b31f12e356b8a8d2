"""Timing workloads side by side, and running them in a process of their own."""

import json
import os
import platform
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

ROUNDS = 5
_TURNS_A_ROUND = 5


def rates(
    workloads: Mapping[str, Callable[[], int]],
    seconds: float = 1.0,
    rounds: int = ROUNDS,
    clock: Callable[[], float] = time.perf_counter,
) -> dict[str, list[float]]:
    """Steps a second in each round. The workloads take turns, so that a slow spell of the machine hits them alike."""
    for play in workloads.values():
        play()
    measured: dict[str, list[float]] = {name: [] for name in workloads}
    for _ in range(rounds):
        steps, spent = dict.fromkeys(workloads, 0), dict.fromkeys(workloads, 0.0)
        for name, play in [*workloads.items()] * _TURNS_A_ROUND:
            start = clock()
            while (elapsed := clock() - start) < seconds / _TURNS_A_ROUND:
                steps[name] += play()
            spent[name] += elapsed
        for name in workloads:
            measured[name].append(steps[name] / spent[name])
    return measured


def spread(values: Sequence[float], form: str = ",.0f", unit: str = "") -> str:
    return f"{statistics.median(values):{form}}{unit} ({min(values):{form}} to {max(values):{form}})"


def in_new_process(module: str, function: str, *arguments: Any, cores: int = 1) -> Any:
    """The function's JSON result. The process is held to `cores` before any library can start its threads."""
    code = (
        "import json, os, sys\n"
        f"if hasattr(os, 'sched_setaffinity'): os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:{cores}])\n"
        f"sys.path.insert(0, {str(Path(__file__).parent)!r})\n"
        f"import {module}\n"
        f"print(json.dumps({module}.{function}(*{arguments!r})))"
    )
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "JAX_PLATFORMS": "cpu", "CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run([sys.executable, "-c", code], env=environment, stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def hardware() -> str:
    cpu_info = Path("/proc/cpuinfo")
    lines = cpu_info.read_text().splitlines() if cpu_info.exists() else []
    name = next((line.partition(":")[2].strip() for line in lines if "model name" in line), platform.processor())
    return (
        f"{name}, {os.cpu_count()} cores, {platform.system()} {platform.machine()}, Python {platform.python_version()}"
    )


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)
