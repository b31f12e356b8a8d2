"""What each legal move is worth, judged from one seat's view."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cross_env.agents.player import Player, refuse_memory
from cross_env.evaluation.intervals import mean_and_error
from cross_env.game.game import View
from cross_env.search import advice_params, value_moves
from cross_env.util.arrays import Array
from cross_env.util.checks import seed_or_random
from cross_env.util.seeds import generator

MAX_DEALS = 10**6


class MoveChance(NamedTuple):
    """What one legal move is worth to the mover."""

    move: str
    chance: float  # the side's expected share of this hand's win, or in a match of the match's
    error: float  # chance ± error covers the 95% interval


def move_chances(view: View, agent: Player, deals: int, seed: int | None, threads: int | None = 1) -> list[MoveChance]:
    """Every legal move, best first, played out on the same likely deals with `agent` in every seat."""
    moves = view.legal_moves()
    shares = play_moves_out(view, moves, agent, deals, seed, threads)
    chances = [MoveChance(move, *mean_and_error(row)) for move, row in zip(moves, shares, strict=True)]
    return sorted(chances, key=lambda chance: -chance.chance)


def play_moves_out(
    view: View, moves: Sequence[str], agent: Player, deals: int, seed: int | None, threads: int | None = 1
) -> Array:
    """The side's share of the win after each of some legal moves, shaped (moves, deals)."""
    refuse_memory(agent, "a search plays on from the middle of many deals")
    actions = np.array([view.action_id(move) for move in moves])
    rng = generator("analysis", seed_or_random(seed))
    return value_moves(view._games, actions, agent, advice_params(view.rules, deals), rng, threads).outcomes
