"""Plots as a picture."""

from typing import Any

from PIL import Image, ImageDraw, ImageFont

from .plots import HEIGHT, WIDTH

_CELL, _MARGIN, _ZOOM = (WIDTH + 70, HEIGHT + 75), (52, 30), 4  # halved at the end


def draw_plots(plots: list[dict[str, Any]], columns: int, letters: int = 11) -> Image.Image:
    rows = -(-len(plots) // columns)
    image = Image.new("RGB", (_ZOOM * _CELL[0] * columns, _ZOOM * _CELL[1] * rows), "white")
    for k, own in enumerate(plots):
        corner = _CELL[0] * (k % columns) + _MARGIN[0], _CELL[1] * (k // columns) + _MARGIN[1]
        _draw(ImageDraw.Draw(image), own, corner, letters)
    return image.reduce(2)


def _draw(
    pen: ImageDraw.ImageDraw, own: dict[str, Any], corner: tuple[int, int], size: int
) -> None:
    font = ImageFont.load_default(_ZOOM * size)

    def at(x: float, y: float) -> tuple[float, float]:
        return _ZOOM * (corner[0] + x), _ZOOM * (corner[1] + y)

    pen.text(at(0, -10), own["title"].replace("²", "2"), "black", font, "ls")  # the font has no ²
    for y, label in own["up"]:
        pen.line([at(0, y), at(WIDTH, y)], "#ddddee", _ZOOM)
        pen.text(at(-5, y), label, "#444444", font, "rm")
    for x, label in own["across"]:
        pen.text(at(x, HEIGHT + 6), label, "#444444", font, "mt")
    pen.text(at(WIDTH, HEIGHT + 38), own["below"], "#444444", font, "rs")
    left = 0.0
    for line in own["lines"]:
        pen.line([at(x, y) for x, y in line["points"]], line["colour"], _ZOOM * size // 10)
        pen.text(at(left, HEIGHT + 38), name := line["name"][:12], line["colour"], font, "ls")
        left += font.getlength(name) / _ZOOM + size
