"""Cutting solids with manifold3d, keeping track of where each triangle came from."""

import manifold3d
import numpy as np
from manifold3d import Manifold

from ..model.arrays import length, sum_by, unit
from ..model.structure import Mesh
from .solids import area_vectors


def to_solid(mesh: Mesh, *, traced: bool = False) -> Manifold | None:
    """None if the mesh is not closed. A traced solid's triangles keep their source."""
    source = mesh.source_triangle if traced else None
    origins = {}
    if source is not None:
        origins = {
            "face_id": (source + 1).astype(np.uint64),
            "run_index": np.array([0, mesh.triangles.size], np.uint64),
            "run_original_id": np.array([_TRACED], np.uint32),
        }
    arrays = manifold3d.Mesh64(
        np.ascontiguousarray(mesh.vertices, float),
        np.ascontiguousarray(mesh.triangles, np.uint64),
        **origins,
    )
    solid = Manifold(arrays)
    return None if solid.is_empty() else solid


def to_mesh(solid: Manifold) -> Mesh:
    arrays = solid.to_mesh64()
    traced = np.asarray(arrays.run_original_id) == _TRACED
    traced = np.repeat(traced, np.diff(np.asarray(arrays.run_index, np.int64)) // 3)
    source = np.full(len(traced), -1)
    if traced.any():
        source[traced] = np.asarray(arrays.face_id, np.int64)[traced] - 1
    return Mesh(
        np.array(arrays.vert_properties)[:, :3], np.array(arrays.tri_verts, np.int64), source
    )


def thickness(solid: Manifold) -> float:
    """Twice the volume over the surface: the thickness of a plate, a third of a cube's side."""
    return 0.0 if solid.is_empty() else 2 * solid.volume() / solid.surface_area()


def swollen(mesh: Mesh, distance: float) -> Mesh:
    """The mesh with its vertices moved outward. Cutting with it leaves no skin on flush faces."""
    normal = unit(area_vectors(mesh.vertices, mesh.triangles))
    corners = mesh.vertices[mesh.triangles]
    ahead, behind = (unit(np.roll(corners, shift, axis=1) - corners) for shift in (-1, 1))
    angle = 2 * np.arctan2(length(ahead - behind), length(ahead + behind))
    weighted = (angle[..., None] * normal[:, None]).reshape(-1, 3)
    outward = unit(sum_by(mesh.triangles.ravel(), weighted, len(mesh.vertices)))
    return mesh._replace(vertices=mesh.vertices + distance * outward)


_TRACED = Manifold.reserve_ids(1)
