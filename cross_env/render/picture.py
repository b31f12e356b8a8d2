"""A position as a picture: the table in the middle, the viewer's hand below it and the others above."""

import math
from collections.abc import Iterator

from cross_env.render import style
from cross_env.render.layout import Box, Layout, lay_out
from cross_env.render.scene import Scene, Tile
from cross_env.render.shapes import Disc, Drawing, Label, Shape, Slab
from cross_env.render.words import heading, outcome, seat_names, standing

WIDTH, HEIGHT = 880, 640

_RACK_HEIGHT = 78
_GAP = 14
_RIM = 6
_CAPTION_HEIGHT = 24
_LARGEST_SCALE = 17.0  # pixels to a unit of the layout


class _Camera:
    """Shows `bounds` of the layout in `room` of the picture."""

    def __init__(self, bounds: Box, room: Box) -> None:
        self.scale = min(room.size.real / bounds.size.real, room.size.imag / bounds.size.imag, _LARGEST_SCALE)
        self._origin = room.centre - self.scale * bounds.centre

    def at(self, point: complex) -> complex:
        return self._origin + self.scale * point


def draw_scene(scene: Scene, bounds: Box | None = None, arrived: float = 1.0) -> Drawing:
    """For animations: `bounds` is the part of the table to show, and `arrived` how far the last tile has come."""
    racks = _racks(scene)
    top = max(rack.bottom for rack in racks[1:]) + _CAPTION_HEIGHT
    layout = lay_out(scene)
    camera = _Camera(bounds or layout.bounds, Box(_GAP, top, WIDTH - _GAP, racks[0].top))
    size = complex(WIDTH, HEIGHT)
    shapes: list[Shape] = [Slab(size / 2, size - 2 * _RIM * (1 + 1j), 16, style.FELT)]
    rack_of = {((scene.viewer or 0) + place) % len(racks): rack for place, rack in enumerate(racks)}
    for seat, rack in rack_of.items():
        shapes += _rack(scene, seat, rack)
    shapes += _markings(scene, layout, camera, arrived)
    for tile, placement in zip(layout.tiles, scene.placements, strict=True):
        centre, axis = camera.at(tile.pose.centre), tile.pose.axis
        if tile is layout.tiles[-1] and placement.seat is not None:
            centre += (rack_of[placement.seat].centre - centre) * (1 - arrived)
            axis *= (1j / axis) ** (1 - arrived)
            halo = camera.scale * (4.25 + 2.25j)
            shapes.append(
                Slab(centre + 0.06j * camera.scale, halo, camera.scale / 2, style.SEAT_COLOURS[placement.seat], axis)
            )
        shapes += _tile(scene, tile.halves, centre, axis, camera.scale)
    line = 1j * (top - _CAPTION_HEIGHT / 2 + 4)
    status = outcome(scene, seat_names(scene)) if scene.over else f"Boneyard {scene.boneyard}"
    shapes.append(Label(_GAP + 10 + line, heading(scene), 14, style.CHALK, "start"))
    shapes.append(Label(WIDTH - _GAP - 10 + line, status, 14, style.GOLD if scene.over else style.CHALK, "end"))
    return Drawing(WIDTH, HEIGHT, style.WOOD, shapes)


def _racks(scene: Scene) -> list[Box]:
    """A place for each hand, the viewer's first."""
    others = scene.rules.players - 1
    columns = others if others <= 4 else math.ceil(others / 2)
    width, height = (WIDTH - _GAP) / columns, _RACK_HEIGHT * (1 if others <= 4 else 0.8)
    racks = [Box(_GAP, HEIGHT - _GAP - _RACK_HEIGHT, WIDTH - _GAP, HEIGHT - _GAP)]
    for row, column in (divmod(place, columns) for place in range(others)):
        top = _GAP + row * (height + _GAP / 2)
        racks.append(Box(_GAP + column * width, top, (column + 1) * width, top + height))
    return racks


