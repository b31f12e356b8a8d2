"""Positions worked out from the rules, for the cases that players argue over."""

import pytest
from support import dealt, outcome, play_out, whole_set

import cross_env


def after(game, moves=""):
    """Play the moves, exactly as spelt; return the seat to move and its choices."""
    for move in moves.split():
        assert move in game.legal_moves()
        game.play(move)
    return game.turn, " ".join(sorted(game.legal_moves()))


def test_a_leader_with_no_double_draws_until_one_comes():
    game = dealt("cross", "6-5 4-3", "2-2 1-0", draws="5-1 3-3")
    assert after(game) == (0, "draw")
    assert after(game, "draw") == (0, "draw")
    assert after(game, "draw") == (0, "3-3")


def test_after_the_leader_passes_the_next_seat_may_open():
    game = dealt("cross", "6-5 4-3", "2-2 1-1", draws="5-1", draw="one")
    assert after(game, "draw") == (0, "pass")
    assert after(game, "pass") == (1, "1-1 2-2")


def test_a_hand_is_never_blocked_before_its_first_move():
    game = dealt("cross", "6-5 4-3", "2-1 1-0", draw="none")
    assert after(game) == (0, "pass")
    game.play("pass")
    assert outcome(game) == (True, True, [1], [0, 14])


def test_the_hub_takes_four_tiles_before_any_arm_grows():
    game = dealt("cross", "6-6 6-2 6-4 1-1 2-0", "6-1 6-3 2-1 6-5 0-0")
    assert after(game, "6-6 6-1 6-2") == (1, "6-3 6-5")
    assert after(game, "6-3 6-4") == (1, "1-2 2-1")


def test_a_tied_block_has_two_winners_and_no_points():
    game = dealt("block", "6-6 4-1", "3-0 2-0")
    game.play("6-6")
    assert outcome(game) == (True, True, [0, 1], [0, 0])


def test_the_lightest_hand_at_a_block_scores_the_others_less_its_own():
    game = dealt("block", "6-6 4-1", "3-0 1-0", "5-5 2-2")
    game.play("6-6")
    assert outcome(game) == (True, True, [1], [0, 5 + 14 - 4, 0])


def test_going_out_beats_a_hand_with_no_pips():
    game = dealt("block", "6-6", "0-0")
    game.play("6-6")
    assert outcome(game) == (True, False, [0], [0, 0])


def test_the_holder_of_the_hub_leads_it():
    assert after(dealt("sebastopol", "5-5 1-0", "6-6 4-4")) == (1, "6-6")
    assert after(dealt("sebastopol", "5-5 4-4", "6-6 1-0", hub=4)) == (0, "4-4")


def test_a_missing_hub_is_drawn_for_one_tile_at_a_time():
    game = dealt("sebastopol", "5-5 1-0", "4-4 2-0", draws="3-0 4-0 6-6")
    assert after(game, "draw") == (0, "pass")
    assert after(game, "pass draw pass draw") == (0, "6-6")


def test_without_draws_a_missing_hub_falls_to_the_highest_double_dealt():
    assert after(dealt("sebastopol", "3-3 1-0", "4-4 2-2", draw="none")) == (1, "4-4")


def test_a_hub_stuck_in_the_reserve_blocks_an_empty_table():
    game = dealt("sebastopol", "0-0 1-0 1-1", "2-0 2-1 2-2", draws="3-0 3-1 3-2 3-3", max_pip=3, reserve=1)
    after(game, "draw pass draw pass draw")
    assert outcome(game) == (True, True, [0], [13 - 11, 0])
    assert game.boneyard == ["3-3"]


def test_the_highest_double_must_lead_and_a_deal_needs_one():
    assert after(dealt("draw", "2-2 6-5", "1-1 3-3", opening="highest_double")) == (1, "3-3")
    with pytest.raises(ValueError, match="no hand in the deal holds a double"):
        dealt("draw", "2-1 6-5", "1-0 3-2", opening="highest_double")


FULL_HUB = "6-6 6-1 6-2 6-3 6-4"


