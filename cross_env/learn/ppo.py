"""The PPO update, over masked actions."""

import torch
from torch import Tensor

from cross_env.learn.config import PpoConfig
from cross_env.learn.optimizer import Optimizer
from cross_env.learn.ranks import Ranks
from cross_env.learn.rollout import Samples
from cross_env.learn.torch_network import MaskedPolicy

STATISTICS = ("policy_loss", "value_loss", "entropy", "kl", "clip_fraction", "explained_variance")


def update(
    policy: MaskedPolicy,
    optimizer: Optimizer,
    samples: Samples,
    config: PpoConfig,
    progress: float,
    ranks: Ranks,
) -> dict[str, float]:
    """Learn from one rollout. `progress` runs from 0 to 1 over the whole run."""
    learning_rate = config.learning_rate * (1 - progress)
    entropy_weight = config.entropy_start + (config.entropy_end - config.entropy_start) * progress
    advantages = samples.outcome - samples.value
    centre, spread = advantages.mean(), advantages.std(correction=0) + 1e-8
    parameters = list(policy.parameters())

    measured = []
    for _ in range(config.epochs):
        # Every rank takes the same number of steps, however few samples it has.
        order = torch.randperm(max(len(advantages), config.minibatches)) % len(advantages)
        for index in order.to(advantages.device).tensor_split(config.minibatches):
            terms = _losses(policy, samples.take(index), (advantages[index] - centre) / spread, config.clip)
            loss = terms[0] + config.value_weight * terms[1] - entropy_weight * terms[2]
            policy.zero_grad()
            loss.backward()
            ranks.average_gradients(parameters)
            if not torch.nn.utils.clip_grad_norm_(parameters, config.max_grad_norm, foreach=True).isfinite():
                raise FloatingPointError("the loss or its gradient is NaN or infinite")
            optimizer.step(learning_rate, config.weight_decay)
            measured.append(torch.stack(terms).detach())

    explained = 1 - advantages.var(correction=0) / samples.outcome.var(correction=0).clamp(min=1e-8)
    return dict(zip(STATISTICS, [*torch.stack(measured).mean(dim=0).tolist(), explained.item()], strict=True))


def _losses(policy: MaskedPolicy, batch: Samples, advantage: Tensor, clip: float) -> tuple[Tensor, ...]:
    """The first five `STATISTICS`."""
    logits, value = policy(batch.observation, batch.action_mask)
    log_probs = logits.log_softmax(dim=1)
    log_ratio = log_probs.gather(1, batch.action[:, None])[:, 0] - batch.log_prob
    ratio = log_ratio.exp()
    policy_loss = -torch.minimum(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage).mean()
    value_loss = (value - batch.outcome).square().mean()
    entropy = -(logits.softmax(dim=1) * log_probs).sum(dim=1).mean()
    return policy_loss, value_loss, entropy, (ratio - 1 - log_ratio).mean(), ((ratio - 1).abs() > clip).float().mean()
