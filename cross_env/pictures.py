"""Saving a picture of a position, or an animation of a whole record."""

import io
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from cross_env.checks import quote, whole_number
from cross_env.files import PathLike, write_atomically
from cross_env.game import Game, View
from cross_env.match import Match
from cross_env.records import replay_positions
from cross_env.render.layout import Box, lay_out
from cross_env.render.picture import draw_scene
from cross_env.scene import Scene

_MOVE_MS, _RESULT_MS = 700, 3000
_GIF_COLOURS = 128


def save_picture(played: Game | Match | View, path: PathLike, *, seat: int | None = None) -> Path:
    """Draw the present position to a `.svg` or `.png` file, or animate every move so far in a `.gif`.

    Args:
        seat: show only what this seat could see. A view's picture never shows more than that.
    """
    if not isinstance(played, Game | Match | View):
        raise ValueError(f"a picture is of a Game, Match or View, not {quote(played)}; load_record reads a record")
    if seat is not None:
        seat = whole_number("seat", seat, 0, played.rules.players - 1)
    if isinstance(played, View) and seat not in (None, played.seat):
        raise ValueError(f"this is the view of seat {played.seat}, so it cannot show what seat {seat} sees")
    suffix, content = Path(path).suffix.lower(), io.BytesIO()
    if suffix == ".gif":
        if isinstance(played, View):
            raise ValueError(f"an animation needs the whole game; pass that, with seat={played.seat}")
        frames = _frames(played, seat)
        next(frames).save(content, "GIF", save_all=True, append_images=frames, loop=0)
    elif suffix in (".svg", ".png"):
        drawing = draw_scene(_scene(played.game if isinstance(played, Match) else played, seat))
        if suffix == ".svg":
            return write_atomically(path, drawing.to_svg())
        drawing.to_image().save(content, "PNG")
    else:
        raise ValueError(f"a picture's name ends in .svg, .png or .gif, unlike {quote(str(path))}")
    return write_atomically(path, content.getvalue())


def _scene(position: Game | View, seat: int | None) -> Scene:
    return (position if seat is None or isinstance(position, View) else position.view(seat))._scene()


def _frames(played: Game | Match, seat: int | None) -> Iterator[Image.Image]:
    for positions in replay_positions(played):
        scenes = [_scene(position, seat) for position in positions]
        bounds = Box.around(corner for scene in scenes for corner in lay_out(scene).bounds.corners)
        for scene in scenes:
            frame = draw_scene(scene, bounds).to_image().quantize(_GIF_COLOURS, Image.Quantize.MAXCOVERAGE)
            frame.info["duration"] = _RESULT_MS if scene is scenes[-1] else _MOVE_MS
            yield frame
