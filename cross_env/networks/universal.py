"""The universal network: suits are nodes that share all weights, and tiles are the links between them.

Stored weights depend on every layer here, so a change to one needs a new name. Features may be added freely.
"""

from collections.abc import Mapping
from math import prod
from typing import Any, NamedTuple

import numpy as np

from cross_env.networks import features
from cross_env.networks.compiled_graph import BLOCK
from cross_env.networks.move_features import MOVE_FEATURES, Moves, grid_cells, places
from cross_env.networks.outlook import OUTLOOK_FEATURES, Outlook
from cross_env.networks.reader import READER_FEATURES, Reader, reader_shapes, reader_width
from cross_env.networks.traced_observation import TracedObservation, batch_first
from cross_env.networks.tracing import BATCH, MOVES, Graph, Traced
from cross_env.rules.encodings import Encoding
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array

Tensor = Any  # torch's, or a traced one

ILLEGAL = -1e9  # finite, so that probabilities times log-probabilities stay numbers
# The two layers of a round, as stored weights name them: from linked suits to a suit, and from the summary to all.
MESSAGE, BROADCAST = "hear", "tell"
OUTLOOK = "score_outlook"
# What the rows of these matrices meet. Each round's messages have a block of rows for each kind of link.
FEATURES: dict[str, tuple[str, ...]] = {
    "embed_suit": features.SUIT_FEATURES,
    "embed_overall": features.OVERALL_FEATURES,
    "embed_rules": features.RULE_FEATURES,
    MESSAGE: ("itself", *features.LINKS),
    "score_move": MOVE_FEATURES,
    OUTLOOK: OUTLOOK_FEATURES,
    **READER_FEATURES,
}


class Parts(NamedTuple):
    """What the network may have besides. A part's last weights start at 0, so it can join trained ones."""

    reader: int = 0  # the width of reader.py, which alone reads the fields of `events`
    outlook: bool = False  # outlook.py


NO_PARTS = Parts()


class Board(NamedTuple):
    """B positions with S suits."""

    suits: Tensor  # (B, S, features)
    overall: Tensor  # (B, features)
    links: Tensor  # (B, S * kinds, S): weights of the messages to each suit, its own first
    pools: Tensor  # (B, 2, S): weights for a mean over all suits, and over the open ones


class Legal(NamedTuple):
    """M legal moves in all, as indexes (M,)."""

    positions: Tensor
    against: Tensor  # into the suits of all positions
    leaving: Tensor


class Grid(NamedTuple):
    """Every move, legal or not: E places to lay a tile, by the S halves that it may leave open."""

    against: Tensor  # (B, E, S): 1 for the suit that each place shows
    moves: Tensor  # (B, E, S, features)


def parts_of(weights: Mapping[str, Tensor]) -> Parts:
    return Parts(reader_width(weights), OUTLOOK in weights)


def part_shapes(parts: Parts, width: int) -> dict[str, tuple[int, ...]]:
    return reader_shapes(parts.reader) | ({OUTLOOK: (len(OUTLOOK_FEATURES), width)} if parts.outlook else {})


def weight_shapes(width: int, rounds: int, parts: Parts = NO_PARTS) -> dict[str, tuple[int, ...]]:
    """Matrices are (inputs, outputs)."""
    shapes: dict[str, tuple[int, ...]] = {
        "embed_suit": (len(features.SUIT_FEATURES), width),
        "embed_overall": (len(features.OVERALL_FEATURES), 3 * width),
        "embed_rules": (len(features.RULE_FEATURES), 3 * width),
    }
    for number in range(rounds):
        shapes[f"{MESSAGE}_{number}"] = ((1 + len(features.LINKS)) * width, width)
        shapes |= {f"{BROADCAST}_{number}": (2 * width, width), f"{BROADCAST}_{number}_bias": (width,)}
        shapes |= {f"summarise_{number}": (4 * width, 2 * width), f"summarise_{number}_bias": (2 * width,)}
    shapes |= {"score_against": (width, width), "score_leaving": (width, width)}
    shapes["score_move"] = (len(MOVE_FEATURES), width)
    for name, inputs in (("score_summary", 2 * width), ("score_hidden", width), ("value_hidden", 2 * width)):
        shapes |= {name: (inputs, width), f"{name}_bias": (width,)}
    return shapes | {"score": (width, 1), "value": (width, 1), "value_bias": (1,)} | part_shapes(parts, width)


