"""One table: a hand or a match, the people and agents seated at it, and whose turn it is."""

import logging
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from typing import Any, NamedTuple, Protocol

from cross_env.agents.player import Player
from cross_env.game.game import Game, View
from cross_env.game.match import Match
from cross_env.game.records import replay
from cross_env.play.table.refusals import Conflict, Refusal, TryAgain
from cross_env.play.table.roster import Roster
from cross_env.play.table.seat_history import Fate, Predecessor, SeatHistory
from cross_env.play.table.seating import FRIEND, Occupant, new_secret, token_from

_log = logging.getLogger(__name__)


class Storage(Protocol):
    def save(self, table: str, version: int, state: dict[str, Any], secrets: Iterable[str], finished: bool) -> None: ...

    def delete(self, table: str) -> None: ...


class TableContext(NamedTuple):
    """What the tables of a server share."""

    store: Storage
    roster: Roster
    pace: float  # the least seconds that an agent's move takes
    seed: int | None


def hands_of(played: Game | Match) -> list[Game]:
    return played.games if isinstance(played, Match) else [played]


class Table:
    """Every change raises `version`, and is stored before anyone hears of it. Read attributes inside `locked()`."""

    def __init__(self, context: TableContext, table_id: str, played: Game | Match, occupants: list[Occupant]) -> None:
        self.id, self.occupants, self.version = table_id, occupants, 0
        # A match deals its next hand at once. The table lingers on the finished one until everyone has seen it.
        self.hand_number = 0
        self.ready: set[int] = set()  # for the next hand
        self.rematch: str | None = None  # its table's id
        self.seat_history = SeatHistory()
        self.failed: int | None = None  # the seat of an agent that could not move
        self._evicted = False
        self.hinting = threading.Lock()
        self._context, self._played = context, played
        self._lock = threading.RLock()
        self._agents: dict[tuple[int, str], Player] = {}
        self._thinking = False

    @classmethod
    def restore(cls, context: TableContext, table_id: str, version: int, state: dict[str, Any]) -> "Table":
        table = cls(context, table_id, replay(state["record"]), [Occupant(**occupant) for occupant in state["chairs"]])
        table.version, table.hand_number, table.rematch = version, state["hand_number"], state["rematch"]
        table.ready = set(state["ready"])
        table.seat_history = SeatHistory.from_dict(state.get("seat_history", {}))
        table._wake_agents()
        return table

    def _save(self) -> None:
        state = {
            "record": self._played.record(),
            "chairs": [occupant.to_dict() for occupant in self.occupants],
            "hand_number": self.hand_number,
            "ready": sorted(self.ready),
            "rematch": self.rematch,
            "seat_history": asdict(self.seat_history),
        }
        secrets = {secret for occupant in self.occupants for secret in (occupant.token, occupant.invitation) if secret}
        secrets |= {*self.seat_history.spent, *self.seat_history.unseated}
        self._context.store.save(self.id, self.version, state, secrets, self.finished)

    @contextmanager
    def locked(self) -> Iterator[None]:
        with self._lock:
            if self._evicted:
                raise TryAgain("the table is being fetched again")
            yield

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """The block refuses before it changes anything."""
        with self.locked():
            yield
            if self.ready >= self.people and self.game.over and not self.finished:
                self.hand_number, self.ready = self.hand_number + 1, set()
            self.version += 1
            self._evicted = True  # and so it stays if the change cannot be stored
            self._save()
            self._evicted = False
            self._wake_agents()

    def evict(self) -> None:
        """Give up this copy. The next request finds the table in the store."""
        with self._lock:
            self._evicted = True

    def is_current(self, stored_version: int) -> bool:
        """A copy that another server has got ahead of is evicted."""
        with self._lock:
            self._evicted |= stored_version > self.version
            return not self._evicted

    @property
    def roster(self) -> Roster:
        return self._context.roster

    @property
    def game(self) -> Game:
        return hands_of(self._played)[self.hand_number]

    @property
    def finished_hands(self) -> list[Game]:
        """The others would show tiles that are still hidden."""
        return [game for game in hands_of(self._played) if game.over]

    @property
    def finished(self) -> bool:
        return self._played.over and self.game is hands_of(self._played)[-1]

    # Seats.

    @property
    def people(self) -> set[int]:
        return {seat for seat, occupant in enumerate(self.occupants) if not occupant.agent}

    @property
    def absent(self) -> list[int]:
        return [] if self.finished else [seat for seat, occupant in enumerate(self.occupants) if occupant.empty]

    @property
    def away(self) -> list[int]:
        return [] if self.finished else [seat for seat, occupant in enumerate(self.occupants) if occupant.away]

    @property
    def host(self) -> int | None:
        """The first person who is here. They fill the other seats."""
        return next(
            (seat for seat, occupant in enumerate(self.occupants) if occupant.token and not occupant.away), None
        )

    def seat_of(self, token: str) -> "Seat | None":
        """The seat that a token opens, or did until its holder was replaced."""
        with self.locked():
            for number, occupant in enumerate(self.occupants):
                if occupant.token == token:
                    return Seat(self, number, token)
            former = self.seat_history.unseated.get(token)
            return Seat(self, former.seat, token, former) if former else None

    def visit(self, seat: int) -> None:
        """Coming back withdraws a link that was made to replace the seat's holder."""
        with self.locked():
            self.occupants[seat].last_seen = time.monotonic()
            if self.occupants[seat].invitation:
                with self._changing():
                    self._set_invitation(seat, None, "returned")

    def seat_person(self, seat: int, token: str, name: str) -> None:
        with self._changing():
            self._hand_over(seat, Occupant(self.occupants[seat].title, name=name, token=token), "used")

    def invite(self, asker: int, seat: int) -> None:
        """Make a new link for a seat, and withdraw any earlier one."""
        with self._changing():
            self._check_replaceable(asker, seat)
            if self.occupants[seat].agent:
                self._hand_over(seat, Occupant(FRIEND), "replaced")
            self._set_invitation(seat, new_secret(), "replaced")

    def seat_agent(self, asker: int, seat: int, title: object) -> None:
        with self._changing():
            self._check_replaceable(asker, seat)
            self._hand_over(seat, Occupant(self.roster.check(title, self.game.rules), agent=True), "agent")

    def _set_invitation(self, seat: int, invitation: str | None, fate_of_last: Fate) -> None:
        self.seat_history.spend(self.occupants[seat].invitation, fate_of_last)
        self.occupants[seat].invitation = invitation

    def _hand_over(self, seat: int, successor: Occupant, fate_of_link: Fate) -> None:
        last = self.occupants[seat]
        if not last.empty:
            leaver = Predecessor(seat, last.called, self.hand_number, len(self.game.history))
            self.seat_history.add_predecessor(leaver)
            if last.token and not successor.left:
                self.seat_history.unseat(last.token, leaver)
        self.seat_history.spend(last.invitation, fate_of_link)
        self.seat_history.set_declined(seat, False)
        self.occupants[seat] = successor
        self.ready.discard(seat)
        if self.failed == seat:
            self.failed = None

    def _check_replaceable(self, asker: int, seat: int) -> None:
        if asker != self.host:
            raise Conflict("only the table's host can fill a seat")
        if seat not in (*self.absent, *self.away, self.failed):
            raise Conflict("that seat is taken")

    def leave(self, seat: int) -> None:
        """The last person to leave closes the table."""
        with self.locked():
            if not any(occupant.token for other, occupant in enumerate(self.occupants) if other != seat):
                self._context.store.delete(self.id)
                self.evict()
                return
            with self._changing():
                invitation = None if self.finished else new_secret()
                vacancy = Occupant(FRIEND, name=self.occupants[seat].name, invitation=invitation, left=True)
                self._hand_over(seat, vacancy, "replaced")

    # Playing.

    def view_to_move(self, seat: int, version: int) -> View:
        with self.locked():
            if version != self.version:
                raise Conflict("the table has changed since you last saw it")
            if self.absent:
                raise Conflict("play goes on when every seat is taken")
            if self.game.over or self.game.turn != seat:
                raise Conflict("the hand is over" if self.game.over else "it is not your turn")
            return self.game.view(seat)

    def play(self, seat: int, version: int, move: str) -> None:
        with self._changing():
            self.view_to_move(seat, version)
            self.game.play(move)

    def ask_for_next_hand(self, seat: int, hand_number: int) -> None:
        """Named by its hand, not by version, so that two people can ask at the same moment."""
        with self._changing():
            if not self.game.over or self.finished:
                raise Conflict("there is no next hand to deal now")
            if hand_number != self.hand_number or seat in self.ready:
                raise Conflict("you have already asked for that hand")
            self.ready.add(seat)

    def note_rematch(self, table_id: str) -> None:
        """Who has joined it or declined is kept by that table alone."""
        with self._changing():
            self.rematch = table_id

    def note_declined(self, seat: int) -> None:
        with self._changing():
            self.seat_history.set_declined(seat, True)

    def _agents_turn(self) -> bool:
        stopped = self._evicted or self.absent or self.failed is not None or self.game.over
        return not stopped and self.occupants[self.game.turn].agent

    def _wake_agents(self) -> None:
        if not self._thinking and self._agents_turn():
            self._thinking = True
            threading.Thread(target=self._let_agents_move, daemon=True).start()

    def _let_agents_move(self) -> None:
        """Runs in a thread of the table's own, and thinks without the lock, so that nobody waits on it."""
        while True:
            with self._lock:
                if not self._agents_turn():
                    self._thinking = False
                    return
                view, title = self.game.view(), self.occupants[self.game.turn].title
            due = time.monotonic() + self._context.pace
            move = self._agents_move(title, view)
            time.sleep(max(due - time.monotonic(), 0))
            with suppress(Refusal), self._changing():  # refused only once the table is evicted
                if move is None:
                    self.failed = view.seat
                else:
                    self.game.play(move)

    def _agents_move(self, title: str, view: View) -> int | None:
        roster, key = self.roster, (view.seat, title)
        try:
            if key not in self._agents:
                self._agents[key] = roster.new_agent(title, view.rules, self._context.seed)
            with roster.thinking(self._agents[key]):
                actions = self._agents[key].choose(view._games, view._games.rows)
            return int(view._games.check_actions(view._games.rows, actions)[0])
        except Exception:  # the host's own agent can fail in any way, or be gone after a restart
            # The cause may name the agent's tiles, so it goes to the host's log alone.
            _log.exception("%s could not move", title)
            return None


class Seat(NamedTuple):
    table: Table
    number: int
    token: str | None  # None where it is only offered
    lost: Predecessor | None = None  # when it went to another player, if it did

    @property
    def rematch_token(self) -> str:
        return token_from(self.token, "rematch")

    @property
    def finished_hands(self) -> list[Game]:
        """Up to the last one that its holder played in."""
        with self.table.locked():
            return self.table.finished_hands[: self.lost.hand + 1 if self.lost else None]