def _rack(scene: Scene, seat: int, rack: Box) -> Iterator[Shape]:
    colour = style.SEAT_COLOURS[seat]
    if seat in scene.winners or (seat == scene.turn and not scene.over):
        yield Slab(rack.centre, rack.size + 3 + 3j, 11.5, colour)
    yield Slab(rack.centre, rack.size, 10, style.FELT_DARK)
    yield Label(complex(rack.left + 10, rack.top + 14), seat_names(scene)[seat], 14, colour, "start")
    yield Label(complex(rack.right - 10, rack.top + 14), standing(scene, seat), 13, style.CHALK, "end")

    beside_labels = rack.size.real > WIDTH / 2
    side, above = (110, 8) if beside_labels else (_GAP, 26)
    room = Box(rack.left + side, rack.top + above, rack.right - side, rack.bottom - 8)
    count = scene.hand_sizes[seat]
    scale, rows = max(
        (min(room.size.real / (2.3 * math.ceil(max(count, 1) / rows)), room.size.imag / (4.3 * rows)), rows)
        for rows in range(1, 6)
    )
    columns = math.ceil(count / rows)
    for place, tile in enumerate(scene.hands[seat] or [None] * count):
        row, column = divmod(place, columns)
        offset = complex(2.3 * (column - (columns - 1) / 2), 4.3 * (row - (rows - 1) / 2))
        yield from _tile(scene, tile, room.centre + scale * offset, 1j, scale)


def _markings(scene: Scene, layout: Layout, camera: _Camera, arrived: float) -> Iterator[Shape]:
    """All that is on the felt but the tiles."""
    scale, at = camera.scale, camera.at
    if layout.station:
        yield Slab(at(layout.station.centre), scale * layout.station.size, scale, style.FELT_DARK)
    for train, platform in enumerate(layout.platforms):
        mexican = train == scene.rules.players
        if scene.ends[train].marked:
            yield Disc(at(platform), 1.5 * scale, style.CHALK)
            yield Disc(at(platform), 1.3 * scale, style.FELT_DARK)
        yield Disc(at(platform), 1.1 * scale, style.CHALK if mexican else style.SEAT_COLOURS[train])
        yield Label(at(platform), "M" if mexican else str(train), 1.4 * scale, style.INK)
    for end, point in zip(scene.ends, layout.ends, strict=True):
        if not scene.over and (arrived == 1 or abs(point - layout.tiles[-1].pose.centre) > 3.5):
            yield Disc(at(point), 0.72 * scale, style.FELT_DARK)
            yield Label(at(point), str(end.suit), 0.95 * scale, style.GOLD if end.owed or end.locked else style.FAINT)
    for tile in layout.tiles:
        if tile.adrift and tile.parent is not None:
            thread = layout.tiles[tile.parent].pose.centre - tile.pose.centre
            size = scale * complex(abs(thread), 0.2)
            yield Slab(at(tile.pose.centre + thread / 2), size, 0, style.GOLD, thread / abs(thread))


def _tile(scene: Scene, halves: Tile | None, centre: complex, axis: complex, scale: float) -> Iterator[Shape]:
    """Face down if `halves` is None."""
    size, radius = scale * (3.9 + 1.9j), 0.3 * scale
    if halves is None:
        yield Slab(centre, size, radius, style.BACK_EDGE, axis)
        yield Slab(centre, size - 0.2 * scale * (1 + 1j), 0.7 * radius, style.BACK, axis)
        yield Slab(centre, 0.6 * scale * (1 + 1j), 0, style.BACK_EDGE, (1 + 1j) / abs(1 + 1j))
        return
    yield Slab(centre + 0.12j * scale, size, radius, style.IVORY_EDGE, axis)
    yield Slab(centre, size, radius, style.IVORY, axis)
    yield Slab(centre, scale * (0.08 + 1.5j), 0, style.DIVIDER, axis)
    for side, number in zip((-1, 1), halves, strict=True):
        pips, pip_radius = style.PIPS[number]
        for pip in pips:
            yield Disc(centre + scale * axis * (side + pip), scale * pip_radius, style.pip_colours(scene.rules)[number])
