"""Agents as users meet them, and the way from an agent to a `Player` and back."""

import inspect
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Protocol, runtime_checkable

import numpy as np

from cross_env.agents.network_player import NeuralPlayer, refuse_open_hands
from cross_env.agents.player import Player, checked_policy, require_policy
from cross_env.agents.proofs import within_proof
from cross_env.agents.remembering import RememberingPlayer
from cross_env.engine import NONE, GameArray
from cross_env.game.game import View, check_turn, check_view
from cross_env.rules.encodings import encoding_for
from cross_env.rules.notation import IllegalMove, move_names, read_move, tile_name
from cross_env.rules.replies import read_reply
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array, integer_array
from cross_env.util.checks import error_prefix, quote, real_number

_METHODS = ("act", "act_many", "act_batch", "for_hand")
_ROUNDING = 1e-4  # by which a user's probabilities may miss 1


@runtime_checkable
class Agent(Protocol):
    """Anything with `act`. For speed it may also offer `act_many(views)`, which returns a move for each, or
    `act_batch(observations, masks)`, which returns action ids; its attribute `observation` then names the encoding
    that it wants (default "belief"). Where this package asks for the moves, either alone is enough. One that moves at
    random should also offer `policy(view)`, a dict from moves to their probabilities. One that remembers offers
    `for_hand()`, which returns a new agent for one seat of one hand.
    """

    def act(self, view: View) -> int | str:
        """A legal move, as an action id, a name, or a reply that marks it as its answer."""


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
        """The probability that `act` makes each legal move, by name. For `master` they are its search's weights."""
        if not self._player.states_policy:
            require_policy(self._player)
        probabilities, names = checked_policy(self._player, *self._position(view))[0], move_names(view.rules, view.seat)
        return {names[action]: float(probabilities[action]) for action in view._games.legal(0)}

    def belief(self, view: View) -> dict[int, dict[str, float]]:
        """For each other seat, the chance that it holds each tile. An agent that does not read the table counts."""
        check_view(view)
        self._player.check(view.rules)
        chances = within_proof(view._games, view.seat, self._player.belief(view._games, np.array([view.seat]))[0])
        tiles = [*map(tile_name, range(view.rules.tiles))]
        hands = {(view.seat + place) % view.players: hand for place, hand in enumerate(chances.tolist(), 1)}
        return {seat: dict(zip(tiles, hands[seat], strict=True)) for seat in sorted(hands)}

    def _position(self, view: View) -> tuple[GameArray, Array]:
        check_turn(view)
        self._player.check(view.rules)
        return view._games, view._games.rows

    def __repr__(self) -> str:
        return f"<agent {self.name}>"


class NetworkAgent(BuiltinAgent):
    """An agent that plays from a policy network."""

    _player: NeuralPlayer

    @property
    def observation(self) -> str:
        """The name of the encoding that `act_batch` takes."""
        return self._player.for_arrays().encoding.name

    def value(self, view: View) -> float:
        """The network's estimate of the mover's reward, of the kind that it was trained on."""
        games, rows = self._position(view)
        value = float(self._player.network(view.rules).evaluate_games(games, rows)[1][0])
        if np.isnan(value):
            raise ValueError(f"{self.name} has no value: its network gives only logits")
        return value

    def act_batch(self, observations: Array, masks: Array) -> Array:
        """Action ids (batch,) for observations (batch, size) and masks (batch, actions). An all-zero mask gets 0.

        Arrays do not say which game they show, and several games have the same shapes. So they are read as the game
        that the agent was loaded or trained for, and one that plays many must have been loaded for one.
        `expert` also takes `events` observations, and is stronger with them.
        """
        if self._player.assumes_rules:
            raise ValueError(
                f"{self.name} plays many games, and arrays do not say which they show; name it, as in "
                f'load_agent({self.name!r}, variant="cross"), or use batch.ask(agent)'
            )
        observations, masks = np.asarray(observations, np.float32), np.asarray(masks, np.int8)
        network = self._player.network()
        if observations.shape[1:] != (network.encoding.size,):
            network = self._player.for_arrays()
        sizes = network.encoding.size, network.rules.num_actions
        if (observations.shape, masks.shape) != tuple((*observations.shape[:1], size) for size in sizes):
            raise ValueError(
                f"{self.name} takes {self.observation!r} observations of {network.rules}, shaped (batch, {sizes[0]}) "
                f"with masks (batch, {sizes[1]}), not {observations.shape} and {masks.shape}; use batch.ask(agent)"
            )
        if not np.isfinite(observations).all():
            raise ValueError("the observations hold a NaN or an infinite number")
        return self._player.actions_from(network.evaluate(observations, masks)[0])


