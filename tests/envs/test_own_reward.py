"""A function of the outcome as the reward, in each environment."""

import gymnasium
import numpy as np
import pytest
from support import halves, over, random_actions, same_steps, stepped, whole_set

import cross_env


def shed_pips(outcome):
    return -outcome.pips / 10


def pips_left(game):
    return [sum(sum(halves(tile)) for tile in hand) for hand in game.hands]


@over([{"variant": "draw"}, {"variant": "dominican", "match": True, "target": 60}])
def test_a_function_that_restates_a_named_reward_gives_the_same_steps(options):
    def win(outcome):
        return 2 * outcome.winners - 2 * outcome.winners.mean(axis=1, keepdims=True)

    def points(outcome):
        return outcome.points - np.roll(outcome.points, 1, axis=1)

    for own in (win, points):
        ours, named = (cross_env.BatchEnv(num_envs=16, seed=0, reward=each, **options) for each in (own, own.__name__))
        steps = stepped(ours, ours.reset(), 80)
        assert same_steps(steps, stepped(named, named.reset(), 80)) and sum(step.done.sum() for step in steps) > 16


def test_the_outcome_is_that_of_the_games_that_ended():
    outcomes, blocks = [], set()
    batch = cross_env.BatchEnv(
        "block", 32, seed=0, autoreset=False, reward=lambda end: outcomes.append(end) or end.pips
    )
    step, chance = batch.reset(), np.random.default_rng(0)
    while step.action_mask.any():
        step = batch.step(random_actions(step.action_mask, chance))
        for place, row in enumerate(np.flatnonzero(step.done)):
            game, outcome = batch.game(row), outcomes[-1]
            assert step.rewards[row].tolist() == pips_left(game)
            assert outcome.hands[place].tolist() == [[tile in hand for tile in whole_set(6)] for hand in game.hands]
            blocks.add((outcome.blocked[place], game.blocked))
    assert blocks == {(False, False), (True, True)}


def test_the_pettingzoo_and_gymnasium_environments_pay_it():
    env = cross_env.env("block", reward=shed_pips)
    env.reset(seed=0)
    while not env.game.over:
        env.step(env.game.legal_moves()[0])
    assert list(env.rewards.values()) == pytest.approx([-pips / 10 for pips in pips_left(env.game)])

    env = gymnasium.make("cross_env:CrossDominoes-v0", variant="block", reward=shed_pips)
    (_, info), ended = env.reset(seed=0), False
    while not ended:
        _, reward, ended, _, info = env.step(info["action_mask"].argmax())
    assert reward == pytest.approx(-pips_left(env.unwrapped.game)[info["seat"]] / 10) and reward < 0


@pytest.mark.parametrize(
    ("reward", "reason"),
    [
        (lambda outcome: outcome.pips[:, 0], r"shaped \(n, players\), \(1, 2\), not the shape \(1,\)"),
        (lambda outcome: None, "not None"),
        (lambda outcome: "win", "not 'win'"),
        (lambda outcome: outcome.pips * np.nan, "NaN"),
    ],
)
def test_a_wrong_result_is_named_and_the_batch_goes_on(reward, reason):
    batch = cross_env.BatchEnv("block", 1, seed=0, reward=reward)
    with pytest.raises(ValueError, match=reason):
        stepped(batch, batch.reset(), 30)
    assert not batch.game(0).over


def test_a_forfeit_has_no_outcome():
    with pytest.raises(ValueError, match="no outcome"):
        cross_env.env(reward=shed_pips, illegal_move="lose")
