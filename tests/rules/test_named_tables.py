"""The named tables and the house rules that they are made of, in the positions where readings could differ."""

import pytest
from support import TABLES, dealt, play_out

import cross_env
from cross_env.render.score_words import explain_move, explain_score

NAMES = ["You", "Ana", "Bo", "Cy"]


def played(game, moves):
    for move in moves.split():
        game.play(move)
    return game


def test_a_table_is_defaults_that_keywords_change_and_files_hold_its_rules():
    assert cross_env.Game("Puerto Rican").rules.to_dict() == {
        "variant": "block", "players": 4, "opening": "highest_double", "teams": True, "winner_scores": "all",
        "out_on_blank": 100, "out_on_both_ends": 100,
    }  # fmt: skip
    assert cross_env.Match("dominican", target=100, pass_bonus=30).record()["rules"].items() >= {
        ("variant", "block"), ("pass_bonus", 30), ("first_pass_bonus", 25), ("next_leader", "hand_winner"),
    }  # fmt: skip
    assert cross_env.Game("muggins", spinner=True).rules == cross_env.Game("all_fives").rules
    assert cross_env.Match("jamaican", 3, teams=False, team_block="sum").rules.match_resets
    sizes = [cross_env.Game("fives_and_threes", **seats).hand_sizes for seats in ({}, {"players": 3}, {"teams": True})]
    assert sizes == [[7] * 2, [5] * 3, [7] * 4]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"variant": "cuban", "teams": False}, r"only with teams \(cuban has team_block=lightest_hand\)"),
        ({"variant": "cross", "pass_bonus": 25}, "only block and draw"),
        ({"variant": "all_fives", "out_on_double": 25}, "only block and draw"),
        ({"variant": "block", "out_on_blank": 501}, "500"),
        ({"variant": "cross", "teams": True, "team_block": "blocker_and_next"}, "only block and draw"),
        ({"variant": "cross", "next_leader": "hand_winner"}, "only block and draw"),
        ({"variant": "chicken_foot", "tied_block": "opener"}, "no difference"),
        ({"variant": "block", "count": "fives_and_threes"}, "only all_fives"),
        ({"variant": "all_fives", "match_ends": "exact"}, "needs bonus=one"),
        ({"variant": "block", "match_resets": True}, "winner_scores=one"),
        ({"variant": "block", "winner_scores": "one", "match_resets": True}, "target of at most 12"),
        ({"variant": "mexican_train", "after_double": "anywhere", "first_turn": "chain"}, "does not go with"),
    ],
)
def test_rules_that_make_no_sense_are_refused_with_the_reason(options, reason):
    with pytest.raises(ValueError, match=reason):
        cross_env.Match(**options)


def test_each_point_of_a_hand_is_explained():
    bonuses = {"pass_bonus": 25, "first_pass_bonus": 10, "out_on_both_ends": 30, "out_on_double": 40}
    game = played(dealt("block", "6-5 5-4 6-4", "1-1 2-1 1-0", **bonuses), "6-5 pass 5-4 pass 6-4")
    scene = game._scene()
    assert game.points == [106, 0]
    assert [explain_move(scene, NAMES, number) for number in range(4)] == [
        "", " on the first tile. You score 20 points", " for 25 points, since everyone else passed", "",
    ]  # fmt: skip
    assert explain_score(scene, NAMES[:2]) == [
        "You go out.",
        "Ana holds 6 pips.",
        "You score 6 points.",
        "You score 30 for going out on a mixed tile whose two numbers are the two ends.",
        "You score 20 for a mixed first tile on which the next player passed.",
        "You score 25 for making everyone else pass.",
        "You score 25 for making everyone else pass.",
        "You end with 6 + 30 + 20 + 25 + 25 = 106 points.",
    ]


@pytest.mark.parametrize("table", TABLES)
def test_the_explanation_comes_to_every_sides_points(table):
    for seed in range(3):
        for game in play_out(cross_env.Match(table, seed=seed, target=2 if table == "jamaican" else None), seed).games:
            scene = game._scene()
            text = " ".join(explain_score(scene, NAMES[: game.players]))
            if game.rules.count:
                said = [explain_move(scene, NAMES, number).split() for number in range(len(game.history))]
                assert sum(int(why[1]) for why in said if why and why[1] != "nothing,") + scene.bonus == sum(
                    game.points
                )
            else:
                assert all(f" {points} " in text for points in game.points if points), text


def test_a_seat_that_passed_itself_is_not_paid_for_the_passes():
    game = dealt("draw", "6-6 1-0", "2-1 3-1", draws="2-0 3-0 4-0 6-1", draw="one", pass_bonus=25)
    assert played(game, "6-6 draw pass draw pass draw pass draw 6-1").points == [0, 0]


def test_a_first_tile_has_no_two_ends_to_go_out_on():
    assert played(dealt("block", "3-3", "0-0", out_on_double=1, out_on_both_with_double=3), "3-3").points == [1, 0]


def test_a_debt_lapses_when_the_last_tile_of_its_number_goes_on_another_train():
    hands = "4-2 2-0 3-1 2-2 2-1 0-0", "4-0 3-2 4-1 3-0 3-3 1-0"
    game = dealt("mexican_train", *hands, max_pip=4, after_double="anywhere")
    played(game, "4-2@0 4-0@m 0-2@m 2-3@m 3-1@m 4-1@1 2-2@0")
    assert game.legal_moves() == ["2-1@0", "1-2@m"]
    assert played(game, "1-2@m").legal_moves() == ["1-0@1"]


def test_totals_that_were_reset_stay_out_of_the_hand_that_reset_them():
    match = play_out(cross_env.Match("jamaican", seed=1, target=3), 1)
    reset = next(game for game in match.games if any(game.points) and not any(game.view().totals))
    position = reset.view().to_dict()
    assert any(position["totals"]) and cross_env.View.from_moves(**position).totals == [0] * 4
    assert explain_score(reset._scene(), NAMES)[-1] == "Every side has now scored, so all totals return to 0."
    with pytest.raises(ValueError, match="return to 0"):
        cross_env.View.from_moves(**position | {"totals": [1, 2, 1, 2]})
