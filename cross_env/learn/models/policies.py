"""Any trainable network as PPO needs it: inputs that are built once, and a score for each legal move."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from cross_env.learn.models.torch_network import MaskedPolicy, device_of
from cross_env.networks import universal
from cross_env.networks.onnx_network import open_session
from cross_env.rules.encodings import Encoding
from cross_env.util.arrays import Array


class Inputs(NamedTuple):
    """N decisions with M legal moves in all, those of one decision together."""

    counts: Array  # (N,), of legal moves
    actions: Array  # (M,)
    by_decision: tuple[Array, ...]  # each (N, ...)
    by_move: tuple[Array, ...]  # each (M, ...)

    @property
    def starts(self) -> Array:
        return self.counts.cumsum() - self.counts

    @property
    def rows(self) -> Array:
        """(M,): the decision of each move."""
        return np.arange(len(self.counts)).repeat(self.counts)

    def take(self, index: Array) -> "Inputs":
        counts = self.counts[index]
        moves = (self.starts[index] - (counts.cumsum() - counts)).repeat(counts) + np.arange(counts.sum())
        by_decision = tuple(array.take(index, axis=0) for array in self.by_decision)
        return Inputs(
            counts, self.actions[moves], by_decision, tuple(part.take(moves, axis=0) for part in self.by_move)
        )

    @classmethod
    def join(cls, some: Sequence["Inputs"]) -> "Inputs":
        counts, actions, *groups = zip(*some, strict=True)
        by_decision, by_move = (tuple(map(np.concatenate, zip(*group, strict=True))) for group in groups)
        return cls(np.concatenate(counts), np.concatenate(actions), by_decision, by_move)


Forward = Callable[[Inputs], tuple[Tensor, Tensor]]  # to scores (M,) and values (N,)


class Policy(ABC):
    """How a kind of network reads one encoding."""

    def inputs(self, observations: Array, masks: Array) -> Inputs:
        rows, actions = np.divmod(np.flatnonzero(masks.view(np.bool_)), masks.shape[1])
        return Inputs(
            np.bincount(rows, minlength=len(masks)), actions, *self._features(observations, masks, rows, actions)
        )

    @abstractmethod
    def _features(
        self, observations: Array, masks: Array, rows: Array, actions: Array
    ) -> tuple[tuple[Array, ...], ...]:
        """The last two fields of `Inputs`."""

    @abstractmethod
    def forward(self, module: nn.Module) -> Forward:
        """Good until the module's weights change."""


class ModulePolicy(Policy):
    """For a `MaskedPolicy`, which reads observations and masks for itself."""

    def _features(
        self, observations: Array, masks: Array, rows: Array, actions: Array
    ) -> tuple[tuple[Array, ...], ...]:
        return (observations, masks), ()

    def forward(self, module: nn.Module) -> Forward:
        assert isinstance(module, MaskedPolicy)
        device = device_of(module)

        def run(inputs: Inputs) -> tuple[Tensor, Tensor]:
            # Copies, since a user's network may write to what it is given.
            logits, values = module(*(torch.tensor(array, device=device) for array in inputs.by_decision))
            legal = torch.as_tensor(inputs.rows * logits.shape[1] + inputs.actions, device=device)
            return logits.flatten().index_select(0, legal), values

        return run


class UniversalPolicy(Policy):
    """Features come from the graph that the exported agent holds, and only the legal moves are scored."""

    def __init__(self, encoding: Encoding, reward: str) -> None:
        self.feature_graph, self._size = universal.FeatureGraph(encoding, reward), encoding.rules.suits
        self._session = open_session(self.feature_graph.features_model())

    def _features(
        self, observations: Array, masks: Array, rows: Array, actions: Array
    ) -> tuple[tuple[Array, ...], ...]:
        cells = self.feature_graph.cells(rows, actions, len(masks))
        *board, moves = self._session.run(None, {"observation": observations, "cells": cells})
        return tuple(board), (moves,)

    def forward(self, module: nn.Module) -> Forward:
        device, size, feature_graph = device_of(module), self._size, self.feature_graph
        selectors = {name: torch.as_tensor(array, device=device) for name, array in feature_graph.selectors.items()}
        weights = universal.select(dict(module.named_parameters()), selectors)

        def run(inputs: Inputs) -> tuple[Tensor, Tensor]:
            board, moves, legal = (
                [torch.as_tensor(array, device=device) for array in arrays]
                for arrays in (inputs.by_decision, inputs.by_move, feature_graph.legal(inputs.rows, inputs.actions))
            )
            return universal.score_legal(torch, weights, universal.Board(*board), size, universal.Legal(*legal), *moves)

        return run
