"""What an agent is, and how any agent is asked for its moves in a batch of games."""

import copy
from abc import ABC, abstractmethod
from typing import Protocol, Self, runtime_checkable

import numpy as np

from cross_env.checks import quote, seed_or_random
from cross_env.encodings import encoding_for
from cross_env.game import View
from cross_env.notation import read_move
from cross_env.tables import Array, Tables, streams
from cross_env.variants import Rules


@runtime_checkable
class Agent(Protocol):
    """Anything with `act`. For speed it may also offer `act_batch(observations, masks)`, which returns action
    ids; its attribute `observation` then names the encoding that it wants (default "belief").
    """

    def act(self, view: View) -> int | str:
        """A legal move, as an action id or a name."""


class BuiltinAgent(ABC):
    """One of this package's agents, which work on many games at once."""

    def __init__(self, name: str, seed: int | None) -> None:
        self.name = name
        self._reseed(seed)

    def act(self, view: View) -> int:
        if not isinstance(view, View):
            raise ValueError(f"an agent is given a view, such as game.view(), not {quote(view)}")
        if not view.legal_moves():
            raise ValueError("the hand is over" if view.over else f"it is not the turn of seat {view.seat}")
        self._check(view.rules)
        return int(self._choose(view._tables, view._tables.rows)[0])

    def _reseed(self, seed: int | None) -> None:
        self._random = np.random.default_rng(streams("agent", seed_or_random(seed), 2))

    def _fork(self, seed: int) -> Self:
        """The same player with random numbers of its own, safe to use in another thread."""
        twin = copy.copy(self)
        twin._reseed(seed)
        return twin

    def _check(self, rules: Rules) -> None:  # noqa: B027
        """Raise ValueError if the agent cannot play under `rules`. Most can play under any."""

    @abstractmethod
    def _choose(self, tables: Tables, rows: Array) -> Array:
        """A legal action (int64) for the mover of each listed game."""

    def __repr__(self) -> str:
        return f"<agent {self.name}>"


def check_fit(agent: Agent, rules: Rules) -> None:
    if isinstance(agent, BuiltinAgent):
        agent._check(rules)
    elif not isinstance(agent, Agent) or isinstance(agent, type):
        raise ValueError(f"{quote(agent)} is not an agent: that is an object with a method act(view)")
    elif hasattr(agent, "act_batch"):
        refuse_open_hands(agent_name(agent), encoding_for(rules, getattr(agent, "observation", "belief")).name)


def refuse_open_hands(name: str, encoding: str) -> None:
    if encoding == "full":
        raise ValueError(f"{name} uses the 'full' encoding, which shows every hand, so it cannot play as an agent")


def agent_name(agent: Agent) -> str:
    return str(getattr(agent, "name", type(agent).__name__))


def choose_actions(agent: Agent, tables: Tables, rows: Array) -> Array:
    """The agent's legal action (int64) in each listed game, none of which is over. Call `check_fit` first."""
    if not len(rows):
        return np.empty(0, np.int64)
    if isinstance(agent, BuiltinAgent):
        return agent._choose(tables, rows)
    if hasattr(agent, "act_batch"):
        encoding = encoding_for(tables.rules, getattr(agent, "observation", "belief"))
        actions = agent.act_batch(*tables.observe(encoding, rows))
        try:
            return tables.check_actions(rows, actions)
        except ValueError as error:
            raise _blame(agent, error) from None
    return np.array([_ask(agent, tables, row) for row in rows.tolist()], np.int64)


def _ask(agent: Agent, tables: Tables, row: int) -> int:
    seat = int(tables.states["turn"][row])
    move = agent.act(View(tables, row, seat))
    try:
        return read_move(tables.rules, seat, tables.legal(row), move)
    except ValueError as error:
        raise _blame(agent, error) from None


def _blame(agent: Agent, error: ValueError) -> ValueError:
    return ValueError(f"the agent {agent_name(agent)} made a wrong move: {error}")
