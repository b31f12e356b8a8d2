"""The four baselines against a plain reading of their definitions, and against independently measured win rates."""

from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from support import PENALTY_GAMES, VARIANTS, halves, positions

import cross_env
from cross_env import Game, load_agent
from cross_env.api.loading import unchecked_player

GAMES = [{"variant": variant} for variant in VARIANTS] + [{"variant": "all_fives", "teams": True}, {"players": 3}]
GAMES += [{"variant": "all_fives", "spinner": False}, {"variant": "mexican_train", "first_turn": "chain"}]


def choices(rules, hands):
    """Positions with more than one legal move, from random play."""
    for seed in range(hands):
        yield from (game.copy() for game in positions(Game(**rules, seed=seed), seed) if len(game.legal_moves()) > 1)


def heuristic_score(game, move):
    a, b = halves(move)
    others = [halves(tile) for tile in game.hands[game.turn] if sorted(halves(tile)) != sorted((a, b))]
    hidden = [tile for seat, hand in enumerate(game.hands) if seat != game.turn for tile in hand]
    unseen = [halves(tile) for tile in hidden + game.boneyard]
    score = 3 * (a == b) + sum(b in tile for tile in others) + Fraction(a + b, 10)
    score += Fraction(sum(a in tile for tile in unseen) - sum(b in tile for tile in unseen), 2)
    if game.rules.variant == "all_fives":
        score += after(game, move).points[game.turn] - game.points[game.turn]
    return score


def greedy_score(game, move):
    return sum(halves(move))


def after(game, move):
    later = game.copy()
    later.play(move)
    return later


def best_moves(game, score):
    scores = {move: score(game, move) for move in game.legal_moves()}
    return {move for move in scores if scores[move] == max(scores.values())}


def moves_made(name, game, times):
    games = game._games.take([0] * times)
    return Counter(map(game.move_name, unchecked_player(name, seed=1).choose(games, games.rows)))


@pytest.mark.parametrize("rules", GAMES, ids=str)
@pytest.mark.parametrize(("name", "score"), [("greedy", greedy_score), ("heuristic", heuristic_score)])
def test_it_plays_exactly_the_moves_that_its_definition_puts_first(name, score, rules):
    checked = 0
    for game in choices(rules, hands=2 if rules.get("variant") in PENALTY_GAMES else 10):
        # The points of a hand's last tile cannot be told from its final score.
        if not any(after(game, move).over for move in game.legal_moves()):
            assert set(moves_made(name, game, 150)) == best_moves(game, score), game.record()
            checked += 1
    assert checked > 20


@pytest.mark.parametrize(
    ("name", "score"), [("random", lambda *_: 0), ("greedy", greedy_score), ("heuristic", heuristic_score)]
)
def test_ties_are_broken_evenly(name, score):
    game = next(game for game in choices({}, 500) if len(best_moves(game, score)) > 2)
    made = moves_made(name, game, 6000)
    assert made == pytest.approx(dict.fromkeys(best_moves(game, score), 6000 / len(made)), abs=150)


@pytest.mark.parametrize("rules", [{}, {"players": 3}, {"teams": True}], ids=str)
def test_search_takes_the_best_mean_reward_of_heuristic_play_outs(rules):
    heuristic, differed = load_agent("heuristic", seed=0), 0
    for game in list(choices(rules, 3))[::2]:
        view, rewards = game.view(), {}
        for move in view.legal_moves():
            trials = view._games.sample(view.seat, 7, 1000)
            total = trials.step(trials.rows, [game.action_id(move)] * 1000)[0].sum(axis=0)
            while len(rows := trials.unfinished()):
                total += trials.step(rows, unchecked_player(heuristic).choose(trials, rows))[0].sum(axis=0)
            rewards[move] = total[view.seat] / 1000
        searched, simple = (game.move_name(agent.act(view)) for agent in (load_agent("search:1000", 0), heuristic))
        assert rewards[searched] > max(rewards.values()) - 0.1
        differed += rewards[simple] < max(rewards.values()) - 0.1
    assert differed, "these positions would not tell search from the heuristic"


@pytest.mark.parametrize(
    "rules",
    [*GAMES, {"opening": "highest_double"}, {"variant": "block", "opening": "highest_tile", "hand_size": 4}],
    ids=str,
)
@pytest.mark.parametrize("name", ["random", "greedy", "heuristic", "search:2"])
def test_hidden_tiles_change_no_move(name, rules):
    # In a batch a baseline is handed whole games, so this is the path on which it could peek.
    for seed, game in enumerate(list(choices(rules, 3))[:25]):
        worlds = [game._games, game.view()._games, game.view().sample(0)._games, game.view().sample(1)._games]
        copies = [world.take([0] * 4) for world in worlds]
        made = [unchecked_player(name, seed=seed).choose(games, games.rows) for games in copies]
        assert (np.array(made) == made[0]).all(), game.record()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "opponent", "hands", "reference", "allowed"),
    [  # measured with another implementation; `allowed` is about three standard errors of the difference
        ("greedy", "random", 40_000, 0.501, 0.008),
        ("greedy", "heuristic", 40_000, 0.314, 0.008),
        ("heuristic", "random", 40_000, 0.692, 0.008),
        ("heuristic", "search:100", 800, 0.352, 0.045),
    ],
)
def test_win_rates_match_the_reference(agent, opponent, hands, reference, allowed):
    (result,) = cross_env.evaluate(agent, opponent, hands, seed=11)
    assert result.win_rate == pytest.approx(reference, abs=allowed)
