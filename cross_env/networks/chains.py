"""How much of a hand its own train can still take after a move.

The longest chain is a longest trail in the graph whose nodes are suits and whose edges are the hand's tiles. It takes
in all that can be reached if no more than two suits there have an odd count, and otherwise falls short by about the
dead ends. A few rounds of message passing cannot see that far.
"""

import numpy as np

from cross_env.networks.features import Features, remainder
from cross_env.networks.traced_observation import TracedObservation, batch_first, batch_last
from cross_env.networks.tracing import Traced

_FACTS = ("suits", "tiles", "doubles", "pips", "odd suits", "dead ends")
CHAIN_FEATURES = (
    *(f"chain {fact}" for fact in _FACTS),
    "tiles left out", "pips left out", "in reach", "bridge", "walk on", "walk back",
)  # fmt: skip
_WALK = 8  # tiles


def chain_features(position: TracedObservation, against: Traced) -> Features:
    """Each (trains, S, B), as is `against`, which is 1 for the suit that each train shows. Train 0 is the own."""
    size, trains = position.rules.suits, position.rules.named_ends
    mixed, doubles = position.tiles["own"] * (1 - position.eye), position.doubles["own"]

    def at_train(by_suit: Traced | np.ndarray) -> Traced:
        return (against * by_suit).sum(1, keepdim=True)

    # beyond[train, b, c]: c can be reached from b without passing the train's own suit.
    kept = (1 - against).reshape(trains, 1, size, -1)
    paths = batch_first((mixed + position.eye) * kept * kept.reshape(trains, size, 1, -1), trains, size, size)
    for _ in range(3):
        paths = paths @ paths
    beyond = batch_last(paths, trains, size, size).clamp(0, 1)

    def total_beyond(by_suit: Traced) -> Traced:
        return (beyond * by_suit).sum(2)

    own_end, neighbours = against[:1].sum(0), (against.reshape(trains, size, 1, -1) * mixed).sum(1)
    reach = (own_end + (beyond[:1].sum(0) * neighbours[:1].sum(0)).sum(1)).clamp(0, 1)
    in_reach = at_train(reach)
    # Laying a bridge cuts the hand in two, and the own train goes on in one of the parts.
    bridge = (2 - total_beyond(neighbours.reshape(trains, 1, size, -1))).clamp(0, 1) * (1 - against) * in_reach
    far_side = bridge * (total_beyond(own_end) + (np.arange(trains) == 0)[:, None, None]).clamp(0, 1)
    near_side = bridge - far_side

    degrees = mixed.sum(1)
    now, less_tile = _facts(position, degrees, doubles), _facts(position, degrees - 1, doubles)
    less_double, after = _facts(position, degrees, doubles * 0), {}
    for fact in _FACTS:
        within = (reach * now[fact]).sum(0, keepdim=True) * (1 - far_side)
        within = within + (far_side - near_side) * total_beyond(now[fact])
        change = less_tile[fact] - now[fact]
        mixed_change = (in_reach - far_side) * at_train(change) + (in_reach - near_side) * change
        after[fact] = within + (1 - against) * mixed_change + against * in_reach * (less_double[fact] - now[fact])

    # A soft maximum of the length of the walks that follow each tile, of those that never turn straight back.
    walks, gain = mixed, 2 + 2 * doubles
    for _ in range(_WALK):
        onward = (walks.sum(1) + 1) * gain
        walks = mixed * (onward - walks.permute(1, 0, 2) * gain).clamp(1, 1e6)  # so that sums stay exact
    lengths = (walks + 1).log() / 4
    laid_pips = (at_train(position.pips) + position.pips) / position.rules.max_pip / 3
    return {f"chain {fact}": after[fact] for fact in _FACTS} | {
        "tiles left out": now["tiles"].sum(0, keepdim=True) - after["tiles"] - 1 / 3,
        "pips left out": now["pips"].sum(0, keepdim=True) - after["pips"] - laid_pips,
        "in reach": in_reach + against * 0,
        "bridge": bridge,
        "walk on": (against.reshape(trains, size, 1, -1) * lengths).sum(1),
        "walk back": (against.reshape(trains, 1, size, -1) * lengths).sum(2),
    }


def _facts(position: TracedObservation, degrees: Traced, doubles: Traced) -> Features:
    """Each (S, B), to be summed over the suits that are reached."""
    halves = degrees + 2 * doubles
    return {
        "suits": degrees * 0 + 1 / 3,
        "tiles": halves / 6,
        "doubles": doubles,
        "pips": halves * (position.pips / position.rules.max_pip / 3),
        "odd suits": remainder(degrees, 2) / 2,
        "dead ends": (1 - (degrees - 1) * (degrees - 1)).relu() / 2,
    }
