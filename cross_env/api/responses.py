"""Training a response to one frozen agent."""

import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from cross_env.agents.network_player import NetworkPlayer, NeuralPlayer
from cross_env.agents.player import Player
from cross_env.agents.spec import name_of_path
from cross_env.api.loading import AgentLike
from cross_env.api.own_code import GivenObjects
from cross_env.api.training import new_config
from cross_env.learn.run import trainer
from cross_env.learn.settings.named_code import code_in
from cross_env.learn.settings.unused import refuse_unused
from cross_env.learn.storage.initial_weights import initial_weights
from cross_env.networks.onnx_network import OnnxNetwork
from cross_env.rules.variants import Rules
from cross_env.util.files import PathLike
from cross_env.util.trust import check_trust

_FINE_TUNING = {"ppo.learning_rate": 0.002, "ppo.entropy_start": 0.03}  # the usual ones would undo good weights


def train_response(
    agent: AgentLike,
    victim: Player,
    rules: Rules,
    asked: Mapping[str, Any],
    said: Iterable[str],
    out: PathLike | None,
    progress: bool,
    trust: bool,
) -> Player:
    """`victim` is `agent`, loaded. `asked` are settings by their dotted keys, of which `said` are no config's."""
    if os.environ.get("WORLD_SIZE", "1") != "1":
        raise ValueError("exploit runs in one process; for several, use train with opponents.names and share = 1")
    given = GivenObjects(trust)
    opponents = {"names": given.named([agent]), "share": 1}
    chooses_network = any(key.split(".")[0] in ("init", "network", "observation") for key in asked)
    start = {} if chooses_network else _own_weights(victim, rules, trust)
    config = new_config(start | given.named(asked), {"game": rules.to_dict(), "opponents": opponents})
    refuse_unused(said, [config])
    if config.observation == "full":
        raise ValueError("a best response that sees every hand says nothing about exploitability")
    if progress:
        print(f"the response starts from {config.init or 'random weights'}", file=sys.stderr)
    if out is None:
        return NetworkPlayer(trainer.run_unsaved(config, given.own_code, progress))
    folder = trainer.run(lambda _: config, Path(out), given.own_code, progress=progress)
    return NetworkPlayer(OnnxNetwork.load(folder.agent))


def _own_weights(victim: Player, rules: Rules, trust: bool) -> dict[str, Any]:
    """The settings that make a response begin as a copy of its victim, if training can go on from its weights."""
    if not isinstance(victim, NeuralPlayer):
        return {}
    path = Path(victim.name)
    own = name_of_path(path.parent if path.name == "agent.onnx" else path)  # a run folder has its checkpoints
    source = next(iter(victim.versions.values()), own)
    try:
        config = initial_weights(source, rules).config
    except ValueError:
        return {}
    check_trust(source, code_in({"network": config.network.name}), trust)
    return {"init": source, "network": config.network.model_dump(), "observation": config.observation, **_FINE_TUNING}
