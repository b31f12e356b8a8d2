"""How well an agent reads a player: the log-loss of its belief, over that of the `held` field."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from tqdm import trange

from cross_env.api.loading import AgentLike, resolve_player
from cross_env.engine import SKIP_FORCED, GameArray
from cross_env.rules.variants import make_rules
from cross_env.util.seeds import derive_seeds

_HANDS_AT_ONCE = 100


@dataclass(frozen=True)
class Ratio:
    ratio: float
    ci95: tuple[float, float]

    def __str__(self) -> str:
        return f"{self.ratio:.3f} ({self.ci95[0]:.3f} to {self.ci95[1]:.3f})"


def log_loss_ratio(
    reader: AgentLike,
    player: str,
    seats: tuple[int, ...],
    hands: int,
    seed: int,
    progress: bool = False,
    temperature: float = 0,
    **game: Any,
) -> Ratio:
    """At each choice of seat 0, of the hands in `seats`. `player` has those seats, and `expert` the rest."""
    rules, places = make_rules(**game), np.array(seats) - 1
    expert, reading = resolve_player("expert", rules), resolve_player(reader, rules, seed)
    other = resolve_player(player, rules, seed, temperature)
    losses, deals = np.zeros((2, hands)), derive_seeds("deals", seed, hands)
    for first in trange(0, hands, _HANDS_AT_ONCE, disable=not progress, leave=False):
        games = GameArray(rules, min(_HANDS_AT_ONCE, hands - first))
        games.start(games.rows, deals[first : first + len(games)], SKIP_FORCED)
        while len(rows := games.unfinished()):
            if len(own := rows[games.turn[rows] == 0]):
                views, observers = games.seen_by(own, games.turn[own]), games.turn[own]
                truth = games.take(own).tiles_in("other_hands", observers)
                guesses = np.array([reading.belief(views, observers), views.tiles_in("held", observers)])
                surprise = -np.log(np.where(truth, guesses, 1 - guesses).clip(1e-9))
                losses[:, first + own] += surprise[:, :, places].sum(axis=(2, 3))
            actions, theirs = np.empty(len(rows), np.int64), np.isin(games.turn[rows], seats)
            actions[theirs], actions[~theirs] = other.choose(games, rows[theirs]), expert.choose(games, rows[~theirs])
            games.step_unchecked(rows, actions, SKIP_FORCED)
    ratio = float(losses[0].sum() / losses[1].sum())
    error = float(
        1.96 * (losses[0] - ratio * losses[1]).std(ddof=1) / losses[1].mean() / hands**0.5
    )  # the delta method
    return Ratio(ratio, (ratio - error, ratio + error))
