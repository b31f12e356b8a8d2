"""What a file that is made to be shared may say of its training: no path, and no command."""

from collections.abc import Mapping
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


def shareable_config(config: Mapping[str, Any], with_options: bool = False) -> dict[str, Any]:
    """A user's network is made from its options, so weights need them, and an exported agent does not."""
    shared = dict(config) | {key: shareable_name(config[key]) for key in ("init", "imitate") if config.get(key)}
    if isinstance(opponents := config.get("opponents"), dict) and isinstance(names := opponents.get("names"), list):
        shared["opponents"] = opponents | {"names": list(map(shareable_name, names))}
    if isinstance(network := config.get("network"), dict) and not with_options:
        shared["network"] = network | {"options": dict.fromkeys(network.get("options") or (), PRIVATE)}
    return shared
