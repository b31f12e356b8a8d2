"""Game, View and Match as a user meets them."""

import itertools
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import STANDARD_GAMES, dealt, laid_tiles, over, play_out, play_some, positions, start, whole_set

from cross_env import Game, Match, load_record

HAND_SIZES = {
    "cross": [7, 6, 5],
    "sebastopol": [7, 7, 7],
    "double_cross": [7, 6, 5],
    "maltese_cross": [7, 5, 5],
    "chicken_foot": [9, 7, 7, 6, 6, 6, 6],
    "mexican_train": [15, 15, 15, 12, 12, 11, 11],
    "block": [7, 5, 5],
    "draw": [7, 5, 5],
    "all_fives": [9, 7, 5],
}


@over(STANDARD_GAMES)
def test_each_seat_is_dealt_the_usual_number_of_tiles(options):
    players = options["players"]
    assert Game(**options).hand_sizes == [HAND_SIZES[options["variant"]][players - 2]] * players


def test_the_seed_decides_the_deal_and_the_leader():
    assert Game(seed=5).deal == Game(seed=np.int64(5)).deal != Game(seed=6).deal
    assert Game().deal != Game().deal
    assert {Game(players=4, seed=seed).turn for seed in range(40)} == {0, 1, 2, 3}


def test_every_tile_is_as_likely_in_every_place():
    deals = 2_800
    counts = dict.fromkeys(itertools.product(whole_set(6), range(14)), 0)
    for seed in range(deals):
        for place, tile in enumerate(Game(seed=seed).boneyard):
            counts[tile, place] += 1
    expected = deals / 28
    chi_square, freedom = sum((count - expected) ** 2 / expected for count in counts.values()), 27 * 14
    assert abs(chi_square - freedom) < 4 * (2 * freedom) ** 0.5


@pytest.mark.parametrize("name", ["Chicken Foot", "chicken-foot", " CHICKEN_FOOT "])
def test_a_variant_may_be_spelt_as_people_write_it(name):
    assert Game(name, seed=0).record() == Game("chicken_foot", seed=0).record()


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"variant": "crosss"}, "did you mean 'cross'"),
        ({"variant": None}, "unknown variant"),
        ({"players": 1}, "players must be at least 2"),
        ({"players": 5}, "give hand_size"),
        ({"players": 9, "hand_size": 1}, "players must be at most 8"),
        ({"players": 2.5}, "whole number"),
        ({"players": True}, "whole number"),
        ({"seed": -1}, "seed must be at least 0"),
        ({"seed": 10**5000}, "seed must be at most"),
        ({"handsize": 3}, "did you mean 'hand_size'"),
        ({"handsize": None}, "did you mean 'hand_size'"),
        ({"hand_size": 0}, "hand_size must be at least 1"),
        ({"hand_size": 15}, "larger than the double-6 set"),
        ({"variant": "mexican_train", "players": 2, "max_pip": 6, "hand_size": 14}, "larger than the double-6 set"),
        ({"max_pip": 7}, "max_pip must be one of"),
        ({"reserve": 3}, "reserve must be one of"),
        ({"draw": "twice"}, "choose from until, one, none"),
        ({"hub": 3}, "hub does not apply to cross"),
        ({"variant": "sebastopol", "hub": 7}, "hub must be at most"),
        ({"variant": "sebastopol", "hub": 3, "opening": "highest_double"}, "give only one"),
        ({"variant": "mexican_train", "opening": "highest_double"}, "opening does not apply"),
        ({"unlock": "all"}, "unlock does not apply"),
        ({"blank_penalty": 25}, "blank_penalty does not apply"),
        ({"variant": "chicken_foot", "teams": True}, "teams do not apply"),
        ({"players": 2, "teams": True}, "teams need four players"),
        ({"teams": "perhaps"}, "true or false"),
        ({"target": 50}, "only to a match"),
        ({"opening": "highest_tile"}, "must open with a double"),
        ({"spinner": False}, "spinner does not apply"),
        ({"variant": "mexican_train", "hub_sides": 6}, "hub_sides does not apply"),
        ({"first_turn": "chain"}, "has no trains"),
        ({"variant": "all_fives", "winner_scores": "total"}, "winner_scores does not apply"),
        ({"teams": True, "winner_scores": "total"}, "does not apply with teams"),
        ({"team_block": "lightest_hand"}, "only with teams"),
        ({"next_leader": "winner"}, "only to a match"),
        ({"winner_scores": "all"}, "only with teams"),
        ({"bonus": "down"}, "bonus does not apply to cross"),
        ({"variant": "all_fives", "match_ends": "at_once"}, "only to a match"),
        ({"match": True, "match_ends": "at_once"}, "match_ends does not apply to cross"),
        ({"opening": "highest_double", "opening_hands": "first"}, "only to a match"),
        ({"match": True, "opening_hands": "first"}, "only with the house rule opening"),
        ({"match": True, "opening": "highest_double", "opening_hands": "all", "next_leader": "winner"}, "not go with"),
        ({"match": True}, "use cross_env.Match"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_impossible_rules_are_refused_in_one_line(options, reason):
    with pytest.raises(ValueError, match=reason) as refusal:
        Game(**options)
    assert "\n" not in str(refusal.value)


def test_a_penalty_match_takes_no_hub():
    with pytest.raises(ValueError, match="plays every hub"):
        Match("chicken_foot", hub=3)


def test_numpy_values_serve_as_options():
    game = Game("block", np.int32(4), teams=np.True_, hand_size=np.float32(6))
    assert game.rules.to_dict() == {"variant": "block", "players": 4, "hand_size": 6, "teams": True}


TILES = whole_set(6)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"boneyard": TILES[15:]}, "lacks 1 of the set's tiles: 4-4"),
        ({"boneyard": [*TILES[14:], "0-1"]}, "holds 1-0 more than once"),
        ({"boneyard": [*TILES[15:], "7-0"]}, "not in the double-6 set"),
        ({"boneyard": [*TILES[15:], "draw"]}, "not a tile"),
        ({"boneyard": " ".join(TILES[14:])}, "boneyard must be a list"),
        ({"hands": [TILES[:6], TILES[6:14]]}, "seat 0 is dealt 6 tiles"),
        ({"hands": None}, "hands must be a list"),
        ({"players": 3}, "2 hands for 3 players"),
        ({"leader": 2}, "leader must be at most 1"),
        ({"variant": "mexican_train", "max_pip": 6, "hand_size": 7}, "6-6, which is set aside"),
    ],
)
def test_an_impossible_deal_is_refused(change, reason):
    with pytest.raises(ValueError, match=reason):
        Game.from_deal(**{"hands": [TILES[:7], TILES[7:14]], "boneyard": TILES[14:]} | change)


