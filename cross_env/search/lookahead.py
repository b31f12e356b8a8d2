"""Looking ahead: likely deals, played on from each move."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from cross_env.agents.match_odds import match_odds
from cross_env.agents.network_player import NeuralPlayer
from cross_env.agents.player import Player
from cross_env.engine import SKIP_FORCED, GameArray
from cross_env.search.belief import likely_deals, odds_ratios, table_reader
from cross_env.search.params import SearchParams
from cross_env.util.arrays import Array
from cross_env.util.seeds import draw_seed
from cross_env.util.threads import stop_if_abandoned


def hands_are_known(games: GameArray, rows: Array) -> Array:
    """Between two players, an empty boneyard leaves one place for every unseen tile."""
    return (games.next_draw[rows] == games.rules.tiles) & (games.rules.players == 2)


def after_moves(deals: GameArray, moves: Array) -> GameArray:
    """Each move made on each deal, the deals of one move together."""
    trials = deals.take(np.tile(deals.rows, len(moves)))
    trials.step_unchecked(trials.rows, moves.repeat(len(deals)), SKIP_FORCED)
    return trials


def _actions_and_values(player: Player, trials: GameArray, rows: Array) -> tuple[Array, Array]:
    if not isinstance(player, NeuralPlayer):
        return player.choose(trials, rows), np.full(len(rows), np.nan)
    logits, values = player.network(trials.rules).evaluate_deduplicated(trials, rows)
    return player.actions_from(logits), values


class Lookahead:
    """The worth of moves to the mover in a `view` from `seen_by`: its chance of winning the hand, or else the match.

    `player` plays every seat, unless the policy of the `opponents` is known.
    """

    def __init__(
        self,
        view: GameArray,
        player: Player,
        params: SearchParams,
        rng: np.random.Generator,
        opponents: Player | None = None,
    ) -> None:
        self._view, self._seat, self._rng, self._rules = view, int(view.turn[0]), rng, view.rules
        self._params = params
        self._reader = table_reader(player, view)
        self._player = player.fork(draw_seed(rng))
        self._opponents = opponents and opponents.fork(draw_seed(rng))
        network = player.network(view.rules) if isinstance(player, NeuralPlayer) else None
        self._odds = match_odds(view.rules) if view.rules.plays_for_totals else None
        reward = "match" if self._odds else "win"
        self._has_values = network is not None and network.reward == reward and network.rules == view.rules

    def rounds(self, moves: int) -> Iterator[GameArray]:
        """The likely deals, found when asked for, in lots that leave room to try that many moves on each."""
        params, deals = self._params, self._params.deals
        at_once = params.logged_moves_at_once // max(self._rules.max_moves, 512) // max(moves, params.proposals) + 1
        rounds = min(max(params.rounds, -(-deals // at_once)), deals)
        tile_odds = odds_ratios(self._view, self._reader)
        for number in range(rounds):
            size = len(range(number, deals, rounds))
            yield likely_deals(self._view, size, tile_odds, params, self._opponents, self._rng)

    def chances(self, deals: GameArray, moves: Array) -> Array:
        """(moves, deals). Without a horizon, each is played to the end of the hand.

        With one, play stops at the seat's first choice after that many, where the network's value stands in for the
        rest, or else at an ending that can be solved. Its values on the way count too, since they hold less luck.
        """
        horizon, td_lambda, solver_moves = self._params.horizon, self._params.td_lambda, self._params.leaf_solver_moves
        trials, seat, sides = after_moves(deals, moves), self._seat, self._rules.sides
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
            before = self._odds.chances(self._view.totals, self._view.hand_number)[0, seat % sides]
            chances = before + rewards / self._odds.scale
        else:
            chances = (1 + rewards * (sides - 1)) / sides
        return chances.clip(0, 1).round(9).reshape(len(moves), -1)

    def _choose(self, trials: GameArray, rows: Array) -> tuple[Array, Array]:
        """Each mover's action, and its value or NaN."""
        actions, values = np.empty(len(rows), np.int64), np.full(len(rows), np.nan)
        ours = np.full(len(rows), True)
        if self._opponents:
            ours = (trials.turn[rows] - self._seat) % self._rules.sides == 0
            actions[~ours], _ = _actions_and_values(self._opponents, trials, rows[~ours])
        actions[ours], values[ours] = _actions_and_values(self._player, trials, rows[ours])
        return actions, values
