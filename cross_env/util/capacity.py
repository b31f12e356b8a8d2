"""Refusing work that cannot fit in memory, before the system ends the process without a word."""

import mmap
import os
from contextlib import suppress
from pathlib import Path

_SURELY_THERE = 50_000_000  # bytes
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def check_memory(size: float, what: str, advice: str, processes: int = 1) -> None:
    """`size` is in bytes, over all the processes."""
    if size > _SURELY_THERE and (size > installed_memory() or not _can_reserve(int(size / processes))):
        raise ValueError(f"{what} would need about {size / 1e9:,.1f} GB of memory, more than there is; {advice}")


def installed_memory() -> float:
    """In bytes: the machine's or its container's, or infinity where the system does not say."""
    limits = [float("inf")]
    with suppress(AttributeError, ValueError):  # Windows, where reserving is test enough
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return min(limits)


def _can_reserve(size: int) -> bool:
    """Pages that are never touched cost nothing, but count against the process's own limits."""
    try:
        mmap.mmap(-1, size, access=mmap.ACCESS_COPY).close()
    except OSError:
        return False
    return True
