"""Train the universal network with TorchRL's PPO loss."""

from itertools import islice
from math import ceil
from typing import Any

import recipe
import torch
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.collectors import Collector
from torchrl.modules import MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from cross_env.integrations.networks import universal_network
from cross_env.integrations.torchrl import TorchrlEnv

GAMES, ROLLOUT, MINIBATCH = 256, 4096, 512


class Critic(nn.Module):
    """The network's value, for the (games, time) batches that TorchRL passes."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, observation: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        _, value = self.network(observation.flatten(0, -2), torch.zeros_like(mask.flatten(0, -2)))
        return value.reshape(*observation.shape[:-1], 1)


def train(rules: dict[str, Any], opponent: str, steps: int, seed: int) -> nn.Module:
    torch.manual_seed(seed)
    env = TorchrlEnv(GAMES, seed, opponent=opponent, **rules)
    network = universal_network(**rules)
    inputs = ["observation", "action_mask"]
    actor = ProbabilisticActor(
        TensorDictModule(network, inputs, ["logits", "_"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = TensorDictModule(Critic(network), inputs, ["state_value"])
    add_advantages = GAE(gamma=1.0, lmbda=0.7, value_network=critic, average_gae=True, deactivate_vmap=True)
    ppo = ClipPPOLoss(actor, critic, entropy_coeff=0.01, critic_coeff=0.5, functional=False)
    optimizer = torch.optim.Adam(network.parameters(), lr=3e-3)

    collector = Collector(env, actor, frames_per_batch=ROLLOUT, auto_register_policy_transforms=False)
    for rollout in islice(collector, ceil(steps / ROLLOUT)):
        with torch.no_grad():
            decisions = add_advantages(rollout).reshape(-1)
        for rows in torch.randperm(ROLLOUT).split(MINIBATCH):
            losses = ppo(decisions[rows])
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
    collector.shutdown()
    return network


if __name__ == "__main__":
    recipe.run(train, "torchrl", steps=60_000)
