"""One room on the server: a hand or a match, the people and agents seated at it, and whose turn it is."""

import logging
import threading
import time
from collections.abc import Sequence
from typing import Any

from cross_env.agents.player import Player
from cross_env.game.game import Game, View
from cross_env.game.match import Match
from cross_env.game.record_format import make_record
from cross_env.play.limits import Refusal

_log = logging.getLogger(__name__)


class Room:
    """Every change raises `version`. Hold `lock` to read several attributes together."""

    def __init__(
        self, played: Game | Match, agents: Sequence[Player | None], titles: Sequence[str], pace: float
    ) -> None:
        """`agents` has None for each person, of whom the first is present. An agent's move takes `pace` seconds."""
        self.lock = threading.RLock()
        self.hinting = threading.Lock()
        self.version = 0
        self.titles = list(titles)
        self.people = {seat for seat, agent in enumerate(agents) if agent is None}
        self.absent = self.people - {min(self.people)}
        self.ready: set[int] = set()  # for the next hand
        self.failure: str | None = None
        self.last_visit = time.monotonic()
        # A match deals its next hand at once. The room lingers on the finished one until everyone has seen it.
        self.game = played.game if isinstance(played, Match) else played
        self._played, self._agents, self._pace = played, agents, pace
        self._thinking = False
        self._changed()

    @property
    def finished(self) -> bool:
        with self.lock:
            return self.game.over and self._played.over

    def arrive(self, seat: int) -> None:
        with self.lock:
            self.absent.discard(seat)
            self._changed()

    def view_to_move(self, seat: int, version: int) -> View:
        with self.lock:
            if version != self.version:
                raise Refusal(409, "the table has changed since you last saw it")
            if self.absent:
                raise Refusal(409, "the hand starts when every seat is taken")
            if self.game.over or self.game.turn != seat:
                raise Refusal(409, "the hand is over" if self.game.over else "it is not your turn")
            return self.game.view(seat)

    def play(self, seat: int, version: int, move: str) -> None:
        with self.lock:
            self.view_to_move(seat, version)
            self.game.play(move)
            self._changed()

    def ask_for_next_hand(self, seat: int, hand_number: int) -> None:
        """Named by its hand, not by version, so that two people can ask at the same moment."""
        with self.lock:
            if not self.game.over or not isinstance(self._played, Match) or self.finished:
                raise Refusal(409, "there is no next hand to deal now")
            if hand_number != self.game._scene().hand_number or seat in self.ready:
                raise Refusal(409, "you have already asked for that hand")
            self.ready.add(seat)
            if self.ready == self.people:
                self.game, self.ready = self._played.game, set()
            self._changed()

    def record(self) -> dict[str, Any]:
        """The finished hands only, and no seed: the rest would show tiles that are still hidden."""
        with self.lock:
            games = self._played.games if isinstance(self._played, Match) else [self._played]
            hands = [game._hand_record() for game in games if game.over]
        if not hands:
            raise Refusal(409, "a record shows every tile, so there is none until a hand has ended")
        return make_record(self.game.rules, hands)

    def _agent_to_move(self) -> Player | None:
        return None if self.absent or self.failure or self.game.over else self._agents[self.game.turn]

    def _changed(self) -> None:
        self.version += 1
        if not self._thinking and self._agent_to_move() is not None:
            self._thinking = True
            threading.Thread(target=self._let_agents_move, daemon=True).start()

    def _let_agents_move(self) -> None:
        """Runs in a thread of the room's own, and thinks without the lock, so that nobody waits on it."""
        while True:
            with self.lock:
                agent = self._agent_to_move()
                if agent is None:
                    self._thinking = False
                    return
                view = self.game.view()
            due = time.monotonic() + self._pace
            try:
                move = int(agent.choose(view._games, view._games.rows)[0])
                time.sleep(max(due - time.monotonic(), 0))
                with self.lock:
                    self.game.play(move)
                    self._changed()
            except Exception:  # the host's own agent can fail in any way
                # The cause may name the agent's tiles, so it goes to the host's log alone.
                _log.exception("%s could not move", self.titles[view.seat])
                with self.lock:
                    self.failure = f"{self.titles[view.seat]} could not move. The server's log has the cause."
                    self._changed()
