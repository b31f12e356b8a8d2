"""Playing from a policy network, whatever runs it."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np

from cross_env.agents.protocol import BuiltinAgent, refuse_open_hands
from cross_env.encodings import Encoding
from cross_env.tables import Array, Tables
from cross_env.variants import Rules

_ROWS_AT_ONCE = 512  # larger batches fall out of the CPU's cache


def can_play(trained: Rules, rules: Rules) -> bool:
    """An agent plays the rules that it was trained on. One trained on single hands can also play their match."""
    return rules == trained or (not trained.match and replace(rules, match=False, target=trained.target) == trained)


class NetworkAgent(BuiltinAgent):
    """Plays its best move or, given a `temperature`, samples from its policy."""

    _training: dict[str, Any]  # how it was trained

    def __init__(self, name: str, encoding: Encoding, seed: int | None = None, temperature: float = 0.0) -> None:
        super().__init__(name, seed)
        self._encoding, self._temperature = encoding, temperature

    @property
    def rules(self) -> Rules:
        return self._encoding.rules

    @property
    def observation(self) -> str:
        return self._encoding.name

    @property
    def _values_wins(self) -> bool:
        """Whether its values are known to estimate one hand's `win` reward."""
        config = self._training.get("config")
        trained_here = self._training.get("algorithm") == "ppo" and isinstance(config, dict)
        return trained_here and not self.rules.match and self._training["config"].get("reward") == "win"

    def act_batch(self, observations: Array, masks: Array) -> Array:
        """One action id for each row. A row whose mask is all zero gets 0."""
        observations, masks = np.asarray(observations, np.float32), np.asarray(masks, np.int8)
        sizes = self._encoding.size, self.rules.num_actions
        if (observations.shape, masks.shape) != tuple((*observations.shape[:1], size) for size in sizes):
            raise ValueError(
                f"{self.name} takes {self.observation!r} observations of {self.rules}, shaped (batch, {sizes[0]}) "
                f"with masks (batch, {sizes[1]}), not {observations.shape} and {masks.shape}"
            )
        if not np.isfinite(observations).all():
            raise ValueError("the observations hold a NaN or an infinite number")
        return self._pick(self._judge(observations, masks)[0])

    @abstractmethod
    def _predict(self, observations: Array, masks: Array) -> tuple[Array, Array | None]:
        """Logits (n, actions) and, if the network has them, values (n,)."""

    def _judge(self, observations: Array, masks: Array) -> tuple[Array, Array]:
        """Logits that are -inf for illegal moves, and values that are NaN if the network has none."""
        logits, values = np.empty(masks.shape, np.float32), np.empty(len(masks), np.float32)
        for start in range(0, len(masks), _ROWS_AT_ONCE):
            some = slice(start, start + _ROWS_AT_ONCE)
            logits[some], value = self._predict(observations[some], masks[some])
            values[some] = np.nan if value is None else value.reshape(-1)
        if not np.isfinite(logits[masks != 0]).all():
            raise ValueError(f"{self.name} is damaged: it scores a legal move as NaN or infinite")
        return np.where(masks != 0, logits, -np.inf), values

    def _pick(self, logits: Array) -> Array:
        if self._temperature:
            logits = logits + self._temperature * self._random.gumbel(size=logits.shape)
        return logits.argmax(axis=1)

    def _network(self, rules: Rules) -> "NetworkAgent":
        """The network that plays under `rules`."""
        return self

    def _check(self, rules: Rules) -> None:
        refuse_open_hands(self.name, self.observation)
        if not can_play(self.rules, rules):
            raise ValueError(f"{self.name} was trained on {self.rules}, so it cannot play {rules}")

    def _choose(self, tables: Tables, rows: Array) -> Array:
        return self._pick(self._judge(*tables.observe(self._encoding, rows))[0])
