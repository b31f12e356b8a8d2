"""A view from one seat's own tiles and the moves, and the histories that no deal could produce."""

import itertools
import json
import random
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import (
    DATA,
    GAMES,
    MATCHES,
    VARIANTS,
    dealt,
    outcome,
    over,
    play_out,
    play_some,
    positions,
    random_options,
    some_positions,
    start,
    whole_set,
)

from cross_env import Game, Match, View, load_record


def seen(view):
    observations = [view.observation(encoding).tobytes() for encoding in ("basic", "events", "history")]
    facts = view.seat, view.turn, view.hand, view.history, view.ends, view.table, view.totals, str(view)
    return observations, view.legal_moves(), outcome(view), facts, view.to_dict()


def check_rebuilt(game, seat, seed):
    view = game.view(seat)
    data = json.loads(json.dumps(view.to_dict()))
    rebuilt = View.from_moves(**data)
    assert seen(rebuilt) == seen(view)
    sample = rebuilt.sample(seed)
    replayed = load_record(sample.record())
    assert (replayed.hands, replayed.history) == (sample.hands, sample.history)
    assert replayed.turn == game.turn
    assert sample.view(seat).to_dict() == view.sample(seed + 1).view(seat).to_dict() == data  # other hidden tiles


@over(GAMES + MATCHES)
def test_a_view_from_moves_is_the_games_own_view(options):
    for number, played in enumerate(some_positions(options, seed=5, count=3)):
        game = played.game if options.get("match") else played
        for seat in {game.turn, number % game.players}:
            check_rebuilt(game, seat, number)


@settings(max_examples=150)
@given(st.integers(0, 2**32), st.sampled_from(VARIANTS), st.booleans(), st.integers(0, 60))
def test_so_it_is_under_any_house_rules(seed, variant, match, moves):
    played = play_some(start(random_options(random.Random(seed), variant, match), seed), moves, seed)
    game = played.game if match else played
    check_rebuilt(game, seed % game.players, seed)


SMALL_GAMES = [
    {"variant": "block", "players": 3, "max_pip": 2, "hand_size": 2},
    {"variant": "draw", "max_pip": 2, "hand_size": 2, "opening": "highest_tile", "reserve": 1},
    {"variant": "draw", "players": 3, "max_pip": 2, "hand_size": 1, "opening": "highest_double"},
    {"variant": "sebastopol", "max_pip": 2, "hand_size": 2, "reserve": 1},
    {"variant": "sebastopol", "max_pip": 2, "hand_size": 2, "draw": "none", "hub": 1},
    {"variant": "mexican_train", "max_pip": 2, "hand_size": 2, "first_turn": "chain"},
    {"variant": "mexican_train", "max_pip": 3, "hand_size": 4, "first_turn": "chain", "draw": "none"},
]


def every_history(options, hand):
    """The (leader, moves) of each unfinished position that a deal gives seat 0 with this hand, and whose turn it is."""
    rules, found = Game(**options).rules, {}
    rest = [tile for tile in whole_set(rules.max_pip) if tile not in hand + Game(**options).table]
    size, deals = rules.hand_size, set()
    for order in itertools.permutations(rest):
        others = [tuple(sorted(order[size * seat :][:size])) for seat in range(rules.players - 1)]
        deals.add((tuple(others), order[size * len(others) :]))
    for (others, boneyard), leader in itertools.product(deals, range(rules.players)):
        try:
            games = [Game.from_deal(hands=[hand, *others], boneyard=boneyard, leader=leader, **options)]
        except ValueError:  # a misdeal
            continue
        while games:
            game = games.pop()
            if not game.over:
                data = game.view(0).to_dict()
                found.setdefault((data["leader"], tuple(data["moves"])), set()).add(game.turn)
                for move in game.legal_moves():
                    games.append(game.copy())
                    games[-1].play(move)
    return found


