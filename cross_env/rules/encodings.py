"""The fields of each observation encoding. An encoding never changes under its name and version.

Seats are always listed from the observer on, in playing order. docs/encodings.md describes every field.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from cross_env.rules.variants import Rules, make_rules
from cross_env.util.checks import one_of

ENCODINGS = ("basic", "belief", "events", "history", "full")
STATE = "state"  # `full` and the order of the boneyard; never offered as an observation
VERSION = 1
END_FLAGS = ("marked", "owed", "crosswise", "bare", "spinner_side")
EVENTS = 8  # the latest of each seat that the encoding of that name holds

_ANY_SCORE = 1e6


def _fields(rules: Rules, encoding: str) -> list[tuple[str, int, float]]:
    """Name, length and highest value. A field whose length is 0 is left out."""
    players, suits, tiles = rules.players, rules.suits, rules.tiles
    most_ends = max(rules.named_ends, 4 + 2 * suits)
    chains = int(rules.first_turn == "chain")
    fields: list[tuple[str, int, float]] = [
        ("hand", tiles, 1),
        ("table", tiles, 1),
        ("ends", suits, most_ends),
        ("owed", suits, max(1, rules.hub_sides / 4)),
        ("hub", suits, 1),
        ("locked", suits if rules.unlock else 0, 1),
        ("second_hub", int(rules.owing_doubles == 1), 1),
        ("end_suits", rules.named_ends * suits, 1),
        ("end_flags", rules.named_ends * len(END_FLAGS), 1),
        ("left_open", players * suits, suits / 4),
        ("passed_over", players * suits, tiles / 4),
        ("hand_sizes", players, tiles),
        ("to_move", players, 1),
        ("boneyard", 1, 1),
        ("opened", 1, 1),
        ("drew", 1, 1),
        ("points", players if rules.scores_in_play else 0, _ANY_SCORE),
        ("totals", players if rules.match else 0, _ANY_SCORE),
        ("hand_number", int(rules.plays_every_hub), 1),
        ("first_turns", players * chains, 1),
        ("chaining", chains, 1),
        ("free_move", int(rules.after_double == "anywhere"), 1),
    ]
    if encoding != "basic":
        fields += [
            ("held", (players - 1) * tiles, 1),
            ("lacks_suit", players * suits, 1),
            ("lacks_double", players * suits, 1),
        ]
    if encoding == "events":
        events = players * EVENTS
        fields += [
            ("event_age", events, 1),
            ("event_drawn", events, tiles / 4),
            ("event_size", events, tiles),
            ("event_kept", events, 1),
            ("event_against", events * suits, 1),
            ("event_leaving", events * suits, 1),
            ("event_ends", events * suits, most_ends),
            ("event_offer", events * suits, 1),
            ("event_table", events * suits, suits / 4),
            ("event_lacked", events * suits, 1),
            ("event_scores", events * tiles if rules.count else 0, _ANY_SCORE),
        ]
    if encoding == "history":
        fields.append(("history", rules.max_moves, players * (rules.num_actions + tiles)))
    if encoding in ("full", STATE):
        fields.append(("other_hands", (players - 1) * tiles, 1))
    if encoding == STATE:
        fields += [("draw_order", tiles, 1), ("seat", players, 1)]
    return [field for field in fields if field[1]]


class Encoding:
    """One encoding under one set of rules."""

    def __init__(self, rules: Rules, name: str) -> None:
        self.rules, self.name = rules, name
        self.slices: dict[str, slice] = {}
        highs: list[float] = []
        for field, length, high in _fields(rules, name):
            self.slices[field] = slice(len(highs), len(highs) + length)
            highs += [high] * length
        self.size = len(highs)
        self.high = np.array(highs, np.float32)

    def __reduce__(self) -> tuple[Any, ...]:
        return _shared, (self.rules, self.name)


@lru_cache(maxsize=256)
def _shared(rules: Rules, name: str) -> Encoding:
    return Encoding(rules, name)


def encoding_for(rules: Rules, name: str) -> Encoding:
    return _shared(rules, name if name in ENCODINGS else one_of("observation", name, ENCODINGS))


def state_encoding(rules: Rules) -> Encoding:
    return _shared(rules, STATE)


def observation_slices(
    variant: str = "cross", players: int | None = None, observation: str = "belief", **house_rules: Any
) -> dict[str, slice]:
    """Where each named field lies in an observation, or with `observation="state"` in `env.state()`."""
    rules = make_rules(variant, players, **house_rules)
    return dict((state_encoding(rules) if observation == STATE else encoding_for(rules, observation)).slices)
