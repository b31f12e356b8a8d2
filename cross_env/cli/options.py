"""Flags that several commands share."""

import argparse
from collections.abc import Callable
from typing import Any

from cross_env.rules.variants import VARIANTS
from cross_env.util.checks import MAX_SEED, whole_number

Commands = Any  # argparse's class for subcommands is private

AGENT_HELP = "random, greedy, heuristic, search:N, easy, medium, expert, master[:PATH], a path or module:name"

_RULE_FLAGS = {
    "variant": ("NAME", ", ".join(VARIANTS)),
    "players": ("N", "number of seats"),
    "max_pip": ("N", "the set: 6, 9, 12, 15, 18, or 2 to 5"),
    "hand_size": ("N", "tiles dealt to each seat"),
    "draw": ("RULE", "until, one or none"),
    "reserve": ("N", "tiles of the boneyard that are never drawn: 0, 1 or 2"),
    "opening": ("RULE", "highest_double"),
    "hub": ("N", "the opening double"),
    "unlock": ("RULE", "Maltese Cross: each or all"),
    "dead_double": ("RULE", "release or block"),
    "blank_penalty": ("N", "cost of 0-0 in the penalty games: 0, 25 or 50"),
    "target": ("N", "points that end a match"),
}
_RULE_SWITCHES = {"teams": "seats 0 and 2 against 1 and 3", "match": "whole matches instead of single hands"}


def add_rule_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("game and house rules")
    for name, (metavar, text) in _RULE_FLAGS.items():
        group.add_argument(f"--{name.replace('_', '-')}", metavar=metavar, help=text)
    for name, text in _RULE_SWITCHES.items():
        group.add_argument(f"--{name}", action="store_true", default=None, help=text)


def rule_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The rule flags that were given, as keywords for `make_rules`."""
    given = {name: getattr(arguments, name) for name in (*_RULE_FLAGS, *_RULE_SWITCHES)}
    return {name: value for name, value in given.items() if value is not None}


def count(text: str) -> int:
    """An argparse type that also reads 1e6 and 1_000_000."""
    try:
        return whole_number("it", text, 0, MAX_SEED)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def add_command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], None], summary: str
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
    parser.set_defaults(run=run)
    return parser
