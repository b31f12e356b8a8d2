"""How the engine is compiled and cached."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import intrinsic

from cross_env.engine.compiler.cache import KernelCache
from cross_env.engine.compiler.pipeline import Compiler
from cross_env.engine.compiler.plain import run_plainly

Function = TypeVar("Function", bound=Callable[..., Any])

_PLAIN = numba.config.DISABLE_JIT  # type: ignore[attr-defined]
_SOURCE = b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
# Numba's own cache would hand unchecked code to a run that asks for bounds checks.
_DIGEST = hashlib.sha256(_SOURCE + repr(numba.config.BOUNDSCHECK).encode()).hexdigest()[:12]  # type: ignore[attr-defined]

# Compiled code never allocates, so it needs none of Numba's runtime, and counts no references to its arrays.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True, "pipeline_class": Compiler}
_INNER_OPTIONS: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True}


def compiled(function: Function) -> Function:
    """A function that only other compiled code calls. It is copied into each caller."""
    return cast(Function, numba.njit(forceinline=True, **_INNER_OPTIONS)(function))


def subroutine(function: Function) -> Function:
    """As `compiled`, but too large to copy: that would only lengthen the compilation."""
    return cast(Function, numba.njit(**_INNER_OPTIONS)(function))


def operation(plain: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """A function written in LLVM's own code, whose first argument Numba supplies. `plain` does the same in Python."""
    return lambda typer: plain if _PLAIN else intrinsic(prefer_literal=True)(typer)


def kernel(function: Function) -> Function:
    """A function that Python calls: cached on disk, and run without the GIL."""
    if _PLAIN:
        return cast(Function, run_plainly(function))
    # Numba names a cache file after its function and misses changes in other files, so the name carries them.
    function.__qualname__ += f"_{_DIGEST}"
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError, OSError):  # no folder to cache in
        dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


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
