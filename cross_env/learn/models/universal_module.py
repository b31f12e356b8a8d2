"""The universal network in torch."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn

from cross_env.learn.models.torch_graph import TorchGraph
from cross_env.networks import reader, universal
from cross_env.networks.move_features import places
from cross_env.networks.versions import NO_PARTS, Parts
from cross_env.rules.encodings import Encoding

_USUAL_INPUTS = {"embed_suit": 24, "embed_overall": 12, "embed_rules": 48, "score_move": 32}
# torch's own `addmm` takes matrices only.
_BROADCASTING = SimpleNamespace(cat=torch.cat, addmm=lambda start, inputs, weights: inputs @ weights + start)


class UniversalWeights(nn.Module):
    def __init__(self, width: int, rounds: int, parts: Parts = NO_PARTS) -> None:
        super().__init__()
        for name, shape in universal.weight_shapes(width, rounds, parts).items():
            # Most rows of the embeddings meet no feature in any one game.
            inputs = _USUAL_INPUTS.get(name, 3 * width if name.startswith(universal.MESSAGE) else shape[0])
            inputs = 4 * width if name in ("score_against", "score_leaving", "score_summary") else inputs
            bound = 0 if len(shape) == 1 else 0.02 if shape[1] == 1 else inputs**-0.5  # so it starts from even odds
            bound = 0 if name in (*reader.OUTPUTS, universal.OUTLOOK) else bound
            self.register_parameter(name, nn.Parameter(torch.empty(shape).uniform_(-bound, bound)))


def weights_of(module: nn.Module) -> Mapping[str, Any]:
    """Of `UniversalWeights`, which has no layers. `named_parameters` would take a twentieth of a rollout."""
    return module._parameters


class GridScorer(nn.Module):
    """What the exported agent computes, features included, for any weights. No shape but the batch's varies."""

    to_actions: Tensor

    def __init__(self, encoding: Encoding, reward: str, parts: Parts) -> None:
        super().__init__()
        graph, rules = universal.FeatureGraph(encoding, reward, parts), encoding.rules
        self._rules, self.features, self.selectors = rules, TorchGraph([*graph.board, *graph.grid()]), nn.Module()
        for name, selector in graph.selectors.items():
            self.selectors.register_buffer(name, torch.tensor(selector), persistent=False)
        # A product, since a GPU must sort to add up the gradient of an index repeatably.
        to_actions = torch.eye(places(rules) * rules.suits)[:, graph.action_cells]
        self.register_buffer("to_actions", to_actions, persistent=False)

    def forward(self, weights: Mapping[str, Tensor], observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        with torch.autocast(observation.device.type, enabled=False):  # counts must be exact
            *board, against, moves = self.features(observation=observation.float(), **weights)
        selected = universal.select(weights, dict(self.selectors.named_buffers()))
        grid = universal.Grid(against, moves)
        scores, values = universal.score_grid(_BROADCASTING, selected, universal.Board(*board), self._rules, grid)
        logits = (scores @ self.to_actions).clamp(min=universal.ILLEGAL / 2)
        return torch.where(action_mask != 0, logits, universal.ILLEGAL), values


class UniversalModule(nn.Module):
    """Some weights under one set of rules, from `(observation, action_mask)` to masked logits and values."""

    def __init__(self, weights: UniversalWeights, encoding: Encoding, reward: str) -> None:
        super().__init__()
        self.weights, self.scorer = weights, GridScorer(encoding, reward, universal.parts_of(weights_of(weights)))
        self.rules, self.observation, self.reward = encoding.rules, encoding.name, reward

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        return self.scorer(weights_of(self.weights), observation, action_mask)