class UserPlayer(Player):
    """A user's agent. It may keep state, so all its forks are the one agent, and they get one thread."""

    thread_safe = False

    def __init__(self, agent: Any) -> None:
        super().__init__(str(getattr(agent, "name", type(agent).__name__)), 0)
        self.agent, self._takes_arrays = agent, hasattr(agent, "act_batch")
        self.batched = self._takes_arrays or hasattr(agent, "act_many")
        self.rules = rules if isinstance(rules := getattr(agent, "rules", None), Rules) else None
        # Many agents keep a torch module under that name.
        self.states_policy = inspect.isroutine(getattr(agent, "policy", None))

    def check(self, rules: Rules) -> None:
        if self._takes_arrays:
            refuse_open_hands(self.name, encoding_for(rules, getattr(self.agent, "observation", "belief")))

    def policy(self, games: GameArray, rows: Array) -> Array:
        if not self.states_policy:
            return super().policy(games, rows)
        table = np.zeros((len(rows), games.rules.num_actions))
        for probabilities, row in zip(table, rows.tolist(), strict=True):
            view = View(games, row, int(games.turn[row]))
            stated = self.agent.policy(view)
            with error_prefix(f"the agent {self.name} gave a wrong policy"):
                probabilities[:] = read_policy(view, stated, self._forgiven)
        return table

    def needs_perfect_recall(self, rules: Rules) -> bool:
        if self.states_policy or not self._takes_arrays:
            return True
        return encoding_for(rules, getattr(self.agent, "observation", "belief")).name == "history"

    def choose(self, games: GameArray, rows: Array) -> Array:
        if self._takes_arrays and len(rows):
            encoding = encoding_for(games.rules, getattr(self.agent, "observation", "belief"))
            given = self.agent.act_batch(*games.observe(encoding, rows))
            with error_prefix(f"the agent {self.name} made a wrong move"):
                actions = integer_array(given, len(rows))
                return actions if self._forgiven else games.check_actions(rows, actions)
        views = [View(games, row, int(games.turn[row])) for row in rows.tolist()]
        replies = self._ask_for_all(views) if self.batched and views else None
        actions = np.full(len(rows), NONE)
        for place, (row, view) in enumerate(zip(rows.tolist(), views, strict=True)):
            try:
                reply = self.agent.act(view) if replies is None else replies[place]
                actions[place] = read_reply(games.rules, int(games.turn[row]), games.legal(row), reply)
            except IllegalMove as error:  # `act` may have called `view.read_move` itself
                if not self._forgiven:
                    raise ValueError(f"the agent {self.name} made a wrong move: {error}") from None
        return actions

    def _ask_for_all(self, views: list[View]) -> list[Any]:
        try:
            given = self.agent.act_many(list(views))
            replies = list(given) if isinstance(given, Iterable) and not isinstance(given, str | Mapping) else []
        except IllegalMove as error:
            error.add_note("(act_many may return the replies themselves, so that a bad one affects only its own game)")
            raise
        if len(replies) != len(views):
            raise ValueError(f"act_many of {self.name} must give a move for each of {len(views)}, not {quote(given)}")
        return replies


def read_policy(view: View, stated: object, forgiven: bool) -> Array:
    """(actions,): a user's probabilities, by name or action id. Those of `forgiven` wrong moves are left out."""
    if not isinstance(stated, Mapping):
        raise ValueError(f"it must be a dict from moves to probabilities, not {quote(stated)}")
    probabilities, legal, total = np.zeros(view.rules.num_actions), view._games.legal(0), 0.0
    for move, probability in stated.items():
        if checked := real_number(f"the probability of {quote(move)}", probability, 0, 1 + _ROUNDING):
            total += checked
            with suppress(*[ValueError] * forgiven):
                probabilities[read_move(view.rules, view.seat, legal, move)] += checked
    if abs(total - 1) > _ROUNDING:
        raise ValueError(f"its probabilities add up to {total:g}, not 1")
    return probabilities / total


def is_agent(thing: object) -> bool:
    return not isinstance(thing, type) and any(hasattr(thing, name) for name in _METHODS)


def as_player(agent: object) -> Player:
    if isinstance(agent, BuiltinAgent):
        agent._player.name = agent.name
        return agent._player
    if not (isinstance(agent, Player) or is_agent(agent)):
        raise ValueError(
            f"{quote(agent)} is not an agent: that is an object with a method act(view), act_many or act_batch"
        )
    if hasattr(agent, "for_hand"):
        return RememberingPlayer(agent, _for_one_hand)
    return agent if isinstance(agent, Player) else UserPlayer(agent)


def _for_one_hand(agent: object) -> Player:
    """Its own `for_hand`, if it has one, is not called again."""
    if not any(hasattr(agent, name) for name in _METHODS[:-1]):
        raise ValueError(f"for_hand() must return an agent with a method act(view), not {quote(agent)}")
    return as_player(agent) if isinstance(agent, BuiltinAgent) else UserPlayer(agent)


def as_agent(player: Player) -> Agent:
    if isinstance(player, UserPlayer | RememberingPlayer):
        return player.agent
    return NetworkAgent(player) if isinstance(player, NeuralPlayer) else BuiltinAgent(player)
