"""A player that is one of several members for a whole hand, drawn by weight."""

from collections.abc import Mapping
from typing import Self

import numpy as np

from cross_env.agents.player import Player, checked_policy, require_policy, sample_actions
from cross_env.engine import NONE, GameArray
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array


class Mixture(Player):
    """It keeps no note of who was drawn, so it can take over any position, and be asked about one in any order.

    It weighs each member by the chance of the seat's earlier moves under that member. By Kuhn's theorem, moves drawn
    from those weights make up the same hands, as often, as drawing one member before the first move.
    """

    def __init__(self, members: Mapping[Player, float], seed: int | None) -> None:
        super().__init__(f"a mixture of {len(members)}", seed)
        members = {member: weight for member, weight in members.items() if weight}
        if not members:
            raise ValueError("a mixture needs a member with a weight above 0")
        for member in members:
            require_policy(member)
        self._members, self._weights = list(members), np.array([*members.values()]) / sum(members.values())
        self.rules = next((member.rules for member in members if member.rules), None)
        self.versions = {name: version for member in members for name, version in member.versions.items()}
        self.batched = all(member.batched for member in members)
        self.thread_safe = all(member.thread_safe for member in members)
        self.states_policy = all(member.states_policy for member in members)

    def fork(self, seed: int | None, forgiven: bool = False) -> Self:
        twin = super().fork(seed, forgiven)
        twin._members = [member.fork(seed, forgiven) for member in self._members]
        return twin

    def check(self, rules: Rules) -> None:
        for member in self._members:
            member.check(rules)

    def needs_perfect_recall(self, rules: Rules) -> bool:
        return rules.draw != "none" or any(member.needs_perfect_recall(rules) for member in self._members)

    def choose(self, games: GameArray, rows: Array) -> Array:
        policy = self.policy(games, rows)
        actions, missing = sample_actions(policy, self._rng), 1 - policy.sum(axis=1)
        wrong = np.flatnonzero(missing > 1e-9)  # a policy leaves out the forgiven wrong moves
        actions[wrong[self._rng.random(len(wrong)) < missing[wrong]]] = NONE
        return actions

    def policy(self, games: GameArray, rows: Array) -> Array:
        table = np.zeros((len(rows), games.rules.num_actions))
        for member, weights in zip(self._members, self._posterior(games, rows).T, strict=True):
            if len(some := np.flatnonzero(weights)):
                table[some] += weights[some, None] * checked_policy(member, games, rows[some])
        return table

    def _posterior(self, games: GameArray, rows: Array) -> Array:
        """(n, members): the chance that each mover is each member, given the choices that it made in this hand."""
        seats, posterior = games.turn[rows], np.tile(self._weights, (len(rows), 1))
        # Any deal that fits will do, since every such deal showed the seat the same.
        replayed = games.seen_by(rows, seats).sample(seats, 0, 1)
        log, lengths = replayed.logged().astype(np.int64), replayed.move_count.copy()
        replayed.rewind()
        for time, actions in enumerate(log.T):
            going = np.flatnonzero(time < lengths)
            chose = going[(replayed.turn[going] == seats[going]) & (replayed.legal_count[going] > 1)]
            joint = posterior[chose]
            for member, chances in zip(self._members, joint.T, strict=True):
                if len(some := np.flatnonzero(chances)):
                    chances[some] *= member.policy(replayed, chose[some])[np.arange(len(some)), actions[chose[some]]]
            explained = joint.any(axis=1)  # a move that no member makes was someone else's, and says nothing
            posterior[chose[explained]] = joint[explained] / joint[explained].sum(axis=1, keepdims=True)
            replayed.step_unchecked(going, actions[going])
        return posterior
