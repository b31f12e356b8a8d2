"""The chance of winning a match from its totals. With it a single hand can be played for the match."""

from functools import lru_cache

import numpy as np

from cross_env.agents.baselines import Baseline
from cross_env.engine import SKIP_FORCED, GameArray
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array
from cross_env.util.seeds import derive_seeds

_HANDS = 512  # played to learn how points fall under the rules
_LOGISTIC_SLOPE = 1.2  # makes a softmax match the chance that one normal variable exceeds another


class MatchOdds:
    """A softmax over the sides' leads, each measured in the spread of the points still to be scored."""

    def __init__(self, rules: Rules) -> None:
        self._rules, games, player = rules, GameArray(rules.of_hand(0), _HANDS), Baseline("heuristic", 0)
        games.start(games.rows, derive_seeds("analysis", 0, _HANDS))
        while len(rows := games.unfinished()):
            games.step_unchecked(rows, player.choose(games, rows), SKIP_FORCED)
        points = games.points[:, : rules.sides]
        self._mean = max(float(points.mean()), 0.1)
        self._slope = _LOGISTIC_SLOPE / max(float(np.sqrt(points.var(axis=1, ddof=1).mean())), 0.1)
        self._target = rules.target or np.inf
        self.hands = float(np.clip(0.7 * self._target / self._mean, 1, rules.suits if rules.plays_every_hub else 30))
        self.scale = self.hands**0.5 * rules.sides / (rules.sides - 1)  # from a gain in chance to a reward

    def to_dict(self) -> dict[str, float]:
        """What another program needs to turn a value into a chance, as the JavaScript client does."""
        return {"mean": self._mean, "slope": self._slope, "scale": self.scale}

    def chances(self, totals: Array, hands_played: Array) -> Array:
        """(n, sides): each side's chance as a hand begins, from totals (n, players) and the hands so far (n,)."""
        rules, totals = self._rules, totals[:, : self._rules.sides]
        if rules.plays_every_hub:  # the heaviest total may end it before the last hub
            hands_left = np.minimum(rules.suits - hands_played, 1 + (self._target - totals.max(axis=1)) / self._mean)
            leads = -totals / np.sqrt(np.maximum(hands_left, 1))[:, None]
        else:  # the square root of the hands that a side still needs has about the same spread at any distance
            reply = self._mean if rules.match_ends == "after_hand" else 0  # the others have the rest of that hand
            leads = -2 * np.sqrt(self._mean * (np.maximum(self._target - totals, 0) + reply))
        odds = np.exp(self._slope * (leads - leads.max(axis=1, keepdims=True)))
        return odds / odds.sum(axis=1, keepdims=True)

    def rewards(self, games: GameArray, rows: Array) -> Array:
        """(n, players): what each listed game's finished hand did for each seat's chance, at about a win's size."""
        rules, number = self._rules, games.hand_number[rows]
        after = self.chances(games.totals[rows], number + 1)
        winners = games.episode_winners[rows, None] >> np.arange(rules.sides) & 1
        after = np.where(games.episode_over[rows, None], winners / winners.sum(axis=1, keepdims=True).clip(1), after)
        gains = after - self.chances(games.totals_before[rows], number)
        return gains[:, np.arange(rules.players) % rules.sides] * self.scale


match_odds = lru_cache(maxsize=256)(MatchOdds)
