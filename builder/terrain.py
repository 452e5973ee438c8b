"""Standing a structure on ground of any shape.

A piece that touches the ground, or is sunk into it, is cut by a plane just above it. The foot below
that plane is a support. So all that can move starts clear of the ground, and convex pieces stay so.
"""

from dataclasses import replace

import numpy as np
import shapely

from ..geometry.booleans import thickness, to_mesh, to_solid
from ..geometry.solids import mass_properties
from ..geometry.terrain import heights_on, prisms
from ..model.arrays import Floats, owners, unit
from ..model.fracture import FRACTURES
from ..model.progress import Work
from ..model.search import Search
from ..model.structure import Mesh, Structure
from ..model.surroundings import Obstacle, Surroundings
from .ground import IN_GROUND, footings

# Lengths in metres.
_CLEAR = 0.005  # between the ground and what stands on a foot
_FOOT = 0.03  # the least height of a foot
_STUB = 0.04  # a piece that would keep less than this above its foot is a support as a whole
_HOVER = 0.1  # a wider gap between the ground and the structure is warned of
_SLIP = 0.05  # of its height, by which a shot's structure may miss the ground and still stand on it
_MUCH = 0.25  # of the volume: if more lies in the ground, that is warned of


def stand_on_terrain(structure: Structure, search: Search) -> Work[Structure]:
    """The same object, unless it has a terrain. One that the plain soil stands for is dropped."""
    if not len(structure.terrain):
        return structure
    terrain, (low, high) = structure.terrain, structure.bounds()
    is_at_base = np.abs(terrain[:, :, 2] - low[:, 2].min()).max() <= search.distance_m + 1e-4
    if is_at_base and search.ground:
        return replace(structure, terrain=terrain[:0])
    reach = search.distance_m if search.ground else -_CLEAR
    tree = shapely.STRtree(shapely.polygons(terrain[:, :, :2]))
    element, triangle = tree.query(shapely.box(*low[:, :2].T, *high[:, :2].T))
    gap = np.full(len(structure), np.inf)
    np.minimum.at(gap, element, low[element, 2] - terrain[triangle, :, 2].max(axis=1))
    is_shot = search.pattern in FRACTURES and search.ground
    if is_shot and 0 < gap.min() < min(_HOVER, _SLIP * np.ptp(structure.vertices[:, 2])):
        reach += gap.min()  # it was meant to stand there
    reasons, pieces = structure.labels["ground"].copy(), {}
    near = np.flatnonzero((gap <= reach) & ~footings(structure.labels)).tolist()
    for done, number in enumerate(near):
        if done % 50 == 0:
            yield "Standing it on the ground", done / len(near)
        mesh = structure.mesh(number)
        if (plane := _plane_over_ground(mesh.vertices, terrain, tree)) is None:
            continue
        above = mesh.vertices @ plane[:3] - plane[3]
        if above.min() > reach:
            continue
        level = max(_CLEAR, above.min() + _FOOT)
        if above.max() < level + _STUB:
            reasons[number] = IN_GROUND
        elif halves := _split(mesh, plane[:3], plane[3] + level, is_sunk=above.min() < 0):
            pieces[number] = halves
    counts = np.array([len(pieces.get(number, [0])) for number in range(len(structure))])
    stood = replace(structure, labels=structure.labels | {"ground": reasons}).substitute(pieces)
    stood.labels["ground"][(np.cumsum(counts) - 1)[list(pieces)]] = IN_GROUND
    return stood.noting(*_warnings(stood, float(gap.min()), search))


def _plane_over_ground(points: Floats, terrain: Floats, tree: shapely.STRtree) -> Floats | None:
    """Its normal and level. It is fitted to the ground under the points, and lifted clear of it."""
    plan = shapely.convex_hull(shapely.multipoints(points[:, :2]))
    rows = tree.query(plan, "intersects")
    shared = shapely.intersection(tree.geometries[rows], plan)
    is_wide = shapely.area(shared) > 1e-6 * plan.area
    if not is_wide.any():
        return None
    flat, which = shapely.get_coordinates(shared[is_wide], return_index=True)
    ground = np.c_[flat, heights_on(terrain[rows[is_wide][which]], flat)]
    centred = ground - ground.mean(axis=0)
    normal = unit(np.r_[-np.linalg.lstsq(centred[:, :2], centred[:, 2], rcond=1e-3)[0], 1])
    return np.r_[normal, (ground @ normal).max()]


def _split(mesh: Mesh, normal: Floats, level: float, *, is_sunk: bool) -> list[Mesh]:
    """What is above the plane, and last the foot. Nothing if just a corner comes near."""
    if (solid := to_solid(mesh, traced=True)) is None:
        return []
    upper, foot = solid.split_by_plane(tuple(normal), level)
    if thickness(foot) < (1e-3 if is_sunk else _FOOT / 4) or upper.is_empty():
        return []
    return [to_mesh(upper), to_mesh(foot)]


def _warnings(structure: Structure, gap: float, search: Search) -> list[str]:
    is_foot = structure.labels["ground"] == IN_GROUND
    if not is_foot.any():
        hovers = _HOVER < gap < np.inf and search.ground and search.ground_level_m is None
        hovers &= search.pattern not in FRACTURES  # a shot's structure falls to the visible ground
        return [
            f"The structure is {gap:.2g} m above the visible ground, and stands on an unseen one. "
            "Lower it, or give it supports and switch Ground off."
        ] * bool(hovers)
    element = owners(structure.triangle_start)
    volume = mass_properties(structure.vertices, structure.triangles, element)[0]
    share = volume[is_foot].sum() / volume.sum()
    return [
        f"{share:.0%} of the structure lies in the ground, and is held fast there. To let that "
        "part fail too, give the ground the role Ignored."
    ] * bool(share > _MUCH)


def terrain_around(structure: Structure) -> Surroundings:
    parts = prisms(structure.terrain)
    return Surroundings([Obstacle("the ground", parts)] if parts else [])
