"""The PPO loss, over the legal moves."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from cross_env.learn.algorithm.rollout import Samples
from cross_env.learn.models.policies import Forward
from cross_env.learn.settings.config import PpoConfig
from cross_env.networks.universal import ILLEGAL
from cross_env.util.arrays import Array

STATISTICS = ("policy_loss", "value_loss", "entropy", "kl", "clip_fraction", "explained_variance")


class Minibatches:
    """One env's samples, served in a new order for each epoch."""

    def __init__(self, samples: Samples, config: PpoConfig, rng: np.random.Generator) -> None:
        self._samples, self._config = samples, config
        self._known = np.flatnonzero(~np.isnan(samples.returns))
        advantages = samples.returns - samples.decisions.values
        known = advantages[self._known]
        self._advantages = (advantages - known.mean()) / (known.std() + 1e-8)
        self._explained = 1 - known.var() / max(samples.returns[self._known].var(), 1e-8)
        self._indexes = self._shuffled(rng)

    def _shuffled(self, rng: np.random.Generator) -> Iterator[Array]:
        while True:
            # No minibatch is empty, however few samples there are.
            order = rng.permutation(max(len(self._known), self._config.minibatches)) % len(self._known)
            yield from np.array_split(self._known[order], self._config.minibatches)

    def next_loss(self, forward: Forward, entropy_weight: float) -> tuple[Tensor, Tensor]:
        """The loss of the next minibatch, and its `STATISTICS`."""
        index, (decisions, returns), clip = next(self._indexes), self._samples, self._config.clip
        inputs = decisions.inputs.take(index)
        scores, values = forward(inputs)
        # Each decision's scores go in a column of their own, as long as the longest needs.
        size, rows = len(index), inputs.rows
        places = (np.arange(len(rows)) - inputs.starts[rows]) * size + rows
        chosen = decisions.choices[index] * size + np.arange(size)
        arrays = places, chosen, decisions.log_probs[index], self._advantages[index], returns[index]
        cells, moves, old_log_probs, advantages, targets = (torch.as_tensor(a, device=scores.device) for a in arrays)
        logits = torch.full((int(inputs.counts.max()) * size,), ILLEGAL, device=scores.device)
        log_probs = logits.index_copy(0, cells, scores.float()).view(-1, size).log_softmax(dim=0).flatten()

        log_ratio, legal = log_probs.index_select(0, moves) - old_log_probs, log_probs.index_select(0, cells)
        ratio = log_ratio.exp()
        policy_loss = -torch.minimum(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages).mean()
        value_loss = torch.nn.functional.mse_loss(values.float(), targets)
        entropy = (legal.exp() * legal).sum() / -size
        with torch.no_grad():
            drift = (ratio - 1 - log_ratio).mean(), ((ratio - 1).abs() > clip).float().mean()
            statistics = torch.stack([policy_loss, value_loss, entropy, *drift, entropy.new_tensor(self._explained)])
        return policy_loss + self._config.value_weight * value_loss - entropy_weight * entropy, statistics
