"""The universal network's weights as torch modules."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from cross_env.agents.universal_player import UniversalNetwork
from cross_env.learn.models.grid_scorer import GridScorer
from cross_env.learn.models.policies import Model, Policy, universal_policy, weights_of
from cross_env.networks import reader, universal
from cross_env.networks.network import Network
from cross_env.networks.stored_weights import NAMES, present_names, with_present_features
from cross_env.networks.universal import NO_PARTS, Parts
from cross_env.rules.encodings import Encoding
from cross_env.util.checks import error_prefix

_USUAL_INPUTS = {"embed_suit": 24, "embed_overall": 12, "embed_rules": 48, "score_move": 32}


class UniversalWeights(Model):
    def __init__(self, width: int, rounds: int, parts: Parts = NO_PARTS) -> None:
        super().__init__()
        self.parts, self.has_belief, self._rounds = parts, bool(parts.reader), rounds
        for name, shape in universal.weight_shapes(width, rounds, parts).items():
            # Most rows of the embeddings meet no feature in any one game.
            inputs = _USUAL_INPUTS.get(name, 3 * width if name.startswith(universal.MESSAGE) else shape[0])
            inputs = 4 * width if name in ("score_against", "score_leaving", "score_summary") else inputs
            bound = 0 if len(shape) == 1 else 0.02 if shape[1] == 1 else inputs**-0.5  # so it starts from even odds
            bound = 0 if name in (*reader.OUTPUTS, universal.OUTLOOK) else bound
            self.register_parameter(name, nn.Parameter(torch.empty(shape).uniform_(-bound, bound)))

    def policy(self, encoding: Encoding, reward: str, device: torch.device) -> Policy:
        return universal_policy(encoding, reward, self.parts, device)

    def as_network(self, encoding: Encoding, reward: str, name: str, training: Mapping[str, Any]) -> Network:
        arrays = {name: weights.float().numpy(force=True).copy() for name, weights in weights_of(self).items()}
        return UniversalNetwork(arrays, encoding, reward, name, training)

    def start_from(self, stored: Mapping[str, Any], source: object) -> None:
        """A part that the weights lack starts anew, and one that this network lacks is left out. Narrow ones grow."""
        theirs, ours = (universal.part_shapes(parts, 1) for parts in (universal.parts_of(stored), self.parts))
        with error_prefix(f"{source} cannot be loaded"):
            kept = {
                name: rows for name, rows in with_present_features(stored).items() if name in ours or name not in theirs
            }
        own, (width, read), (new_width, new_read) = self.state_dict(), _widths(stored), _widths(weights_of(self))
        for name, shape in universal.weight_shapes(width, self._rounds, self.parts._replace(reader=read)).items():
            old, new = (read, new_read) if name in reader.reader_shapes(1) else (width, new_width)
            if 0 < old < new and name in kept and kept[name].shape == shape:
                kept[name] = _widened(torch.as_tensor(kept[name]), own[name], old, new)
        self.load_weights({name: own[name] for name in (*ours, NAMES)} | kept, source)

    def _save_to_state_dict(self, destination: dict[str, Any], prefix: str, keep_vars: bool) -> None:
        super()._save_to_state_dict(destination, prefix, keep_vars)
        destination[prefix + NAMES] = torch.from_numpy(present_names())

    def _load_from_state_dict(self, state: dict[str, Any], prefix: str, *rest: Any) -> None:
        """So whatever holds a `state_dict`, a user's own file too, still loads once there are more features."""
        super()._load_from_state_dict(with_present_features(state), prefix, *rest)


def _widths(weights: Mapping[str, Any]) -> tuple[int, int]:
    """The network's, and its reader's."""
    return len(weights.get("score", ())), reader.reader_width(weights)


def _widened(narrow: Tensor, fresh: Tensor, width: int, new_width: int) -> Tensor:
    """Its new units keep their `fresh` weights, but the old ones do not hear them yet, so it computes what it did."""
    places = [
        torch.arange(size) + torch.arange(size) // width * (new_width - width) * (size != new_size)
        for size, new_size in zip(narrow.shape, fresh.shape, strict=True)
    ]
    wide = fresh.cpu().index_fill(-1, places[-1], 0)
    return wide.index_put(torch.meshgrid(*places, indexing="ij"), narrow)


def build_universal(_encoding: Encoding, _given: None, width: int, rounds: int, reader: int, outlook: bool) -> Model:
    return UniversalWeights(width, rounds, Parts(reader, outlook))


class UniversalModule(nn.Module):
    """Some weights under one set of rules, from `(observation, action_mask)` to masked logits and values."""

    def __init__(self, weights: UniversalWeights, encoding: Encoding, reward: str) -> None:
        super().__init__()
        self.weights, self.scorer = weights, GridScorer(universal.FeatureGraph(encoding, reward, weights.parts))
        self.rules, self.observation, self.reward = encoding.rules, encoding.name, reward

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        return self.scorer(weights_of(self.weights), observation, action_mask)
