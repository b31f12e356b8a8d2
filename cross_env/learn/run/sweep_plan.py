"""The settings of a sweep: each with its name, its folder and a checked config."""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from cross_env.evaluation.labels import public_labels
from cross_env.evaluation.output import value_text
from cross_env.learn.models.sharing import map_texts
from cross_env.learn.settings.config import Config
from cross_env.learn.settings.config_files import merge_settings, read_toml
from cross_env.learn.settings.unused import refuse_unused
from cross_env.util.checks import error_prefix, plain_name

Values = Mapping[str, Any]

MAX_SETTINGS = 1000
_POINTS = 10  # on a learning curve
_STEPS_A_SECOND = 30_000  # roughly, on one core
_LONGEST_FOLDER_NAME = 60


class Setting(NamedTuple):
    changes: dict[str, Any]
    config: Config  # of its first seed

    @property
    def name(self) -> str:
        return _name(self.changes)

    @property
    def folder(self) -> str:
        """Its name, if any file system can hold that; or else what can be kept of it, and a digest."""
        plain = re.sub(r"[^a-z0-9_.,=+-]+|\.$", "_", name := _name(self.changes, ","))
        if plain == name and len(name) <= _LONGEST_FOLDER_NAME:
            return name
        return f"{plain[:_LONGEST_FOLDER_NAME].strip('_')}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def _name(changes: Values, between: str = " ") -> str:
    return between.join(f"{key}={value_text(value)}" for key, value in changes.items()) or "base"


def public_names(settings: Sequence[Setting]) -> list[str]:
    """For the figure, which is made to be shared."""
    texts: list[str] = []
    for setting in settings:
        map_texts(setting.changes, texts.append)
    labels = public_labels(texts)
    return [_name(map_texts(setting.changes, labels.get)) for setting in settings]


def blaming(changes: Values) -> AbstractContextManager[None]:
    """An error says which setting it is about."""
    return error_prefix(f"with {_name(changes)}") if changes else nullcontext()


def as_begun(table: Values, out: Path) -> Values:
    """A sweep that goes on keeps the defaults of the config version that it began with."""
    versions = [read_toml(path).get("version") for path in out.glob("*/seed-*/config.toml")]
    return merge_settings({"version": min((v for v in versions if isinstance(v, int)), default=None)}, table)


def plan_settings(
    table: Values,
    fixed: Values,
    varied: Mapping[str, Sequence[Any]],
    one_at_a_time: bool,
    make_config: Callable[[Values, Values], Config],
) -> list[Setting]:
    """`fixed` and `varied` override `table`. A varied value "default" leaves its key as it is."""
    counts = [len(values) for values in varied.values()]
    if (count := sum(counts) if one_at_a_time else prod(counts)) > MAX_SETTINGS:
        raise ValueError(f"that makes {count:,} settings, and a sweep takes at most {MAX_SETTINGS:,}")
    if one_at_a_time and not varied:
        raise ValueError("--one-at-a-time would do nothing without --vary")
    if one_at_a_time:
        combinations = [{}, *({key: value} for key, values in varied.items() for value in values)]
    else:
        combinations = [dict(zip(varied, values, strict=True)) for values in product(*varied.values())]

    fixed = merge_settings({}, fixed)
    base = merge_settings(table, fixed)
    settings: dict[str, Setting] = {}
    for changes in combinations:
        with blaming(changes):
            config = _config(base, fixed, changes, make_config)
        first = settings.setdefault(config.to_toml(), Setting(changes, config))
        if first.changes is not changes and first.changes:  # a change that changes nothing is just the base
            raise ValueError(f"{first.name} and {_name(changes)} are the same setting")
    said = {key for changes in combinations for key in _flat(changes)} | fixed.keys()
    refuse_unused(sorted(said), [setting.config for setting in settings.values()])
    return list(settings.values())


def _flat(changes: Values) -> dict[str, Any]:
    return merge_settings({}, {key: None if value == "default" else value for key, value in changes.items()})


def _config(base: Values, fixed: Values, changes: Values, make_config: Callable[[Values, Values], Config]) -> Config:
    flat = _flat(changes)
    if "seed" in flat:
        raise ValueError("seeds are counted by --seeds, from --seed on")
    if twice := flat.keys() & fixed.keys():
        raise ValueError(f"{min(twice)} is both varied and set")
    if {"steps", "seconds"} <= flat.keys() | fixed.keys():
        raise ValueError("give steps or seconds, not both")
    config = make_config(base, flat)
    if config.observation == "full":
        raise ValueError("an agent that sees every hand cannot be evaluated")
    steps, run = config.steps or int((config.seconds or 0) * _STEPS_A_SECOND), config.run
    choices = {  # where the config leaves them open
        "run.threads": run.threads or 1,
        "run.device": "cpu" if plain_name(run.device) == "auto" else run.device,
        "run.evaluation_steps": run.evaluation_steps or min(max(steps // _POINTS, 1), 10**15),
    }
    return make_config(config.to_dict(), choices)