class FeatureGraph:
    """The network under one set of rules and one reward: its features, and which of its weights they meet.

    With a reader, the features depend on its weights, which are then inputs of the graph too.
    """

    def __init__(self, encoding: Encoding, reward: str, parts: Parts = NO_PARTS, reads: Encoding | None = None) -> None:
        self.encoding, self.rules, self.graph = encoding, encoding.rules, Graph()
        # Each multiplies a matrix of weights, and leaves what these rules use of it.
        self.selectors = {"embed_rules": np.array([[*features.rule_features(self.rules, reward).values()]], np.float32)}
        observation = self.graph.input("observation", (BATCH, encoding.size))
        believe = (lambda seen: Reader(seen, parts.reader, reward).chances()) if parts.reader else None
        position = TracedObservation(observation, reads or encoding, believe)
        self.belief = batch_first(position.belief, (self.rules.players - 1) * self.rules.tiles)  # laid out as `held` is
        self._exports_belief = bool(parts.reader) and encoding.name == "events"
        self._moves, size = Moves(position), self.rules.suits
        # Draw and pass are never a choice, so any cell will do for them.
        self.action_cells = np.append(grid_cells(self.rules), [0, 0])
        self._halves = np.array(np.divmod(np.arange(self.rules.num_actions) % size**2, size))

        self.rows: dict[str, Array] = {}  # of each matrix that has rows for features which these rules lack
        itself, opened = {"itself": position.eye + position["opened"] * 0}, position["ends"].clamp(0, 1)
        suits = self._stack("embed_suit", features.suit_features(position))
        overall = self._stack("embed_overall", features.overall_features(position))
        links = self._stack(MESSAGE, itself | features.links(position))
        self.board = Board(
            self._by_item("embed_suit", suits, size),
            overall.permute(1, 0),
            self._by_item(MESSAGE, links, size, size).reshape(-1, size * len(self.rows[MESSAGE]), size),
            batch_first(self.graph.cat([opened * 0 + 1 / size, opened / 4]), 2, size),
        )
        self._grid = self._stack("score_move", self._moves.features())  # (features * E, S, B)
        cells = self.graph.input("cells", [MOVES], np.int64)
        self._legal = Legal(*(self.graph.input(name, [MOVES], np.int64) for name in Legal._fields))
        of_moves = self._grid.reshape(len(self.rows["score_move"]), -1).index_select(1, cells)
        self._outlook = Outlook(position) if parts.outlook and self.rules.scoring == "fives" else None
        if self._outlook:
            of_moves = self.graph.cat([of_moves, self._outlook.of_cells(cells, self._legal.positions)])
            usual, more = len(self.rows["score_move"]), len(OUTLOOK_FEATURES)
            self.selectors["score_move"] = np.pad(self.selectors["score_move"], ((0, more), (0, 0)))
            self.selectors[OUTLOOK] = np.eye(usual + more, more, -usual, np.float32)
        self.moves = of_moves.permute(1, 0)

    def _stack(self, matrix: str, present: Mapping[str, Traced]) -> Traced:
        names = FEATURES[matrix]
        self.rows[matrix] = np.array(sorted(map(names.index, present)))
        self.selectors[matrix] = np.eye(len(names), dtype=np.float32)[self.rows[matrix]]
        return self.graph.cat([present[names[row]] for row in self.rows[matrix]])

    def _by_item(self, matrix: str, stacked: Traced, items: int, *rest: int) -> Traced:
        """(B, items, features, *rest), from (features, items, *rest, B)."""
        order = np.arange(len(self.selectors[matrix]) * items * prod(rest)).reshape(-1, items, *rest).swapaxes(0, 1)
        return batch_first(stacked.reshape(order.size, -1)[order.ravel()], *order.shape)

    def move_inputs(self, positions: Array, actions: Array, batch: int) -> dict[str, Array]:
        """The inputs that name some moves to a `CompiledGraph`: where their features lie, and the fields of `Legal`."""
        within = positions & (BLOCK - 1)
        cells = self.action_cells.take(actions) * np.minimum(batch - positions + within, BLOCK) + within
        against, leaving = self._halves.take(actions, axis=1) + within * self.rules.suits
        return {"cells": cells, "positions": within, "against": against, "leaving": leaving}

    def score_legal(self, selected: Mapping[str, Tensor], board: Board, moves: Traced) -> tuple[Traced, Traced]:
        """The logits of the legal moves alone, (M,), and the values, (B,)."""
        ops, legal = self.graph, self._legal
        suits, summary = pass_messages(ops, selected, board, self.rules.suits)
        context = layer(ops, selected, "score_summary", summary).index_select(0, legal.positions)
        suits = suits.reshape(-1, selected["score"].shape[0])
        halves = suits.index_select(0, legal.against), suits.index_select(0, legal.leaving)
        return score_moves(ops, selected, context, *halves, moves).reshape(-1), value(ops, selected, summary)

    def grid(self) -> Grid:
        size, ends = self.rules.suits, places(self.rules)
        grid = self.graph.cat([self._grid, self._outlook.of_grid()]) if self._outlook else self._grid
        moves = self._by_item("score_move", grid, ends * size)
        against = batch_first(self._moves.against, ends, size)
        return Grid(against, moves.reshape(-1, ends, size, len(self.selectors["score_move"])))

    def agent_outputs(self, weights: Mapping[str, Array]) -> dict[str, Traced]:
        """Of the exported agent. It scores the whole grid of moves, so no shape but the batch's varies."""
        graph, selected = self.graph, select(weights, self.selectors)
        scores, values = score_grid(graph, selected, self.board, self.rules, self.grid())
        logits = scores.permute(1, 0)[self.action_cells].permute(1, 0)
        legal = graph.apply("Cast", graph.input("action_mask", logits.shape, np.int8))
        legal = (legal * legal).clamp(0, 1)
        outputs = {"logits": logits * legal + (1 - legal) * ILLEGAL, "value": values}
        return outputs | ({"belief": self.belief} if self._exports_belief else {})


