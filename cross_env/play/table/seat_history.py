"""What a table remembers of its seats: who held them before, and why a link or a token no longer works."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from cross_env.render.words import names_at_table

Fate = Literal["used", "replaced", "agent", "returned"]
FATES: dict[Fate, str] = {
    "used": "this link has been used: a link seats only one person, once",
    "replaced": "this link has been withdrawn: the host made a newer one",
    "agent": "this link has been withdrawn: the host gave the seat to an agent",
    "returned": "this link has been withdrawn: the player who held the seat came back",
}
_MOST_SPENT = 16


class Predecessor(NamedTuple):
    """Someone who held a seat until so many `moves` of a `hand` had been made."""

    seat: int
    name: str
    hand: int
    moves: int


@dataclass
class SeatHistory:
    predecessors: list[Predecessor] = field(default_factory=list)  # the earliest first
    spent: dict[str, Fate] = field(default_factory=dict)  # the latest invitations that no longer work
    declined: list[int] = field(default_factory=list)  # in a rematch, the seats whose players turned it down
    unseated: dict[str, Predecessor] = field(default_factory=dict)  # the latest to be replaced while away, by token

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "SeatHistory":
        history = cls(**stored)
        history.predecessors = [Predecessor(*row) for row in history.predecessors]
        history.unseated = {token: Predecessor(*row) for token, row in history.unseated.items()}
        return history

    def add_predecessor(self, leaver: Predecessor) -> None:
        """Unless no move was made in their time."""
        since = max(((one.hand, one.moves) for one in self.predecessors if one.seat == leaver.seat), default=(0, 0))
        if (leaver.hand, leaver.moves) > since:
            self.predecessors.append(leaver)

    def spend(self, invitation: str | None, fate: Fate) -> None:
        if invitation:
            self.spent = dict([*self.spent.items(), (invitation, fate)][-_MOST_SPENT:])

    def unseat(self, token: str, leaver: Predecessor) -> None:
        self.unseated = dict([*self.unseated.items(), (token, leaver)][-_MOST_SPENT:])

    def set_declined(self, seat: int, declined: bool) -> None:
        self.declined = sorted({*self.declined} - {seat} | ({seat} if declined else set()))


class SeatNames(NamedTuple):
    """What a viewer calls each seat, now or at an earlier move. Only what was done in their own time is "You"."""

    titles: Sequence[str]
    viewer: int | None = None
    predecessors: Sequence[Predecessor] = ()

    @property
    def now(self) -> list[str]:
        return names_at_table(self.titles, -1 if self.viewer is None else self.viewer)

    def earlier_holders(self, hand: int, move: int) -> dict[int, str]:
        """The names, by seat, of those who sat at that move and have since gone."""
        return {one.seat: one.name for one in reversed(self.predecessors) if (hand, move) < (one.hand, one.moves)}

    def at(self, hand: int, move: int) -> list[str]:
        earlier = self.earlier_holders(hand, move)
        titles = [earlier.get(seat, title) for seat, title in enumerate(self.titles)]
        return SeatNames(titles, None if self.viewer in earlier else self.viewer).now

    @property
    def takeovers(self) -> list[str]:
        """Whose points a seat's total also holds."""
        return [
            f"{self.now[one.seat]} took over the seat and the points that {one.name} gave up in hand {one.hand + 1}."
            for one in self.predecessors
            if one.seat == self.viewer or one.name != self.titles[one.seat]
        ]
