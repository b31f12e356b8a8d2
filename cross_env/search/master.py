"""`master`: a network with search on top."""

import zlib
from typing import Self

import numpy as np

from cross_env.agents.network_player import NeuralPlayer
from cross_env.agents.player import Player
from cross_env.engine import GameArray
from cross_env.rules.variants import Rules
from cross_env.search.belief import likely_deals, odds_ratios, table_reader
from cross_env.search.opponent_model import Strangers
from cross_env.search.params import master_params
from cross_env.search.result import SearchResult
from cross_env.search.root import best_moves
from cross_env.util.arrays import Array
from cross_env.util.seeds import draw_seed, generator

_DEALS_A_PIECE = 2048
_READERS_SHARE = 0.25  # of a belief, in case no idea fits a player, or no deal has a tile


class Master(Player):
    """Tries each likely move on up to `deals` deals. Given the `opponents` whom it plays, it seeks their weaknesses."""

    batched, searches, states_policy = False, True, True

    def __init__(
        self,
        name: str,
        base: NeuralPlayer,
        seed: int | None,
        deals: int | None = None,
        opponents: Player | None = None,
    ) -> None:
        super().__init__(name, seed)
        self.base, self.rules, self._deals, self._opponents = base, base.rules, deals, opponents
        self.thread_safe = opponents is None or opponents.thread_safe
        self._seed = draw_seed(self._rng)

    @property
    def games_at_once(self) -> int:
        """A large budget fills the network's batches from a few games."""
        return max(_DEALS_A_PIECE // (self._deals or _DEALS_A_PIECE), super().games_at_once)

    def fork(self, seed: int | None, forgiven: bool = False) -> Self:
        twin = super().fork(seed, forgiven)
        twin._seed = draw_seed(twin._rng)
        return twin

    def check(self, rules: Rules) -> None:
        self.base.check(rules)

    def choose(self, games: GameArray, rows: Array) -> Array:
        return np.array([result.action for result in self.search(games, rows)], np.int64)

    def policy(self, games: GameArray, rows: Array) -> Array:
        """The search's weights. They are what it can teach, and not how often it makes each move."""
        return self.choose_with_policy(games, rows)[1]

    def choose_with_policy(self, games: GameArray, rows: Array) -> tuple[Array, Array]:
        actions, policy = np.empty(len(rows), np.int64), np.zeros((len(rows), games.rules.num_actions))
        for place, result in enumerate(self.search(games, rows)):
            actions[place], policy[place, result.moves] = result.action, result.weights
        return actions, policy

    def belief(self, views: GameArray, seats: Array) -> Array:
        """Mostly the share of its likely deals in which each tile is in each hand."""
        reader, params = table_reader(self.base, views), master_params(views.rules, self._deals, False)
        believed, model = reader.belief(views, seats).astype(float), Strangers(reader)
        tile_odds = odds_ratios(views, seats, believed)
        for row in views.unfinished() if params.proposals > 1 else ():
            view, seat, rngs = views.take([row]), seats[[row]], [self._rng_for(views, row, seats[row])]
            believed[row] *= _READERS_SHARE
            for size in params.lots(views.rules, 1):
                deals = likely_deals(view, seat, size, tile_odds[[row]], model, params, rngs).games
                hands = deals.tiles_in("other_hands", seat.repeat(size))
                believed[row] += hands.sum(axis=0) * (1 - _READERS_SHARE) / params.deals
        return believed

    def search(self, games: GameArray, rows: Array) -> list[SearchResult]:
        """For the mover of each listed game."""
        params = master_params(games.rules, self._deals, self._opponents is not None)
        views = games.seen_by(rows, games.turn[rows])
        logits = self.base.network(games.rules).evaluate_games(games, rows)[0]
        rngs = [self._rng_for(views, row, seat) for row, seat in enumerate(views.turn)]
        return best_moves(views, logits, self.base, params, rngs, self._opponents)

    def _rng_for(self, views: GameArray, row: int, seat: int) -> np.random.Generator:
        """Chance follows from the seed and the view, so `policy` fits `choose`."""
        return generator("agent", self._seed, zlib.crc32(repr((views.hand(row, seat), views.log(row))).encode()))
