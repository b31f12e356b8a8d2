"""Training, exporting and exploiting agents, given by name or as objects."""

import os
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from cross_env.agents.network import NetworkPlayer
from cross_env.agents.onnx_network import OnnxNetwork
from cross_env.api.evaluating import line_up
from cross_env.api.loading import AgentLike, open_player, resolve_player
from cross_env.evaluation.matches import MAX_HANDS, Result, play_against
from cross_env.learn import trainer
from cross_env.learn.config import make_config, merge_settings, read_toml
from cross_env.learn.export import to_onnx
from cross_env.learn.torch_network import adopt
from cross_env.rules.encodings import encoding_for
from cross_env.rules.variants import make_rules
from cross_env.util.checks import quote, whole_number
from cross_env.util.files import PathLike, write_atomically

ConfigLike = PathLike | Mapping[str, Any] | None

_EXPLOITER = {"steps": 6_000_000, "ppo": {"games": 1024}}  # half of the steps are the opponent's


def _as_table(config: ConfigLike) -> Mapping[str, Any]:
    if isinstance(config, str | os.PathLike):
        return read_toml(config)
    if config is None or isinstance(config, Mapping):
        return config or {}
    raise ValueError(f"a config is a path or a dict, not {quote(config)}")


def train(
    config: ConfigLike = None,
    out: PathLike | None = None,
    *,
    resume: bool = False,
    progress: bool = True,
    **settings: Any,
) -> Path:
    """Train by PPO self-play, and return the path of the exported agent, `out/agent.onnx`.

    Args:
        config: a TOML file, or a dict of the same shape.
        out: the run folder; by default a new one under `runs/`.
        resume: go on with the run in `out`, which holds all its settings.
        settings: any config keys, which override `config`: `steps=1e6`, `variant="block"`, `ppo={"clip": 0.1}`.
    """
    folder = None if out is None else Path(out)
    if resume and folder is None:
        raise ValueError("resuming needs the run's folder; give it as --out")
    if resume and (config is not None or any(value is not None for value in settings.values())):
        raise ValueError("a resumed run keeps its own settings; to change them, start a new run with --init")
    checked = None if resume else make_config(_as_table(config), settings)
    return trainer.run(checked, folder, resolve_player, progress).agent


def export(source: Any, out: PathLike, *, observation: str = "belief", **rules: Any) -> Path:
    """Write one self-contained ONNX agent.

    Args:
        source: a run folder, a checkpoint, a Stable-Baselines3 `.zip`, or any torch module whose
            `forward(observation, action_mask)` returns logits, or logits and values.
        observation, rules: what a torch module was trained on. The other sources know.
    """
    if Path(out).suffix.lower() != ".onnx":
        raise ValueError(f"the exported file's name must end in .onnx, which {out} does not")
    if hasattr(source, "forward"):
        return write_atomically(out, to_onnx(adopt(source, encoding_for(make_rules(**rules), observation))))
    player = line_up([source], rules, 0).agents[0] if rules else open_player(source)
    if not isinstance(player, NetworkPlayer):
        raise ValueError(f"{quote(source)} is not a network, so it cannot be exported")
    network: Any = player.network(make_rules(**rules) if rules and not player.rules else None)
    return write_atomically(out, network.model if isinstance(network, OnnxNetwork) else to_onnx(network))


def exploit(
    agent: AgentLike,
    config: ConfigLike = None,
    out: PathLike | None = None,
    *,
    hands: int = 100_000,
    progress: bool = True,
    settings: Mapping[str, Any] | None = None,
    **rules: Any,
) -> Result:
    """Train a best response to a frozen agent, and measure it on fresh deals.

    Its win rate is a lower bound on how far the agent can be exploited. `config` and `settings` are as for `train`;
    the run is kept only if `out` is given.
    """
    if os.environ.get("WORLD_SIZE", "1") != "1":
        raise ValueError("exploit runs in one process; for several, use train with opponents.names and share = 1")
    hands = whole_number("hands", hands, 1, MAX_HANDS)
    table = _EXPLOITER if config is None else _as_table(config)
    asked = merge_settings(table, settings)
    game = {key.removeprefix("game."): asked.pop(key) for key in list(asked) if key.startswith("game.")}
    lineup = line_up([agent], game | rules, asked.get("seed", 0))
    victim = lineup.agents[0]
    checked = make_config(asked, {"game": lineup.rules.to_dict(), "opponents": {"names": lineup.names, "share": 1}})
    if checked.observation == "full":
        raise ValueError("a best response that sees every hand says nothing about exploitability")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            response = OnnxNetwork.load(trainer.run(checked, Path(out or scratch), lambda *_: victim, progress).agent)
        except KeyboardInterrupt:
            if out:
                raise
            raise KeyboardInterrupt from None  # without the advice to resume, since the folder goes now
    result = play_against(NetworkPlayer(response), victim, lineup.rules, hands, checked.seed, progress=progress)
    return replace(result, opponent=lineup.names[0])
