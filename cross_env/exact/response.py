"""The best response to a player, found by walking the whole public tree depth first."""

from collections.abc import Callable
from contextlib import closing

import numpy as np

from cross_env.agents.player import Player, checked_policy
from cross_env.exact.tree import Branches, Nodes, Step, roots
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array
from cross_env.util.threads import in_order, stop_if_abandoned, thread_count

_ASKED_IF_BATCHED, _ASKED_OTHERWISE = 2048, 16


class Victim:
    """A player's policy at some nodes, where it holds `seat`. Without a player, every move is followed.

    `asked` is told often what share of the policy is known.
    """

    def __init__(
        self, player: Player | None, seat: int, nodes: Nodes, asked: Callable[[float], None] = lambda share: None
    ) -> None:
        self.branches = Branches(nodes)
        choosers = self.branches.choosers(seat)
        # The last row is for every entry that was not asked.
        self._table = np.ones((len(choosers) + 1, nodes.games.rules.num_actions))
        self._rows = np.full(len(nodes.hands), -1)
        self._rows[choosers] = np.arange(len(choosers))
        if player is None:
            return
        for some, games in nodes.positions(choosers, _ASKED_IF_BATCHED if player.batched else _ASKED_OTHERWISE):
            self._table[self._rows[some]] = checked_policy(player, games, games.rows)
            asked((self._rows[some[-1]] + 1) / len(choosers))

    def probabilities(self, entries: Array, actions: Array) -> Array:
        return self._table.take(self._rows[entries] * self._table.shape[1] + actions)

    def follow(self, piece: Array) -> Step:
        """The children that it can reach."""
        return self.branches.follow(piece, self.probabilities)


def trees_to_walk(player: Player, rules: Rules) -> list[tuple[Nodes, int]]:
    """The roots of each tree that must be walked, and the player's seat there. They are equally likely."""
    if player.needs_perfect_recall(rules):
        return [(roots(rules, opener, seat), seat) for opener in (0, 1) for seat in (0, 1)]
    return [(roots(rules, 0), seat) for seat in (0, 1)]


def best_response(
    player: Player, rules: Rules, threads: int | None = None, done: Callable[[int], object] = lambda links: None
) -> tuple[float, float]:
    """The win rate of a best response, and its mean points. `done` is told how many links each step had."""
    trees, threads, total = trees_to_walk(player, rules), thread_count(threads, player.thread_safe), 0j
    for start, seat in trees:
        values = _Walk(player, seat, done).values(start, np.ones(len(start.hands)), threads)
        total += complex(values.sum()) / len(trees)
    return round((1 + total.real) / 2, 13), round(total.imag, 13)  # so that an equilibrium is not just below 0.5


class _Walk:
    def __init__(self, player: Player, seat: int, done: Callable[[int], object]) -> None:
        self._player, self._seat, self._done = player, seat, done

    def values(self, nodes: Nodes, reach: Array, threads: int) -> Array:
        """(entries,): the responder's counterfactual values, given the victim's probability of reaching its entries.

        The real part is the `win` reward, which picks the moves. The imaginary part carries their points along.
        """
        own, others, rewards = nodes.endings(1 - self._seat)
        values = np.zeros(len(nodes.hands), complex)
        np.add.at(values, own, rewards.view(complex)[:, 0] * reach[others])
        victim = Victim(self._player, self._seat, nodes, lambda _: stop_if_abandoned())
        pieces = list(victim.branches.pieces())
        choosers = victim.branches.choosers(1 - self._seat)
        values[choosers], choosing = -np.inf, np.zeros(len(values), bool)
        choosing[choosers] = True
        workers = threads if len(pieces) >= 2 * threads else 1  # else a later level is shared out

        def below(piece: Array) -> tuple[Array, Array]:
            stop_if_abandoned()
            after, parents, children, actions = victim.follow(piece)
            reached = np.bincount(children, reach[parents] * victim.probabilities(parents, actions))
            found = self.values(after, reached, threads // workers)
            self._done(len(parents))
            responding = np.flatnonzero(nodes.ranges[parents] & 1 != self._seat)
            return parents[responding], found[children[responding]]

        with closing(in_order(below, pieces, workers)) as results:
            for parents, found in results:
                chosen = choosing[parents]
                np.maximum.at(values, parents[chosen], found[chosen])
                np.add.at(values, parents[~chosen], found[~chosen])
        return values
