"""The few shapes that pictures are made of, and how they become SVG or pixels."""

import cmath
import io
import math
from functools import lru_cache
from html import escape
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from PIL.Image import Image

_SMOOTHING = 3  # Pillow draws jagged edges, so it draws this much larger and shrinks
_ARCS = [[cmath.rect(1, (quarter + step / 6) * math.pi / 2) for step in range(7)] for quarter in range(4)]

Region = tuple[int, int, int, int]  # left, top, right and bottom, in pixels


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

    def to_png(self) -> bytes:
        content = io.BytesIO()
        self.to_image().save(content, "PNG")
        return content.getvalue()

    def to_image(self, region: Region | None = None) -> "Image":
        from PIL import Image, ImageDraw

        left, top, right, bottom = region or (0, 0, self.width, self.height)

        def pixel(point: complex) -> tuple[int, int]:
            x, y = round(point.real * _SMOOTHING), round(point.imag * _SMOOTHING)
            return x - left * _SMOOTHING, y - top * _SMOOTHING

        image = Image.new("RGB", ((right - left) * _SMOOTHING, (bottom - top) * _SMOOTHING), self.background)
        pen = ImageDraw.Draw(image)
        for shape in self.shapes:
            if isinstance(shape, Slab):
                pen.polygon([pixel(point) for point in _outline(shape)], shape.fill)
            elif isinstance(shape, Disc):
                pen.ellipse([pixel(point) for point in _outline(shape)], shape.fill)
            else:
                anchor = {"start": "lm", "middle": "mm", "end": "rm"}[shape.anchor]
                pen.text(pixel(shape.point), shape.text, shape.fill, _font(round(shape.size * _SMOOTHING)), anchor)
        return image.reduce(_SMOOTHING)

    def region_unlike(self, other: "Drawing | None") -> Region:
        """Where the two differ, and at least one pixel."""
        if other is None:
            return 0, 0, self.width, self.height
        points = [point for shape in set(self.shapes) ^ set(other.shapes) for point in _outline(shape)] or [0]
        xs, ys = [int(point.real) for point in points], [int(point.imag) for point in points]
        return max(min(xs) - 1, 0), max(min(ys) - 1, 0), min(max(xs) + 2, self.width), min(max(ys) + 2, self.height)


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


def _outline(shape: Shape) -> list[complex]:
    """A slab's edge, or two corners of a box that holds any other shape."""
    if not isinstance(shape, Slab):
        reach = shape.radius * (1 + 1j) if isinstance(shape, Disc) else shape.size * (len(shape.text) + 1j)
        return [shape[0] - reach, shape[0] + reach]
    inner = shape.size / 2 - shape.radius * (1 + 1j)
    pivots = (inner, -inner.conjugate(), -inner, inner.conjugate())
    return [
        shape.centre + shape.axis * (pivot + shape.radius * outward)
        for pivot, arc in zip(pivots, _ARCS, strict=True)
        for outward in arc
    ]


@lru_cache(maxsize=64)
def _font(size: int) -> Any:
    from PIL import ImageFont

    return ImageFont.load_default(max(size, 1))
