"""Telling at once whether a game is small enough, by sampling its tree."""

from dataclasses import dataclass, field
from math import comb, isfinite, log10
from time import perf_counter
from typing import NoReturn

import numpy as np

from cross_env.agents.baselines import Baseline
from cross_env.agents.player import Player
from cross_env.engine import NONE, GameArray
from cross_env.exact.response import Victim, trees_to_walk
from cross_env.exact.tree import MAX_TILES, Nodes, deal_count, roots
from cross_env.rules.variants import Rules, make_rules
from cross_env.util.capacity import installed_memory
from cross_env.util.checks import real_number

DEFAULT_SECONDS = 3600.0
_MAX_HANDS = 150_000  # that one seat can be dealt. Past this, even listing them is not prompt
_LEAST_SAMPLE_SECONDS = 1.5  # seconds for which a sample that is already too large goes on, to say by how much
_RANDOM_HANDS = 1000


class OutOfReach(ValueError):
    """The game has no exact answer, or none within the budget."""


def log_histories(rules: Rules) -> float:
    """Knuth's estimate, as a power of ten, of the number of histories with all deals and draws."""
    games, player = GameArray(rules, _RANDOM_HANDS), Baseline("random", 0)
    games.start(games.rows, games.rows)
    ways, total = np.zeros(len(games)), -np.inf  # natural logarithms
    while len(rows := games.unfinished()):
        actions = player.choose(games, rows)
        drawing = actions == rules.num_actions - 2
        ways[rows] += np.log(np.where(drawing, rules.tiles - games.next_draw[rows], games.legal_count[rows]))
        total = np.logaddexp(total, np.logaddexp.reduce(ways[rows]))
        games.step_unchecked(rows, actions)
    return float(total / np.log(10)) + log10(2 * deal_count(rules)) - log10(len(games))


def memory() -> float:
    """The machine's, in bytes, or a guess where the system does not say."""
    return size if isfinite(size := installed_memory()) else 8e9


@dataclass
class Budget:
    """What a job may cost, and what it is estimated to cost so far."""

    rules: Rules
    limit: float  # seconds
    threads: int = 1
    seconds_a_link: float = 0.0  # beyond the walk itself, for a job that keeps the tree
    bytes_a_link: int = 0
    seconds: float = 0.0
    size: float = 0.0  # bytes
    links: float = 0.0  # between entries
    began: float = field(default_factory=perf_counter)

    def check_walk(self, player: Player | None) -> None:
        """Raise OutOfReach unless the tree can be walked: all of it, or as far as `player` lets it be reached."""
        rules, self.limit = self.rules, real_number("seconds", self.limit, 0, 1e12)
        if rules.players != 2 or rules.match:
            raise OutOfReach(f"exact answers are for single hands between two players, not {rules}")
        if rules.tiles > MAX_TILES or comb(rules.tiles - len(rules.set_aside), rules.hand_size) > _MAX_HANDS:
            self._refuse("far more than can be walked")
        _warm_up(rules, player)
        self.began = perf_counter()
        trees = trees_to_walk(player, rules) if player else [(roots(rules, 0), NONE)]
        sampled = trees[:2]  # any others mirror these
        for start, seat in sampled:
            self._sample(start, player, seat, len(trees) / len(sampled))
        self._check(0, "about")

    def _sample(self, nodes: Nodes, player: Player | None, seat: int, weight: float) -> None:
        """Take one random step at each depth, and count its cost as many times as it stands for."""
        rng, working = np.random.default_rng(0), 0

        def check(share: float = 1.0) -> None:
            if perf_counter() - self.began > _LEAST_SAMPLE_SECONDS:
                self._check((perf_counter() - start) / share * weight / self.threads, "at least")

        def count(links: int) -> None:
            self.seconds += weight * ((perf_counter() - start) / self.threads + links * self.seconds_a_link)
            self.size += weight * links * self.bytes_a_link

        while True:
            # A depth's arrays stay until all below it is done. The largest are those of a draw and of the policy.
            working += len(nodes.hands) * 8 * (self.rules.num_actions + 8 * self.rules.tiles)
            if working * self.threads > memory():
                self._refuse(f"and one line of play alone would need at least {_bytes(working * self.threads)}")
            start = perf_counter()
            victim = Victim(player, seat, nodes, check)
            count(len(nodes.endings(0)[0]))
            if not len(costs := victim.branches.costs):
                return
            start, some = perf_counter(), min(int(len(costs) / costs.sum()) + 1, len(costs))
            weight *= len(costs) / some
            step = victim.follow(np.sort(rng.choice(len(costs), some, replace=False)))
            count(len(step.parents))
            self.links += weight * len(step.parents)
            nodes, start = step.nodes, perf_counter()
            check()

    def _check(self, more_seconds: float, how: str) -> None:
        if self.size > memory():
            self._refuse(f"and would need {how} {_bytes(self.size)}")
        if (seconds := self.seconds + more_seconds) > self.limit:
            self._refuse(f"and would take {how} {_duration(seconds)}, more than the {_duration(self.limit)} allowed")

    def _refuse(self, reason: str) -> NoReturn:
        smaller = 3 if self.rules.max_pip > 3 else 2
        advice = f"; try max_pip={smaller} with hand_size={smaller}" if self.rules.max_pip > 2 else ""
        raise OutOfReach(
            f"{self.rules} is too large: it has about 10^{log_histories(self.rules):.0f} histories, {reason}{advice}"
        )


def _warm_up(rules: Rules, player: Player | None) -> None:
    """So that compiling and loading are not timed."""
    nodes = roots(make_rules("block", max_pip=2), 0)
    Victim(None, NONE, nodes).follow(np.arange(1)).nodes.endings(0)
    if player:
        games = GameArray(rules)
        games.start(games.rows, 0)
        player.policy(games, games.rows)


def _bytes(size: float) -> str:
    return f"{size / 1e9:,.0f} GB of memory, where the machine has {memory() / 1e9:,.0f}"


def _duration(seconds: float) -> str:
    units = {"years": 365 * 86400, "days": 86400, "hours": 3600, "minutes": 60}
    name, length = next(((name, length) for name, length in units.items() if seconds >= 2 * length), ("seconds", 1))
    return f"{seconds / length:,.0f} {name}" if seconds >= 2 else f"{seconds:.2g} seconds"
