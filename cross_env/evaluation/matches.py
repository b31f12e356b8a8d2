"""One agent against another on paired deals: each deal is played once from each side."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import InitVar, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cross_env.agents.player import Player
from cross_env.engine import GameArray
from cross_env.evaluation.intervals import Interval, Tally, bounded_interval, points_interval
from cross_env.evaluation.keeping import save_episode
from cross_env.evaluation.playouts import finish_episodes
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array
from cross_env.util.checks import whole_number
from cross_env.util.seeds import derive_seed, derive_seeds
from cross_env.util.threads import in_order, progress_bar, thread_count

MAX_HANDS = 10**8


@dataclass(frozen=True)
class Result:
    """How an agent did against one opponent. Under match rules, read "match" for "hand"."""

    opponent: str
    hands: int
    win_rate: float  # a hand shared by w sides counts 1/w
    ci95: Interval
    even_share: float  # the win rate of equals
    points: float  # the mean `points` reward of a hand
    points_ci95: Interval
    rules: dict[str, Any]  # as keywords
    sampled: bool = False  # whether the agent is a network that sampled its moves from its policy
    temperature: float | None = None  # the agent's, if it is a network; at 0 it played its best moves
    opponent_temperature: float | None = None
    partner: str | None = None  # in a game of teams, if the agent did not hold both seats
    versions: dict[str, str] = field(default_factory=dict)  # of the shipped opponents that played: "expert-v2"
    illegal_moves: int = 0  # by the agent's side. Under `illegal_move="lose"`, each lost a hand
    opponent_illegal_moves: int = 0
    # (deals,): the share won on each deal, over its seatings. It is no field, so a result still prints and saves small.
    by_deal: InitVar[Array | None] = None

    def __post_init__(self, by_deal: Array | None) -> None:
        object.__setattr__(self, "by_deal", by_deal)


class Terms(NamedTuple):
    """How a contest is played, whoever takes part."""

    threads: int | None = None
    progress: bool = False
    forfeits: bool = False  # an illegal move loses its episode
    paired: bool = True


class Outcomes(NamedTuple):
    """The agent's shares of the win and its points, each shaped (deals, sides)."""

    shares: Array
    points: Array
    illegal_moves: int = 0
    opponent_illegal_moves: int = 0

    def reversed(self) -> "Outcomes":
        """The opponent's, where there are two sides."""
        return Outcomes(1 - self.shares, -self.points, self.opponent_illegal_moves, self.illegal_moves)


class Score:
    """Outcomes so far. The hands of one deal are not independent, so intervals count deals."""

    def __init__(self, paired: bool) -> None:
        self._paired = paired
        self.shares = self.points = self.hand_points = Tally()
        self.illegal_moves = self.opponent_illegal_moves = 0
        self._by_deal: list[Array] = []

    @property
    def by_deal(self) -> Array:
        return np.concatenate(self._by_deal)

    def add(self, outcomes: Outcomes) -> None:
        shares, points = (table.mean(axis=1) if self._paired else table.ravel() for table in outcomes[:2])
        self._by_deal.append(shares)
        self.shares += Tally.of(shares)
        self.points += Tally.of(points)
        self.hand_points += Tally.of(outcomes.points)
        self.illegal_moves += outcomes.illegal_moves
        self.opponent_illegal_moves += outcomes.opponent_illegal_moves

    def result(self, agent: Player, opponent: Player, opponent_name: str, rules: Rules) -> Result:
        return Result(
            opponent=opponent_name,
            hands=int(self.hand_points.count),
            win_rate=self.shares.mean,
            ci95=bounded_interval(self.shares),
            even_share=1 / rules.sides,
            points=self.points.mean,
            points_ci95=points_interval(self.points, self.hand_points),
            rules=rules.to_dict(),
            sampled=bool(agent.temperature),
            temperature=agent.temperature,
            opponent_temperature=opponent.temperature,
            versions={**agent.versions, **opponent.versions},
            illegal_moves=self.illegal_moves,
            opponent_illegal_moves=self.opponent_illegal_moves,
            by_deal=self.by_deal,
        )


def episodes(rules: Rules) -> str:
    return "matches" if rules.match else "hands"


def deal_seeds(rules: Rules, hands: int, seed: int) -> Array:
    """Enough deals for `hands` hands, rounded up so that each is played from every side."""
    deals = -(-whole_number("hands", hands, 1, MAX_HANDS) // rules.sides)
    return derive_seeds("evaluation", seed, deals)


def play_deals(
    agent: Player, opponent: Player, rules: Rules, deals: Array, terms: Terms, meeting: int, records: Path | None = None
) -> Generator[Outcomes, None, None]:
    """The outcomes of `deals` in order, some at a time.

    Unless they are paired, each seating gets a deal of its own instead, which no other `meeting` gets. A person can
    then follow, since a player that is not batched finishes one hand before it begins the next.
    """
    agent.check(rules)
    opponent.check(rules)
    # Very long matches differ as much in length, so a piece needs many, or most of it is played a game at a time.
    size = max(min(agent.games_at_once, opponent.games_at_once) // rules.sides // min(rules.hands_an_episode, 8), 1)
    one_by_one, forfeits = not (terms.paired or (agent.batched and opponent.batched)), terms.forfeits

    def play(start: int) -> Outcomes:
        some = deals[start : start + size]
        seeds, sides = some.repeat(rules.sides), np.tile(np.arange(rules.sides), len(some))
        if not terms.paired:
            seeds += (meeting * rules.sides + sides).astype(np.uint64)
        games, choices = GameArray(rules, len(seeds)), [list[int]() for _ in seeds] if records else None
        games.start(games.rows, seeds)
        players = agent.fork(int(some[0]), forfeits), opponent.fork(derive_seed("opponent", int(some[0])), forfeits)
        at_once = 1 if one_by_one else len(games)
        shares, points, *illegal_moves = finish_episodes(games, *players, sides, forfeits, at_once, choices)
        if records and choices:
            for row, chosen in enumerate(choices):
                name = f"{start * rules.sides + row + 1:0{len(str(len(deals) * rules.sides))}}.json"
                save_episode(records / name, rules, int(seeds[row]), chosen, int(sides[row]))
        return Outcomes(shares.reshape(len(some), -1), points.reshape(len(some), -1), *illegal_moves)

    threads = thread_count(terms.threads, agent.thread_safe and opponent.thread_safe)
    return in_order(play, range(0, len(deals), size), threads)


def play_against(
    agent: Player,
    opponent: Player,
    rules: Rules,
    hands: int,
    seed: int,
    terms: Terms,
    meeting: int = 0,
    records: Path | None = None,
) -> Result:
    """`agent` plays one side and `opponent` all the others. The result does not depend on the threads."""
    deals, score, name = deal_seeds(rules, hands, seed), Score(terms.paired), opponent.name
    with (
        closing(play_deals(agent, opponent, rules, deals, terms, meeting, records)) as played,
        progress_bar(terms.progress, f"against {name}", len(deals) * rules.sides, episodes(rules)) as bar,
    ):
        for outcomes in played:
            score.add(outcomes)
            bar.set_postfix_str(f"wins {score.shares.mean:.1%}", refresh=False)
            bar.update(outcomes.shares.size)
    return score.result(agent, opponent, name, rules)
