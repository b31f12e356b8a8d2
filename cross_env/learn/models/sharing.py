"""What a file that is made to be shared may say of its training: no path, and no command."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from cross_env.agents.spec import parse_agent

PRIVATE = "<private>"


def shareable_name(name: object) -> str:
    """An agent's name, if that is one of the package's own."""
    with suppress(ValueError):
        spec = parse_agent(str(name))
        if not (spec.path or spec.runs_code):
            return str(name)
    return PRIVATE


def map_texts(value: Any, change: Callable[[str], object]) -> Any:
    """A config's value, with every text in it changed. That includes a table's keys, which may be agents."""
    if isinstance(value, Mapping):
        return {map_texts(key, change): map_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [map_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def shareable_config(config: Mapping[str, Any], with_options: bool = False) -> dict[str, Any]:
    """A user's network is made from its options, so weights keep those that hold no path. An agent needs none."""
    shared = dict(config) | {key: shareable_name(config[key]) for key in ("init", "imitate") if config.get(key)}
    for key in ("opponents", "partners"):
        if isinstance(league := config.get(key), dict) and isinstance(names := league.get("names"), list):
            shared[key] = league | {"names": list(map(shareable_name, names))}
    if isinstance(network := config.get("network"), dict):
        options = network.get("options") or {}
        pathless = map_texts(options, lambda text: PRIVATE if {"/", "\\"} & set(text) else text)
        shared["network"] = network | {"options": pathless if with_options else dict.fromkeys(options, PRIVATE)}
    return shared
