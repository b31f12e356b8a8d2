"""Cross Dominoes and its family as reinforcement-learning environments.

The names in `__all__` are public and stay compatible. They load on first use, so that importing is quick.
"""

# ruff: noqa: F401

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cross_env._version import __version__
from cross_env.registration import register_environments

if TYPE_CHECKING:
    from cross_env.agents.agent import Agent
    from cross_env.api.advice import advise
    from cross_env.api.batch_env import BatchEnv
    from cross_env.api.collecting import collect
    from cross_env.api.evaluating import analyse, compare, cross_play, evaluate, evaluate_checkpoints, tournament
    from cross_env.api.exploiting import exploit
    from cross_env.api.loading import load_agent, mixture
    from cross_env.api.pictures import save_picture
    from cross_env.api.solving import solve
    from cross_env.api.training import export, train
    from cross_env.envs.aec import env
    from cross_env.envs.parallel import parallel_env
    from cross_env.game.game import Game, View
    from cross_env.game.match import Match
    from cross_env.game.records import load_record
    from cross_env.rules.encodings import observation_slices

_HOMES = {
    "agents.agent": "Agent",
    "api.advice": "advise",
    "api.batch_env": "BatchEnv",
    "api.collecting": "collect",
    "api.evaluating": "analyse compare cross_play evaluate evaluate_checkpoints tournament",
    "api.exploiting": "exploit",
    "api.loading": "load_agent mixture",
    "api.pictures": "save_picture",
    "api.solving": "solve",
    "api.training": "export train",
    "envs.aec": "env",
    "envs.parallel": "parallel_env",
    "game.game": "Game View",
    "game.match": "Match",
    "game.records": "load_record",
    "rules.encodings": "observation_slices",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}
__all__ = ["__version__", *_HOME_OF]

register_environments()


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'cross_env' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"cross_env.{_HOME_OF[name]}"), name)
    return value


def __dir__() -> list[str]:
    return list(__all__)
