"""Where pairs of polygons overlap.

Convex pairs are clipped all at once by Sutherland and Hodgman's method, which is several times as
quick as GEOS with the grid that nearly equal polygons need there.
"""

import numpy as np
import shapely

from ..model.arrays import Bools, Floats, Ints, Shapes, length, starts

_GRID = 1e-9  # m within which a corner lies on a side
_MOST_CORNERS = 16  # each side of the second polygon takes a pass over all pairs


def overlaps(first: Shapes, second: Shapes) -> Shapes:
    """The intersection of each pair. Where it has no area, it may be anything that has none."""
    result, convex = np.empty(len(first), object), _is_convex(first) & _is_convex(second)
    # Without a grid, nearly equal polygons can come out empty.
    result[~convex] = shapely.intersection(first[~convex], second[~convex], grid_size=_GRID)
    if convex.any():
        result[convex] = _clipped(first[convex], second[convex])
    return result


def _corners(polygons: Shapes) -> tuple[Floats, Ints]:
    """Of polygons without holes, and their owner. The point that closes a ring is left out."""
    points, owner = shapely.get_coordinates(polygons, return_index=True)
    is_open = np.diff(owner, append=-1) == 0
    return points[is_open], owner[is_open]


def _following(owner: Ints) -> Ints:
    """For each corner, the next one of its polygon."""
    following = np.arange(1, len(owner) + 1)
    following[np.diff(owner, append=-1) != 0] = np.flatnonzero(np.diff(owner, prepend=-1))
    return following


def _cross(a: Floats, b: Floats) -> Floats:
    return a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]


def _is_convex(shapes: Shapes) -> Bools:
    """And small enough to clip."""
    chosen: Bools = shapely.get_type_id(shapes) == shapely.GeometryType.POLYGON
    chosen &= (shapely.get_num_interior_rings(shapes) == 0) & (shapely.area(shapes) > 0)
    chosen &= shapely.get_num_coordinates(shapes) <= _MOST_CORNERS + 1
    hulls = shapely.convex_hull(shapes[chosen])
    dents = shapely.area(hulls) - shapely.area(shapes[chosen])
    chosen[chosen] = dents < 1e-3 * _GRID * shapely.length(hulls)
    return chosen


def _clipped(first: Shapes, second: Shapes) -> Shapes:
    (points, owner), (tails, of_side) = _corners(first), _corners(shapely.convex_hull(second))
    sides = tails[_following(of_side)] - tails
    turning = np.sign(np.bincount(of_side, _cross(tails, sides)))[of_side]
    sides *= (turning * (length(sides) > _GRID) / np.maximum(length(sides), _GRID))[:, None]
    start = starts(counts := np.bincount(of_side))
    for number in range(counts.max()):
        side, following = start[owner] + np.minimum(number, counts[owner] - 1), _following(owner)
        inside = _cross(sides[side], points - tails[side])
        inside[np.abs(inside) < _GRID] = 0
        crosses = inside * inside[following] < 0
        share = inside / np.where(crosses, inside - inside[following], 1)
        crossings = points + share[:, None] * (points[following] - points)
        kept = np.c_[inside >= 0, crosses]
        points, owner = np.stack([points, crossings], axis=1)[kept], owner[kept.nonzero()[0]]
    polygons = np.full(len(first), shapely.Polygon())
    has_area = np.bincount(owner, minlength=len(first)) >= 3
    if (rows := has_area[owner]).any():
        ring = (np.cumsum(has_area) - 1)[owner[rows]]
        polygons[has_area] = shapely.polygons(shapely.linearrings(points[rows], indices=ring))
    return polygons
