"""The code that a config names, which runs only if the user named it too, or trusts the file."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from cross_env.agents.spec import parse_agent
from cross_env.learn.settings.config_files import LEAGUES, ConfigLike, as_table, merge_settings
from cross_env.util.importing import OBJECT_NAME
from cross_env.util.trust import check_trust

_IMPORTED = ("network.name", "reward", "shaping", "loss")  # the keys whose value may be `module:name`


def code_in(table: Mapping[str, Any]) -> list[str]:
    """The table's values need not be valid yet."""
    settings = merge_settings(table, None)
    code = [settings[key] for key in _IMPORTED if OBJECT_NAME.fullmatch(str(settings.get(key)))]
    leagues = [settings.get(f"{league}.names", []) for league in LEAGUES]
    for name in (name for names in leagues for name in (names if isinstance(names, list) else [names])):
        with suppress(ValueError):  # such a name loads nothing, and is reported with the config's other mistakes
            code += [name] if isinstance(name, str) and parse_agent(name).runs_code else []
    return code


def check_config(file: object, table: Mapping[str, Any], said: Mapping[str, Any], trust: bool) -> None:
    """`table` is what `file` holds, and `said` are the user's own settings, which override it."""
    own = merge_settings({}, said)
    left = {key: value for key, value in merge_settings(table, None).items() if key not in own}
    check_trust(file, code_in(left), trust)


def trusted_table(config: ConfigLike, said: Mapping[str, Any], trust: bool) -> Mapping[str, Any]:
    """A dict is the user's own word, and a path is a file's."""
    table = as_table(config)
    if isinstance(config, str | os.PathLike):
        check_config(config, table, said, trust)
    return table
