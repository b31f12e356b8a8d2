"""Valuing a seat's moves on deals that fit its view, with a network playing every seat."""

import numpy as np

from cross_env.agents.network import Network
from cross_env.engine import SKIP_FORCED, GameArray
from cross_env.util.arrays import Array

_SOLVER_MOVES = 3_000  # for an ending met while looking ahead; a harder one is left to the network


def hands_are_known(games: GameArray, rows: Array) -> Array:
    """Between two players, an empty boneyard leaves one place for every unseen tile."""
    return (games.next_draw[rows] == games.rules.tiles) & (games.rules.players == 2)


def after_moves(deals: GameArray, moves: Array) -> GameArray:
    """Each move made on each deal, the deals of one move together."""
    trials = deals.take(np.tile(deals.rows, len(moves)))
    trials.step_unchecked(trials.rows, moves.repeat(len(deals)), SKIP_FORCED)
    return trials


def play_ahead(network: Network, trials: GameArray, seat: int, decisions: int) -> Array:
    """The seat's expected `win` reward in each game.

    Play goes on to the seat's `decisions`-th choice from now, where the network's value stands in for the rest, or
    else to an ending that can be solved, or to the end of the hand.
    """
    values = np.full(len(trials), np.nan)
    remaining, tried = np.full(len(trials), decisions), np.zeros(len(trials), bool)
    while len(rows := np.flatnonzero(np.isnan(values) & (trials.over == 0))):
        known = rows[hands_are_known(trials, rows) & ~tried[rows]]
        if len(known):
            values[known], tried[known] = trials.solve(known, seat, _SOLVER_MOVES), True
            rows = rows[np.isnan(values[rows])]
        logits, estimates = network.evaluate_games(trials, rows)
        own = trials.turn[rows] == seat
        remaining[rows[own]] -= 1
        far_enough = own & (remaining[rows] <= 0) & network.values_wins & np.isfinite(estimates)
        values[rows[far_enough]] = estimates[far_enough].clip(-1, 1)
        trials.step_unchecked(rows[~far_enough], logits[~far_enough].argmax(axis=1), SKIP_FORCED)
    return np.where(np.isnan(values), trials.win_rewards(seat), values)
