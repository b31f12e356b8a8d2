"""The baselines. Their definitions never change, so that results stay comparable."""

import numpy as np

from cross_env.engine.compiler.bits import count, wide
from cross_env.engine.compiler.jit import compiled, kernel
from cross_env.engine.compiler.memory import copy_game, on_stack
from cross_env.engine.moves import apply_move, end_for
from cross_env.engine.rng import random_below
from cross_env.engine.sampling import UNIFORM, hide_from, sample_into, set_up_matching
from cross_env.engine.scoring import points_for_laying
from cross_env.engine.state import STATE, TILES, Record, split_action
from cross_env.util.arrays import Array

POLICIES = ("random", "greedy", "heuristic")
RANDOM, GREEDY, HEURISTIC = range(3)
_WHOLE_WIN = 840  # any number of seats can share it exactly, so equal moves stay equal
_PLAYOUTS_A_CALL = 10_000  # compiled code cannot be interrupted, so a search returns this often

# How far a search has come: the place in its list of games, and that game's deals and wins by move.
SEARCH = np.dtype([("place", np.int64), ("deals", np.int64), ("wins", np.int64, (TILES,))])


@compiled
def _heuristic_tenths(rules: Record, state: Record, plane: int, against: int, leaving: int) -> int:
    own_against, own_leaving = state.hands[state.turn, against], state.hands[state.turn, leaving]
    seen_against = count(own_against | state.table[against])
    seen_leaving = count(own_leaving | state.table[leaving])
    score = 30 * (against == leaving) + 10 * (count(own_leaving) - 1) + against + leaving
    score += 5 * (seen_leaving - seen_against)
    if rules.counts:
        end = end_for(rules, state, plane, against, leaving)
        score += 10 * rules.point_worth * points_for_laying(rules, state, end, against, leaving)
    return score


@compiled
def _best_move(state: Record, scores: Array, rng: Array) -> int:
    """The legal move with the highest score, ties broken at random."""
    chosen, level = 0, 1
    for index in range(1, state.legal_count):
        if scores[index] > scores[chosen]:
            chosen, level = index, 1
        elif scores[index] == scores[chosen]:
            level += 1
            if random_below(rng, level) == 0:
                chosen = index
    return wide(state.legal[chosen])


@compiled
def _score_moves(rules: Record, state: Record, policy: int, scores: Array) -> None:
    for index in range(state.legal_count):
        plane, against, leaving = split_action(rules, wide(state.legal[index]))
        if policy == HEURISTIC:
            scores[index] = _heuristic_tenths(rules, state, plane, against, leaving)
        else:
            scores[index] = against + leaving if policy == GREEDY else 0


@compiled
def _simple_move(rules: Record, state: Record, policy: int, rng: Array, scores: Array) -> int:
    if state.legal_count > 1:
        _score_moves(rules, state, policy, scores)
    return _best_move(state, scores, rng)


@compiled
def _play_out(rules: Record, state: Record, action: int, rng: Array, scores: Array) -> int:
    """The mover's share of the hand after `action`, with the heuristic in every seat."""
    seat = state.turn
    while True:
        apply_move(rules, state, action)
        if state.over:
            return (state.winners >> seat & 1) * _WHOLE_WIN // count(state.winners)
        action = _simple_move(rules, state, HEURISTIC, rng, scores)


@kernel
def choose_simply(rules: Array, states: Array, rows: Array, policy: int, rngs: Array, actions: Array) -> None:
    """`rngs` has a row of its own for each listed game."""
    scores = on_stack(np.int64, TILES)
    for index in range(len(rows)):
        actions[index] = _simple_move(rules[0], states[rows[index]], policy, rngs[index], scores)


@kernel
def score_simply(rules: Array, states: Array, rows: Array, policy: int, by_action: Array) -> None:
    """Write the scores of the legal moves, among whose highest `choose_simply` picks."""
    scores = on_stack(np.int64, TILES)
    for index in range(len(rows)):
        state = states[rows[index]]
        scores[0] = 0
        if state.legal_count > 1:
            _score_moves(rules[0], state, policy, scores)
        for move in range(state.legal_count):
            by_action[index, state.legal[move]] = scores[move]


@kernel
def choose_by_search(
    rules: Array, states: Array, rows: Array, deals: int, rngs: Array, actions: Array, searches: Array, matchings: Array
) -> bool:
    """Go on from where `searches[0]` and `matchings[0]` stand, for a short while. Returns whether all is done."""
    games, scores = on_stack(STATE, 3), on_stack(np.int64, TILES)
    view, sample, trial = games[0], games[1], games[2]
    search, matching, playouts = searches[0], matchings[0], 0
    while search.place < len(rows):
        rng = rngs[search.place]
        copy_game(view, states[rows[search.place]])
        hide_from(rules[0], view, view.turn)
        if search.deals == 0:
            set_up_matching(rules[0], view, view.turn, matching)
            for move in range(view.legal_count):
                search.wins[move] = 0
        while view.legal_count > 1 and search.deals < deals:
            if playouts >= _PLAYOUTS_A_CALL:
                return False
            sample_into(rules[0], view, matching, rng, UNIFORM, sample)
            for move in range(view.legal_count):
                copy_game(trial, sample)
                search.wins[move] += _play_out(rules[0], trial, wide(view.legal[move]), rng, scores)
            search.deals += 1
            playouts += view.legal_count
        actions[search.place] = _best_move(view, search.wins, rng)
        search.place += 1
        search.deals = 0
    return True
