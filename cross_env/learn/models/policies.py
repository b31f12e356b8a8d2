"""Any trainable network as PPO needs it: a `Model` holds the weights, and a `Policy` runs it under one set of rules."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor, nn

from cross_env.learn.devices import upload
from cross_env.learn.models.grid_scorer import GridScorer
from cross_env.learn.models.torch_graph import TorchGraph
from cross_env.networks import universal
from cross_env.networks.compiled_graph import CompiledGraph
from cross_env.networks.network import Network
from cross_env.networks.reader import reader_shapes
from cross_env.networks.stored_weights import check_shapes, with_present_features
from cross_env.networks.universal import ILLEGAL, Parts
from cross_env.rules.encodings import Encoding, encoding_for
from cross_env.util.arrays import Array
from cross_env.util.checks import error_prefix

_ROWS_FOR_ONE_WITHOUT_EVENTS = 11  # so that a reader can also play from the `belief` encoding
_VIEWS = WeakKeyDictionary[nn.Module, dict[str, Array]]()
_MOST_TILES_THAT_REPEAT = 10  # a double-three set


class Model(nn.Module, ABC):
    """What an architecture's builder makes."""

    has_belief = False  # `Policy.belief` is then trained on the hidden hands

    @property
    def layers(self) -> nn.Module:
        """The module whose weights a checkpoint names."""
        return self

    @abstractmethod
    def policy(self, encoding: Encoding, reward: str, device: torch.device) -> "Policy":
        """It also serves any copy of this model."""

    @abstractmethod
    def as_network(self, encoding: Encoding, reward: str, name: str, training: Mapping[str, Any]) -> Network:
        """It plays with a copy of the weights."""

    def load_weights(self, stored: Mapping[str, Any], source: object) -> None:
        with error_prefix(f"{source} cannot be loaded"):
            found, wanted = with_present_features(stored), with_present_features(self.layers.state_dict())
        check_shapes(found, {name: tuple(tensor.shape) for name, tensor in wanted.items()}, source)
        self.layers.load_state_dict({name: torch.as_tensor(tensor) for name, tensor in stored.items()})

    def start_from(self, stored: Mapping[str, Any], source: object) -> None:
        """As a new run's first weights."""
        self.load_weights(stored, source)


def weights_of(module: nn.Module) -> Mapping[str, Any]:
    """Of `UniversalWeights`, which has no layers. `named_parameters` would take a twentieth of a rollout."""
    return module._parameters


class Outputs(NamedTuple):
    logits: Tensor  # (N, columns), `ILLEGAL` where a column holds no legal move
    value: Tensor  # (N,)
    further: tuple[Any, ...] = ()  # whatever else a user's network returns


class Decisions(NamedTuple):
    column: Tensor  # of `logits`, or -1 where the network's output is not finite
    log_prob: Tensor
    logits: Tensor
    value: Tensor


class Policy:
    """How a `MaskedPolicy` reads one encoding. Each action has a column."""

    def __init__(self, encoding: Encoding, device: torch.device) -> None:
        self.encoding, self.device = encoding, device

    def inputs(self, module: nn.Module, observations: Array, masks: Array) -> Any:
        """They may hold what the module's reader makes of the observations, which PPO's loss does not train."""
        return upload(observations, self.device), upload(masks, self.device)

    def forward(self, module: nn.Module, inputs: Any) -> Outputs:
        # A copy, since a user's network may write to what it is given.
        logits, value, _, further = module.outputs(inputs[0].clone(), inputs[1])  # type: ignore[operator]
        return Outputs(logits.float(), value.float(), further)

    def belief(self, module: nn.Module, observation: Tensor, action_mask: Tensor) -> Tensor:
        """The chance of each tile in each other hand, laid out as `held` is."""
        return module.outputs(observation.clone(), action_mask).belief  # type: ignore[operator]

    @torch.no_grad()
    def decide(self, module: nn.Module, inputs: Any, chance: Tensor) -> Decisions:
        """Sample a move for each row, by its number from 0 to 1. So a GPU samples what a CPU does."""
        logits, value, _ = self.forward(module, inputs)
        so_far = (probs := logits.softmax(1)).cumsum(1)
        # The first move past that number, or the likeliest if rounding leaves none. Never one that has no chance.
        column = torch.where((so_far > chance[:, None]) & (probs > 0), 3 - so_far, probs).max(1).indices
        log_prob = probs.gather(1, column[:, None])[:, 0].log()
        return Decisions(torch.where((log_prob + value).isfinite(), column, -1), log_prob, logits, value)

    def actions(self, inputs: Any, columns: Array) -> Array:
        if (columns < 0).any():
            raise FloatingPointError("the network's output is NaN or infinite")
        return columns

    def by_action(self, inputs: Any, logits: Tensor) -> Tensor:
        """The logits with a column for each action."""
        return logits


