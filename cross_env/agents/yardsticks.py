"""`random`, `greedy`, `heuristic` and `search:N`."""

import numpy as np

from cross_env.agents.protocol import BuiltinAgent
from cross_env.engine import bots
from cross_env.tables import Array, Tables

STYLES = {"random": bots.RANDOM, "greedy": bots.GREEDY, "heuristic": bots.HEURISTIC}
MAX_SEARCH_DEALS = 10**7


class Yardstick(BuiltinAgent):
    """Plays in one of `STYLES` or, given `deals`, searches that many."""

    def __init__(self, name: str, seed: int | None = None, deals: int = 0) -> None:
        super().__init__(name, seed)
        self._deals = deals

    def _choose(self, tables: Tables, rows: Array) -> Array:
        streams = self._random.bit_generator.random_raw((len(rows), 1))
        actions = np.empty(len(rows), np.int64)
        if self._deals:
            bots.choose_by_search(tables.fields, tables.states, rows, self._deals, streams, actions)
        else:
            bots.choose_simply(tables.fields, tables.states, rows, STYLES[self.name], streams, actions)
        return actions
