"""Drawing rule sets by chance, so that one run learns many games."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from cross_env.learn.settings.rewards import REWARDS, rules_for
from cross_env.rules.house_rules import HOUSE_RULES
from cross_env.rules.named_tables import NAMED_TABLES
from cross_env.rules.score_table import FINISHES, PASS_BONUSES
from cross_env.rules.variants import GAME_NAMES, MAX_PLAYERS, Rules, house_choices
from cross_env.util.checks import known_keys, one_of, quote, real_number, whole_number

_CHOICES = ("variant", "players", "reward", *HOUSE_RULES)
_TRIES = 300
_BONUSES = (10, 25, 50, 100), (1, 2, 3)  # as tables have them: beside pips, and beside a point for each hand


def _read(key: str, value: object) -> Any:
    if key == "players":
        return whole_number(key, value, 2, MAX_PLAYERS)
    return (
        HOUSE_RULES[key].read(value)
        if key in HOUSE_RULES
        else one_of(key, value, REWARDS if key == "reward" else GAME_NAMES)
    )


def _with_lists(entry: object, numbers: Mapping[str, float]) -> dict[str, Any]:
    if not isinstance(entry, Mapping):
        raise ValueError(f"it must be a table, not {quote(entry)}")
    checked = known_keys("key", entry, [*numbers, *_CHOICES])
    for key, value in checked.items():
        if key in numbers:
            checked[key] = real_number(key, value, 0, numbers[key])
        elif not (options := value if isinstance(value, list | tuple) else [value]):
            raise ValueError(f"{key} has no values to choose from")
        else:
            checked[key] = [_read(key, option) for option in options]
    return checked


def check_draw(entry: object) -> dict[str, Any]:
    """A table whose values are lists to choose from, with a `weight` and the chance of other `house_rules`."""
    checked = _with_lists(entry, {"weight": 1e6, "house_rules": 1})
    if not checked.get("weight", 1):
        raise ValueError("its weight must be above 0")
    draw_rules([checked], [], "win", np.random.default_rng(0))
    return checked


def check_never(entry: object) -> dict[str, Any]:
    return _with_lists(entry, {})


def draw_rules(
    draws: Sequence[Mapping[str, Any]], never: Sequence[Mapping[str, Any]], reward: str, rng: np.random.Generator
) -> tuple[Rules, str]:
    """Rules and a reward from one of `draws` that match none of `never`."""
    weights = np.array([entry.get("weight", 1) for entry in draws])
    entry, reason = draws[rng.choice(len(draws), p=weights / weights.sum())], ""
    for _ in range(_TRIES):
        game = {key: options[rng.integers(len(options))] for key, options in entry.items() if key in _CHOICES}
        drawn_reward = game.pop("reward", reward)
        table = NAMED_TABLES.get(game.get("variant", ""))
        named = {**entry, **(table.rules | table.in_a_match if table else {})}
        try:
            rules = _with_house_rules(rules_for(game, drawn_reward), named, rng)
        except ValueError as error:
            reason = str(error)
            continue
        facts = {(key, drawn_reward if key == "reward" else getattr(rules, key)) for key in _CHOICES}
        facts |= {("variant", name) for name, each in NAMED_TABLES.items() if each.is_played_by(rules)}
        if not any(all(any((key, value) in facts for value in kind[key]) for key in kind) for kind in never):
            return rules, drawn_reward
        reason = "`never` rules them out"
    raise ValueError(f"no rules can be drawn from {quote(dict(entry))}: {reason}")


def _with_house_rules(rules: Rules, entry: Mapping[str, Any], rng: np.random.Generator) -> Rules:
    """Change each other house rule with the entry's chance. The set stays, since its size decides the cost."""
    for name in HOUSE_RULES:
        wanted = name not in (*entry, "max_pip") and rng.random() < entry.get("house_rules", 0)
        if wanted and (choice := house_choices(rules, [name]).get(name)):
            now = getattr(rules, name)
            usual = now or 100  # a penalty match has no target of its own
            near = range(-(-usual // 2), usual * 3 // 2 + 1) if name in ("hand_size", "target") else choice.values
            near = _BONUSES[rules.winner_scores == "one"] if name in (*FINISHES, *PASS_BONUSES) else near
            options = [value for value in near if value != now and value in choice.values] or [now]
            with suppress(ValueError):
                rules = rules_for(rules.to_dict() | {name: options[rng.integers(len(options))]}, "win")
    return rules
