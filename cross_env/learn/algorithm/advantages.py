"""Giving each seat the credit for its own moves."""

import numpy as np

from cross_env.util.arrays import Array


def lambda_returns(seats: Array, values: Array, rewards: Array, done: Array, gae_lambda: float) -> Array:
    """What each decision led to, for the seat that made it: (T, B), NaN where the rollout ends too soon to say.

    `seats` and `values` are (T + 1, B), `rewards` is (T, B, players) and `done` is (T, B). A seat learns from its
    own later values only: another seat's value knows nothing of the hand that this one's move left.
    """
    games = np.arange(rewards.shape[1])
    ahead = np.full(rewards.shape[1:], np.nan, np.float32)
    returns = np.empty_like(values)
    for time in reversed(range(len(values))):
        if time < len(done):
            ahead[done[time]] = 0
            ahead += rewards[time]
        value, outcome = values[time], ahead[games, seats[time]]
        returns[time] = outcome
        ahead[games, seats[time]] = np.where(np.isnan(outcome), value, value + gae_lambda * (outcome - value))
    return returns[:-1]


def normalised(advantages: Array, usable: Array) -> Array:
    return (advantages - advantages[usable].mean()) / (advantages[usable].std() + 1e-8)
