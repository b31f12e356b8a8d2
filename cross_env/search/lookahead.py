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
from cross_env.search.opponent_model import KnownPolicy, Strangers, actions_and_values, speaks_for
from cross_env.search.params import SearchParams
from cross_env.util.arrays import Array
from cross_env.util.seeds import draw_seed
from cross_env.util.threads import stop_if_abandoned


def after_moves(deals: GameArray, rows: Array, moves: Array) -> GameArray:
    """Copies of the listed games, each after its move."""
    trials = deals.take(rows)
    trials.step_unchecked(trials.rows, moves, SKIP_FORCED)
    return trials


class Lookahead:
    """The worth of moves to the mover in `views` from `seen_by`: its chance of winning the hand, or else the match.

    One seat is to move in them all, and `player` goes on for it. The others are strangers, or known `opponents`.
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
        self._model = KnownPolicy(opponents.fork(draw_seed(rng))) if opponents else Strangers(self._reader)
        places = (np.arange(views.rules.players) - self._seat) % views.rules.players
        self._modelled = speaks_for(self._model, places, views.rules.sides) & params.others_as_modelled  # by seat
        network = player.network(views.rules) if isinstance(player, NeuralPlayer) else None
        self._odds = match_odds(views.rules) if views.rules.plays_for_totals else None
        reward = "match" if self._odds else "win"
        self._has_values = network is not None and network.reward == reward and network.rules == views.rules

    @cached_property
    def _tile_odds(self) -> Array:
        return odds_ratios(self._views, self._views.turn, self._reader.belief(self._views, self._views.turn))

    def chances(
        self, rows: Array, moves: Sequence[Array], size: int, rngs: Sequence[np.random.Generator]
    ) -> list[Array]:
        """(moves, `size` likely deals) for each listed view, by its own random numbers."""
        views, counts, seat, sides = self._views.take(rows), [*map(len, moves)], self._seat, self._rules.sides
        deals, odds = likely_deals(views, views.turn, size, self._tile_odds[rows], self._model, self._params, rngs)
        dealt = deals.rows.reshape(len(rows), size).repeat(counts, axis=0).ravel()
        trials = after_moves(deals, dealt, np.concatenate(moves).repeat(size))
        rewards = self._play_on(trials, dealt, odds, [np.random.default_rng(draw_seed(rng)) for rng in rngs])
        if self._odds:
            before = self._odds.chances(deals.totals, deals.hand_number)[dealt, seat % sides]
            chances = before + rewards / self._odds.scale
        else:
            chances = (1 + rewards * (sides - 1)) / sides
        return np.split(chances.clip(0, 1).round(9).reshape(sum(counts), -1), np.cumsum(counts)[:-1])

    def _play_on(self, trials: GameArray, dealt: Array, idea_odds: Array, rngs: list[np.random.Generator]) -> Array:
        """The seat's reward in each trial. Those `dealt` alike meet the same ideas and luck, so they compare well.

        With a horizon, play stops at the seat's first choice after that many, where the network's value stands in for
        the rest. Its values on the way count too, since they hold less luck.
        """

        def noise(*shape: int) -> Array:
            return np.concatenate([rng.gumbel(size=(len(idea_odds) // len(rngs), *shape)) for rng in rngs])

        seat, horizon, td_lambda = self._seat, self._params.horizon, self._params.td_lambda
        ideas = (np.log(idea_odds) + noise(*idea_odds.shape[1:])).argmax(axis=2)
        rewards, on_the_way, weights = np.full(len(trials), np.nan), np.zeros(len(trials)), np.ones(len(trials))
        for depth in count():
            stop_if_abandoned()
            if not len(rows := np.flatnonzero(np.isnan(rewards) & (trials.over == 0))):
                break
            actions, values = np.empty(len(rows), np.int64), np.full(len(rows), np.nan)
            modelled = self._modelled[movers := trials.turn[rows]]
            if self._modelled.any():
                deals, places = dealt[rows[modelled]], (movers[modelled] - seat - 1) % self._rules.players
                luck = noise(self._rules.num_actions)[deals]
                actions[modelled] = self._model.choose(trials, rows[modelled], ideas[deals, places], luck)
            actions[~modelled], values[~modelled] = actions_and_values(self._player, trials, rows[~modelled])
            if horizon is not None and self._has_values:
                own = (movers == seat) & ~np.isnan(values)
                on_the_way[rows[own]] += weights[rows[own]] * (1 - td_lambda) * values[own]
                weights[rows[own]] *= td_lambda
                if depth >= horizon:
                    rewards[rows[own]] = values[own]
            going = np.isnan(rewards[rows])
            trials.step_unchecked(rows[going], actions[going], SKIP_FORCED)

        ended = np.flatnonzero(np.isnan(rewards))
        rewards[ended] = self._odds.rewards(trials, ended)[:, seat] if self._odds else trials.win_rewards(seat)[ended]
        return on_the_way + weights * rewards
