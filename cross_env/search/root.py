"""The two ways to spend a search's deals: evenly on the moves, or on finding the best.

Each takes views from `seen_by`, of the seat to move, and the `player` who goes on for it.
"""

from collections.abc import Sequence

import numpy as np

from cross_env.agents.network_player import tied_for_best
from cross_env.agents.player import Player
from cross_env.engine import GameArray
from cross_env.search.lookahead import Lookahead, after_moves
from cross_env.search.params import SearchParams
from cross_env.search.result import SearchResult
from cross_env.util.arrays import Array
from cross_env.util.threads import in_order, thread_count


def value_moves(
    view: GameArray,
    moves: Array,
    player: Player,
    params: SearchParams,
    rng: np.random.Generator,
    threads: int | None = 1,
) -> SearchResult:
    """Plays each of some legal moves out on the same likely deals."""
    sizes = params.lots(view.rules, len(moves))

    def play(lot: tuple[int, np.random.Generator]) -> Array:
        size, own = lot  # each has random numbers of its own, so the threads change nothing
        return Lookahead(view, player, params, own).chances(view.rows, [moves], size, [own])[0]

    lots = ((size, rng.spawn(1)[0]) for size in sizes)
    outcomes = np.hstack(list(in_order(play, lots, thread_count(threads, player.thread_safe))))
    return SearchResult(int(moves[outcomes.mean(axis=1).argmax()]), moves, outcomes)


def best_moves(
    views: GameArray,
    logits: Array,
    player: Player,
    params: SearchParams,
    rngs: Sequence[np.random.Generator],
    opponents: Player | None = None,
) -> list[SearchResult]:
    """For each view. Those of one seat are searched together, so that the network gets large batches."""
    races = [_Race(views.take([row]), logits[row], params) for row in range(len(views))]
    sizes = params.lots(views.rules, params.candidates)
    at_once = max(params.deals_at_once(views.rules, params.candidates) // sizes[0], 1)
    for seat in np.unique(views.turn):
        rows = [row for row, race in enumerate(races) if views.turn[row] == seat and race.undecided]
        for some in (rows[start : start + at_once] for start in range(0, len(rows), at_once)):
            lookahead = Lookahead(views.take(some), player, params, rngs[some[0]].spawn(1)[0], opponents)
            _run_races([races[row] for row in some], [rngs[row] for row in some], lookahead, sizes)
    return [race.result() for race in races]


def _run_races(races: list["_Race"], rngs: list[np.random.Generator], lookahead: Lookahead, sizes: list[int]) -> None:
    """A round for each size, in which all that are still undecided share the network's batches."""
    for size in sizes:
        if running := [row for row, race in enumerate(races) if race.undecided]:
            moves = [races[row].candidates for row in running]
            found = lookahead.chances(np.array(running), moves, size, [rngs[row] for row in running])
            for row, outcomes in zip(running, found, strict=True):
                races[row].add(outcomes)


class _Race:
    """Successive elimination: the likeliest moves are valued in rounds, and those clearly behind are dropped."""

    def __init__(self, view: GameArray, logits: Array, params: SearchParams) -> None:
        logits = np.where(tied_for_best(logits), logits.max(), logits)
        self._moves = moves = np.argsort(-logits, kind="stable")[: len(view.legal(0))]
        self._params, self._priors = params, (params.prior_weight / params.deals + params.doubt) * logits[moves, None]
        self._outcomes, alive = np.empty((len(moves), 0)), np.arange(1 if _too_early(view, params) else len(moves))
        if len(alive) > 1 and _hands_are_known(view) and not view.rules.plays_for_totals:
            endings = after_moves(view.sample(seat := int(view.turn[0]), 0, 1), 0 * moves, moves)
            rewards = np.nan_to_num(endings.solve(endings.rows, seat, params.root_solver_moves))
            alive = alive[rewards == rewards.max()]  # short of a win, the search looks among these for a trap
            if rewards.max() > 0:
                alive, self._outcomes = alive[:1], (1 + rewards[:, None]) / 2
        near = logits[moves[alive]] >= logits[moves[alive[0]]] - params.widest_gap
        self._alive = alive[near][: params.candidates]  # places in `moves`, best first

    @property
    def undecided(self) -> bool:
        return len(self._alive) > 1

    @property
    def candidates(self) -> Array:
        return self._moves[self._alive]

    def add(self, outcomes: Array) -> None:
        """(candidates, deals)."""
        padded = np.full((len(self._moves), outcomes.shape[1]), np.nan)
        padded[self._alive] = outcomes
        self._outcomes = np.hstack([self._outcomes, padded])
        scores = self._outcomes + self._priors
        alive = self._alive[np.argsort(-scores[self._alive].mean(axis=1), kind="stable")]
        gaps = scores[alive[0]] - scores[alive]
        errors = gaps.std(axis=1) / np.sqrt(gaps.shape[1])
        self._alive = alive[gaps.mean(axis=1) <= self._params.clearly_behind * errors]

    def result(self) -> SearchResult:
        return SearchResult(int(self.candidates[0]), self._moves, self._outcomes)


def _hands_are_known(view: GameArray) -> bool:
    """Between two players, an empty boneyard leaves one place for every unseen tile."""
    return view.rules.players == 2 and int(view.next_draw[0]) == view.rules.tiles


def _too_early(view: GameArray, params: SearchParams) -> bool:
    dealt = int(view.next_draw[0])
    laid, to_draw = dealt - int(view.hand_sizes.sum()), view.rules.tiles - view.rules.reserve - dealt
    in_the_opening = laid < params.opening_tiles and to_draw >= params.deep_boneyard
    return in_the_opening or int(view.hand_sizes.min()) > (params.nearly_out or view.rules.tiles)
