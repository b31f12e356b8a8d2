"""Playing games with the current policy, and giving each seat the credit for its own moves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from cross_env.agents.player import Player
from cross_env.learn.algorithm.training_env import TrainingEnv
from cross_env.learn.models.policies import Forward, Inputs
from cross_env.learn.settings.rewards import Shaping, Transitions, shaped
from cross_env.util.arrays import Array

_SELF_PLAY = -1


class Decisions(NamedTuple):
    """N decisions of a network."""

    inputs: Inputs
    choices: Array  # (N,): the place of the chosen move among its decision's
    log_probs: Array  # (N,)
    values: Array  # (N,)

    @property
    def actions(self) -> Array:
        return self.inputs.actions[self.inputs.starts + self.choices]


class Samples(NamedTuple):
    """The decisions of a rollout, with what they led to."""

    decisions: Decisions
    returns: Array  # (N,): the λ-return, or NaN where the rollout ended too soon to say


def decide(forward: Forward, inputs: Inputs, rng: np.random.Generator) -> Decisions:
    """Sample a move for each decision."""
    with torch.no_grad():
        scores, values = (output.float().cpu().numpy() for output in forward(inputs))
    if not (np.isfinite(scores).all() and np.isfinite(values).all()):
        raise FloatingPointError("the network's output is NaN or infinite")
    starts, counts = inputs.starts, inputs.counts
    scores = scores - np.maximum.reduceat(scores, starts).repeat(counts)
    odds = np.exp(scores, dtype=np.float64)
    totals, running = np.add.reduceat(odds, starts), odds.cumsum()
    drawn = running[starts] - odds[starts] + totals * rng.random(len(starts))
    choices = (running.searchsorted(drawn, "right") - starts).clip(0, counts - 1)
    return Decisions(inputs, choices, (scores[starts + choices] - np.log(totals)).astype(np.float32), values)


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


class Rollout:
    """`steps` decisions in each game of an env.

    In `share` of the games the learner plays one side, and one of the opponents all the others.
    """

    def __init__(self, env: TrainingEnv, steps: int, opponents: Sequence[Player], share: float) -> None:
        self._env, self._opponents, rows, sides = env, opponents, env.games.rows, env.rules.sides
        shared_out = rows < round(len(rows) * share) * bool(opponents)
        self._opponent = np.where(shared_out, rows // sides % max(len(opponents), 1), _SELF_PLAY)
        self._seats = np.empty((steps + 1, len(rows)), np.int64)
        self._values = np.full(self._seats.shape, np.nan, np.float32)
        self._actions, self._done = np.empty((steps, len(rows)), np.int64), np.empty((steps, len(rows)), np.bool_)
        self._rewards = np.empty((steps, len(rows), env.rules.players), np.float32)
        self._decisions: list[Decisions] = []
        self._observations: list[Array] = []

    def play(self, forward: Forward, rng: np.random.Generator, shaping: Shaping | None) -> None:
        env, rows, sides = self._env, self._env.games.rows, self._env.rules.sides
        for time in range(len(self._seats)):
            self._seats[time] = seats = env.games.turn[rows]
            own = (self._opponent == _SELF_PLAY) | (seats % sides == rows % sides)
            if shaping:
                self._observations.append(env.games.observe(env.encoding, rows)[0])
            if own.any():
                decisions = decide(forward, env.policy.inputs(*env.games.observe(env.encoding, rows[own])), rng)
                self._values[time, own] = decisions.values
            if time == len(self._actions):  # the last pass only values the position
                break
            if own.any():
                self._actions[time, own] = decisions.actions
                self._decisions.append(decisions)
            for index, opponent in enumerate(self._opponents):
                if (theirs := ~own & (self._opponent == index)).any():
                    self._actions[time, theirs] = opponent.choose(env.games, rows[theirs])
            self._rewards[time], self._done[time] = env.step(self._actions[time])
        if shaping:
            self._shape(shaping)

    def _shape(self, shaping: Shaping) -> None:
        seen, seats = np.array(self._observations), self._seats
        arrays = seen[:-1], seats[:-1], self._actions, seen[1:], seats[1:], self._rewards, self._done
        flat = [array.reshape(-1, *array.shape[2:]).copy() for array in arrays]
        transitions = Transitions._make([*flat, dict(self._env.encoding.slices), self._env.rules])
        self._rewards = shaped(shaping, transitions).reshape(self._rewards.shape)

    def samples(self, gae_lambda: float) -> Samples | None:
        """None if the learner never had the turn."""
        if not self._decisions:
            return None
        returns = lambda_returns(self._seats, self._values, self._rewards, self._done, gae_lambda)
        inputs, *arrays = zip(*self._decisions, strict=True)
        decisions = Decisions(Inputs.join(inputs), *map(np.concatenate, arrays))
        return Samples(decisions, returns[~np.isnan(self._values[:-1])])
