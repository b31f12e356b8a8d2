"""Showing a game to a person as it is played."""

from typing import Any

from cross_env.render.picture import HEIGHT, WIDTH, draw_scene
from cross_env.render.scene import Scene
from cross_env.render.text import scene_to_text

_DOTS_PER_INCH = 100


class Window:
    """A matplotlib window. Where there is no screen, positions are printed instead."""

    def __init__(self, seconds_per_frame: float) -> None:
        from matplotlib import pyplot

        self._pyplot, self._pause = pyplot, seconds_per_frame
        size = WIDTH / _DOTS_PER_INCH, HEIGHT / _DOTS_PER_INCH
        self._figure: Any = pyplot.figure(figsize=size, dpi=_DOTS_PER_INCH)
        self._axes = self._figure.add_axes((0, 0, 1, 1))

    def show(self, scene: Scene) -> None:
        if not self._figure.canvas.required_interactive_framework:
            print(scene_to_text(scene), end="\n\n")
        elif self._pyplot.fignum_exists(self._figure.number):
            self._axes.clear()
            self._axes.set_axis_off()
            self._axes.imshow(draw_scene(scene).to_image())
            self._figure.show()
            self._figure.canvas.draw_idle()
            self._figure.canvas.start_event_loop(self._pause)

    def close(self) -> None:
        self._pyplot.close(self._figure)
