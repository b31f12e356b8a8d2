"""`by_deal`, for paired tests."""

import numpy as np
import pytest

import cross_env
from cross_env.evaluation.bounds import as_bound


class First:
    def act_batch(self, observations, masks):
        return masks.argmax(axis=1)


def test_a_place_is_the_same_deal_in_every_result_of_a_seed():
    few, many = (cross_env.evaluate(First(), "easy", hands, players=3, variant="block")[0] for hands in (300, 2400))
    assert many.by_deal.shape == (800,) and many.by_deal.mean() == pytest.approx(many.win_rate)
    assert few.by_deal.tolist() == many.by_deal[:100].tolist() and len(set(few.by_deal)) > 3


def test_equals_win_an_even_share_of_every_deal():
    assert cross_env.evaluate(First(), First(), 200)[0].by_deal.tolist() == [0.5] * 100


def test_tournaments_and_bounds_have_it_too():
    (stronger,), (weaker,) = (one.results for one in cross_env.tournament(["greedy", "random"], 400).standings)
    assert np.array_equal(stronger.by_deal, 1 - weaker.by_deal)
    for result in (stronger, weaker, as_bound(stronger, "train"), as_bound(weaker, "train")):
        assert result.by_deal.mean() == pytest.approx(result.win_rate)
