"""One checked hand of dominoes, and a seat's view of it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cross_env.engine import GameArray
from cross_env.game.histories import read_history, write_history
from cross_env.game.position import Position
from cross_env.game.prompt import write_prompt
from cross_env.game.record_format import make_record, save_record
from cross_env.rules import notation
from cross_env.rules.deals import check_list
from cross_env.rules.encodings import encoding_for
from cross_env.rules.replies import read_reply
from cross_env.rules.variants import make_rules
from cross_env.util.arrays import Array
from cross_env.util.checks import flag, one_of, quote, seed_or_random, whole_number
from cross_env.util.files import PathLike

TileLike = str | Sequence[int]


def _one_hand(variant: str, players: int | None, house_rules: dict[str, Any]) -> GameArray:
    if (rules := make_rules(variant, players, **house_rules)).match:
        raise ValueError("a Game is one hand; use cross_env.Match for a match")
    return GameArray(rules)


class Game(Position):
    """One hand, hidden tiles included. Give agents `game.view()`, never the game."""

    def __init__(
        self, variant: str = "cross", players: int | None = None, seed: int | None = None, **house_rules: Any
    ) -> None:
        self._games = _one_hand(variant, players, house_rules)
        self._games.start(self._games.rows, seed_or_random(seed))

    @classmethod
    def from_deal(
        cls,
        variant: str = "cross",
        *,
        hands: Sequence[Sequence[TileLike]],
        boneyard: Sequence[TileLike],
        leader: int = 0,
        **house_rules: Any,
    ) -> "Game":
        """A hand from a set deal, which must hold the whole set. Draws come off the front of `boneyard`."""
        players = house_rules.pop("players", None) or len(check_list("hands", hands))
        games = _one_hand(variant, players, house_rules)
        games.set_deal(0, {"hands": hands, "boneyard": boneyard, "leader": leader})
        return cls._of(games)

    @classmethod
    def _of(cls, games: GameArray) -> "Game":
        game = cls.__new__(cls)
        game._games = games
        return game

    @property
    def hands(self) -> list[list[str]]:
        """Each seat's tiles, highest first."""
        return [self._hand(seat) for seat in range(self.players)]

    @property
    def boneyard(self) -> list[str]:
        """In the order of drawing."""
        return [notation.tile_name(tile) for tile in self._games.boneyard(0)]

    @property
    def deal(self) -> dict[str, Any]:
        """The hands, boneyard and leader that this hand began with, as `from_deal` takes them."""
        hands, boneyard = self._games.as_dealt(0)
        return {
            "hands": [[notation.tile_name(tile) for tile in reversed(hand)] for hand in hands],
            "boneyard": [notation.tile_name(tile) for tile in boneyard],
            "leader": int(self._games.leader[0]),
        }

    def play(self, move: TileLike | int) -> None:
        """Make a move by name, pair of numbers or action id. An illegal one raises ValueError and changes nothing."""
        action = notation.read_move(self.rules, self.turn, self._games.legal(0), move)
        self._games.step_unchecked(self._games.rows, np.array([action]))

    def view(self, seat: int | None = None) -> "View":
        """All that a seat knows, and nothing else. The default is the seat to move."""
        seat = self.turn if seat is None else whole_number("seat", seat, 0, self.players - 1)
        return View(self._games, 0, seat)

    def copy(self) -> "Game":
        """An independent game in the same position."""
        return self._of(self._games.take([0]))

    __copy__ = copy

    def record(self) -> dict[str, Any]:
        """The rules, deal and moves as JSON data, which `cross_env.load_record` reads. It shows every tile.

        A hand of a match is recorded as a hand on its own, unless the totals can change how it goes.
        """
        number, hands = int(self._games.hand_number[0]), [self._hand_record()]
        if self.rules.match_ends == "after_hand":
            return make_record(self.rules.of_hand(number), hands)
        standing = {"hand_number": number, "totals": self._games.totals_before[0].tolist()}
        return make_record(self.rules, hands, standing=standing)

    def save(self, path: PathLike) -> Path:
        """Write `record()` to a JSON file."""
        return save_record(self.record(), path)

    def _hand_record(self) -> dict[str, Any]:
        return {"deal": self.deal, "moves": [turn.move for turn in self.history]}

    def __repr__(self) -> str:
        return f"<Game of {self.rules}, {'over' if self.over else f'seat {self.turn} to move'}>"


