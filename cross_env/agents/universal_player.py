"""Playing from the universal network's weights, without torch."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from cross_env.agents.network_player import NetworkPlayer, NeuralPlayer
from cross_env.networks.compiled_graph import CompiledGraph
from cross_env.networks.metadata import AGENT_FORMAT, write_metadata
from cross_env.networks.network import Network, rewards_in_mix
from cross_env.networks.reader import reader_width
from cross_env.networks.stored_weights import check_shapes, with_present_features
from cross_env.networks.universal import FeatureGraph, Parts, parts_of, select, weight_shapes
from cross_env.rules.encodings import Encoding, encoding_for
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array
from cross_env.util.checks import error_prefix


class UniversalNetwork(Network):
    """The weights under one set of rules and one reward. Unlike its export, it scores only the legal moves."""

    def __init__(
        self,
        weights: Mapping[str, Array],
        encoding: Encoding,
        reward: str,
        name: str,
        training: Mapping[str, Any],
        reads: Encoding | None = None,
    ) -> None:
        """`reads` is an encoding with only the first fields of `encoding`, if the weights were trained on that."""
        super().__init__(name, encoding, {**training, "reward": reward})
        self.weights, self._told, self.reads = weights, reward, reads or encoding
        self._graph = graph = FeatureGraph(encoding, reward, parts_of(weights), self.reads)
        self._scorer = CompiledGraph(
            graph.score_legal(select(weights, graph.selectors), graph.board, graph.moves), weights
        )
        self._reader, self.has_reader = CompiledGraph([graph.belief], weights), bool(reader_width(weights))

    def export(self) -> bytes:
        from cross_env.networks.onnx_writer import write_onnx

        metadata = write_metadata(AGENT_FORMAT, self.encoding, self.training)
        return write_onnx(self._graph.agent_outputs(self.weights), self.weights, metadata).SerializeToString()

    def predict(self, observations: Array, masks: Array) -> tuple[Array, Array | None]:
        legal = np.flatnonzero(masks != 0)
        positions, actions = np.divmod(legal, masks.shape[1])
        inputs = {"observation": observations, **self._graph.move_inputs(positions, actions, len(masks))}
        scores, values = self._scorer(inputs, len(masks), positions)
        logits = np.zeros(masks.shape, np.float32)
        logits.put(legal, scores)
        return logits, values

    def _read(self, observations: Array, masks: Array) -> Array:
        return self._reader({"observation": observations}, len(masks))[0]

    def on_encoding(self, name: str) -> Network:
        """A reader also learns to do without events."""
        if self.encoding.name == "events" and encoding_for(self.rules, name).name == "belief":
            return self._without_events
        return super().on_encoding(name)

    @cached_property
    def _without_events(self) -> Network:
        return UniversalNetwork(self.weights, encoding_for(self.rules, "belief"), self._told, self.name, self.training)

    def __reduce__(self) -> tuple[Any, ...]:
        return UniversalNetwork, (self.weights, self.encoding, self._told, self.name, self.training, self.reads)


@dataclass(frozen=True, eq=False)
class MixedWeights:
    """Weights that were trained on a mix of rules, and so play any."""

    name: str
    arrays: Mapping[str, Array]
    training: Mapping[str, Any]

    def for_rules(self, _rules: Rules) -> "MixedWeights":
        return self

    @cached_property
    def rewards(self) -> set[str]:
        return rewards_in_mix(self.training["config"])


@lru_cache(maxsize=16)
def _network(weights: MixedWeights, rules: Rules, reward: str) -> Network:
    reads = encoding_for(rules, weights.training["config"]["observation"])
    encoding = encoding_for(rules, "belief") if reads.name == "basic" else reads
    return UniversalNetwork(weights.arrays, encoding, reward, weights.name, weights.training, reads)


@lru_cache(maxsize=16)  # it is asked at every move
def _network_for(weights_for: Callable[[Rules], MixedWeights], rules: Rules, reward: str | None) -> Network:
    weights = weights_for(rules)
    rewards = {reward} if reward else weights.rewards
    if rules.match and "match" in rewards:
        return _network(weights, rules, "match")
    return _network(weights, rules.of_hand(0), min(rewards) if len(rewards) == 1 and "match" not in rewards else "win")


class UniversalPlayer(NeuralPlayer):
    """Plays under any rules: for the hand, or in a match for the match, as far as its training allows."""

    assumes_rules = True

    def __init__(
        self,
        weights_for: Callable[[Rules], MixedWeights],
        default_rules: Rules,
        seed: int | None,
        temperature: float,
        reward: str | None = None,
    ) -> None:
        """`default_rules` are the rules that `act_batch` is for."""
        weights = weights_for(default_rules)
        super().__init__(f"{weights.name}:{reward}" if reward else weights.name, seed, temperature)
        self._sees_hands = weights.training["config"]["observation"] == "full"
        self._weights_for, self._default_rules, self._reward = weights_for, default_rules, reward

    def network(self, rules: Rules | None = None) -> Network:
        return _network_for(self._weights_for, rules or self._default_rules, self._reward)

    def check(self, rules: Rules) -> None:
        if self._sees_hands:
            super().check(rules)


def stored_weights(name: str, arrays: Mapping[str, Array], training: Mapping[str, Any]) -> MixedWeights:
    with error_prefix(f"{name} cannot play"):
        arrays, network = with_present_features(arrays), training["config"]["network"]
    parts = Parts(network.get("reader", 0), network.get("outlook", False))
    check_shapes(arrays, weight_shapes(network["width"], network["rounds"], parts), name)
    return MixedWeights(name, arrays, training)


def stored_player(
    name: str,
    arrays: Mapping[str, Array],
    training: Mapping[str, Any],
    encoding: Encoding,
    rules: Rules | None,
    seed: int | None,
    temperature: float,
) -> NeuralPlayer:
    """Weights from a mix play any rules, and by default `rules`. Others play those of their `encoding`."""
    weights = stored_weights(name, arrays, training)
    if not weights.rewards:
        network = UniversalNetwork(weights.arrays, encoding, training["config"]["reward"], name, training)
        return NetworkPlayer(network, seed, temperature)
    player = UniversalPlayer(weights.for_rules, rules or encoding.rules, seed, temperature)
    player.rules = rules or encoding.rules
    return player