def test_the_first_double_on_an_arm_is_a_second_hub_and_later_ones_are_ordinary():
    game = dealt("double_cross", "6-6 6-2 6-4 1-0 1-1 2-2 5-4 3-0", "6-1 6-3 4-4 4-0 5-1 2-1 4-2 4-3")
    assert after(game, f"{FULL_HUB} 4-4") == (0, "4-5")
    assert after(game, "4-5") == (1, "4-0 4-2 4-3")
    assert after(game, "4-0") == (0, "draw")
    game = dealt("double_cross", "6-6 6-2 6-4 5-4 4-2 2-2 3-0", "6-1 6-3 4-4 4-0 1-1 5-5 5-0")
    assert after(game, f"{FULL_HUB} 4-4 4-5 4-0 4-2 1-1") == (0, "0-3 2-2 3-0")


MALTESE_HANDS = "6-6 6-2 6-4 2-1 5-2 5-0", "6-1 6-3 1-1 2-2 3-1 5-4"


def test_a_maltese_arm_takes_only_its_own_double_first():
    game = dealt("maltese_cross", *MALTESE_HANDS)
    assert after(game, FULL_HUB) == (1, "1-1 2-2")
    assert after(game, "1-1") == (0, "1-2")


def test_a_double_that_an_arm_waits_for_goes_on_that_arm():
    game = dealt("maltese_cross", *MALTESE_HANDS, draws="2-0")
    assert after(game, f"{FULL_HUB} 1-1 1-2 2-2 2-5 5-4") == (0, "draw")
    assert after(game, "draw") == (0, "2-0")


def test_with_unlock_all_no_arm_grows_until_each_has_its_double():
    game = dealt("maltese_cross", *MALTESE_HANDS, draws="3-3 4-4", unlock="all")
    assert after(game, f"{FULL_HUB} 1-1") == (0, "draw")
    assert after(game, "draw 3-3 2-2 draw 4-4") == (1, "1-3 3-1 4-5")


SHORT_FOOT = "4-4 4-0 4-1 4-2 4-3 0-1 2-1 1-1"  # owes three ones, and only the 3-1 is left


def test_a_foot_that_cannot_be_filled_is_dropped():
    game = dealt("chicken_foot", "4-4 4-1 4-3 2-1 3-1 2-2", "4-0 4-2 1-0 1-1 3-0 3-3", max_pip=4)
    assert after(game, SHORT_FOOT) == (0, "1-3")
    assert after(game, "1-3") == (1, "3-0 3-3")


def test_with_dead_double_block_a_foot_that_cannot_be_filled_blocks_the_hand():
    hands = "4-4 4-1 4-3 2-1 3-1 2-2", "4-0 4-2 1-0 1-1 3-0 3-3"
    game = dealt("chicken_foot", *hands, draws="0-0 2-0 3-2", max_pip=4, dead_double="block")
    after(game, f"{SHORT_FOOT} 1-3 draw pass draw pass draw")
    assert outcome(game) == (True, True, [0], [6, 14])


def test_a_tile_in_the_reserve_keeps_a_foot_owed():
    hands = "4-4 4-1 4-3 2-1 3-2 2-2", "4-0 4-2 1-0 1-1 3-0 3-3"
    game = dealt("chicken_foot", *hands, draws="0-0 2-0 3-1", max_pip=4, reserve=1)
    after(game, f"{SHORT_FOOT} draw pass draw")
    assert outcome(game) == (True, True, [0], [9, 11])


@pytest.mark.parametrize(("penalty", "winners", "points"), [(0, [1], [3, 1]), (25, [0], [3, 26]), (50, [0], [3, 51])])
def test_the_blank_penalty_decides_who_is_lightest(penalty, winners, points):
    game = dealt("chicken_foot", "9-9 2-1", "0-0 1-0", draw="none", blank_penalty=penalty)
    game.play("9-9")
    assert outcome(game) == (True, True, winners, points)


