"""A traced batch of observations, unpacked by seat and suit.

The batch is the last axis of every tensor, since runtimes are slow on short inner axes. S is the number of suits.
"""

from collections.abc import Callable, Mapping
from math import prod
from typing import Any

import numpy as np

from cross_env.networks.tracing import Traced
from cross_env.rules.encodings import Encoding
from cross_env.rules.notation import tile_number
from cross_env.rules.variants import Rules

# The other seats, as the network knows them whatever their number. `rivals` is a mean over the opponents, in which
# those near to going out weigh most.
OTHERS = ("next", "previous", "rivals", "partner")


class TracedObservation:
    """`believe` gives the chances in the other hands, where they are to be other than those `counted`."""

    def __init__(
        self, observation: Traced, encoding: Encoding, believe: Callable[["TracedObservation"], Traced] | None = None
    ) -> None:
        self.graph, self.rules, self.slices = observation.graph, encoding.rules, encoding.slices
        self.columns, rules, size = observation.permute(1, 0), encoding.rules, encoding.rules.suits
        self.pips = np.arange(size, dtype=np.float32)[:, None]  # (S, 1)
        self.eye = np.eye(size, dtype=np.float32)[:, :, None]  # (S, S, 1)
        self.opponents = [place for place in range(rules.players) if place % rules.sides]
        self.sizes = self["hand_sizes"] * rules.hand_size  # (players, B)
        urgency = 1 / ((self.sizes * self.sizes)[self.opponents] + 1)
        self._urgency = urgency / urgency.sum(0, keepdim=True)

        hand = self["hand"]
        self.unseen = 1 - hand - self["table"]
        self.pairs = np.array([[tile_number(one, other) for other in range(size)] for one in range(size)])
        self.counted = other_hands(self.columns, rules, self.slices, self.sizes, self.unseen)
        self.belief = believe(self) if believe else self.counted  # (players - 1, tiles, B)
        self.held = self.graph.cat([hand.reshape(1, rules.tiles, -1), self.belief])
        tiles = {**self.by_role(self.held, rules.tiles), "unseen": self.unseen * (7 / size)}
        # By role: the chance of holding each tile, (S, S, B); of each double, and the tiles of each suit, (S, B).
        self.tiles = {role: held[self.pairs] for role, held in tiles.items()}
        self.doubles = {role: held[self.pairs.diagonal()] for role, held in tiles.items()}
        self.counts = {role: matrix.sum(1) for role, matrix in self.tiles.items()}
        # (players, S, B): the chance that each seat holds no tile of a suit.
        self.voids = (1.001 - self.held).log().permute(1, 0, 2)[self.pairs].sum(1).exp().permute(1, 0, 2)

    def __contains__(self, field: str) -> bool:
        return field in self.slices

    def __getitem__(self, field: str) -> Traced:
        """(length, B)."""
        return self.columns[self.slices[field]]

    def by_role(self, by_seat: Traced, width: int = 1) -> dict[str, Traced]:
        """(width, B) for the observer (`own`) and each of `OTHERS` that this table has, from a field by seat."""
        players = self.rules.players
        by_seat, places = by_seat.reshape(players, width, -1), {"own": 0, "next": 1}
        places |= {"previous": players - 1} if players > 2 else {}
        places |= {"partner": 2} if self.rules.teams else {}
        roles = {role: by_seat[place : place + 1].reshape(width, -1) for role, place in places.items()}
        if players > 2:
            roles["rivals"] = (by_seat[self.opponents] * self._urgency.reshape(len(self.opponents), 1, -1)).sum(0)
        return roles


def other_hands(columns: Any, rules: Rules, slices: Mapping[str, slice], sizes: Any, unseen: Any) -> Any:
    """(players - 1, tiles, B): the chance of each tile in each other hand, as well as the encoding tells.

    It takes traced or torch tensors: the observations (size, B), the hands' sizes (players, B) and unseen (tiles, B).
    """
    others = rules.players - 1
    for field in ("other_hands", "held"):
        if field in slices:
            return columns[slices[field]].reshape(others, rules.tiles, -1)
    share = sizes[1 : others + 1] / unseen.sum(0, keepdim=True).clamp(1, 1000)
    return (share.reshape(others, 1, -1) * unseen).clamp(0, 1)


def batch_first(tensor: Traced, *shape: int) -> Traced:
    """(B, *shape), from (*shape, B). Runtimes are far quicker at a transposition in two dimensions."""
    return tensor.reshape(prod(shape), -1).permute(1, 0).reshape(-1, *shape)


def batch_last(tensor: Traced, *shape: int) -> Traced:
    return tensor.reshape(-1, prod(shape)).permute(1, 0).reshape(*shape, -1)
