"""How deep each joint lies under the surfaces through which rain enters the soil.

Rain passes through masonry, but not through supports or the ground, and it does not rise. So it
enters wherever a face of the soil that does not look down has no soil, support or ground before it.
"""

from itertools import product

import numpy as np
from scipy.spatial import cKDTree

from ..geometry.boxes import overlapping
from ..geometry.nearest import gaps_from_triangles
from ..geometry.solids import area_vectors
from ..model.arrays import Bools, Floats, Ints, batches, dot, items_of, length, owners, unit
from ..model.joints import Joints
from ..model.model import Groups, Survey
from ..model.search import Search
from ..model.structure import Structure

_OVERHANG = -0.1  # the upward part of a normal, below which a face looks down
_VOID = 0.25  # of a piece's thickness: a narrower gap is a void within the soil
_COVERED = 0.99  # a piece whose contacts seal this share of its surface lies wholly inside
# The nine like patches of a triangle. Each of their corners is given by shares of its corners.
_PATCHES = np.array(
    [
        (np.array([i, j, sum_of - i - j]) + way * np.eye(3)) / 3
        for way, sum_of in ((1, 2), (-1, 4))
        for i, j in product(range(3), repeat=2)
        if min(i, j, sum_of - i - j) >= (way < 0)
    ]
)
_NEAREST = 6  # patches, from which a point's depth is measured


def joint_depths(
    survey: Survey, groups: Groups, joints: Joints, chosen: Bools, search: Search
) -> Floats:
    """(J, 2): each joint's least and greatest depth under the open faces of the chosen soil."""
    patches, contacts = _open_patches(survey, groups, chosen, search), joints.contacts
    rows, depths = np.flatnonzero(joints.in_soil), np.full((len(joints), 2), np.inf)
    if not len(patches):
        return depths
    points = np.concatenate([contacts.corners[rows], contacts.centroid[rows, None]], axis=1)
    points = points.reshape(-1, 3)
    near = cKDTree(patches.mean(axis=1)).query(points, range(1, min(_NEAREST, len(patches)) + 1))[1]
    depth = np.min([length(gaps_from_triangles(points, patches[k])) for k in near.T], axis=0)
    depth = depth.reshape(len(rows), -1)
    depths[rows] = np.c_[depth.min(axis=1), depth.max(axis=1)]
    return depths


def _open_patches(survey: Survey, groups: Groups, chosen: Bools, search: Search) -> Floats:
    """(N, 3, 3) small triangles."""
    structure, bodies, contacts = survey.structure, survey.bodies, survey.contacts
    seals, count = groups.is_soil | groups.support, len(structure)
    areas = area_vectors(structure.vertices, structure.triangles)
    normals, owner = unit(areas), owners(structure.triangle_start)
    is_real = np.ones(len(areas), bool)
    if search.plane != "off":  # the soil goes on behind the section
        is_real = np.abs(normals[:, "xy".index(search.plane)]) < 0.5
    sealed = contacts.area[:, None] * np.append(seals, True)[contacts.pairs[:, ::-1]]
    covered = np.bincount(contacts.pairs.ravel() % (count + 1), sealed.ravel(), count + 1)[:-1]
    is_outer = covered < _COVERED * np.bincount(owner, length(areas) * is_real, count)
    is_candidate = (chosen & groups.is_soil & is_outer)[owner] & is_real
    faces = np.flatnonzero(is_candidate & (normals[:, 2] > _OVERHANG) & (length(areas) > 0))

    corners = structure.vertices[structure.triangles[faces]]
    patches = (_PATCHES @ corners[:, None]).reshape(-1, 3, 3)
    middles, faces = patches.mean(axis=1), np.repeat(faces, len(_PATCHES))
    rows = np.arange(len(faces))
    void = _VOID * np.median(bodies.thickness[groups.is_soil])
    for ahead in (search.distance_m + 1e-4, void):
        probes = middles[rows] + ahead * normals[faces[rows]]
        low, high = survey.soil[:, None, 0], survey.soil[:, None, 1]
        in_ground = ((low <= probes) & (probes <= high)).all(axis=2).any(axis=0)
        rows = rows[~in_ground & ~_inside(structure, np.flatnonzero(seals), probes)]
    return patches[rows]


def _inside(structure: Structure, elements: Ints, points: Floats) -> Bools:
    """The points in any of these solids, whose faces then span a solid angle of 4 pi."""
    low, high = (np.vstack([bound[elements], points]) for bound in structure.bounds())
    pairs = overlapping(low, high)
    pairs = pairs[(pairs[:, 0] < len(elements)) & (pairs[:, 1] >= len(elements))]
    solid, point = elements[pairs[:, 0]], pairs[:, 1] - len(elements)
    inside = np.zeros(len(points), bool)
    for rows in batches(np.diff(structure.triangle_start)[solid], 200_000):
        triangles, pair = items_of(structure.triangle_start, solid[rows])
        rays = structure.vertices[structure.triangles[triangles]] - points[point[rows][pair], None]
        a, b, c = unit(rays).transpose(1, 0, 2)
        halves = np.arctan2(dot(a, np.cross(b, c)), 1 + dot(a, b) + dot(b, c) + dot(c, a))
        inside[point[rows][np.bincount(pair, halves) > np.pi / 2]] = True
    return inside
