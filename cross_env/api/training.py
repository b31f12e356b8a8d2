"""Training and exporting agents, given by name or as objects."""

import os
from collections.abc import Mapping
from itertools import filterfalse
from pathlib import Path
from typing import Any, Literal

from cross_env.agents.network_player import NeuralPlayer
from cross_env.agents.spec import parse_agent
from cross_env.api.evaluating import rules_among
from cross_env.api.loading import module_player, unchecked_player
from cross_env.api.own_code import GivenObjects, check_function
from cross_env.learn.models.onnx_export import to_onnx
from cross_env.learn.run import trainer
from cross_env.learn.run.loop import Callback
from cross_env.learn.run.run_folder import unfinished_runs
from cross_env.learn.settings.config import Config, is_from_python
from cross_env.learn.settings.config_files import ConfigLike, make_config, merge_settings
from cross_env.learn.settings.named_code import check_config, trusted_table
from cross_env.learn.settings.unused import refuse_unused
from cross_env.learn.storage.checkpoints import read_checkpoint, weights_file
from cross_env.learn.storage.initial_weights import initial_weights
from cross_env.networks.universal import Parts
from cross_env.util.checks import quote
from cross_env.util.files import PathLike
from cross_env.util.outputs import AGENT, WEIGHTS, Output


def new_config(table: Mapping[str, Any], settings: Mapping[str, Any] | None) -> Config:
    """What is not said of the network is taken from the weights that `init` names."""
    config = make_config(table, settings)
    for name in filterfalse(is_from_python, (*config.opponents.names, *config.partners.names)):
        parse_agent(name)  # which refuses one that is ambiguous
    if not config.init:
        return config
    network, said = initial_weights(config.init, config.rules).config.network, merge_settings(table, settings)
    if not (network.built_in and config.network.built_in):  # a module of one's own may fit any weights
        return config
    if "network.name" in said and network.built_in != config.network.built_in:
        raise ValueError(
            f"{config.init} holds another network: the weights of the kind {network.name!r} cannot start the kind "
            f"{config.network.name!r}; leave out network, or init"
        )
    keys = ("name", "width", "rounds", *(part for part in Parts._fields if getattr(network, part)))  # more may join
    return make_config({f"network.{key}": getattr(network, key) for key in keys} | said)


def train(
    config: ConfigLike = None,
    out: PathLike | None = None,
    *,
    resume: bool | Literal["auto"] = False,
    progress: bool = True,
    callback: Callback | None = None,
    trust: bool = False,
    **settings: Any,
) -> Path:
    """Train by PPO self-play, and return the path of the exported agent, `out/agent.onnx`.

    Args:
        config: a TOML file, or a dict of the same shape.
        out: the run folder; by default a new one under `runs/`.
        resume: go on with the run in `out`, which holds all its settings. "auto" starts it if it is not there.
        callback: is called after each update with the run: `steps`, `metrics`, `config`, `folder`,
            `log(name=number)` and `agent()`. If it returns False, the run ends there and is exported.
        trust: run the code that a file names: the config, the run that is resumed, or an opponent's file.
        settings: any config keys, which override `config`: `steps=1e6`, `variant="block"`, `ppo={"clip": 0.1}`.
            `network` may be a torch module or a factory, `reward`, `shaping` and `loss` functions, and `opponents`
            and `partners` lists with agents.
    """
    if resume and out is None:
        runs = ", ".join(map(str, unfinished_runs()))
        raise ValueError(f"resuming needs the run's folder; give it as --out{runs and f' (unfinished: {runs})'}")
    if callback is not None:
        check_function(callback, "callback", "the run")
    given = GivenObjects(trust)
    settings = given.named(settings)
    table = given.named(trusted_table(config, settings, trust))

    def plan(saved: Config | None) -> Config:
        if saved is not None:
            said = merge_settings(table, settings)
            check_config(f"the run in {out}", saved.to_dict(), said, trust)
            return make_config(saved.to_dict(), said)
        if resume and resume != "auto":
            raise ValueError(f"there is no run to resume in {out}: it has no config.toml")
        refuse_unused(merge_settings({}, settings), [new := new_config(table, settings)])
        return new

    folder = None if out is None else Path(out)
    return trainer.run(
        plan, folder, given.own_code, resume=bool(resume), progress=progress, callback=callback, objects=given.objects
    ).agent


def export(source: Any, out: PathLike, *, observation: str | None = None, trust: bool = False, **rules: Any) -> Path:
    """Write one self-contained ONNX agent. It holds no path and no command from the training's config.

    Args:
        source: a run folder, a checkpoint, a shipped opponent, a Stable-Baselines3 `.zip`, or any torch module whose
            `forward(observation, action_mask)` returns logits, or logits and values.
        out: its name ends in `.onnx`. One that ends in `.safetensors` gets a run's or a checkpoint's weights alone
            instead, which `init` and `load_agent` take.
        observation: the encoding that a torch module was trained on; by default `belief`. `expert` is written for
            `belief` too, unless this is "events", with which it is stronger. The other sources know their own.
        trust: run the code that the source's file names, such as the module of a checkpoint's network.
        rules: the game that a torch module was trained on, or that weights for any rules are to play.
    """
    suffix, rules = Path(out).suffix.lower(), {name: value for name, value in rules.items() if value is not None}
    if suffix == ".safetensors" and isinstance(source, str | os.PathLike):
        if unused := [*rules, *["observation"] * (observation is not None)]:
            raise ValueError(f"weights are written as they were trained, so {unused[0]} would do nothing")
        return Output(out, WEIGHTS).write(weights_file(read_checkpoint(Path(source))))
    if suffix != ".onnx":
        raise ValueError(f"the exported file's name must end in .onnx, which {out} does not")
    output, is_module = Output(out, AGENT), hasattr(source, "forward")
    player = module_player(source, observation) if is_module else unchecked_player(source, trust=trust)
    if not isinstance(player, NeuralPlayer):
        raise ValueError(f"{quote(source)} is not a network, so it cannot be exported")
    game = rules_among([player], rules) if rules else None
    network = player.for_arrays(game, observation)
    if game and network.rules != game:
        network.check(game)
        raise ValueError(f"{player.name} plays a match as so many single hands, so match would do nothing")
    return output.write(to_onnx(network))
