"""What agents say of their own play."""

from collections import Counter

import numpy as np
import pytest
from support import DATA, play_some

import cross_env

NETWORK = DATA / "agent-v1.onnx"


def choices(agent, count, after=0):
    options = agent.rules.to_dict() if agent.rules else {}
    games = (play_some(cross_env.Game(**options, seed=seed), after + seed % 8 if options.get("max_pip") != 2 else 0)
             for seed in range(1000))  # fmt: skip
    views = (game.view() for game in games if len(game.legal_moves()) > 1)
    return [next(views) for _ in range(count)]


@pytest.mark.parametrize(
    ("name", "temperature"),
    [("random", 0), ("greedy", 0), ("heuristic", 0), (NETWORK, 0), (NETWORK, 2),
     (DATA / "frozen" / "solution-v1.safetensors", 0)],
)  # fmt: skip
def test_a_policy_is_how_the_agent_acts(name, temperature):
    agent = cross_env.load_agent(name, seed=0, temperature=temperature)
    for view in choices(agent, 6):
        policy, made = agent.policy(view), Counter(agent.act(view) for _ in range(300))
        assert list(policy) == view.legal_moves()
        assert sum(policy.values()) == pytest.approx(1)
        for move, probability in policy.items():
            error = np.sqrt(probability * (1 - probability) / 300)
            assert made[view.action_id(move)] / 300 == pytest.approx(probability, abs=4 * error + 0.004)


def test_masters_policy_is_the_weights_of_the_search_that_it_moves_by(tmp_path):
    agent, spread = cross_env.load_agent("master:16", seed=0), 0
    for view in choices(agent, 12, after=16):  # past the opening, where it does not search
        policy = agent.policy(view)
        assert list(policy) == view.legal_moves() and sum(policy.values()) == pytest.approx(1)
        assert policy[view.move_name(agent.act(view))] == max(policy.values())
        spread += max(policy.values()) < 0.9
    assert spread > 2
    data = np.load(cross_env.collect("master:16", tmp_path / "data.npz", hands=2))
    assert (data["policy"][np.arange(len(data["action"])), data["action"]] == data["policy"].max(axis=1)).all()
    assert data["policy"].max(axis=1).min() < 0.9


def test_in_the_opening_master_gives_its_networks_move_all_the_weight():
    master, expert = cross_env.load_agent("master", seed=0), cross_env.load_agent("expert")
    for view in (play_some(cross_env.Game(seed=seed), seed % 4).view() for seed in range(12)):
        assert master.policy(view) == expert.policy(view)


def test_a_networks_value_foretells_its_reward():
    agent, values, rewards = cross_env.load_agent("expert"), [], []
    for seed in range(60):
        game, last = cross_env.Game(seed=seed), 0
        while not game.over:
            last = agent.value(game.view()) if game.turn == 0 and len(game.legal_moves()) > 1 else last
            game.play(agent.act(game.view()))
        values.append(last)
        rewards.append(0 in game.winners)
    assert np.corrcoef(values, rewards)[0, 1] > 0.5


def test_a_plain_search_and_seats_off_turn_have_no_policy():
    game = cross_env.Game(seed=0)
    with pytest.raises(ValueError, match="cannot say how likely each move is"):
        cross_env.load_agent("search:5").policy(game.view())
    for method in (cross_env.load_agent("expert").policy, cross_env.load_agent("expert").value):
        with pytest.raises(ValueError, match="not the turn"):
            method(game.view(1 - game.turn))


@pytest.mark.parametrize(
    ("stated", "reason"),
    [
        (lambda moves: [1.0], "must be a dict"),
        (lambda moves: {moves[0]: 0.5}, "add up to 0.5"),
        (lambda moves: {moves[0]: float("nan")}, "must be a number"),
        (lambda moves: {moves[0]: 1.5, moves[-1]: -0.5}, "must be a number"),
        (lambda moves: {"9-9": 1}, "9-9"),
    ],
)
def test_a_users_wrong_policy_is_named(stated, reason):
    class Mine:
        def act(self, view):
            return view.legal_moves()[0]

        def policy(self, view):
            return stated(view.legal_moves())

    with pytest.raises(ValueError, match=f"Mine gave a wrong policy.*{reason}"):
        cross_env.exploit(Mine(), method="exact", variant="block", max_pip=2)
