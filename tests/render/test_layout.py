"""Tiles lie as they would on a table. The geometry here is matplotlib's, not the layout's own."""

from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.path import Path
from play_support import random_positions
from support import EXTREME_GAMES, VARIANTS, label

from cross_env.render.layout import lay_out
from cross_env.render.scene import Placement

HAIR = 0.01
LARGE_SETS = [{"variant": variant, "max_pip": 12, "players": 4, "hand_size": 20} for variant in VARIANTS]


def outline(centre, axis, length, grown):
    """A rectangle with points all along its sides, and in its middle."""
    corners = [complex(x * (length + grown), y * (1 + grown)) for x, y in ((1, 1), (-1, 1), (-1, -1), (1, -1), (1, 1))]
    points = centre + axis * np.concatenate([*(np.linspace(*side, 9) for side in pairwise(corners)), [0]])
    return np.column_stack([points.real, points.imag])


def intersect(one, other):
    return Path(one[:-1]).contains_points(other).any() or Path(other[:-1]).contains_points(one).any()


def meet(one, other, grown):
    near = abs(one.pose.centre - other.pose.centre) < 4.6
    return near and intersect(*(outline(tile.pose.centre, tile.pose.axis, 2, grown) for tile in (one, other)))


def open_halves(tile, is_first):
    halves = list(zip(tile.halves, tile.pose.halves, strict=True))
    return halves if is_first or tile.halves[0] == tile.halves[1] else halves[1:]


def check_layout(scene):
    layout = lay_out(scene)
    tiles = layout.tiles
    assert [tile.halves for tile in tiles] == [(laid.against, laid.leaving) for laid in scene.placements]
    assert len(layout.ends) == len(scene.ends)
    for (first, one), (_, other) in combinations(enumerate(tiles), 2):
        assert not meet(one, other, -HAIR)
        if other.parent not in (first, one.parent) and not scene.rules.trains:
            assert not meet(one, other, HAIR), "tiles that do not match must not touch"
    left, top, right, bottom = layout.bounds
    for tile in tiles:
        corners = outline(tile.pose.centre, tile.pose.axis, 2, 0)
        assert all(left < x < right and top < y < bottom for x, y in corners)
    for tile in tiles[1:]:
        if tile.parent is None:
            assert tile.halves[0] == tiles[0].halves[0]
            assert tile.pose.halves[0].real - 1 == layout.station.right
        elif not tile.adrift:
            check_joint(tiles[tile.parent], tile, tile.parent == 0)
    return layout


def check_joint(parent, tile, parent_is_first):
    double = tile.halves[0] == tile.halves[1]
    near = (
        outline(tile.pose.centre, tile.pose.axis, 2, HAIR)
        if double
        else outline(tile.pose.halves[0], tile.pose.axis, 1, HAIR)
    )
    assert any(
        number == tile.halves[0] and intersect(outline(centre, parent.pose.axis, 1, HAIR), near)
        for number, centre in open_halves(parent, parent_is_first)
    )
    if double:
        assert (tile.pose.axis / tile.pose.heading).real == pytest.approx(0), "a double lies across its arm"


@pytest.mark.slow
@pytest.mark.parametrize("options", [*({"variant": name} for name in VARIANTS), *LARGE_SETS], ids=label)
@settings(max_examples=8)
@given(seed=st.integers(0, 2**32))
def test_no_tiles_overlap_and_neighbours_match(options, seed):
    positions = random_positions(seed, **options)
    for position in (positions[len(positions) // 2], positions[-1]):
        layout = check_layout(position._scene())
        assert not any(tile.adrift for tile in layout.tiles)


@pytest.mark.parametrize("options", EXTREME_GAMES, ids=label)
def test_extreme_rules_are_laid_out(options):
    check_layout(random_positions(1, **options)[-1]._scene())


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_end_shows_the_number_of_the_tile_beside_it(variant):
    for position in random_positions(2, variant=variant)[::3]:
        scene = position._scene()
        layout = lay_out(scene)
        for number, (end, point) in enumerate(zip(scene.ends, layout.ends, strict=True)):
            if scene.rules.trains and all(laid.end != number for laid in scene.placements):
                assert point.real - 1 == layout.station.right
            else:
                halves = [half for index, tile in enumerate(layout.tiles) for half in open_halves(tile, index == 0)]
                assert any(suit == end.suit and abs(centre - point) < 2.8 for suit, centre in halves)


def test_a_cross_has_four_arms_and_long_ones_turn():
    tiles = lay_out(random_positions(3, variant="sebastopol")[-1]._scene()).tiles
    assert {tile.pose.heading for tile in tiles[1:5]} == {1, -1, 1j, -1j}
    line = lay_out(random_positions(3, variant="draw", max_pip=12, hand_size=40)[-1]._scene())
    assert len(line.tiles) > 60
    assert line.bounds.size.real < len(line.tiles) * 4 / 2.5


def test_tiles_stay_where_they_were_laid():
    layouts = [lay_out(position._scene()).tiles for position in random_positions(4, variant="cross")]
    assert all(tiles == layouts[-1][: len(tiles)] for tiles in layouts)


def test_a_tree_of_feet_too_dense_for_any_table_is_drawn_with_threads(monkeypatch):
    monkeypatch.setattr("cross_env.render.arms._NUDGES", 20)  # giving up sooner keeps the test quick
    scene = random_positions(0, variant="chicken_foot", max_pip=18)[0]._scene()
    # Every toe gets a foot at once, the densest tree there can be.
    placements, ends = [Placement(0, 1, 1, None), *(Placement(0, 1, 2, end) for end in range(4))], 4
    for end in [*range(4), *range(12), *range(3)]:
        placements += [Placement(0, 2, 2, end), *(Placement(0, 2, 3, toe) for toe in (end, ends, ends + 1))]
        ends += 2
    tiles = lay_out(replace(scene, placements=tuple(placements))).tiles
    assert any(tile.adrift for tile in tiles)
    assert not any(meet(one, other, -HAIR) for one, other in combinations(tiles, 2))
