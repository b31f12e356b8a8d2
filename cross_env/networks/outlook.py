"""The outlook of a move in All Fives: what the next seat's reply is likely to score, and the mover's tile after that.

A network is slow to learn sums in fives over two more tiles. The last axis of each tensor, N, runs over the moves.
"""

from collections.abc import Callable

import numpy as np

from cross_env.networks.features import end_flag
from cross_env.networks.move_features import count_rate, places
from cross_env.networks.traced_observation import TracedObservation
from cross_env.networks.tracing import Traced

OUTLOOK_FEATURES = ("reply", "follow-up", "can follow up", "follow-up to a quiet reply")
_LEVELS = 8  # of a reply's score, in fives from 0. Higher scores count as the highest
_CROWDING = 1.2  # a hand of a fixed size holds one of some tiles more often than if each came by its own chance


class Outlook:
    """It is dear, so it is worked out for the legal moves alone wherever shapes may vary."""

    def __init__(self, position: TracedObservation) -> None:
        self._position, self._ends, self._size = position, position.rules.named_ends, position.rules.suits
        # Each cell of the grid of moves, as its named end and its open half. The first S places open the hand.
        place, leaving = np.divmod(np.arange(places(position.rules) * self._size), self._size)
        self._cells = np.vstack([np.arange(self._ends)[:, None] == place - self._size, position.pips == leaving])

    def of_cells(self, cells: Traced, positions: Traced) -> Traced:
        """(features, moves)."""
        moves = self._in_each_position(self._cells).index_select(1, cells)
        return _outlook(self._position, moves, lambda tensor, _: tensor.index_select(1, positions))

    def of_grid(self) -> Traced:
        """(features * places, S, B)."""
        named = self._cells[:, self._size**2 :]
        count = named.shape[1]

        def for_each(tensor: Traced, length: int) -> Traced:
            return (tensor.reshape(length, 1, -1) * np.ones((count, 1))).reshape(length, -1)

        found = _outlook(self._position, self._in_each_position(named), for_each)
        to_grid = np.eye(self._cells.shape[1], count, -(self._size**2))
        grid = to_grid @ found.reshape(len(OUTLOOK_FEATURES), count, -1)
        return grid.reshape(len(OUTLOOK_FEATURES) * (self._size + self._ends), self._size, -1)

    def _in_each_position(self, cells: np.ndarray) -> Traced:
        return (cells[:, :, None] + self._position["opened"] * 0).reshape(len(cells), -1)


def _outlook(position: TracedObservation, moves: Traced, for_each: Callable[[Traced, int], Traced]) -> Traced:
    """(features, N), for `moves` (E + S, N). `for_each` takes (length, B) to (length, N).

    The spinner's tips that these tiles would open are left out.
    """
    count, size, pips = position.rules.named_ends, position.rules.suits, position.pips
    end, leaving = moves[:count].reshape(count, 1, -1), moves[count : count + size]
    ends = for_each(position["end_suits"], count * size).reshape(count, size, -1)
    counted_halves = (1 + end_flag(position, "crosswise")) * (1 - end_flag(position, "bare"))
    halves = for_each(counted_halves, count).reshape(count, 1, -1)
    by_pair = (position.tiles[role].reshape(size**2, -1) for role in ("own", "next"))
    own, held = (for_each(tiles, size**2).reshape(size, size, -1) for tiles in by_pair)

    against = (ends * end).sum(0)
    laid = against.reshape(size, 1, -1) * leaving
    own = (own - laid - laid.permute(1, 0, 2)).relu()
    ends, halves = ends + end * (leaving - ends), halves + end * (1 + (against * leaving).sum(0) - halves)
    values = (ends * pips).sum(1, keepdim=True) * halves

    # A tile on each end, by the half that it leaves open, is (E, S, N).
    replies, mine = ((ends.reshape(count, size, 1, -1) * tiles).sum(1) for tiles in (held, own))
    rest, changes = values.sum(0, keepdim=True) - values, pips * (1 + ends) - values
    after = rest + values + changes
    on_other_ends = mine * (1 - np.eye(count))[:, None, :, None, None]
    elsewhere = _score(position, after.reshape(count, size, 1, 1, -1) + changes) * on_other_ends
    on_the_reply = _score(position, rest.reshape(count, 1, 1, -1) + pips * (1 + position.eye)) * own
    follow_up = position.graph.cat([elsewhere.reshape(count, size, count * size, -1), on_the_reply], 2).amax(2)

    # The next seat takes its highest score. Among replies that score alike, each is as likely as its tile.
    levels = np.arange(_LEVELS)[:, None, None]
    gap = (_score(position, after) / 5).clamp(0, _LEVELS - 1).reshape(count * size, -1) - levels
    by_level = (1 - gap * gap).relu() * replies.reshape(count * size, -1)
    tiles, follow_up = by_level.sum(1), follow_up.reshape(count * size, -1)
    none_higher, none_as_high = ((-_CROWDING * np.tri(_LEVELS, k=k).T @ tiles).exp() for k in (-1, 0))
    chances = none_higher - none_as_high * (levels[:, 0] > 0)
    points, able = ((by_level * part).sum(1) / (tiles + 1e-3) for part in (follow_up / 10, follow_up.clamp(0, 1)))
    expected = ((chances * part).sum(0, keepdim=True) for part in (levels[:, 0] / 2, points, able))
    return position.graph.cat([*expected, points[:1]])


def _score(position: TracedObservation, count: Traced) -> Traced:
    return count * count_rate(position.rules, count)
