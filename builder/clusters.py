"""Gathering nearby joints at their mean position, so that together they still turn."""

import numpy as np
from scipy.spatial import cKDTree

from ..geometry.topology import components, rows_by
from ..model.arrays import Floats, Ints, dot, length, sum_by


def cluster_within(points: Floats, radius: float) -> Ints:
    """Number the clusters of points that lie within `radius` of each other.

    A row of points, each near the next, is not drawn into one: no point moves past the radius.
    """
    if radius == 0:
        return np.arange(len(points))
    near = cKDTree(points).query_pairs(radius, output_type="ndarray")
    label = components(len(points), *near.T)
    stretched = np.isin(label, label[length(points - mean_positions(points, label)) > radius])
    free = len(points)
    for rows in rows_by(label[stretched]):
        rows = np.flatnonzero(stretched)[rows]
        own = points[rows]
        tree, taken = cKDTree(own), np.zeros(len(rows), bool)
        for seed in np.argsort(-length(own - own.mean(axis=0)).round(6), kind="stable"):
            if not taken[seed]:
                members = np.array(
                    [k for k in tree.query_ball_point(own[seed], radius) if not taken[k]]
                )
                while length(own[members] - own[members].mean(axis=0)).max() > radius:
                    members = np.delete(members, length(own[members] - own[seed]).argmax())
                taken[members], label[rows[members]] = True, free
                free += 1
    return np.unique(label, return_inverse=True)[1]


def cluster_on_ends(points: Floats, normal: Floats, member: Ints, thickness: Floats) -> Ints:
    """Number the clusters of joints on one end of one member, like four slabs on a column."""
    reach = 0.75 * thickness
    apart = np.column_stack([points / reach[:, None], 2.0 * member])
    i, j = cKDTree(apart).query_pairs(1.0, output_type="ndarray").T
    flush = np.abs(dot(normal[i], normal[j])) > 0.99
    flush &= np.abs(dot(points[i] - points[j], normal[i])) < reach[i] / 4
    return components(len(points), i[flush], j[flush])


def mean_positions(points: Floats, label: Ints) -> Floats:
    """For each point, the mean of its cluster."""
    size = np.bincount(label)
    return sum_by(label, points, len(size))[label] / size[label, None]
