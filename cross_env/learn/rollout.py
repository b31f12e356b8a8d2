"""Playing games with the current policy, and giving each seat the credit for its own moves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from cross_env.agents.player import Player
from cross_env.envs.batch import BatchEnv, Step
from cross_env.learn.config import Config
from cross_env.learn.torch_network import MaskedPolicy, device_of
from cross_env.util.arrays import Array

SELF_PLAY = -1


class Samples(NamedTuple):
    """N decisions of the learner."""

    observation: Tensor
    action_mask: Tensor
    action: Tensor
    log_prob: Tensor
    value: Tensor
    outcome: Tensor  # the λ-return: the estimate of the reward that followed

    def take(self, index: Tensor) -> "Samples":
        return Samples(*(field.index_select(0, index) for field in self))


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
            ahead[done[time]] = rewards[time, done[time]]
        value, outcome = values[time], ahead[games, seats[time]]
        returns[time] = outcome
        ahead[games, seats[time]] = np.where(np.isnan(outcome), value, value + gae_lambda * (outcome - value))
    return returns[:-1]


class Rollouts:
    """The games of one rank. In those with an outside opponent, the learner plays one side and it plays the rest."""

    def __init__(self, config: Config, seed: int) -> None:
        self._config, self._rules = config, config.rules
        games = config.ppo.games
        self.env = BatchEnv(
            num_envs=games, seed=seed, observation=config.observation, reward=config.reward, **config.game
        )
        self.step: Step = self.env.reset()
        rows, pool = np.arange(games), len(config.opponents.names)
        shared_out = rows < round(games * config.opponents.share) * (pool > 0)
        self._opponent = np.where(shared_out, rows // self._rules.sides % max(pool, 1), SELF_PLAY)
        self._side = rows % self._rules.sides
        # Brings points to about the size of a win, so that one set of settings suits both rewards.
        self._reward_scale = 1 / self._rules.tiles if config.reward == "points" else 1.0

    @torch.no_grad()
    def collect(self, policy: MaskedPolicy, opponents: Sequence[Player]) -> Samples:
        ppo = self._config.ppo
        shape = ppo.rollout_steps + 1, ppo.games
        seats, values = np.empty(shape, np.int64), np.full(shape, np.nan, np.float32)
        decisions, results = [], []
        for time in range(ppo.rollout_steps + 1):
            seats[time] = self.step.seat
            mine = (self._opponent == SELF_PLAY) | (self.step.seat % self._rules.sides == self._side)
            actions = np.empty(ppo.games, np.int64)
            if mine.any():
                decision = self._decide(policy, mine)
                actions[mine], values[time, mine] = decision[2].cpu().numpy(), decision[4].cpu().numpy()
                decisions.append(decision)
            if time < ppo.rollout_steps:  # the last pass only values the position
                for index, opponent in enumerate(opponents):
                    rows = np.flatnonzero(~mine & (self._opponent == index))
                    actions[rows] = opponent.choose(self.env._dealt(), rows)
                self.step = self.env.step(actions)
                results.append((self.step.rewards * self._reward_scale, self.step.done))

        rewards, done = (np.stack(arrays) for arrays in zip(*results, strict=True))
        outcomes = lambda_returns(seats, values, rewards, done, ppo.gae_lambda)
        return self._gather(decisions or [self._decide(policy, ~mine)], outcomes[~np.isnan(values[:-1])])

    def _decide(self, policy: MaskedPolicy, rows: Array) -> tuple[Tensor, ...]:
        """The fields of `Samples`, but for the outcome."""
        observation, mask = (torch.from_numpy(array[rows]).to(device_of(policy)) for array in self.step[:2])
        logits, value = policy(observation, mask)
        if not (logits.sum() + value.sum()).isfinite():
            raise FloatingPointError("the network's output is NaN or infinite")
        action = torch.multinomial(logits.softmax(dim=1), 1, replacement=True)
        return observation, mask, action[:, 0], logits.log_softmax(dim=1).gather(1, action)[:, 0], value

    @staticmethod
    def _gather(decisions: list[tuple[Tensor, ...]], outcomes: Array) -> Samples:
        fields = [torch.cat(field) for field in zip(*decisions, strict=True)]
        known = np.flatnonzero(~np.isnan(outcomes))
        if not len(known):  # a tiny rollout can settle nothing; a sample with no advantage keeps the ranks in step
            return Samples(*(field[:1] for field in [*fields, fields[-1]]))
        fields.append(torch.from_numpy(outcomes).to(fields[0].device))
        return Samples(*fields).take(torch.from_numpy(known).to(fields[0].device))