def line_game(variant, lead, hand):
    """Seat 1 is to answer the lead from `hand`."""
    game = dealt(variant, f"{lead} 0-0", hand)
    game.play(lead)
    return game


def read_as(game, text):
    game.play(text)
    return game.history[-1].move


@pytest.mark.parametrize(
    "text", ["6-3", "6|3", "6:3", "[6|3]", " 6 - 3 ", "[ 6 | 3 ]", "(6, 3)", "6\u20133", "6 3", "3-6", "\u00a06/3\n"]
)
def test_a_move_may_be_spelt_as_people_type_it(text):
    assert read_as(line_game("draw", "6-5", "6-3 1-1"), text) == "6-3"


AS_PROGRAMS_WRITE_IT = [
    (6, 3),
    [3, 6],
    np.array([6, 3]),
    ["6", "3"],
    (6.0, 3.0),
    {6, 3},
    {"left": 6, "right": 3},
    "\U0001f05e",
]


@pytest.mark.parametrize("tile", AS_PROGRAMS_WRITE_IT, ids=ascii)
def test_a_tile_may_be_a_pair_in_a_move_a_deal_and_a_record(tile):
    game = line_game("draw", "6-5", "6-3 1-1")
    assert read_as(game, tile) == "6-3"
    record = game.record()
    (hand,) = record["hands"]
    hand["deal"]["hands"][1][0] = hand["moves"][1] = tile
    assert load_record(record).record() == game.record()
    assert Game.from_deal("draw", hand_size=2, **hand["deal"]).deal == game.deal


def test_a_tile_with_two_readings_names_them():
    game = dealt("draw", "6-5 6-3", "5-3 1-1")
    game.play((6, 5))
    game.play((5, 3))
    with pytest.raises(ValueError, match="could mean 3-6 or 6-3"):
        game.play({6, 3})
    deal = Game(max_pip=12, seed=0).deal
    with pytest.raises(ValueError, match="'112' could mean 11-2 or 12-1"):
        Game.from_deal(max_pip=12, **deal | {"boneyard": ["112"]})
    with pytest.raises(ValueError, match="63 is not a tile"):
        Game.from_deal(max_pip=12, **deal | {"boneyard": [63]})


def test_draw_and_pass_may_be_typed_in_any_case():
    assert read_as(line_game("draw", "6-5", "2-1 1-1"), " DRAW ") == "draw"
    game = line_game("block", "6-0", "2-1 1-1")
    assert read_as(game, "Pass") == "pass"


