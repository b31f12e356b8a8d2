"""All the tables of a server, and the secrets that open their seats."""

import secrets
import threading
import time
from collections.abc import Sequence
from typing import NamedTuple

from cross_env.game.game import Game
from cross_env.game.match import Match
from cross_env.play.limits import IDLE_SECONDS, MAX_TABLES, MAX_TARGET, Refusal
from cross_env.play.room import Room
from cross_env.play.roster import FRIEND, Roster
from cross_env.rules.variants import Rules

HOST_SEAT = 0


class Seat(NamedTuple):
    room: Room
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
            room = Room(played, [None, *agents], ["Host", *map(str, opponents)], self._pace)
            for number in room.absent:
                self._invitations[_secret()] = Seat(room, number)
            return self._admit(Seat(room, HOST_SEAT))

    def accept(self, invitation: str) -> str:
        with self._lock:
            seat = self._invitations.pop(invitation, None)
            if seat is None:
                raise Refusal(404, "this invitation has been used, or its table has closed")
            token = self._admit(seat)
        seat.room.arrive(seat.number)
        return token

    def seat(self, token: str) -> Seat:
        seat = self._seats.get(token)
        if seat is None:
            raise Refusal(404, "this table has closed")
        seat.room.last_visit = time.monotonic()
        return seat

    def leave(self, token: str) -> None:
        """Free a table for others, unless a friend is seated at it."""
        with self._lock:
            seat = self._seats.get(token)
            if seat and seat.room.people - seat.room.absent == {seat.number}:
                self._close(seat.room)

    def invitations(self, asker: Seat) -> dict[int, str]:
        """By seat. Only the host is told them."""
        with self._lock:
            unused = self._invitations.items() if asker.number == HOST_SEAT else {}.items()
            return {seat.number: code for code, seat in unused if seat.room is asker.room}

    def _admit(self, seat: Seat) -> str:
        token = _secret()
        self._seats[token] = seat
        return token

    def _make_room(self) -> None:
        rooms = {seat.room for seat in self._seats.values()}
        if len(rooms) < MAX_TABLES:
            return
        long_ago = time.monotonic() - IDLE_SECONDS
        spare = [room for room in rooms if room.finished or room.last_visit < long_ago]
        if not spare:
            raise Refusal(503, f"all {MAX_TABLES} tables are in use; try again later")
        self._close(min(spare, key=lambda room: room.last_visit))

    def _close(self, room: Room) -> None:
        self._seats = {key: seat for key, seat in self._seats.items() if seat.room is not room}
        self._invitations = {key: seat for key, seat in self._invitations.items() if seat.room is not room}


def _secret() -> str:
    return secrets.token_urlsafe(16)
