"""`master`: a network with search on top."""

import numpy as np

from cross_env.agents.lookahead import after_moves, hands_are_known, play_ahead
from cross_env.agents.network import Network, NetworkPlayer
from cross_env.agents.player import Player
from cross_env.engine import GameArray
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array

# The budget is counted in work, not time, so that a seed gives the same moves on any machine.
CANDIDATES = 4  # the network's best moves
LOGIT_GAP = 20.0  # a move further than this behind its first choice is not searched
DEALS_A_ROUND = 32
ROUNDS = 7
DECISIONS_AHEAD = 2
PRIOR_WEIGHT = 0.002  # reward that one logit is worth
SOLVER_MOVES = 500_000  # for each move, once both hands are known
_CLEARLY_BEHIND = 1.25  # standard errors


class Master(Player):
    batched, searches = False, True

    def __init__(self, name: str, base: NetworkPlayer, seed: int | None) -> None:
        super().__init__(name, seed)
        self._base, self.rules = base, base.rules

    def check(self, rules: Rules) -> None:
        self._base.check(rules)

    def choose(self, games: GameArray, rows: Array) -> Array:
        network = self._base.network(games.rules)
        logits, seats = network.evaluate_games(games, rows)[0], games.turn[rows].tolist()
        views = (games.seen_by(row, seat) for row, seat in zip(rows.tolist(), seats, strict=True))
        return np.array([self._search(network, *turn) for turn in zip(views, seats, logits, strict=True)], np.int64)

    def _search(self, network: Network, view: GameArray, seat: int, logits: Array) -> int:
        moves = np.argsort(-logits, kind="stable")[: len(view.legal(0))]
        if len(moves) > 1 and hands_are_known(view, view.rows)[0]:
            endings = after_moves(self._sample(view, seat, 1), moves)
            results = endings.solve(endings.rows, seat, SOLVER_MOVES)
            # Among equal results the network's choice stands: in a lost ending it sets the best traps.
            return int(moves[np.nan_to_num(results).argmax()])
        moves = moves[logits[moves] >= logits[moves[0]] - LOGIT_GAP][:CANDIDATES]
        return self._eliminate(network, view, seat, moves, PRIOR_WEIGHT * logits[moves])

    def _eliminate(self, network: Network, view: GameArray, seat: int, moves: Array, priors: Array) -> int:
        """Successive elimination: value the moves on the same deals, in rounds, and drop those clearly behind."""
        scores = np.empty((len(moves), 0))
        for _ in range(ROUNDS):
            if len(moves) == 1:
                break
            trials = after_moves(self._sample(view, seat, DEALS_A_ROUND), moves)
            values = play_ahead(network, trials, seat, DECISIONS_AHEAD).reshape(len(moves), -1)
            scores = np.hstack([scores, values + priors[:, None]])
            order = np.argsort(-scores.mean(axis=1), kind="stable")
            gaps = scores[order[0]] - scores[order]
            alive = order[gaps.mean(axis=1) <= _CLEARLY_BEHIND * gaps.std(axis=1) / np.sqrt(gaps.shape[1])]
            moves, priors, scores = moves[alive], priors[alive], scores[alive]
        return int(moves[0])

    def _sample(self, view: GameArray, seat: int, count: int) -> GameArray:
        return view.sample(seat, int(self._rng.integers(2**63)), count)
