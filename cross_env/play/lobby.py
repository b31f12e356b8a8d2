"""All the tables of a server: opening them, and finding the seat that a secret leads to."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

from cross_env.game.game import Game
from cross_env.game.match import Match
from cross_env.play.limits import MAX_OPEN_TABLES, Refusal
from cross_env.play.room import House, Room
from cross_env.play.seating import FRIEND, HOST, Chair, new_secret, token_from
from cross_env.play.setting_up import check_target
from cross_env.rules.variants import Rules


class Seat(NamedTuple):
    room: Room
    number: int
    token: str | None  # None where it is only offered


class Lobby:
    """It holds the tables last visited, and fetches any other from the store. Its lock comes before a room's."""

    def __init__(self, house: House) -> None:
        self.house = house
        self._lock = threading.RLock()
        self._rooms: OrderedDict[str, Room] = OrderedDict()

    def close(self) -> None:
        with self._lock:
            for room in self._rooms.values():
                room.shelve()
            self.house.store.close()

    def seat(self, token: str) -> Seat:
        if seat := self._find(token):
            return seat
        raise Refusal(404, "this table has closed, or your seat has gone to another player")

    def open_table(self, rules: Rules, opponents: Sequence[object], name: str, key: str | None) -> Seat:
        """Deal, and seat the host. `opponents` has a title for each other seat."""
        if len(opponents) != rules.players - 1:
            raise ValueError(f"name an opponent for each other seat of {rules}, not {len(opponents)}")
        check_target(rules)
        others = [
            Chair(FRIEND) if title == FRIEND else Chair(self.house.roster.check(title, rules), agent=True)
            for title in opponents
        ]
        token = token_from(key, "host")
        with self._lock:
            return self._find(token) or self._admit(self._deal(rules, [Chair(HOST), *others]), 0, token, name)

    def offer(self, invitation: str, key: str | None, held: Sequence[str]) -> Seat:
        """The seat that an invitation offers or, if the browser already has one at that table, its own."""
        with self._lock:
            if accepted := self._find(token_from(key, invitation)):
                return accepted
            if room := self._room(self.house.store.table_of(invitation)):
                with room.held():
                    if own := next((chair.token for chair in room.chairs if chair.token in held), None):
                        return self.seat(own)
                    for number, chair in enumerate(room.chairs):
                        if chair.invitation == invitation:
                            return Seat(room, number, None)
        raise Refusal(404, "this invitation has been used or withdrawn, or its table has closed")

    def accept(self, invitation: str, key: str | None, held: Sequence[str], name: str) -> Seat:
        with self._lock:
            room, number, token = seat = self.offer(invitation, key, held)
            if token:
                return seat
            with room.held():
                if room.chairs[number].invitation != invitation:
                    raise Refusal(404, "this invitation has just been withdrawn")
                return self._admit(room, number, token_from(key, invitation), name)

    def rematch(self, seat: Seat) -> Seat:
        """The same seat at a new table. The first to ask opens it, and the others hear of it at the old one."""
        old, token = seat.room, token_from(seat.token, "rematch")
        with self._lock, old.held():
            if not old.finished:
                raise Refusal(409, "this game is still going on")
            if taken := self._find(token):
                return taken
            chairs = [Chair(chair.title, chair.agent, chair.name, left=chair.left) for chair in old.chairs]
            room = self._room(old.rematch) or self._deal(old.game.rules, chairs)
            with room.held():
                if not room.chairs[seat.number].empty:
                    raise Refusal(409, "your seat in the rematch has gone to another player")
                old.note_rematch(seat.number, room.id)
                return self._admit(room, seat.number, token, old.chairs[seat.number].name)

    def leave(self, token: str) -> None:
        if seat := self._find(token):
            seat.room.leave(seat.number)

    def _deal(self, rules: Rules, chairs: list[Chair]) -> Room:
        """The room is stored when its first person is admitted."""
        for chair in chairs:
            chair.invitation = None if chair.agent else new_secret()
        played = (Match if rules.match else Game)(**rules.to_dict(), seed=self.house.seed)
        return Room(self.house, secrets.token_hex(6), played, chairs)

    def _admit(self, room: Room, number: int, token: str, name: str) -> Seat:
        room.seat_person(number, token, name)
        return Seat(self._keep(room), number, token)

    def _find(self, token: str) -> Seat | None:
        room = self._room(self.house.store.table_of(token))
        number = room.visit(token) if room else None
        return Seat(room, number, token) if room and number is not None else None

    def _room(self, table: str | None) -> Room | None:
        with self._lock:
            if table is None or (version := self.house.store.version(table)) is None:
                return None
            room = self._rooms.get(table)
            if room and room.is_current(version):
                return self._keep(room)
            try:
                stored = self.house.store.load(table)
                return self._keep(Room.restore(self.house, table, *stored)) if stored else None
            except Refusal:
                raise
            except (ValueError, LookupError, TypeError):
                # The cause may name hidden tiles.
                raise Refusal(422, "this table is damaged in the server's tables file") from None

    def _keep(self, room: Room) -> Room:
        """Abandoned tables give way: they are the ones visited longest ago."""
        self._rooms[room.id] = room
        self._rooms.move_to_end(room.id)
        if len(self._rooms) > MAX_OPEN_TABLES:
            self._rooms.popitem(last=False)[1].shelve()
        return room
