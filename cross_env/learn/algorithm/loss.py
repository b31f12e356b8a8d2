"""The losses, each a function of a batch that also returns what is logged of it."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, mse_loss

from cross_env.learn.settings.config import PpoConfig

STATISTICS = ("policy_loss", "value_loss", "entropy", "kl", "clip_fraction", "explained_variance")


@dataclass(frozen=True)
class Batch:
    """A row for each decision. docs/research.md describes the fields.

    The fields after `outputs` are kept only for a loss that may read them. Without them, `action` and `logits` may
    have columns for the legal moves alone.
    """

    action: Tensor
    logits: Tensor
    value: Tensor
    old_log_prob: Tensor
    returns: Tensor
    advantage: Tensor
    outputs: tuple[Any, ...]
    observation: Any = None
    action_mask: Any = None
    old_logits: Any = None
    state: Any = None
    loss: Any = None


def ppo_loss(batch: Batch, config: PpoConfig, entropy_weight: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
    log_prob = -cross_entropy(batch.logits, batch.action, reduction="none")
    log_ratio = log_prob - batch.old_log_prob
    ratio = log_ratio.exp()
    clipped = ratio.clamp(1 - config.clip, 1 + config.clip)

    policy_loss = -torch.minimum(ratio * batch.advantage, clipped * batch.advantage).mean()
    value_loss = mse_loss(batch.value, batch.returns)
    bonus = entropy(batch.logits)
    loss = policy_loss + config.value_weight * value_loss - entropy_weight * bonus

    drift = {"kl": (ratio - 1 - log_ratio).mean(), "clip_fraction": (ratio != clipped).float().mean()}
    return loss, {"policy_loss": policy_loss, "value_loss": value_loss, "entropy": bonus, **drift}


def imitation_loss(batch: Batch, config: PpoConfig) -> tuple[Tensor, dict[str, Tensor]]:
    """`old_logits` are those of the player who is imitated."""
    policy_loss = kl_divergence(batch.old_logits, batch.logits)
    value_loss = mse_loss(batch.value, batch.returns)
    loss = policy_loss + config.value_weight * value_loss
    return loss, {"policy_loss": policy_loss, "value_loss": value_loss, "entropy": entropy(batch.logits)}


def entropy(logits: Tensor) -> Tensor:
    return -(logits.softmax(1) * logits.log_softmax(1)).sum(1).mean()


def kl_divergence(logits: Tensor, other_logits: Tensor) -> Tensor:
    """KL(first ‖ other), as a mean over the decisions."""
    return (logits.softmax(1) * (logits.log_softmax(1) - other_logits.log_softmax(1))).sum(1).mean()


def explained_variance(batch: Batch) -> Tensor:
    return 1 - (batch.returns - batch.value).var(correction=0) / batch.returns.var(correction=0).clamp(min=1e-8)
