"""What must hold in every game, under every set of house rules."""

import copy
import pickle
import random
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import (
    GAMES,
    HOUSE_RULES,
    MATCHES,
    PENALTY_GAMES,
    VARIANTS,
    halves,
    laid_tiles,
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

import cross_env
from cross_env.game.records import replay_positions
from cross_env.render.fives import count_ends

ANY_OPTIONS = st.fixed_dictionaries(
    {"variant": st.sampled_from(VARIANTS), "players": st.sampled_from([2, 3, 4, 4, 5, 8])},
    optional={name: st.sampled_from(values) for name, values in HOUSE_RULES.items()},
) | st.builds(random_options, st.integers(0, 2**32).map(random.Random), st.sampled_from(VARIANTS))


def check_hand(game, seed):
    rules = game.rules
    aside = [f"{rules.hub}-{rules.hub}"] if rules.variant == "mexican_train" else []
    tiles, deal = sorted(whole_set(rules.max_pip)), game.deal
    for count, _ in enumerate(positions(game, seed)):
        assert count <= rules.max_moves
        legal = game.legal_moves()
        assert bool(legal) != game.over
        assert len(set(legal)) == len(legal)
        assert len(legal) == 1 or not {"draw", "pass"} & set(legal)
        if count % 4 == 0 or game.over:
            hands = game.hands
            assert sorted(aside + laid_tiles(game) + game.boneyard + [t for hand in hands for t in hand]) == tiles
            assert [len(hand) for hand in hands] == game.hand_sizes
    assert game.deal == deal
    assert game.blocked == all(game.hand_sizes)
    assert game.boneyard_size >= min(rules.reserve, len(deal["boneyard"]))
    assert game.history[-1].move != "pass" or len(game.history) == 1, "no closing round of passes"
    check_result(game)


def points_in_play(game):
    """What each seat's side scored for its tiles in All Fives, counted from the table."""
    rules, laid, points = game.rules, game._scene().placements, [0] * game.players
    for count, tile in enumerate(laid, start=1):
        for seat in range(tile.seat % rules.sides, rules.players, rules.sides):
            points[seat] += (total := count_ends(laid[:count]).total) * (total % 5 == 0)
    return points


def check_result(game):
    rules, seats = game.rules, range(game.players)
    pips = [sum(sum(halves(tile)) or rules.blank_penalty for tile in hand) for hand in game.hands]
    partners = [[other for other in seats if other == seat or (rules.teams and other == seat ^ 2)] for seat in seats]
    own = [sum(pips[other] for other in side) for side in partners]
    weights = [min(pips[other] for other in side) for side in partners] if rules.team_block == "lightest_hand" else own
    lightest = [seat for seat in seats if weights[seat] == min(weights)]
    lightest = lightest if game.blocked else partners[game.hand_sizes.index(0)]
    if rules.variant == "all_fives":
        rest = sum(pips) - own[lightest[0]]
        bonus = 5 * (rest // 5 if rules.bonus == "down" else round(rest / 5))
        in_play = points_in_play(game)
        assert game.points == [in_play[seat] + bonus * (partners[seat] == lightest) for seat in seats]
        assert game.winners == [seat for seat in seats if game.points[seat] == max(game.points)]
        return
    assert game.winners == lightest
    if rules.variant in PENALTY_GAMES:
        assert game.points == pips
    else:
        subtracted = {"difference": 1 if rules.teams else 2, "total": 1, "all": 0}[rules.winner_scores]
        scores = [sum(pips) - own[seat] * subtracted for seat in seats]
        assert game.points == [scores[seat] if partners[seat] == lightest else 0 for seat in seats]


@over(GAMES)
def test_tiles_are_conserved_and_every_hand_ends_with_the_right_score(options):
    for seed in range(3):
        check_hand(start(options, seed), seed)


@settings(max_examples=400)
@given(ANY_OPTIONS, st.integers(0, 2**64 - 1))
def test_any_house_rules_end_or_are_refused_with_a_reason(options, seed):
    try:
        game = start(options, seed)
    except ValueError as error:
        assert any(name in str(error) for name in HOUSE_RULES)
        assert "\n" not in str(error)
    else:
        check_hand(game, seed)


@over(GAMES + MATCHES)
def test_a_copy_pickle_or_record_goes_on_identically(options):
    played = play_some(start(options, 1), 7)
    before = played.record()
    twins = [played.copy(), copy.copy(played), copy.deepcopy(played), pickle.loads(pickle.dumps(played))]
    twins.append(cross_env.load_record(before))
    endings = [play_out(twin, seed=2).record() for twin in twins]
    assert played.record() == before
    assert endings == [play_out(played, seed=2).record()] * len(twins)
    assert all(twin.winners == played.winners for twin in twins)


def everything_seen(view):
    observations = [view.observation(encoding).tobytes() for encoding in ("basic", "events", "history")]
    return observations, view.legal_moves(), view.hand, view.history, outcome(view), pickle.dumps(view)


@over(GAMES)
def test_samples_fit_the_view_and_hidden_tiles_change_nothing_in_it(options):
    """A sample's record replays, so every draw and pass in it was forced; and it looks the same from that seat."""
    for number, game in enumerate(some_positions(options, seed=3, count=4)):
        for seat in range(game.players) if number == 0 else {game.turn, number % game.players}:
            view = game.view(seat)
            sample = view.sample(seed=number)
            replayed = cross_env.load_record(sample.record())
            assert replayed.hands == sample.hands
            assert replayed.legal_moves() == sample.legal_moves()
            assert everything_seen(view) == everything_seen(sample.view(seat)) == everything_seen(replayed.view(seat))


@over(GAMES)
def test_belief_never_rules_out_a_tile_that_is_held(options):
    slices = cross_env.observation_slices(**options)
    for seed in range(2):
        for count, game in enumerate(positions(start(options, seed), seed)):
            players, hands, tiles = game.players, game.hands, whole_set(game.rules.max_pip)
            seat = count % players
            observation = game.view(seat).observation()
            held = observation[slices["held"]].reshape(players - 1, -1)
            for place, chances in enumerate(held, start=1):
                hand = hands[(seat + place) % players]
                assert all(chances[tiles.index(tile)] > 0 for tile in hand)
                assert chances.sum() == pytest.approx(len(hand), abs=1e-3)
            assert not held[:, (observation[slices["hand"]] + observation[slices["table"]]) > 0].any()


def sampled_chances(view, count):
    players, tiles = view.players, whole_set(view.rules.max_pip)
    chances = np.zeros((players, len(tiles)))
    for seed in range(count):
        for seat, hand in enumerate(view.sample(seed).hands):
            chances[(seat - view.seat) % players, [tiles.index(tile) for tile in hand]] += 1 / count
    return chances[1:].ravel()


def view_with_uneven_belief(options):
    """A view, and its `held` field, in which some tile is ruled out and the others differ in their chances."""
    slices = cross_env.observation_slices(**options)
    for seed in range(100):
        for game in positions(start(options, seed), seed):
            observation = game.view().observation()
            held = observation[slices["held"]].reshape(game.players - 1, -1)
            unseen = observation[slices["hand"]] + observation[slices["table"]] == 0
            levels = np.unique(held[0, unseen])
            if game.boneyard_size and not game.over and len(levels) > 2 and levels[0] == 0:
                return game.view(), held.ravel()
    raise AssertionError("no such position")


@over([{"variant": "cross"}, {"variant": "draw", "draw": "one"}, {"variant": "chicken_foot", "players": 2}])
def test_with_one_opponent_belief_is_the_distribution_of_samples(options):
    view, held = view_with_uneven_belief(options)
    assert sampled_chances(view, 1_000) == pytest.approx(held, abs=0.06)


@over([{"variant": "cross", "players": 3}, {"variant": "chicken_foot"}])
def test_with_several_opponents_samples_use_just_the_tiles_that_belief_allows(options):
    view, held = view_with_uneven_belief(options)
    assert ((sampled_chances(view, 400) > 0) == (held > 0)).all()


def next_leader(rules, last, number):
    if rules.next_leader == "winner" and not last.blocked:
        return last.turn
    opened_by_rule = rules.opening_hands == "first" and number == 0
    return ((last.history[0].seat if opened_by_rule else last.deal["leader"]) + 1) % rules.players


def check_match(match):
    rules, games = match.rules, match.games
    running = np.cumsum([game.points for game in games], axis=0)
    assert match.totals == running[-1].tolist()
    for number, (last, game) in enumerate(pairwise(games)):
        assert game.deal["leader"] == next_leader(rules, last, number)
    if rules.variant in PENALTY_GAMES:
        decided = [t.max() >= (rules.target or np.inf) or number == rules.max_pip for number, t in enumerate(running)]
    else:
        decided = [t.max() >= rules.target and (t == t.max()).sum() == 1 + rules.teams for t in running]
    assert decided == [False] * (len(games) - 1) + [True]
    best = min(match.totals) if rules.variant in PENALTY_GAMES else max(match.totals)
    assert match.winners == [seat for seat, total in enumerate(match.totals) if total == best]
    assert match.legal_moves() == []

    for game, totals in zip(games, running, strict=True):
        if rules.match_ends == "at_once" and max(totals - game.points + points_in_play(game)) >= rules.target:
            before_last_tile = replay_positions(game)[0][-2]
            assert max(totals - game.points + points_in_play(before_last_tile)) < rules.target
            assert (game.points, game.blocked) == (points_in_play(game), False)
        else:
            check_result(game)


@over(MATCHES)
def test_a_match_adds_up_its_hands_and_stops_at_the_right_one(options):
    for seed in range(4):
        check_match(play_out(start(options, seed), seed))


@settings(max_examples=200)
@given(st.sampled_from([*VARIANTS, "all_fives", "all_fives"]), st.integers(0, 2**32))
def test_so_does_a_match_under_any_house_rules(variant, seed):
    match = start(random_options(random.Random(seed), variant, match=True), seed)
    assume(play_some(match, 1000, seed).over)  # under a few rules, hardly anybody ever scores
    check_match(match)
    assert cross_env.load_record(match.record()).totals == match.totals
    last = match.view(0)
    assert outcome(cross_env.View.from_moves(**last.to_dict())) == outcome(last)
