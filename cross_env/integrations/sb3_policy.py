"""MaskablePPO's policies and our networks, each as the other. Import from `cross_env.integrations.sb3`."""

from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from cross_env.envs.spaces import encoding_of
from cross_env.integrations.networks import checked_shape, suit_network, universal_network
from cross_env.util.checks import error_prefix

__all__: list[str] = []


class UniversalPolicy(MaskableActorCriticPolicy):
    """The universal network as a policy for MaskablePPO. Its `policy_kwargs` are `width` and `rounds`."""

    _make_network: Any = staticmethod(universal_network)

    def __init__(
        self,
        observation_space: spaces.Space,
        action_space: spaces.Space,
        lr_schedule: Schedule,
        width: int = 32,
        rounds: int = 2,
        **kwargs: Any,
    ) -> None:
        width, rounds = checked_shape(width, rounds)
        self._shape: dict[str, Any] = {"width": width, "rounds": rounds}
        super().__init__(observation_space, action_space, lr_schedule, **kwargs)

    def _build(self, lr_schedule: Schedule) -> None:
        with error_prefix(f"{type(self).__name__} cannot read this environment"):
            encoding = encoding_of(self.observation_space, self.action_space)
        self.network = self._make_network(observation=encoding.name, **self._shape, **encoding.rules.to_dict())
        self._num_actions = encoding.rules.num_actions
        settings = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | self._shape

    def _distribution_and_values(self, obs: Any, action_masks: Any) -> tuple[MaskableDistribution, Tensor]:
        shape = obs.shape[0], self._num_actions
        masks = torch.ones(shape) if action_masks is None else torch.as_tensor(action_masks).reshape(shape)
        masks = masks.to(obs.device)
        logits, values = self.network(obs.float(), masks)
        # MaskablePPO masks with -1e8, which a legal move could fall below unless the best of them is first set to 0.
        distribution = self.action_dist.proba_distribution(logits.masked_fill(masks == 0, -1e30))
        distribution.apply_masking(masks)
        return distribution, values[:, None]

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Actions (B,), values (B, 1) and log-probabilities (B,), for observations (B, size)."""
        distribution, values = self._distribution_and_values(obs, action_masks)
        actions = distribution.get_actions(deterministic)
        return actions, values, distribution.log_prob(actions)

    def evaluate_actions(self, obs: Tensor, actions: Tensor, action_masks: Any = None) -> tuple[Tensor, Tensor, Any]:
        """Values (B, 1), and the log-probabilities of `actions` and the entropies, both (B,)."""
        distribution, values = self._distribution_and_values(obs, action_masks)
        return values, distribution.log_prob(actions), distribution.entropy()

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        """The policy over the legal actions, for masks (B, actions)."""
        return self._distribution_and_values(obs, action_masks)[0]

    def predict_values(self, obs: Any) -> Tensor:
        """Values (B, 1)."""
        return self._distribution_and_values(obs, torch.zeros(obs.shape[0], self._num_actions))[1]


class SuitPolicy(UniversalPolicy):
    """The same with the suit network, which stored files hold."""

    _make_network = staticmethod(suit_network)


class _StockNetwork(nn.Module):
    """The layers of a stock policy, without its distribution, which neither exports nor copies."""

    def __init__(self, policy: MaskableActorCriticPolicy) -> None:
        super().__init__()
        self.actor_features, self.critic_features = policy.pi_features_extractor, policy.vf_features_extractor
        self.hidden, self.actor, self.critic = policy.mlp_extractor, policy.action_net, policy.value_net

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        logits = self.actor(self.hidden.forward_actor(self.actor_features(observation)))
        return logits, self.critic(self.hidden.forward_critic(self.critic_features(observation)))[:, 0]


def network_of(policy: object) -> nn.Module:
    """The policy's own layers, as a module from observations and masks to logits and values."""
    if isinstance(policy, UniversalPolicy):
        return policy.network
    if not isinstance(policy, MaskableActorCriticPolicy):
        raise ValueError(f"its policy, {type(policy).__name__}, is not one of MaskablePPO's")
    for method in ("get_distribution", "_get_action_dist_from_latent"):
        if getattr(type(policy), method) is not getattr(MaskableActorCriticPolicy, method):
            raise ValueError(f"its policy overrides {method}; give cross_env.export a module that returns its logits")
    return _StockNetwork(policy)
