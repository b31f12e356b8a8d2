"""Looking ahead: likely deals, played on from each move."""

from collections.abc import Sequence
from functools import cached_property
from itertools import count

import numpy as np

from cross_env.agents.match_odds import match_odds
from cross_env.agents.network_player import NeuralPlayer
from cross_env.agents.player import Player
from cross_env.engine import SKIP_FORCED, GameArray
from cross_env.search.belief import likely_deals, odds_ratios, table_reader
from cross_env.search.opponent_model import KnownPolicy, Strangers
from cross_env.search.params import SearchParams
from cross_env.util.arrays import Array
from cross_env.util.seeds import draw_seed
from cross_env.util.threads import stop_if_abandoned


def hands_are_known(games: GameArray, rows: Array) -> Array:
    """Between two players, an empty boneyard leaves one place for every unseen tile."""
    return (games.next_draw[rows] == games.rules.tiles) & (games.rules.players == 2)


def after_moves(deals: GameArray, rows: Array, moves: Array) -> GameArray:
    """Copies of the listed games, each after its move."""
    trials = deals.take(rows)
    trials.step_unchecked(trials.rows, moves, SKIP_FORCED)
    return trials


def _actions_and_values(player: Player, trials: GameArray, rows: Array) -> tuple[Array, Array]:
    if not isinstance(player, NeuralPlayer):
        return player.choose(trials, rows), np.full(len(rows), np.nan)
    logits, values = player.network(trials.rules).evaluate_deduplicated(trials, rows)
    return player.actions_from(logits), values


class Lookahead:
    """The worth of moves to the mover in `views` from `seen_by`: its chance of winning the hand, or else the match.

    One seat is to move in them all. `player` plays every seat, unless the policy of the `opponents` is known.
    """

    def __init__(
        self,
        views: GameArray,
        player: Player,
        params: SearchParams,
        rng: np.random.Generator,
        opponents: Player | None = None,
    ) -> None:
        self._views, self._seat, self._rules, self._params = views, int(views.turn[0]), views.rules, params
        self._reader = table_reader(player, views)
        self._player = player.fork(draw_seed(rng))
        self._opponents = opponents and opponents.fork(draw_seed(rng))
        self._model = KnownPolicy(self._opponents) if self._opponents else Strangers(self._reader)
        network = player.network(views.rules) if isinstance(player, NeuralPlayer) else None
        self._odds = match_odds(views.rules) if views.rules.plays_for_totals else None
        reward = "match" if self._odds else "win"
        self._has_values = network is not None and network.reward == reward and network.rules == views.rules

    @cached_property
    def _tile_odds(self) -> Array:
        return odds_ratios(self._views, self._views.turn, self._reader.belief(self._views, self._views.turn))

    def deals(self, rows: Array, count: int, rngs: Sequence[np.random.Generator]) -> GameArray:
        """`count` likely ones for each listed view, by its own random numbers."""
        views = self._views.take(rows)
        return likely_deals(views, views.turn, count, self._tile_odds[rows], self._model, self._params, rngs)

    def chances(self, deals: GameArray, moves: Sequence[Array]) -> list[Array]:
        """(moves, deals) for each view that the `deals` are of. Without a horizon, each is played to the hand's end.

        With one, play stops at the seat's first choice after that many, where the network's value stands in for the
        rest, or else at an ending that can be solved. Its values on the way count too, since they hold less luck.
        """
        horizon, td_lambda, solver_moves = self._params.horizon, self._params.td_lambda, self._params.leaf_solver_moves
        counts, by_view = [*map(len, moves)], deals.rows.reshape(len(moves), -1)
        dealt = by_view.repeat(counts, axis=0).ravel()
        trials = after_moves(deals, dealt, np.concatenate(moves).repeat(by_view.shape[1]))
        seat, sides = self._seat, self._rules.sides
        rewards, on_the_way, weights = np.full(len(trials), np.nan), np.zeros(len(trials)), np.ones(len(trials))
        unsolved = np.full(len(trials), horizon is not None and not self._odds and not self._opponents)
        for depth in count():
            stop_if_abandoned()
            rows = np.flatnonzero(np.isnan(rewards) & (trials.over == 0))
            if len(known := rows[unsolved[rows] & hands_are_known(trials, rows)]):
                rewards[known], unsolved[known] = trials.solve(known, seat, solver_moves), False
                rows = rows[np.isnan(rewards[rows])]
            if not len(rows):
                break
            actions, values = self._choose(trials, rows)
            if horizon is not None and self._has_values:
                own = (trials.turn[rows] == seat) & ~np.isnan(values)
                on_the_way[rows[own]] += weights[rows[own]] * (1 - td_lambda) * values[own]
                weights[rows[own]] *= td_lambda
                if depth >= horizon:
                    rewards[rows[own]] = values[own]
            going = np.isnan(rewards[rows])
            trials.step_unchecked(rows[going], actions[going], SKIP_FORCED)

        ended = np.flatnonzero(np.isnan(rewards))
        rewards[ended] = self._odds.rewards(trials, ended)[:, seat] if self._odds else trials.win_rewards(seat)[ended]
        rewards = on_the_way + weights * rewards
        if self._odds:
            before = self._odds.chances(deals.totals, deals.hand_number)[dealt, seat % sides]
            chances = before + rewards / self._odds.scale
        else:
            chances = (1 + rewards * (sides - 1)) / sides
        return np.split(chances.clip(0, 1).round(9).reshape(sum(counts), -1), np.cumsum(counts)[:-1])

    def _choose(self, trials: GameArray, rows: Array) -> tuple[Array, Array]:
        """Each mover's action, and its value or NaN."""
        actions, values = np.empty(len(rows), np.int64), np.full(len(rows), np.nan)
        ours = np.full(len(rows), True)
        if self._opponents:
            ours = (trials.turn[rows] - self._seat) % self._rules.sides == 0
            actions[~ours], _ = _actions_and_values(self._opponents, trials, rows[~ours])
        actions[ours], values[ours] = _actions_and_values(self._player, trials, rows[ours])
        return actions, values
