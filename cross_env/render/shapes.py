"""The few shapes that pictures are made of, and how they become SVG or pixels."""

import cmath
import math
from functools import lru_cache
from html import escape
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from PIL.Image import Image

_SMOOTHING = 3  # Pillow draws jagged edges, so it draws this much larger and shrinks


class Slab(NamedTuple):
    """A rectangle with round corners, whose width lies along `axis`."""

    centre: complex
    size: complex
    radius: float
    fill: str
    axis: complex = 1


class Disc(NamedTuple):
    centre: complex
    radius: float
    fill: str


class Label(NamedTuple):
    point: complex
    text: str
    size: float
    fill: str
    anchor: str = "middle"  # or start, end


Shape = Slab | Disc | Label


class Drawing(NamedTuple):
    width: int
    height: int
    background: str
    shapes: list[Shape]

    def to_svg(self) -> str:
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{self.width}" height="{self.height}" '
            f'viewBox="0 0 {self.width} {self.height}" font-family="Helvetica, Arial, sans-serif">'
            f'<rect width="100%" height="100%" fill="{self.background}"/>{"".join(map(_element, self.shapes))}</svg>'
        )

    def to_image(self) -> "Image":
        from PIL import Image, ImageDraw

        image = Image.new("RGB", (self.width * _SMOOTHING, self.height * _SMOOTHING), self.background)
        pen = ImageDraw.Draw(image)
        for shape in self.shapes:
            if isinstance(shape, Slab):
                pen.polygon([_pixel(point) for point in _outline(shape)], shape.fill)
            elif isinstance(shape, Disc):
                reach = shape.radius * (1 + 1j)
                pen.ellipse([_pixel(shape.centre - reach), _pixel(shape.centre + reach)], shape.fill)
            else:
                anchor = {"start": "lm", "middle": "mm", "end": "rm"}[shape.anchor]
                pen.text(_pixel(shape.point), shape.text, shape.fill, _font(round(shape.size * _SMOOTHING)), anchor)
        return image.reduce(_SMOOTHING)


def _element(shape: Shape) -> str:
    x, y = f"{shape[0].real:.1f}", f"{shape[0].imag:.1f}"
    if isinstance(shape, Disc):
        return f'<circle cx="{x}" cy="{y}" r="{shape.radius:.2f}" fill="{shape.fill}"/>'
    if isinstance(shape, Label):
        return (
            f'<text x="{x}" y="{y}" dy=".35em" font-size="{shape.size:.1f}" text-anchor="{shape.anchor}" '
            f'fill="{shape.fill}">{escape(shape.text)}</text>'
        )
    width, height = shape.size.real, shape.size.imag
    return (
        f'<rect x="{-width / 2:.1f}" y="{-height / 2:.1f}" width="{width:.1f}" height="{height:.1f}" '
        f'rx="{shape.radius:.1f}" fill="{shape.fill}" '
        f'transform="translate({x} {y}) rotate({math.degrees(cmath.phase(shape.axis)):.1f})"/>'
    )


def _outline(slab: Slab) -> list[complex]:
    inner = slab.size / 2 - slab.radius * (1 + 1j)
    pivots = (inner, -inner.conjugate(), -inner, inner.conjugate())
    return [
        slab.centre + slab.axis * (pivot + cmath.rect(slab.radius, (quarter + step / 6) * math.pi / 2))
        for quarter, pivot in enumerate(pivots)
        for step in range(7)
    ]


def _pixel(point: complex) -> tuple[int, int]:
    return round(point.real * _SMOOTHING), round(point.imag * _SMOOTHING)


@lru_cache(maxsize=64)
def _font(size: int) -> Any:
    from PIL import ImageFont

    return ImageFont.load_default(max(size, 1))
