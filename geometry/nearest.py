"""The nearest points on a mesh's surface."""

import numpy as np
from scipy.spatial import cKDTree

from ..model.arrays import Floats, dot, length, unit

_PROBES = 8000  # about so many points stand for the surface in the search
_CANDIDATES = 8  # of them, whose triangles are then measured exactly


class Surface:
    def __init__(self, corners: Floats) -> None:
        """`corners` is (T, 3, 3). At least one triangle must have an area."""
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        has_area = length(normals) > 0
        self.corners, self.normals = corners[has_area], unit(normals[has_area])
        # By the square of its length and not by its area, or a sliver would be overlooked.
        sizes = length(self.corners - np.roll(self.corners, 1, axis=1)).max(axis=1) ** 2
        counts = 2 + (_PROBES * sizes // sizes.sum()).astype(int)
        self.owner = np.repeat(np.arange(len(counts)), counts)
        # They crowd toward the edges and corners, which are the nearest for most of space.
        weights = np.random.default_rng(0).dirichlet(np.full(3, 0.5), len(self.owner))
        self.tree = cKDTree((weights[:, :, None] * self.corners[self.owner]).sum(axis=1))

    def nearest(self, points: Floats) -> tuple[Floats, Floats]:
        """For each, the point on the surface, and the normal of its triangle."""
        triangles = self.owner[self.tree.query(points, _CANDIDATES)[1]]
        gaps = gaps_from_triangles(points[:, None], self.corners[triangles])
        best = np.arange(len(points)), length(gaps).argmin(axis=1)
        return points - gaps[best], self.normals[triangles[best]]


def gaps_from_triangles(points: Floats, corners: Floats) -> Floats:
    """To each point from its triangle: from straight below it, or else from the nearest edge."""
    edges, arms = np.roll(corners, -1, axis=-2) - corners, points[..., None, :] - corners
    # Rounding leaves a sliver with edges of no length.
    share = np.clip(dot(arms, edges) / (dot(edges, edges) + 1e-30), 0, 1)
    gaps = arms - share[..., None] * edges
    to_edge = np.take_along_axis(gaps, length(gaps).argmin(axis=-1)[..., None, None], -2)
    normal = unit(np.cross(edges[..., 0, :], edges[..., 1, :]))
    is_inside = (dot(np.cross(edges, arms), normal[..., None, :]) > 0).all(axis=-1)
    to_face = dot(arms[..., 0, :], normal)[..., None] * normal
    return np.where(is_inside[..., None], to_face, to_edge[..., 0, :])
