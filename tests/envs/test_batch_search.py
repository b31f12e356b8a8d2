"""A search of one's own: copying rows, sampling their deals, and playing them out."""

import re
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from seat_support import FirstMove
from support import GAMES, MATCHES, over, play_out, positions, same_steps, start

import cross_env
from cross_env import BatchEnv, Game


def under_way(options, seed=0):
    """Unfinished positions, from the deal on."""
    found = [
        played.copy() for number, played in enumerate(islice(positions(start(options, seed)), 40)) if number % 5 == 0
    ]
    return [played for played in found if not played.over]


def holding(games, options, **settings):
    batch = BatchEnv(num_envs=len(games), seed=0, skip_forced=False, autoreset=False, **options, **settings)
    batch.reset(games=games)
    return batch


def shed_pips(outcome):
    return -outcome.pips / 10


@pytest.mark.parametrize(
    ("options", "belief"),
    [(options, None) for options in GAMES[::4] + MATCHES[::2]]
    + [(options, "expert") for options in ({}, {"variant": "dominican"}, {"variant": "draw", "match": True})],
    ids=str,
)
def test_samples_fit_the_view_and_depend_on_nothing_else(options, belief):
    games = under_way(options)
    views = [game.view() for game in games]
    real = holding(games, options, observation="history")
    others = [BatchEnv.from_views(views, seed, observation="history", skip_forced=False) for seed in (1, 2)]
    assert not np.array_equal(real.state(), others[0].state())
    samples = [batch.sample(3, seed=5, belief=belief) for batch in (real, *others)]
    assert same_steps(samples[0].observe(), real.take(np.arange(len(games)).repeat(3)).observe())
    assert not np.array_equal(samples[0].state(), real.sample(3, seed=6, belief=belief).state())
    first, *rest = [(deals.state(), deals.play_out("random"), *deals.get_state().values()) for deals in samples]
    assert all(np.array_equal(*pair) for other in rest for pair in zip(first, other, strict=True))


@over([{}, {"variant": "block", "teams": True}])
def test_each_rows_deals_follow_the_belief_of_its_own_mover(options):
    expert, hidden = cross_env.load_agent("expert"), cross_env.observation_slices(observation="state", **options)
    views = []
    game = Game(seed=2, **options)
    while len(game.history) < 12:
        game.play(expert.act(game.view()))
        views.append(game.view())
    batch, errors = BatchEnv.from_views(views := views[-3:], seed=0), []
    believed = [
        [chance for place in range(1, view.players) for chance in belief[(view.seat + place) % view.players].values()]
        for view, belief in zip(views, map(expert.belief, views), strict=True)
    ]
    for belief in (expert, None):
        hands = batch.sample(4000, seed=0, belief=belief).state()[:, hidden["other_hands"]].reshape(3, 4000, -1)
        errors.append(np.abs(hands.mean(axis=1) - believed).sum(axis=1))
        lagged = [np.corrcoef(tile[1:], tile[:-1])[0, 1] for tile in hands[0].T if tile.std() > 0.2]
        assert abs(np.mean(lagged)) < 0.03  # a deal says next to nothing of the next
    assert (errors[0] < errors[1] / 2).all()


@pytest.mark.parametrize("reward", ["win", "points", shed_pips])
@over([{"variant": "all_fives", "players": 3}, {"variant": "jamaican", "match": True, "target": 2}, MATCHES[0]])
def test_playing_out_pays_what_stepping_does_and_pays_it_again(options, reward):
    batch = BatchEnv(num_envs=6, seed=0, reward=reward, **options)
    batch.reset()
    stepped, played, paid = batch.take(range(6)), batch.take(range(6)), 0
    while stepped.observe().action_mask.any():
        paid += stepped.step(stepped.ask(FirstMove())).rewards
    assert paid.any()
    for finished in (played, played, stepped, stepped.sample(1, belief="expert"), batch):
        assert np.array_equal(finished.play_out(FirstMove()), paid)
    assert batch.observe().action_mask.any(axis=1).all() and not played.observe().action_mask.any()


def test_more_rows_than_are_played_at_once():
    rewards = BatchEnv.from_views([Game("block", seed=0).view()], threads=2).sample(5000).play_out("heuristic")
    assert rewards.shape == (5000, 2) and rewards[-500:].any() and not rewards.sum(axis=1).any()


def test_copies_leave_their_source_alone():
    batch = BatchEnv(num_envs=4, seed=0, copy=False)
    step = batch.reset()
    before = type(step)(*(part.copy() for part in step))
    some = batch.take([3, 0, 3])
    assert some.num_envs == 3 and np.array_equal(some.state(), batch.state()[[3, 0, 3]])
    some.step(some.ask("random"))
    some.play_out("random")
    batch.sample(2).play_out("random")
    assert same_steps(step, before) and same_steps(batch.observe(), before)


def test_a_view_with_one_legal_move_is_not_played_on():
    view = next(game.view() for game in positions(Game(seed=0)) if len(game.legal_moves()) == 1)
    step = BatchEnv.from_views([view]).sample(2).observe()
    assert (step.observation == view.observation()).all() and (step.seat == view.seat).all()


class Remembering:
    def for_hand(self):
        return FirstMove()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda batch: batch.sample(2**24), "GB of memory.*lower count"),
        (lambda batch: batch.sample(0), "count"),
        (lambda batch: batch.sample(2, belief=FirstMove()), "belief takes"),
        (lambda batch: batch.take(np.broadcast_to(0, 2**40)), "GB of memory.*fewer rows"),
        (lambda batch: batch.take([0, 1024]), "a row .*1024"),
        (lambda batch: batch.take([-1]), "a row .*-1"),
        (lambda batch: batch.take([]), "one or more row numbers"),
        (lambda batch: batch.take([True, False]), "row numbers"),
        (lambda batch: batch.play_out(Remembering()), "remembers"),
        (lambda _: BatchEnv.from_views(Game().view()), "a list of one or more views"),
        (lambda _: BatchEnv.from_views([Game()]), "row 0: .*view"),
        (lambda _: BatchEnv.from_views([Game().view(), Game("draw").view()]), "row 1: the view is of"),
        (lambda _: BatchEnv.from_views([(game := Game()).view(1 - game.turn)]), "row 0: it is not the turn"),
        (lambda _: BatchEnv.from_views([play_out(Game()).view()]), "row 0: the hand is over"),
        (lambda _: BatchEnv.from_views([Game().view()], max_pip=9), "max_pip"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(call, message):
    batch = BatchEnv(num_envs=1024, seed=0)
    before = batch.reset()
    with pytest.raises(ValueError, match=message):
        call(batch)
    assert same_steps(batch.observe(), before)


def test_the_manuals_search_scores_a_move_that_wins_at_once_as_a_win():
    page = (Path(__file__).parents[2] / "docs" / "batches.md").read_text()
    (example,) = [code for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL) if "from_views" in code]
    game = Game("cross", seed=0)
    while not game.over:
        view = game.view()
        game.play(view.legal_moves()[0])
    assert game.winners == [view.seat]
    names = {"cross_env": cross_env, "np": np, "view": view}
    exec(example.partition("\n")[2], names)  # all but the line that sets `view`
    assert names["values"].max() == 1
