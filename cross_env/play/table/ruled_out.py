"""Help for a person at the table, worked out from their view alone."""

from typing import NamedTuple

from cross_env.game.game import View


class RuledOut(NamedTuple):
    """So many `tiles` of a hand show none of `suits`, and are none of the `doubles`."""

    tiles: int
    suits: tuple[int, ...]
    doubles: tuple[int, ...]
    holders: str  # the words that come before those


def ruled_out(view: View, seat: int) -> list[RuledOut]:
    """What a seat's draws and passes prove about its hand, widest first. Each fact is about tiles of the last."""
    suits, size = range(view.rules.suits), view.hand_sizes[seat]
    lacks_suit, lacks_double = view._games.voids(0, seat)
    facts: list[RuledOut] = []
    for tiles in range(size, 0, -1):
        lacking = tuple(suit for suit in suits if min(lacks_suit[suit], size) == tiles)
        doubles = tuple(suit for suit in suits if lacks_suit[suit] < tiles == min(lacks_double[suit], size))
        if lacking or doubles:
            some = f"{tiles} of its {size} tiles {'has' if tiles == 1 else 'have'} no"
            facts.append(RuledOut(tiles, lacking, doubles, "Holds no" if tiles == size else some))
    return facts