class View(Position):
    """What one seat knows at one moment. The hidden tiles are not in this object at all."""

    def __init__(self, games: GameArray, row: int, seat: int) -> None:
        self._games = games.seen_by(row, seat)
        self._seat = seat

    @classmethod
    def from_moves(
        cls,
        variant: str = "cross",
        *,
        hand: Sequence[TileLike],
        moves: Sequence[TileLike | int] = (),
        seat: int = 0,
        leader: int = 0,
        players: int | None = None,
        totals: Sequence[int] | None = None,
        hand_number: int | None = None,
        turn: int | None = None,
        revealed: Sequence[Sequence[TileLike]] | None = None,
        **house_rules: Any,
    ) -> "View":
        """A seat's view from what it knows. A history that no deal could produce raises ValueError.

        Args:
            hand: the seat's tiles as dealt.
            moves: every move of this hand. The seat's own draws name their tile, as "draw 5-1"; the others' do not.
            leader: the seat that moved first.
            totals: with `match=True`, each seat's points before this hand.
            hand_number: with `match=True`, which hand this is, counted from 0.
            turn: the seat to move. The moves settle it, unless another seat's chain may still be running.
            revealed: for a hand that is over, every seat's tiles: those dealt, then those drawn in their order.
        """
        rules = make_rules(variant, players, **house_rules)
        games, seat = read_history(rules, hand, moves, seat, leader, totals, hand_number, turn, revealed)
        return cls(games, 0, seat)

    def to_dict(self) -> dict[str, Any]:
        """JSON data from which `View.from_moves(**data)` makes this view again."""
        return write_history(self._games, self.seat)

    @property
    def totals(self) -> list[int]:
        """Each seat's points from the finished hands of a match."""
        return self._games.totals[0].tolist()

    @property
    def seat(self) -> int:
        """The seat whose knowledge this is."""
        return self._seat

    @property
    def hand(self) -> list[str]:
        """The seat's own tiles, highest first."""
        return self._hand(self.seat)

    def observation(self, encoding: str = "belief") -> Array:
        """(size,) float32, laid out as `cross_env.observation_slices` says."""
        chosen = encoding_for(self.rules, encoding)
        if chosen.name == "full":
            raise ValueError("a view has no 'full' observation: it does not hold the other hands")
        return self._games.observe(chosen, self._games.rows, np.array([self.seat]))[0][0]

    def action_mask(self) -> Array:
        """(actions,) int8, with 1 for each legal action; all zero off turn."""
        mask = np.zeros(self.rules.num_actions, np.int8)
        mask[self._games.legal(0)] = 1
        return mask

    def prompt(self, *, reward: str | Callable[..., Any] = "win", legal_moves: bool = True) -> str:
        """For a language model: the rules in force, all that the seat knows, its legal moves, and how to answer.

        Args:
            reward: what the seat is told that it is paid for: "win" or "points". Of a function it is told nothing.
            legal_moves: False leaves them out, to test whether a model knows the rules.
        """
        legal = self.legal_moves() if flag("legal_moves", legal_moves) else []
        paid_for = "" if callable(reward) else one_of("reward", reward, ("win", "points"))
        return write_prompt(self._scene(), self.history, legal, paid_for)

    def read_move(self, text: str) -> str:
        """The name of the legal move that a reply marks as its answer. A ValueError says why there is none."""
        check_turn(self)
        if not isinstance(text, str):
            raise notation.IllegalMove(f"a reply is text, not {quote(text)}")
        return self.move_name(read_reply(self.rules, self.seat, self._games.legal(0), text))

    def sample(self, seed: int | None = None) -> Game:
        """A game that fits everything this seat has seen, with the unseen tiles dealt at random."""
        return Game._of(self._games.sample(self.seat, seed_or_random(seed), 1))

    def _viewer(self) -> int:
        return self.seat

    def __repr__(self) -> str:
        return f"<View of {self.rules} from seat {self.seat}>"


def check_view(view: View) -> None:
    if not isinstance(view, View):
        raise ValueError(f"an agent is given a view, such as game.view(), not {quote(view)}")


def check_turn(view: View) -> None:
    """Refuse anything but the view of a seat that is to move."""
    check_view(view)
    if view.over or view.turn != view.seat:
        raise ValueError("the hand is over" if view.over else f"it is not the turn of seat {view.seat}")
