"""A whole match: hand after hand, with running totals."""

from copy import deepcopy
from pathlib import Path
from typing import Any

from cross_env.checks import seed_or_random
from cross_env.files import PathLike
from cross_env.game import Game, View
from cross_env.position import seats_in
from cross_env.record_format import make_record, save_record
from cross_env.tables import Tables
from cross_env.variants import Rules, make_rules


class Match:
    """Played like a `Game`. When a hand ends, the next is dealt, until the match is over."""

    def __init__(
        self, variant: str = "cross", players: int | None = None, seed: int | None = None, **house_rules: Any
    ) -> None:
        tables = Tables(make_rules(variant, players, **{**house_rules, "match": True}))
        tables.start(tables.rows, seed_or_random(seed))
        self._games = [Game._of(tables)]

    @property
    def games(self) -> list[Game]:
        """Every hand so far, the present one last."""
        # Dealing here, not in `play`, keeps the match right when moves are made on `match.game` itself.
        latest = self._games[-1]
        if latest.over and not latest._state["episode_over"]:
            tables = latest._tables.take([0])
            tables.deal_next_hand(tables.rows)
            self._games.append(Game._of(tables))
        return list(self._games)

    @property
    def game(self) -> Game:
        """The hand being played or, once the match is over, the last one."""
        return self.games[-1]

    @property
    def rules(self) -> Rules:
        return self.game.rules

    @property
    def turn(self) -> int:
        return self.game.turn

    @property
    def over(self) -> bool:
        return self.game.over

    @property
    def totals(self) -> list[int]:
        """Each seat's points from the finished hands."""
        return self.game._state["totals"][: self.rules.players].tolist()

    @property
    def winners(self) -> list[int]:
        return seats_in(self.game._state["episode_winners"])

    def legal_moves(self) -> list[str]:
        return self.game.legal_moves()

    def play(self, move: str | int) -> None:
        self.game.play(move)

    def view(self, seat: int | None = None) -> View:
        return self.game.view(seat)

    def copy(self) -> "Match":
        return deepcopy(self)

    __copy__ = copy

    def record(self) -> dict[str, Any]:
        """As `Game.record`. It includes the seed of the deals to come."""
        hands = [game._hand_record() for game in self.games]
        return make_record(self.rules, hands, next_seed=int(self.game._state["stream"][0]))

    def save(self, path: PathLike) -> Path:
        return save_record(self.record(), path)

    def __str__(self) -> str:
        return f"hand {len(self.games)}, totals {self.totals}\n{self.game}"

    def __repr__(self) -> str:
        return f"<Match of {self.rules}, hand {len(self.games)}, totals {self.totals}>"
