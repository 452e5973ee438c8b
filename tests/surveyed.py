"""Solids of masonry as a survey gives them: one mesh each, clean or as a rough scan."""

import numpy as np
from manifold3d import Manifold

from tumbledown.geometry.booleans import to_mesh
from tumbledown.model.structure import Mesh


def cuboid(low, high):
    return Manifold.cube(tuple(np.subtract(high, low))).translate(low)


def drum(radius, start, end, x=0.0, z=0.0):
    """Along Y."""
    return (
        Manifold.cylinder(end - start, radius, radius, 96)
        .rotate((-90, 0, 0))
        .translate((x, start, z))
    )


def leaning(solid, slope):
    """Toward -Y."""
    return solid.transform(np.array([[1, 0, 0, 0], [0, 1, -slope, 0], [0, 0, 1, 0.0]]))


def semicircle(radius, ratio, depth):
    ring = drum(radius * (1 + ratio / 2), 0, depth) - drum(radius * (1 - ratio / 2), -1, depth + 1)
    return ring.trim_by_plane((0, 0, 1), 0)


def arch_on_piers():
    """A span of 3.6 m, a ring of 0.4 m, and piers 0.6 m wide and 1.8 m high."""
    piers = cuboid((-2.4, 0, 0), (-1.8, 0.6, 1.8)) + cuboid((1.8, 0, 0), (2.4, 0.6, 1.8))
    return piers + semicircle(2, 0.2, 0.6).translate((0, 0, 1.8))


def facade():
    """A leaning wall with a window 1.2 m wide and an arched door."""
    door = cuboid((4, -1, -1), (5.6, 1, 1.8)) + drum(0.8, -1, 1, 4.8, 1.8)
    return leaning(
        cuboid((0, 0, 0), (7, 0.5, 4)) - cuboid((1, -1, 1.1), (2.2, 1, 2.4)) - door, 0.03
    )


def scanned(solid, edge=0.06, noise=0.004, seed=0, wave=0.01):
    """Dense, noisy, and wavy by a centimetre."""
    vertices, triangles, _ = to_mesh(solid.refine_to_length(edge))
    vertices = vertices + wave * np.sin(2.1 * vertices[:, [1, 2, 0]] + seed)
    return Mesh(vertices + np.random.default_rng(seed).normal(0, noise, vertices.shape), triangles)


def write_ply(path, mesh):
    head = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {len(mesh.vertices)}\n"
        + "".join(f"property double {axis}\n" for axis in "xyz")
        + f"element face {len(mesh.triangles)}\nproperty list int int vertex_indices\nend_header\n"
    )
    faces = np.c_[np.full(len(mesh.triangles), 3), mesh.triangles].astype("<i4")
    path.write_bytes(head.encode() + mesh.vertices.astype("<f8").tobytes() + faces.tobytes())
    return path