def select(weights: Mapping[str, Tensor], selectors: Mapping[str, Tensor]) -> dict[str, Any]:
    """The weights that one set of rules uses, by its `FeatureGraph.selectors`."""
    width, selected = weights["score"].shape[0], dict(weights)
    for name, matrix in weights.items():
        if name in selectors:
            selected[name] = selectors[name] @ matrix
        elif name.startswith(MESSAGE):
            selected[name] = (selectors[MESSAGE] @ matrix.reshape(-1, width * width)).reshape(-1, width)
    if OUTLOOK in selectors:
        selected["score_move"] = selected["score_move"] + selected[OUTLOOK]
    for name, suffix in (("embed_overall", ""), ("embed_rules", "_bias")):
        columns = selected.pop(name).mT
        selected |= {f"shared{suffix}": columns[:width].mT, f"summary{suffix}": columns[width:].mT}
    return selected


# `ops` is the torch module or a `Graph`, and `weights` come from `select`.


def layer(ops: Any, weights: Mapping[str, Tensor], name: str, inputs: Tensor) -> Tensor:
    return ops.addmm(weights[f"{name}_bias"], inputs, weights[name])


def pass_messages(ops: Any, weights: Mapping[str, Tensor], board: Board, size: int) -> tuple[Tensor, Tensor]:
    """A vector for each suit, (B, S, width), and a summary, (B, 2 * width).

    In each round a suit gets messages from the suits that tiles link it to, and from the summary.
    """
    width = weights["score"].shape[0]
    shared = layer(ops, weights, "shared", board.overall).reshape(-1, 1, width)
    suits = (board.suits @ weights["embed_suit"] + shared).relu_()
    summary = layer(ops, weights, "summary", board.overall).relu_()
    for number in range(sum(name.startswith(MESSAGE) for name in weights)):
        matrix = weights[f"{MESSAGE}_{number}"]
        messages = (board.links @ suits).reshape(-1, size, matrix.shape[0]) @ matrix
        suits = suits + (messages + layer(ops, weights, f"{BROADCAST}_{number}", summary).reshape(-1, 1, width)).relu_()
        pooled = (board.pools @ suits).reshape(-1, 2 * width)
        summary = summary + layer(ops, weights, f"summarise_{number}", ops.cat([summary, pooled], 1)).relu_()
    return suits, summary


def score_moves(
    ops: Any, weights: Mapping[str, Tensor], context: Tensor, against: Tensor, leaving: Tensor, moves: Tensor
) -> Tensor:
    """Each move's logit, from the summary's layer `score_summary`, its two suits' vectors and its own features."""
    for name, inputs in (("score_against", against), ("score_leaving", leaving), ("score_move", moves)):
        context = ops.addmm(context, inputs, weights[name])
    return layer(ops, weights, "score_hidden", context.relu_()).relu_() @ weights["score"]


def score_grid(
    ops: Any, weights: Mapping[str, Tensor], board: Board, rules: Rules, grid: Grid
) -> tuple[Tensor, Tensor]:
    """The logits of the whole grid, (B, E * S), and the values, (B,)."""
    size, ends, width = rules.suits, places(rules), weights["score"].shape[0]
    suits, summary = pass_messages(ops, weights, board, size)
    against = grid.against @ suits if rules.named_ends else suits
    context = layer(ops, weights, "score_summary", summary).reshape(-1, 1, 1, width)
    halves = against.reshape(-1, ends, 1, width), suits.reshape(-1, 1, size, width)
    scores = score_moves(ops, weights, context, *halves, grid.moves)
    return scores.reshape(-1, ends * size), value(ops, weights, summary)


def value(ops: Any, weights: Mapping[str, Tensor], summary: Tensor) -> Tensor:
    return layer(ops, weights, "value", layer(ops, weights, "value_hidden", summary).relu_()).reshape(-1)
