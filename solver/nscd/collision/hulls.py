"""The convex parts of all bodies, with the faces and edges that collisions need."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from ....geometry.solids import CORNERS
from ....model.arrays import (
    Floats,
    Ints,
    argmax_by,
    batches,
    dot,
    items_of,
    length,
    owners,
    starts,
    sum_by,
    unit,
)
from .. import tuning
from ..state import PART, Records

_COPLANAR = np.cos(np.radians(tuning.COPLANAR_DEGREES))
_BATCH = 100_000  # pairs of a vertex and a triangle, in the hulls that are merged at once


@dataclass(frozen=True)
class Hulls:
    """Vertices and planes are measured from their body's centroid, at rest.

    Outlines and edges count vertices and faces within their part, so all boxes share theirs.
    """

    parts: Records
    vertices: Floats
    planes: Floats  # outward normal and d, with normal . x + d <= 0 inside
    loops: Ints  # the outline of each face, counter-clockwise
    loop_start: Ints
    edges: Ints  # two vertices and two faces

    @property
    def shapes(self) -> tuple[Floats, Floats, Ints, Ints, Ints]:
        return self.vertices, self.planes, self.loops, self.loop_start, self.edges


@dataclass(frozen=True)
class _Shapes:
    """The arrays of some hulls, one after another, and how many rows of them each hull has."""

    vertices: Floats
    planes: Floats
    loops: Ints
    loop_sizes: Ints  # of each face
    edges: Ints
    counts: Ints  # (hulls, 3): of vertices, faces and edges


def ball_points(count: int) -> Floats:
    """Points spread evenly over the unit sphere, on a Fibonacci spiral."""
    z, angle = 1 - (2 * np.arange(count) + 1) / count, np.arange(count) * np.pi * (3 - 5**0.5)
    return np.column_stack(
        [np.sqrt(1 - z * z) * np.cos(angle), np.sqrt(1 - z * z) * np.sin(angle), z]
    )


def make_hulls(
    body: Ints, axes: Floats, centre: Floats, half: Floats, points: dict[int, Floats]
) -> Hulls:
    """Each part is its box, or the hull of its `points`. Both are measured from its centroid."""
    hull_of_part = {part: hull for part, cloud in points.items() if (hull := _hull(cloud))}
    found = list(hull_of_part.values())
    sizes = np.array([len(hull.points) * len(hull.simplices) for hull in found])
    hulls = [_merged(found[rows]) for rows in batches(sizes, _BATCH)]
    is_box = ~np.isin(np.arange(len(body)), list(hull_of_part))
    parts = np.zeros(len(body), PART)
    parts["body"], parts["is_box"] = body, is_box
    parts["axes"], parts["centre"], parts["half"] = axes, centre, half
    parts["radius"], parts["thickness"] = length(half), 2 * half.min(axis=1)

    cube, boxes = _cube(), np.flatnonzero(is_box)
    axes, centre, half, normals = (
        axes[boxes],
        centre[boxes, None],
        half[boxes, None],
        cube.planes[:, :3],
    )
    outward = normals @ axes
    levels = (outward * centre).sum(axis=2) + (np.abs(normals) * half).sum(axis=2)
    vertices = [
        (centre + (cube.vertices * half) @ axes).reshape(-1, 3),
        *(h.vertices for h in hulls),
    ]
    planes = [np.dstack([outward, -levels]).reshape(-1, 4), *(h.planes for h in hulls)]
    order = np.r_[boxes, list(hull_of_part)].astype(int)
    shapes, shape = [cube, *hulls], np.zeros(len(body), int)
    shape[list(hull_of_part)] = 1 + np.arange(len(found))
    counts = np.concatenate([some.counts for some in shapes])
    for column, name in enumerate(("vertices", "planes")):
        first = starts(counts[shape[order], column])
        parts[name][order] = np.column_stack([first[:-1], first[1:]])
    first = starts(counts[:, 2])
    parts["edges"] = np.column_stack([first[shape], first[shape + 1]])
    parts["loops"] = starts(counts[:, 1])[shape]
    return Hulls(
        parts,
        np.concatenate(vertices),
        np.concatenate(planes),
        np.concatenate([some.loops for some in shapes]).astype(np.int64),
        starts(np.concatenate([some.loop_sizes for some in shapes])),
        np.concatenate([some.edges for some in shapes]).astype(np.int64),
    )


@cache
def _cube() -> _Shapes:
    return _merged([_hull(CORNERS)])


def _hull(points: Floats) -> Any:
    """A `ConvexHull` whose points are all vertices. None if the points are flat."""
    try:
        hull = ConvexHull(points)
        corners = points[hull.vertices]
        if len(corners) > tuning.MAX_HULL_VERTICES:
            # Keep the extreme points in evenly spread directions, with the shape scaled to a ball.
            spread = np.linalg.svd(corners - corners.mean(axis=0), full_matrices=False)[0]
            directions = ball_points(2 * tuning.MAX_HULL_VERTICES)
            corners = corners[np.unique((directions @ spread.T).argmax(axis=1))]
        return hull if len(corners) == len(points) else ConvexHull(corners)
    except QhullError:
        return None


def _merged(hulls: list[Any]) -> _Shapes:
    """The hulls, with their coplanar triangles merged into faces."""
    points = np.concatenate([hull.points for hull in hulls])
    first_point = starts([len(hull.points) for hull in hulls])
    first_triangle = starts([len(hull.simplices) for hull in hulls])
    owner = owners(first_triangle)
    triangles = np.concatenate([hull.simplices for hull in hulls])
    corners = triangles + first_point[owner, None]
    normals, (a, b, c) = np.concatenate([h.equations[:, :3] for h in hulls]), points[corners.T]
    area = length(np.cross(b - a, c - a))
    face = _faces(owner, normals, area)
    first_face = starts(np.maximum.reduceat(face, first_triangle[:-1]) + 1)
    hull_of_face, overall = owners(first_face), face + first_face[owner]

    normal = unit(sum_by(overall, (area[:, None] + 1e-30) * normals, first_face[-1]))
    point, of_face = items_of(first_point, hull_of_face)
    heights = dot(points[point], normal[of_face])
    planes = np.c_[normal, -np.maximum.reduceat(heights, starts(np.bincount(of_face))[:-1])]

    of_face, point = np.divmod(np.unique(overall[:, None] * len(points) + corners), len(points))
    u = unit(np.cross(normal, np.eye(3)[np.abs(normal).argmin(axis=1)]))
    flat = np.c_[dot(points[point], u[of_face]), dot(points[point], np.cross(normal, u)[of_face])]
    outlines = _outlines(flat, of_face)
    loops = (point - first_point[hull_of_face[of_face]])[outlines]

    # An edge of a hull lies wherever two neighbouring triangles belong to different faces.
    beside = face[np.concatenate([hull.neighbors for hull in hulls]) + first_triangle[owner, None]]
    triangle, corner = np.nonzero(face[:, None] < beside)
    ends = (triangles[triangle, (corner + k) % 3] for k in (1, 2))
    edges = np.column_stack([*ends, face[triangle], beside[triangle, corner]])
    edge_counts = np.bincount(owner[triangle], minlength=len(hulls))
    counts = np.c_[np.diff(first_point), np.diff(first_face), edge_counts]
    return _Shapes(points, planes, loops, np.bincount(of_face[outlines]), edges, counts)


def _faces(owner: Ints, normals: Floats, area: Floats) -> Ints:
    """Each triangle's face in its hull.

    In each round, a hull's largest triangle that is left gathers all with normals close to its.
    """
    face, left, number = np.empty(len(owner), int), np.arange(len(owner)), 0
    while len(left):
        start = starts(np.unique(owner[left], return_counts=True)[1])
        seed = left[argmax_by(start, area[left])][owners(start)]
        merged = (dot(normals[left], normals[seed]) > _COPLANAR) | (left == seed)
        face[left[merged]], left, number = number, left[~merged], number + 1
    return face


def _outlines(flat: Floats, face: Ints) -> Ints:
    """Of points in a plane for each face, its outline, counter-clockwise."""
    sizes = np.bincount(face)
    has_many = sizes > 4
    x, y = (flat - (sum_by(face, flat, len(sizes)) / sizes[:, None])[face]).T
    order = np.lexsort((np.arctan2(y, x), face))
    while True:  # drop the corners that point inward, until there are none
        owner = face[order]
        start = starts(sizes := np.bincount(owner))
        place = np.arange(len(order)) - start[owner]
        before, after = (order[start[owner] + (place + k) % sizes[owner]] for k in (-1, 1))
        (ax, ay), (bx, by) = (flat[order] - flat[before]).T, (flat[after] - flat[order]).T
        is_dent = (ax * by < ay * bx) & has_many[owner]
        is_dent &= (sizes - np.bincount(owner, is_dent))[owner] >= 3
        if not is_dent.any():
            return order
        order = order[~is_dent]
