"""Growing a line, a cross or a tree of feet, one tile at a time.

Each tile takes the joint with most room ahead, so tiles stay where they are as the hand goes on. Only when a
tile cannot fit are earlier joints turned, as players would nudge an arm aside.
"""

import math
import random
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cross_env.render.geometry import CORNER, OFF_TIP, PAST_DOUBLE, STRAIGHT, Joint, Pose, bend, overlaps, toe
from cross_env.render.scene import Placement
from cross_env.rules.variants import Rules
from cross_env.util.arrays import Array


def _both_ways(*joints: Joint) -> tuple[Joint, ...]:
    # Right turns are a shade easier, so that the arms of a cross wheel the same way and miss each other.
    return (*joints, *(joint.mirrored()._replace(awkwardness=joint.awkwardness + 0.6) for joint in joints))


_AFTER_TILE = (STRAIGHT, *_both_ways(CORNER))
_AFTER_TILE_AMONG_FEET = (*_AFTER_TILE, *_both_ways(bend(22.5, 0.8), bend(45, 1.5)))
_AFTER_DOUBLE = (PAST_DOUBLE, *_both_ways(OFF_TIP))
_TOES = (toe(45, 0), toe(22.5, 4), toe(67.5, 3), OFF_TIP._replace(awkwardness=5))

# Ways that an arm might go on from the middle of its last half, as the middles of the next halves.
_ROUTES = np.array([[2, 4, 6, 8], [2j, 4j, 6j, 8j], [2, 4, 4 + 2j, 4 + 4j], [2j, 4j, 2 + 4j, 4 + 4j]])
_ROUTES = np.concatenate([_ROUTES, _ROUTES[1:].conj()])
_ELBOW_ROOM = 3.9
_NUDGES = 600


class Socket(NamedTuple):
    """An end: the tile that it belongs to, and the joints that the next tile may use."""

    tile: int
    joints: tuple[Joint, ...]


class Link(NamedTuple):
    socket: Socket
    joint: Joint


class Arms(NamedTuple):
    poses: tuple[Pose, ...]
    links: tuple[Link, ...]  # of every tile but the first
    ends: tuple[Socket, ...]
    forks: int  # doubles that have sprouted two more ends

    def parent(self, tile: int) -> int:
        return self.links[tile - 1].socket.tile

    def is_adrift(self, tile: int) -> bool:
        return tile > 0 and self.links[tile - 1].joint not in self.links[tile - 1].socket.joints


@lru_cache(maxsize=2048)
def grow(rules: Rules, placements: tuple[Placement, ...]) -> Arms:
    latest = placements[-1]
    double = latest.against == latest.leaving
    if latest.end is None:
        return _first_tile(rules, double)
    arms = grow(rules, placements[:-1])
    socket = arms.ends[latest.end]
    links = (*arms.links, Link(socket, best_joint(rules, arms, latest.end, double)))
    poses, links = _make_room([*arms.poses, arms.poses[socket.tile].then(links[-1].joint, double)], links)

    forks = double and arms.forks < (1 if rules.spinner else rules.owing_doubles)
    onward, *sides = (Socket(len(arms.poses), joints) for joints in _exits(rules, double, forks))
    ends = (*arms.ends[: latest.end], onward, *arms.ends[latest.end + 1 :], *sides)
    return Arms(tuple(poses), links, ends, arms.forks + forks)


def _has_feet(rules: Rules) -> bool:
    return rules.owing_doubles > 1


def _exits(rules: Rules, double: bool, forks: bool, first: bool = False) -> list[tuple[Joint, ...]]:
    """The joints of each end that a tile leaves open: straight on and, where it forks, to the left and right."""
    if not double:
        return [_AFTER_TILE_AMONG_FEET if _has_feet(rules) else _AFTER_TILE]
    if not forks:
        return [_AFTER_DOUBLE]
    right = _TOES if _has_feet(rules) and not first else (OFF_TIP,)
    return [(PAST_DOUBLE,), tuple(joint.mirrored() for joint in right), right]


def _first_tile(rules: Rules, double: bool) -> Arms:
    forks = double and bool(rules.hub_sides or rules.spinner)
    two_feet = rules.hub_sides == 6  # back to back
    exits = _exits(rules, double, forks, first=not two_feet)
    backward = [tuple(joint.reversed() for joint in joints) for joints in (exits if two_feet else exits[:1])]
    ends = tuple(Socket(0, joints) for joints in (*backward, *exits))
    return Arms((Pose(0, 1, double),), (), ends, int(forks and rules.spinner))