@pytest.mark.parametrize("text", ["6-3", "3-6"])
def test_a_tile_that_fits_both_ways_is_laid_as_written(text):
    game = dealt("draw", "6-5 6-3", "5-3 1-1")
    game.play("6-5")
    game.play("5-3")
    assert read_as(game, text) == text


def test_the_end_may_be_left_out_when_only_one_fits():
    assert read_as(line_game("all_fives", "6-5", "5-3 1-1"), "3|5") == "5-3@1"
    assert read_as(line_game("all_fives", "6-6", "6-3 1-1"), "[3|6] @ 1") == "6-3@1"


@pytest.mark.parametrize("text", ["6-3", "3-6"])
def test_an_ambiguous_move_lists_its_readings(text):
    with pytest.raises(ValueError, match="could mean 6-3@0 or 6-3@1"):
        line_game("all_fives", "6-6", "6-3 1-1").play(text)


@pytest.mark.parametrize("move", ["1-1", "6-4", "draw", "pass", "6-3@0", "63", "", 0, 50])
def test_an_illegal_move_names_the_legal_ones_and_changes_nothing(move):
    game = line_game("draw", "6-5", "6-3 1-1")
    before = pickle.dumps(game)
    with pytest.raises(ValueError, match=r"legal moves: 6-3$"):
        game.play(move)
    assert pickle.dumps(game) == before


@pytest.mark.parametrize("move", [-1, 51, 2**70, 45.0, True, None, b"6-3", [45], np.array([45, 45])], ids=repr)
def test_a_move_of_the_wrong_kind_is_refused(move):
    with pytest.raises(ValueError, match=r"whole number|out of range"):
        line_game("draw", "6-5", "6-3 1-1").play(move)


def test_nothing_is_played_after_the_end():
    with pytest.raises(ValueError, match="the hand is over"):
        play_out(Game(seed=0)).play("pass")


ODD_LETTERS = "6-1\0\n\r\x85\u2028\u0666\uff16\u00b2\u0130\U0001f063\\'%{"
PARTS = ["", "[", " ("], "0167", "-|: ", "0167", ["", "]"], ["", "@0", "@ 1", "@M", "@9", "@"]
MOVE_LIKE = st.tuples(*map(st.sampled_from, PARTS)).map("".join)


@settings(max_examples=300)
@given(
    st.one_of(st.text(ODD_LETTERS), st.text("0123456-|@m[] drawps", max_size=7), MOVE_LIKE, st.integers(), st.floats())
)
def test_any_input_is_a_legal_move_or_a_one_line_refusal(move):
    game = line_game("all_fives", "6-0", "6-1 1-0")
    legal, before = game.legal_moves(), game.record()
    try:
        assert read_as(game, move) in legal
    except ValueError as error:
        assert len(str(error).splitlines()) == 1 and len(str(error)) < 200
        assert game.record() == before


@over([{"variant": "cross"}, {"variant": "all_fives"}, {"variant": "mexican_train", "players": 3}])
def test_names_ids_and_masks_agree(options):
    for game in positions(start(options, 0)):
        ids = [game.action_id(move) for move in game.legal_moves()]
        assert ids == np.flatnonzero(game.view().action_mask()).tolist()
        assert [game.move_name(action) for action in ids] == game.legal_moves() == game.view().legal_moves()


def test_action_ids_follow_the_documented_formula():
    assert [Game().action_id(move) for move in ("0-0", "6-3", "3-6", "draw", "pass")] == [0, 45, 27, 49, 50]
    fives = Game("all_fives")
    assert [fives.action_id(move) for move in ("6-3", "6-3@0", "6-3@3", "pass")] == [45, 94, 241, 246]
    for game in positions(Game("mexican_train", seed=0)):
        trains = [game.turn, (game.turn + 1) % 4, "m"]
        assert [game.action_id(f"6-3@{train}") for train in trains] == [81, 169 + 81, 4 * 169 + 81]


def test_a_view_shows_its_own_hand_and_draws_only():
    game = dealt("draw", "6-6 6-5", "2-1 1-1")
    game.play("6-6")
    game.play("draw")
    mover, other = game.view(), game.view(0)
    assert (mover.seat, mover.hand, mover.history[-1]) == (1, ["2-1", "1-1", "0-0"], (1, "draw", "0-0"))
    assert (other.seat, other.hand, other.history[-1]) == (0, ["6-5"], (1, "draw", None))
    assert other.legal_moves() == [] and not other.action_mask().any()
    assert not any(hasattr(other, name) for name in ("hands", "boneyard", "deal", "play"))
    with pytest.raises(ValueError, match="no 'full' observation"):
        other.observation("full")
    with pytest.raises(ValueError, match="seat must be at most 1"):
        game.view(2)


