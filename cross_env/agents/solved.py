"""Playing from a stored table of move probabilities, such as an equilibrium. docs/exploitability.md has the format."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from cross_env._version import __version__
from cross_env.agents.player import Player, sample_actions
from cross_env.engine import NONE, GameArray
from cross_env.rules.encodings import encoding_for
from cross_env.rules.variants import Rules, rules_from_dict
from cross_env.util.arrays import Array
from cross_env.util.files import check_version, parse_json
from cross_env.util.tensor_files import open_tensors

FORMAT, VERSION = "cross-dominoes-solution", 1
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HEADER_BYTES = 4096


def move_keys(keys: Array, codes: Array) -> Array:
    """uint64 hashes with one more number taken in."""
    return (keys + codes.astype(np.uint64) + np.uint64(1)) * _MULTIPLIER


def position_keys(games: GameArray, rows: Array) -> Array:
    """(n,) uint64: a hash of each mover's hand and of the public moves, with who made each."""
    encoding = encoding_for(games.rules, "basic")
    held = games.observe(encoding, rows)[0][:, encoding.slices["hand"]].astype(np.int64)
    keys = move_keys(np.zeros(len(rows), np.uint64), held @ (1 << np.arange(games.rules.tiles)))
    for actions, seats in zip(games.logged()[rows].T, games.logged("seat")[rows].T, strict=True):
        codes = actions + games.rules.num_actions * (seats != games.turn[rows])
        keys = np.where(actions == NONE, keys, move_keys(keys, codes))
    return keys


def solution_file(rules: Rules, keys: Array, probabilities: Array, about: Mapping[str, Any]) -> bytes:
    order = np.argsort(keys)
    if not np.diff(keys[order]).all():
        raise ValueError(f"two moves of {rules} have the same key, so its solution cannot be stored")
    tensors = {"keys": keys[order], "probabilities": probabilities[order].astype(np.float32)}
    metadata = {
        "format": FORMAT,
        "format_version": str(VERSION),
        "package_version": __version__,
        "rules": json.dumps(rules.to_dict()),
        "solving": json.dumps(about),
        "sha256": _checksum(*tensors.values()),
    }
    return safetensors.numpy.save(tensors, metadata)


def _checksum(keys: Array, probabilities: Array) -> str:
    return hashlib.sha256(keys.tobytes() + probabilities.tobytes()).hexdigest()


def is_solution(path: Path) -> bool:
    """It may have any name, so its header tells."""
    try:
        with path.open("rb") as file:
            return f'"{FORMAT}"'.encode() in file.read(_HEADER_BYTES)
    except (OSError, ValueError):
        return False


class SolvedPlayer(Player):
    """Samples its moves from a file that `solve` wrote."""

    rules: Rules
    states_policy = True

    def __init__(self, path: Path, seed: int | None) -> None:
        super().__init__(str(path), seed)
        try:
            with open_tensors(path, "numpy") as file:
                metadata = file.metadata() or {}
                check_version("file", metadata.get("format_version"), VERSION)
                self._keys, self._probabilities = file.get_tensor("keys"), file.get_tensor("probabilities")
            self.rules = rules_from_dict(parse_json(metadata.get("rules", ""), "metadata's 'rules'"))
            self.solving = parse_json(metadata.get("solving", ""), "metadata's 'solving'")
        except (safetensors.SafetensorError, TypeError) as error:
            raise ValueError(f"{path} is damaged: {error}") from None
        except ValueError as error:
            raise ValueError(f"{path} cannot be used as an agent: {error}") from None
        kinds = [(tensor.dtype, tensor.shape) for tensor in (self._keys, self._probabilities)]
        fitting = kinds == [(kind, (self._keys.size,)) for kind in (np.uint64, np.float32)]
        if not fitting or metadata.get("sha256") != _checksum(self._keys, self._probabilities):
            raise ValueError(f"{path} is damaged: its table does not match its checksum")

    def check(self, rules: Rules) -> None:
        if rules != self.rules:
            raise ValueError(f"{self.name} is a solution of {self.rules}, so it cannot play {rules}")

    def policy(self, games: GameArray, rows: Array) -> Array:
        table = games.observe(encoding_for(games.rules, "basic"), rows)[1].astype(float)
        places, actions = np.nonzero(table)
        keys = move_keys(position_keys(games, rows)[places], actions)
        first, past = (np.searchsorted(self._keys, keys, side) for side in ("left", "right"))
        stored = first < past  # where the choice cannot matter, it is not
        table[places[stored], actions[stored]] = self._probabilities[first[stored]]
        return table / table.sum(axis=1, keepdims=True)

    def choose(self, games: GameArray, rows: Array) -> Array:
        return sample_actions(self.policy(games, rows), self._rng)

    def needs_perfect_recall(self, rules: Rules) -> bool:
        return False
