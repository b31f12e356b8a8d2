"""The two ways to spend a search's deals: evenly on the moves, or on finding the best.

Each takes a `view` from `seen_by`, of the seat to move, and a `player` for every seat whose policy is not known.
"""

from dataclasses import replace
from functools import partial
from operator import call

import numpy as np

from cross_env.agents.network_player import tied_for_best
from cross_env.agents.player import Player
from cross_env.engine import GameArray
from cross_env.search.lookahead import Lookahead, after_moves, hands_are_known
from cross_env.search.params import SearchParams
from cross_env.search.result import SearchResult
from cross_env.util.arrays import Array
from cross_env.util.threads import in_order, thread_count


def value_moves(
    view: GameArray,
    moves: Array,
    player: Player,
    params: SearchParams,
    rng: np.random.Generator,
    threads: int | None = 1,
) -> SearchResult:
    """Plays each of some legal moves out on the same likely deals."""
    # Each round has a player with random numbers of its own, so the threads change nothing.
    rounds = (
        partial(Lookahead(view, player, params, rng.spawn(1)[0]).chances, deals, moves)
        for deals in Lookahead(view, player, params, rng).rounds(len(moves))
    )
    played = in_order(call, rounds, thread_count(threads, player.thread_safe))
    outcomes = np.hstack(list(played))
    return SearchResult(int(moves[outcomes.mean(axis=1).argmax()]), moves, outcomes)


def best_move(
    view: GameArray,
    logits: Array,
    player: Player,
    params: SearchParams,
    rng: np.random.Generator,
    opponents: Player | None = None,
) -> SearchResult:
    """Successive elimination: values the likeliest moves in rounds, and drops those that are clearly behind."""
    logits = np.where(tied_for_best(logits), logits.max(), logits)
    moves, seat = np.argsort(-logits, kind="stable")[: len(view.legal(0))], int(view.turn[0])
    alive = np.arange(len(moves))  # places in `moves`, best first
    priors, known = params.prior_weight * logits[moves, None] / params.deals, hands_are_known(view, view.rows)[0]
    if len(moves) == 1 or _in_the_opening(view, params):
        return SearchResult(int(moves[0]), moves, np.empty((len(moves), 0)))
    if known and not view.rules.plays_for_totals:
        endings = after_moves(view.sample(seat, 0, 1), moves)
        rewards = np.nan_to_num(endings.solve(endings.rows, seat, params.root_solver_moves))
        if rewards.max() > 0:
            return SearchResult(int(moves[rewards.argmax()]), moves, (1 + rewards[:, None]) / 2)
        alive = alive[rewards == rewards.max()]  # the search looks among these for a trap
    if known and not opponents:
        params = replace(params, deals=1)  # there is no other

    alive = alive[logits[moves[alive]] >= logits[moves[alive[0]]] - params.widest_gap][: params.candidates]
    lookahead, outcomes = Lookahead(view, player, params, rng, opponents), np.empty((len(moves), 0))
    rounds = lookahead.rounds(len(alive))
    while len(alive) > 1 and (deals := next(rounds, None)):
        outcomes = np.hstack([outcomes, np.full((len(moves), len(deals)), np.nan)])
        outcomes[alive, -len(deals) :] = lookahead.chances(deals, moves[alive])
        scores = outcomes + priors
        alive = alive[np.argsort(-scores[alive].mean(axis=1), kind="stable")]
        gaps = scores[alive[0]] - scores[alive]
        alive = alive[gaps.mean(axis=1) <= params.clearly_behind * gaps.std(axis=1) / np.sqrt(gaps.shape[1])]
    return SearchResult(int(moves[alive[0]]), moves, outcomes)


def _in_the_opening(view: GameArray, params: SearchParams) -> bool:
    dealt = int(view.next_draw[0])
    laid, to_draw = dealt - int(view.hand_sizes.sum()), view.rules.tiles - view.rules.reserve - dealt
    return laid < params.opening_tiles and to_draw >= params.deep_boneyard
