"""Means and intervals over training seeds."""

import numpy as np
import pytest

from cross_env.evaluation.intervals import t_interval
from cross_env.evaluation.over_seeds import learning_curve, means


@pytest.mark.parametrize(("seeds", "t"), [(2, 12.7062), (3, 4.3027), (5, 2.7764), (31, 2.0423), (1001, 1.9623)])
def test_the_interval_is_students(seeds, t):
    values = np.random.default_rng(0).normal(size=seeds)
    margin = t * values.std(ddof=1) / seeds**0.5
    assert t_interval(values) == pytest.approx((values.mean() - margin, values.mean() + margin), rel=2e-4)


def test_one_seed_has_no_interval_and_a_rates_stays_within_bounds():
    assert means([0.6], None, [[]], "entropy") == {"win_rate": 0.6, "ci95": None}
    assert means([0.3, 0.7], None, [[], []], "entropy")["ci95"] == (0, 1)


def test_the_gain_is_measured_seed_by_seed():
    found = means([0.52, 0.62, 0.72], [0.5, 0.6, 0.7], [[]] * 3, "entropy")
    assert (found["gain"], *found["gain_ci95"]) == pytest.approx([0.02] * 3)
    assert "gain" not in means([0.5, 0.6], [0.5, None], [[]] * 2, "entropy")


def test_a_curve_has_the_steps_at_which_every_seed_was_measured():
    one = [{"steps": 1}, {"steps": 2, "x": 1}, {"steps": 3, "x": 2}, {"steps": 4, "x": 3}]
    other = [{"steps": 4, "x": 5}, {"steps": 2, "x": 3}, {"steps": 6, "x": 9}]
    assert [(steps, point.mean) for steps, point in learning_curve([one, other], "x").items()] == [(2, 2), (4, 4)]
    found = means([0.5, 0.5], None, [one, other], "x")
    assert (found["metric_mean"], found["steps"]) == (6, 5)
