"""The suit network, for any framework that trains torch modules."""

from typing import Any

from torch import nn

from cross_env.learn.models.suit_network import SuitNetwork
from cross_env.rules.encodings import encoding_for
from cross_env.rules.variants import make_rules
from cross_env.util.checks import whole_number

__all__ = ["suit_network"]


def suit_network(
    variant: str = "cross", *, observation: str = "belief", width: int = 32, rounds: int = 2, **rules: Any
) -> nn.Module:
    """A new network that maps `(observation, action_mask)` to `(logits, value)`, and that `cross_env.export` takes.

    It scores only the legal moves and leaves the other logits at 0, so mask them before choosing.
    """
    encoding = encoding_for(make_rules(variant, **rules), observation)
    return SuitNetwork(encoding, whole_number("width", width, 1, 4096), whole_number("rounds", rounds, 1, 64))
