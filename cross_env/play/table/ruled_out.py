"""Help for a person at the table, worked out from their view alone."""

from itertools import groupby
from typing import NamedTuple

from cross_env.game.game import View


class RuledOut(NamedTuple):
    """So many tiles of a hand show none of `suits`, and are none of the `doubles`."""

    tiles: int
    suits: tuple[int, ...]
    doubles: tuple[int, ...]


def ruled_out(view: View, seat: int) -> list[RuledOut]:
    """What a seat's draws and passes prove about its hand, oldest tiles first."""
    suits = range(view.rules.suits)
    lacks_suit, lacks_double = view._games.voids(0, seat)
    slots = [
        (
            tuple(suit for suit in suits if slot < lacks_suit[suit]),
            tuple(suit for suit in suits if lacks_suit[suit] <= slot < lacks_double[suit]),
        )
        for slot in range(view.hand_sizes[seat])
    ]
    return [RuledOut(len(list(alike)), *facts) for facts, alike in groupby(slots) if any(facts)]
