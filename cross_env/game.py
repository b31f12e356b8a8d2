"""One checked hand of dominoes, and a seat's view of it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cross_env import notation
from cross_env.checks import seed_or_random, whole_number
from cross_env.deals import check_list
from cross_env.encodings import encoding_for
from cross_env.files import PathLike
from cross_env.position import Position
from cross_env.record_format import make_record, save_record
from cross_env.tables import NONE, Array, Tables
from cross_env.variants import Rules, make_rules


def _hand_rules(variant: str, players: int | None, house_rules: dict[str, Any]) -> Rules:
    rules = make_rules(variant, players, **house_rules)
    if rules.match:
        raise ValueError("a Game is one hand; use cross_env.Match for a match")
    return rules


class Game(Position):
    """One hand, hidden tiles included. Give agents `game.view()`, never the game."""

    def __init__(
        self, variant: str = "cross", players: int | None = None, seed: int | None = None, **house_rules: Any
    ) -> None:
        self._tables = Tables(_hand_rules(variant, players, house_rules))
        self._tables.start(self._tables.rows, seed_or_random(seed))

    @classmethod
    def from_deal(
        cls,
        variant: str = "cross",
        *,
        hands: Sequence[Sequence[str]],
        boneyard: Sequence[str],
        leader: int = 0,
        **house_rules: Any,
    ) -> "Game":
        """A hand from a set deal, which must hold the whole set. Draws come off the front of `boneyard`."""
        players = house_rules.pop("players", None) or len(check_list("hands", hands))
        tables = Tables(_hand_rules(variant, players, house_rules))
        tables.stack(0, {"hands": hands, "boneyard": boneyard, "leader": leader})
        return cls._of(tables)

    @classmethod
    def _of(cls, tables: Tables) -> "Game":
        game = cls.__new__(cls)
        game._tables = tables
        return game

    @property
    def hands(self) -> list[list[str]]:
        return [[f"{high}-{low}" for high, low in self._tiles_of(seat)] for seat in range(self.players)]

    @property
    def boneyard(self) -> list[str]:
        """In the order of drawing."""
        stock = self._state["stock"][self._state["next_draw"] : self.rules.tiles]
        return [notation.tile_name(tile) for tile in stock.tolist()]

    @property
    def deal(self) -> dict[str, Any]:
        """The hands, boneyard and leader that this hand began with, as `from_deal` takes them."""
        hands = [{notation.tile_number(*tile) for tile in self._tiles_of(seat)} for seat in range(self.players)]
        drawn = []
        for seat, _, _, tile, slot in reversed(self._log()):
            if slot != NONE:
                hands[seat].add(tile)
            elif tile != NONE:
                hands[seat].remove(tile)
                drawn.append(notation.tile_name(tile))
        return {
            "hands": [[notation.tile_name(tile) for tile in sorted(hand, reverse=True)] for hand in hands],
            "boneyard": drawn[::-1] + self.boneyard,
            "leader": int(self._state["leader"]),
        }

    def play(self, move: str | int) -> None:
        """Make a move, given by name or action id. An illegal one raises ValueError and changes nothing."""
        action = notation.read_move(self.rules, self.turn, self._tables.legal(0), move)
        self._tables.step_unchecked(self._tables.rows, np.array([action]))

    def view(self, seat: int | None = None) -> "View":
        """All that a seat knows, and nothing else. The default is the seat to move."""
        seat = self.turn if seat is None else whole_number("seat", seat, 0, self.players - 1)
        return View(self._tables, 0, seat)

    def copy(self) -> "Game":
        return self._of(self._tables.take([0]))

    __copy__ = copy

    def record(self) -> dict[str, Any]:
        """The rules, deal and moves as JSON data, which `cross_env.load_record` reads. It shows every tile.

        A hand of a match is recorded as a hand on its own.
        """
        return make_record(self.rules.of_hand(int(self._state["hand_number"])), [self._hand_record()])

    def save(self, path: PathLike) -> Path:
        return save_record(self.record(), path)

    def _hand_record(self) -> dict[str, Any]:
        return {"deal": self.deal, "moves": [turn.move for turn in self.history]}

    def __repr__(self) -> str:
        return f"<Game of {self.rules}, {'over' if self.over else f'seat {self.turn} to move'}>"


class View(Position):
    """What one seat knows at one moment. The hidden tiles are not in this object at all."""

    def __init__(self, tables: Tables, row: int, seat: int) -> None:
        self._tables = tables.seen_by(row, seat)
        self._seat = seat

    @property
    def seat(self) -> int:
        return self._seat

    @property
    def hand(self) -> list[str]:
        return [f"{high}-{low}" for high, low in self._tiles_of(self.seat)]

    def observation(self, encoding: str = "belief") -> Array:
        chosen = encoding_for(self.rules, encoding)
        if chosen.name == "full":
            raise ValueError("a view has no 'full' observation: it does not hold the other hands")
        return self._tables.observe(chosen, self._tables.rows, np.array([self.seat]))[0][0]

    def action_mask(self) -> Array:
        """One int8 for each action id; all zero off turn."""
        mask = np.zeros(self.rules.num_actions, np.int8)
        mask[self._tables.legal(0)] = 1
        return mask

    def sample(self, seed: int | None = None) -> Game:
        """A game that fits everything this seat has seen, with the unseen tiles dealt at random."""
        return Game._of(self._tables.sample(self.seat, seed_or_random(seed), 1))

    def _viewer(self) -> int:
        return self.seat

    def __repr__(self) -> str:
        return f"<View of {self.rules} from seat {self.seat}>"
