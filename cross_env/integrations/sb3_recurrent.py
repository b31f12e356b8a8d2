"""A RecurrentPPO policy as an agent that remembers. Import from `cross_env.integrations.sb3`."""

from copy import copy, deepcopy
from typing import Any

import torch
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy

from cross_env.agents.agent import NetworkAgent
from cross_env.agents.network_player import NetworkPlayer
from cross_env.networks.network import Network
from cross_env.rules.encodings import Encoding
from cross_env.util.arrays import Array

__all__: list[str] = []


class RecurrentAgent:
    """`for_hand()` gives an agent for one seat of one hand, whose every `act` moves its memory on."""

    def __init__(self, policy: RecurrentActorCriticPolicy, encoding: Encoding, name: str) -> None:
        # Its distribution may hold the tensors of an update, which cannot be copied.
        self._policy = deepcopy(policy, {id(policy.action_dist): copy(policy.action_dist)}).cpu().eval()
        self._encoding, self.name, self.rules = encoding, name, encoding.rules

    def for_hand(self) -> NetworkAgent:
        """An agent with an empty memory."""
        network = _OneHand(self._policy, self._encoding, self.name)
        return NetworkAgent(NetworkPlayer(network, 0))

    def act(self, view: Any) -> int:
        """Refused, since it cannot know whose hand this is."""
        raise ValueError(f"{self.name} remembers, so ask for_hand() for an agent for each seat of each hand")


class _OneHand(Network):
    """Unlike any other network it has a state, so it serves one seat alone."""

    def __init__(self, policy: RecurrentActorCriticPolicy, encoding: Encoding, name: str) -> None:
        super().__init__(name, encoding, {})
        self._policy, self._state = policy, (torch.zeros(policy.lstm_hidden_state_shape),) * 2

    @torch.no_grad()
    def predict(self, observations: Array, masks: Array) -> tuple[Array, None]:
        found: Any = self._policy.get_distribution(torch.as_tensor(observations), self._state, torch.zeros(1))  # type: ignore[arg-type]
        policy, self._state = found
        return policy.distribution.logits.numpy(), None
