"""Meshing with Gmsh."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gmsh
import numpy as np

from ...model.arrays import Ints, length
from ...model.structure import Mesh
from .outlines import Rings, flat_faces, segments
from .simplices import Simplices

_TRIANGLE, _TETRAHEDRON = 2, 4  # Gmsh's numbers for them
_OPTIONS = {"General.Terminal": 0, "Geometry.AutoCoherence": 0, "Mesh.ElementOrder": 1}


_ALONE = threading.Lock()  # Gmsh has one state for all threads


@contextmanager
def _session() -> Iterator[Any]:
    """A caller who uses Gmsh too keeps their models and options."""
    if ours := not gmsh.isInitialized():
        gmsh.initialize(readConfigFiles=False, interruptible=False)
    before = {name: gmsh.option.getNumber(name) for name in _OPTIONS}
    try:
        for name, value in _OPTIONS.items():
            gmsh.option.setNumber(name, value)
        gmsh.model.add("tumbledown")
        yield gmsh.model.geo
    finally:
        gmsh.model.remove()
        for name, value in before.items():
            gmsh.option.setNumber(name, value)
        if ours:
            gmsh.finalize()


def triangles(outlines: list[Rings], sizes: list[float]) -> list[Simplices]:
    with _ALONE, _session() as geo:
        surfaces = []
        for rings, size in zip(outlines, sizes, strict=True):
            loops = []
            for ring in rings:
                points = [geo.addPoint(x, y, 0, size) for x, y in ring.tolist()]
                lines = list(map(geo.addLine, points, [*points[1:], points[0]]))
                counts = segments(length(np.roll(ring, -1, axis=0) - ring), size)
                for line, count in zip(lines, counts.tolist(), strict=True):
                    geo.mesh.setTransfiniteCurve(line, count + 1)
                loops.append(geo.addCurveLoop(lines))
            surfaces.append(geo.addPlaneSurface(loops))
        geo.synchronize()
        gmsh.model.mesh.generate(2)
        return _read(2, _TRIANGLE, surfaces)


def tetrahedra(solid: Mesh, size: float) -> Simplices:
    with _ALONE, _session() as geo:
        faces, lines = flat_faces(solid), {}
        used = np.unique(np.concatenate([ring for rings in faces for ring in rings])).tolist()
        points = {k: geo.addPoint(*solid.vertices[k], size) for k in used}

        def loop(ring: Ints) -> int:
            pairs = list(zip(ring.tolist(), np.roll(ring, -1).tolist(), strict=True))
            for a, b in (pair for pair in pairs if pair not in lines):
                lines[a, b] = geo.addLine(points[a], points[b])
                lines[b, a] = -lines[a, b]
            return geo.addCurveLoop([lines[pair] for pair in pairs])

        surfaces = [geo.addPlaneSurface(list(map(loop, rings))) for rings in faces]
        volume = geo.addVolume([geo.addSurfaceLoop(surfaces)])
        geo.synchronize()
        gmsh.model.mesh.generate(3)
        return _read(3, _TETRAHEDRON, [volume])[0]


def _read(dimension: int, kind: int, entities: list[int]) -> list[Simplices]:
    tags, places, _ = gmsh.model.mesh.getNodes()
    nodes = np.zeros((int(tags.max()) + 1, dimension))
    nodes[tags] = places.reshape(-1, 3)[:, :dimension]
    meshes = []
    for entity in entities:
        cells = gmsh.model.mesh.getElementsByType(kind, entity)[1]
        used, cells = np.unique(cells, return_inverse=True)
        meshes.append(Simplices(nodes[used.astype(int)], cells.reshape(-1, dimension + 1)))
    return meshes
