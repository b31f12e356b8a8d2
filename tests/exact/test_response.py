"""Exact best responses, against a plain search of every game and against play."""

import random

import brute_force
import numpy as np
import pytest
from brute_force import Moody
from support import VARIANTS, accepts, label, over, random_options

import cross_env
from cross_env.exact import tree

TINY = {"max_pip": 2}


def exact(agent, **options):
    return cross_env.exploit(agent, method="exact", progress=False, **options)


def house_games(count):
    """Random house rules on the smallest set."""
    chance = random.Random(0)
    drawn = (random_options(chance, chance.choice(VARIANTS)) | {"hand_size": 2, **TINY} for _ in range(4 * count))
    games = [{name: value for name, value in options.items() if name != "players"} for options in drawn]
    return [options for options in games if accepts({"players": 2, **options})][:count]


@pytest.mark.slow
@over(
    [
        *house_games(4),
        *({"variant": variant, **TINY} for variant in ("sebastopol", "mexican_train", "block")),
        {"variant": "all_fives", "reserve": 1, **TINY},
        {"variant": "draw", "hand_size": 1, "opening": "highest_double", "reserve": 1, **TINY},
        {"variant": "draw", "opening": "highest_tile", "draw": "one", **TINY},
        {"variant": "chicken_foot", "draw": "none", "hub": 1, "blank_penalty": 25, **TINY},
        {"variant": "mexican_train", "first_turn": "chain", "dead_double": "block", **TINY},
        {"variant": "maltese_cross", "unlock": "all", "hand_size": 3, **TINY},
        {"variant": "mexican_train", "first_turn": "chain", "max_pip": 3, "hand_size": 1, "draw": "none"},
        {"variant": "mexican_train", "after_double": "anywhere", "reserve": 1, **TINY},
        {"variant": "block", "tied_block": "against_blocker", "winner_scores": "one", **TINY},
        {"variant": "fives_and_threes", "hand_size": 2, **TINY},
    ]
)
def test_it_equals_a_search_of_every_game(options):
    assert exact(Moody(), **options).win_rate == pytest.approx(
        brute_force.best_win_rate({Moody(): 1}, options), abs=1e-12
    )


class Projection:
    """A fixed random network on the `belief` fields, which the `history` encoding begins with too."""

    def __init__(self, observation, **options):
        self.observation, self.size = observation, cross_env.observation_slices(**options)["lacks_double"].stop

    def act_batch(self, observations, masks):
        weights = np.random.default_rng(0).integers(-1000, 1000, (self.size, masks.shape[1])).astype(np.float32)
        scores = np.einsum("no,oa->na", np.round(8 * observations[:, : self.size]), weights)
        return np.where(masks, scores, -np.inf).argmax(axis=1)


def test_merging_histories_changes_nothing():
    options = {"variant": "draw", "max_pip": 3, "hand_size": 4}
    merged, apart = (exact(Projection(name, **options), **options) for name in ("belief", "history"))
    assert merged.win_rate == pytest.approx(apart.win_rate, abs=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS)
def test_every_game_at_double_three_is_within_reach_and_no_player_beats_the_figure(variant):
    result = exact("greedy", variant=variant, max_pip=3)
    (played,) = cross_env.evaluate("heuristic", "greedy", 4000, **result.rules)
    assert result.rules == {"variant": variant, "players": 2, "max_pip": 3, "hand_size": 3}
    assert max(played.ci95[0], 0.5 - 1e-12) <= result.win_rate < 0.8, label(result.rules)


def test_the_result_depends_on_neither_threads_nor_the_size_of_a_step(monkeypatch):
    options = {"variant": "block", "max_pip": 3}
    whole = exact("heuristic", **options)
    monkeypatch.setattr(tree, "_NODES_A_STEP", 128)
    one, three = (exact("heuristic", threads=threads, **options) for threads in (1, 3))
    assert one == three
    assert one.win_rate == pytest.approx(whole.win_rate, abs=1e-12)


def test_points_are_the_responders():
    """With one tile each there is no choice, so the response is just the other seat."""
    level = exact("random", variant="all_fives", max_pip=3, hand_size=1, draw="none")
    assert (level.win_rate, level.points) == pytest.approx((0.5, 0))
    assert exact("random", variant="mexican_train", max_pip=3).points > 1


def test_an_agent_without_a_policy_is_taken_to_be_deterministic():
    class First:
        def act(self, view):
            return view.legal_moves()[0]

    class FirstInBatches:
        def act_batch(self, observations, masks):
            return masks.argmax(axis=1)

    class Stated(First):
        def policy(self, view):
            return {self.act(view): 1}

    results = [exact(agent(), variant="draw", **TINY) for agent in (First, FirstInBatches, Stated)]
    assert [result.assumed_deterministic for result in results] == [True, True, False]
    assert [result.win_rate for result in results] == pytest.approx([results[0].win_rate] * 3)
    assert results[0].win_rate > 0.5


def test_the_agent_is_asked_only_about_positions_that_can_arise():
    class Sceptic(Moody):
        asked = 0

        def policy(self, view):
            rebuilt = cross_env.View.from_moves(**view.to_dict())
            assert np.array_equal(rebuilt.observation("history"), view.observation("history"))
            self.asked += 1
            return super().policy(view)

    for options in ({"variant": "sebastopol"}, {"variant": "mexican_train", "first_turn": "chain"}):
        exact(agent := Sceptic(), **TINY, **options)
        assert agent.asked > 10


@pytest.mark.parametrize(
    ("agent", "options", "reason"),
    [
        ("heuristic", {}, r"about 10\^37 histories.*try max_pip=3 with hand_size=3"),
        ("heuristic", {"variant": "mexican_train", "max_pip": 18}, "too large"),
        ("random", {"max_pip": 4, "hand_size": 4}, r"would take .* (hours|days), more than the 60 minutes allowed"),
        ("random", {"max_pip": 3, "seconds": 0.001}, "try max_pip=2"),
        ("random", {"max_pip": 3, "seconds": "soon"}, "seconds must be a number"),
        ("random", {"max_pip": 3, "players": 3}, "between two players"),
        ("random", {"max_pip": 3, "match": True}, "single hands"),
        ("search:5", TINY, "cannot say how likely each move is"),
        ("random", {"out": "folder", **TINY}, "out is for"),
    ],
)
def test_what_cannot_be_done_is_refused(agent, options, reason):
    with pytest.raises(ValueError, match=reason):
        exact(agent, **options)


def test_what_would_not_fit_in_memory_is_refused(monkeypatch, tmp_path):
    (limit := tmp_path / "memory.max").write_text(f"{10**9}\n")
    monkeypatch.setattr("cross_env.util.capacity._CONTAINER_LIMITS", [limit])
    with pytest.raises(ValueError, match="GB of memory, where the machine has 1;"):
        cross_env.solve(tmp_path / "nash", variant="block", max_pip=4, hand_size=5, seconds=1e9)
