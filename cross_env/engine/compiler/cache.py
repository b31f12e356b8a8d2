"""Compiled kernels on disk. A cache that is damaged or cannot be written costs a compilation, and nothing more."""

import hashlib
import pickle
import sys
from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.serialize import dumps


class _CheckedFiles:
    """Numba's cache files with a checksum, since damaged machine code would crash the process."""

    def __init__(self, files: Any) -> None:
        self._files, self.flush = files, files.flush

    def save(self, key: Any, data: Any) -> None:
        content = dumps((key, data))
        self._files.save(key, (hashlib.sha256(content).digest(), content))

    def load(self, key: Any) -> Any:
        if (stored := self._files.load(key)) is None:
            return None
        checksum, content = stored
        if hashlib.sha256(content).digest() != checksum:
            return None
        saved_key, data = pickle.loads(content)
        return data if saved_key == key else None  # a new index reuses the old one's file names


class KernelCache(FunctionCache):
    _cache_file: Any
    _warned = False

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file = _CheckedFiles(self._cache_file)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own first imports its whole compiler, for a runtime that we do not use. That doubles start-up."""
        try:
            return self._load_overload(signature, context)
        except Exception:  # unpickling can raise anything
            with suppress(OSError):
                self.flush()  # a damaged index would stop the save too
            return None

    def save_overload(self, signature: Any, data: Any) -> None:
        try:
            self._save_overload(signature, data)
        except Exception as error:  # saving reads the index first
            if not KernelCache._warned:
                KernelCache._warned = True
                advice = "so it will be compiled again next time; NUMBA_CACHE_DIR can name another folder"
                print(f"cross-dominoes: cannot cache the engine ({error}), {advice}", file=sys.stderr)
