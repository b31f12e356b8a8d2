"""From a minibatch to its gradient: the networks, the built-in losses, and the user's loss after them."""

import copy
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, mse_loss

from cross_env.learn.algorithm.rollout import Batch, BeliefTargets
from cross_env.learn.algorithm.training_env import TrainingEnv
from cross_env.learn.models.policies import Model
from cross_env.learn.models.universal_module import UniversalWeights
from cross_env.learn.settings.config import Config, PpoConfig
from cross_env.util.checks import quote
from cross_env.util.importing import call_own

Loss = Callable[[Batch], Tensor]

STATISTICS = ("policy_loss", "value_loss", "entropy", "kl", "clip_fraction", "explained_variance")


def ppo_loss(batch: Batch, config: PpoConfig, entropy_weight: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
    log_prob = -cross_entropy(batch.logits, batch.column, reduction="none")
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


def belief_loss(chances: Tensor, hands: Tensor) -> Tensor:
    """The log-loss, as a mean over the tiles of the set and the other hands."""
    return -(torch.where(hands, chances, 1 - chances) + 1e-5).log().mean()


def entropy(logits: Tensor) -> Tensor:
    return -(logits.softmax(1) * logits.log_softmax(1)).sum(1).mean()


def kl_divergence(logits: Tensor, other_logits: Tensor) -> Tensor:
    """KL(first ‖ other), as a mean over the decisions."""
    return (logits.softmax(1) * (logits.log_softmax(1) - other_logits.log_softmax(1))).sum(1).mean()


def explained_variance(batch: Batch) -> Tensor:
    return 1 - (batch.returns - batch.value).var(correction=0) / batch.returns.var(correction=0).clamp(min=1e-8)


def frozen_copy(module: Model) -> Model:
    return copy.deepcopy(module).eval().requires_grad_(False)


class Objective:
    """The critic sees every hand, so it shares no weights with the actor. The magnet is a slow average of the actor."""

    def __init__(self, config: Config, actor: Model, own_loss: Loss | None, device: torch.device) -> None:
        self._config, self._own_loss, self.actor = config, own_loss, actor.to(device)
        self.magnet = frozen_copy(actor) if config.ppo.magnet else None
        size = config.network.width, config.network.rounds
        self.critic = UniversalWeights(*size).to(device) if config.ppo.critic == "full" else None
        unused = ("kl", "clip_fraction") if config.imitate else ()
        further = {"magnet_kl": config.ppo.magnet, "critic_loss": self.critic is not None, "loss": own_loss}
        further["belief_loss"] = actor.has_belief and not config.imitate
        self.statistics = [name for name in STATISTICS if name not in unused] + [*filter(further.get, further)]

    def loss(
        self, env: TrainingEnv, batch: Batch, targets: BeliefTargets | None, entropy_weight: Tensor
    ) -> tuple[Tensor, dict[str, Tensor]]:
        ppo, policy = self._config.ppo, env.policy
        logits, value, further = policy.forward(self.actor, batch.inputs)
        batch = by_action = batch._replace(logits=logits, value=value, outputs=further)
        if batch.action is not None:
            by_action = batch._replace(logits=policy.by_action(batch.inputs, logits), column=batch.action)

        if self._config.imitate:
            loss, statistics = imitation_loss(by_action, ppo)
        else:
            loss, statistics = ppo_loss(batch, ppo, entropy_weight)
        statistics["explained_variance"] = explained_variance(batch)
        if self.magnet is not None:
            statistics["magnet_kl"] = kl_divergence(logits, policy.forward(self.magnet, batch.inputs).logits)
            loss = loss + ppo.magnet * statistics["magnet_kl"]
        if self._own_loss:
            loss = statistics["loss"] = _checked_loss(self._own_loss, by_action._replace(loss=loss))
        if self.critic is not None:  # after the user's loss, whose advantages need the critic whatever it is
            values = env.critic_policy.forward(self.critic, batch.critic_inputs).value
            statistics["critic_loss"] = mse_loss(values, batch.returns)
            loss = loss + ppo.value_weight * statistics["critic_loss"]
        if targets:
            chances = policy.belief(self.actor, targets.observation, targets.action_mask)
            statistics["belief_loss"] = belief_loss(chances, targets.hands)
            loss = loss + statistics["belief_loss"]
        return loss, statistics

    def move_magnet(self) -> None:
        if self.magnet is not None:
            for average, weights in zip(self.magnet.parameters(), self.actor.parameters(), strict=True):
                average.lerp_(weights.detach(), self._config.ppo.magnet_rate)
            for kept, buffer in zip(self.magnet.buffers(), self.actor.buffers(), strict=True):
                kept.copy_(buffer)


def _checked_loss(function: Loss, batch: Batch) -> Tensor:
    loss = call_own(function, batch, "the loss")
    if not isinstance(loss, Tensor) or loss.numel() != 1:
        given = f"the shape {tuple(loss.shape)}; take its mean" if isinstance(loss, Tensor) else quote(loss)
        raise ValueError(f"the loss must return a tensor of one number, not {given}")
    if not loss.requires_grad:
        raise ValueError("the loss has no gradient; it must depend on batch.logits, value, outputs or loss")
    return loss.reshape(())
