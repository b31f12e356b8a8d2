"""From what a player picks in the lobby to rules that can be dealt, and what else they could pick."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from cross_env.play.limits import MAX_TARGET
from cross_env.render import words
from cross_env.rules.house_rules import HOUSE_RULES
from cross_env.rules.variants import ALIASES, Choice, Rules, house_choices, make_rules, rules_from_dict
from cross_env.util.checks import plain_name, whole_number

_MOST_LISTED = 100  # a number with more values than this is typed


class Setup(NamedTuple):
    rules: Rules
    wishes: dict[str, Any]  # those that were granted
    notes: list[str]  # on what is not as the player would expect


def settle(wishes: Mapping[str, Any]) -> Setup:
    """A wish that does not go with those before it is dropped, and hands shrink to fit the set."""
    game = {"variant": wishes.get("variant", "cross"), "players": wishes.get("players")}
    granted, rules, notes = game, _fitted(game), []
    for name in ("match", *HOUSE_RULES):
        if wishes.get(name) is None:
            continue
        try:
            rules = _fitted(granted | {name: wishes[name]})
        except ValueError:
            if name in HOUSE_RULES:
                notes.append(f"“{HOUSE_RULES[name].title}” is back to its default, as your choice does not fit here.")
        else:
            granted = granted | {name: getattr(rules, name)}
    if "hand_size" not in granted and "hand_size" in rules.to_dict():
        notes.append(
            f"With {rules.players} players on the double-{rules.max_pip} set, each is dealt {rules.hand_size}."
        )
    granted |= ALIASES.get(plain_name(game["variant"]), {})
    return Setup(rules, granted | {"variant": rules.variant, "players": rules.players}, notes)


def _fitted(wishes: dict[str, Any]) -> Rules:
    smallest = rules_from_dict({"hand_size": 1} | wishes)
    check_target(smallest)
    try:
        return make_rules(**wishes)
    except ValueError:
        # The games' own deals leave about a third of the set to draw from.
        size = min(2 * smallest.tiles // (3 * smallest.players), smallest.suits)
        return make_rules(**wishes, hand_size=max(size, 1))


def check_target(rules: Rules) -> None:
    whole_number("target", rules.target or 1, 1, MAX_TARGET)


def offered_rules(setup: Setup) -> list[dict[str, Any]]:
    """A field for each house rule that applies. Teams are chosen with the number of players instead."""
    choices = house_choices(setup.rules)
    # Any set can be picked, since the hands shrink to fit it.
    if sets := house_choices(replace(setup.rules, hand_size=1)).get("max_pip"):
        choices["max_pip"] = sets
    return [_field(setup, name, choices[name]) for name in HOUSE_RULES if name in choices and name != "teams"]


def _field(setup: Setup, name: str, choice: Choice) -> dict[str, Any]:
    rule, values = HOUSE_RULES[name], choice.values[:MAX_TARGET]
    usual = settle(setup.wishes | {name: None}).rules
    default = getattr(usual, name)
    listed = len(values) <= _MOST_LISTED
    return {
        "name": name,
        "title": rule.title,
        "about": f"{words.capitalised(rule.description)}.",
        "default": rule.label(default) if default is not None and default in rule.values else _own_way(usual, name),
        "options": [(value, rule.label(value)) for value in values if value != default] if listed else None,
        "range": None if listed else (values[0], values[-1]),
    }


def _own_way(rules: Rules, name: str) -> str:
    """The default, where it is none of the house rule's values."""
    if name == "target":
        return "None"
    return "The hub" if rules.opening == "hub" else words.capitalised(words.opener(rules))
