"""Playing from the universal network's weights, without torch."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cross_env.agents.metadata import AGENT_FORMAT, write_metadata
from cross_env.agents.network import Network
from cross_env.agents.onnx_network import open_session
from cross_env.networks.universal import Design
from cross_env.rules.encodings import Encoding
from cross_env.util.arrays import Array


class UniversalNetwork(Network):
    """The weights under one set of rules and one aim. Unlike its export, it scores only the legal moves."""

    def __init__(
        self, weights: Mapping[str, Array], encoding: Encoding, reward: str, name: str, training: Mapping[str, Any]
    ) -> None:
        super().__init__(name, encoding, training)
        self._weights, self._reward, self._design = weights, reward, Design(encoding, reward)
        self._session = open_session(self._design.legal_model(weights))

    @property
    def model(self) -> bytes:
        """The exported agent."""
        metadata = write_metadata(AGENT_FORMAT, self.encoding, self.training)
        return Design(self.encoding, self._reward).agent_model(self._weights, metadata)

    def predict(self, observations: Array, masks: Array) -> tuple[Array, Array | None]:
        legal = np.flatnonzero(masks != 0)
        moves = np.divmod(legal, masks.shape[1])
        inputs = {"observation": observations, "cells": self._design.cells(*moves, len(masks))}
        scores, values = self._session.run(None, inputs | self._design.legal(*moves)._asdict())
        logits = np.zeros(masks.shape, np.float32)
        logits.put(legal, scores)
        return logits, values

    def __reduce__(self) -> tuple[Any, ...]:
        return UniversalNetwork, (self._weights, self.encoding, self._reward, self.name, self.training)
