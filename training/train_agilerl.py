"""Train AgileRL's PPO, with its own network, on the Gymnasium vector environment."""

from typing import Any

import gymnasium
import numpy as np
import recipe
import torch
from agilerl.algorithms import PPO
from torch import Tensor, nn

GAMES, ROLLOUT = 512, 8192


class Logits(nn.Module):
    """AgileRL's actor without its sampling, as `cross_env.export` takes it."""

    def __init__(self, actor: Any) -> None:
        super().__init__()
        self.layers = nn.Sequential(actor.encoder.model, actor.head_net.wrapped.model)

    def forward(self, observation: Tensor, action_mask: Tensor) -> Tensor:
        return self.layers(observation)


def train(rules: dict[str, Any], opponent: str, steps: int, seed: int) -> nn.Module:
    torch.manual_seed(seed)
    np.random.seed(seed)  # AgileRL shuffles its minibatches with this
    env = gymnasium.make_vec("cross_env:CrossDominoes-v0", GAMES, opponent=opponent, **rules)
    agent = PPO(
        env.single_observation_space,
        env.single_action_space,
        net_config={"latent_dim": 64, "encoder_config": {"hidden_size": [128]}, "head_config": {"hidden_size": [64]}},
        num_envs=GAMES,
        learn_step=ROLLOUT,
        batch_size=512,
        update_epochs=1,
        lr=2e-3,
        gamma=1.0,
        gae_lambda=0.7,
    )
    observations, info = env.reset(seed=seed)
    starts = np.ones(GAMES, bool)
    # Not `collect_rollouts`: it marks an episode's last step, where the buffer's advantages expect the next one's
    # first, so a final reward would reach no earlier move.
    for _ in range(0, steps, ROLLOUT):
        agent.rollout_buffer.reset()
        for _ in range(ROLLOUT // GAMES):
            masks = info["action_mask"]
            actions, log_probs, _, values = agent.get_action(observations, action_mask=masks)
            following, rewards, ended, _, info = env.step(actions)
            agent.rollout_buffer.add(observations, actions, rewards, starts, values, log_probs, action_mask=masks)
            observations, starts = following, ended
        *_, values = agent.get_action(observations, action_mask=info["action_mask"])
        agent.rollout_buffer.compute_returns_and_advantages(values, starts)
        agent.learn()
    return Logits(agent.actor)


if __name__ == "__main__":
    recipe.run(train, "agilerl", steps=400_000)
