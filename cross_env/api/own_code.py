"""Objects given to `train` in place of names, and the code that a config's names stand for."""

import inspect
import os
from collections.abc import Mapping
from itertools import count
from typing import Any

from cross_env.agents.agent import is_agent
from cross_env.agents.demonstrations import Choices, read_demonstrations
from cross_env.agents.player import Player, refuse_memory
from cross_env.agents.spec import Settled, name_of_path
from cross_env.api.loading import resolve_player
from cross_env.learn.algorithm.learner import OwnCode
from cross_env.learn.settings.config import Config, is_from_python
from cross_env.learn.settings.config_files import LEAGUES
from cross_env.learn.settings.rewards import REWARDS
from cross_env.util.checks import plain_name, quote
from cross_env.util.importing import import_object


class GivenObjects:
    """A config holds a name for each, since it must be written to a file."""

    def __init__(self, trust: bool = False) -> None:
        self._trust = trust  # of the files that the opponents' names lead to
        self.objects: dict[str, Any] = {}

    def named(self, value: Any, key: str = "") -> Any:
        """Settings with names in the place of all agents, modules and functions."""
        if "options" in key.split("."):
            return value
        if isinstance(value, Mapping):
            return {self.named(name): self.named(item, plain_name(str(name))) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.named(item, key) for item in value]
        if isinstance(value, os.PathLike):
            return name_of_path(value)
        if not (callable(value) or is_agent(value) or isinstance(value, Player)):
            return value
        if isinstance(value, type) and hasattr(value, "forward"):
            place = f"{value.__module__}:{value.__qualname__}"
            if not place.startswith("__main__") and "<" not in place:  # so its checkpoints load by themselves
                return place
        word = str(getattr(value, "__name__", None) or getattr(value, "name", type(value).__name__)).strip("<>")
        names = (f"<{word}>" if number == 1 else f"<{word} {number}>" for number in count(1))
        return next(name for name in names if self.objects.setdefault(name, value) is value)

    def _find(self, name: str, keyword: str) -> Any:
        if name not in self.objects:
            raise ValueError(f"this run was given {name} from Python; call train with it again, as {keyword}=")
        return self.objects[name]

    def own_code(self, config: Config) -> OwnCode:
        network = self._find(config.network.name, "network") if is_from_python(config.network.name) else None
        shaping = self._function(config.shaping, "shaping", "the moves")
        loss = self._function(config.loss, "loss", "the batch")
        reward = None if config.reward in REWARDS else self._function(config.reward, "reward", "the outcome")
        opponents, partners = (self._players(config, league) for league in LEAGUES)
        return OwnCode(network, shaping, opponents, partners, reward, loss, _demonstrations(config))

    def _players(self, config: Config, league: str) -> list[Player]:
        names = map(Settled, getattr(config, league).names)  # the run's own folder may have taken one of them since
        agents = (self._find(name, league) if is_from_python(name) else name for name in names)
        players = [resolve_player(agent, config.rules, config.seed, trust=self._trust) for agent in agents]
        for player in players:
            refuse_memory(player, f"training changes {league} in mid-hand")
        return players

    def _function(self, name: str | None, keyword: str, argument: str) -> Any:
        if name is None:
            return None
        function = self._find(name, keyword) if is_from_python(name) else import_object(name)
        check_function(function, keyword, argument)
        return function


def _demonstrations(config: Config) -> Choices | None:
    if config.imitate is None:
        return None
    found = read_demonstrations(config.imitate, config.encoding)
    if (reward := found.about.get("reward")) != config.reward:
        raise ValueError(f"cannot imitate {config.imitate}: its reward is {quote(reward)}, not {config.reward!r}")
    return found.choices


def check_function(function: Any, keyword: str, argument: str) -> None:
    try:
        inspect.signature(function).bind(None)
    except ValueError:  # some built-in functions have no signature
        pass
    except TypeError:
        raise ValueError(f"{keyword} must be a function of one argument, {argument}, not {quote(function)}") from None
