"""From what a player picks in the lobby to rules that can be dealt, and what else they could pick."""

import re
from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from cross_env.play.limits import MAX_TARGET
from cross_env.render import words
from cross_env.render.rulebook import house_rules_in_force, how_to_play
from cross_env.rules.house_rules import HOUSE_RULES
from cross_env.rules.named_tables import NAMED_TABLES
from cross_env.rules.score_table import FINISHES, PASS_BONUSES
from cross_env.rules.variants import GAME_NAMES, VARIANTS, Choice, Rules, house_choices, make_rules, rules_from_dict
from cross_env.util.checks import one_of, whole_number

_MOST_LISTED = 100  # a number with more values than this is typed
_GAME = ("variant", "players", "match", "teams")  # the lobby asks for these apart from the house rules
_LISTED_RULES = [name for name in HOUSE_RULES if name not in _GAME]


class Setup(NamedTuple):
    rules: Rules
    wishes: dict[str, Any]  # those that were granted; a named table keeps its name, and its rules are the defaults
    notes: list[str]  # on what is not as the player would expect


def settle(wishes: Mapping[str, Any]) -> Setup:
    """A wish that does not go with those before it is dropped, and hands shrink to fit the set."""
    game = one_of("variant", wishes.get("variant", "cross"), GAME_NAMES)
    granted: dict[str, Any] = {"variant": game, "players": wishes.get("players")}
    notes = []
    rules = _fitted(granted)
    for name in ("match", "teams", *_in_order(game)):
        if wishes.get(name) is None:
            continue
        if not (objection := _objection(granted, name, wishes[name])):
            rules = _fitted(granted | {name: wishes[name]})
            granted[name] = getattr(rules, name)
        elif name in HOUSE_RULES:
            notes.append(f"“{HOUSE_RULES[name].title}” is back to its default: {objection}.")
    if _usual_deal(granted) is None:
        notes.append(
            f"With {rules.players} players on the double-{rules.max_pip} set, each is dealt {rules.hand_size}."
        )
    return Setup(rules, granted, notes)


def _in_order(game: str) -> list[str]:
    """A named table's rules for a match come first, since it is by changing those that one makes room for others."""
    first = reversed(NAMED_TABLES[game].in_a_match) if game in NAMED_TABLES else ()
    return list(dict.fromkeys([*first, *_LISTED_RULES]))


def _objection(granted: dict[str, Any], name: str, value: object) -> str:
    """Why one more wish cannot be granted, if it cannot, in a player's words."""
    before = _fitted(granted)
    game = VARIANTS[before.variant].title
    try:
        after = _fitted(granted | {name: value})
    except ValueError as error:
        reason = re.sub(rf"(?<=to ){before.variant}\b", game, str(error))
        reason = re.sub(r" \(\w+ has .*\)$", "", reason)
        reason = re.sub(rf"^{name}\S*(?= (does|applies|cannot|must|needs) )", "it", reason)
        return re.sub(r"\b(\w+)=(\w+)|\b[a-z]+(_[a-z]+)+\b", lambda found: _title(*found[0].split("=")), reason)
    # How to play mentions every rule that matters.
    idle = after != before and how_to_play(after) == how_to_play(before)
    return f"it changes nothing in this game of {game}" if idle else ""


def _title(keyword: str, value: str = "") -> str:
    if rule := HOUSE_RULES.get(keyword):
        return f"“{rule.title}: {rule.label(rule.read(value))}”" if value else f"“{rule.title}”"
    return VARIANTS[keyword].title if keyword in VARIANTS else keyword


def _fitted(wishes: dict[str, Any]) -> Rules:
    smallest = rules_from_dict({"hand_size": 1} | wishes)
    check_target(smallest)
    # The games' own deals leave about a third of the set to draw from.
    size = min(2 * smallest.tiles // (3 * smallest.players), smallest.suits)
    return _usual_deal(wishes) or make_rules(**wishes, hand_size=max(size, 1))


def _usual_deal(wishes: dict[str, Any]) -> Rules | None:
    with suppress(ValueError):
        return make_rules(**wishes)
    return None


def departures(rules: Rules, game: str | None = None) -> list[tuple[str, str]]:
    """The title and the value of each house rule that is not the game's own. By default that is the nearest one."""
    game = game or next((name for name, table in NAMED_TABLES.items() if table.title == rules.title), rules.variant)
    if game not in NAMED_TABLES:
        return house_rules_in_force(rules)
    usual = _fitted({"variant": game, "players": rules.players, "match": rules.match, "teams": rules.teams})
    changed = [
        (rule, getattr(rules, name))
        for name, rule in HOUSE_RULES.items()
        if getattr(rules, name) != getattr(usual, name)
    ]
    return [
        (rule.title, rule.label(value) if value in rule.values else _own_way(rules, rule.name))
        for rule, value in changed
    ]


def check_target(rules: Rules) -> None:
    whole_number("target", rules.target or 1, 1, MAX_TARGET)


def offered_rules(setup: Setup) -> Iterator[dict[str, Any]]:
    """A field for each house rule that matters to the game.

    Only the wishes before it narrow a field, since later ones give way to it. If they bar it, it says why.
    """
    game = {name: value for name, value in setup.wishes.items() if name in _GAME}
    earlier, unnarrowed = dict(game), _choices(game)
    choices = unnarrowed
    for name in _in_order(game["variant"]):
        if choice := choices.get(name) or unnarrowed.get(name):
            usual = getattr(_fitted(earlier), name)
            values = _targets(earlier) if name == "target" else choice.values
            other = next((value for value in values if value != usual), usual)
            barred = _objection(earlier, name, other)
            if other != usual and not (barred and _objection(game, name, other)):
                yield _field(setup, name, values) | {"barred": barred and f"{words.capitalised(barred)}."}
        if name in setup.wishes:
            earlier[name] = setup.wishes[name]
            choices = _choices(earlier)


def _targets(wishes: dict[str, Any]) -> range:
    targets = range(1, MAX_TARGET + 1)
    return targets[: bisect(targets, False, key=lambda target: bool(_objection(wishes, "target", target)))]


def _choices(wishes: dict[str, Any]) -> dict[str, Choice]:
    rules = _fitted(wishes)
    # Any set can be picked, since the hands shrink to fit it.
    sets = house_choices(replace(rules, hand_size=1)).get("max_pip")
    return house_choices(rules) | ({"max_pip": sets} if sets else {})


def _field(setup: Setup, name: str, values: Sequence[Any]) -> dict[str, Any]:
    rule = HOUSE_RULES[name]
    usual = settle(setup.wishes | {name: None}).rules if name in setup.wishes else setup.rules
    default = getattr(usual, name)
    listed = name != "target" and len(values) <= _MOST_LISTED
    return {
        "name": name,
        "title": rule.title,
        "group": "match" if name == "target" else "bonus" if name in (*FINISHES, *PASS_BONUSES) else "house",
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
