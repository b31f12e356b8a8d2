"""The universal network as torch runs it: on a GPU, or in a user's own trainer."""

from collections.abc import Mapping
from types import SimpleNamespace

import torch
from torch import Tensor, nn

from cross_env.learn.models.torch_graph import TorchGraph
from cross_env.networks import universal
from cross_env.networks.move_features import places

# torch's own `addmm` takes matrices only.
_BROADCASTING = SimpleNamespace(cat=torch.cat, addmm=lambda start, inputs, weights: inputs @ weights + start)


class GridScorer(nn.Module):
    """What the exported agent computes, features included, for any weights. No shape but the batch's varies."""

    to_actions: Tensor

    def __init__(self, graph: universal.FeatureGraph) -> None:
        super().__init__()
        rules = graph.rules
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
