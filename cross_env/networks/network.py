"""A policy network, whatever runs it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np

from cross_env.engine import GameArray
from cross_env.rules.encodings import Encoding, encoding_for
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array

_NUMBERS_AT_ONCE = 2**16  # of observations; more fall out of the CPU's cache, and fill the memory at large tables


def rewards_in_mix(config: Any) -> set[str]:
    """What a run on a mix of rules learnt to play for. It is empty for any other run."""
    try:
        return {reward for draw in config["mix"]["draws"] for reward in draw.get("reward", [config.get("reward")])}
    except (KeyError, TypeError, AttributeError):  # a file's metadata may hold anything
        return set()


class Network(ABC):
    """A function from observations to move logits and values. It has no state, so threads can share it."""

    has_reader = False  # it has a `belief` of its own

    def __init__(self, name: str, encoding: Encoding, training: Mapping[str, Any]) -> None:
        self.name, self.encoding, self.rules, self.training = name, encoding, encoding.rules, dict(training)
        config = training.get("config") if training.get("algorithm") == "ppo" else None
        config = config if isinstance(config, dict) else {}
        # The kind of reward that its values estimate, if that is known.
        self.reward = None if config.get("shaping") else training.get("reward", config.get("reward"))
        self.from_mix = bool(rewards := rewards_in_mix(config))
        self._plays_matches_otherwise = "match" in rewards and training.get("reward") == "win"

    def check(self, rules: Rules) -> None:
        """It plays the rules that it was trained on. One trained on single hands alone can also play their match."""
        if self.rules not in (rules, rules.of_hand(0)):
            raise ValueError(f"{self.name} was trained on {self.rules}, so it cannot play {rules}")
        if self.rules != rules and self._plays_matches_otherwise:
            raise ValueError(
                f"{self.name} was exported for single hands, and its weights play a match in another way; "
                "export them again with --match"
            )

    @abstractmethod
    def predict(self, observations: Array, masks: Array) -> tuple[Array, Array | None]:
        """Raw logits (n, actions) and, if the network has them, values (n,)."""

    def export(self) -> bytes:
        """As an ONNX file, which `to_onnx` checks and makes fit to share."""
        raise ValueError(f"{self.name} cannot be exported")

    def evaluate(self, observations: Array, masks: Array) -> tuple[Array, Array]:
        """Logits that are -inf for illegal moves, and values that are NaN if the network has none."""
        logits, values = np.empty(masks.shape, np.float32), np.empty(len(masks), np.float32)
        at_once = max(_NUMBERS_AT_ONCE // encoding_for(self.rules, "belief").size, 16)
        for start in range(0, len(masks), at_once):
            some = slice(start, start + at_once)
            logits[some], value = self.predict(observations[some], masks[some])
            values[some] = np.nan if value is None else value.reshape(-1)
        if not np.isfinite(logits[masks != 0]).all():
            raise ValueError(f"{self.name} is damaged: it scores a legal move as NaN or infinite")
        return np.where(masks != 0, logits, -np.inf), values

    def belief(self, games: GameArray, seats: Array) -> Array:
        """(size, other seats, tiles): the chance of each tile in each hand, to each seat. By default it counts."""
        if not self.has_reader:
            return games.tiles_in("held", seats)
        chances = self._read(*games.observe(self.encoding, games.rows, seats.copy()))
        if not np.isfinite(chances).all():
            raise ValueError(f"{self.name} is damaged: its belief is NaN or infinite")
        return chances.reshape(len(games), -1, self.rules.tiles)

    def _read(self, observations: Array, masks: Array) -> Array:
        """For one that `has_reader`: its belief, laid out as `held` is."""
        raise NotImplementedError

    def on_encoding(self, name: str) -> "Network":
        """The same network, taking these observations."""
        if encoding_for(self.rules, name).name != self.encoding.name:
            raise ValueError(f"{self.name} reads {self.encoding.name!r} observations, not {name!r}")
        return self

    def evaluate_games(self, games: GameArray, rows: Array) -> tuple[Array, Array]:
        """`evaluate` for the mover of each listed game."""
        return self.evaluate(*games.observe(self.encoding, rows))

    def evaluate_deduplicated(self, games: GameArray, rows: Array) -> tuple[Array, Array]:
        """`evaluate_games`, quicker where many movers see the same, as they do in deals sampled from one view."""
        observations, masks = games.observe(self.encoding, rows)
        whole_rows = observations.view(np.dtype((np.void, observations.itemsize * self.encoding.size)))[:, 0]
        order = whole_rows.argsort(kind="stable")  # `np.unique` would copy these long rows several times
        ranks, places = np.unique(whole_rows.searchsorted(whole_rows, sorter=order), return_inverse=True)
        distinct = order[ranks]
        logits, values = self.evaluate(observations[distinct], masks[distinct])
        return logits[places], values[places]
