"""Flags that several commands share."""

import argparse
from collections.abc import Callable
from typing import Any

from cross_env.rules.house_rules import HOUSE_RULES
from cross_env.rules.variants import GAME_NAMES, RULE_KEYWORDS
from cross_env.util.checks import MAX_SEED, whole_number

Commands = Any  # argparse's class for subcommands is private

AGENT_HELP = (
    "random, greedy, heuristic, search:N, easy, medium, expert, expert-v2, expert-v3, master[:N][:PATH] or a path; "
    "or module:name or run:COMMAND, which run that code"
)


def add_rule_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("game and house rules")
    group.add_argument("--variant", metavar="NAME", help=", ".join(GAME_NAMES))
    group.add_argument("--players", metavar="N", help="number of seats")
    group.add_argument("--match", action="store_true", default=None, help="whole matches instead of single hands")
    for name, rule in HOUSE_RULES.items():
        flag = f"--{name.replace('_', '-')}"
        if rule.values == (False, True):  # `--no-teams` undoes what a named table has
            group.add_argument(flag, action=argparse.BooleanOptionalAction, help=rule.description)
        else:
            values = "" if isinstance(rule.values, range) else f" ({', '.join(map(str, rule.values)).lower()})"
            group.add_argument(flag, metavar="N" if rule.kind is int else "RULE", help=rule.description + values)


def given_flags(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def rule_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The rule flags that were given, as keywords for `make_rules`."""
    return given_flags(arguments, *RULE_KEYWORDS)


def given_options(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """The rule flags and the named flags that were given, as keywords for a function that holds the defaults."""
    return given_flags(arguments, *names, *RULE_KEYWORDS)


def count(text: str) -> int:
    """An argparse type that also reads 1e6 and 1_000_000."""
    try:
        return whole_number("it", text, 0, MAX_SEED)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def add_command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], None], summary: str, loads_agents: bool = True
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
    parser.set_defaults(run=run)
    if loads_agents:
        parser.add_argument("--trust", action="store_true", help="run the code that a config or an agent's file names")
    return parser
