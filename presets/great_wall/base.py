"""The base: facing stones, the rubble behind them, the core, end walls and buttresses."""

from itertools import pairwise

import numpy as np
import shapely

from ...geometry.cells import fill_box
from ...geometry.slip_lines import lattice_spacing
from ...model.arrays import Floats
from ...model.errors import InputError
from ...model.structure import Mesh
from ..earthwork import soil_prisms
from ..laying import Blocks, check_count, courses, divide, rectangle
from .parameters import STONE, WYTHES, Parameters

END_WALL = 0.3  # m thick
_RUBBLE_LAYER = 0.35  # m
# Between rigid end walls, a course of rigid stones would arch and carry any load.
_PLAY = 0.02  # m at each end
_THINNEST = 0.03  # m of packing behind a bulging stone


def lay_base(blocks: Blocks, wall: Parameters) -> None:
    random = np.random.default_rng(wall.seed)
    for rear in (False, True):
        blocks.frame = wall.frame(rear=rear)
        _facing(blocks, wall, random, rear=rear)
    blocks.frame = wall.frame()
    low = np.array([0, STONE[1], 0])
    high = np.array([wall.length_m, wall.width_m - STONE[1], wall.settled_top])
    check_count((high - low).prod() / wall.rubble_m**3)
    cells = fill_box(low, high, wall.rubble_m, random) if wall.fill == "blocks" else _soil(wall)
    for cell in cells:
        y = cell.vertices[:, 1].mean()
        blocks.add("rubble" if min(y - low[1], high[1] - y) < _RUBBLE_LAYER else "core", cell)
    section = rectangle((0, wall.width_m), (0, wall.base_m))
    for there, start in ((wall.left_end, -END_WALL), (wall.right_end, wall.length_m)):
        if there:
            blocks.seen_in_section("end", section, (start, start + END_WALL))
    _buttresses(blocks, wall)


def _layers(wall: Parameters) -> tuple[float, float, float, float]:
    """The Y of the faces of the front rubble, the core and the rear rubble."""
    front, rear = STONE[1], wall.width_m - STONE[1]
    return front, front + _RUBBLE_LAYER, rear - _RUBBLE_LAYER, rear


def _soil(wall: Parameters) -> list[Mesh]:
    """The rubble always slips toward the facings. So does the core, unless a slope lets it out."""
    front, first, last, rear = _layers(wall)
    if wall.slope_degrees and not wall.left_end:
        core = _soil_along(wall, first, last)
    else:
        # The steep lines meet the footing at this pitch, of which the core is to be a multiple.
        pitch = lattice_spacing(wall.rubble_m) / 3**0.5
        fitted = wall.rubble_m * np.diff(divide(first, last, pitch))[0] / pitch
        core = _soil_across(wall, first, last, fitted)
    return [
        *_soil_across(wall, front, first, wall.rubble_m),
        *core,
        *_soil_across(wall, rear, last, wall.rubble_m),
    ]


def _soil_across(wall: Parameters, toe: float, back: float, size: float) -> list[Mesh]:
    """A layer whose slip lines start at its toe."""
    places = divide(0, wall.length_m, wall.rubble_m)
    return soil_prisms(shapely.box(toe, 0, back, wall.settled_top), size, (toe, 0), places, 0)


def _soil_along(wall: Parameters, first: float, last: float) -> list[Mesh]:
    """A layer that can slip out of the wall's open lower end. It is cut as it will lie."""
    side = rectangle((0, wall.length_m), (0, wall.settled_top))
    side[:, 1] += wall.gradient * side[:, 0]
    places, level = divide(first, last, wall.rubble_m), np.eye(3)
    level[0, 2] = -wall.gradient
    pieces = soil_prisms(shapely.Polygon(side), wall.rubble_m, (0, 0), places, 1)
    return [piece._replace(vertices=piece.vertices @ level) for piece in pieces]


def _facing(blocks: Blocks, wall: Parameters, random: np.random.Generator, *, rear: bool) -> None:
    depth, lean = STONE[1], np.tan(wall.leans[rear])
    for row, (bottom, top) in courses(0, wall.base_m, STONE[2]):
        joints = divide(_PLAY, wall.length_m - _PLAY, STONE[0], row)
        joints[1:-1] += random.uniform(-0.12, 0.12, len(joints) - 2)
        for span in pairwise(joints):
            middle = (span[0] + span[1]) / 2
            if not rear and abs(middle - wall.length_m / 2) < wall.lost_facing_m / 2:
                continue
            out = _bulge(wall, middle, np.array([bottom, top])) * (not rear)
            out *= out.max() > _THINNEST
            outline = rectangle((0, depth), (bottom, top))
            outline[:, 0] -= out[[0, 0, 1, 1]]
            outline[2, 1] -= depth * lean * (top == wall.base_m)
            blocks.seen_in_section("rear-stone" if rear else "front-stone", outline, span)
            if out.any():
                packing = [outline[1], *[(depth, bottom)] * (out[0] > 0).item()]
                packing += [*[(depth, outline[2, 1])] * (out[1] > 0).item(), outline[2]]
                blocks.seen_in_section("rubble", np.array(packing), divide(*span, wall.rubble_m))
    # The bedding under the inner wythe.
    seat = rectangle((depth, WYTHES * np.cos(wall.leans[rear])), (wall.fill_top, wall.base_m))
    seat[2:, 1] -= lean * seat[2:, 0]
    blocks.seen_in_section("bedding", seat, divide(0, wall.length_m, wall.rubble_m))


def _bulge(wall: Parameters, x: float, heights: Floats) -> Floats:
    """How far the facing bulges, in m. It fades to zero at the ends, the ground and the top."""
    share = np.minimum(heights / (wall.base_m - 1.3 * STONE[2]), 1)
    return wall.bulge_m * (np.sin(np.pi * x / wall.length_m) ** 2 * np.sin(np.pi * share)).round(9)


def _buttresses(blocks: Blocks, wall: Parameters) -> None:
    """Evenly spaced, a stone wide, and stepping back to half a metre under the top course."""
    pitch = wall.length_m / max(wall.buttresses, 1)
    if pitch < STONE[0]:
        most = int(wall.length_m / STONE[0])
        raise InputError(f"{wall.buttresses} buttresses do not fit. Give at most {most}.")
    for middle in pitch * (np.arange(wall.buttresses) + 0.5):
        span = middle + STONE[0] * np.array([-0.5, 0.5])
        for row, heights in list(courses(0, wall.base_m, STONE[2]))[:-1]:
            reach = np.interp(heights[0], (0, wall.base_m), (wall.buttress_m, 0.5))
            near = np.clip(wall.length_m / 2, span[0] - 0.65, span[1] + 0.65)  # its farthest stone
            out = _bulge(wall, near, np.array(heights))
            for depths in pairwise(divide(-reach - out.max(), -out.max(), STONE[0], row)):
                outline = rectangle(depths, heights)
                if depths[1] == -out.max():
                    outline[1:3, 0] = -out
                blocks.seen_in_section("buttress", outline, span)
