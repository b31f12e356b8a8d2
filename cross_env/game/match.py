"""A whole match: hand after hand, with running totals."""

from copy import deepcopy
from pathlib import Path
from typing import Any

from cross_env.engine import GameArray
from cross_env.game.game import Game, TileLike, View
from cross_env.game.position import seats_in
from cross_env.game.record_format import make_record, save_record
from cross_env.rules.variants import Rules, make_rules
from cross_env.util.checks import seed_or_random
from cross_env.util.files import PathLike


class Match:
    """Played like a `Game`. When a hand ends, the next is dealt, until the match is over."""

    def __init__(
        self, variant: str = "cross", players: int | None = None, seed: int | None = None, **house_rules: Any
    ) -> None:
        games = GameArray(make_rules(variant, players, **{**house_rules, "match": True}))
        games.start(games.rows, seed_or_random(seed))
        self._hands = [Game._of(games)]

    @property
    def games(self) -> list[Game]:
        """Every hand so far, the present one last."""
        return list(self._dealt_hands())

    @property
    def game(self) -> Game:
        """The hand being played or, once the match is over, the last one."""
        return self._dealt_hands()[-1]

    def _dealt_hands(self) -> list[Game]:
        # Dealing here, not in `play`, keeps the match right when moves are made on `match.game` itself.
        latest = self._hands[-1]
        if latest.over and not latest._games.episode_over[0]:
            games = latest._games.take([0])
            games.deal_next_hand(games.rows)
            self._hands.append(Game._of(games))
        return self._hands

    @property
    def rules(self) -> Rules:
        """The rules in force. `rules.to_dict()` gives them as keywords."""
        return self.game.rules

    @property
    def turn(self) -> int:
        """The seat to move."""
        return self.game.turn

    @property
    def over(self) -> bool:
        """Whether the last hand of the match has ended."""
        return self.game.over

    @property
    def totals(self) -> list[int]:
        """Each seat's points from the finished hands."""
        return self.game._games.totals[0].tolist()

    @property
    def winners(self) -> list[int]:
        """The seats that won the match; none while it goes on."""
        return seats_in(self.game._games.episode_winners[0])

    def legal_moves(self) -> list[str]:
        """The names of the mover's moves."""
        return self.game.legal_moves()

    def play(self, move: TileLike | int) -> None:
        """Make a move, as `Game.play` does."""
        self.game.play(move)

    def view(self, seat: int | None = None) -> View:
        """What a seat knows of the present hand. The default is the seat to move."""
        return self.game.view(seat)

    def copy(self) -> "Match":
        """An independent match in the same position, with the same deals to come."""
        return deepcopy(self)

    __copy__ = copy

    def record(self) -> dict[str, Any]:
        """As `Game.record`. It includes the seed of the deals to come."""
        hands = [game._hand_record() for game in self.games]
        return make_record(self.rules, hands, next_seed=int(self.game._games.next_seed[0]))

    def save(self, path: PathLike) -> Path:
        """Write `record()` to a JSON file."""
        return save_record(self.record(), path)

    def __str__(self) -> str:
        return f"hand {len(self.games)}, totals {self.totals}\n{self.game}"

    def __repr__(self) -> str:
        return f"<Match of {self.rules}, hand {len(self.games)}, totals {self.totals}>"
