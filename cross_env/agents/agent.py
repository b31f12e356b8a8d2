"""Agents as users meet them, and the way from an agent to a `Player` and back."""

import inspect
from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable

import numpy as np

from cross_env.agents.network_player import NetworkPlayer, refuse_open_hands
from cross_env.agents.player import Player
from cross_env.engine import GameArray
from cross_env.game.game import View, check_turn
from cross_env.rules.encodings import encoding_for
from cross_env.rules.notation import move_names, read_move
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array
from cross_env.util.checks import quote, real_number

_ROUNDING = 1e-4  # by which a user's probabilities may miss 1


@runtime_checkable
class Agent(Protocol):
    """Anything with `act`. For speed it may also offer `act_batch(observations, masks)`, which returns action
    ids; its attribute `observation` then names the encoding that it wants (default "belief"). Where
    this package asks for the moves, `act_batch` alone is enough. One that moves at random should also offer
    `policy(view)`, a dict from moves to their probabilities.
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
        return int(self._player.choose(*self._position(view))[0])

    def policy(self, view: View) -> dict[str, float]:
        """The probability that `act` makes each legal move, by name. An agent that searches raises ValueError."""
        self._player.check_policy()
        probabilities, names = self._player.policy(*self._position(view))[0], move_names(view.rules, view.seat)
        return {names[action]: float(probabilities[action]) for action in view._games.legal(0)}

    def _position(self, view: View) -> tuple[GameArray, Array]:
        check_turn(view)
        self._player.check(view.rules)
        return view._games, view._games.rows

    def __repr__(self) -> str:
        return f"<agent {self.name}>"


class NetworkAgent(BuiltinAgent):
    """An agent that plays from a policy network."""

    _player: NetworkPlayer

    @property
    def observation(self) -> str:
        """The name of the encoding that `act_batch` takes."""
        return self._player.network().encoding.name

    def value(self, view: View) -> float:
        """The network's estimate of the mover's reward, of the kind that it was trained on."""
        games, rows = self._position(view)
        value = float(self._player.network(view.rules).evaluate_games(games, rows)[1][0])
        if np.isnan(value):
            raise ValueError(f"{self.name} has no value: its network gives only logits")
        return value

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
        # Many agents keep a torch module under that name.
        self.states_policy = inspect.isroutine(getattr(agent, "policy", None))

    def check(self, rules: Rules) -> None:
        if self.batched:
            refuse_open_hands(self.name, encoding_for(rules, getattr(self.agent, "observation", "belief")))

    def choose(self, games: GameArray, rows: Array) -> Array:
        if not (self.batched and len(rows)):
            return np.array([self._ask(games, row) for row in rows.tolist()], np.int64)
        encoding = encoding_for(games.rules, getattr(self.agent, "observation", "belief"))
        return self._checked(games.check_actions, rows, self.agent.act_batch(*games.observe(encoding, rows)))

    def policy(self, games: GameArray, rows: Array) -> Array:
        if not self.states_policy:
            return super().policy(games, rows)
        table = np.zeros((len(rows), games.rules.num_actions))
        for probabilities, row in zip(table, rows.tolist(), strict=True):
            view = View(games, row, int(games.turn[row]))
            stated = self.agent.policy(view)
            try:
                probabilities[:] = _read_policy(view, stated)
            except ValueError as error:
                raise ValueError(f"the agent {self.name} gave a wrong policy: {error}") from None
        return table

    def remembers(self, rules: Rules) -> bool:
        if self.states_policy or not self.batched:
            return True
        return encoding_for(rules, getattr(self.agent, "observation", "belief")).name == "history"

    def _ask(self, games: GameArray, row: int) -> int:
        seat = int(games.turn[row])
        return self._checked(read_move, games.rules, seat, games.legal(row), self.agent.act(View(games, row, seat)))

    def _checked(self, read: Any, *arguments: Any) -> Any:
        try:
            return read(*arguments)
        except ValueError as error:
            raise ValueError(f"the agent {self.name} made a wrong move: {error}") from None


def _read_policy(view: View, stated: object) -> Array:
    """(actions,): a user's probabilities, for which a move may be a name or an action id."""
    if not isinstance(stated, Mapping):
        raise ValueError(f"it must be a dict from moves to probabilities, not {quote(stated)}")
    probabilities, legal = np.zeros(view.rules.num_actions), view._games.legal(0)
    for move, probability in stated.items():
        if checked := real_number(f"the probability of {quote(move)}", probability, 0, 1 + _ROUNDING):
            probabilities[read_move(view.rules, view.seat, legal, move)] += checked
    if abs((total := probabilities.sum()) - 1) > _ROUNDING:
        raise ValueError(f"its probabilities add up to {total:g}, not 1")
    return probabilities / total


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
