"""Tiles as rectangles on a plane.

Points and directions are complex numbers, with y pointing down. A tile is 4 long and 2 wide.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np

from cross_env.util.arrays import Array

_TOUCHING = 1e-6  # rectangles that overlap by less only touch
_CLEARANCE = 0.4  # between tiles that do not belong together


class Pose(NamedTuple):
    """Where a tile lies. `heading` is the way its arm is growing, which a double lies across."""

    centre: complex
    heading: complex
    double: bool

    @property
    def axis(self) -> complex:
        """From the middle of the tile to the middle of its second half."""
        return self.heading * (1j if self.double else 1)

    @property
    def halves(self) -> tuple[complex, complex]:
        return self.centre - self.axis, self.centre + self.axis

    @property
    def corners(self) -> list[complex]:
        return [self.centre + self.axis * corner for corner in (2 + 1j, -2 + 1j, -2 - 1j, 2 - 1j)]

    def then(self, joint: "Joint", double: bool) -> "Pose":
        """The next tile, laid against this one."""
        heading = self.heading * joint.turn
        return Pose(self.centre + self.heading * joint.point + heading * (1 if double else 2), heading, double)


class Joint(NamedTuple):
    """A place where the next tile can touch this one, as if this one lay at 0 heading right."""

    point: complex
    turn: complex
    awkwardness: float = 0.0

    def mirrored(self) -> "Joint":
        return Joint(self.point.conjugate(), self.turn.conjugate(), self.awkwardness)

    def reversed(self) -> "Joint":
        return Joint(-self.point, -self.turn, self.awkwardness)


# Those that turn, turn right.
STRAIGHT = Joint(2, 1)
CORNER = Joint(1 + 1j, 1j, 1.0)
PAST_DOUBLE = Joint(1, 1)
OFF_TIP = Joint(2j, 1j, 2.0)


def bend(degrees: float, awkwardness: float) -> Joint:
    """Hinged on the corner of a tile."""
    turn = cmath.rect(1, math.radians(degrees))
    return Joint(2 + 1j - 1j * turn, turn, awkwardness)


def toe(degrees: float, awkwardness: float) -> Joint:
    """Resting on the corner of a double."""
    return Joint(1 + 2j, cmath.rect(1, math.radians(degrees)), awkwardness)


def overlaps(poses: list[Pose], parents: Array) -> tuple[Array, Array]:
    """The pairs (n, 2) of tiles that overlap, or touch where they should not, and how deeply each pair does."""
    centres, axes = np.array([(pose.centre, pose.axis) for pose in poses], complex).T
    first, second = np.nonzero(np.triu(abs(centres[:, None] - centres) < abs(4 + 2j) + _CLEARANCE, 1))
    between, one, other = centres[second] - centres[first], axes[first], axes[second]
    # Two rectangles are apart if their shadows are, along a side of either.
    cosine, sine = abs((one / other).real), abs((one / other).imag)
    along = np.maximum(abs((between / one).real), abs((between / other).real))
    across = np.maximum(abs((between / one).imag), abs((between / other).imag))
    depths = np.minimum(2 + 2 * cosine + sine - along, 1 + 2 * sine + cosine - across)
    depths += _CLEARANCE * ((parents[second] != first) & (parents[second] != parents[first]))
    found = depths > _TOUCHING
    return np.stack([first[found], second[found]], axis=1), depths[found]
