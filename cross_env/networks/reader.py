"""The reader: from the other seats' choices to the chance of each tile in each of their hands.

It corrects what counting gives, and the rest of the universal network takes its chances in the place of `held`. Every
other seat is read by the same weights, which are not told whether it is a partner.

Features and channels come first in each tensor. The last axis, N, runs over the other seats and then the batch.
"""

from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np

from cross_env.networks.features import RULE_FEATURES, rule_features
from cross_env.networks.traced_observation import TracedObservation
from cross_env.networks.tracing import Traced
from cross_env.rules.encodings import EVENTS
from cross_env.util.arrays import Array

Blocks = dict[tuple[str, ...], Traced]  # tensors, each by the names of the features along its first axis

_PREFIX = "read_"  # of its weights' names
_READ = 6  # of a seat's events. Older ones say little, since the tiles held then are mostly gone
_RANK = 8  # of the evidence for tiles, as a matrix over pairs of suits
_BALANCING_ROUNDS = 3

_COUNTED, _SIZES = ("count", "double", "pips"), ("tiles", "next tiles", "nearly out", "next nearly out")
_AS_WRITTEN = ("against", "leaving", "ends", "offer", "table", "lacked")
_OF_AN_EVENTS_SUIT = (*_AS_WRITTEN, "open", "laid since", "double since", *_COUNTED, "lacks_suit")
_AT_HALF = {half: tuple(f"{half} {name}" for name in _OF_AN_EVENTS_SUIT) for half in ("against", "leaving")}
_FEATURES = {
    "suit": (
        *_COUNTED, "lacks_suit", "left_open", "passed_over", "next lacks", "partner lacks", "train", "ends", "hub",
        "locked", "own double", "laid double", "own count", "laid count", "blank",
    ),
    "seat": (*_SIZES, "boneyard", "has events"),
    "event_suit": _OF_AN_EVENTS_SUIT,
    "event": (
        "age", "kept", "drew", "tiles then", "nearly out then", "offers", "no offer", "score", *_SIZES,
        *chain(*_AT_HALF.values()),
    ),
    "event_rules": RULE_FEATURES,
    "rules": RULE_FEATURES,
}  # fmt: skip
READER_FEATURES = {_PREFIX + name: features for name, features in _FEATURES.items()}
# They start at 0, so that a new reader only counts.
OUTPUTS = tuple(_PREFIX + name for name in ("other_half", "double", "scoring"))


def reader_shapes(width: int) -> dict[str, tuple[int, ...]]:
    """Matrices are (inputs, outputs). A width of 0 is no reader."""
    inputs = {name: len(features) for name, features in _FEATURES.items()}
    inputs |= dict.fromkeys(("hidden", "event_gate", "events", "itself", "linked", "pooled", "gate"), width)
    shapes = {name: (size, width) for name, size in inputs.items()}
    shapes |= {"half": (width, _RANK), "other_half": (width, _RANK), "double": (width, 1), "scoring": (width, 2)}
    return {_PREFIX + name: shape for name, shape in shapes.items()} if width else {}


def reader_width(weights: Mapping[str, Any]) -> int:
    return weights[f"{_PREFIX}hidden"].shape[0] if f"{_PREFIX}hidden" in weights else 0


