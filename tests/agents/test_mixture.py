"""A mixture plays as one member a hand, and says so in its policy."""

import random

import brute_force
import numpy as np
import pytest
from support import over, start

import cross_env


class First:
    def act(self, view):
        return view.legal_moves()[0]


class Last:
    def act(self, view):
        return view.legal_moves()[-1]


class Drawn:
    """A mixture the plain way: it is told of each of its moves, and keeps the odds of each member."""

    def __init__(self, weights):
        self.odds = dict(weights)

    def policy(self, view):
        total, stated = sum(self.odds.values()), {member: member.policy(view) for member in self.odds}
        weighed = lambda move: sum(odds * stated[member].get(move, 0) for member, odds in self.odds.items())  # noqa: E731
        return {move: weighed(move) / total for move in view.legal_moves()}

    def played(self, view, move):
        self.odds = {member: odds * member.policy(view).get(move, 0) for member, odds in self.odds.items()}


@pytest.mark.slow
@over(
    [
        {"variant": "cross"},
        {"variant": "block", "teams": True},
        {"variant": "all_fives", "players": 3, "match": True, "target": 25},
        {"variant": "draw", "opening": "highest_tile", "draw": "one"},
        {"variant": "mexican_train", "players": 3, "max_pip": 6, "hand_size": 6, "first_turn": "chain"},
    ]
)
def test_members_are_weighed_by_the_seats_own_moves_in_this_hand(options):
    weights = {brute_force.Moody(): 2, cross_env.load_agent("greedy"): 1, cross_env.load_agent("random"): 0.5}
    agent = cross_env.mixture(weights, seed=0)
    for seed in range(2):
        played, plain = start(options, seed), {}
        while not played.over:
            view, hand = played.view(), len(getattr(played, "games", ""))
            seat = plain.setdefault((hand, view.seat), Drawn(weights))
            assert agent.policy(view) == pytest.approx(seat.policy(view), abs=1e-12)
            seat.played(view, move := view.move_name(agent.act(view)))
            played.play(move)


def test_one_member_plays_a_whole_hand_as_often_as_its_weight_says(tmp_path):
    agent = cross_env.mixture({First(): 1, Last(): 3})
    data = dict(np.load(cross_env.collect(agent, tmp_path / "data.npz", 200, variant="block")))
    first, seats = data["action"] == data["action_mask"].argmax(axis=1), 2 * data["hand"] + data["seat"]
    shares = [first[seats == seat].mean() for seat in set(seats)]
    assert set(shares) == {0, 1}
    assert np.mean(shares) == pytest.approx(0.25, abs=0.06)


@pytest.mark.slow
@over(
    [
        {"variant": "block", "max_pip": 2, "hand_size": 3},
        {"variant": "draw", "max_pip": 2},
        {"variant": "mexican_train", "max_pip": 2, "first_turn": "chain"},
    ]
)
def test_its_exact_best_response_is_that_to_a_member_drawn_before_the_deal(options):
    for members in (("greedy", "heuristic"), ("greedy", brute_force.Moody())):
        agents = [cross_env.load_agent(member) if isinstance(member, str) else member for member in members]
        weights = dict(zip(agents, (0.7, 0.3), strict=True))
        found = cross_env.exploit(cross_env.mixture(weights), method="exact", progress=False, **options)
        assert found.win_rate == pytest.approx(brute_force.best_win_rate(weights, options), abs=1e-12)
        assert not found.assumed_deterministic


def test_its_win_rate_is_the_mean_of_its_members():
    agent = cross_env.mixture({"random": 1, "heuristic": 3, "greedy": 0})
    mixed, weak = (cross_env.evaluate(one, "heuristic", 8000, variant="block")[0] for one in (agent, "random"))
    assert mixed.win_rate == pytest.approx((weak.win_rate + 3 * 0.5) / 4, abs=0.012)


def test_it_takes_over_a_hand_that_no_member_would_have_played():
    game, agent = cross_env.Game("block", seed=0), cross_env.mixture({First(): 1, Last(): 1})
    game.play(game.legal_moves()[1])
    while game.turn != game.history[0].seat or len(game.legal_moves()) < 2:
        game.play(game.legal_moves()[0])
    policy = agent.policy(game.view())
    assert policy[game.legal_moves()[0]] == policy[game.legal_moves()[-1]] == 0.5


class Dice:
    chance = random.Random(0)

    def act(self, view):
        return self.chance.choice(view.legal_moves())


@pytest.mark.parametrize(
    ("members", "message"),
    [
        (["greedy"], "a dict from agents to weights"),
        ({}, "a weight above 0"),
        ({"greedy": 0}, "a weight above 0"),
        ({"greedy": -1}, "the weight of 'greedy'"),
        ({"greedy": float("nan")}, "the weight of 'greedy'"),
        ({"gredy": 1}, "did you mean 'greedy'"),
        ({"search:5": 1}, "searches"),
        ({Dice(): 1}, "moves at random"),
    ],
)
def test_what_cannot_be_mixed_is_refused(members, message):
    with pytest.raises(ValueError, match=message):
        cross_env.evaluate(cross_env.mixture(members), "random", 20)
