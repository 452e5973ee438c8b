"""Arches and walls, block by block."""

from itertools import pairwise

import numpy as np

from ..geometry.solids import BOX_TRIANGLES, box
from ..model.structure import Mesh, Structure, assemble


def arch(
    radius: float = 5.0, ratio: float = 0.15, blocks: int = 36, depth: float = 1.0
) -> Structure:
    """A semicircle in the XZ plane. `ratio` is its thickness over its centre line's radius."""
    meshes = []
    for angles in pairwise(np.linspace(0, np.pi, blocks + 1)):
        corners = [
            (r * np.cos(angle), y, r * np.sin(angle))
            for r in (radius * (1 - ratio / 2), radius * (1 + ratio / 2))
            for y in (-depth / 2, depth / 2)
            for angle in angles
        ]
        meshes.append(Mesh(np.array(corners), BOX_TRIANGLES))
    return assemble(meshes, [{"name": f"stone-{k + 1}"} for k in range(blocks)])


def brick_wall(
    per_course: int = 8, courses: int = 10, brick: tuple[float, float, float] = (0.4, 0.2, 0.2)
) -> Structure:
    """Running bond along X, with half bricks at the ends of every other course."""
    long, thick, high = brick
    meshes, labels = [], []
    for course in range(courses):
        edges = long * np.arange(per_course + 1)
        if course % 2:
            edges = np.r_[0, edges[:-1] + long / 2, edges[-1]]
        for k, (x0, x1) in enumerate(pairwise(edges)):
            meshes.append(box((x0, 0, course * high), (x1, thick, (course + 1) * high)))
            labels.append({"name": f"brick-{course + 1}-{k + 1}"})
    return assemble(meshes, labels)