def best_joint(rules: Rules, arms: Arms, end: int, double: bool) -> Joint:
    socket = arms.ends[end]
    if len(socket.joints) == 1:
        return socket.joints[0]
    options = [arms.poses[socket.tile].then(joint, double) for joint in socket.joints]
    halves = np.array([pose.halves for pose in options])
    routes = np.array([pose.centre + pose.heading * (_ROUTES + (not double)) for pose in options])
    others = [half for tile, pose in enumerate(arms.poses) if tile != socket.tile for half in pose.halves]
    for other in arms.ends:
        if other.tile != socket.tile:
            others.append(arms.poses[other.tile].then(other.joints[0], False).centre)
    obstacles, edge = np.array(others, complex), _table_edge(rules, arms)
    awkwardness = np.array([joint.awkwardness for joint in socket.joints])
    if double:  # beside a tile, it would seem to touch both halves
        awkwardness += [25 * (abs(joint.point) < 1.5) for joint in socket.joints]
    here = _discomfort(halves, obstacles, edge).sum(axis=1)
    ahead = _discomfort(routes, obstacles, edge).sum(axis=2).min(axis=1)
    return socket.joints[int(np.argmin(np.round(awkwardness + here + 0.5 * ahead, 6)))]


def _table_edge(rules: Rules, arms: Arms) -> complex:
    """The corner of the space that arms try to keep within: wide like a screen, and larger for a larger set."""
    scale = math.sqrt(rules.tiles) * (1 if rules.hub_sides and not _has_feet(rules) else 0.85)
    centres = np.array([pose.centre for pose in arms.poses], complex)
    return complex(max(3.6 * scale, abs(centres.real).max()), max(1.9 * scale, abs(centres.imag).max()))


def _discomfort(points: Array, obstacles: Array, edge: complex) -> Array:
    crowding = (np.maximum(_ELBOW_ROOM - abs(points[..., None] - obstacles), 0) ** 2).sum(axis=-1)
    outside = np.maximum(abs(points.real) - edge.real, 0) + np.maximum(abs(points.imag) - edge.imag, 0)
    return 2 * crowding + outside


def _make_room(poses: list[Pose], links: tuple[Link, ...]) -> tuple[list[Pose], tuple[Link, ...]]:
    """Turn joints between overlapping tiles until none overlap, now and then accepting a turn for the worse."""
    chance = random.Random(len(poses))
    trial, trial_links = poses, links
    parents = np.array([-1, *(link.socket.tile for link in links)])
    pairs, depths = overlaps(trial, parents)
    for _ in range(_NUDGES):
        if not len(pairs):
            return trial, trial_links
        one, other = (_lineage(links, tile) for tile in chance.choice(pairs.tolist()))
        choices = [
            (index, joint)
            for index in sorted(one ^ other)
            for joint in links[index].socket.joints
            if joint != trial_links[index].joint
        ]
        if not choices:
            break
        [(index, joint)] = chance.choices(choices, [1 / (1 + joint.awkwardness) for _, joint in choices])
        new_links = (*trial_links[:index], Link(links[index].socket, joint), *trial_links[index + 1 :])
        moved = _follow(trial, new_links, index)
        new_pairs, new_depths = overlaps(moved, parents)
        if new_depths.sum() < depths.sum() + chance.expovariate(0.4):
            trial, trial_links, pairs, depths = moved, new_links, new_pairs, new_depths
    return _set_adrift(poses, links, parents)


def _lineage(links: tuple[Link, ...], tile: int) -> set[int]:
    """The links that lead from the first tile to this one."""
    found = set()
    while tile:
        found.add(tile - 1)
        tile = links[tile - 1].socket.tile
    return found


def _follow(poses: list[Pose], links: tuple[Link, ...], changed: int) -> list[Pose]:
    """The poses after one link has changed."""
    moved, beyond = list(poses), {changed + 1}
    for tile, (socket, joint) in enumerate(links[changed:], start=changed + 1):
        if tile in beyond or socket.tile in beyond:
            beyond.add(tile)
            moved[tile] = moved[socket.tile].then(joint, poses[tile].double)
    return moved


def _set_adrift(poses: list[Pose], links: tuple[Link, ...], parents: Array) -> tuple[list[Pose], tuple[Link, ...]]:
    """Some trees of feet fit on no table. Then the last tile slides on to the first free place."""
    while len(overlaps(poses, parents)[0]):
        socket, joint = links[-1]
        links = (*links[:-1], Link(socket, joint._replace(point=joint.point + joint.turn)))
        poses = _follow(poses, links, len(links) - 1)
    return poses, links
