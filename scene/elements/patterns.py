"""The patterns of Turbulence and Texture fields, sampled from Blender on a grid."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from mathutils import noise

from ...geometry.solids import CORNERS
from ...model.arrays import Floats
from ...model.progress import Work
from ...model.surroundings import Pattern

Pushes: TypeAlias = Callable[[Floats], Floats]  # (N, 3) at points in the pattern's coordinates

_MOST_NODES = 150_000
_ERROR = 0.08  # of the pattern's mean size, which interpolation may miss
_FINEST = 1e-3  # of the box: a pattern with edges never gets under that error
_PROBES = 150
_AT_ONCE = 20_000  # nodes between two reports of progress


def turbulence(size: float) -> Pushes:
    """Three octaves of Perlin's noise. Each axis reads it with the coordinates rotated by one."""

    def along(points: Floats) -> list[float]:
        rows = (points / (size or 1)).tolist()
        return [noise.turbulence(row, 3, False, noise_basis="PERLIN_NEW") for row in rows]

    weights = 1 + 1 / 2 + 1 / 4
    return lambda points: np.transpose([along(np.roll(points, -k, 1)) for k in range(3)]) / weights


def texture(field: Any) -> Pushes:
    """Mid grey does not push. A texture without colour pushes down its slope, in every mode."""
    evaluate, step, mode = field.texture.evaluate, field.texture_nabla, field.texture_mode
    has_colour = _has_colour(field.texture)

    def values(points: Floats) -> Floats:
        rows = np.array([evaluate(row)[:] for row in points.tolist()])
        return rows[:, :3] if has_colour else rows[:, 3:]

    def pushes(points: Floats) -> Floats:
        here = values(points)
        if has_colour and mode == "RGB":
            return 0.5 - here
        if not step:
            return np.zeros_like(points)
        x, y, z = ((values(points + shift) - here) / step for shift in step * np.eye(3))
        if has_colour and mode == "CURL":
            return np.c_[y[:, 2] - z[:, 1], z[:, 0] - x[:, 2], x[:, 1] - y[:, 0]]
        return -np.c_[x.mean(axis=1), y.mean(axis=1), z.mean(axis=1)]

    return pushes


def _has_colour(image: Any) -> bool:
    """Blender leaves the colour of a texture at zero if it has only an intensity."""
    points = np.random.default_rng(0).normal(size=(_PROBES, 3)).tolist()
    return any(any(image.evaluate(point)[:3]) for point in points)


def sample_pattern(
    pushes: Pushes, to_pattern: Floats, low: Floats, high: Floats, *, is_flat: bool
) -> Work[tuple[Pattern, bool]]:
    """Also whether the grid covers the structure, whose bounds in m are `low` and `high`.

    `to_pattern` is (F, 3, 4), from m. The grid is as coarse as the pattern allows. It reaches as
    far again as the structure is large, unless that takes too many nodes.
    """

    def box(margin: float) -> tuple[Floats, Floats]:
        corners = (low + high) / 2 + CORNERS * ((high - low) / 2 + margin)
        seen = np.einsum("fij,cj->fci", to_pattern, np.c_[corners, np.ones(8)]).reshape(-1, 3)
        return (seen.min(axis=0) + seen.max(axis=0)) / 2, np.ptp(seen, axis=0)

    (middle, size), needed = box(float((high - low).max())), box(0)[1]
    cell = max(float(size.max()), 1e-6) / np.pi  # which shares no lattice with a noise
    while cell > _FINEST * size.max() and _is_too_coarse(pushes, middle, needed, cell):
        cell /= 1.25
    while np.prod(counts := np.ceil(size / cell).astype(int) + 1, dtype=float) > _MOST_NODES:
        size = np.maximum(0.95 * size, needed) if (size > needed).any() else _trimmed(size)
    first = middle - (counts - 1) * cell / 2
    nodes, rows = first + cell * np.indices(counts).reshape(3, -1).T, []
    for done in range(0, len(nodes), _AT_ONCE):
        yield "Sampling a force field", done / len(nodes)
        rows.append(pushes(nodes[done : done + _AT_ONCE]))
    to_grid = (to_pattern - np.c_[np.zeros((3, 3)), first]) / cell
    values = np.concatenate(rows).reshape(*counts, 3).astype(np.float32)
    return Pattern(to_grid, values, is_flat), bool((size >= needed).all())


def _trimmed(size: Floats) -> Floats:
    return np.minimum(size, 0.95 * size.max())


def _is_too_coarse(pushes: Pushes, middle: Floats, size: Floats, cell: float) -> bool:
    """Judged at random points, each in a cell of its own."""
    spots, within = np.random.default_rng(0).uniform(-1, 1, (2, _PROBES, 3))
    centres, within = middle + spots * size / 2, within * (size > 0)
    corners = pushes((centres[:, None] + CORNERS * (size > 0) * cell / 2).reshape(-1, 3))
    weights = np.prod((1 + CORNERS * within[:, None]) / 2, axis=2)
    between = (weights[..., None] * corners.reshape(_PROBES, 8, 3)).sum(axis=1)
    true = pushes(centres + within * cell / 2)
    return bool(np.abs(between - true).sum() > _ERROR * np.abs(true).sum())
