"""`master`: a network with search on top."""

import numpy as np

from cross_env.agents.network_player import NetworkPlayer
from cross_env.agents.player import Player
from cross_env.engine import GameArray
from cross_env.rules.variants import Rules
from cross_env.search.lookahead import Search, after_moves, hands_are_known
from cross_env.util.arrays import Array

# The budget is counted in work, not time, so that a seed gives the same moves on any machine.
DEALS, PROPOSALS = 96, 20  # with the double-6 set; a larger one gets fewer of both
INFORMED_DEALS = 384  # against known rivals, where strength matters more than time
CANDIDATES = 6  # the network's best moves
HORIZON = 9  # choices, of all seats
PRIOR_WEIGHT = 0.25  # wins that one logit is worth, over all the deals together
SOLVER_MOVES = 500_000  # for each move, once both hands are known
_ROUNDS = 4
_CLEARLY_BEHIND = 1.25  # standard errors


class Master(Player):
    """Tries each likely move on up to `deals` deals. Given the `rivals` whom it plays, it seeks their weaknesses."""

    batched, searches = False, True

    def __init__(
        self, name: str, base: NetworkPlayer, seed: int | None, deals: int | None = None, rivals: Player | None = None
    ) -> None:
        super().__init__(name, seed)
        self.base, self.rules, self._deals, self._rivals = base, base.rules, deals, rivals
        self.thread_safe = rivals is None or rivals.thread_safe

    def check(self, rules: Rules) -> None:
        self.base.check(rules)

    def choose(self, games: GameArray, rows: Array) -> Array:
        logits, seats = self.base.network(games.rules).evaluate_games(games, rows)[0], games.turn[rows].tolist()
        views = (games.seen_by(row, seat) for row, seat in zip(rows.tolist(), seats, strict=True))
        return np.array([self._move(*turn) for turn in zip(views, seats, logits, strict=True)], np.int64)

    def _move(self, view: GameArray, seat: int, logits: Array) -> int:
        moves, rules = np.argsort(-logits, kind="stable")[: len(view.legal(0))], view.rules
        if len(moves) > 1 and hands_are_known(view, view.rows)[0] and not rules.match:
            endings = after_moves(view.sample(seat, 0, 1), moves)
            results = np.nan_to_num(endings.solve(endings.rows, seat, SOLVER_MOVES))
            if results.max() > 0:
                return int(moves[results.argmax()])
            moves = moves[results == results.max()]  # the search looks among these for a trap
        moves, thrift = moves[:CANDIDATES], min(7 / rules.suits, 1)
        deals = self._deals or round((INFORMED_DEALS if self._rivals else DEALS) * thrift)
        proposals = round(PROPOSALS * thrift)
        search = Search(view, seat, self.base, self._rng, self._rivals)
        return self._eliminate(search, deals, proposals, moves, PRIOR_WEIGHT * logits[moves])

    def _eliminate(self, search: Search, budget: int, proposals: int, moves: Array, priors: Array) -> int:
        """Successive elimination: value the moves on the same deals, in rounds, and drop those clearly behind."""
        scores, rounds = np.empty((len(moves), 0)), search.rounds(budget, len(moves), _ROUNDS, proposals)
        while len(moves) > 1 and (deals := next(rounds, None)):
            scores = np.hstack([scores, search.chances(deals, moves, HORIZON) + priors[:, None] / budget])
            order = np.argsort(-scores.mean(axis=1), kind="stable")
            gaps = scores[order[0]] - scores[order]
            alive = order[gaps.mean(axis=1) <= _CLEARLY_BEHIND * gaps.std(axis=1) / np.sqrt(gaps.shape[1])]
            moves, priors, scores = moves[alive], priors[alive], scores[alive]
        return int(moves[0])
