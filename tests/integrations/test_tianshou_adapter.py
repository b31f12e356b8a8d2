import numpy as np
import pytest
from seat_support import ADAPTER_GAMES, FirstMove, assert_returns_are_the_engines
from support import over

pytest.importorskip("tianshou")

import torch
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, SubprocVectorEnv

from cross_env.integrations.tianshou import TianshouEnv


class LowestId(torch.nn.Module):
    """Q-values under which Tianshou's own masking picks the first legal move."""

    def __init__(self, actions):
        super().__init__()
        self.values = -torch.arange(float(actions))

    def forward(self, obs, state=None, info=None):
        return self.values.expand(len(obs), -1), state


@over(ADAPTER_GAMES)
@pytest.mark.parametrize("workers", [DummyVectorEnv, SubprocVectorEnv])
def test_each_seats_return_in_the_replay_buffer_is_the_engines(options, workers):
    envs = workers([lambda: TianshouEnv(opponent=FirstMove(), **options)])
    try:
        space, buffer = envs.action_space[0], VectorReplayBuffer(400, 1)
        collector = Collector(DiscreteQLearningPolicy(model=LowestId(space.n), action_space=space), envs, buffer)
        collector.reset(gym_reset_kwargs={"seed": 5})
        collector.collect(n_step=400)
    finally:
        envs.close()
    rows = buffer[np.arange(400)]
    steps = zip(*(column[:, None] for column in (rows.rew, rows.done, rows.info.seat)), strict=True)
    assert_returns_are_the_engines(options, steps, episodes=16, seeds=[5])
