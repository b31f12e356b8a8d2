"""Valuing a seat's moves on deals that fit its view, with a network playing every seat."""

import numpy as np

from cross_env.agents.network import NetworkAgent
from cross_env.engine import solver
from cross_env.tables import SKIP_FORCED, Array, Tables

_SOLVER_MOVES = 3_000  # for an ending met while looking ahead; a harder one is left to the network


def hands_are_known(tables: Tables, rows: Array) -> Array:
    """Between two players, an empty boneyard leaves one place for every unseen tile."""
    return (tables.states["next_draw"][rows] == tables.rules.tiles) & (tables.rules.players == 2)


def solve(tables: Tables, rows: Array, seat: int, budget: int) -> Array:
    """The seat's `win` reward under perfect play with open hands, or NaN where `budget` moves do not settle it."""
    results = np.empty(len(rows), np.int64)
    line, levels = (np.empty(tables.rules.max_moves + 1, dtype) for dtype in (tables.states.dtype, solver.LEVEL))
    solver.solve(tables.fields, tables.states, rows, budget, line, levels, results)
    return np.where(results == solver.UNSOLVED, np.nan, results * (-1 if seat % 2 else 1))


def after_moves(deals: Tables, moves: Array) -> Tables:
    """Each move made on each deal, the deals of one move together."""
    trials = deals.take(np.tile(deals.rows, len(moves)))
    trials.step_unchecked(trials.rows, moves.repeat(len(deals)), SKIP_FORCED)
    return trials


def play_ahead(network: NetworkAgent, trials: Tables, seat: int, decisions: int) -> Array:
    """The seat's expected `win` reward in each game.

    Play goes on to the seat's `decisions`-th choice from now, where the network's value stands in for the rest, or
    else to an ending that can be solved, or to the end of the hand.
    """
    values = np.full(len(trials), np.nan)
    remaining, tried = np.full(len(trials), decisions), np.zeros(len(trials), bool)
    while len(rows := np.flatnonzero(np.isnan(values) & (trials.states["over"] == 0))):
        known = rows[hands_are_known(trials, rows) & ~tried[rows]]
        if len(known):
            values[known], tried[known] = solve(trials, known, seat, _SOLVER_MOVES), True
            rows = rows[np.isnan(values[rows])]
        logits, estimates = network._judge(*trials.observe(network._encoding, rows))
        own = trials.seats(rows) == seat
        remaining[rows[own]] -= 1
        far_enough = own & (remaining[rows] <= 0) & network._values_wins & np.isfinite(estimates)
        values[rows[far_enough]] = estimates[far_enough].clip(-1, 1)
        trials.step_unchecked(rows[~far_enough], logits[~far_enough].argmax(axis=1), SKIP_FORCED)
    return np.where(np.isnan(values), _win_rewards(trials, seat), values)


def _win_rewards(tables: Tables, seat: int) -> Array:
    winners, rules = tables.states["winners"], tables.rules
    share = (winners >> seat & 1) * rules.players / np.bitwise_count(winners).clip(min=1)
    return (share - 1) / (rules.sides - 1)
