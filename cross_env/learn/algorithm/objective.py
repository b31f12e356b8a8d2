"""From a minibatch to its gradient: the networks' outputs, the built-in loss, and the user's loss after it."""

from collections.abc import Callable
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from cross_env.learn.algorithm.actor_critic import ActorCritic
from cross_env.learn.algorithm.loss import (
    STATISTICS,
    Batch,
    explained_variance,
    imitation_loss,
    kl_divergence,
    ppo_loss,
)
from cross_env.learn.algorithm.showdowns import belief_loss
from cross_env.learn.algorithm.training_env import TrainingEnv
from cross_env.learn.models.rows import Rows
from cross_env.learn.settings.config import Config
from cross_env.util.checks import quote
from cross_env.util.importing import call_own

Loss = Callable[[Batch], Tensor]


class Objective:
    def __init__(self, config: Config, networks: ActorCritic, own_loss: Loss | None) -> None:
        self._config, self._networks, self._own_loss = config, networks, own_loss
        unused = ("kl", "clip_fraction") if config.imitate else ()
        further = {"magnet_kl": config.ppo.magnet, "critic_loss": networks.critic is not None, "loss": own_loss}
        further["belief_loss"] = config.network.reader and not config.imitate
        self.statistics = [name for name in STATISTICS if name not in unused] + [*filter(further.get, further)]

    def gradient(self, env: TrainingEnv, parameters: list[Tensor], rows: Rows) -> Tensor:
        """The gradient as one vector, followed by the `statistics`."""
        with torch.enable_grad(), env.precision():
            loss, statistics = self._loss(env, rows)
        gradients = torch.autograd.grad(loss, parameters, materialize_grads=True)
        logged = (statistics[name].detach().float() for name in self.statistics)
        return torch.cat([part.flatten() for part in (*gradients, *logged)])

    def _loss(self, env: TrainingEnv, rows: Rows) -> tuple[Tensor, dict[str, Tensor]]:
        ppo, networks, policy, inputs = self._config.ppo, self._networks, env.policy, rows["inputs"]
        logits, value, further = policy.forward(networks.actor, inputs)
        batch = whole = Batch(**rows["batch"], logits=logits, value=value, outputs=further)
        if "by_action" in rows:
            whole = replace(batch, **rows["by_action"], logits=policy.by_action(inputs, logits))

        if self._config.imitate:
            loss, statistics = imitation_loss(whole, ppo)
        else:
            loss, statistics = ppo_loss(batch, ppo, rows["entropy_weight"])
        statistics["explained_variance"] = explained_variance(batch)
        if networks.magnet is not None:
            statistics["magnet_kl"] = kl_divergence(logits, policy.forward(networks.magnet, inputs).logits)
            loss = loss + ppo.magnet * statistics["magnet_kl"]
        if self._own_loss:
            loss = statistics["loss"] = _checked_loss(self._own_loss, replace(whole, loss=loss))
        if networks.critic is not None:  # after the user's loss, whose advantages need the critic whatever it is
            values = env.critic_policy.forward(networks.critic, rows["critic_inputs"]).value
            statistics["critic_loss"] = mse_loss(values, batch.returns)
            loss = loss + ppo.value_weight * statistics["critic_loss"]
        if "showdowns" in rows:
            statistics["belief_loss"] = belief_loss(env, networks.actor, rows["showdowns"])
            loss = loss + statistics["belief_loss"]
        return loss, statistics


def _checked_loss(function: Loss, batch: Batch) -> Tensor:
    loss = call_own(function, batch, "the loss")
    if not isinstance(loss, Tensor) or loss.numel() != 1:
        given = f"the shape {tuple(loss.shape)}; take its mean" if isinstance(loss, Tensor) else quote(loss)
        raise ValueError(f"the loss must return a tensor of one number, not {given}")
    if not loss.requires_grad:
        raise ValueError("the loss has no gradient; it must depend on batch.logits, value, outputs or loss")
    return loss.reshape(())
