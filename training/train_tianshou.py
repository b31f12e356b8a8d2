"""Train the universal network with Tianshou's PPO."""

from typing import Any

import numpy as np
import recipe
import torch
from tianshou.algorithm import PPO
from tianshou.algorithm.modelfree.reinforce import DiscreteActorPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Batch, Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OnPolicyTrainerParams
from torch import Tensor, nn

from cross_env.integrations.networks import universal_network
from cross_env.integrations.tianshou import TianshouEnv

GAMES, ROLLOUT = 128, 2048


class Actor(nn.Module):
    """Tianshou's PPO ignores masks, so the actor applies them."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, obs: Batch, state: Any = None, info: Any = None) -> tuple[Tensor, Any]:
        mask = torch.as_tensor(obs.mask)
        logits, _ = self.network(torch.as_tensor(obs.obs), mask)
        return logits.masked_fill(~mask, -1e9), state


class Critic(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, obs: Batch) -> Tensor:
        return self.network(torch.as_tensor(obs.obs), torch.zeros(obs.mask.shape))[1]


def train(rules: dict[str, Any], opponent: str, steps: int, seed: int) -> nn.Module:
    torch.manual_seed(seed)
    np.random.seed(seed)  # Tianshou shuffles its minibatches with this
    envs = DummyVectorEnv([lambda: TianshouEnv(opponent=opponent, **rules)] * GAMES)
    envs.seed(seed * GAMES)
    network = universal_network(**rules)
    ppo = PPO(
        policy=DiscreteActorPolicy(actor=Actor(network), action_space=envs.action_space[0]),
        critic=Critic(network),
        optim=AdamOptimizerFactory(lr=3e-3),
        gamma=1.0,
        gae_lambda=0.7,
        max_grad_norm=1.0,
    )
    ppo.run_training(
        OnPolicyTrainerParams(
            training_collector=Collector(ppo, envs, VectorReplayBuffer(ROLLOUT, GAMES)),
            collection_step_num_env_steps=ROLLOUT,
            batch_size=256,
            max_epochs=1,
            epoch_num_steps=steps,
            show_progress=False,
            verbose=False,
        )
    )
    return network


if __name__ == "__main__":
    recipe.run(train, "tianshou", steps=20_000)
