"""Plots and the debris plan, as numbers that the page's template draws as SVG."""

from typing import Any

import numpy as np
import shapely
from PIL import Image

from ...model.arrays import Floats
from ...model.events import Tilt, gravity_direction
from ..colours import DISTINCT, RISING, round_up, to_rgb
from ..debris import Pile
from ..energy import HELD, LOST
from ..measures import zone_outline
from ..run import Run
from .pictures import data_uri

WIDTH, HEIGHT = 380, 150  # of a plot's inside
_MOST_POINTS = 1000
_LINES = (*DISTINCT[:6], "#000000", "#888888", "#7f3c8d")


def plots(run: Run, courses: dict[str, Floats]) -> list[dict[str, Any]]:
    """One that the engine cannot know has a title and no lines."""
    history, times, bullet = run.result.history, run.result.times_s, run.result.history is None
    inferred = ", inferred from motion" * bullet
    found: dict[str, dict[str, Floats]] = {
        "Largest displacement (m)": {"": courses["displacement"]},
        f"Broken joints{inferred}": {"": courses["broken"]},
        f"Base shear (kN){inferred}": {"": courses["base_shear"] / 1e3},
        "Contacts": {} if bullet else {k: history[f"{k}_contacts"] for k in ("active", "sliding")},
        "Energy (kJ)": {}
        if bullet
        else {k: history[f"{k}_j"] / 1e3 for k in ("input", *HELD, *LOST)},
    }
    if any(isinstance(event, Tilt) for event in run.scenario.event):
        down = np.array([gravity_direction(run.scenario.event, time) for time in times])
        found["Ground motion: the tilt's sideways pull (g)"] = {"X": down[:, 0], "Y": down[:, 1]}
    return [_plot(title, times, lines) for title, lines in found.items()]


def _ticks(low: float, high: float) -> Floats:
    step = round_up(max(high - low, 1e-6) / 5)
    first = np.floor(low / step + 1e-6)
    return step * np.arange(first, max(np.ceil(high / step - 1e-6), first + 1) + 1) + 0.0


def _plot(title: str, times: Floats, lines: dict[str, Floats]) -> dict[str, Any]:
    if not lines:
        return {"title": title, "lines": []}
    values, every = (
        np.nan_to_num(list(lines.values()), posinf=0, neginf=0),
        len(times) // _MOST_POINTS + 1,
    )
    across, up = _ticks(times[0], times[-1]), _ticks(min(values.min(), 0), values.max())
    xs, ys = (
        np.interp(times, across[[0, -1]], (0, WIDTH)),
        np.interp(values, up[[0, -1]], (HEIGHT, 0)),
    )
    return {
        "title": title,
        "across": [
            (x, f"{v:g}") for x, v in zip(np.linspace(0, WIDTH, len(across)), across, strict=True)
        ],
        "up": [(y, f"{v:,.7g}") for y, v in zip(np.linspace(HEIGHT, 0, len(up)), up, strict=True)],
        "lines": [
            {"name": name, "colour": colour, "points": _points(np.c_[xs, own][::every])}
            for name, colour, own in zip(lines, _LINES, ys, strict=False)
        ],
    }


def _points(points: Floats) -> str:
    return " ".join(f"{x:.5g},{y:.5g}" for x, y in points)


def plan(run: Run, pile: Pile, cavities: list[dict[str, Any]]) -> dict[str, Any]:
    """From above, in metres, with Y negated as SVG wants it."""
    heights = (pile.heights - run.ground_level).clip(0)
    step = round_up(np.nan_to_num(heights).max() / len(RISING) or 1)
    bands = (np.nan_to_num(heights) / step - 1e-6).astype(int).clip(0, len(RISING) - 1)
    pixels = np.dstack([to_rgb(RISING)[bands], np.isfinite(heights)]).transpose(1, 0, 2)[::-1]
    low, size = pile.corner[:2], pile.cell * np.array(heights.shape)
    building = shapely.multipoints(run.subject.structure.vertices[:, :2]).convex_hull
    zones = [(zone.name, zone_outline(run, zone)) for zone in run.scenario.zone]
    x0, y0, x1, y1 = shapely.total_bounds(
        [shapely.box(*low, *(low + size)), *(z for _, z in zones)]
    )
    unit = max(x1 - x0, y1 - y0) / 50

    def outline(shape: Any) -> str:
        return _points(shapely.get_coordinates(shape) * (1, -1))

    return {
        "box": (x0 - unit, -y1 - unit, x1 - x0 + 2 * unit, y1 - y0 + 5 * unit),
        "unit": unit,
        "bar": (x0, -y0 + 3 * unit, round_up(8 * unit)),
        "image": data_uri(Image.fromarray((255 * pixels).astype(np.uint8))),
        "place": (low[0], -low[1] - size[1], *size),
        "building": outline(building),
        "zones": [(name, outline(own), own.centroid.x, -own.centroid.y) for name, own in zones],
        "cavities": [(own["centre_m"] - run.result.origin_m)[:2] * (1, -1) for own in cavities],
        "legend": [
            (colour, f"{k * step:g} to {(k + 1) * step:g}") for k, colour in enumerate(RISING)
        ],
    }