def test_a_pass_marks_a_train_until_its_owner_lays_on_it():
    game = dealt("mexican_train", "5-4 3-2 1-0", "12-5 12-1 9-9", draws="8-7")
    assert after(game, "draw pass") == (1, "12-1@0 12-1@1 12-1@m 12-5@0 12-5@1 12-5@m")
    assert after(game, "12-5@0") == (0, "5-4@0")
    assert after(game, "5-4@0") == (1, "12-1@1 12-1@m")
    assert not game.view().observation()[cross_env.observation_slices(**game.rules.to_dict())["end_flags"]].any()


def test_a_player_may_go_out_on_a_double():
    game = dealt("mexican_train", "12-5 5-5", "12-1 3-2")
    after(game, "12-5@0 12-1@1 5-5@0")
    assert outcome(game) == (True, False, [0], [0, 5])


def test_a_double_gives_another_move_with_a_fresh_draw():
    game = dealt("mexican_train", "12-5 3-2 2-0", "12-1 4-3 4-0", draws="5-5 5-0")
    assert after(game, "12-5@0 12-1@1 draw 5-5@0") == (0, "draw")
    assert after(game, "draw") == (0, "5-0@0")


def test_an_open_double_must_be_covered_whoever_owns_the_train():
    game = dealt("mexican_train", "12-5 5-5 3-2", "12-1 1-0 9-9", "12-2 5-4 2-0", draws="8-7 8-6")
    assert after(game, "12-5@0 12-1@1 12-2@2 5-5@0 draw pass") == (1, "draw")
    assert after(game, "draw pass") == (2, "5-4@0")


def test_covering_a_double_leaves_the_owners_mark_in_place():
    game = dealt("mexican_train", "12-5 5-5 3-2", "12-1 5-4 4-0", draws="8-7 8-6")
    assert after(game, "12-5@0 12-1@1 5-5@0 draw pass 5-4@0 draw pass") == (1, "4-0@0")


@pytest.mark.parametrize(("dead_double", "turn"), [("release", (0, "draw")), ("block", (1, "draw"))])
def test_a_double_that_can_never_be_covered_gives_no_extra_move(dead_double, turn):
    game = dealt("mexican_train", "3-0 2-1 3-2 3-1", "2-0 1-0 0-0 2-2", max_pip=3, dead_double=dead_double)
    assert after(game, "3-0@m 0-2@m 2-1@m 1-0@m 3-2@0 0-0@m") == turn


def test_a_hand_is_not_blocked_while_a_tile_fits_any_train():
    game = dealt("mexican_train", "12-5 3-2", "5-4 9-9", draw="none")
    assert after(game, "12-5@0") == (1, "pass")
    assert after(game, "pass pass") == (1, "5-4@0")


def points_after(game, moves):
    after(game, moves)
    return game.points


def test_the_first_tile_of_all_fives_counts_its_own_pips():
    assert points_after(dealt("all_fives", "6-4 1-0", "2-1 3-1"), "6-4") == [10, 0]
    assert points_after(dealt("all_fives", "5-5 1-0", "2-1 3-1"), "5-5") == [10, 0]
    assert after(dealt("all_fives", "6-4 1-0", "6-1 4-2"), "6-4") == (1, "4-2@1 6-1@0")


def test_a_led_spinner_counts_both_halves_until_both_its_sides_are_covered():
    game = dealt("all_fives", "4-4 4-3 4-0 6-6", "4-2 5-4 6-1 1-1")
    assert points_after(game, "4-4 4-2@0") == [0, 10]  # 4 + 4 + 2
    assert after(game) == (0, "4-0@1 4-3@1")
    assert points_after(game, "4-3@1") == [5, 10]  # 2 + 3; the bare tips count nothing
    assert after(game) == (1, "4-5@2 4-5@3")
    assert points_after(game, "4-5@2") == [5, 20]  # 2 + 3 + 5
    assert points_after(game, "4-0@3") == [15, 20]  # 2 + 3 + 5 + 0