class GridPolicy(Policy):
    """The universal network on a GPU, which builds the features too and scores every move, so shapes are fixed."""

    def __init__(self, encoding: Encoding, reward: str, parts: Parts, device: torch.device) -> None:
        super().__init__(encoding, device)
        graph = universal.FeatureGraph(encoding, reward, parts)
        self._scorer, self._reader = GridScorer(graph).to(device), reader_shapes(parts.reader)
        self._belief = TorchGraph([graph.belief]).to(device)

    def belief(self, module: nn.Module, observation: Tensor, action_mask: Tensor) -> Tensor:
        with torch.autocast(self.device.type, enabled=False):
            return self._belief(observation=_partly_without_events(observation, self.encoding), **weights_of(module))[0]

    def forward(self, module: nn.Module, inputs: Any) -> Outputs:
        weights = weights_of(module)
        logits, value = self._scorer({**weights, **{name: weights[name].detach() for name in self._reader}}, *inputs)
        return Outputs(logits.float(), value.float())


@dataclass(frozen=True)
class LegalMoves:
    """The features of N decisions with M legal moves in all, those of one decision together."""

    counts: Array  # (N,), of legal moves
    actions: Array  # (M,)
    moves: Array  # (M, features)
    board: universal.Board

    @property
    def starts(self) -> Array:
        return self.counts.cumsum() - self.counts

    @property
    def decisions(self) -> Array:
        """(M,): the decision of each move."""
        return np.arange(len(self.counts)).repeat(self.counts)

    def index_select(self, _dim: int, index: Tensor) -> "LegalMoves":
        rows = index.numpy()
        counts = self.counts[rows]
        moves = (self.starts[rows] - (counts.cumsum() - counts)).repeat(counts) + np.arange(counts.sum())
        board = universal.Board(*(part.take(rows, axis=0) for part in self.board))
        return LegalMoves(counts, self.actions[moves], self.moves.take(moves, axis=0), board)

    def join(self, others: Sequence["LegalMoves"]) -> "LegalMoves":
        counts, actions, moves, boards = zip(*(vars(part).values() for part in (self, *others)), strict=True)
        board = universal.Board(*map(np.concatenate, zip(*boards, strict=True)))
        return LegalMoves(np.concatenate(counts), np.concatenate(actions), np.concatenate(moves), board)


class LegalMovePolicy(Policy):
    """The universal network on a CPU, which scores only the legal moves. They fill the first columns."""

    def __init__(self, encoding: Encoding, reward: str, parts: Parts, device: torch.device) -> None:
        super().__init__(encoding, device)
        self._graph = universal.FeatureGraph(encoding, reward, parts)
        self._features = CompiledGraph([*self._graph.board, self._graph.moves])
        self._scorer: CompiledGraph | None = None
        reader = (self._graph.graph.input(name, shape) for name, shape in reader_shapes(parts.reader).items())
        self._belief = CompiledGraph([self._graph.belief], trained=reader)

    def belief(self, module: nn.Module, observation: Tensor, action_mask: Tensor) -> Tensor:
        given = {"observation": _partly_without_events(observation, self.encoding).numpy()}
        return _run(self._belief, module, given, len(observation))[0]

    def inputs(self, module: nn.Module, observations: Array, masks: Array) -> LegalMoves:
        decisions, actions = np.divmod(np.flatnonzero(masks.view(np.bool_)), masks.shape[1])
        given = {"observation": observations, **self._graph.move_inputs(decisions, actions, len(masks))}
        *board, moves = self._features(given | _arrays(module), len(masks), decisions)
        return LegalMoves(np.bincount(decisions, minlength=len(masks)), actions, moves, universal.Board(*board))

    def _trace_scorer(self, module: nn.Module) -> CompiledGraph:
        """From features that are given, so that they are worked out once."""
        graph, features = self._graph, {**self._graph.board._asdict(), "moves": self._graph.moves}
        weights = {name: graph.graph.input(name, tensor.shape) for name, tensor in weights_of(module).items()}
        *board, moves = (graph.graph.input(name, tensor.shape) for name, tensor in features.items())
        outputs = graph.score_legal(universal.select(weights, graph.selectors), universal.Board(*board), moves)
        return CompiledGraph(outputs, trained=weights.values())

    def forward(self, module: nn.Module, inputs: LegalMoves) -> Outputs:
        self._scorer, decisions = self._scorer or self._trace_scorer(module), inputs.decisions
        given = {**inputs.board._asdict(), "moves": inputs.moves}
        given |= self._graph.move_inputs(decisions, inputs.actions, len(inputs.counts))
        scores, value = _run(self._scorer, module, given, len(inputs.counts), decisions)
        columns = np.arange(len(decisions)) - inputs.starts[decisions]
        return Outputs(_spread(scores.clamp(min=ILLEGAL / 2), inputs, columns, columns.max() + 1), value)

    def actions(self, inputs: LegalMoves, columns: Array) -> Array:
        return inputs.actions[inputs.starts + super().actions(inputs, columns)]

    def by_action(self, inputs: LegalMoves, logits: Tensor) -> Tensor:
        scores = logits[torch.from_numpy(np.arange(logits.shape[1]) < inputs.counts[:, None])]
        return _spread(scores, inputs, inputs.actions, self.encoding.rules.num_actions)


