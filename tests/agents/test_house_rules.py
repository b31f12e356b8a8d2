"""The opponents play under house rules that change how a match is scored or ends, and their odds follow."""

import numpy as np
import pytest
from support import over, play_out, start

import cross_env

RULE_SETS = [
    {"variant": "block", "teams": True, "match": True, "opening": "highest_double", "opening_hands": "first"},
    {"variant": "block", "teams": True, "match": True, "winner_scores": "all"},
    {"variant": "all_fives", "match": True, "target": 100, "match_ends": "at_once"},
    {"variant": "muggins", "bonus": "down"},
    {"variant": "chicken_foot", "players": 2, "max_pip": 6, "match": True, "target": 40},
    {"variant": "dominican"},
    {"variant": "mexican_train", "players": 2, "max_pip": 6, "hand_size": 7, "after_double": "anywhere"},
]
JAMAICAN = {"variant": "jamaican", "match": True}


@pytest.mark.slow
@over(RULE_SETS)
def test_expert_beats_heuristic(options):
    (result,) = cross_env.evaluate("expert", "heuristic", hands=600, seed=1, **options)
    assert result.ci95[0] > result.even_share


@pytest.mark.slow
@over(RULE_SETS)
def test_master_plays_to_the_end(options):
    played = start(options | ({"target": 15} if options.get("match") else {}), seed=0)
    master = cross_env.load_agent("master:3", seed=0)
    while not played.over:
        played.play(master.act(played.view()))
    assert played.winners


def best_chance(deals=40, **position):
    return cross_env.advise(cross_env.View.from_moves(**position, match=True), deals=deals, seed=0)[0]


def test_a_tile_that_reaches_the_target_is_a_sure_win_only_if_the_match_ends_at_once():
    position = {"variant": "all_fives", "hand_size": 5, "hand": ["4-1", "6-6", "6-5", "3-3", "2-0"]}
    position |= {"totals": [195, 195], "hand_number": 4}
    assert best_chance(**position, match_ends="at_once")[:2] == ("4-1", 1)
    assert best_chance(**position).chance < 0.9


def test_points_past_an_exact_target_are_no_win():
    position = {"variant": "fives_and_threes", "hand": ["6-3", "3-0", "6-6", "5-5", "2-0", "4-0", "6-1"]}
    assert best_chance(**position, totals=[60, 60], hand_number=9)[:2] == ("3-0", 1)


def test_where_totals_reset_the_chances_are_those_of_the_hand():
    view = cross_env.Match("jamaican", seed=0).view()
    alone = cross_env.Game("jamaican", seed=0).view()
    (ours,), (theirs,) = (cross_env.advise(each, "heuristic", deals=200) for each in (view, alone))
    assert ours == theirs and abs(ours.chance - 0.5) > 0.02


def test_a_jamaican_match_of_hundreds_of_hands_is_saved_and_opened(tmp_path):
    match = next(match for seed in range(99) if len((match := play_out(start(JAMAICAN, seed), seed)).games) > 200)
    assert cross_env.load_record(match.save(tmp_path / "match.json")).totals == match.totals
    assert sorted(match.totals) == [0, 0, 6, 6]


def test_a_lead_is_worth_more_when_a_target_will_soon_end_a_penalty_match():
    position = {"variant": "chicken_foot", "players": 2, "hand_number": 1, "totals": [20, 60]}
    position |= {"hand": ["8-8", "8-1", "7-2", "6-3", "5-4", "4-0", "3-3", "2-1", "9-0"]}
    chances = [best_chance(200, **position, target=target).chance for target in (None, 100, 61)]
    assert (np.diff(chances) > 0.02).all()
