"""Making a `Config` from a TOML file, a dict or the command line, however its keys are spelt."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from cross_env.learn.settings.architectures import BUILT_IN, OWN
from cross_env.learn.settings.config import (
    DEFAULT_READER,
    DEFAULT_STEPS,
    VERSION,
    Config,
    LeagueConfig,
    MixConfig,
    NetworkConfig,
    PpoConfig,
    RunConfig,
)
from cross_env.learn.settings.recipes import EARLIER_DEFAULTS, defaults_for_budget
from cross_env.rules.house_rules import HOUSE_RULES
from cross_env.util.checks import one_of, plain_name, quote, whole_number
from cross_env.util.files import MAX_NESTING, PathLike, check_nesting, check_version, name_invisible, read_text

ConfigLike = PathLike | Mapping[str, Any] | None

_SECTIONS: dict[str, type[BaseModel]] = {
    "network": NetworkConfig,
    "ppo": PpoConfig,
    "partners": LeagueConfig,
    "opponents": LeagueConfig,  # later, so that a bare key such as `share` is theirs
    "mix": MixConfig,
    "run": RunConfig,
}
_KEYS = {section: [*table.model_fields] for section, table in _SECTIONS.items()}
_KEYS["game"] = ["variant", "players", "match", *HOUSE_RULES]
_SECTION_OF = {key: section for section, keys in _KEYS.items() for key in keys}
LEAGUES = ("opponents", "partners")
_SHORTHANDS = {"network": "network.name", **{league: f"{league}.names" for league in LEAGUES}}
_STRING_OR_COMMENT = re.compile(
    r"""\"{3}(?:[^"\\]|\\.|"(?!""))*+"{0,5}|'{3}(?:[^']|'(?!''))*+'{0,5}|"(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?|#[^\n]*+""",
    re.DOTALL,
)
_LONG_DOTTED_KEY = re.compile(r"(?:\.[^=,\n.]*+){16}")  # tomllib takes memory by the square of a key's length


def parse_toml(text: str, kind: str) -> dict[str, Any]:
    if not text.strip():
        raise ValueError(f"the {kind} is empty")
    check_nesting(bare := _STRING_OR_COMMENT.sub("", text), kind)
    if _LONG_DOTTED_KEY.search(bare):
        raise ValueError(f"the {kind} has a key nested more than 16 levels deep")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the {kind} is not valid TOML: {error}{name_invisible(text, error)}") from None


def read_toml(path: PathLike) -> dict[str, Any]:
    return parse_toml(read_text(path, "config"), f"config {path}")


def _with_bases(path: Path, depth: int = 0) -> dict[str, Any]:
    """The file's settings, over those of the file that it `extends`."""
    table = read_toml(path)
    bases = [table.pop(key) for key in [*table] if plain_name(key) == "extends"]
    if not bases:
        return table
    if len(bases) > 1 or not isinstance(bases[0], str):
        raise ValueError(f"bad config {path}: extends names one other file, not {quote(bases[0])}")
    if depth == MAX_NESTING:
        raise ValueError(f"bad config {path}: it extends itself, or more than {MAX_NESTING} files extend one another")
    return merge_settings(_with_bases(path.parent / bases[0], depth + 1), table)


def as_table(config: ConfigLike) -> Mapping[str, Any]:
    if isinstance(config, str | os.PathLike):
        return _with_bases(Path(config))
    if config is None or isinstance(config, Mapping):
        return config or {}
    raise ValueError(f"a config is a path or a dict, not {quote(config)}")


def merge_settings(table: Mapping[str, Any], settings: Mapping[str, Any] | None) -> dict[str, Any]:
    """Values by their full dotted keys. `settings` override `table`, by keys such as "ppo.clip" or just "clip"."""
    base, changes = _flatten(table), _flatten(settings or {})
    if "steps" in changes or "seconds" in changes:
        base = {key: value for key, value in base.items() if key not in ("steps", "seconds")}
    for league in LEAGUES:
        if changes.get(names := f"{league}.names", base.get(names)) != base.get(names):
            base.pop(f"{league}.weights", None)
    return base | changes


def make_config(table: Mapping[str, Any], settings: Mapping[str, Any] | None = None) -> Config:
    flat = merge_settings(table, settings)
    if "steps" in flat and "seconds" in flat:
        raise ValueError("give steps or seconds, not both")
    check_version("config", version := flat.pop("version", VERSION), VERSION)

    def with_defaults(recipe: dict[str, Any]) -> Config:
        defaults = {"steps": DEFAULT_STEPS} | recipe
        return _validated({key: one for key, one in defaults.items() if key != "steps" or "seconds" not in flat} | flat)

    earlier = EARLIER_DEFAULTS.get(whole_number("version", version))
    return with_defaults(defaults_for_budget(with_defaults({})) if earlier is None else earlier)


def _validated(flat: dict[str, Any]) -> Config:
    observation, network = (plain_name(str(flat.get(key, "universal"))) for key in ("observation", "network.name"))
    if observation == "events" and "reader" in BUILT_IN.get(network, OWN).keys:
        flat.setdefault("network.reader", DEFAULT_READER)

    nested: dict[str, Any] = {"game": {}}
    for key, value in flat.items():
        *sections, name = key.split(".", 2)
        place = nested
        for section in sections:
            place = place.setdefault(section, {})
        place[name] = value
    try:
        return Config.model_validate(nested)
    except ValidationError as error:
        fault = error.errors()[0]
        reason = fault.get("ctx", {}).get("error") or f"{fault['msg'].lower()}, not {quote(fault['input'])}"
        where = ".".join(str(part) for part in fault["loc"])
        raise ValueError(f"bad config{where and f' at {where}'}: {reason}") from None


def _flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Every value under its full dotted key."""
    flat: dict[str, Any] = {}
    for name, value in table.items():
        key = _full_key(f"{prefix}{name}")
        if value is None:
            continue
        if (league := key.removesuffix(".names")) in LEAGUES and _is_by_weight(key, value):
            entries: dict[str, Any] = {f"{league}.names": [*value], f"{league}.weights": [*value.values()]}
        elif key in _SHORTHANDS and isinstance(value, str | os.PathLike | list | tuple):
            entries = {_SHORTHANDS[key]: value}
        elif key in ("game", *_SECTIONS, "network.options"):
            if not isinstance(value, Mapping):
                raise ValueError(f"bad config at {key}: it must be a table, not {quote(value)}")
            entries = _flatten(value, f"{key}.")
        else:
            entries = {key: value}
        if repeated := flat.keys() & entries.keys():
            raise ValueError(f"the config sets {min(repeated)} twice")
        flat |= entries
    return flat


def _is_by_weight(key: str, value: object) -> bool:
    """Whether it is `{agent: weight}`, and not the table `[opponents]` itself."""
    if not (isinstance(value, Mapping) and value):
        return False
    return key not in LEAGUES or not any(plain_name(str(name)) in LeagueConfig.model_fields for name in value)


def _full_key(key: str) -> str:
    first, *rest = (f"network.{key}" if key.lower().startswith("options.") else key).split(".", 2)
    if not rest:
        name = one_of("config key", first, [*Config.model_fields, *_SECTION_OF])
        return f"{_SECTION_OF[name]}.{name}" if name in _SECTION_OF else name
    section = one_of("config table", first, ["game", *_SECTIONS])
    name = one_of(f"key in [{section}]", rest[0], _KEYS[section])
    if rest[1:] and name != "options":
        raise ValueError(f"bad config at {section}.{name}: it is a value, not a table")
    return ".".join([section, name, *rest[1:]])
