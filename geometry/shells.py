"""Giving a thickness to walls and roofs that are modelled as single faces.

Each flat or gently curved patch becomes a slab of its own, behind the face that was drawn. Slabs
overlap where patches meet, as walls that are modelled apart do.
"""

import numpy as np

from ..model.arrays import Bools, Floats, Ints, dot, length, sum_by, unit
from ..model.structure import Mesh
from .holes import NoSolidError
from .mending import edge_numbers, mend, orient, weld
from .solids import area_vectors, compact, join_meshes, mass_properties
from .topology import components, half_edges, rows_by, twins

_SMOOTH = np.cos(np.radians(35))  # between faces of one patch
_ROOM = 1.8  # m: an open shape that is this large in every direction is a room, and no block
_STOUTEST = 1 / 12  # of a shell's size: the most that an assumed thickness may be


def thicken(mesh: Mesh, thickness: Floats, centre: Floats, *, is_stated: bool) -> Mesh | None:
    """The mesh with its sheets as solids, or None if it has none.

    `thickness` is given for each triangle. Slabs grow toward the `centre` of the building. With a
    thickness that `is_stated`, closed surfaces become hollow too.
    """
    try:
        welded = weld(compact(mesh, np.arange(len(mesh.triangles))))
    except NoSolidError:
        return None
    assert welded.source_triangle is not None
    island = components(len(welded.vertices), *half_edges(welded.triangles))[welded.triangles[:, 0]]
    solids, slabs = [], []
    for rows in rows_by(island):
        part = compact(welded, rows)
        if is_stated or _is_sheet(part):
            most = np.inf if is_stated else _STOUTEST * length(np.ptp(part.vertices, axis=0))
            slabs += _slabs(part, np.minimum(thickness, most), centre)
        else:
            solids.append(part)
    if not slabs:
        return None
    return join_meshes([*(solid for part in solids for solid in mend(part).solids), *slabs])


def _is_sheet(mesh: Mesh) -> bool:
    try:
        solids, is_patched, is_left_open = mend(mesh)
    except NoSolidError:
        return True
    if is_left_open or not is_patched:
        return is_left_open
    whole = join_meshes(solids)
    volume, _, surface = mass_properties(whole.vertices, whole.triangles, 0 * whole.triangles[:, 0])
    return bool(np.ptp(whole.vertices, axis=0).min() > _ROOM and 6 * volume[0] > _ROOM * surface[0])


def _slabs(mesh: Mesh, thickness: Floats, centre: Floats) -> list[Mesh]:
    # A face that was drawn from both sides counts once.
    once = np.sort(np.unique(np.sort(mesh.triangles), axis=0, return_index=True)[1])
    has_area = length(area_vectors(mesh.vertices, mesh.triangles[once])) > 1e-10
    if not has_area.any():
        return []
    mesh = compact(mesh, once[has_area])
    slabs = []
    for rows in rows_by(_patches(mesh, thickness[mesh.source_triangle])):
        patch = orient(compact(mesh, rows))
        vectors = area_vectors(patch.vertices, patch.triangles)
        outward = dot(patch.vertices[patch.triangles[:, 0]] - centre, vectors).sum()
        if outward < -1e-3 * length(vectors).sum():
            patch = patch._replace(triangles=patch.triangles[:, ::-1])
        slabs.append(_extruded(patch, float(thickness[patch.source_triangle].min())))
    return slabs


def _patches(mesh: Mesh, thickness: Floats) -> Ints:
    """For each triangle. Faces of one thickness join across an edge that is no sharp fold."""
    tail, head = half_edges(mesh.triangles)
    normal = np.repeat(unit(area_vectors(mesh.vertices, mesh.triangles)), 3, axis=0)
    inward = unit(np.cross(normal, mesh.vertices[head] - mesh.vertices[tail]))
    edge, uses = edge_numbers(mesh.triangles)
    order, first, second = np.argsort(edge, kind="stable"), [], []
    for shift in range(1, max(min(int(uses.max()), 8), 2)):
        a, b = order[shift:], order[:-shift]
        is_smooth: Bools = (edge[a] == edge[b]) & (dot(inward[a], inward[b]) < -_SMOOTH)
        is_smooth &= thickness[a // 3] == thickness[b // 3]
        first.append(a[is_smooth] // 3)
        second.append(b[is_smooth] // 3)
    return components(len(mesh.triangles), np.concatenate(first), np.concatenate(second))


def _extruded(patch: Mesh, depth: float) -> Mesh:
    vertices, triangles, source = patch
    assert source is not None
    count, corners = len(vertices), vertices[triangles]
    ahead, behind = (unit(np.roll(corners, shift, axis=1) - corners) for shift in (-1, 1))
    angle = np.arccos(dot(ahead, behind).clip(-1, 1)).ravel()
    facing = np.repeat(unit(area_vectors(vertices, triangles)), 3, axis=0)
    mean = sum_by(triangles.ravel(), angle[:, None] * facing, count)
    mean /= sum_by(triangles.ravel(), angle, count)[:, None]
    # At a fold the mean normal is shorter, and the corner has to go farther.
    inner = vertices - depth * mean / np.maximum(dot(mean, mean), 0.25)[:, None]
    tail, head = (ends[twins(triangles) < 0] for ends in half_edges(triangles))
    rim = np.c_[head, tail, tail + count, head, tail + count, head + count].reshape(-1, 3)
    return Mesh(
        np.r_[vertices, inner],
        np.r_[triangles, triangles[:, ::-1] + count, rim],
        np.r_[source, source, np.full(len(rim), -1)],
    )