@pytest.mark.slow
@over([{"players": 2} | options for options in SMALL_GAMES])
def test_exactly_the_histories_that_some_deal_produces_are_accepted(options):
    """Every history is tried that is one move longer than a possible one."""
    for seed in range(2):
        game = Game(**options, seed=seed)
        hand, leaders = game.hands[0], range(game.players)
        possible = every_history(options, hand)
        names = [game.move_name(action) for action in range(game.rules.num_actions)]
        names += [f"draw {tile}" for tile in whole_set(game.rules.max_pip)]
        longer = [(leader, (*moves, name)) for leader, moves in possible for name in names]
        chosen = random.Random(seed).sample(longer, min(len(longer), 700))
        for leader, moves in [*((leader, ()) for leader in leaders), *possible, *chosen]:
            try:
                view = View.from_moves(**options, hand=hand, moves=moves, leader=leader)
            except ValueError as error:
                assert (leader, moves) not in possible
                assert str(error).startswith(f"move {len(moves)} " if moves else "before move 1")
            else:
                assert view.turn in possible[leader, tuple(view.to_dict()["moves"])]


HAND = ["6-3", "5-1", "4-4", "2-0", "1-1", "6-6", "3-2"]
NO_FIVES = ["6-3", "6-1", "4-4", "2-0", "1-1", "6-6", "3-2"]


def test_a_position_is_told_in_the_seats_own_terms():
    moves = ["5-5", "draw 5-1", "5-1", "draw", "draw", "1-4"]
    view = View.from_moves("draw", hand=NO_FIVES, moves=moves, seat=0, leader=1, reserve=2)
    assert (view.ends, view.table, view.hand_sizes) == ([4, 5], ["5-5", "5-1", "4-1"], [7, 7])
    assert view.legal_moves() == ["4-4"]
    assert view.to_dict() == {
        "variant": "draw", "players": 2, "reserve": 2, "seat": 0, "leader": 1, "moves": moves,
        "hand": ["6-6", "6-3", "6-1", "4-4", "3-2", "2-0", "1-1"],
    }  # fmt: skip
    pairs = [(5, 5), ["draw", [1, 5]], [1, 5], "DRAW", 49, np.array([4, 1])]
    hand = np.array([[int(half) for half in tile.split("-")] for tile in NO_FIVES])
    assert seen(View.from_moves("draw", hand=hand, moves=pairs, leader=1, reserve=2)) == seen(view)


def test_the_frozen_position_is_read():
    data = json.loads((DATA / "position.json").read_text())
    view = View.from_moves(**data)
    assert (view.to_dict(), view.totals, view.legal_moves()) == (data, [35, 60], ["6-3@0", "6-6@0", "5-1@1"])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"moves": ["6-5", "5-4"]}, r"move 2 \('5-4'\): it is the turn of seat 0, which does not hold 5-4"),
        ({"moves": ["6-3"]}, "move 1 .*cannot lay seat 0's 6-3"),
        ({"moves": ["6-5", "6-3", "5-6"]}, "move 3 .*6-5 is already on the table"),
        ({"moves": ["6-5", "6-3", "2-1"]}, "move 3 .*seat 1 can lay it nowhere"),
        ({"moves": ["6-5", "draw 0-0"]}, "move 2 .*legal moves: 5-1, 6-3, 6-6"),
        ({"moves": ["6-5", "6-3", "pass"]}, "move 3 .*seat 1 must draw"),
        ({"moves": ["6-5", "6-3", "draw 5-0"]}, "move 3 .*seat 0 does not see"),
        ({"moves": ["5-5", "draw"], "hand": NO_FIVES}, "move 2 .*must name its tile"),
        ({"moves": ["5-5", "draw 4-4"], "hand": NO_FIVES}, "move 2 .*not in the boneyard"),
        ({"variant": "block", "moves": ["6-5", "6-6", "pass", "5-1", "6-0"]}, "move 5 .*does not hold 6-0"),
        ({"moves": ["6-5", "six"]}, "move 2: 'six' is not a move"),
        ({"moves": ["7-5"]}, "move 1: .*not in the double-6 set"),
        ({"variant": "sebastopol", "players": 2, "moves": ["draw"]}, "move 1 .*cannot begin|before move 1: no deal"),
        ({"variant": "cross", "moves": ["6-5"]}, "move 1 .*nowhere"),
        ({"variant": "all_fives", "hand_size": 7, "moves": ["5-5", "5-1"]}, "move 2 .*could mean 5-1@0 or 5-1@1"),
        ({"hand": HAND[1:]}, "hand has 6 tiles"),
        ({"hand": [*HAND[1:], "1-5"]}, "5-1 is listed twice"),
        ({"moves": "6-5"}, "moves must be a list"),
        ({"seat": 2}, "seat must be at most 1"),
        ({"turn": 0}, "it is the turn of seat 1"),
        ({"totals": [0, 0]}, "only with match=True"),
        ({"match": True, "totals": [120, 40]}, "already over"),
        ({"match": True, "totals": [1]}, "1 numbers for 2 players"),
    ],
)
def test_an_impossible_history_is_refused_with_the_move_and_the_reason(change, reason):
    with pytest.raises(ValueError, match=reason):
        View.from_moves(**{"variant": "draw", "hand": HAND, "leader": 1} | change)


