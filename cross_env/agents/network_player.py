"""Playing from a policy network."""

import numpy as np

from cross_env.agents.player import Player, one_hot
from cross_env.engine import GameArray
from cross_env.networks.network import Network
from cross_env.rules.encodings import Encoding
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array


class NetworkPlayer(Player):
    """Plays its best move or, given a `temperature`, samples from its policy."""

    has_network = states_policy = True

    def __init__(self, network: Network, seed: int | None = None, temperature: float = 0.0) -> None:
        super().__init__(network.name, seed)
        self._network, self.rules, self.temperature = network, network.rules, temperature

    def network(self, rules: Rules | None = None) -> Network:
        return self._network

    def check(self, rules: Rules) -> None:
        network = self.network(rules)
        refuse_open_hands(self.name, network.encoding)
        network.check(rules)

    def choose(self, games: GameArray, rows: Array) -> Array:
        return self.actions_from(self.network(games.rules).evaluate_games(games, rows)[0])

    def policy(self, games: GameArray, rows: Array) -> Array:
        return self.policy_from(self.network(games.rules).evaluate_games(games, rows)[0])

    def choose_alike(self, games: GameArray, rows: Array) -> tuple[Array, Array]:
        logits, values = self.network(games.rules).evaluate_alike(games, rows)
        return self.actions_from(logits), values

    def policy_alike(self, games: GameArray, rows: Array) -> Array:
        return self.policy_from(self.network(games.rules).evaluate_alike(games, rows)[0])

    def needs_perfect_recall(self, rules: Rules) -> bool:
        return self.network(rules).encoding.name == "history"

    def actions_from(self, logits: Array) -> Array:
        if self.temperature:
            logits = logits + self.temperature * self._rng.gumbel(size=logits.shape)
        return logits.argmax(axis=1)

    def policy_from(self, logits: Array) -> Array:
        """The chance that `actions_from` takes each move."""
        if not self.temperature:
            return one_hot(logits.argmax(axis=1), logits.shape[1])
        return softmax(logits, self.temperature)


def softmax(logits: Array, temperature: float) -> Array:
    with np.errstate(over="ignore"):
        odds = np.exp((logits.astype(float) - logits.max(axis=1, keepdims=True)) / temperature)
    return odds / odds.sum(axis=1, keepdims=True)


def refuse_open_hands(name: str, encoding: Encoding) -> None:
    if encoding.name == "full":
        raise ValueError(f"{name} uses the 'full' encoding, which shows every hand, so it cannot play as an agent")
