"""`observation="text"`: prompts as observations, and replies as actions."""

import string
from typing import Any, NoReturn

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import create_shared_memory

from cross_env.game.prompt import longest_prompt
from cross_env.rules.encodings import ENCODINGS, Encoding, encoding_for
from cross_env.rules.notation import move_names
from cross_env.rules.variants import Rules
from cross_env.util.checks import one_of

_CHARACTERS = string.ascii_letters + string.digits + string.punctuation + " \n"
_LONGEST_SAMPLE = 64


def read_observation(rules: Rules, observation: str) -> tuple[Encoding, bool]:
    """The encoding that the engine writes, and whether a prompt takes its place. The masks come with it."""
    is_text = one_of("observation", observation, (*ENCODINGS, "text")) == "text"
    return encoding_for(rules, "basic" if is_text else observation), is_text


def prompt_space(rules: Rules) -> spaces.Text:
    return Prompts(longest_prompt(rules), charset=_CHARACTERS)


class Prompts(spaces.Text):
    """A class of its own, so that it can refuse shared memory."""


@create_shared_memory.register(Prompts)
def _refuse_shared_memory(*_arguments: Any, **_named: Any) -> NoReturn:
    """Gymnasium reads shared text once, before any is written, and then shows that for ever."""
    raise ValueError(
        "Gymnasium cannot pass prompts through shared memory; "
        'leave out vectorization_mode, or add vector_kwargs={"shared_memory": False}'
    )


class Prompt(str):
    """Text with the `dtype` of its space, which PettingZoo's `api_test` asks of every observation."""

    dtype = np.dtype(str)


class Replies(spaces.Text):
    """Any text at all. Given an action mask, as a discrete space is, `sample` names one of the seat's legal moves."""

    def __init__(self, rules: Rules, seat: int = 0) -> None:
        super().__init__(_LONGEST_SAMPLE, min_length=0, charset=_CHARACTERS)
        self._rules, self.seat = rules, seat

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        if not isinstance(mask, np.ndarray):
            return super().sample(mask, probability)
        return move_names(self._rules, self.seat)[self.np_random.choice(np.flatnonzero(mask))] if mask.any() else ""