def test_a_view_stays_as_it_was_while_the_game_goes_on():
    game = play_some(Game(seed=0), 5)
    view = game.view()
    before = pickle.dumps(view)
    play_out(game)
    play_out(view.sample(0))
    assert pickle.dumps(view) == before


def test_samples_follow_their_seed():
    view = play_some(Game(seed=0), 5).view()
    assert view.sample(1).record() == view.sample(1).record() != view.sample(2).record()


def test_a_deal_without_doubles_is_sampled_directly():
    """Dealing at random until no hand held a double would take billions of tries here."""
    mixed = [f"{high}-{low}" for high in range(13) for low in range(high)]
    hands = [" ".join(mixed[seat * 9 : seat * 9 + 9]) for seat in range(8)]
    sample = dealt("chicken_foot", *hands, max_pip=12, draw="none").view().sample(0)
    assert {tile for hand in sample.hands for tile in hand} <= set(mixed)


def hands_that_fit(game):
    """By brute force: the hands that everyone could hold now, in any deal that looks the same to the mover."""
    view, deal, options = game.view(), game.deal, game.rules.to_dict()
    mine = set(deal["hands"][view.seat]) | {turn.drawn for turn in view.history}
    places = [tile for hand in deal["hands"] for tile in hand] + deal["boneyard"]
    hidden, size, found = [tile for tile in places if tile not in mine], game.rules.hand_size, set()
    for order in map(iter, itertools.permutations(hidden)):
        tiles = [tile if tile in mine else next(order) for tile in places]
        hands = [tiles[seat * size : (seat + 1) * size] for seat in range(game.players)]
        if any(hand != sorted(hand, reverse=True) for hand in hands):
            continue
        other = Game.from_deal(**options, hands=hands, boneyard=tiles[game.players * size :], leader=deal["leader"])
        try:
            for turn in view.history:
                other.play(other.action_id(turn.move))
        except ValueError:
            continue
        if not other.over and (other.turn, other.view().history) == (view.turn, view.history):
            found.add(str(other.hands))
    return found


@over(
    [
        {"variant": "cross", "max_pip": 3, "hand_size": 3},
        {"variant": "draw", "max_pip": 3, "hand_size": 3, "draw": "one"},
        {"variant": "chicken_foot", "players": 2, "max_pip": 3, "hand_size": 3},
        {"variant": "mexican_train", "players": 3, "max_pip": 3, "hand_size": 2},
        {"variant": "block", "players": 3, "max_pip": 3, "hand_size": 3},
    ]
)
def test_samples_reach_every_deal_that_fits_and_no_other(options):
    def telling(game):
        """An opponent has drawn or passed, and few enough tiles are hidden to try every order."""
        turns = game.history
        seen = game.rules.hand_size + sum(turn.seat == game.turn and turn.move == "draw" for turn in turns)
        refused = any(turn.seat != game.turn and turn.move in ("draw", "pass") for turn in turns)
        return refused and not game.over and laid_tiles(game) and seen >= 3

    games = (next(filter(telling, positions(start(options, seed), seed)), None) for seed in range(100))
    first, second = itertools.islice(filter(None, games), 2)
    for game in first, second:
        assert {str(game.view().sample(seed).hands) for seed in range(200)} == hands_that_fit(game)


@pytest.mark.parametrize(("variant", "top"), [("chicken_foot", 9), ("mexican_train", 12)])
def test_a_penalty_match_plays_every_hub_from_the_top_down(variant, top):
    match = play_out(Match(variant, seed=0))
    assert len(match.games) == top + 1
    for hub, game in zip(range(top, -1, -1), match.games, strict=True):
        if variant == "chicken_foot":
            assert laid_tiles(game)[0] == f"{hub}-{hub}"
        else:
            assert laid_tiles(game)[0].split("-").count(str(hub)) == 1


def test_the_usual_targets():
    assert (Match("cross").rules.target, Match("all_fives").rules.target) == (100, 200)


def test_moves_made_on_the_present_hand_count_in_the_match():
    match = Match("block", seed=0)
    first = play_out(match.game)
    assert match.games[0] is first and match.game is not first
    assert (match.totals, match.over, match.winners) == (first.points, False, [])
    assert str(match.totals) in str(match) and str(match.game) in str(match)


def test_a_tile_without_its_hyphen_is_shown_with_one():
    game = Game(seed=0)
    with pytest.raises(ValueError, match="'00' is not a move; write a tile as '0-0'"):
        game.play("00")
