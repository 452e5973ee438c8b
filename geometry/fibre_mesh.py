"""Dividing a flat outline into the cells that fibres stand for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from ..model.arrays import Bools, Floats, Ints, Shapes, length, owners, starts, sum_by

# Cell boundaries across an outline, from 0 to 1. They crowd toward the edges, where a section
# that turns is pressed.
_LINES = (1 - np.cos(np.linspace(0, np.pi, 9))) / 2
_SLIVER = 1e-4  # of the outline's area: smaller cells are dropped
_RIM_SHARE = 0.003  # of the outline's area, for each fibre on its rim
_MOST_RIM = 32


def grid_cells(outline: shapely.Polygon) -> Shapes:
    """The parts of an outline in a grid of 8 by 8."""
    left, bottom, right, top = outline.bounds
    x, y = left + (right - left) * _LINES, bottom + (top - bottom) * _LINES
    boxes = shapely.box(x[:-1, None], y[:-1], x[1:, None], y[1:]).ravel()
    if outline.area > 0.9999 * (right - left) * (top - bottom):
        return boxes
    return shapely.intersection(boxes, outline)


def lumped(cells: Shapes, whole_area: float) -> Floats:
    """(N, 3): each cell's centroid and area."""
    areas = shapely.area(cells)
    kept = areas > _SLIVER * whole_area
    return np.column_stack([shapely.get_coordinates(shapely.centroid(cells[kept])), areas[kept]])


@dataclass(frozen=True)
class Outlines:
    """Many flat outlines of closed rings. Holes come after the outer ring, and run against it."""

    points: Floats  # (P, 2)
    start: Ints
    ring_ends: Bools  # at the point that closes a ring

    @cached_property
    def owner(self) -> Ints:
        return owners(self.start)

    @cached_property
    def low(self) -> Floats:
        return np.minimum.reduceat(self.points, self.start[:-1])

    @cached_property
    def sides(self) -> Floats:
        return np.maximum.reduceat(self.points, self.start[:-1]) - self.low

    @cached_property
    def edges(self) -> Floats:
        """From each point to the next of its ring. A closing point has none."""
        return (np.roll(self.points, -1, axis=0) - self.points) * ~self.ring_ends[:, None]

    @cached_property
    def areas(self) -> Floats:
        (x, y), (dx, dy) = self.points.T, self.edges.T
        return np.abs(np.bincount(self.owner, x * dy - y * dx)) / 2

    def rings(self, row: int) -> list[Floats]:
        points = slice(*self.start[row : row + 2])
        return np.split(self.points[points], np.flatnonzero(self.ring_ends[points])[:-1] + 1)


def rimmed_cells(outlines: Outlines) -> tuple[Floats, Ints]:
    """The `lumped` cells of each outline, and then the corners of its convex hull; and their owner.

    A lightly loaded block tips about its very edge, which no cell's centroid reaches. So each
    corner takes a little of the area of the nearest cell.
    """
    centres, areas = _cells(outlines)
    kept = areas > _SLIVER * outlines.areas[:, None]
    corners, owner = _hull_corners(outlines)
    distances = np.where(kept[owner], length(corners[:, None] - centres[owner]), np.inf)
    nearest, areas = owner * kept.shape[1] + distances.argmin(axis=1), areas.ravel()
    takers = np.bincount(nearest)[nearest]
    taken = np.minimum(_RIM_SHARE * outlines.areas[owner], areas[nearest] / (takers + 1))
    remaining = (areas - np.bincount(nearest, taken, len(areas))).reshape(kept.shape)
    points = np.vstack([np.c_[centres[kept], remaining[kept]], np.c_[corners, taken]])
    owner = np.r_[np.nonzero(kept)[0], owner]
    order = np.argsort(owner, kind="stable")
    return points[order], owner[order]


def _cells(outlines: Outlines) -> tuple[Floats, Floats]:
    """The centroids (N, 64, 2) and areas (N, 64) of the `grid_cells`, without clipping polygons.

    Take a column of the grid, and the depth d = max(Y - y, 0) under one of its lines Y. By Green's
    theorem, the part under that line has the area integral(d dx) along the outline, and the moments
    integral(x d dx) and integral((Y - d / 2) d dx). Cells are the differences from line to line.
    """
    rows = np.flatnonzero(~outlines.ring_ends)
    owner, low, sides = outlines.owner[rows], outlines.low, outlines.sides
    x, y = ((outlines.points[rows] - low[owner]) / sides[owner]).T[..., None]
    dx, dy = (outlines.edges[rows] / sides[owner]).T[..., None]
    along = _share(_LINES - x, dx)  # of each edge, up to each upright line
    x, depth = (x + along * dx)[..., None], _LINES - (y + along * dy)[..., None]
    under = np.maximum(depth, 0)
    first, last, width, rise = under[:, :-1], under[:, 1:], np.diff(x, axis=1), np.diff(depth, 1, 1)
    # An edge that crosses the line counts only from there, or up to there.
    begin = x[:, :-1] + width * _share(first - depth[:, :-1], rise)
    end = x[:, 1:] - width * _share(depth[:, 1:] - last, rise)
    run = (end - begin) * np.sign(dx)[..., None]
    area = run * (first + last) / 2
    about_y = run * (begin * (2 * first + last) + end * (first + 2 * last)) / 6
    about_x = _LINES * area - run * (first * first + first * last + last * last) / 6
    sums = np.add.reduceat([area, about_y, about_x], starts(np.bincount(owner))[:-1], axis=1)
    area, *moments = np.diff(sums).reshape(3, len(low), -1)
    centres = np.stack(moments, axis=2) / np.where(area == 0, 1, area)[..., None]
    area *= np.sign(area.sum(axis=1, keepdims=True))  # an outline may run either way round
    return low[:, None] + centres * sides[:, None], area * sides.prod(axis=1, keepdims=True)


def _share(part: Floats, whole: Floats) -> Floats:
    return (part / np.where(whole == 0, 1e-100, whole)).clip(0, 1)


def _hull_corners(outlines: Outlines) -> tuple[Floats, Ints]:
    """At most `_MOST_RIM` for each outline, and their owner."""
    hulls = shapely.convex_hull(shapely.linestrings(outlines.points, indices=outlines.owner))
    perimeters = sum_by(outlines.owner, length(outlines.edges), len(hulls))
    hulls = shapely.simplify(hulls, 5e-4 * perimeters)
    corners, owner = shapely.get_coordinates(hulls, return_index=True)
    start = starts(np.bincount(owner))
    place, count = np.arange(len(owner)) - start[owner], np.diff(start)[owner] - 1
    chosen = (place < count) & (place % -(-count // _MOST_RIM) == 0)
    return corners[chosen], owner[chosen]