def test_a_spinner_laid_later_opens_its_tips_once_it_is_covered():
    game = dealt("all_fives", "4-3 3-1 3-2 6-5", "3-3 1-1 6-6 5-5")
    assert points_after(game, "4-3 3-3@1") == [0, 10]  # 4 + 3 + 3
    assert after(game) == (0, "3-1@1 3-2@1")
    assert points_after(game, "3-1@1") == [5, 10]  # 4 + 1
    assert after(game, "1-1@1") == (0, "3-2@2 3-2@3")  # the second double is no spinner


@pytest.mark.parametrize(("left", "bonus"), [("6-1", 5), ("6-2", 10), ("1-1", 0), ("6-6", 10)])
def test_going_out_in_all_fives_adds_the_other_pips_to_the_nearest_five(left, bonus):
    assert points_after(dealt("all_fives", "4-3", left), "4-3") == [bonus, 0]


def test_in_all_fives_the_most_points_win_whoever_goes_out():
    game = dealt("all_fives", "6-2 6-1", "4-2 1-1")
    after(game, "6-2 2-4@1 6-1@0")
    assert outcome(game) == (True, False, [1], [5, 10])


def test_both_partners_win_when_one_goes_out_and_score_the_losers_pips():
    game = dealt("block", "2-1", "3-0", "6-6", "4-0", teams=True)
    game.play("2-1")
    assert outcome(game) == (True, False, [0, 2], [7, 0, 7, 0])


@pytest.mark.parametrize(
    ("last", "winners", "points"), [("3-0 2-2", [1, 3], [0, 19, 0, 19]), ("3-0 5-4", [0, 1, 2, 3], [0] * 4)]
)
def test_a_block_goes_to_the_lighter_team(last, winners, points):
    game = dealt("block", "6-6 1-0", "2-0 4-1", "5-5 4-4", last, teams=True)
    game.play("6-6")
    assert outcome(game) == (True, True, winners, points)


def test_all_fives_partners_share_their_points_and_round_the_pips_once():
    game = dealt("all_fives", "3-2", "1-1", "6-6", "2-0", teams=True)
    game.play("3-2")
    assert outcome(game) == (True, False, [0, 2], [10, 0, 10, 0])


@pytest.mark.parametrize(
    ("hands", "opening"),
    [
        (("6-5 6-4", "0-0 1-0"), (1, "0-0")),
        (("6-3 2-1", "6-4 1-0"), (1, "6-4")),
        (("5-4 2-1", "6-3 1-0"), (1, "6-3")),
    ],
)
def test_with_highest_tile_any_double_leads_and_then_the_most_pips_and_the_higher_half(hands, opening):
    assert after(dealt("draw", *hands, opening="highest_tile")) == opening


def test_a_mixed_lead_shows_that_no_double_and_no_heavier_tile_was_dealt():
    game = dealt("block", "5-4 2-1", "5-1 3-0", opening="highest_tile")
    game.play("5-4")
    sampled = {tile for seed in range(200) for tile in game.view().sample(seed).hands[0]}
    unseen = set(whole_set(6)) - {"5-4", "5-1", "3-0"}
    assert unseen - sampled == {"6-5", "6-4", "6-3", *(f"{suit}-{suit}" for suit in range(7))}


def test_muggins_keeps_two_ends_and_counts_both_halves_of_a_double():
    game = dealt("all_fives", "4-4 4-3 4-0 6-6", "4-2 5-4 6-1 1-1", draws="5-5", spinner=False)
    assert points_after(game, "4-4 4-2@0 4-3@1") == [5, 10]
    assert (game.ends, after(game)) == ([2, 3], (1, "draw"))


def test_a_hub_of_six_sides_takes_six_tiles_before_any_arm_grows():
    game = dealt("chicken_foot", "9-9 9-1 9-3 9-5 1-0", "9-0 9-2 9-4 2-1 9-6", hub_sides=6)
    assert after(game, "9-9 9-0 9-1 9-2 9-3") == (1, "9-4 9-6")
    assert after(game, "9-4 9-5") == (1, "1-2 2-1")