class Reader:
    """Its weights are inputs of the graph, so that one graph serves a whole run."""

    def __init__(self, position: TracedObservation, width: int, reward: str) -> None:
        self._position, self._rules, self._graph, self._width = position, position.rules, position.graph, width
        self._shapes = {name.removeprefix(_PREFIX): shape for name, shape in reader_shapes(width).items()}
        self._weights = {name: self._graph.input(_PREFIX + name, shape) for name, shape in self._shapes.items()}
        self._told = np.array([*rule_features(self._rules, reward).values()], np.float32)[:, None]
        self._seats, self._size = np.arange(1, self._rules.players), self._rules.suits
        self._high, self._low = np.eye(self._size)[[*np.tril_indices(self._size)]]  # each (tiles, S)

    def chances(self) -> Traced:
        """(other seats, tiles, B)."""
        position, size, width, tiles = self._position, self._size, self._width, self._rules.tiles
        counted = position.counted.permute(1, 0, 2).reshape(tiles, -1)
        of_suits, of_seats = self._suit_features(counted), self._seat_features()
        suits = self._embed("suit", of_suits, size)
        evidence: list[Traced] = []
        if "event_age" in position:
            events, evidence = self._read_events(of_suits, of_seats)
            suits = suits + self._layer("events", events, size)
            of_seats["has events",] = self._for_each_seat(position["event_age"].amax(0, keepdim=True), 1)
        suits = (suits + (self._embed("seat", of_seats, 1) + self._layer("rules", self._told, 1))).relu()

        # A tile that the seat may hold carries a message between its two suits.
        linked = (suits.reshape(width, 1, size, -1) * (counted / 2)[position.pairs]).sum(2)
        pooled = self._layer("pooled", suits.sum(1) / size, 1)
        suits = suits + (self._layer("itself", suits, size) + self._layer("linked", linked, size) + pooled).relu()
        suits = suits * _gate(self._layer("gate", suits.sum(1) / size, 1))

        one, other = self._layer("half", suits, size), self._layer("other_half", suits, size)
        evidence.append(((self._high @ one) * (self._low @ other) + (self._low @ one) * (self._high @ other)).sum(0))
        total = sum(evidence, (self._high * self._low) @ self._layer("double", suits, size).reshape(size, -1))
        return self._balance(total.clamp(-8, 8).exp().reshape(tiles, len(self._seats), -1).permute(1, 0, 2))

    def _layer(self, name: str, inputs: Any, *items: int) -> Traced:
        """(outputs, *items, N)."""
        size, outputs = self._shapes[name]
        return (self._weights[name].permute(1, 0) @ inputs.reshape(size, -1)).reshape(outputs, *items, -1)

    def _embed(self, name: str, blocks: Blocks, *items: int) -> Traced:
        """As `_layer`, with only the rows for the features that these rules have."""
        rows = [_FEATURES[name].index(feature) for feature in chain(*blocks)]
        matrix = self._weights[name].permute(1, 0) @ np.eye(len(_FEATURES[name]))[:, rows]
        return (matrix @ self._graph.cat([*blocks.values()]).reshape(len(rows), -1)).reshape(self._width, *items, -1)

    def _places(self, field: str, *shape: int) -> Array:
        return np.r_[self._position.slices[field]].reshape(shape)

    def _gather(self, places: Array) -> Traced:
        """From places in the observation, whose last axis is the other seats."""
        return self._position.columns[places].reshape(*places.shape[:-1], -1)

    def _for_each_seat(self, alike: Traced, *shape: int) -> Traced:
        return (alike.reshape(*shape, 1, -1) * np.ones((len(self._seats), 1))).reshape(*shape, -1)

    def _suit_features(self, counted: Traced) -> Blocks:
        """Each (features, S, N)."""
        position, rules, size, seats = self._position, self._rules, self._size, self._seats
        by_seat = {field: (field, seats) for field in ("lacks_suit", "left_open", "passed_over")}
        by_seat["next lacks"] = "lacks_suit", (seats + 1) % rules.players
        by_seat |= {"partner lacks": ("lacks_suit", (seats + 2) % rules.players)} if rules.teams else {}
        by_seat |= {"train": ("end_suits", seats)} if rules.trains else {}
        by_seat |= {field: (field, 0 * seats) for field in ("ends", "hub", "locked")}
        by_seat = {name: (field, at) for name, (field, at) in by_seat.items() if field in position}
        places = {name: self._places(field, -1, size)[at].T for name, (field, at) in by_seat.items()}
        for name, field in (("own double", "hand"), ("laid double", "table")):
            places[name] = self._places(field, -1)[position.pairs.diagonal(), None] + 0 * seats

        showing, doubles = np.maximum(self._high, self._low).T, (self._high * self._low).T
        counts = (np.vstack([showing / 2, doubles, 0 * doubles]) @ counted).reshape(3, size, -1)
        seen = showing / 3 @ self._graph.cat([position["hand"], position["table"]]).reshape(2, rules.tiles, -1)
        blocks: Blocks = {_COUNTED: counts + np.array([0, 0, 1])[:, None, None] * position.pips / rules.max_pip}
        blocks[*places,] = self._gather(np.array([*places.values()]))
        blocks["own count", "laid count"] = self._for_each_seat(seen, 2, size)
        if rules.blank_penalty:
            blocks["blank",] = counts[2:3] + (position.pips == 0) * rules.blank_penalty / 25
        return blocks

    def _seat_features(self) -> Blocks:
        """Each (features, N)."""
        sizes = self._position.sizes[np.array([self._seats, (self._seats + 1) % self._rules.players])].reshape(2, -1)
        boneyard = self._for_each_seat(self._position["boneyard"], 1)
        return {_SIZES: self._graph.cat([sizes / 7, 2 / (1 + sizes)]), ("boneyard",): boneyard}

    def _events(self, *fields: str) -> Traced:
        """(fields, events, any length, N), newest first."""
        places = np.array([self._places(f"event_{field}", self._rules.players, EVENTS, -1) for field in fields])
        return self._gather(np.moveaxis(places[:, 1:, :_READ], 1, -1))

    def _read_events(self, of_suits: Blocks, of_seats: Blocks) -> tuple[Traced, list[Traced]]:
        """A vector for each suit, (width, S, N), and any evidence for single tiles, (tiles, N)."""
        size, written, each_event = self._size, self._events(*_AS_WRITTEN), np.ones((_READ, 1, 1))
        against, leaving, offers = written[:1], written[1:2], written[3:4].sum(2, keepdim=True)
        double = against * leaving
        laid = self._graph.cat([against + leaving - double, double]).reshape(2, _READ, -1)
        lacks = self._gather(self._places("lacks_suit", 1, -1, size)[:, 1:].swapaxes(1, 2))
        now = self._graph.cat([of_suits[_COUNTED], lacks]).reshape(4, 1, size, -1) * each_event
        since = (np.tri(_READ, k=-1) @ laid).reshape(2, _READ, size, -1)
        by_suit = self._graph.cat([written, written[2:3].clamp(0, 1), since, now])

        plain = self._events("age", "kept", "drawn", "size")
        tiles = plain[3:4] * self._rules.hand_size
        overall: Blocks = {("age", "kept"): plain[:2], ("drew",): (4 * plain[2:3]).clamp(0, 1)}
        overall |= {("tiles then",): tiles / 7, ("nearly out then",): 2 / (1 + tiles)}
        overall |= {("offers",): offers / 2, ("no offer",): (1 - offers).relu()}
        overall[_SIZES] = of_seats[_SIZES].reshape(4, 1, 1, -1) * each_event
        for name, half in (("against", against), ("leaving", leaving)):
            overall[_AT_HALF[name]] = (by_suit * half).sum(2, keepdim=True)
        if scoring := "event_scores" in self._position:
            scores, high, low = self._events("scores"), self._high, self._low
            tile = ((high @ against) * (low @ leaving) + (low @ against) * (high @ leaving)).clamp(0, 1)
            overall["score",] = (scores * tile).sum(2, keepdim=True)

        context = self._embed("event", overall, _READ, 1) + self._layer("event_rules", self._told, 1, 1)
        events = (self._embed("event_suit", {_OF_AN_EVENTS_SUIT: by_suit}, _READ, size) + context).relu()
        pooled, happened = events.sum(2) / size, (plain[:1] * 1e4).clamp(0, 1)
        gate = _gate(self._layer("event_gate", pooled, _READ, 1)) * happened
        summed = (self._layer("hidden", events, _READ, size).relu() * gate).sum(1)
        if not scoring:
            return summed, []
        # In All Fives a tile that would have scored, or scored more, is unlikely to have been kept back.
        missed = self._graph.cat([(4 * scores).clamp(0, 1), (2 * (scores - overall["score",])).relu()])
        return summed, [(self._layer("scoring", pooled, _READ, 1) * missed).sum(0).sum(0)]

    def _balance(self, likelihoods: Traced) -> Traced:
        """Sinkhorn's scaling: a tile is in one place, and a place holds as many tiles as it is known to.

        What counting rules out stays at 0, and what it proves stays at 1.
        """
        position, others, counted = self._position, len(self._seats), self._position.counted
        sizes = position.sizes[1 : others + 1]
        left = (position.unseen.sum(0, keepdim=True) - sizes.sum(0, keepdim=True) + 0.5).floor().relu()
        boneyard = (position.unseen * left.clamp(0, 1)).reshape(1, self._rules.tiles, -1)
        odds = self._graph.cat([likelihoods * (counted / ((1 - counted).relu() + 1e-9)), boneyard])
        wanted = self._graph.cat([sizes, left]).reshape(others + 1, 1, -1) + 1e-4
        seen = (1 - position.unseen) + 1e-12  # such a tile has no place, and the gradient of 0 / 1e-12 would overflow
        for _ in range(_BALANCING_ROUNDS):
            odds = odds / (odds.sum(0, keepdim=True) + seen)
            odds = odds * (wanted / (odds.sum(1, keepdim=True) + 1e-4))
        return odds[:others] / (odds.sum(0, keepdim=True) + seen)


def _gate(inputs: Traced) -> Traced:
    return (1 + inputs).clamp(-4, 4)
