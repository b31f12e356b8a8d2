"""`view.prompt()`: all that a seat knows, and nothing else."""

import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import GAMES, MATCHES, VARIANTS, dealt, over, play_some, positions, random_options, start
from text_support import Reader

import cross_env
from cross_env.render.rulebook import how_to_play

SEEDS = st.integers(0, 2**32)


@given(st.sampled_from(VARIANTS), st.booleans(), SEEDS, st.integers(0, 60))
@settings(max_examples=150, deadline=None, derandomize=True)
def test_hidden_tiles_never_change_a_prompt(variant, match, seed, moves):
    played = play_some(start(random_options(random.Random(seed), variant, match), seed), moves, seed)
    for seat in range(played.rules.players):
        view = played.view(seat)
        assert view.sample(seed).view(seat).prompt() == view.prompt()
        assert cross_env.View.from_moves(**view.to_dict()).prompt() == view.prompt()


def test_a_prompt_names_the_seats_own_draws_and_not_the_others():
    games = [
        dealt("draw", "6-5 2-2", other, draws=f"{hidden} 6-1 5-4")
        for other, hidden in (("4-3 1-0", "3-3"), ("4-4 3-0", "2-0"))
    ]
    for game in games:
        for move in ("6-5", "draw", "draw", "6-1", "draw"):
            game.play(move)
    assert games[0].view(1).prompt() != games[1].view(1).prompt()
    assert games[0].view().prompt() == games[1].view().prompt()
    assert games[0].view().prompt().split("\n\n")[1:] == [
        "You are seat 0.\n"
        "Moves so far: you: 6-5; seat 1: draw, draw, 6-1; you: draw 5-4.\n"
        "Open ends: 1, 5.\n"
        "Tiles left: you have 2, seat 1 has 3, boneyard 21.\n"
        "Your tiles: 5-4, 2-2.",
        'Legal moves: 5-4\nChoose one. End your reply with a line of "Move:", your move, and nothing else.',
    ]


@over(GAMES[::4] + MATCHES[::2])
def test_a_prompt_holds_the_rules_and_the_position_and_fits_its_space(options):
    space = cross_env.env(**options, observation="text").observation_space("player_0")["observation"]
    for number, played in enumerate(positions(start(options, 0))):
        if number % 11 and not played.over:
            continue
        view = played.view(number % played.rules.players)
        prompt = view.prompt()
        assert prompt in space
        hand_number = len(played.games) - 1 if view.rules.match else 0
        assert all(paragraph in prompt for _, paragraph in how_to_play(view.rules, hand_number)[1:])
        told = Reader.read(prompt)
        assert (told.hand, told.legal, told.ends) == (view.hand, view.legal_moves(), view.ends)
        assert [move.split()[0] for move in told.moves] == [turn.move for turn in view.history]
        assert told.totals == (view.totals if view.rules.match else [])
        assert ("The hand is over" in prompt) == view.over


@pytest.mark.parametrize(
    ("game", "rule"),
    [
        ({"variant": "block", "teams": True, "opening": "highest_double"}, {"opening_hands": "first"}),
        ({"variant": "block", "teams": True}, {"winner_scores": "all"}),
        ({"variant": "all_fives"}, {"match_ends": "at_once"}),
        ({"variant": "all_fives"}, {"bonus": "down"}),
        ({"variant": "mexican_train"}, {"target": 50}),
    ],
)
def test_a_rule_that_shows_only_later_is_stated_from_the_start(game, rule):
    usual, changed = (cross_env.Match(**game, **more, seed=0).view().prompt().split("\n\n") for more in ({}, rule))
    assert usual[0] != changed[0] and usual[1:] == changed[1:]


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_prompt_is_short(variant):
    assert max(len(game.view().prompt()) for game in positions(cross_env.Game(variant, seed=0))) < 4000


@pytest.mark.parametrize(
    ("options", "reward", "aim"),
    [
        ({}, "win", "for winning the hand,"),
        ({"match": True}, "win", "for winning the match,"),
        ({}, "points", "your points less the other side's at the end of the hand"),
        ({"variant": "mexican_train"}, "points", "the mean of the other players' points less your own"),
    ],
)
def test_a_prompt_says_what_the_seat_is_paid_for(options, reward, aim):
    prompt = start({"variant": "draw"} | options, 0).view().prompt(reward=reward)
    assert f"The aim: You are paid {aim}" in prompt and "Be the first" not in prompt


def test_a_prompt_can_leave_out_the_legal_moves():
    view = cross_env.Game("block", seed=0).view()
    *position, request = view.prompt(legal_moves=False).split("\n\n")
    assert position == view.prompt().split("\n\n")[:-1]
    assert '"Move:"' in request and not re.search(r"\d", request)
    with pytest.raises(ValueError, match="unknown reward 'pips'"):
        view.prompt(reward="pips")


def test_a_later_hand_of_a_match_shows_its_own_hub():
    match = cross_env.Match("mexican_train", seed=0, max_pip=6, hand_size=3)
    next(played for played in positions(match) if len(played.games) == 3)
    assert re.search(r"This is hand 3\..*The hub is 4-4\.", match.view().prompt(), re.DOTALL)


@over([{"variant": variant} for variant in VARIANTS] + MATCHES[:3])
def test_an_agent_plays_from_the_prompt_alone(options):
    """It reads its tiles and moves from the words, and so makes the very moves that it would make from the view."""

    class FromTheView:
        def act(self, view):
            return Reader.pick(view.legal_moves(), view.hand)

    class FromThePrompt:
        def act(self, view):
            return view.read_move(Reader().reply(view.prompt()))

    reader, seer = (cross_env.evaluate(agent(), "random", 8, **options)[0] for agent in (FromThePrompt, FromTheView))
    assert reader == seer
