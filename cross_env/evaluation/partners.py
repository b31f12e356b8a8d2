"""Cross-play: every agent with every other as its partner, against one opponent on the same deals."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from cross_env.agents.partnership import Partnership
from cross_env.agents.player import Player
from cross_env.evaluation.intervals import Interval, Tally, bounded_interval
from cross_env.evaluation.matches import Result, Terms, play_against
from cross_env.rules.variants import Rules
from cross_env.util.capacity import check_memory
from cross_env.util.threads import progress_bar


@dataclass(frozen=True)
class CrossPlay:
    """How each pair of agents did as partners."""

    agents: list[str]
    win_rates: list[list[float]]  # [i][j]: of agents i and j together
    results: list[list[Result]]  # likewise
    self_play: float  # the mean win rate of an agent with itself
    cross_play: float  # and with another
    gap: float  # the first less the second
    gap_ci95: Interval


def play_as_partners(
    agents: Mapping[str, Player], against: tuple[str, Player], rules: Rules, hands: int, seed: int, terms: Terms
) -> CrossPlay:
    names, (opponent_name, opponent) = list(agents), against
    check_memory(12 * len(names) ** 2 * hands, "this table", "lower hands, or enter fewer agents")
    results: dict[str, list[Result]] = {name: [] for name in names}
    with progress_bar(terms.progress, "cross-play", len(names) ** 2, "pairs") as bar:
        for one, other in product(names, repeat=2):
            team = Partnership(agents[one], agents[other])
            result = play_against(team, opponent, rules, hands, seed, terms._replace(progress=False))
            results[one].append(replace(result, opponent=opponent_name, partner=other))
            bar.update()
    rows, diagonal = list(results.values()), np.eye(len(names), dtype=bool)
    by_deal = np.array([[vars(result)["by_deal"] for result in row] for row in rows])
    own, others = by_deal[diagonal].mean(axis=0), by_deal[~diagonal].mean(axis=0)
    gap, rates = Tally.of(own - others), [[result.win_rate for result in row] for row in rows]
    return CrossPlay(names, rates, rows, float(own.mean()), float(others.mean()), gap.mean, bounded_interval(gap, -1))
