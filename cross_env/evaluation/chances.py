"""What each legal move is worth, judged from one seat's view."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cross_env.agents.protocol import Agent, check_fit
from cross_env.checks import seed_or_random, whole_number
from cross_env.evaluation.intervals import mean_and_error
from cross_env.evaluation.playouts import finish_hands
from cross_env.evaluation.workers import forked
from cross_env.game import View
from cross_env.tables import SKIP_FORCED, Array, streams

MAX_DEALS = 10**6
_DEALS_AT_ONCE = 1024


class MoveChance(NamedTuple):
    move: str
    chance: float  # the side's expected share of this hand's win
    error: float  # chance ± error covers the 95% interval


def move_chances(view: View, agent: Agent, deals: int, seed: int | None) -> list[MoveChance]:
    """Every legal move, best first, played out on the same sampled deals with `agent` in every seat."""
    moves = view.legal_moves()
    if not moves:
        raise ValueError("the hand is over" if view.over else f"it is not the turn of seat {view.seat}")
    shares = play_moves_out(view, moves, agent, deals, seed)
    chances = [MoveChance(move, *mean_and_error(row)) for move, row in zip(moves, shares, strict=True)]
    return sorted(chances, key=lambda chance: -chance.chance)


def play_moves_out(view: View, moves: Sequence[str], agent: Agent, deals: int, seed: int | None) -> Array:
    """The side's share of the win after each of some legal moves, shaped (moves, deals)."""
    deals = whole_number("deals", deals, 1, MAX_DEALS)
    check_fit(agent, view.rules)
    actions, shares = np.array([view.action_id(move) for move in moves]), np.empty((len(moves), deals))
    starts = range(0, deals, _DEALS_AT_ONCE)
    for start, piece_seed in zip(starts, streams("analysis", seed_or_random(seed), len(starts)).tolist(), strict=True):
        samples = view._tables.sample(view.seat, piece_seed, min(_DEALS_AT_ONCE, deals - start))
        trials = samples.take(np.tile(samples.rows, len(moves)))
        trials.step(trials.rows, actions.repeat(len(samples)), SKIP_FORCED)
        won = finish_hands(trials, forked(agent, piece_seed), view.seat % view.rules.sides)
        shares[:, start : start + len(samples)] = won.reshape(len(moves), -1)
    return shares
