"""Agents that remember: `for_hand()` makes one for each seat of each hand."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from cross_env.agents.player import Player
from cross_env.engine import GameArray
from cross_env.game.game import View
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array
from cross_env.util.seeds import draw_seed


@dataclass
class _Memory:
    player: Player
    first_turn: int  # how long `story` was when it was first asked
    story: list[Any]  # all that the seat had been shown when it was last asked


class RememberingPlayer(Player):
    """A seat keeps its agent for as long as each view goes on from the last, and otherwise gets a new one.

    So no caller need say when a hand begins, and no memory ever holds what the present view does not.
    """

    batched, thread_safe, remembers = False, False, True

    def __init__(self, agent: Any, as_player: Callable[[Any], Player]) -> None:
        super().__init__(str(getattr(agent, "name", type(agent).__name__)), 0)
        self.agent, self._as_player = agent, as_player
        self.rules = rules if isinstance(rules := getattr(agent, "rules", None), Rules) else None
        self._memories: dict[tuple[int, int], _Memory] = {}  # by row and seat

    def fork(self, seed: int | None, forgiven: bool = False) -> Self:
        twin = super().fork(seed, forgiven)
        twin._memories = {}
        return twin

    def choose(self, games: GameArray, rows: Array) -> Array:
        return np.array([self._move(games, row) for row in rows.tolist()], np.int64)

    def _move(self, games: GameArray, row: int) -> int:
        if len(legal := games.legal(row)) == 1:  # only some callers skip these, and it must be asked alike by all
            return legal[0]
        told = View(games, row, seat := int(games.turn[row])).to_dict()
        moves, _ = told.pop("moves"), told.pop("turn", None)
        story, memory = [told, *moves], self._memories.get((row, seat))
        if not (memory and len(story) > memory.first_turn and story[: len(memory.story)] == memory.story):
            player = self._as_player(self.agent.for_hand()).fork(draw_seed(self._rng), self._forgiven)
            player.name = self.name
            player.check(games.rules)
            memory = self._memories[row, seat] = _Memory(player, len(story), story)
        memory.story = story
        return int(memory.player.choose(games, np.array([row]))[0])
