"""A Mexican Train player that plans its train, as practised people do. It is a yardstick for `expert`."""

from functools import cache

from cross_env import View

Tile = tuple[int, int]


def _tile(name: str) -> Tile:
    one, other = map(int, name.split("-"))
    return max(one, other), min(one, other)


def _left_out(hand: frozenset[Tile], end: int) -> tuple[int, int]:
    """The tiles, and then the pips, that the longest chain from `end` leaves in the hand."""

    @cache
    def longest(rest: frozenset[Tile], end: int) -> tuple[int, int]:
        fitting = [(end, end)] if (end, end) in rest else [tile for tile in rest if end in tile]
        onward = ((longest(rest - {tile}, sum(tile) - end), sum(tile)) for tile in fitting)
        return max(((length + 1, weight + pips) for (length, weight), pips in onward), default=(0, 0))

    length, weight = longest(hand, end)
    return len(hand) - length, sum(map(sum, hand)) - weight


class Planner:
    """Makes the move that leaves the fewest tiles outside the longest chain from its own train."""

    name = "planner"

    def act(self, view: View) -> str:
        hand, moves = frozenset(map(_tile, view.hand)), view.legal_moves()

        def after(move: str) -> tuple[int, int]:
            tile, train = move.split("@")
            end = int(tile.split("-")[1]) if train == str(view.seat) else view.ends[view.seat]
            return _left_out(hand - {_tile(tile)}, end)

        return min(moves, key=after) if len(moves) > 1 else moves[0]
