"""Where the tiles of any game lie on the table. Every picture, and the browser, draws this."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from cross_env.render.arms import best_joint, grow
from cross_env.render.geometry import CORNER, OFF_TIP, PAST_DOUBLE, STRAIGHT, Pose
from cross_env.render.scene import Placement, Scene, Tile

_STATION_WIDTH = 8
_TRACK_GAP = 0.7
_MARGIN = 1.5


class LaidTile(NamedTuple):
    halves: Tile
    pose: Pose
    parent: int | None  # the tile that it matches; the trains start from the hub's station instead
    adrift: bool = False  # there was no room beside its parent, so a thread joins them


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, points: Iterable[complex], margin: float = 0.0) -> "Box":
        xs, ys = zip(*((point.real, point.imag) for point in points), strict=True)
        return cls(min(xs) - margin, min(ys) - margin, max(xs) + margin, max(ys) + margin)

    @property
    def corners(self) -> tuple[complex, complex]:
        return complex(self.left, self.top), complex(self.right, self.bottom)

    @property
    def size(self) -> complex:
        return complex(self.right - self.left, self.bottom - self.top)

    @property
    def centre(self) -> complex:
        return sum(self.corners) / 2


class Layout(NamedTuple):
    tiles: list[LaidTile]  # in the order of play
    ends: list[complex]  # for each end, the middle of the square where the next tile would touch
    station: Box | None = None
    platforms: tuple[complex, ...] = ()  # for each train, the place of its badge on the station

    @property
    def bounds(self) -> Box:
        points = [corner for tile in self.tiles for corner in tile.pose.corners]
        points += [end + corner for end in self.ends for corner in (1 + 1j, -1 - 1j)]
        return Box.around([0, *points, *(self.station.corners if self.station else ())], _MARGIN)


def lay_out(scene: Scene) -> Layout:
    if not scene.placements:
        return Layout([], [])
    return _lay_trains(scene) if scene.rules.trains else _lay_arms(scene)


def _halves(placement: Placement) -> Tile:
    return placement.against, placement.leaving


def _lay_arms(scene: Scene) -> Layout:
    arms = grow(scene.rules, scene.placements)
    tiles = [
        LaidTile(_halves(placement), pose, arms.parent(tile) if tile else None, arms.is_adrift(tile))
        for tile, (placement, pose) in enumerate(zip(scene.placements, arms.poses, strict=True))
    ]
    ends = [
        arms.poses[socket.tile].then(best_joint(scene.rules, arms, end, False), False).halves[0]
        for end, socket in enumerate(arms.ends[: len(scene.ends)])
    ]
    return Layout(tiles, ends)


def _lay_trains(scene: Scene) -> Layout:
    """Up to nine trains cannot all touch one tile, so they leave a station that holds the hub, each on its track."""
    length = 5.4 * math.sqrt(scene.rules.tiles)
    tiles: dict[int, LaidTile] = {}
    ends, platforms, track = [], [], 0.0
    for end in range(len(scene.ends)):
        train = [tile for tile, placement in enumerate(scene.placements) if placement.end == end]
        doubles = [scene.placements[tile].against == scene.placements[tile].leaving for tile in train]
        *poses, following = _wind([*doubles, False], complex(0, track), length)
        for tile, parent, pose in zip(train, [None, *train], poses, strict=False):
            tiles[tile] = LaidTile(_halves(scene.placements[tile]), pose, parent)
        ends.append(following.halves[0])
        platforms.append(complex(-1.7, track))
        track = max(pose.centre.imag for pose in (*poses, following)) + 4 + _TRACK_GAP
    station = Box(-_STATION_WIDTH, -2, 0, platforms[-1].imag + 2)
    tiles[0] = LaidTile(_halves(scene.placements[0]), Pose(station.centre - 1.5, 1, True), None)
    return Layout([tiles[tile] for tile in sorted(tiles)], ends, station, tuple(platforms))


def _wind(doubles: list[bool], start: complex, length: float) -> list[Pose]:
    """A train that runs to and fro, a row lower each time."""
    poses, rightward = [Pose(start + 2, 1, False)], True
    for double in doubles[1:]:
        last = poses[-1]
        descending = last.heading.imag > 0.5
        at_buffers = last.centre.real > length - 4 if rightward else last.centre.real < 12
        if double or not (descending or at_buffers):
            joint = PAST_DOUBLE if last.double else STRAIGHT
        else:
            joint = OFF_TIP if last.double else CORNER
            joint = joint if rightward else joint.mirrored()
            rightward ^= descending
        poses.append(last.then(joint, double))
    return poses
