"""What a search gains over its own network, from as few as half the hands that a match between them would need.

The gain is the sum of the advantages of the search's moves, and those are 0 wherever the two agree. Where they do
not, the network plays both moves out against the same opponent, on the true hands, with the boneyard shuffled.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from tqdm import trange

from cross_env.agents.player import Player
from cross_env.api.loading import resolve_player
from cross_env.engine import SKIP_FORCED, GameArray
from cross_env.rules.variants import make_rules
from cross_env.search.lookahead import after_moves
from cross_env.util.arrays import Array
from cross_env.util.seeds import derive_seeds, generator

_HANDS_AT_ONCE, _PLAYOUTS = 120, 24


@dataclass(frozen=True)
class Gain:
    gain: float  # in the share of hands won
    ci95: tuple[float, float]

    def __str__(self) -> str:
        mark = "**" if self.ci95[0] > 0 else "*" if self.ci95[1] < 0 else ""
        return f"{mark}{100 * self.gain:.1f}{mark} ({100 * self.ci95[0]:.1f} to {100 * self.ci95[1]:.1f})"


def _choices(games: GameArray, rows: Array, sides: Array, ours: Player, theirs: Player) -> tuple[Array, Array]:
    """Each mover's action, and whether it is on our side."""
    actions, own = np.empty(len(rows), np.int64), games.turn[rows] % games.rules.sides == sides[rows]
    actions[own], actions[~own] = ours.choose(games, rows[own]), theirs.choose(games, rows[~own])
    return actions, own


def _advantage(
    games: GameArray, row: int, moves: Array, network: Player, opponent: Player, rng: np.random.Generator
) -> float:
    """Of the first of two moves."""
    deals, side = games.take([row] * _PLAYOUTS), int(games.turn[row]) % games.rules.sides
    for deal in range(_PLAYOUTS):
        deals.reorder_boneyard(deal, rng.permutation(deals.boneyard(deal)).tolist())
    trials = after_moves(deals, np.tile(deals.rows, 2), moves.repeat(_PLAYOUTS))
    while len(rows := trials.unfinished()):
        actions, _ = _choices(trials, rows, np.full(len(trials), side), network, opponent)
        trials.step_unchecked(rows, actions, SKIP_FORCED)
    first, second = trials.win_rewards(side).reshape(2, -1).mean(axis=1)
    return (first - second) * (1 - 1 / games.rules.sides)


def search_gain(master: str, against: str, hands: int, seed: int, progress: bool = False, **game: Any) -> Gain:
    """Over `expert`, in single hands. Each is a new deal, and `master` takes the sides in turn."""
    rules, rng = make_rules(**game), generator("agent", seed)
    searcher, network, opponent = (resolve_player(name, rules, seed) for name in (master, "expert", against))
    gains, deals = np.zeros(hands), derive_seeds("deals", seed, hands)
    for first in trange(0, hands, _HANDS_AT_ONCE, disable=not progress, leave=False):
        games = GameArray(rules, min(_HANDS_AT_ONCE, hands - first))
        games.start(games.rows, deals[first : first + len(games)], SKIP_FORCED)
        while len(rows := games.unfinished()):
            actions, own = _choices(games, rows, games.rows % rules.sides, searcher, opponent)
            for row, *moves in zip(rows[own], actions[own], network.choose(games, rows[own]), strict=True):
                if moves[0] != moves[1]:
                    gains[first + row] += _advantage(games, row, np.array(moves), network, opponent, rng)
            games.step_unchecked(rows, actions, SKIP_FORCED)
    gain, error = float(gains.mean()), float(1.96 * gains.std(ddof=1) / hands**0.5)
    return Gain(gain, (gain - error, gain + error))
