"""From an agent's name to the agent. Heavy libraries are imported only when a name needs them."""

import importlib.util
import inspect
import os
from pathlib import Path
from typing import Any

from cross_env.agents.agent import Agent, as_agent, as_player, is_agent
from cross_env.agents.baselines import MAX_SEARCH_DEALS, Baseline
from cross_env.agents.names import LEVELS, VERSION, shipped_name
from cross_env.agents.network_player import NetworkPlayer
from cross_env.agents.player import Player
from cross_env.agents.program import ProgramPlayer
from cross_env.agents.solved import SolvedPlayer, is_solution
from cross_env.engine import STYLES
from cross_env.rules.variants import Rules, make_rules
from cross_env.search.master import MAX_DEALS, Master
from cross_env.util.checks import plain_name, quote, real_number, unknown, whole_number
from cross_env.util.files import PathLike
from cross_env.util.importing import OBJECT_NAME, import_object

NAMES = (*STYLES, "search:N", *LEVELS, "master", "master:N")

AgentLike = Agent | Player | PathLike


def load_agent(name: PathLike, seed: int | None = None, *, temperature: float = 0.0, **rules: Any) -> Agent:
    """The agent with this name or path.

    Args:
        temperature: above 0, a network samples its moves instead of playing the best.
        rules: `variant`, `players` and house rules. If any is given, an agent that does not fit them is refused
            now, instead of at its first move.
    """
    if not isinstance(name, str | os.PathLike):
        raise ValueError(f"an agent's name is text or a path, not {quote(name)}")
    temperature = real_number("temperature", temperature, 0, 1e6)
    return as_agent(resolve_player(name, make_rules(**rules) if rules else None, seed, temperature))


def resolve_player(agent: AgentLike, rules: Rules | None, seed: int | None = None, temperature: float = 0.0) -> Player:
    """An agent, given by name or as itself, checked against `rules` or else against its own."""
    player = open_player(agent, rules, seed, temperature)
    if rules := rules or player.rules:
        player.check(rules)
    return player


def open_player(
    agent: AgentLike, rules: Rules | None = None, seed: int | None = None, temperature: float = 0.0
) -> Player:
    """As `resolve_player`, without asking whether it may play."""
    if isinstance(agent, str):
        return _from_name(agent, rules, seed, temperature)
    if isinstance(agent, os.PathLike):
        return _player_at(Path(agent), rules, seed, temperature)
    return as_player(agent)


def _from_name(name: str, rules: Rules | None, seed: int | None, temperature: float) -> Player:
    head, colon, tail = name.strip().partition(":")
    word = plain_name(head)
    if word in STYLES and not colon:
        return Baseline(word, seed)
    if word == "search" and (tail in ("N", "n") or not OBJECT_NAME.fullmatch(name)):
        deals = whole_number("the N of search:N", tail, 1, MAX_SEARCH_DEALS)
        return Baseline("heuristic", seed, deals)
    if word == "run" and colon and not _is_in_module_run(name):
        return ProgramPlayer(name.strip())
    if (level := shipped_name(head)) == "master":
        return _master(name.strip() if colon else level, tail, seed)
    if level and (not colon or (level in LEVELS and plain_name(tail) == "points")):
        return _shipped(level, rules, seed, temperature, "points" if colon else None)
    if os.path.exists(name):  # noqa: PTH110 (Path.exists raises on an overlong name)
        return _player_at(Path(name), rules, seed, temperature)
    if OBJECT_NAME.fullmatch(name):
        return as_player(_from_module(name, seed))
    if set(name) & set("/\\."):
        raise ValueError(f"there is no agent at {quote(name)}: no such file or folder")
    raise unknown("agent", name, NAMES)


def _is_in_module_run(name: str) -> bool:
    """Whether `run:WORD` is a `module:name`, which it was before it could be a command."""
    return bool(OBJECT_NAME.fullmatch(name) and (Path("run.py").is_file() or importlib.util.find_spec("run")))


def _master(name: str, options: str, seed: int | None) -> Master:
    """`options` are a number of deals, the path of a network, both as N:PATH, or nothing."""
    number, _, path = options.partition(":")
    if os.path.exists(options) or not (number[:1].isdigit() or number in ("N", "n")) or set(number) & set("/\\"):  # noqa: PTH110
        number, path = "", options
    deals = whole_number("the N of master:N", number, 1, MAX_DEALS) if number else None
    master = Master(name, _network_at(Path(path)) if path else _shipped("expert"), seed, deals)
    master.versions = {"master": f"master-{VERSION}"}
    return master


def _shipped(
    level: str, rules: Rules | None = None, seed: int | None = None, temperature: float = 0.0, aim: str | None = None
) -> NetworkPlayer:
    from cross_env.agents.shipped import shipped_level

    return shipped_level(level, rules, seed, temperature, aim)


def _player_at(path: Path, rules: Rules | None, seed: int | None, temperature: float) -> Player:
    return SolvedPlayer(path, seed) if is_solution(path) else _network_at(path, rules, seed, temperature)


def _network_at(
    path: Path, rules: Rules | None = None, seed: int | None = None, temperature: float = 0.0
) -> NetworkPlayer:
    from cross_env.networks.onnx_network import OnnxNetwork

    if (path / "agent.onnx").is_file():
        network = OnnxNetwork.load(path / "agent.onnx")
        if not (network.from_mix and (path / "checkpoints").is_dir()):  # whose weights play more than the one game
            return NetworkPlayer(network, seed, temperature)
    if path.is_dir() or path.suffix.lower() == ".safetensors":
        from cross_env.learn.models.modules import checkpoint_player

        return checkpoint_player(path, rules, seed, temperature)
    if path.suffix.lower() == ".zip":
        from cross_env.integrations.sb3 import load_sb3_network

        return NetworkPlayer(load_sb3_network(path), seed, temperature)
    return NetworkPlayer(OnnxNetwork.load(path), seed, temperature)


def _from_module(name: str, seed: int | None) -> Agent:
    """The object may be an agent, or a class or function that makes one, with or without a `seed` argument."""
    found = import_object(name)
    if callable(found) and not is_agent(found):
        signature = inspect.signature(found)
        arguments = {"seed": seed} if "seed" in signature.parameters else {}
        try:
            signature.bind(**arguments)
        except TypeError as error:
            raise ValueError(f"{name} must make an agent from no arguments, or a seed alone: {error}") from None
        found = found(**arguments)
    if not is_agent(found):
        raise ValueError(f"{name} is not an agent: it has no method act(view) or act_batch")
    return found