def _partly_without_events(observation: Tensor, encoding: Encoding) -> Tensor:
    if encoding.name == "events":
        observation = observation.clone()
        observation[::_ROWS_FOR_ONE_WITHOUT_EVENTS, encoding_for(encoding.rules, "belief").size :].zero_()
    return observation


def _arrays(module: nn.Module) -> dict[str, Array]:
    """Views of its weights, which training changes only in place."""
    if module not in _VIEWS:
        _VIEWS[module] = {name: weights.detach().numpy() for name, weights in weights_of(module).items()}
    return _VIEWS[module]


def _run(compiled: CompiledGraph, module: nn.Module, given: dict[str, Array], *sizes: Any) -> Sequence[Tensor]:
    """With the module's weights, to which torch's gradients then flow back."""
    weights, inputs = weights_of(module), given | _arrays(module)
    if torch.is_grad_enabled() and any(tensor.requires_grad for tensor in weights.values()):
        return _Differentiable.apply(compiled.forward(inputs, *sizes), [*weights], *weights.values())
    return [*map(torch.from_numpy, compiled(inputs, *sizes))]


class _Differentiable(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, computed: Any, names: list[str], *_weights: Tensor) -> tuple[Tensor, ...]:
        (outputs, context.backward_pass), context.names = computed, names
        return tuple(map(torch.from_numpy, outputs))

    @staticmethod
    def backward(context: Any, *upstream: Tensor) -> tuple[Tensor | None, ...]:
        found = context.backward_pass([gradient.numpy() for gradient in upstream])
        return None, None, *(torch.from_numpy(found[name]) if name in found else None for name in context.names)


def _spread(scores: Tensor, inputs: LegalMoves, columns: Array, width: int) -> Tensor:
    cells = torch.from_numpy(inputs.decisions * width + columns)
    return scores.new_full((len(inputs.counts) * width,), ILLEGAL).index_copy(0, cells, scores).view(-1, width)


class DistinctPolicy(Policy):
    """The universal network in a game so small that a batch repeats its positions. Each is computed once."""

    def __init__(self, encoding: Encoding, reward: str, parts: Parts, device: torch.device) -> None:
        super().__init__(encoding, device)
        self._inner = LegalMovePolicy(encoding, reward, parts, device)
        self._hash = torch.from_numpy(np.random.default_rng(0).random(encoding.size))

    def belief(self, module: nn.Module, observation: Tensor, action_mask: Tensor) -> Tensor:
        return self._inner.belief(module, observation, action_mask)

    def inputs(self, module: nn.Module, observations: Array, masks: Array) -> Any:
        observation, action_mask = super().inputs(module, observations, masks)
        return observation, action_mask, observation.double() @ self._hash

    def forward(self, module: nn.Module, inputs: Any) -> Outputs:
        keys, inverse = np.unique(inputs[2].numpy(), return_inverse=True)
        examples = np.empty(len(keys), np.int64)
        examples[inverse] = np.arange(len(inverse))
        seen = (tensor.numpy()[examples] for tensor in inputs[:2])
        distinct = self._inner.inputs(module, *seen)
        logits, value, _ = self._inner.forward(module, distinct)
        rows = torch.from_numpy(inverse)
        return Outputs(self._inner.by_action(distinct, logits).index_select(0, rows), value.index_select(0, rows))


def universal_policy(encoding: Encoding, reward: str, parts: Parts, device: torch.device) -> Policy:
    on_cpu = DistinctPolicy if encoding.rules.tiles <= _MOST_TILES_THAT_REPEAT else LegalMovePolicy
    return (on_cpu if device.type == "cpu" else GridPolicy)(encoding, reward, parts, device)
