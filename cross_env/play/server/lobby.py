"""All the tables of a server: opening them, and finding the seat that a secret leads to."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress

from cross_env.game.game import Game
from cross_env.game.match import Match
from cross_env.play.limits import MAX_OPEN_TABLES
from cross_env.play.server.store import Store
from cross_env.play.table.refusals import Conflict, Damaged, NotFound, Refusal, Unseated
from cross_env.play.table.roster import Roster
from cross_env.play.table.rule_choices import check_target
from cross_env.play.table.seat_history import FATES
from cross_env.play.table.seating import FRIEND, HOST, Occupant, new_secret, token_from
from cross_env.play.table.table import Seat, Table, TableContext
from cross_env.rules.variants import Rules

_NO_TABLE = "the server has no such game: its table has closed, or the server was started with another tables file"


class Lobby:
    """It holds the tables last visited, and fetches any other from the store. Its lock comes before a table's."""

    def __init__(self, store: Store, roster: Roster, pace: float, seed: int | None = None) -> None:
        self.roster, self._store, self._context = roster, store, TableContext(store, roster, pace, seed)
        self._lock = threading.RLock()
        self._tables: OrderedDict[str, Table] = OrderedDict()

    def close(self) -> None:
        with self._lock:
            for table in self._tables.values():
                table.evict()
            self._store.close()

    def seat(self, token: str, visiting: bool = True, even_lost: bool = False) -> Seat:
        """`visiting` counts its holder as present. With `even_lost`, it may since have gone to another player."""
        table = self._table(self._store.table_of(token))
        if table is None:
            raise NotFound(_NO_TABLE)
        with table.locked():
            if not (seat := table.seat_of(token)):
                raise NotFound(_NO_TABLE)
            if seat.lost and not even_lost:
                now = table.occupants[seat.number]
                holder = "Nobody" if now.empty else f"The agent {now.called}" if now.agent else now.called
                raise Unseated(f"the host gave your seat away after you had fallen silent. {holder} has it now")
            if visiting and not seat.lost:
                table.visit(seat.number)
            return seat

    def open_table(self, rules: Rules, opponents: Sequence[object], name: str, key: str | None) -> Seat:
        """Deal, and seat the host. `opponents` has a title for each other seat."""
        if len(opponents) != rules.players - 1:
            raise ValueError(f"name an opponent for each other seat of {rules}, not {len(opponents)}")
        check_target(rules)
        others = [
            Occupant(FRIEND) if title == FRIEND else Occupant(self.roster.check(title, rules), agent=True)
            for title in opponents
        ]
        token = token_from(key, "host")
        with self._lock:
            return self._find(token) or self._admit(self._deal(rules, [Occupant(HOST), *others]), 0, token, name)

    def offer(self, invitation: str, key: str | None, held: Sequence[str]) -> Seat:
        """The seat that an invitation offers or, if the browser already has one at that table, its own."""
        with self._lock:
            if accepted := self._find(token_from(key, invitation)):
                return accepted
            if table := self._table(self._store.table_of(invitation)):
                with table.locked():
                    if own := next((occupant.token for occupant in table.occupants if occupant.token in held), None):
                        return self.seat(own)
                    for number, occupant in enumerate(table.occupants):
                        if occupant.invitation == invitation:
                            return Seat(table, number, None)
                    if fate := table.seat_history.spent.get(invitation):
                        raise NotFound(FATES[fate])
        raise NotFound("this link leads to no table: everyone has left it, or part of the link is missing")

    def accept(self, invitation: str, key: str | None, held: Sequence[str], name: str) -> Seat:
        with self._lock:
            table, number, token, _ = seat = self.offer(invitation, key, held)
            if token:
                return seat
            with table.locked():
                if table.occupants[number].invitation != invitation:
                    raise NotFound("this link has just been withdrawn")
                return self._admit(table, number, token_from(key, invitation), name)

    def rematch(self, seat: Seat) -> Seat:
        """The same seat at a new table. The first to ask opens it, and the others hear of it at the old one."""
        old = seat.table
        with self._lock, old.locked():
            if not old.finished:
                raise Conflict("this game is still going on")
            if taken := self._find(seat.rematch_token):
                return taken
            occupants = [
                Occupant(occupant.title, occupant.agent, occupant.name, left=occupant.left)
                for occupant in old.occupants
            ]
            table = self.rematch_of(seat) or self._deal(old.game.rules, occupants)
            with table.locked():
                if seat.number not in table.absent:
                    raise Conflict("your seat in the rematch has gone to another player")
                old.note_rematch(table.id)
                return self._admit(table, seat.number, seat.rematch_token, old.occupants[seat.number].name)

    def rematch_of(self, seat: Seat) -> Table | None:
        """None until someone asks for one, and again once everyone has left it."""
        return self._table(seat.table.rematch)

    def decline_rematch(self, seat: Seat) -> None:
        """Unless the seat has joined it, or there is none."""
        if rematch := self.rematch_of(seat):
            with rematch.locked():
                if seat.number in rematch.absent:
                    rematch.note_declined(seat.number)

    def leave(self, token: str) -> None:
        with suppress(Damaged):  # or a browser could never be rid of such a table
            if seat := self._find(token):
                self.decline_rematch(seat)
                seat.table.leave(seat.number)

    def _deal(self, rules: Rules, occupants: list[Occupant]) -> Table:
        """The table is stored when its first person is admitted."""
        for occupant in occupants:
            occupant.invitation = None if occupant.agent else new_secret()
        played = (Match if rules.match else Game)(**rules.to_dict(), seed=self._context.seed)
        return Table(self._context, secrets.token_hex(6), played, occupants)

    def _admit(self, table: Table, number: int, token: str, name: str) -> Seat:
        table.seat_person(number, token, name)
        return Seat(self._keep(table), number, token)

    def _find(self, token: str) -> Seat | None:
        with suppress(NotFound, Unseated):
            return self.seat(token)
        return None

    def _table(self, table_id: str | None) -> Table | None:
        with self._lock:
            if table_id is None or (version := self._store.version(table_id)) is None:
                return None
            table = self._tables.get(table_id)
            if table and table.is_current(version):
                return self._keep(table)
            try:
                stored = self._store.load(table_id)
                return self._keep(Table.restore(self._context, table_id, *stored)) if stored else None
            except Refusal:
                raise
            except (ValueError, LookupError, TypeError):
                # The cause may name hidden tiles.
                raise Damaged("this table is damaged in the server's tables file") from None

    def _keep(self, table: Table) -> Table:
        """Abandoned tables give way: they are the ones visited longest ago."""
        self._tables[table.id] = table
        self._tables.move_to_end(table.id)
        if len(self._tables) > MAX_OPEN_TABLES:
            self._tables.popitem(last=False)[1].evict()
        return table
