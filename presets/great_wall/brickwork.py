"""The parapets, the battlement, and the carriageway with its steps."""

from itertools import pairwise

import numpy as np
from scipy.spatial.transform import Rotation

from ..laying import Blocks, Span, courses, divide
from .parameters import BRICK, CAP, WYTHES, Parameters

_MERLON_PITCH, _CRENEL = 1.86, 0.38  # m


def lay_brickwork(blocks: Blocks, wall: Parameters) -> None:
    whole = 0.0, wall.length_m
    for rear, name in enumerate(("battlement", "parapet")):
        leaning = np.eye(4)
        leaning[:3, :3] = Rotation.from_rotvec((-wall.leans[rear], 0, 0)).as_matrix()
        leaning[2, 3] = wall.base_m
        blocks.frame = wall.frame(rear=bool(rear)) @ leaning
        row = _run(blocks, wall, name, whole, (0, wall.parapet_m), 0, capped=bool(rear))
        for start, end in () if rear else pairwise(divide(*whole, _MERLON_PITCH)):
            heights = wall.parapet_m, wall.parapet_m + wall.battlement_m
            _run(
                blocks,
                wall,
                name,
                (start + _CRENEL / 2, end - _CRENEL / 2),
                heights,
                row,
                capped=True,
            )
    if wall.has_steps:
        blocks.frame = np.eye(4)
        _steps(blocks, wall)
    else:
        blocks.frame = wall.frame()
        _pavement(blocks, wall)


def _run(
    blocks: Blocks,
    wall: Parameters,
    name: str,
    ends: Span,
    heights: Span,
    first: int,
    *,
    capped: bool,
) -> int:
    """Two wythes, with a header at each end of every other course. Returns the next row."""
    top, through = heights[1] - CAP[2] * capped, (0, WYTHES)
    for row, beds in courses(heights[0], top, BRICK[2], first):
        start, end = ends
        if wall.header_every and row % wall.header_every == 0:
            blocks.course(f"{name}-header", divide(start, end, BRICK[1], 1), through, beds)
            continue
        if row % 2:
            start, end = start + BRICK[1], end - BRICK[1]
            for span in ((ends[0], start), (end, ends[1])):
                blocks.course(f"{name}-header", span, through, beds)
        blocks.course(f"{name}-outer", divide(start, end, BRICK[0]), (0, BRICK[1]), beds)
        blocks.course(f"{name}-inner", divide(start, end, BRICK[0]), (BRICK[1], WYTHES), beds)
    if capped:
        blocks.course(f"{name}-cap", divide(ends[0], ends[1], CAP[0]), through, (top, heights[1]))
    return row + 1


def _between(wall: Parameters, height: float) -> tuple[float, float]:
    """The room between the walls, up to a height above the feet of their inner faces."""
    front, rear = (WYTHES * np.cos(lean) + height * np.tan(lean) for lean in wall.leans)
    return front, wall.width_m - rear


def _pavement(blocks: Blocks, wall: Parameters) -> None:
    heights = wall.fill_top, wall.fill_top + BRICK[2]
    for row, span in enumerate(pairwise(divide(0, wall.length_m, BRICK[1]))):
        blocks.course("pavement", span, divide(*_between(wall, 0), BRICK[0], row), heights)


def _steps(blocks: Blocks, wall: Parameters) -> None:
    """Level courses, cut to lie on the sloping fill. Gentle slopes take three, steep ones five."""
    layers = int(np.clip(round(wall.gradient / BRICK[2] * 0.9), 3, 5))
    risers = divide(0, wall.length_m, layers * BRICK[2] / wall.gradient)
    across = _between(wall, wall.gradient * risers[1] - BRICK[2])
    for start, end in pairwise(risers):
        for row, reach in enumerate(pairwise(np.linspace(start, end, layers + 1))):
            low, high = wall.fill_top + wall.gradient * np.array(reach)
            joints = np.arange(start, reach[0] - BRICK[0] / 4, BRICK[0]) - BRICK[0] / 2 * (row % 2)
            joints = np.r_[start, joints[1:]]
            for a, b in pairwise(joints):
                blocks.course("step", (a, b), divide(*across, BRICK[1], row), (low, high))
            outline = [
                (joints[-1], low),
                *[(reach[0], low)] * (row > 0),
                (reach[1], high),
                (joints[-1], high),
            ]
            blocks.seen_from_front("step", np.array(outline), divide(*across, BRICK[1], row))
