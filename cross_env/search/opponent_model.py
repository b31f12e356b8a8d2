"""What a search supposes of the other players: one policy that it knows, or several ideas that it doubts."""

from typing import NamedTuple, Protocol

import numpy as np

from cross_env.agents.network_player import NeuralPlayer
from cross_env.agents.player import Player
from cross_env.engine import GameArray
from cross_env.util.arrays import Array


def actions_and_values(player: Player, games: GameArray, rows: Array) -> tuple[Array, Array]:
    """In deals that were sampled from a few views. The values are NaN unless it has a network."""
    if not isinstance(player, NeuralPlayer):
        return player.choose(games, rows), np.full(len(rows), np.nan)
    logits, values = player.network(games.rules).evaluate_deduplicated(games, rows)
    return player.actions_from(logits), values


class OpponentModel(Protocol):
    """Each seat follows one of its ideas for the whole hand."""

    priors: Array  # (ideas,)
    covers_partner: bool

    def chances(self, games: GameArray, rows: Array, actions: Array) -> Array:
        """(n, ideas): that the mover of each listed game makes that move."""

    def choose(self, games: GameArray, rows: Array, ideas: Array, noise: Array) -> Array:
        """A move of each listed game by its idea. `noise` is (n, actions), from the Gumbel distribution."""


def speaks_for(model: OpponentModel, places: Array, sides: int) -> Array:
    """True for the seats that the model covers, by their places after the searching one."""
    return places != 0 if model.covers_partner else places % sides != 0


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

    def choose(self, games: GameArray, rows: Array, ideas: Array, noise: Array) -> Array:
        return actions_and_values(self._player, games, rows)[0]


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
        (legal, scores), counts = self._scores(games, rows), games.legal_count[rows].astype(np.int64)
        starts = counts.cumsum() - counts
        made = legal.searchsorted(np.arange(len(rows)) * games.rules.num_actions + actions)
        odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(counts, axis=0))
        return (1 - _LAPSES) * odds[made] / np.add.reduceat(odds, starts) + _LAPSES / counts[:, None]

    def choose(self, games: GameArray, rows: Array, ideas: Array, noise: Array) -> Array:
        (legal, scores), noisy = self._scores(games, rows), np.full(noise.shape, -np.inf)
        noisy.put(legal, scores[np.arange(len(legal)), ideas[legal // noise.shape[1]]] + noise.take(legal))
        return noisy.argmax(axis=1)

    def _scores(self, games: GameArray, rows: Array) -> tuple[Array, Array]:
        """The flat places of the legal moves in (n, actions), and their scores (moves, ideas)."""
        logits = self._player.network(games.rules).evaluate_deduplicated(games, rows)[0]
        legal = np.flatnonzero(logits > -np.inf)
        sources = logits, *(games.baseline_scores(rows, name) for name in Idea._fields[2:])
        return legal, np.einsum("sm,is->mi", [source.take(legal) for source in sources], np.array(_IDEAS)[:, 1:])