def test_the_move_to_blame_may_be_long_before_the_end():
    """Seat 1 has ten tiles, and only seven that seat 0 cannot see show neither 6 nor 5."""
    hand = ["6-5", "4-4", "4-3", "4-2", "4-1", "4-0", "3-3", "3-2", "3-1", "5-0"]
    with pytest.raises(ValueError, match=r"move 2 \('pass'\): no deal allows it"):
        View.from_moves("block", hand=hand, hand_size=10, moves=["6-5", "pass", "5-0", "0-0"])


def test_a_finished_hand_needs_the_tiles_that_score_it():
    data = play_out(Game("draw", seed=0)).view(0).to_dict()
    revealed, count = data.pop("revealed"), len(data["moves"])
    with pytest.raises(ValueError, match=f"move {count} .*ends the hand.*give revealed"):
        View.from_moves(**data)
    for more in ({}, {"revealed": revealed}):
        with pytest.raises(ValueError, match=f"move {count + 1} .*already over"):
            View.from_moves(**data | more | {"moves": [*data["moves"], *["pass"] * 100_000]})
    with pytest.raises(ValueError, match="this one goes on"):
        View.from_moves(**data | {"moves": data["moves"][:3], "revealed": revealed})


def test_only_turn_can_say_that_another_seats_chain_goes_on():
    game = dealt("mexican_train", "6-5 5-4 1-1", "6-0 2-1 3-3", max_pip=6, first_turn="chain")
    game.play("6-5@0")
    data = game.view(1).to_dict()
    assert View.from_moves(**data).turn == data.pop("turn") == 0
    assert View.from_moves(**data).turn == 1
    with pytest.raises(ValueError, match="must name its train"):
        View.from_moves(**data | {"moves": ["6-5"]})


def test_a_view_in_a_match_has_the_totals_and_a_game_its_ends_and_table():
    match = Match("mexican_train", 2, seed=0, max_pip=4, hand_size=3)
    assert (match.game.ends, match.game.table) == ([4, 4, 4], ["4-4"])
    for _ in positions(match):
        assert match.view(0).totals == match.totals
    assert any(match.totals)


SCALARS = st.none() | st.booleans() | st.integers(-2, 20) | st.integers() | st.floats() | st.text(max_size=8)
WORDS = st.sampled_from(["draw", "pass", "draw 3-3", "1-0@m", "6-5@0", "cross", "63", *whole_set(6)])
VALUES = st.recursive(WORDS | SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner))
TOLD = [
    {"variant": "mexican_train", "players": 3, "max_pip": 6, "hand_size": 5, "first_turn": "chain"},
    {"variant": "all_fives", "match": True, "opening": "highest_tile"},
    {"variant": "sebastopol", "players": 3},
    {"variant": "block", "teams": True},
]


@pytest.mark.slow
@settings(max_examples=500)
@given(st.sampled_from(TOLD), st.integers(0, 40), VALUES, st.data())
def test_a_position_with_any_value_changed_is_read_or_refused_in_one_line(options, moves, value, choices):
    data = play_some(start(options, moves), moves).view(0).to_dict()
    holder, key = data, choices.draw(st.sampled_from([*data, "moves", "moves", "moves", "turn", "revealed"]))
    while isinstance(inner := holder.get(key) if holder is data else holder[key], list) and inner:
        if not choices.draw(st.integers(0, 4)):
            break
        holder, key = inner, choices.draw(st.integers(0, len(inner) - 1))
    holder[key] = value
    try:
        view = View.from_moves(**data)
    except ValueError as error:
        assert re.fullmatch(r".{1,600}", str(error))
    else:
        assert load_record(view.sample(0).record()).history == view.sample(0).history
        assert seen(View.from_moves(**view.to_dict())) == seen(view)
