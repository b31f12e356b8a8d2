"""An env's samples, served in a new order for each epoch."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cross_env.learn.algorithm.training_env import TrainingEnv
from cross_env.learn.models.accelerator import upload
from cross_env.learn.models.rows import Rows, take_rows
from cross_env.util.arrays import Array

_SIZE_BITS = 4  # replayed minibatches are rounded up to this many, so that there are few shapes to record


class Samples(NamedTuple):
    rows: Rows
    usable: Array  # the rows to learn from
    showdowns: Rows | None = None  # from which a reader learns


def minibatches(env: TrainingEnv, samples: Samples, count: int, rng: np.random.Generator) -> Iterator[Rows]:
    """`count` to an epoch, without end. All are of one size, for which a few samples come twice."""
    size = -(-len(samples.usable) // count)
    if env.replay.enabled:
        size += -size % 2 ** max(size.bit_length() - _SIZE_BITS, 0)
    while True:
        order = samples.usable[rng.permutation(count * size) % len(samples.usable)]
        indexes = upload(order, env.policy.device).view(count, size)
        if samples.showdowns is None:
            yield from (take_rows(samples.rows, index) for index in indexes)
            continue
        shown = len(samples.showdowns["hands"])
        others = upload(rng.permutation(shown + -shown % count) % shown, env.policy.device).view(count, -1)
        for index, other in zip(indexes, others, strict=True):
            yield take_rows(samples.rows, index) | {"showdowns": take_rows(samples.showdowns, other)}
