"""What a search supposes of the other players: one policy that it knows, or several ideas that it doubts."""

from typing import NamedTuple, Protocol

import numpy as np

from cross_env.agents.network_player import NeuralPlayer
from cross_env.agents.player import Player
from cross_env.engine import GameArray
from cross_env.util.arrays import Array


class OpponentModel(Protocol):
    """Each seat follows one of its ideas for the whole hand."""

    priors: Array  # (ideas,)
    covers_partner: bool

    def chances(self, games: GameArray, rows: Array, actions: Array) -> Array:
        """(n, ideas): that the mover of each listed game makes that move."""


class KnownPolicy:
    priors, covers_partner = np.ones(1), False

    def __init__(self, player: Player) -> None:
        self._player = player

    def chances(self, games: GameArray, rows: Array, actions: Array) -> Array:
        if isinstance(player := self._player, NeuralPlayer):
            policy = player.policy_from(player.network(games.rules).evaluate_deduplicated(games, rows)[0])
        else:
            policy = player.policy(games, rows)
        return np.take_along_axis(policy, actions[:, None], axis=1)


class Idea(NamedTuple):
    """A way to play: by the softmax of a weighted sum of scores."""

    prior: float
    network: float = 0  # for its logits
    heuristic: float = 0  # for that baseline's scores, which are in tenths
    greedy: float = 0


_IDEAS = (
    Idea(0.15, network=8),  # its best moves
    Idea(0.25, network=1),
    Idea(0.15, network=0.6, heuristic=0.03),  # these three fit networks that have had less and less training
    Idea(0.20, network=0.3, heuristic=0.04),
    Idea(0.10, heuristic=0.06),
    Idea(0.07, heuristic=3),
    Idea(0.04, greedy=3),
    Idea(0.04),  # any move, so that counting is never ruled out
)
_LAPSES = 0.015  # the share of moves that follow no idea


class Strangers:
    """Players who may be like a network, more or less closely, or like a baseline."""

    priors, covers_partner = np.array(_IDEAS)[:, 0], True

    def __init__(self, player: NeuralPlayer) -> None:
        self._player = player

    def chances(self, games: GameArray, rows: Array, actions: Array) -> Array:
        logits = self._player.network(games.rules).evaluate_deduplicated(games, rows)[0]
        legal, counts = np.flatnonzero(logits > -np.inf), games.legal_count[rows].astype(np.int64)
        starts, made = counts.cumsum() - counts, legal.searchsorted(np.arange(len(rows)) * logits.shape[1] + actions)
        sources = logits, *(games.baseline_scores(rows, name) for name in Idea._fields[2:])
        scores = np.einsum("sm,is->mi", [source.take(legal) for source in sources], np.array(_IDEAS)[:, 1:])
        odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(counts, axis=0))
        return (1 - _LAPSES) * odds[made] / np.add.reduceat(odds, starts) + _LAPSES / counts[:, None]
