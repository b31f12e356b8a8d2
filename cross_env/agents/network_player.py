"""Playing from a policy network."""

from abc import abstractmethod

import numpy as np

from cross_env.agents.player import Player, one_hot
from cross_env.engine import GameArray
from cross_env.networks.network import Network
from cross_env.rules.encodings import Encoding
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array

TIE = 3e-5  # logits this near the best count as equal to it. The manual and the JavaScript client have it too


class NeuralPlayer(Player):
    """Plays the best move of its network for the rules at hand or, given a `temperature`, samples from its policy."""

    states_policy = True
    assumes_rules = False  # it plays many games, and was not told which: `network()` is a guess
    usual_observation: str | None = None  # for `act_batch` and exports, where that is not the one that it plays from

    def __init__(self, name: str, seed: int | None, temperature: float) -> None:
        super().__init__(name, seed)
        self.temperature = temperature

    @abstractmethod
    def network(self, rules: Rules | None = None) -> Network:
        """The network that plays under `rules`, or under its default ones."""

    def for_arrays(self, rules: Rules | None = None, observation: str | None = None) -> Network:
        """`network`, for those who bring observations of their own: of that encoding, or of its usual one."""
        network, name = self.network(rules), observation or self.usual_observation
        return network.on_encoding(name) if name else network

    def check(self, rules: Rules) -> None:
        network = self.network(rules)
        refuse_open_hands(self.name, network.encoding)
        network.check(rules)

    def choose(self, games: GameArray, rows: Array) -> Array:
        return self.actions_from(self.network(games.rules).evaluate_games(games, rows)[0])

    def policy(self, games: GameArray, rows: Array) -> Array:
        return self.policy_from(self.network(games.rules).evaluate_games(games, rows)[0])

    def belief(self, views: GameArray, seats: Array) -> Array:
        return self.network(views.rules).belief(views, seats)

    def needs_perfect_recall(self, rules: Rules) -> bool:
        return self.network(rules).encoding.name == "history"

    def actions_from(self, logits: Array) -> Array:
        if self.temperature:
            return (logits + self.temperature * self._rng.gumbel(size=logits.shape)).argmax(axis=1)
        return tied_for_best(logits).argmax(axis=1)

    def policy_from(self, logits: Array) -> Array:
        """The chance that `actions_from` takes each move."""
        if self.temperature:
            return softmax(logits, self.temperature)
        return one_hot(self.actions_from(logits), logits.shape[1])


class NetworkPlayer(NeuralPlayer):
    """Plays from one network."""

    def __init__(self, network: Network, seed: int | None = None, temperature: float = 0.0) -> None:
        super().__init__(network.name, seed, temperature)
        self._network, self.rules = network, network.rules

    def network(self, rules: Rules | None = None) -> Network:
        return self._network


def tied_for_best(logits: Array) -> Array:
    """The first of these is played. Rounding, which varies with the batch and the machine, must not pick among them."""
    best = logits.max(axis=-1, keepdims=True)
    return logits >= best - TIE * np.minimum(abs(best), 1)  # less for a young network, whose logits are all tiny


def softmax(logits: Array, temperature: float) -> Array:
    with np.errstate(over="ignore"):
        odds = np.exp((logits.astype(float) - logits.max(axis=1, keepdims=True)) / temperature)
    return odds / odds.sum(axis=1, keepdims=True)


def refuse_open_hands(name: str, encoding: Encoding) -> None:
    if encoding.name == "full":
        raise ValueError(f"{name} uses the 'full' encoding, which shows every hand, so it cannot play as an agent")
