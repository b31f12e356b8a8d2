"""Training and exporting agents, given by name or as objects."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from cross_env.agents.network_player import NetworkPlayer
from cross_env.api.evaluating import line_up
from cross_env.api.loading import open_player
from cross_env.api.own_code import GivenObjects, check_function
from cross_env.learn.models.checkpoints import read_checkpoint, weights_file
from cross_env.learn.models.initial_weights import initial_weights
from cross_env.learn.models.onnx_export import to_onnx
from cross_env.learn.models.torch_network import adopt
from cross_env.learn.run import trainer
from cross_env.learn.run.loop import Callback
from cross_env.learn.run.run_folder import unfinished_runs
from cross_env.learn.settings.config import Config
from cross_env.learn.settings.config_files import ConfigLike, as_table, make_config, merge_settings
from cross_env.rules.encodings import encoding_for
from cross_env.rules.variants import make_rules
from cross_env.util.checks import quote
from cross_env.util.files import PathLike
from cross_env.util.outputs import AGENT, WEIGHTS, Output


def new_config(table: Mapping[str, Any], settings: Mapping[str, Any] | None) -> Config:
    """What is not said of the network is taken from the weights that `init` names."""
    config = make_config(table, settings)
    if not config.init:
        return config
    network, said = initial_weights(config.init, config.rules).network, merge_settings(table, settings)
    if not (network.built_in and config.network.built_in):
        return config
    return make_config({f"network.{key}": getattr(network, key) for key in ("name", "width", "rounds")} | said)


def train(
    config: ConfigLike = None,
    out: PathLike | None = None,
    *,
    resume: bool | Literal["auto"] = False,
    progress: bool = True,
    callback: Callback | None = None,
    **settings: Any,
) -> Path:
    """Train by PPO self-play, and return the path of the exported agent, `out/agent.onnx`.

    Args:
        config: a TOML file, or a dict of the same shape.
        out: the run folder; by default a new one under `runs/`.
        resume: go on with the run in `out`, which holds all its settings. "auto" starts it if it is not there.
        callback: is called after each update with the run: `steps`, `metrics`, `log(name=number)` and `agent()`.
            If it returns False, the run ends there and is exported.
        settings: any config keys, which override `config`: `steps=1e6`, `variant="block"`, `ppo={"clip": 0.1}`.
            `network` may be a torch module or a factory, `shaping` a function, and `opponents` a list with agents.
    """
    if resume and out is None:
        runs = ", ".join(map(str, unfinished_runs()))
        raise ValueError(f"resuming needs the run's folder; give it as --out{runs and f' (unfinished: {runs})'}")
    if callback is not None:
        check_function(callback, "callback", "the run")
    given = GivenObjects()
    table, settings = given.named(as_table(config)), given.named(settings)

    def plan(saved: Config | None) -> Config:
        if saved is not None:
            return make_config(saved.to_dict(), merge_settings(table, settings))
        if resume and resume != "auto":
            raise ValueError(f"there is no run to resume in {out}: it has no config.toml")
        return new_config(table, settings)

    folder = None if out is None else Path(out)
    return trainer.run(plan, folder, given.own_code, resume=bool(resume), progress=progress, callback=callback).agent


def export(source: Any, out: PathLike, *, observation: str = "belief", **rules: Any) -> Path:
    """Write one self-contained ONNX agent.

    Args:
        source: a run folder, a checkpoint, a Stable-Baselines3 `.zip`, or any torch module whose
            `forward(observation, action_mask)` returns logits, or logits and values.
        observation, rules: what a torch module was trained on. The other sources know.
        out: its name ends in `.onnx`. One that ends in `.safetensors` gets a run's or a checkpoint's weights alone
            instead, which `init` and `load_agent` take.
    """
    if Path(out).suffix.lower() == ".safetensors" and isinstance(source, str | os.PathLike):
        return Output(out, WEIGHTS).write(weights_file(read_checkpoint(Path(source))))
    if Path(out).suffix.lower() != ".onnx":
        raise ValueError(f"the exported file's name must end in .onnx, which {out} does not")
    output = Output(out, AGENT)
    if hasattr(source, "forward"):
        return output.write(to_onnx(adopt(source, encoding_for(make_rules(**rules), observation))))
    lineup = line_up([source], rules, 0) if rules else None
    player = lineup.agents[0] if lineup else open_player(source)
    if not isinstance(player, NetworkPlayer):
        raise ValueError(f"{quote(source)} is not a network, so it cannot be exported")
    return output.write(to_onnx(player.network(lineup.rules if lineup else None)))
