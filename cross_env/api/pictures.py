"""Saving a picture of a position, or an animation of a whole record."""

from pathlib import Path

from cross_env.game.game import Game, View
from cross_env.game.match import Match
from cross_env.game.records import replay_positions
from cross_env.render.animation import animate
from cross_env.render.picture import draw_scene
from cross_env.render.scene import Scene
from cross_env.util.checks import quote, whole_number
from cross_env.util.files import PathLike
from cross_env.util.outputs import PICTURE, Output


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
    output, suffix = Output(path, PICTURE), Path(path).suffix.lower()
    if suffix not in (".svg", ".png", ".gif"):
        raise ValueError(f"a picture's name ends in .svg, .png or .gif, unlike {quote(str(path))}")
    if suffix != ".gif":
        drawing = draw_scene(_scene(played.game if isinstance(played, Match) else played, seat))
        return output.write(drawing.to_svg() if suffix == ".svg" else drawing.to_png())
    if isinstance(played, View):
        raise ValueError(f"an animation needs the whole game; pass that, with seat={played.seat}")
    hands = ([_scene(position, seat) for position in positions] for positions in replay_positions(played))
    return output.write(animate(hands))


def _scene(position: Game | View, seat: int | None) -> Scene:
    return (position if seat is None or isinstance(position, View) else position.view(seat))._scene()
