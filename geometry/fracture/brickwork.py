"""The cells of bricks in running bond, in level courses that follow walls in any direction.

In each course, seeds are laid along the outline of the solid's section. The head joints are the
planes halfway between them, so that corners, round towers and jambs need no rule of their own.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np
from manifold3d import Manifold
from scipy.spatial import cKDTree

from ...model.arrays import Floats, dot, length, unit
from ...model.structure import Mesh
from ..solids import area_vectors
from .cells import Cells, bisectors
from .inside import Inside
from .mortar import Mortar

_HAIR = 2e-5  # m by which a bed joint clears a level face, which so stays whole
_BEND = np.cos(np.radians(35))  # a wall runs on round a gentler corner
_APART = 0.62  # of a brick's length, between seeds that different faces lay
_UNEVEN = 0.05  # of a brick's length, by which a seed strays along the wall
_SLIVER = 0.15  # of a course: a joint of a texture that is so near a level face moves onto it
THICKEST_LEAF = 1.6  # brick lengths: a thicker wall has several leaves


def brickwork(
    mesh: Mesh,
    solid: Manifold,
    brick: tuple[float, float],
    random: np.random.Generator,
    mortar: Mortar | None = None,
) -> Cells:
    """`brick` is the length and the height. A brick reaches through its leaf of the wall."""
    levels = _drawn_levels(mesh, mortar) if mortar else _levels(mesh, brick[1])
    reach, inside = float(length(np.ptp(mesh.vertices, axis=0))), Inside(mesh)
    brick_length, planes, cells, count = (mortar.size if mortar else brick)[0], [], [], 0
    for course, (bed, top) in enumerate(pairwise(levels)):
        height, shift = bed + 0.5013 * (top - bed), course % 2 / 2
        if mortar:  # a sill or a lintel may lie within its course
            heights = height + (top - bed) * np.array([0, -0.36, 0.36])
            height = max(heights.tolist(), key=lambda level: round(solid.slice(level).area(), 4))
        rings = [np.array(ring) for ring in solid.slice(height).simplify(1e-4).to_polygons()]
        runs = [run for ring in rings for run in _runs(ring)]
        if mortar:
            runs.sort(key=partial(_rank_outer_first, mesh.vertices[:, :2].mean(axis=0)))
            spacing = partial(_drawn_places, mortar, height, shift)
        else:
            runs.sort(key=_rank)
            spacing = partial(_places, brick_length, shift, random)
        seeds = _seeds(rings, runs, brick_length, spacing, height, inside)
        heads, seed = bisectors(seeds, reach)
        beds = [(0, 0, -1, bed)] * (course > 0) + [(0, 0, 1, -top)] * (course < len(levels) - 2)
        planes += [np.tile(np.reshape(beds, (-1, 4)), (len(seeds), 1)), np.insert(heads, 2, 0, 1)]
        cells += [count + np.arange(len(seeds)).repeat(len(beds)), count + seed]
        count += len(seeds)
    return Cells.of(np.concatenate(planes), np.concatenate(cells), count)


def _level_faces(mesh: Mesh) -> list[float]:
    """Their heights, first those with the most area."""
    vectors = area_vectors(mesh.vertices, mesh.triangles)
    level = np.abs(vectors[:, 2]) > (1 - 1e-8) * length(vectors)
    at = mesh.vertices[mesh.triangles[level, 0], 2] + _HAIR * np.sign(vectors[level, 2])
    _, first, which = np.unique(at.round(3), True, True)
    return list(at[first[np.argsort(-np.bincount(which, length(vectors[level])), kind="stable")]])


def _drawn_levels(mesh: Mesh, mortar: Mortar) -> Floats:
    low, high, near = mesh.vertices[:, 2].min(), mesh.vertices[:, 2].max(), _SLIVER * mortar.size[1]
    beds = mortar.beds(low + 2 * near, high - 2 * near)
    levels = beds.copy()
    for face in reversed(_level_faces(mesh)):
        levels[np.abs(beds - face) < near] = face
    return np.asarray(np.r_[low, levels, high])


def _levels(mesh: Mesh, height: float) -> Floats:
    """The bed joints. Courses are stretched a little, so that they meet sills and lintels."""
    stops = [mesh.vertices[:, 2].min(), mesh.vertices[:, 2].max()]
    for face in _level_faces(mesh):
        if np.abs(np.array(stops) - face).min() > 0.7 * height:
            stops.append(face)
    spans = (
        np.linspace(a, b, max(round((b - a) / height), 1) + 1)[1:]
        for a, b in pairwise(sorted(stops))
    )
    return np.concatenate([[min(stops)], *spans])


def _seeds(
    rings: list[Floats],
    runs: list[Floats],
    brick: float,
    spacing: Callable[[Floats], Floats],
    height: float,
    inside: Inside,
) -> Floats:
    """The first runs lay their bricks first. The others fill what room is left."""
    if not rings:
        return np.zeros((1, 2))
    tails = np.concatenate(rings)
    sides = np.concatenate([np.roll(ring, -1, axis=0) for ring in rings]) - tails
    rows = [_along(run, brick, spacing(run), tails, sides) for run in runs]
    run, seeds = np.arange(len(rows)).repeat([len(row) for row in rows]), np.concatenate(rows)
    stays = inside(np.column_stack([seeds, np.full(len(seeds), height)]))
    pairs = cKDTree(seeds).query_pairs(_APART * brick, output_type="ndarray")
    for first, second in pairs[np.argsort(pairs[:, 0], kind="stable")].tolist():
        if stays[first] and run[first] != run[second]:
            stays[second] = False
    return seeds[stays] if stays.any() else tails.mean(axis=0)[None]


def _rank(run: Floats) -> float:
    """The longest comes first."""
    return -float(length(np.diff(run, axis=0)).sum())


def _rank_outer_first(centre: Floats, run: Floats) -> float:
    """Of two faces of one length, the one that looks away from the centre, or else to the front."""
    outward = unit(run[1] - run[0]) @ [[0, -1], [1, 0]]
    return _rank(run) - 1e-2 * float(outward @ (run[0] - centre + (0.01, -0.02)))


def _runs(ring: Floats) -> Iterator[Floats]:
    """The stretches of an outline between its sharp corners."""
    ring = np.roll(ring, -np.argmax(ring @ [1, 0.01]), axis=0)  # every course starts alike
    way = unit(np.roll(ring, -1, axis=0) - ring)
    corners = np.flatnonzero(dot(way, np.roll(way, 1, axis=0)) < _BEND).tolist() or [0]
    twice = np.vstack([ring, ring])
    for first, last in pairwise([*corners, corners[0] + len(ring)]):
        yield twice[first : last + 1]


def _places(brick: float, shift: float, random: np.random.Generator, run: Floats) -> Floats:
    """How far along a run the middles of its bricks lie."""
    steps = np.diff(run, axis=0)
    whole = np.cumsum(length(steps))[-1]
    # Measured from the origin, the bond runs on past an opening and is the same on both faces.
    first = (shift * brick - run[0] @ unit(steps)[0]) % brick if len(steps) == 1 else shift * brick
    if not len(places := np.arange(first, whole, brick)):
        places = np.array([whole / 2])
    return places + brick * random.uniform(-_UNEVEN, _UNEVEN, len(places))


def _drawn_places(mortar: Mortar, height: float, shift: float, run: Floats) -> Floats:
    steps = np.diff(run, axis=0)
    stations = np.append(0, np.cumsum(length(steps)))
    sides = zip(stations, run, steps, strict=False)
    places = np.concatenate(
        [far + mortar.middles(tail, step, height, shift) for far, tail, step in sides]
    )
    return places if len(places) else stations[-1:] / 2


def _along(run: Floats, brick: float, places: Floats, tails: Floats, sides: Floats) -> Floats:
    """Seeds behind one face of a wall, in each of its leaves."""
    steps = np.diff(run, axis=0)
    stations, way = np.append(0, np.cumsum(length(steps))), unit(steps)
    step = (np.searchsorted(stations, places) - 1).clip(0, len(steps) - 1)
    points = run[step] + (places - stations[step])[:, None] * way[step]
    inward = way[step] @ [[0, 1], [-1, 0]]
    depth = _depth(points, inward, tails, sides)
    if depth > 1.5 * stations[-1] + brick:  # the end of a wall, or a jamb
        return np.empty((0, 2))
    leaves = 1 if depth < THICKEST_LEAF * brick else round(depth / brick)
    behind = (np.arange(leaves) + 0.5) * depth / leaves
    return (points + behind[:, None, None] * inward).reshape(-1, 2)


def _depth(points: Floats, inward: Floats, tails: Floats, sides: Floats) -> float:
    """How thick the wall is behind most of these points."""
    (x, y), (u, v) = (tails - points[:, None]).transpose(2, 0, 1), inward.T[..., None]
    turn = u * sides[:, 1] - v * sides[:, 0]
    turn = np.where(turn > 1e-12, turn, np.nan)  # a side that faces away from the point
    far, share = (x * sides[:, 1] - y * sides[:, 0]) / turn, (x * v - y * u) / turn
    depths = np.where((far > 0) & (share >= 0) & (share <= 1), far, np.inf).min(axis=1)
    return float(np.sort(depths)[(len(depths) - 1) // 2])
