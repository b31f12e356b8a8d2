"""From an agent's name to the agent. Heavy libraries are imported only when a name needs them."""

import inspect
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cross_env.agents.protocol import Agent, check_fit
from cross_env.agents.yardsticks import MAX_SEARCH_DEALS, STYLES, Yardstick
from cross_env.checks import plain_name, quote, real_number, unknown, whole_number
from cross_env.files import PathLike
from cross_env.importing import OBJECT_NAME, import_object
from cross_env.variants import Rules, make_rules

if TYPE_CHECKING:
    from cross_env.agents.network import NetworkAgent

LEVELS = ("easy", "medium", "expert")
NAMES = (*STYLES, "search:N", *LEVELS, "master")

AgentLike = Agent | PathLike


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
    return resolve_agent(name, make_rules(**rules) if rules else None, seed, temperature)


def resolve_agent(agent: AgentLike, rules: Rules | None, seed: int | None = None, temperature: float = 0.0) -> Agent:
    """An agent, given by name or as itself, checked against `rules` or else against its own."""
    agent = open_agent(agent, rules, seed, temperature)
    if rules := rules or own_rules(agent):
        check_fit(agent, rules)
    return agent


def open_agent(
    agent: AgentLike, rules: Rules | None = None, seed: int | None = None, temperature: float = 0.0
) -> Agent:
    """As `resolve_agent`, without asking whether it may play."""
    if isinstance(agent, str):
        return _from_name(agent, rules, seed, temperature)
    return _from_path(Path(agent), seed, temperature) if isinstance(agent, os.PathLike) else agent


def own_rules(agent: Agent) -> Rules | None:
    """The rules that an agent was trained on, if it is tied to any."""
    rules = getattr(agent, "rules", None)
    return rules if isinstance(rules, Rules) else None


def _from_name(name: str, rules: Rules | None, seed: int | None, temperature: float) -> Agent:
    head, colon, tail = name.strip().partition(":")
    word = plain_name(head)
    if word in STYLES and not colon:
        return Yardstick(word, seed)
    if word == "search" and (tail in ("N", "n") or not OBJECT_NAME.fullmatch(name)):
        deals = whole_number("the N of search:N", tail, 1, MAX_SEARCH_DEALS)
        return Yardstick(f"search:{deals}", seed, deals)
    if word == "master":
        from cross_env.agents.master import Master

        base = _from_path(Path(tail), seed, 0.0) if colon else _shipped("expert", rules, seed, 0.0)
        return Master(name.strip() if colon else word, base, seed)
    if word in LEVELS and not colon:
        return _shipped(word, rules, seed, temperature)
    if os.path.exists(name):  # noqa: PTH110 (Path.exists raises on an overlong name)
        return _from_path(Path(name), seed, temperature)
    if OBJECT_NAME.fullmatch(name):
        return _from_module(name, seed)
    if set(name) & set("/\\."):
        raise ValueError(f"there is no agent at {quote(name)}: no such file or folder")
    raise unknown("agent", name, NAMES)


def _shipped(level: str, rules: Rules | None, seed: int | None, temperature: float) -> Any:
    from cross_env.agents.shipped import ShippedAgent

    return ShippedAgent(level, rules, seed, temperature)


def _from_path(path: Path, seed: int | None, temperature: float) -> "NetworkAgent":
    if (path / "agent.onnx").is_file():
        path = path / "agent.onnx"
    if path.is_dir() or path.suffix.lower() == ".safetensors":
        from cross_env.learn.checkpoints import load_checkpoint_agent

        return load_checkpoint_agent(path, seed, temperature)
    if path.suffix.lower() == ".zip":
        from cross_env.integrations.sb3 import load_sb3_agent

        return load_sb3_agent(path, seed, temperature)
    from cross_env.agents.onnx_agent import OnnxAgent

    return OnnxAgent.load(path, seed, temperature)


def _from_module(name: str, seed: int | None) -> Agent:
    """The object may be an agent, or a class or function that makes one, with or without a `seed` argument."""
    found = import_object(name)
    if inspect.isclass(found) or (callable(found) and not isinstance(found, Agent)):
        signature = inspect.signature(found)
        arguments = {"seed": seed} if "seed" in signature.parameters else {}
        try:
            signature.bind(**arguments)
        except TypeError as error:
            raise ValueError(f"{name} must make an agent from no arguments, or a seed alone: {error}") from None
        found = found(**arguments)
    if not isinstance(found, Agent):
        raise ValueError(f"{name} is not an agent: it has no method act(view)")
    return found
