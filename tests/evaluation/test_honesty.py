"""Intervals cover the truth about 95% of the time, and the sequential test keeps its error rate.

Bounds allow for the simulations' own noise, about three standard errors.
"""

from collections import Counter
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cross_env
from cross_env.evaluation import ratings
from cross_env.evaluation.intervals import Tally, bounded_interval, mean_and_error, points_interval
from cross_env.evaluation.sequential import EdgeTest


def coverage(intervals, truth):
    return np.mean([low <= truth <= high for low, high in intervals])


def paired_deals(random, rate, luck, shape):
    """Mean shares of two hands. With the chance `luck` a deal decides both alike, which widens the true spread."""
    first, second = random.random((2, *shape)) < rate
    return (1.0 * first + np.where(random.random(shape) < luck, first, second)) / 2


@pytest.mark.parametrize("deals", [1, 3, 10, 50, 1000])
@pytest.mark.parametrize("rate", [0.002, 0.03, 0.25, 0.5, 0.9, 0.995])
@pytest.mark.parametrize("luck", [0, 0.7])
def test_win_rate_intervals_cover_at_any_count_and_rate(deals, rate, luck):
    samples = paired_deals(np.random.default_rng(0), rate, luck, (1000, deals))
    covered = coverage([bounded_interval(Tally.of(sample)) for sample in samples], rate)
    assert covered >= 0.925
    if deals * min(rate, 1 - rate) >= 100:
        assert covered <= 0.975


@pytest.mark.parametrize("deals", [5, 100, 2000])
def test_intervals_cover_when_two_agents_seldom_differ(deals):
    differs = np.random.default_rng(0).random((1000, deals)) < 0.004
    shares = [bounded_interval(Tally.of(0.5 + 0.5 * sample)) for sample in differs]
    assert coverage(shares, 0.502) >= 0.925
    points = [points_interval(Tally.of(20.0 * sample), Tally.of(np.array([20, -20]))) for sample in differs]
    assert coverage(points, 0.08) >= 0.925


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "hands", "at_most"),
    [({}, 8, 1), ({}, 200, 0.985), ({"players": 4}, 400, 0.99), ({"teams": True}, 200, 0.985)],
    ids=str,
)
def test_real_evaluations_cover_what_a_long_one_finds(rules, hands, at_most):
    (truth,) = cross_env.evaluate("heuristic", "random", 60_000, seed=10**6, **rules)
    results = [cross_env.evaluate("heuristic", "random", hands, seed, threads=1, **rules)[0] for seed in range(300)]
    assert 0.91 <= coverage([result.ci95 for result in results], truth.win_rate) <= at_most
    assert 0.91 <= coverage([result.points_ci95 for result in results], truth.points) <= at_most


@given(st.lists(st.sampled_from([0, 1 / 8, 1 / 3, 0.5, 1]), min_size=1, max_size=60), st.integers(0, 60))
def test_an_interval_holds_its_mean_and_never_collapses(values, cut):
    values = np.array(values)
    low, high = bounded_interval(Tally.of(values))
    assert 0 <= low <= values.mean() <= high <= 1
    assert high - low > 1 / (len(values) + 1)
    assert bounded_interval(Tally.of(values[:cut]) + Tally.of(values[cut:])) == pytest.approx((low, high))
    assert bounded_interval(Tally.of(1 - values)) == pytest.approx((1 - high, 1 - low))
    mean, error = mean_and_error(values)
    assert mean - error <= low + 1e-12 and high - 1e-12 <= mean + error


def test_on_many_plain_wins_and_losses_the_interval_is_the_textbook_one():
    assert bounded_interval(Tally.of(np.arange(10_000) < 2000)) == pytest.approx((0.1922, 0.2078), abs=2e-4)


def true_rates(elo, pairs, sides):
    strengths = 10 ** (np.array(elo) / 400)
    return np.array([strengths[one] / (strengths[one] + (sides - 1) * strengths[other]) for one, other in pairs])


@pytest.mark.parametrize("sides", [2, 3, 8])
@pytest.mark.parametrize("elo", [[-50, 50], [-700, -100, 20, 780]])
def test_ratings_recover_the_strengths_behind_exact_win_rates(elo, sides, monkeypatch):
    monkeypatch.setattr(ratings, "RESAMPLES", 2)
    pairs = np.array(list(permutations(range(len(elo)), 2)))
    shares = true_rates(elo, pairs, sides)[:, None].repeat(200_000, axis=1)
    assert ratings.rate(pairs, shares, sides, seed=0)[0] == pytest.approx(elo, abs=0.5)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("elo", "deals", "shared_luck", "at_most"),
    [([-80, 0, 80], 200, False, 0.98), ([-80, 0, 80], 200, True, 0.985), ([-80, 0, 80], 5, False, 1),
     ([-400, -100, 500], 30, False, 1)],
)  # fmt: skip
def test_rating_intervals_cover(elo, deals, shared_luck, at_most, monkeypatch):
    monkeypatch.setattr(ratings, "RESAMPLES", 300)
    random, pairs, covered = np.random.default_rng(0), np.array(list(combinations(range(3), 2))), []
    for seed in range(150):
        luck = random.random((2, 1 if shared_luck else 3, deals))
        low, high = ratings.rate(pairs, (luck < true_rates(elo, pairs, 2)[:, None]).mean(axis=0), 2, seed)[1].T
        covered.append((low <= elo) & (elo <= high))
    assert 0.9 <= np.mean(covered) <= at_most


def run_test(edges, margin, error, step=500):
    test = EdgeTest(margin, error)
    for start in range(0, len(edges), step):
        if test.add(edges[start : start + step]):
            break
    return test


@pytest.mark.parametrize("error", [0.05, 0.3])
@pytest.mark.parametrize(
    ("edge", "right"),
    [(0, {"level"}), (0.1, {"stronger"}), (-0.1, {"weaker"}), (0.01, {"stronger", "level"})],
)
def test_the_sequential_test_keeps_its_error_rate(edge, right, error):
    samples = paired_deals(np.random.default_rng(0), 0.5 + edge, 0.7, (400, 3000)) - 0.5
    verdicts = Counter(run_test(sample, 0.1, error, step=200).verdict for sample in samples)
    assert "undecided" not in verdicts
    assert sum(count for verdict, count in verdicts.items() if verdict not in right) <= error * len(samples)


def test_the_sequential_test_is_not_fooled_by_many_small_gains_and_a_rare_loss():
    samples = np.where(np.random.default_rng(0).random((300, 4000)) < 0.02, -0.49, 0.01)
    assert np.mean([run_test(sample, 0.01, 0.05).verdict == "level" for sample in samples]) >= 0.95


def test_the_sequential_test_stops_sooner_on_a_larger_edge_and_at_the_same_deal_however_it_is_fed():
    random, needed = np.random.default_rng(0), []
    for edge in (0.3, 0.1, 0.02):
        edges = paired_deals(random, 0.5 + edge, 0, (20_000,)) - 0.5
        whole, stepwise = run_test(edges, 0.01, 0.05, step=20_000), run_test(edges, 0.01, 0.05, step=7)
        assert (whole.verdict, whole.deals) == ("stronger", stepwise.deals)
        needed.append(whole.deals)
    assert needed[0] < 50 < needed[1] < 500 < needed[2]
