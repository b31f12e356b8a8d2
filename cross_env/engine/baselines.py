"""The baselines. Their definitions never change, so that results stay comparable."""

import numpy as np

from cross_env.engine.compiler.bits import count, wide
from cross_env.engine.compiler.jit import compiled, kernel
from cross_env.engine.compiler.memory import copy_game, on_stack
from cross_env.engine.moves import apply_move, end_for
from cross_env.engine.rng import random_below
from cross_env.engine.sampling import MATCHING, hide_from, sample_into, set_up_matching
from cross_env.engine.scoring import points_for_laying
from cross_env.engine.state import FIVES, STATE, TILES, Record, split_action
from cross_env.util.arrays import Array

STYLES = ("random", "greedy", "heuristic")
RANDOM, GREEDY, HEURISTIC = range(3)
_WHOLE_WIN = 840  # any number of seats can share it exactly, so equal moves stay equal


@compiled
def _heuristic_tenths(rules: Record, state: Record, plane: int, against: int, leaving: int) -> int:
    own_against, own_leaving = state.hands[state.turn, against], state.hands[state.turn, leaving]
    seen_against = count(own_against | state.table[against])
    seen_leaving = count(own_leaving | state.table[leaving])
    score = 30 * (against == leaving) + 10 * (count(own_leaving) - 1) + against + leaving
    score += 5 * (seen_leaving - seen_against)
    if rules.scoring == FIVES:
        end = end_for(rules, state, plane, against, leaving)
        score += 10 * points_for_laying(rules, state, end, against, leaving)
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
def _simple_move(rules: Record, state: Record, style: int, rng: Array, scores: Array) -> int:
    if state.legal_count > 1:
        for index in range(state.legal_count):
            plane, against, leaving = split_action(rules, wide(state.legal[index]))
            if style == HEURISTIC:
                scores[index] = _heuristic_tenths(rules, state, plane, against, leaving)
            else:
                scores[index] = against + leaving if style == GREEDY else 0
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
def choose_simply(rules: Array, states: Array, rows: Array, style: int, rngs: Array, actions: Array) -> None:
    """`rngs` has a row of its own for each listed game."""
    scores = on_stack(np.int64, TILES)
    for index in range(len(rows)):
        actions[index] = _simple_move(rules[0], states[rows[index]], style, rngs[index], scores)


@kernel
def choose_by_search(rules: Array, states: Array, rows: Array, deals: int, rngs: Array, actions: Array) -> None:
    games, matching = on_stack(STATE, 3), on_stack(MATCHING, 1)[0]
    view, sample, trial = games[0], games[1], games[2]
    scores, wins = on_stack(np.int64, TILES), on_stack(np.int64, TILES)
    for index in range(len(rows)):
        rng = rngs[index]
        copy_game(view, states[rows[index]])
        hide_from(rules[0], view, view.turn)
        set_up_matching(rules[0], view, view.turn, matching)
        for move in range(view.legal_count):
            wins[move] = 0
        for _ in range(deals if view.legal_count > 1 else 0):
            sample_into(rules[0], view, matching, rng, sample)
            for move in range(view.legal_count):
                copy_game(trial, sample)
                wins[move] += _play_out(rules[0], trial, wide(view.legal[move]), rng, scores)
        actions[index] = _best_move(view, wins, rng)
