"""Our entries in Gymnasium's and PettingZoo's registries.

Importing those two takes longer than all of `cross-dominoes --help`, so each entry waits for its library.
"""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


def _join_gymnasium(gymnasium: Any) -> None:
    gymnasium.register(
        "CrossDominoes-v0",
        entry_point="cross_env.single_seat:SingleSeatEnv",
        vector_entry_point="cross_env.single_seat:SingleSeatVectorEnv",
        # The environment checks its own use, and Gymnasium's wrappers would hide `action_masks` and `set_opponents`.
        order_enforce=False,
        disable_env_checker=True,
    )


def _join_pettingzoo(pettingzoo: Any) -> None:
    if hasattr(pettingzoo, "register"):  # from 1.27
        pettingzoo.register("aec", "cross_dominoes-v0", "cross_env.envs.aec:env")
        pettingzoo.register("parallel", "cross_dominoes-v0", "cross_env.envs.parallel:parallel_env")


class _AfterImport:
    """An entry of `sys.meta_path` that calls `join` once the library `name` has been imported.

    wrapt has such a hook, but importing wrapt takes several times as long as importing this package.
    """

    def __init__(self, name: str, join: Callable[[ModuleType], None]) -> None:
        self._name, self._join = name, join

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != self._name:
            return None
        later = [finder for finder in sys.meta_path[sys.meta_path.index(self) + 1 :] if hasattr(finder, "find_spec")]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_join(module: ModuleType) -> None:
                execute(module)
                if module.__name__ == name:  # some loaders serve many modules
                    self._join(module)

            spec.loader.exec_module = execute_and_join  # type: ignore[method-assign]
        return spec


def register_environments() -> None:
    for name, join in (("gymnasium", _join_gymnasium), ("pettingzoo", _join_pettingzoo)):
        if name in sys.modules:
            join(__import__(name))  # which waits, if another thread is still importing it
        else:
            sys.meta_path.insert(0, _AfterImport(name, join))
