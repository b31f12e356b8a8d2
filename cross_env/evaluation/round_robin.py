"""A tournament in which every pairing plays the same deals."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import Any

import numpy as np

from cross_env.agents.player import Player
from cross_env.evaluation.intervals import Interval
from cross_env.evaluation.matches import Result, Score, Terms, deal_seeds, episodes, play_deals
from cross_env.evaluation.ratings import rate
from cross_env.rules.variants import Rules
from cross_env.util.capacity import check_memory
from cross_env.util.threads import progress_bar

_BYTES_A_DEAL = 16  # of each pairing, which the ratings resample


@dataclass(frozen=True)
class Standing:
    """One agent's rating and results."""

    agent: str
    elo: float
    ci95: Interval
    results: list[Result]  # against each other agent, in the order of the standings


@dataclass(frozen=True)
class Tournament:
    """The outcome of a round robin."""

    rules: dict[str, Any]
    seed: int
    standings: list[Standing]  # strongest first


def play_round_robin(agents: Mapping[str, Player], rules: Rules, hands: int, seed: int, terms: Terms) -> Tournament:
    """With more than two sides a pair meets twice, so that each of the two is once alone against the other."""
    names, players, deals = list(agents), list(agents.values()), deal_seeds(rules, hands, seed)
    pairs = list((combinations if rules.sides == 2 else permutations)(range(len(names)), 2))
    scores = {pair: Score(terms.paired) for pair in permutations(range(len(names)), 2)}
    check_memory(_BYTES_A_DEAL * len(scores) * len(deals), "this tournament", "lower hands, or enter fewer agents")
    with progress_bar(terms.progress, "tournament", len(pairs) * len(deals) * rules.sides, episodes(rules)) as bar:
        for meeting, (one, other) in enumerate(pairs):
            with closing(play_deals(players[one], players[other], rules, deals, terms, meeting)) as played:
                for outcomes in played:
                    scores[one, other].add(outcomes)
                    if rules.sides == 2:
                        scores[other, one].add(outcomes.reversed())
                    bar.update(outcomes.shares.size)

    ratings, intervals = rate(np.array(pairs), np.array([scores[pair].by_deal for pair in pairs]), rules.sides, seed)
    order = np.argsort(-ratings, kind="stable").tolist()
    standings = [
        Standing(
            agent=names[one],
            elo=float(ratings[one]),
            ci95=tuple(intervals[one].tolist()),
            results=[
                scores[one, other].result(players[one], players[other], names[other], rules)
                for other in order
                if other != one
            ],
        )
        for one in order
    ]
    return Tournament(rules.to_dict(), seed, standings)
