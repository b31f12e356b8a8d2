"""The games as OpenSpiel defines a game. Import `cross_env.integrations.openspiel` to use them.

Chance picks the leader, then each tile that is dealt, and after each `draw` the tile that is drawn.
"""

from collections.abc import Callable, Iterator, Mapping
from math import comb
from typing import Any

import numpy as np
import pyspiel

from cross_env.engine import NONE, GameArray
from cross_env.game.game import View
from cross_env.rules.encodings import encoding_for
from cross_env.rules.house_rules import HOUSE_RULES, SETS
from cross_env.rules.notation import move_names, read_move, tile_halves, tile_name, tile_number
from cross_env.rules.variants import MAX_PLAYERS, VARIANTS, Rules, house_choices, make_rules

__all__: list[str] = []

NAME = "python_cross_dominoes"
CHANCE, TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)

# OpenSpiel's parameters have a type and a default, which here stands for the variant's own rule.
_PARAMETERS: dict[str, Any] = {"variant": "cross", "players": -1} | {
    name: {int: -1, str: ""}.get(HOUSE_RULES[name].kind, choice.default)
    for rules in (make_rules(teams=True), *(make_rules(variant, players=2) for variant in VARIANTS))
    for name, choice in house_choices(rules).items()
}
_TILE_NAMES = [tile_name(tile) for tile in range(tile_number(max(SETS), max(SETS)) + 1)]

GAME_TYPE = pyspiel.GameType(
    short_name=NAME,
    long_name="Cross Dominoes",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=MAX_PLAYERS,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=True,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_PARAMETERS,
)


class DominoGame(pyspiel.Game):
    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        given = dict(params or {})
        changed = {name: value for name, value in given.items() if value != _PARAMETERS.get(name)}
        players = changed.pop("players", None)
        rules = make_rules(players=players or (4 if make_rules(players=players, **changed).teams else 2), **changed)
        info = pyspiel.GameInfo(
            num_distinct_actions=rules.num_actions,
            max_chance_outcomes=max(rules.tiles, rules.players),
            num_players=rules.players,
            min_utility=-1 / (rules.sides - 1),
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=rules.max_moves,
        )
        super().__init__(GAME_TYPE, info, given)
        self.rules = rules

    def __reduce__(self) -> tuple[Any, ...]:
        """OpenSpiel's own copies restore the C++ half of a game alone."""
        return DominoGame, (self.get_parameters(),)

    def new_initial_state(self) -> "DominoState":
        return DominoState(self)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "_Observer":
        if isinstance(iig_obs_type, dict):  # OpenSpiel passes the parameters alone if it has no type
            iig_obs_type, params = None, iig_obs_type
        kind = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        if params or not kind.public_info or kind.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER:
            raise ValueError(f"{NAME} offers one player's observation or information state, with no parameters")
        return _Observer(self.rules, kind.perfect_recall)


pyspiel.register_game(GAME_TYPE, DominoGame)  # here, since unpickling a state imports only this module


