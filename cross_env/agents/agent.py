"""Agents as users meet them, and the way from an agent to a `Player` and back."""

from typing import Any, Protocol, runtime_checkable

import numpy as np

from cross_env.agents.network import NetworkPlayer, refuse_open_hands
from cross_env.agents.player import Player
from cross_env.engine import GameArray
from cross_env.game.game import View, check_turn
from cross_env.rules.encodings import encoding_for
from cross_env.rules.notation import read_move
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array
from cross_env.util.checks import quote


@runtime_checkable
class Agent(Protocol):
    """Anything with `act`. For speed it may also offer `act_batch(observations, masks)`, which returns action
    ids; its attribute `observation` then names the encoding that it wants (default "belief"). Where
    this package asks for the moves, `act_batch` alone is enough.
    """

    def act(self, view: View) -> int | str:
        """A legal move, as an action id or a name."""


class BuiltinAgent:
    """One of this package's agents. Results call it by its `name`."""

    def __init__(self, player: Player) -> None:
        self._player, self.name = player, player.name

    @property
    def rules(self) -> Rules | None:
        """The rules that it was trained on, or None if it is tied to none."""
        return self._player.rules

    def act(self, view: View) -> int:
        """The action id of its move."""
        check_turn(view)
        self._player.check(view.rules)
        return int(self._player.choose(view._games, view._games.rows)[0])

    def __repr__(self) -> str:
        return f"<agent {self.name}>"


class NetworkAgent(BuiltinAgent):
    """An agent that plays from a policy network."""

    _player: NetworkPlayer

    @property
    def observation(self) -> str:
        """The name of the encoding that `act_batch` takes."""
        return self._player.network().encoding.name

    def act_batch(self, observations: Array, masks: Array) -> Array:
        """Action ids (batch,) for observations (batch, size) and masks (batch, actions). An all-zero mask gets 0.

        Arrays do not say which game they show, and several games have the same shapes. So a batch of another game
        than the one that this agent was loaded for can be misplayed unnoticed. `BatchEnv.ask` knows its rules.
        """
        observations, masks = np.asarray(observations, np.float32), np.asarray(masks, np.int8)
        network = self._player.network()
        sizes = network.encoding.size, network.rules.num_actions
        if (observations.shape, masks.shape) != tuple((*observations.shape[:1], size) for size in sizes):
            raise ValueError(
                f"{self.name} takes {self.observation!r} observations of {network.rules}, shaped (batch, {sizes[0]}) "
                f"with masks (batch, {sizes[1]}), not {observations.shape} and {masks.shape}; use batch.ask(agent)"
            )
        if not np.isfinite(observations).all():
            raise ValueError("the observations hold a NaN or an infinite number")
        return self._player.pick(network.evaluate(observations, masks)[0])


class OutsidePlayer(Player):
    """A user's agent. It may keep state, so all its forks are the one agent, and they get one thread."""

    thread_safe = False

    def __init__(self, agent: Any) -> None:
        super().__init__(str(getattr(agent, "name", type(agent).__name__)), 0)
        self.agent, self.batched = agent, hasattr(agent, "act_batch")
        self.rules = rules if isinstance(rules := getattr(agent, "rules", None), Rules) else None

    def check(self, rules: Rules) -> None:
        if self.batched:
            refuse_open_hands(self.name, encoding_for(rules, getattr(self.agent, "observation", "belief")))

    def choose(self, games: GameArray, rows: Array) -> Array:
        if not (self.batched and len(rows)):
            return np.array([self._ask(games, row) for row in rows.tolist()], np.int64)
        encoding = encoding_for(games.rules, getattr(self.agent, "observation", "belief"))
        return self._checked(games.check_actions, rows, self.agent.act_batch(*games.observe(encoding, rows)))

    def _ask(self, games: GameArray, row: int) -> int:
        seat = int(games.turn[row])
        return self._checked(read_move, games.rules, seat, games.legal(row), self.agent.act(View(games, row, seat)))

    def _checked(self, read: Any, *arguments: Any) -> Any:
        try:
            return read(*arguments)
        except ValueError as error:
            raise ValueError(f"the agent {self.name} made a wrong move: {error}") from None


def is_agent(thing: object) -> bool:
    return not isinstance(thing, type) and (isinstance(thing, Agent) or hasattr(thing, "act_batch"))


def as_player(agent: object) -> Player:
    if isinstance(agent, BuiltinAgent):
        agent._player.name = agent.name
        return agent._player
    if not (isinstance(agent, Player) or is_agent(agent)):
        raise ValueError(f"{quote(agent)} is not an agent: that is an object with a method act(view) or act_batch")
    return agent if isinstance(agent, Player) else OutsidePlayer(agent)


def as_agent(player: Player) -> Agent:
    if isinstance(player, OutsidePlayer):
        return player.agent
    return NetworkAgent(player) if isinstance(player, NetworkPlayer) else BuiltinAgent(player)
