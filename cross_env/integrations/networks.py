"""The built-in networks, for any framework that trains torch modules."""

import os
from typing import Any

from torch import nn

from cross_env.learn.models.suit_network import SuitNetwork
from cross_env.learn.models.universal_module import UniversalModule, UniversalWeights
from cross_env.learn.settings.config import DEFAULT_READER, NetworkConfig
from cross_env.learn.settings.rewards import REWARDS, rules_for
from cross_env.learn.storage.initial_weights import initial_weights
from cross_env.rules.encodings import encoding_for
from cross_env.rules.variants import make_rules
from cross_env.util.capacity import check_memory
from cross_env.util.checks import one_of, quote, whole_number
from cross_env.util.files import PathLike

__all__ = ["suit_network", "universal_network"]


def universal_network(
    variant: str = "cross",
    *,
    init: PathLike | None = None,
    observation: str | None = None,
    reward: str = "win",
    width: int | None = None,
    rounds: int | None = None,
    **rules: Any,
) -> nn.Module:
    """The network that `train` trains, as a module from `(observation, action_mask)` to masked logits and values.

    `export`, `evaluate` and `exploit` take it, and know its rules. Its attribute `observation` names its encoding.

    Args:
        init: a level such as "expert", a run folder or a checkpoint to take the weights from, whatever its rules.
        observation, width, rounds: by default those of `init`, or else "belief", 32 and 1. With "events" it has a
            reader, which your loss trains along with the rest.
        reward: what it is told that it plays for: "win", "points" or "match".
    """
    reward = one_of("reward", reward, REWARDS)
    game = rules_for(make_rules(variant, **rules).to_dict(), reward)
    if not isinstance(init, str | os.PathLike | None):
        raise ValueError(f"init is a level, a run folder or a checkpoint, not {quote(init)}")
    start = None if init is None else initial_weights(os.fspath(init), game)
    usual = start.config.network if start else NetworkConfig()
    shape = checked_shape(usual.width if width is None else width, usual.rounds if rounds is None else rounds)
    encoding = encoding_for(game, observation or (start.config.observation if start else "belief"))
    reader = usual.reader or DEFAULT_READER * (encoding.name == "events")
    weights = UniversalWeights(*shape, usual.parts._replace(reader=reader))
    if start:
        weights.start_from(start.part("network."), init)
    return UniversalModule(weights, encoding, reward)


def suit_network(
    variant: str = "cross", *, observation: str = "belief", width: int = 32, rounds: int = 2, **rules: Any
) -> nn.Module:
    """A new network that maps `(observation, action_mask)` to `(logits, value)`, and that `cross_env.export` takes.

    It scores only the legal moves and leaves the other logits at 0, so mask them before choosing.
    """
    encoding = encoding_for(make_rules(variant, **rules), observation)
    return SuitNetwork(encoding, *checked_shape(width, rounds))


def checked_shape(width: object, rounds: object) -> tuple[int, int]:
    width, rounds = whole_number("width", width, 1, 4096), whole_number("rounds", rounds, 1, 64)
    check_memory(4 * 12 * width**2 * rounds, "the network", "lower width or rounds")  # a round has 12 squares or more
    return width, rounds
