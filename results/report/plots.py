"""A plot as numbers: its ticks and lines, for the page to draw as SVG or Pillow as pixels."""

from typing import Any

import numpy as np

from ...model.arrays import Floats
from ..colours import DISTINCT, round_up

WIDTH, HEIGHT = 380, 150  # of a plot's inside
_MOST_POINTS = 1000
_LINES = (*DISTINCT[:6], "#000000", "#888888", "#7f3c8d")

Line = tuple[Floats, Floats]


def plot(
    title: str, lines: dict[str, Line], below: str = "time (s)", top: float = -np.inf
) -> dict[str, Any]:
    if not lines:
        return {"title": title, "lines": []}
    lines = {
        name: _thinned(x, np.nan_to_num(y, posinf=0, neginf=0)) for name, (x, y) in lines.items()
    }
    xs, ys = (np.concatenate(own) for own in zip(*lines.values(), strict=True))
    across, up = _ticks(xs.min(), xs.max()), _ticks(min(ys.min(), 0), max(ys.max(), top))
    return {
        "title": title,
        "below": below,
        "across": [
            (x, f"{v:g}") for x, v in zip(np.linspace(0, WIDTH, len(across)), across, strict=True)
        ],
        "up": [(y, f"{v:,.7g}") for y, v in zip(np.linspace(HEIGHT, 0, len(up)), up, strict=True)],
        "lines": [
            {
                "name": name,
                "style": "",
                "colour": _LINES[k % len(_LINES)],
                "points": np.column_stack(
                    [
                        np.interp(x, across[[0, -1]], (0, WIDTH)),
                        np.interp(y, up[[0, -1]], (HEIGHT, 0)),
                    ]
                ),
            }
            for k, (name, (x, y)) in enumerate(lines.items())
        ],
    }


def svg_points(points: Floats) -> str:
    return " ".join(f"{x:.5g},{y:.5g}" for x, y in points)


def _ticks(low: float, high: float) -> Floats:
    step = round_up(max(high - low, 1e-6) / 5)
    first = np.floor(low / step + 1e-6)
    return step * np.arange(first, max(np.ceil(high / step - 1e-6), first + 1) + 1) + 0.0


def _thinned(x: Floats, y: Floats) -> Line:
    """Keeping the highest and the lowest point of each stretch."""
    if len(x) <= _MOST_POINTS:
        return x, y
    stretches = np.array_split(np.arange(len(x)), _MOST_POINTS // 2)
    rows = np.unique([own[[y[own].argmin(), y[own].argmax()]] for own in stretches])
    return x[rows], y[rows]
