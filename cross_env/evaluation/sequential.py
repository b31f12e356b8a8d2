"""A test of which agent is stronger that stops as soon as it knows.

Each claim, such as "the edge is at most zero", is tested by betting against it on every deal. If the claim is true the
bets are at best fair, and by Ville's inequality the chance that the stake is ever multiplied by 1/a is at most a. So
the error rate holds at any number of deals, however often the test looks, with no approximation.
"""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cross_env.agents.player import Player
from cross_env.evaluation.matches import Outcomes, Terms, deal_seeds, episodes, play_deals
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array
from cross_env.util.threads import progress_bar

_STAKES = 8


@dataclass(frozen=True)
class Comparison:
    """The edge is half the gap between the two agents' win rates: with two sides, the win rate less 50%."""

    agent: str
    opponent: str
    verdict: str  # stronger, weaker, level (the edge is within the margin) or undecided (the hands ran out)
    hands: int
    edge: float  # as measured; stopping on a verdict tends to exaggerate it
    margin: float
    error: float  # bounds the chance of a wrong verdict, whatever the true edge
    rules: dict[str, Any]
    versions: dict[str, str] = field(default_factory=dict)  # as in `Result`
    illegal_moves: int = 0  # likewise, with those of any hands that were in play when the verdict came
    opponent_illegal_moves: int = 0


class EdgeTest:
    """Takes each deal's edge, from -0.5 to 0.5, until it has a verdict."""

    def __init__(self, margin: float, error: float) -> None:
        self.verdict, self.deals, self.total = "undecided", 0, 0.0
        # The four claims: edge <= 0, edge >= 0, edge <= -margin, edge >= margin.
        self._bounds = np.array([0, 0, -margin, margin])[:, None, None]
        # The best stake depends on the unknown edge, so the wealth is split. The boldest can lose 90% on a deal.
        stakes = np.geomspace(2 * margin, 0.9 / (0.5 + margin), _STAKES)
        self._stakes = np.outer([1, -1, 1, -1], stakes)[:, :, None]
        self._log_wealth = np.full((4, _STAKES, 1), -np.log(_STAKES))
        self._refuted = np.zeros((4, 1), bool)
        self._enough = np.log(2 / error)  # at any true edge, each wrong verdict needs one of two true claims refuted

    def add(self, edges: Array) -> bool:
        """Whether there is now a verdict. Deals after the deciding one are ignored."""
        log_wealth = self._log_wealth + np.log1p(self._stakes * (edges - self._bounds)).cumsum(axis=2)
        rich = np.logaddexp.reduce(log_wealth, axis=1) >= self._enough
        refuted = self._refuted | np.logical_or.accumulate(rich, axis=1)
        verdicts = {"stronger": refuted[0], "weaker": refuted[1], "level": refuted[2] & refuted[3]}
        known = np.flatnonzero(np.any(list(verdicts.values()), axis=0))
        if len(known):
            edges = edges[: known[0] + 1]
            self.verdict = next(verdict for verdict, reached in verdicts.items() if reached[known[0]])
        self._log_wealth, self._refuted = log_wealth[..., -1:], refuted[:, -1:]
        self.deals += len(edges)
        self.total += float(edges.sum())
        return bool(len(known))


def compare_agents(
    agents: dict[str, Player], rules: Rules, margin: float, error: float, max_hands: int, seed: int, terms: Terms
) -> Comparison:
    """Whether the first of two agents is the stronger."""
    name, opponent_name = agents
    meetings = 1 if rules.sides == 2 else 2
    deals = deal_seeds(rules, -(-max_hands // meetings), seed)
    test, hands_a_deal = EdgeTest(margin, error), meetings * rules.sides
    illegal_moves = np.zeros(2, int)
    with (
        closing(_edges(agents[name], agents[opponent_name], rules, deals, terms)) as pieces,
        progress_bar(terms.progress, "comparing", None, episodes(rules)) as bar,
    ):
        for edges, illegal in pieces:
            illegal_moves += illegal
            if test.add(edges):
                break
            bar.set_postfix_str(f"edge {test.total / test.deals:+.2%}", refresh=False)
            bar.update(len(edges) * hands_a_deal)
    hands, edge = test.deals * hands_a_deal, test.total / test.deals
    versions = {**agents[name].versions, **agents[opponent_name].versions}
    found = name, opponent_name, test.verdict, hands, edge, margin, error, rules.to_dict(), versions
    return Comparison(*found, *illegal_moves.tolist())


def _edges(
    agent: Player, opponent: Player, rules: Rules, deals: Array, terms: Terms
) -> Generator[tuple[Array, Array], None, None]:
    """And each one's illegal moves. With more than two sides, each agent plays every deal alone against the other."""
    with (
        closing(play_deals(agent, opponent, rules, deals, terms, 0)) as there,
        closing(play_deals(opponent, agent, rules, deals, terms, 1)) as back,
    ):
        for own in there:
            theirs = Outcomes(1 - own.shares, -own.points) if rules.sides == 2 else next(back)
            yield (own.shares - theirs.shares).mean(axis=1) / 2, np.add(own[2:], theirs.reversed()[2:])
