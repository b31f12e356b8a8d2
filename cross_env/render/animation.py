"""Hands as a GIF, in which each tile glides from its owner to the table."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from PIL import GifImagePlugin, Image

from cross_env.render.layout import Box, lay_out
from cross_env.render.picture import HEIGHT, WIDTH, draw_scene
from cross_env.render.scene import Scene
from cross_env.render.shapes import Drawing

_GLIDE = (0.3, 0.55, 0.75, 0.89, 0.97)  # of the way, slowing down
_GLIDE_MS, _MOVE_MS, _RESULT_MS = 40, 600, 3000
_UNCHANGED = 255  # the palette's transparent entry


def animate(hands: Iterable[Sequence[Scene]]) -> bytes:
    """Written frame by frame, and only where the picture changes, since a match can have thousands of frames."""
    parts = GifImagePlugin.getheader(Image.new("L", (WIDTH, HEIGHT)), info={"loop": 0})[0]
    for scenes in hands:
        palette, previous = _palette(scenes), None
        shown = np.full((HEIGHT, WIDTH), _UNCHANGED, np.uint8)
        for drawing, duration in _frames(scenes):
            left, top, right, bottom = region = drawing.region_unlike(previous)
            patch = drawing.to_image(region).quantize(palette=palette, dither=Image.Dither.NONE)
            pixels = np.array(patch)
            patch.frombytes(np.where(pixels == shown[top:bottom, left:right], _UNCHANGED, pixels).tobytes())
            shown[top:bottom, left:right], previous = pixels, drawing
            patch.putpalette(bytes(palette.getpalette() or ()).ljust(3 * 256))
            parts += GifImagePlugin.getdata(
                patch, (left, top), duration=duration, disposal=1, transparency=_UNCHANGED, include_color_table=True
            )
    return b"".join([*parts, b";"])


def _palette(scenes: Sequence[Scene]) -> Image.Image:
    """One for a whole hand, or the felt would change its shade from patch to patch."""
    samples = [np.array(draw_scene(scenes[index]).to_image()) for index in (0, len(scenes) // 2, -1)]
    return Image.fromarray(np.vstack(samples)).quantize(_UNCHANGED, Image.Quantize.MAXCOVERAGE)


def _frames(scenes: Sequence[Scene]) -> Iterator[tuple[Drawing, int]]:
    bounds = Box.around(corner for scene in scenes for corner in lay_out(scene).bounds.corners)
    for before, scene in zip([scenes[0], *scenes], scenes, strict=False):
        if len(scene.placements) > len(before.placements):
            yield from ((draw_scene(scene, bounds, arrived), _GLIDE_MS) for arrived in _GLIDE)
        yield draw_scene(scene, bounds), _RESULT_MS if scene is scenes[-1] else _MOVE_MS
