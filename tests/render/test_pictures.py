"""Pictures and text, read back as a viewer would read them."""

import cmath
import math
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from pettingzoo.test import render_test
from PIL import Image, ImageSequence
from play_support import random_positions, tile_of
from support import HOUSE_GAMES, VARIANTS, label

import cross_env
from cross_env.game.records import replay_positions
from cross_env.render.style import IVORY

SVG = "{http://www.w3.org/2000/svg}"


def face_up_tiles(svg):
    """Each tile, found by counting the pips on its halves. None may cross the picture's edge."""
    picture = ElementTree.fromstring(svg)
    width, height = float(picture.get("width")), float(picture.get("height"))
    pips = np.array([complex(float(pip.get("cx")), float(pip.get("cy"))) for pip in picture.iter(f"{SVG}circle")])
    tiles = []
    for slab in picture.iterfind(f"{SVG}rect[@fill='{IVORY}']"):
        x, y, degrees = map(float, re.findall(r"-?[\d.]+", slab.get("transform")))
        axis, reach = cmath.rect(1, math.radians(degrees)), complex(-float(slab.get("x")), -float(slab.get("y")))
        for corner in (reach, -reach, reach.conjugate(), -reach.conjugate()):
            assert 0 < x + (axis * corner).real < width and 0 < y + (axis * corner).imag < height
        local = (pips - complex(x, y)) / axis
        along = local[(abs(local.real) < reach.real) & (abs(local.imag) < reach.imag)].real
        tiles.append(tuple(sorted([int((along < 0).sum()), int((along > 0).sum())], reverse=True)))
    return sorted(tiles)


def tiles_in_text(text):
    return sorted(tile_of(f"{one}-{other}") for one, other in re.findall(r"\[(\d+)\|(\d+)\]", text))


def visible_tiles(game, seats):
    suits = range(game.rules.suits)
    hidden = [*game.boneyard, *(tile for seat, hand in enumerate(game.hands) if seat not in seats for tile in hand)]
    return sorted({(high, low) for high in suits for low in range(high + 1)} - set(map(tile_of, hidden)))


@pytest.mark.parametrize("options", [*({"variant": name} for name in VARIANTS), *HOUSE_GAMES[::3]], ids=label)
def test_a_seat_sees_the_table_and_its_own_hand_and_a_game_shows_all(options):
    *playing, end = random_positions(0, **options)
    everyone = range(end.players)
    for game in (playing[0], playing[len(playing) // 2]):
        for shown, seats in ((game, everyone), (game.view(1), [1])):
            assert face_up_tiles(shown._repr_svg_()) == visible_tiles(game, seats)
            assert tiles_in_text(str(shown)) == visible_tiles(game, seats)
    assert face_up_tiles(end.view(0)._repr_svg_()) == tiles_in_text(str(end.view(0))) == visible_tiles(end, everyone)


def test_every_number_up_to_eighteen_has_that_many_pips():
    game = cross_env.Game("block", players=2, max_pip=18, hand_size=95, seed=0)
    assert face_up_tiles(game._repr_svg_()) == visible_tiles(game, [0, 1])


def test_a_seats_picture_does_not_depend_on_hidden_tiles(tmp_path):
    view = random_positions(1, variant="chicken_foot")[20].view(2)
    pictures = {
        seat: {cross_env.save_picture(view.sample(seed), tmp_path / "a.png", seat=seat).read_bytes() for seed in (0, 1)}
        for seat in (2, None)
    }
    assert (len(pictures[2]), len(pictures[None])) == (1, 2)


def test_pettingzoo_render_test(monkeypatch, capsys):
    monkeypatch.setenv("MPLBACKEND", "agg")
    render_test(cross_env.env)
    assert "Cross, boneyard" in capsys.readouterr().out, "with no screen, a person gets the text"


def test_rgb_array_is_the_saved_picture_and_keeps_its_size(tmp_path):
    env = cross_env.env("mexican_train", render_mode="rgb_array")
    env.reset(seed=0)
    first = env.render()
    for _ in range(30):
        env.step(int(env.last()[0]["action_mask"].argmax()))
    later = env.render()
    assert later.shape == first.shape and (later != first).any()
    assert np.array_equal(later, Image.open(cross_env.save_picture(env.game, tmp_path / "now.PNG")))


def test_an_animation_has_a_frame_for_each_position_of_a_record(tmp_path):
    match = cross_env.Match("block", seed=0, max_pip=3, hand_size=2, target=10)
    while not match.over:
        match.play(match.legal_moves()[0])
    assert len(match.games) > 1
    record = cross_env.load_record(match.save(tmp_path / "match.json"))
    positions = [position for hand in replay_positions(record) for position in hand]
    with Image.open(cross_env.save_picture(record, tmp_path / "match.gif", seat=0)) as animation:
        assert animation.info["loop"] == 0
        stills = [
            np.array(frame.convert("RGB"))
            for frame in ImageSequence.Iterator(animation)
            if frame.info["duration"] > 100
        ]
    assert len(stills) == len(positions)
    # The racks at the top and bottom do not depend on how much of the table is in view.
    for still, position in zip(stills, positions, strict=True):
        picture = np.array(Image.open(cross_env.save_picture(position, tmp_path / "one.png", seat=0)), int)
        assert abs(picture - still)[np.r_[:90, -90:0]].max() < 32


@pytest.mark.parametrize(
    ("what", "name", "seat", "cause"),
    [
        (lambda game: game, "a.jpg", None, "ends in .svg, .png or .gif"),
        (lambda game: game, "a.svg", 2, "seat must be at most 1"),
        (lambda game: game.view(0), "a.svg", 1, "the view of seat 0"),
        (lambda game: game.view(0), "a.gif", None, "needs the whole game"),
        (lambda game: game.record(), "a.gif", None, "load_record"),
    ],
)
def test_a_wrong_request_for_a_picture_is_refused(tmp_path, what, name, seat, cause):
    with pytest.raises(ValueError, match=cause):
        cross_env.save_picture(what(cross_env.Game(seed=0)), tmp_path / name, seat=seat)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("options", HOUSE_GAMES, ids=label)
def test_the_explanation_of_a_score_adds_up(options):
    for seed in range(4):
        game = random_positions(seed, **options)[-1]
        text = " ".join(str(game).split()).replace("'s team score", " score")
        assert ("Nobody can lay" in text) == game.blocked
        if game.rules.scoring == "penalty":
            assert "count against" in text
        elif found := re.search(r"holds? (\d+) pips?.* Seat (\d) scores? (\d+) in play \+ (\d+) = (\d+) point", text):
            pips, seat, in_play, bonus, points = map(int, found.groups())
            assert bonus + in_play == points == game.points[seat]
            assert 0 <= pips - bonus < 5 if game.rules.bonus == "down" else abs(bonus - pips) <= 2
        elif found := re.search(
            r"holds? (\d+) pips?[.,].*? Seat (\d) scores? (?:\1 ([-+] \d+) = )?(-?\d+) point", text
        ):
            assert int(found[1]) + int((found[3] or "0").replace(" ", "")) == int(found[4])
        elif not re.search(r"1 point for the hand|That is worth 1|a block scores nothing", text):
            assert "pips level" in text
        if game.rules.scoring == "difference":  # every point is given a reason
            awards = re.findall(r"Seat (\d) scores? (?:\d+ [-+] \d+ = )?(-?\d+) (?:point|for)", text)
            for side in range(game.rules.sides):
                assert (
                    sum(int(points) for seat, points in awards if int(seat) % game.rules.sides == side)
                    == game.points[side]
                )
