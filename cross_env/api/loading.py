"""From an agent's name to the agent. Heavy libraries are imported only when a name needs them."""

import inspect
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from cross_env.agents.agent import Agent, as_agent, as_player, is_agent
from cross_env.agents.baselines import Baseline
from cross_env.agents.mixture import Mixture
from cross_env.agents.network_player import NetworkPlayer, NeuralPlayer
from cross_env.agents.player import Player, refuse_memory
from cross_env.agents.program import ProgramPlayer
from cross_env.agents.solved import SolvedPlayer, is_solution
from cross_env.agents.spec import VERSIONS, AgentSpec, parse_agent
from cross_env.rules.variants import Rules, make_rules
from cross_env.search import Master
from cross_env.util.checks import quote, real_number
from cross_env.util.files import PathLike
from cross_env.util.importing import import_object


@runtime_checkable
class TorchModule(Protocol):
    """It maps `(observation, action_mask)` to logits, or to logits and values."""

    def forward(self, *inputs: Any, **named: Any) -> Any: ...


AgentLike = Agent | Player | PathLike | AgentSpec | TorchModule


def load_agent(
    name: PathLike, seed: int | None = None, *, temperature: float = 0.0, trust: bool = False, **rules: Any
) -> Agent:
    """The agent with this name or path.

    Args:
        temperature: above 0, a network samples its moves instead of playing the best.
        trust: run the code that the file names, such as the module of a checkpoint's network.
        rules: `variant`, `players` and house rules. If any is given, an agent that does not fit them is refused
            now, instead of at its first move.
    """
    if not isinstance(name, str | os.PathLike):
        raise ValueError(f"an agent's name is text or a path, not {quote(name)}")
    temperature = real_number("temperature", temperature, 0, 1e6)
    player = resolve_player(name, make_rules(**rules) if rules else None, seed, temperature, trust)
    check_temperature(player, temperature)
    if rules and isinstance(player, NeuralPlayer):
        player.assumes_rules = False
    return as_agent(player)


def check_temperature(player: Player, temperature: float) -> None:
    if temperature and player.temperature is None:
        raise ValueError(f"{player.name} takes no temperature: only a network samples its moves from a policy")


def mixture(members: Mapping[Any, float], seed: int | None = None, *, trust: bool = False) -> Agent:
    """An agent that is one of `members` for a whole hand, drawn by weight. It has a policy, so `exploit` is exact.

    Args:
        members: a weight for each name, path, agent or torch module. None of them may search.
    """
    if not isinstance(members, Mapping):
        raise ValueError(f"a mixture is a dict from agents to weights, not {quote(members)}")
    weights = {one: real_number(f"the weight of {quote(one)}", weight, 0, 1e15) for one, weight in members.items()}
    players = {resolve_player(one, None, seed, trust=trust): weight for one, weight in weights.items()}
    return as_agent(Mixture(players, seed))


def module_player(module: object, observation: str | None, seed: int | None = None) -> NeuralPlayer:
    """By default it reads the encoding that its attribute `observation` names, or else "belief"."""
    if isinstance(module, type) or not isinstance(module, TorchModule):
        raise ValueError(f"observation is for a torch module, which {quote(module)} is not")
    from cross_env.learn.models.modules import ModulePlayer

    return ModulePlayer(module, observation, seed)


def resolve_player(
    agent: AgentLike, rules: Rules | None, seed: int | None = None, temperature: float = 0.0, trust: bool = False
) -> Player:
    """An agent, given by name or as itself, checked against `rules` or else against its own."""
    player = unchecked_player(agent, rules, seed, temperature, trust)
    if rules := rules or player.rules:
        player.check(rules)
    return player


def unchecked_player(
    agent: AgentLike, rules: Rules | None = None, seed: int | None = None, temperature: float = 0.0, trust: bool = False
) -> Player:
    """As `resolve_player`, without asking whether it may play."""
    if isinstance(agent, TorchModule) and not (is_agent(agent) or isinstance(agent, type)):
        return module_player(agent, None, seed)
    if not isinstance(agent, str | os.PathLike | AgentSpec):
        return as_player(agent)
    spec = agent if isinstance(agent, AgentSpec) else parse_agent(agent)
    match spec.kind:
        case "baseline":
            return Baseline(spec.target, seed, spec.deals or 0)
        case "module":
            return as_player(_from_module(spec.target, seed))
        case "program":
            return ProgramPlayer(spec.name, spec.target)
        case "master":
            refuse_memory(base := _network_player(spec, None, None, 0.0, trust), "a search plays on from mid-hand")
            assert isinstance(base, NeuralPlayer)
            master = Master(spec.name, base, seed, spec.deals)
            master.versions = {"master": VERSIONS["master"], **master.base.versions}
            return master
        case "path" if spec.path and is_solution(spec.path):
            return SolvedPlayer(spec.path, seed)
    return _network_player(spec, rules, seed, temperature, trust)


def _network_player(spec: AgentSpec, rules: Rules | None, seed: int | None, temperature: float, trust: bool) -> Player:
    if spec.path:
        return _network_at(spec.path, rules, seed, temperature, trust)
    from cross_env.agents.shipped import shipped_level

    return shipped_level(spec.target, rules, seed, temperature, spec.reward)


def _network_at(path: Path, rules: Rules | None, seed: int | None, temperature: float, trust: bool) -> Player:
    from cross_env.networks.onnx_network import OnnxNetwork

    if (path / "agent.onnx").is_file():
        network = OnnxNetwork.load(path / "agent.onnx")
        if not (network.from_mix and (path / "checkpoints").is_dir()):  # whose weights play more than the one game
            return NetworkPlayer(network, seed, temperature)
    if path.is_dir() or path.suffix.lower() == ".safetensors":
        from cross_env.learn.storage.players import checkpoint_player

        return checkpoint_player(path, rules, seed, temperature, trust)
    if path.suffix.lower() == ".zip":
        from cross_env.integrations.sb3 import load_sb3_player

        return load_sb3_player(path, seed, temperature, trust)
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
        raise ValueError(f"{name} is not an agent: it has no method act(view), act_many or act_batch")
    return found
