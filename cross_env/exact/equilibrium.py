"""An equilibrium by discounted counterfactual regret minimisation (Brown and Sandholm, 2019), on the public tree."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from cross_env.agents.solved import move_keys, position_keys
from cross_env.exact.tree import Branches, Nodes, roots
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array

BYTES_A_LINK = 80
_ITERATIONS_A_CHECK = 10


def seconds_a_link(tolerance: float) -> float:
    """Roughly, over all the iterations that a tolerance takes."""
    return 2e-8 * tolerance**-0.5


class _Layer(NamedTuple):
    """One seat's links of one step, between entries that are numbered through the whole tree."""

    parents: Array
    children: Array
    choices: slice | None  # their places in the seat's policy, unless they are forced


class _Seat:
    """One seat's entries as a graph, and its regrets. Policies are (choices,): one number for each link chosen."""

    def __init__(self) -> None:
        self.layers: list[_Layer] = []
        self.keys: list[Array] = []
        self._choices = 0

    def add(self, parents: Array, children: Array, keys: Array | None = None) -> None:
        """Links, after all that lead to their parents. Chosen ones have the `keys` under which they are stored."""
        if keys is None:
            self.layers.append(_Layer(parents, children, None))
            return
        self.layers.append(_Layer(parents, children, slice(self._choices, self._choices + len(keys))))
        self.keys.append(keys)
        self._choices += len(keys)

    def begin(self, start: Array) -> None:
        """`start` is 1 for the entries of the roots, and 0 for the rest."""
        chosen = [layer[:2] for layer in self.layers if layer.choices]
        self._parents, self._children = (np.concatenate(ends) for ends in zip(*chosen, strict=True))
        self.layers = [layer for layer in self.layers if len(layer.parents)]
        self._start, self._decisions = start, np.unique(self._parents, return_inverse=True)[1]
        self._regrets, self._sums = np.zeros(self._choices), np.zeros(self._choices)
        self._policy = self._shares(self._regrets)
        self.reached = self.reach(self._policy)

    def _shares(self, weights: Array) -> Array:
        """Each decision's weights as probabilities, or even ones if all are 0."""
        weights = weights + 1e-300
        return weights / np.bincount(self._decisions, weights)[self._decisions]

    def average(self) -> Array:
        return self._shares(self._sums)

    def reach(self, policy: Array) -> Array:
        """(entries,): the probability of the seat's own choices, summed over the ways to each entry."""
        reach = self._start.copy()
        for parents, children, choices in self.layers:
            np.add.at(reach, children, reach[parents] * policy[choices] if choices else reach[parents])
        return reach

    def back_up(self, values: Array, policy: Array | None) -> Array:
        """Fill in the counterfactual values from those of the endings: under a policy, or else at best."""
        if policy is None:
            values[self._parents] = -np.inf
        for parents, children, choices in reversed(self.layers):
            if not choices:
                np.add.at(values, parents, values[children])
            elif policy is None:
                np.maximum.at(values, parents, values[children])
            else:
                np.add.at(values, parents, values[children] * policy[choices])
        return values

    def improve(self, endings: Array, iteration: int) -> None:
        values = self.back_up(endings, self._policy)
        self._regrets += values[self._children] - values[self._parents]
        self._regrets *= np.where(self._regrets > 0, 1 - 1 / (iteration**1.5 + 1), 0.5)
        self._policy = self._shares(self._regrets.clip(0))
        self.reached = self.reach(self._policy)
        self._sums += iteration**2 * self.reached[self._parents] * self._policy


class Solver:
    """Holds the whole tree in which seat 0 moves first. The other one is its mirror image."""

    def __init__(self, rules: Rules) -> None:
        self._seats, start = (_Seat(), _Seat()), roots(rules, 0)
        self._endings: list[tuple[Array, Array, Array]] = []
        self._entries = len(start.hands)
        self._visit(start, 0)
        *self._pairs, self._rewards = (np.concatenate(parts) for parts in zip(*self._endings, strict=True))
        self._endings.clear()
        self._roots = [np.flatnonzero(start.ranges & 1 == seat) for seat in (0, 1)]
        for seat in self._seats:
            seat.begin((np.arange(self._entries) < len(start.hands)).astype(float))

    def _visit(self, nodes: Nodes, first: int) -> None:
        """Add all that lies below `nodes`, whose entries are numbered from `first`."""
        own, others, rewards = nodes.endings(0)
        self._endings.append((first + own, first + others, rewards[:, 0].copy()))
        branches, keys = Branches(nodes), np.zeros(len(nodes.hands), np.uint64)
        choosers, choosing = branches.choosers(), np.zeros(len(nodes.hands), bool)
        choosing[choosers] = True
        for some, games in nodes.positions(choosers):
            keys[some] = position_keys(games, games.rows)
        for piece in branches.pieces():
            (after, parents, children, actions), base = branches.follow(piece), self._entries
            self._entries += len(after.hands)
            for number, seat in enumerate(self._seats):
                mine = nodes.ranges[parents] & 1 == number
                forced, chosen = mine & ~choosing[parents], mine & choosing[parents]
                seat.add(first + parents[forced], base + children[forced])
                seat.add(first + parents[chosen], base + children[chosen], move_keys(keys[parents], actions)[chosen])
            self._visit(after, base)

    def _ending_values(self, seat: int, others_reach: Array) -> Array:
        weights = self._rewards * others_reach[self._pairs[1 - seat]]
        return np.bincount(self._pairs[seat], -weights if seat else weights, self._entries)

    def iterate(self) -> Iterator[tuple[int, float]]:
        """Improve without end. Now and then it yields the iterations so far, and the win rate of a best response."""
        for iteration in count(1):
            for number, seat in enumerate(self._seats):
                seat.improve(self._ending_values(number, self._seats[1 - number].reached), iteration)
            if iteration % _ITERATIONS_A_CHECK == 0:
                yield iteration, 0.5 + (self._best_reward(0) + self._best_reward(1)) / 4

    def _best_reward(self, seat: int) -> float:
        other = self._seats[1 - seat]
        values = self._seats[seat].back_up(self._ending_values(seat, other.reach(other.average())), None)
        return float(values[self._roots[seat]].sum())

    def table(self) -> tuple[Array, Array]:
        """The key of each move that is a choice, and its probability in the average policy."""
        keys = np.concatenate([keys for seat in self._seats for keys in seat.keys])
        return keys, np.concatenate([seat.average() for seat in self._seats])
