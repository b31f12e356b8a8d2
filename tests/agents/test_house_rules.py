"""The opponents play under house rules that change how a match is scored or ends, and their odds follow."""

import numpy as np
from support import over, start

import cross_env

RULE_SETS = [
    {"variant": "block", "teams": True, "match": True, "opening": "highest_double", "opening_hands": "first"},
    {"variant": "block", "teams": True, "match": True, "winner_scores": "all"},
    {"variant": "all_fives", "match": True, "target": 100, "match_ends": "at_once"},
    {"variant": "muggins", "bonus": "down"},
    {"variant": "chicken_foot", "players": 2, "max_pip": 6, "match": True, "target": 40},
]


@over(RULE_SETS)
def test_expert_beats_heuristic(options):
    (result,) = cross_env.evaluate("expert", "heuristic", hands=600, seed=1, **options)
    assert result.ci95[0] > result.even_share


@over(RULE_SETS)
def test_master_plays_to_the_end(options):
    played = start(options | ({"target": 15} if options.get("match") else {}), seed=0)
    master = cross_env.load_agent("master:3", seed=0)
    while not played.over:
        played.play(master.act(played.view()))
    assert played.winners


def best_chance(**position):
    return cross_env.advise(cross_env.View.from_moves(**position, match=True), deals=40, seed=0)[0]


def test_a_tile_that_reaches_the_target_is_a_sure_win_only_if_the_match_ends_at_once():
    position = {"variant": "all_fives", "hand_size": 5, "hand": ["4-1", "6-6", "6-5", "3-3", "2-0"]}
    position |= {"totals": [195, 195], "hand_number": 4}
    assert best_chance(**position, match_ends="at_once")[:2] == ("4-1", 1)
    assert best_chance(**position).chance < 0.9


def test_a_lead_is_worth_more_when_a_target_will_soon_end_a_penalty_match():
    position = {"variant": "chicken_foot", "players": 2, "hand_number": 1, "totals": [20, 60]}
    position |= {"hand": ["8-8", "8-1", "7-2", "6-3", "5-4", "4-0", "3-3", "2-1", "9-0"]}
    chances = [best_chance(**position, target=target).chance for target in (None, 100, 61)]
    assert (np.diff(chances) > 0.02).all()
