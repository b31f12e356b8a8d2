"""Help for a person at the table, worked out from their view alone."""

from itertools import groupby
from typing import NamedTuple

from cross_env.api.loading import expert_or, resolve_player
from cross_env.evaluation.chances import MoveChance, move_chances
from cross_env.game.game import View
from cross_env.play.limits import HINT_DEALS, HINT_WORK, MIN_HINT_DEALS


class Hint(NamedTuple):
    chances: list[MoveChance]
    method: str


class RuledOut(NamedTuple):
    """So many tiles of a hand show none of `suits`, and are none of the `doubles`."""

    tiles: int
    suits: tuple[int, ...]
    doubles: tuple[int, ...]


def hint(view: View) -> Hint:
    """The same position always gets the same hint."""
    adviser = resolve_player(expert_or("heuristic", view.rules), view.rules)
    work = max(len(view.legal_moves()), 1) * (sum(view.hand_sizes) + view.boneyard_size)
    deals = min(max(HINT_WORK[adviser.name] // work, MIN_HINT_DEALS), HINT_DEALS)
    method = f"Each move was played out on {deals:,} possible deals, with {adviser.name} in every seat."
    return Hint(move_chances(view, adviser, deals, seed=0), method)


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
