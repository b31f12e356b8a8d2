"""What must hold in every game, under every set of house rules."""

import copy
import pickle
import random
import re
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
    TABLES,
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
) | st.builds(random_options, st.integers(0, 2**32).map(random.Random), st.sampled_from([*VARIANTS, *TABLES]))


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
    if game.history[-1].move == "pass" and len(game.history) > 1:  # no closing round of passes
        assert rules.after_double == "anywhere" and len(set(halves(laid_tiles(game)[-1]))) == 1
    check_result(game)


def points_in_play(game, totals=None):
    """What each seat's side scored for its counts and for passes, from the table and the moves alone."""
    rules, laid, points = game.rules, game._scene().placements, np.zeros(game.players, int)
    for number, tile in enumerate(laid if rules.variant == "all_fives" else (), start=1):
        count = count_ends(laid[:number]).total
        fives, threes = (0 if count % unit else count // unit for unit in (5, 3))
        scored = 5 * fives if rules.count == "fives" else fives + threes
        if rules.match_ends != "exact" or totals[tile.seat] + points[tile.seat] + scored <= rules.target:
            points[tile.seat % rules.sides :: rules.sides] += scored
    turns = [turn for turn in game.history if turn.move != "draw"]
    story = "".join("p" if turn.move == "pass" else "t" for turn in turns)
    for run in re.finditer(f"t(?={'p' * (game.players - 1)}t)", story):
        points[turns[run.start()].seat % rules.sides :: rules.sides] += rules.pass_bonus
    if story.startswith("tp"):
        points[turns[0].seat % rules.sides :: rules.sides] += rules.first_pass_bonus * len(set(halves(turns[0].move)))
    return points.tolist()


def finish_bonus(game):
    rules, tile, before = game.rules, halves(game.history[-1].move), replay_positions(game)[0][-2].ends
    double, both = tile[0] == tile[1], sorted(before) == sorted(tile)
    return max(
        rules.out_on_double * double,
        rules.out_on_blank * (tile == (0, 0)),
        rules.out_on_both_with_double * both if double else rules.out_on_both_ends * both,
    )


def pips_left(game):
    return [sum(sum(halves(tile)) or game.rules.blank_penalty for tile in hand) for hand in game.hands]


def layers(game):
    return [turn.seat for turn in game.history if turn.move not in ("draw", "pass")]


def block_winners(game, partners):
    rules, pips, laid = game.rules, pips_left(game), layers(game)
    if rules.team_block == "blocker_and_next":
        weights = [sum(pips[seat] for seat in side if seat in (laid[-1], (laid[-1] + 1) % 4)) for side in partners]
    else:
        weights = [(min if rules.team_block == "lightest_hand" else sum)(pips[s] for s in side) for side in partners]
    level = [seat for seat, weight in enumerate(weights) if weight == min(weights)]
    if rules.tied_block == "tie" or not laid:
        return level
    side = partners[laid[0 if rules.tied_block == "opener" else -1]]
    return [seat for seat in level if (seat in side) != (rules.tied_block == "against_blocker")] or level


def check_result(game, totals=None):
    rules, seats, pips = game.rules, range(game.players), pips_left(game)
    partners = [[other for other in seats if other == seat or (rules.teams and other == seat ^ 2)] for seat in seats]
    best = block_winners(game, partners) if game.blocked else partners[game.hand_sizes.index(0)]
    own = sum(pips[seat] for seat in partners[best[0]])
    rest = sum(pips) - own
    if rules.variant == "all_fives":
        bonus = {"nearest": 5 * round(rest / 5), "down": rest - rest % 5, "one": not game.blocked}[rules.bonus]
    else:
        usual = rest if rules.teams else rest - own
        bonus = {"difference": usual, "total": rest, "all": rest + own, "one": 1}[rules.winner_scores]
        bonus += finish_bonus(game) if rules.variant in ("block", "draw") and not game.blocked else 0
    points = [made + bonus * (partners[seat] == best) for seat, made in enumerate(points_in_play(game, totals))]
    assert game.points == (pips if rules.variant in PENALTY_GAMES else points)
    most_points = [seat for seat in seats if points[seat] == max(points)]
    assert game.winners == (most_points if rules.variant == "all_fives" else best)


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
    if rules.next_leader != "rotate" and not last.blocked:
        return last.turn
    if rules.next_leader == "hand_winner":
        pips, laid = pips_left(last), layers(last)
        lightest = min(last.winners, key=lambda seat: (pips[seat], (seat - laid[-1]) % rules.players))
        return lightest if len(last.winners) == 1 + rules.teams else (laid[0] + 1) % rules.players
    opened_by_rule = rules.opening_hands == "first" and number == 0
    return ((last.history[0].seat if opened_by_rule else last.deal["leader"]) + 1) % rules.players


def check_match(match):
    rules, games = match.rules, match.games
    running = [np.zeros(rules.players, int)]
    for game in games:
        totals = running[-1] + game.points
        running.append(totals * (not (rules.match_resets and totals.all())))
    before, running = running[:-1], running[1:]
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

    for game, totals in zip(games, before, strict=True):
        if rules.match_ends != "after_hand" and max(totals + points_in_play(game, totals)) >= rules.target:
            before_last_tile = replay_positions(game)[0][-2]
            assert max(totals + points_in_play(before_last_tile, totals)) < rules.target
            assert (game.points, game.blocked) == (points_in_play(game, totals), False)
        else:
            check_result(game, totals)
    assert rules.match_ends != "exact" or best == rules.target


@over(MATCHES)
def test_a_match_adds_up_its_hands_and_stops_at_the_right_one(options):
    for seed in range(4):
        check_match(play_out(start(options, seed), seed))


@settings(max_examples=200)
@given(st.sampled_from([*VARIANTS, "all_fives", "all_fives", *TABLES]), st.integers(0, 2**32))
def test_so_does_a_match_under_any_house_rules(variant, seed):
    match = start(random_options(random.Random(seed), variant, match=True), seed)
    assume(play_some(match, 1000, seed).over)  # under a few rules, hardly anybody ever scores
    check_match(match)
    assert cross_env.load_record(match.record()).totals == match.totals
    last = match.view(0)
    assert outcome(cross_env.View.from_moves(**last.to_dict())) == outcome(last)
