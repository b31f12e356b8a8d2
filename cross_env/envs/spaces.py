"""An action space that names its game, so that a model saved together with its spaces can be played later."""

import numpy as np
from gymnasium import spaces

from cross_env.envs.options import observation_box
from cross_env.networks.metadata import read_metadata, write_metadata
from cross_env.rules.encodings import Encoding

_FORMAT = "cross-dominoes-space"
# On the action space, which wrappers seldom rebuild; and as plain text, so that a pickle names no class of ours.
LABEL = "cross_dominoes"


def labelled_actions(encoding: Encoding) -> spaces.Discrete:
    space = spaces.Discrete(encoding.rules.num_actions)
    setattr(space, LABEL, write_metadata(_FORMAT, encoding, {}))
    return space


def encoding_of(observation_space: spaces.Space, action_space: spaces.Space) -> Encoding:
    """The rules and encoding of the environment that these spaces came from."""
    if not hasattr(action_space, LABEL):
        raise ValueError("its action space does not come from the environment cross_env:CrossDominoes-v0")
    encoding, _ = read_metadata(_FORMAT, getattr(action_space, LABEL))
    expected = observation_box(encoding)
    unchanged = isinstance(observation_space, spaces.Box) and np.array_equal(observation_space.high, expected.high)
    if not unchanged:
        raise ValueError(f"a wrapper has changed its observations from the {encoding.name!r} encoding")
    return encoding
