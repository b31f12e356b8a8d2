"""The count of All Fives, term by term, which the engine keeps only as points."""

from collections.abc import Sequence
from typing import NamedTuple

from cross_env.render.scene import Placement


class Count(NamedTuple):
    halves: dict[int, tuple[int, ...]]  # those that count at each end; a spinner's bare tips are left out

    @property
    def total(self) -> int:
        return sum(map(sum, self.halves.values()))

    @property
    def working(self) -> str:
        """`3 + (2 + 2)`, where a double lies across an end."""
        ends = [halves for _, halves in sorted(self.halves.items())]
        return " + ".join(str(halves[0]) if len(halves) == 1 else "({} + {})".format(*halves) for halves in ends)


def count_ends(placements: Sequence[Placement]) -> Count:
    """After these tiles, of which there is at least one."""
    first, *rest = placements
    # Alone on the table, a double is both ends at once.
    width = 2 if rest and first.against == first.leaving else 1
    halves = {0: (first.against,) * width, 1: (first.leaving,) * width}
    for _, against, leaving, end in rest:
        assert end is not None
        halves[end] = (leaving, leaving) if against == leaving else (leaving,)
    return Count(halves)
