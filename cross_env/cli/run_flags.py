"""The flags of the commands that train, and config values as they are typed."""

import argparse
import re
from typing import Any

from cross_env.cli.flags import add_rule_flags, count, given_flags
from cross_env.util.checks import quote
from cross_env.util.files import check_nesting

_QUOTED_OR_MARK = re.compile(r"""(?<!\w)(?:"(?:[^"\\]|\\.)*"|'[^']*')|[\[\]{},]""")


def add_run_flags(parser: argparse.ArgumentParser, out_help: str, out_required: bool = False) -> None:
    parser.add_argument("--out", metavar="DIR", help=out_help, required=out_required)
    parser.add_argument("--seed", type=count, metavar="N", help="default: 0")
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--steps", type=count, metavar="N", help="decisions to train on; such a run repeats exactly")
    budget.add_argument("--seconds", type=float, metavar="N", help="time to train for")
    parser.add_argument("--init", metavar="SOURCE", help="first weights: a run, a checkpoint or a shipped opponent")
    set_help = "any config key, such as ppo.clip=0.1"
    parser.add_argument("--set", nargs="+", action="extend", default=[], metavar="KEY=VALUE", help=set_help)
    add_rule_flags(parser)


def run_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    """The config keys that flags other than the rules' have set."""
    settings = given_flags(arguments, "seed", "steps", "seconds", "init")
    for item in arguments.set:
        key, text = key_and_text(item, "--set takes KEY=VALUE")
        if key in settings:
            raise ValueError(f"{key} is set twice")
        settings[key] = parse_value(text)
    return settings


def key_and_text(item: str, usage: str) -> tuple[str, str]:
    key, equals, text = item.partition("=")
    if not equals:
        raise ValueError(f"{usage}, not {quote(item)}")
    return key.strip(), text.strip()


def parse_value(text: str) -> Any:
    """A TOML value. A word needs no quotes, even in a list, since a shell would take them off."""
    from cross_env.learn.settings.config_files import parse_toml

    try:
        return parse_toml(f"value = {text}", "value")["value"]
    except ValueError:
        if text.startswith("[") and text.endswith("]"):
            return [parse_value(item) for item in split_values(text[1:-1]) if item]
        return text


def split_values(text: str) -> list[str]:
    """At the commas that lie outside brackets and quotes."""
    check_nesting(text, f"value {quote(text)}")
    values, start, depth = [], 0, 0
    for found in _QUOTED_OR_MARK.finditer(text):
        depth += (found[0] in "[{") - (found[0] in "]}")
        if found[0] == "," and depth == 0:
            values.append(text[start : found.start()].strip())
            start = found.end()
    if depth:
        raise ValueError(f"a bracket in {quote(text)} has no partner")
    return [*values, text[start:].strip()]