class DominoState(pyspiel.State):
    """The engine plays from the end of the deal on. The order of its boneyard means nothing here."""

    def __init__(self, game: DominoGame) -> None:
        super().__init__(game)
        self._rules = game.rules
        self._draw = game.rules.num_actions - 2
        self._games: GameArray | None = None
        self._mover = CHANCE
        self._leader = NONE
        self._dealt: list[int] = []
        self._seats = range(game.rules.players)
        self._seen = ["" for _ in self._seats]  # each seat's account of the moves
        self._returns = [0.0 for _ in self._seats]

    def current_player(self) -> int:
        return self._mover

    def is_terminal(self) -> bool:
        return self._mover == TERMINAL

    def returns(self) -> list[float]:
        return self._returns[:]

    def _legal_actions(self, player: int) -> list[int]:
        return self.games.legal(0)

    @property
    def games(self) -> GameArray:
        if self._games is None:
            raise ValueError("the tiles are still being dealt")
        return self._games

    def chance_outcomes(self) -> list[tuple[int, float]]:
        if self._leader == NONE:
            return [(seat, 1 / len(self._seats)) for seat in self._seats]
        tiles = self._undealt() if self._games is None else sorted(self._games.boneyard(0))
        if self._rules.opening == "highest_double" and self._games is None and not any(map(_is_double, self._dealt)):
            return _given_a_double(tiles, len(self._seats) * self._rules.hand_size - len(self._dealt))
        return [(tile, 1 / len(tiles)) for tile in tiles]

    def _undealt(self) -> list[int]:
        return sorted(set(range(self._rules.tiles)).difference(self._dealt, self._rules.set_aside))

    def _apply_action(self, action: int) -> None:
        if self._mover == CHANCE:
            self._apply_chance(action)
        elif action not in (legal := self.games.legal(0)):
            read_move(self._rules, max(self._mover, 0), legal, action)  # which raises, and names the legal moves
        elif action == self._draw:
            self._mover = CHANCE
        else:
            self._move(action, NONE)

    def _apply_chance(self, outcome: int) -> None:
        if self._games is not None:
            if outcome not in (tiles := self._games.boneyard(0)):
                raise ValueError(f"tile {outcome} is not in the boneyard")
            tiles[tiles.index(outcome)], tiles[0] = tiles[0], outcome
            self._games.reorder_boneyard(0, tiles)
            self._move(self._draw, outcome)
        elif self._leader != NONE:
            self._deal(outcome)
        elif outcome in self._seats:
            self._leader = outcome
        else:
            raise ValueError(f"the leader is a seat from 0 to {self._seats[-1]}, not {outcome}")

    def _deal(self, tile: int) -> None:
        rules = self._rules
        if not 0 <= tile < rules.tiles or tile in self._dealt or tile in rules.set_aside:
            raise ValueError(f"tile {tile} is not among those left to deal")
        self._dealt.append(tile)
        if len(self._dealt) < rules.players * rules.hand_size:
            return
        games = GameArray(rules)
        if not games.deal_tiles(0, self._dealt + self._undealt(), self._leader):
            raise ValueError(f"the deal needs a double, and tile {self._dealt.pop()} is none")
        self.jump_to(games)

    def jump_to(self, games: GameArray) -> "DominoState":
        """Take over an unfinished game. Much quicker than `replay`, but OpenSpiel's `history()` misses its past."""
        self._games, self._mover = games, int(games.turn[0])
        self._leader, moves = int(games.leader[0]), games.log(0)
        self._dealt = _dealt_tiles(games)
        opener = moves[0][0] if moves else self._mover
        self._seen = [f"{self._opening(seat)} opener {opener}:" for seat in self._seats]
        for seat, _, action, tile, _ in moves:
            self._note(seat, action, tile)
        return self

    def _move(self, action: int, drawn: int) -> None:
        games = self.games
        turns = games.turn
        self._note(turns[0], action, drawn)
        if games.step_unchecked(games.rows, np.array([action]))[1][0]:
            # In double precision, so that thirds add up to zero.
            self._mover, self._returns = TERMINAL, [float(games.win_rewards(seat)[0]) for seat in self._seats]
        else:
            self._mover = int(turns[0])

    def _note(self, seat: int, action: int, tile: int) -> None:
        name = move_names(self._rules, seat)[action]
        own = f"draw({_TILE_NAMES[tile]})" if action == self._draw else name
        # In a chain, the moves alone do not say whose they were.
        who = f"{seat}:" if self._rules.first_turn == "chain" else ""
        for viewer in self._seats:
            self._seen[viewer] += f" {who}{own if viewer == seat else name}"

    def _action_to_string(self, player: int, action: int) -> str:
        if player != CHANCE:
            return move_names(self._rules, player)[action]
        return f"seat {action} leads" if self._leader == NONE else _TILE_NAMES[action]

    def _opening(self, seat: int) -> str:
        hand = self._dealt[seat * self._rules.hand_size :][: self._rules.hand_size]
        return f"seat {seat} leader {self._leader} hand [{' '.join([_TILE_NAMES[tile] for tile in sorted(hand)])}]"

    def recollection(self, seat: int) -> str:
        """The information state: all that `seat` has seen, in order."""
        if self._games is None:
            return self._opening(seat)
        return self._seen[seat] + (" draw" if self._mover == CHANCE else "")

    def view(self, seat: int) -> View:
        return View(self.games, 0, seat)

    def resample_from_infostate(self, player_id: int, sampler: Callable[[], float]) -> "DominoState":
        """A state that `player_id` cannot tell from this one, with a history of its own."""
        if self._mover == CHANCE:
            raise ValueError("a state can be resampled where a player is to move, not at a chance node")
        sample = self.games.seen_by(0, player_id).sample(player_id, int(sampler() * 2**53), 1)
        return replay(self.get_game(), sample)

    def __str__(self) -> str:
        return "\n".join(self.recollection(seat) for seat in self._seats)


def replay(game: DominoGame, games: GameArray) -> DominoState:
    """The state that has the deal and the moves of the first game of `games`."""
    state = game.new_initial_state()
    for action in _history(games):
        state.apply_action(action)
    return state


def _history(games: GameArray) -> Iterator[int]:
    yield int(games.leader[0])
    yield from _dealt_tiles(games)
    for _, _, action, tile, _ in games.log(0):
        yield from (action, tile) if action == games.rules.num_actions - 2 else (action,)


def _dealt_tiles(games: GameArray) -> list[int]:
    return [tile for hand in games.as_dealt(0)[0] for tile in hand]


def _is_double(tile: int) -> bool:
    return len(set(tile_halves(tile))) == 1


def _given_a_double(tiles: list[int], to_deal: int) -> list[tuple[int, float]]:
    """The odds of the next tile, given that the deal will hold a double. Dealing again would have no bound."""
    mixed = sum(not _is_double(tile) for tile in tiles)
    double_comes_later = 1 - comb(mixed - 1, to_deal - 1) / comb(len(tiles) - 1, to_deal - 1) if mixed else 0
    total = len(tiles) - mixed + mixed * double_comes_later
    weights = ((tile, 1 if _is_double(tile) else double_comes_later) for tile in tiles)
    return [(tile, weight / total) for tile, weight in weights if weight]


class _Observer:
    """Tensors are the `belief` encoding or, with perfect recall, `history`. They are zero during the deal."""

    def __init__(self, rules: Rules, perfect_recall: bool) -> None:
        self._perfect_recall = perfect_recall
        self._encoding = encoding_for(rules, "history" if perfect_recall else "belief")
        self.tensor = np.zeros(self._encoding.size, np.float32)
        self.dict = {name: self.tensor[place] for name, place in self._encoding.slices.items()}

    def set_from(self, state: DominoState, player: int) -> None:
        self.tensor[:] = 0 if state._games is None else state.view(player).observation(self._encoding.name)

    def string_from(self, state: DominoState, player: int) -> str:
        return state.recollection(player) if self._perfect_recall or state._games is None else str(state.view(player))
