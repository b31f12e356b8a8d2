from pathlib import Path

import gymnasium
import pytest
from seat_support import ADAPTER_GAMES, ENV_ID, FirstMove, assert_returns_are_the_engines
from support import over

pytest.importorskip("agilerl")

import torch
from agilerl.algorithms import PPO
from agilerl.rollouts import collect_rollouts


class Recorded(gymnasium.vector.VectorWrapper):
    def reset(self, **_):
        observations, info = self.env.reset(seed=5)
        self.seats = [info["seat"]]
        return observations, info

    def step(self, actions):
        step = self.env.step(actions)
        self.seats.append(step[-1]["seat"])
        return step


@over(ADAPTER_GAMES)
def test_ppo_reads_the_mask_and_each_seats_return_in_its_buffer_is_the_engines(options):
    env = Recorded(gymnasium.make_vec(ENV_ID, 8, opponent=FirstMove(), **options))
    agent = PPO(env.single_observation_space, env.single_action_space, num_envs=8, learn_step=8 * 150)
    *_, last = (layer for layer in agent.actor.head_net.wrapped.model if isinstance(layer, torch.nn.Linear))
    last.bias.data = -100.0 * torch.arange(len(last.bias))  # all but certain to pick the first legal move
    collect_rollouts(agent, env)
    stored = agent.rollout_buffer.buffer
    steps = zip(stored["rewards"].numpy(), stored["dones"].numpy() != 0, env.seats, strict=False)
    assert_returns_are_the_engines(options, steps, seed=5, size=8)


def test_the_script_exports_the_policy_that_agilerl_plays(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "training")
    from train_agilerl import Logits

    env = gymnasium.make_vec(ENV_ID, 64)
    agent = PPO(env.single_observation_space, env.single_action_space)
    observations, _ = env.reset(seed=0)
    actions, log_probs, _, _ = agent.get_action(observations)
    exported = Logits(agent.actor)(torch.tensor(observations), None).log_softmax(1).detach().numpy()
    assert exported[range(64), actions] == pytest.approx(log_probs, abs=1e-5)