def test_a_chain_goes_on_along_the_own_train_alone_and_stops_without_a_draw():
    game = dealt("mexican_train", "12-5 5-4 12-0 0-0", "12-1 1-0 9-9 8-8", first_turn="chain")
    assert after(game, "12-5@0") == (0, "5-4@0")
    assert "first turn goes on" in str(game)
    assert after(game, "5-4@0") == (1, "12-1@1 12-1@m")
    assert not any("4" in tile.split("-") for seed in range(100) for tile in game.view().sample(seed).hands[0])
    assert after(game, "12-1@m") == (0, "draw")  # a tile on another train starts no chain


def test_only_the_first_turn_chains():
    game = dealt("mexican_train", "12-0 12-5 5-4", "12-1 9-9 8-8", first_turn="chain")
    assert after(game, "12-0@m 12-1@1 12-5@0") == (1, "draw")


def test_with_winner_scores_total_the_winner_of_a_block_subtracts_nothing():
    game = dealt("block", "6-6 4-1", "3-0 1-0", "5-5 2-2", winner_scores="total")
    game.play("6-6")
    assert outcome(game) == (True, True, [1], [0, 5 + 14, 0])


@pytest.mark.parametrize(
    ("last", "winners", "points"), [("3-0 2-2", [0, 2], [14, 0, 14, 0]), ("0-0 2-0", [0, 1, 2, 3], [0] * 4)]
)
def test_with_team_block_a_block_goes_to_the_team_with_the_lightest_hand(last, winners, points):
    game = dealt("block", "6-6 1-1", "3-1 2-1", "5-5 4-4", last, teams=True, team_block="lightest_hand")
    game.play("6-6")
    assert outcome(game) == (True, True, winners, points)
    assert "the lightest hand: 2." in str(game)


def match_after(game, moves, **options):
    """A match whose first hand has the deal of `game`, after some moves."""
    record = game.record()
    record["rules"] |= {"match": True, **options}
    record["hands"][0]["moves"] = moves.split()
    return cross_env.load_record(record)


@pytest.mark.parametrize(("next_leader", "leader"), [("rotate", 1), ("winner", 2)])
def test_with_next_leader_winner_the_seat_that_went_out_leads_the_next_hand(next_leader, leader):
    match = match_after(
        dealt("block", "6-6 1-0", "3-2 4-4", "6-5 5-5"), "6-6 pass 6-5 pass pass 5-5", next_leader=next_leader
    )
    assert (match.games[0].hand_sizes[2], len(match.games), match.turn) == (0, 2, leader)


def test_with_next_leader_winner_the_lead_moves_one_seat_on_after_a_block():
    match = match_after(dealt("block", "6-6 4-1", "5-5 2-2", "3-0 1-0"), "6-6", next_leader="winner")
    assert (match.games[0].blocked, match.games[0].winners, match.turn) == (True, [2], 1)


def test_with_next_leader_winner_the_opening_rule_binds_the_first_hand_only():
    game = dealt("block", "6-5 5-4", "3-2 1-1", "6-6 4-0", opening="highest_double")
    match = match_after(game, "6-6 6-5 pass pass 5-4", next_leader="winner")
    assert (match.turn, sorted(match.legal_moves())) == (0, sorted(match.game.hands[0]))
    assert "opens with any tile" in str(match.game)


def test_with_opening_hands_first_the_lead_moves_on_from_whoever_opened_and_any_tile_may_open():
    game = dealt("block", "3-2 1-1", "2-0 3-3", "6-6 6-5", "4-0 2-2", teams=True, opening="highest_double")
    match = match_after(game, "6-6 pass pass pass 6-5", opening_hands="first")
    assert (game.deal["leader"], game.turn, len(match.games)) == (0, 2, 2)
    assert (match.turn, sorted(match.legal_moves())) == (3, sorted(match.game.hands[3]))
    assert "opens with any tile" in str(match.game)


def test_with_opening_hands_first_a_view_from_moves_knows_who_opened():
    rules = {"opening": "highest_double", "match": True, "opening_hands": "first", "hand_size": 2}
    view = cross_env.View.from_moves("block", hand=["2-2", "6-1"], leader=1, moves=["6-6"], **rules)
    assert view.sample(0).deal["leader"] == 1


