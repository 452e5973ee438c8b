"""The ground as triangles that each give one height for a point in plan.

A terrain is an array (T, 3, 3) of their corners. Engines collide with a prism under each.
"""

import numpy as np
import shapely
from scipy.spatial import Delaunay

from ..model.arrays import Bools, Floats, Ints, length

USUAL_TRIANGLES, MOST_TRIANGLES = 2000, 12_000
_CLOSE = 0.05  # m: past the usual count, triangles are added only where debris would miss by more
_EXACT = 0.01  # m: a height that is nearer than this needs no more triangles
_STEEPEST = 0.02  # the least cosine of a triangle's slope
_DEPTH = 1.0  # m of earth under a triangle's lowest corner


def normals_of(triangles: Floats) -> Floats:
    """Their length is twice the area."""
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


def upper_side(triangles: Floats, *, is_closed: bool) -> Floats:
    """Of a sheet, all that is not vertical. Of a solid, what faces up."""
    normals = normals_of(triangles)
    rise = np.abs(normals[:, 2])
    if is_closed:
        rise = normals[:, 2] * np.sign(normals[:, 2] @ triangles[:, :, 2].mean(axis=1))
    return triangles[rise > _STEEPEST * length(normals)]


def heights_on(triangles: Floats, points: Floats) -> Floats:
    """The height of each triangle's plane over the point in the same row."""
    normals, corner = normals_of(triangles), triangles[:, 0]
    rise = ((corner[:, :2] - points[:, :2]) * normals[:, :2]).sum(axis=1)
    return corner[:, 2] + rise / normals[:, 2]


def simplify(terrain: Floats, low: Floats, high: Floats) -> tuple[Floats, float]:
    """Fewer triangles, closest to the true ones around a box; and the error there, in m.

    This is greedy insertion: in each round, every triangle gains its worst point as a corner.
    """
    if len(terrain) <= USUAL_TRIANGLES // 4:
        return terrain, 0.0
    points = _highest_corners(terrain)
    near = max(float(high[2] - low[2]), 2.0)  # debris lands within about the height
    away = length(np.maximum(np.maximum(low - points, points - high), 0)[:, :2]) / near
    weight = 1 / np.maximum(away, 1) ** 3
    outline = shapely.convex_hull(shapely.multipoints(points[:, :2])).simplify(_EXACT)
    corners = shapely.get_coordinates(outline) @ np.array([1, 1j])
    chosen: Bools = np.isin(points[:, 0] + 1j * points[:, 1], corners)
    while True:
        mesh = Delaunay(points[chosen, :2])
        triangles, which = points[chosen][mesh.simplices], mesh.find_simplex(points[:, :2])
        is_proper = np.abs(normals_of(triangles)[:, 2]) > 1e-12
        rows = np.flatnonzero((which >= 0) & is_proper[which] & ~chosen)
        error = np.abs(heights_on(triangles[which[rows]], points[rows]) - points[rows, 2])
        count = int(chosen.sum())  # of corners, which is half that of the triangles
        if count < USUAL_TRIANGLES // 2:
            urgency, most = error * weight[rows], USUAL_TRIANGLES
        else:
            urgency, most = error * ((away[rows] <= 1) & (error > _CLOSE)), MOST_TRIANGLES
        worst = _worst_of_each(which[rows], urgency)[: max(most // 2 - count, 0)]
        if not len(worst):
            break
        chosen[rows[worst]] = True
    triangles = upper_side(triangles[is_proper], is_closed=False)
    # A Delaunay mesh also spans the ground's holes and bays.
    middles = shapely.points(triangles[:, :, :2].mean(axis=1))
    covered = shapely.STRtree(middles).query(shapely.polygons(terrain[:, :, :2]), "intersects")[1]
    return triangles[np.unique(covered)], float(error[away[rows] <= 1].max(initial=0))


def _highest_corners(terrain: Floats) -> Floats:
    points = terrain.reshape(-1, 3)
    points = points[np.lexsort((-points[:, 2], points[:, 1], points[:, 0]))]
    return points[np.r_[True, np.diff(points[:, :2], axis=0).any(axis=1)]]


def _worst_of_each(triangle: Ints, error: Floats) -> Ints:
    """Rows, the worst first. Errors far below the largest wait for a later round."""
    order = np.flatnonzero(error > max(_EXACT, error.max(initial=0) / 4))
    order = order[np.argsort(-error[order], kind="stable")]
    return order[np.sort(np.unique(triangle[order], return_index=True)[1])]


def prisms(terrain: Floats) -> list[Floats]:
    """The corners of convex solids that fill the earth. Level ground without bays is one."""
    if not len(terrain):
        return []
    tops = list(terrain)
    if np.ptp(terrain[:, :, 2]) < 1e-4:
        outline = shapely.convex_hull(shapely.multipoints(terrain.reshape(-1, 3)))
        if np.abs(normals_of(terrain)[:, 2]).sum() / 2 > 0.999 * outline.area:
            tops = [shapely.get_coordinates(outline.simplify(1e-4), include_z=True)[:-1]]
    return [np.r_[top, top * (1, 1, 0) + (0, 0, top[:, 2].min() - _DEPTH)] for top in tops]
