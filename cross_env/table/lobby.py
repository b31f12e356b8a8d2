"""All the tables of a server, and the secrets that open their seats."""

import secrets
import threading
import time
from collections.abc import Sequence
from typing import NamedTuple

from cross_env.game import Game
from cross_env.match import Match
from cross_env.table.limits import IDLE_SECONDS, MAX_TABLES, MAX_TARGET, Refusal
from cross_env.table.roster import FRIEND, Roster
from cross_env.table.sitting import Sitting
from cross_env.variants import Rules

HOST_SEAT = 0


class Seat(NamedTuple):
    sitting: Sitting
    number: int


class Lobby:
    """A token opens a seat. An invitation is traded for a token once, so its sender never sees that hand."""

    def __init__(self, roster: Roster, pace: float, seed: int | None = None) -> None:
        self.roster, self._pace, self._seed = roster, pace, seed
        self._lock = threading.Lock()
        self._seats: dict[str, Seat] = {}
        self._invitations: dict[str, Seat] = {}

    def open_table(self, rules: Rules, opponents: Sequence[object]) -> str:
        """Deal, and return the host's token. `opponents` has a title for each other seat."""
        if len(opponents) != rules.players - 1:
            raise ValueError(f"name an opponent for each other seat of {rules}, not {len(opponents)}")
        if (rules.target or 0) > MAX_TARGET:
            raise ValueError(f"target must be at most {MAX_TARGET} at this table")
        agents = [None if title == FRIEND else self.roster.seat(title, rules, self._seed) for title in opponents]
        played = (Match if rules.match else Game)(**rules.to_dict(), seed=self._seed)
        with self._lock:
            self._make_room()
            sitting = Sitting(played, [None, *agents], ["Host", *map(str, opponents)], self._pace)
            for number in sitting.absent:
                self._invitations[_secret()] = Seat(sitting, number)
            return self._admit(Seat(sitting, HOST_SEAT))

    def accept(self, invitation: str) -> str:
        with self._lock:
            seat = self._invitations.pop(invitation, None)
            if seat is None:
                raise Refusal(404, "this invitation has been used, or its table has closed")
            token = self._admit(seat)
        seat.sitting.arrive(seat.number)
        return token

    def seat(self, token: str) -> Seat:
        seat = self._seats.get(token)
        if seat is None:
            raise Refusal(404, "this table has closed")
        seat.sitting.last_visit = time.monotonic()
        return seat

    def leave(self, token: str) -> None:
        """Free a table for others, unless a friend is seated at it."""
        with self._lock:
            seat = self._seats.get(token)
            if seat and seat.sitting.people - seat.sitting.absent == {seat.number}:
                self._close(seat.sitting)

    def invitations(self, asker: Seat) -> dict[int, str]:
        """By seat. Only the host is told them."""
        with self._lock:
            unused = self._invitations.items() if asker.number == HOST_SEAT else {}.items()
            return {seat.number: code for code, seat in unused if seat.sitting is asker.sitting}

    def _admit(self, seat: Seat) -> str:
        token = _secret()
        self._seats[token] = seat
        return token

    def _make_room(self) -> None:
        sittings = {seat.sitting for seat in self._seats.values()}
        if len(sittings) < MAX_TABLES:
            return
        long_ago = time.monotonic() - IDLE_SECONDS
        spare = [sitting for sitting in sittings if sitting.finished or sitting.last_visit < long_ago]
        if not spare:
            raise Refusal(503, f"all {MAX_TABLES} tables are in use; try again later")
        self._close(min(spare, key=lambda sitting: sitting.last_visit))

    def _close(self, sitting: Sitting) -> None:
        self._seats = {key: seat for key, seat in self._seats.items() if seat.sitting is not sitting}
        self._invitations = {key: seat for key, seat in self._invitations.items() if seat.sitting is not sitting}


def _secret() -> str:
    return secrets.token_urlsafe(16)