def test_with_match_ends_at_once_the_first_to_the_target_wins_though_the_other_would_pass_it():
    game = dealt("all_fives", "5-5 6-6 6-4", "5-0 5-3 3-1")
    whole_hand = play_out(match_after(game, "5-5", target=10))
    assert (len(whole_hand.games), whole_hand.winners) == (1, [1])
    match = match_after(game, "5-5", target=10, match_ends="at_once")
    assert (match.over, match.winners, match.totals) == (True, [0], [10, 0])
    assert outcome(match.game) == (True, False, [0], [10, 0])
    assert "reaches 10 in mid-hand" in str(match)


def test_with_match_ends_at_once_partners_count_together_and_the_last_tile_brings_no_bonus():
    game = dealt("all_fives", "5-5 5-0", "6-6 4-4", "6-5 3-3", "2-2 1-1", teams=True, draw="none")
    assert not match_after(game, "5-5 pass", target=20, match_ends="at_once").over
    game = dealt("all_fives", "5-5 6-4", "6-6 4-4", "5-0 3-3", "2-2 1-1", teams=True, draw="none")
    assert match_after(game, "5-5 pass 5-0@0", target=20, match_ends="at_once").totals == [20, 0, 20, 0]
    game = dealt("all_fives", "5-5", "6-6")
    assert match_after(game, "5-5", target=10, match_ends="at_once").totals == [10, 0]
    assert match_after(game, "5-5", target=15, match_ends="at_once").totals == [20, 0]


def test_a_view_from_moves_knows_that_reaching_the_target_at_once_ends_the_hand():
    position = {"variant": "all_fives", "hand_size": 2, "hand": ["5-0", "3-1"], "leader": 1, "match": True}
    position |= {"match_ends": "at_once", "target": 50}
    assert cross_env.View.from_moves(**position, totals=[0, 35], moves=["5-5"]).turn == 0
    with pytest.raises(ValueError, match=r"move 1 .* ends the hand"):
        cross_env.View.from_moves(**position, totals=[0, 40], moves=["5-5"])
    with pytest.raises(ValueError, match=r"move 2 .* already over"):
        cross_env.View.from_moves(**position, totals=[0, 40], moves=["5-5", "5-0@0"])
    with pytest.raises(ValueError, match="already over"):
        cross_env.View.from_moves(**position, totals=[50, 50])


@pytest.mark.parametrize(("bonus", "points"), [("nearest", 15), ("down", 10)])
def test_with_bonus_down_thirteen_pips_give_ten_points(bonus, points):
    game = dealt("all_fives", "2-1", "7-6", max_pip=9, bonus=bonus)
    game.play("2-1")
    assert game.points == [points, 0]


def test_with_winner_scores_all_the_winners_score_their_own_pips_too():
    game = dealt("block", "6-6 2-1", "5-5 4-0", "3-0 2-2", "5-1 3-2", teams=True, winner_scores="all")
    game.play("6-6")
    assert outcome(game) == (True, True, [0, 2], [35, 0, 35, 0])
    assert "25 + 10 = 35 points" in " ".join(str(game).split())


@pytest.mark.parametrize(("target", "hands", "winners"), [(11, 1, [0]), (12, 2, [])])
@pytest.mark.parametrize(
    ("variant", "tile", "move"), [("chicken_foot", "9-9", "9-9"), ("mexican_train", "12-1", "12-1@0")]
)
def test_a_target_ends_a_penalty_match_and_the_lowest_total_wins(variant, tile, move, target, hands, winners):
    match = match_after(dealt(variant, tile, "6-5", "3-1"), move, target=target)
    assert (match.totals, len(match.games), match.winners) == ([0, 11, 4], hands, winners)


def test_muggins_is_all_fives_without_a_spinner():
    assert cross_env.Game("Muggins").rules == cross_env.Game("all_fives", spinner=False).rules
