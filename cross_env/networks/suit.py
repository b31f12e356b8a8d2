"""Exporting the suit network of `learn/models/suit_network.py` with fixed shapes and plain operators.

The torch module gathers the legal moves and scatters their scores, which many runtimes refuse. This scores every move.
Both are frozen, and each export is checked against its source.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx

from cross_env.networks.tracing import Graph, Traced
from cross_env.networks.universal import ILLEGAL
from cross_env.rules.encodings import END_FLAGS, Encoding
from cross_env.rules.notation import tile_number
from cross_env.util.arrays import Array

# The fields that the network reads as they are.
BY_SUIT = ("ends", "owed", "hub", "locked", "end_suits", "left_open", "passed_over", "lacks_suit", "lacks_double")
OVERALL = (
    "hand_sizes", "boneyard", "opened", "drew", "second_hub", "end_flags", "points", "totals", "hand_number",
    "first_turns", "chaining",
)  # fmt: skip


def suit_weights(model: onnx.ModelProto) -> dict[str, Array] | None:
    """The weights, by torch's names, if torch's exporter wrote this file from a suit network."""
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    if "network.features.halves" not in stored:
        return None
    weights = {name.removeprefix("network."): onnx.numpy_helper.to_array(tensor) for name, tensor in stored.items()}
    # It transposes the layers that have no bias, and forgets their names.
    factors = (node.input[1] for node in model.graph.node if node.op_type == "MatMul")
    nameless = [weights[name].T for name in factors if name in weights and weights[name].ndim == 2]
    names = ["embed_suit.weight", *(f"rounds.{number}.from_suits.weight" for number in range(_rounds(weights)))]
    missing = [name for name in names if name not in weights]
    return weights | dict(zip(missing, nameless, strict=True)) if len(missing) == len(nameless) else None


def _rounds(weights: Mapping[str, Array]) -> int:
    return sum(name.endswith("summarise.weight") for name in weights)


def suit_model(encoding: Encoding, weights: Mapping[str, Array], metadata: Mapping[str, str]) -> bytes:
    trace = _Trace(encoding, weights)
    suits, summary = trace.pass_messages()
    shape: list[int | str] = ["batch", encoding.rules.num_actions]
    legal = trace.graph.input("action_mask", shape, np.int8)
    legal = (legal * legal).clamp(0, 1)
    logits = trace.scores(suits, summary) * legal + (1 - legal) * ILLEGAL
    value = trace.linear("value.2", trace.linear("value.0", summary).relu()).reshape(-1)
    return trace.graph.model({"logits": (logits, shape), "value": (value, ["batch"])}, metadata)


def _take(tensor: Traced, axis: int, places: Any) -> Traced:
    return tensor.graph.apply("Gather", tensor, tensor.graph.constant(places, np.int64), axis=axis)


class _Trace:
    """B positions with S suits. The S * S pairs are the halves of a move: against the end, and left open."""

    def __init__(self, encoding: Encoding, weights: Mapping[str, Array]) -> None:
        self.graph, self._rules, self._slices, self._weights = Graph(), encoding.rules, encoding.slices, weights
        self._observation = self.graph.input("observation", ["batch", encoding.size])
        rules, size = self._rules, self._rules.suits
        self._pips, self._eye = np.arange(size), np.eye(size)
        self._against, self._leaving = np.divmod(np.arange(size * size), size)
        self._tiles = np.array([[tile_number(one, other) for other in range(size)] for one in range(size)])

        hand = self._blocks("hand", rules.tiles)
        unseen = 1 - hand - self._blocks("table", rules.tiles)
        self._groups = self.graph.cat([hand, self._other_hands(unseen), unseen], 1)  # (B, players + 1, tiles)
        kinds = min(rules.players, 3)
        linked = _take(self._groups, 1, [0, 1, rules.players][:kinds]) * np.array([[1], [1], [0.5]])[:kinds]
        self._links, self._kinds = _take(linked, 2, self._tiles), kinds  # (B, kinds, S, S)
        self._ends = self._blocks("ends", size)  # (B, 1, S)

    def _field(self, name: str) -> Traced:
        return _take(self._observation, 1, np.r_[self._slices[name]])

    def _blocks(self, name: str, width: int) -> Traced:
        return _take(self._observation, 1, np.r_[self._slices[name]].reshape(-1, width))

    def _other_hands(self, unseen: Traced) -> Traced:
        for name in ("other_hands", "held"):
            if name in self._slices:
                return self._blocks(name, self._rules.tiles)
        sizes = _take(self._blocks("hand_sizes", 1), 1, range(1, self._rules.players)) * self._rules.hand_size
        return (unseen * sizes / unseen.sum(2, keepdim=True).clamp(1, self._rules.tiles)).clamp(0, 1)

    def linear(self, layer: str, inputs: Traced) -> Traced:
        outputs = inputs @ self._weights[f"{layer}.weight"].T
        return outputs + self._weights[f"{layer}.bias"] if f"{layer}.bias" in self._weights else outputs

    def _board(self) -> tuple[Traced, Traced]:
        """The features of each suit, (B, S, features), and of the whole position."""
        rules, size = self._rules, self._rules.suits
        counts, doubles = _take(self._groups, 2, self._tiles).sum(3), _take(self._groups, 2, self._tiles.diagonal())
        lacking = 1 - _take(self._groups, 1, range(rules.players))
        none_held = _take(lacking, 2, self._tiles[0])
        for tiles in self._tiles[1:]:
            none_held = none_held * _take(lacking, 2, tiles)
        by_suit = [counts / 2, doubles, none_held, self._ends.clamp(0, 1), self._ends * 0 + self._pips / rules.max_pip]
        by_suit += [self._blocks(name, size) for name in BY_SUIT if name in self._slices]
        overall = [
            ((counts + doubles) * self._pips).sum(2) / (rules.hand_size * rules.max_pip),
            2 / (1 + self._field("hand_sizes") * rules.hand_size),
            1 / (1 + self._field("boneyard") * rules.tiles),
            *(self._field(name) for name in OVERALL if name in self._slices),
        ]
        return self.graph.cat(by_suit, 1).permute(0, 2, 1), self.graph.cat(overall, 1)

    def pass_messages(self) -> tuple[Traced, Traced]:
        """A vector for each suit, (B, S, width), and a summary, (B, 2 * width)."""
        graph, size, width = self.graph, self._rules.suits, len(self._weights["embed_suit.weight"])
        by_suit, overall = self._board()
        embedded = self.linear("embed_overall", overall)
        suits = (self.linear("embed_suit", by_suit) + _take(embedded, 1, [range(width)])).relu()
        summary = _take(embedded, 1, range(width, 3 * width)).relu()
        itself = self._ends.reshape(-1, 1, 1, size) * 0 + self._eye
        links = graph.cat([itself, self._links * (3.5 / size)], 1).permute(0, 2, 1, 3)
        links = links.reshape(-1, size * (1 + self._kinds), size)
        pools = graph.cat([self._ends * 0 + 1 / size, self._ends.clamp(0, 1) / 4], 1)
        for layers in (f"rounds.{number}" for number in range(_rounds(self._weights))):
            heard = self.linear(f"{layers}.from_suits", (links @ suits).reshape(-1, size, (1 + self._kinds) * width))
            suits = suits + (heard + self.linear(f"{layers}.from_summary", summary).reshape(-1, 1, width)).relu()
            pooled = (pools @ suits).reshape(-1, 2 * width)
            summary = summary + self.linear(f"{layers}.summarise", graph.cat([summary, pooled], 1)).relu()
        return suits, summary

    def scores(self, suits: Traced, summary: Traced) -> Traced:
        """(B, actions). The first layer is a sum over its inputs, each at no more than the shape that it varies in."""
        rules, width, pairs = self._rules, len(self._weights["embed_suit.weight"]), len(self._against)
        lengths = width, width, 2 * width, 2, rules.planes - 1, 2 * self._kinds, len(END_FLAGS)
        against, leaving, context, facts, planes, replies, flags, count = np.split(
            self._weights["score.0.weight"].T, np.cumsum(lengths)
        )
        halves = np.stack([self._against == self._leaving, (self._against + self._leaving) / rules.max_pip], axis=1)
        by_pair = _take(suits @ against, 1, self._against) + _take(suits @ leaving, 1, self._leaving)
        by_pair += self._replies() @ replies + halves @ facts
        by_plane = (summary @ context + self._weights["score.0.bias"]).reshape(-1, 1, width)
        ends = np.maximum(np.arange(rules.planes) - (not rules.trains), 0)
        if rules.named_ends:
            by_plane += _take(self._blocks("end_flags", len(END_FLAGS)), 1, ends) @ flags
            by_plane += np.pad(planes, ((1, 0), (0, 0)))
        hidden = by_pair.reshape(-1, 1, pairs, width) + by_plane.reshape(-1, rules.planes, 1, width)
        if rules.scoring == "fives":
            hidden += self._count(ends) @ count
        scores = self.linear("score.4", self.linear("score.2", hidden.reshape(-1, width).relu()).relu())
        # Draw and pass are never a choice, so any halves will do for them.
        return _take(scores.reshape(-1, rules.planes * pairs), 1, [*range(rules.planes * pairs), 0, 0])

    def _replies(self) -> Traced:
        """(B, S * S, 2 * kinds): how many tiles of each kind fit the ends that a move leaves; the odds of none."""
        size = self._rules.suits
        closed = 1 - (self._ends + (self._eye[self._leaving] - self._eye[self._against])).clamp(0, 1)
        closed, tiles = closed.reshape(-1, 1, size * size, size), self._links * ((1 + self._eye) / 2)
        fitting = (tiles.sum(3).sum(2, keepdim=True) - ((closed @ tiles) * closed).sum(3)).permute(0, 2, 1)
        return self.graph.cat([fitting / 4, (0 - fitting).exp()], 2)

    def _count(self, ends: Array) -> Traced:
        """(B, planes, S * S, 7): the All Fives count that a move leaves."""
        flags, planes = self._blocks("end_flags", len(END_FLAGS)), len(ends)
        crosswise, bare = (_take(flags, 2, [END_FLAGS.index(name)]) for name in ("crosswise", "bare"))
        shown = (self._blocks("end_suits", self._rules.suits) * self._pips).sum(2, keepdim=True)
        by_end = shown * (1 + crosswise) * (1 - bare)
        hidden_half = self._blocks("opened", 1) * (self._against * (self._against != self._leaving))
        count = by_end.sum(1, keepdim=True) - _take(by_end, 1, ends) + (self._against + self._leaving - hidden_half)
        count = count.reshape(-1, planes, len(self._against), 1)
        misses = count - 5 * ((count + 0.5) / 5).floor() - np.arange(5)
        remainders = (1 - misses * misses).relu()
        return self.graph.cat([remainders, count / 10, count / 10 * _take(remainders, 3, [0])], 3)
