"""How the engine is compiled and cached."""

import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_SOURCE = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_DIGEST = hashlib.sha256(_SOURCE).hexdigest()[:12]


def compiled(function: Function) -> Function:
    """A function that only other compiled code calls. It cannot allocate, so it counts no references."""
    options: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))


def kernel(function: Function) -> Function:
    """A function that Python calls: cached on disk, and run without the GIL."""
    # Numba names a cache file after its function and misses changes in other files, so the name carries them.
    function.__qualname__ += f"_{_DIGEST}"
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no folder to cache in
        return cast(Function, numba.njit(**options)(function))


class _CompileNotice(event.Listener):
    """Explains the pause, once, when a kernel is not in the cache."""

    given = False

    def on_start(self, started: event.Event) -> None:
        if not self.given and started.data["dispatcher"].py_func.__qualname__.endswith(_DIGEST):
            self.given = True
            print("cross-dominoes: compiling the engine for this machine (first use only)", file=sys.stderr)

    def on_end(self, ended: event.Event) -> None:
        """Listeners must have this method; there is nothing more to say."""


event.register("numba:compile", _CompileNotice())
