"""Cross Dominoes and its family as reinforcement-learning environments.

The names in `__all__` are public and stay compatible. They load on first use, so that importing is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cross_env._version import __version__
from cross_env.registration import register_environments

if TYPE_CHECKING:
    from cross_env.agents.protocol import Agent
    from cross_env.encodings import observation_slices
    from cross_env.envs.aec import env
    from cross_env.envs.batch import BatchEnv
    from cross_env.evaluating import analyse, compare, evaluate, evaluate_checkpoints, tournament
    from cross_env.game import Game, View
    from cross_env.loading import load_agent
    from cross_env.match import Match
    from cross_env.pictures import save_picture
    from cross_env.records import load_record
    from cross_env.training import exploit, export, train

_HOMES = {
    "Agent": "agents.protocol",
    "BatchEnv": "envs.batch",
    "Game": "game",
    "Match": "match",
    "View": "game",
    "analyse": "evaluating",
    "compare": "evaluating",
    "env": "envs.aec",
    "evaluate": "evaluating",
    "evaluate_checkpoints": "evaluating",
    "exploit": "training",
    "export": "training",
    "train": "training",
    "load_agent": "loading",
    "load_record": "records",
    "observation_slices": "encodings",
    "save_picture": "pictures",
    "tournament": "evaluating",
}

__all__ = [
    "Agent",
    "BatchEnv",
    "Game",
    "Match",
    "View",
    "__version__",
    "analyse",
    "compare",
    "env",
    "evaluate",
    "evaluate_checkpoints",
    "exploit",
    "export",
    "load_agent",
    "load_record",
    "observation_slices",
    "save_picture",
    "tournament",
    "train",
]

register_environments()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cross_env' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"cross_env.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return list(__all__)
