"""Finding the polygons over which elements meet face to face."""

from collections.abc import Callable

import numpy as np
import shapely

from ..geometry.boxes import overlapping
from ..geometry.faces import Faces, combine, measure
from ..geometry.overlaps import overlaps
from ..geometry.sections import contacts_from, equivalent_rectangle
from ..geometry.solids import box
from ..model.arrays import (
    Bools,
    Floats,
    Ints,
    Shapes,
    batches,
    dot,
    into,
    items_of,
    out_of,
    starts,
    unit,
)
from ..model.joints import GROUND, Bodies, Contacts
from ..model.limits import EDGE_WIDTH
from ..model.progress import Work
from ..model.structure import Structure, assemble
from .overlaps import slight_overlap
from .patches import Patches, merge_patches, transform_polygons
from .shims import held_open

_FACING = np.cos(np.radians(20))  # between two faces; warped blocks differ by this much
_SKEW = np.cos(np.radians(40))
_PARALLEL = np.cos(np.radians(3))  # a contact that opens at a wider angle is an edge
_SLACK = 5e-5  # m: more than the rounding error of a gap in 32-bit coordinates
_BATCH = 60_000  # faces


def find_contacts(
    structure: Structure,
    bodies: Bodies,
    faces: Faces,
    distance: float,
    soil: Floats,
    *,
    skew: bool = False,
    among: Callable[[Ints], Bools] | None = None,
) -> Work[Contacts]:
    """Contacts across gaps up to `distance`, among the elements and with the boxes of `soil`.

    With `skew`, wedges count too, as where a square-cut beam points at a web that runs aslant.
    `among` chooses the pairs of elements to look at. The second of a pair may be GROUND.
    """
    low, high = structure.bounds()
    reach = distance + _SLACK
    pairs = overlapping(low - reach / 2, high + reach / 2)
    if len(soil):
        ground = assemble(
            [box(*corners) for corners in soil.clip(low.min() - 1, high.max() + 1)],
            [{}] * len(soil),
        )
        ground.vertices[:] += ground.origin
        bodies, faces = combine([(bodies, faces), measure(ground)])
        near = ((low[:, None] <= soil[:, 1] + reach) & (soil[:, 0] - reach <= high[:, None])).all(
            axis=2
        )
        pairs = np.concatenate([pairs, np.argwhere(near) + np.array([0, len(structure)])])
    if among:
        pairs = pairs[among(np.where(pairs < len(structure), pairs, GROUND))]

    batch_contacts = []
    for rows in list(batches(np.diff(faces.start)[pairs].sum(axis=1), _BATCH)) or [slice(0, 0)]:
        yield "Finding contacts", rows.start / max(len(pairs), 1)
        depth = slight_overlap(bodies, pairs[rows], distance) + _SLACK
        facing = _facing_pairs(bodies, faces, pairs[rows], reach, _SKEW if skew else _FACING)
        patches = _patches(faces, *facing, reach, depth)
        patches = merge_patches(patches, lambda merged: _is_parallel(merged) | skew)
        patches = patches.take(_is_wide(patches))
        batch_contacts.append(
            contacts_from(
                pairs[rows][patches.pair],
                patches.polygon,
                patches.origin,
                patches.frame,
                patches.gap,
            )
        )
    contacts = Contacts.concatenate(batch_contacts)
    contacts.pairs[contacts.pairs >= len(structure)] = GROUND
    blocked = _blocked(contacts, bodies)
    if not skew:
        blocked |= held_open(contacts, bodies)
    return contacts.take(np.flatnonzero(~blocked)) if blocked.any() else contacts


def _facing_pairs(
    bodies: Bodies, faces: Faces, pairs: Ints, reach: float, cosine: float
) -> tuple[Ints, Ints, Ints]:
    """Pairs of faces with opposed normals, and the pair of elements that each belongs to."""
    first, pair = _near_faces(bodies, faces, pairs[:, 0], pairs[:, 1], reach)
    live = np.unique(pair)
    second, which = _near_faces(bodies, faces, pairs[live, 1], pairs[live, 0], reach)
    second_start = starts(np.bincount(live[which], minlength=len(pairs)))
    trios = [np.empty((3, 0), np.int64)]
    for rows in batches(np.diff(second_start)[pair], 4 * _BATCH):
        others, which = items_of(second_start, pair[rows])
        trio = np.stack([first[rows][which], second[others], pair[rows][which]])
        trio = trio[:, dot(faces.axes[trio[0], 2], faces.axes[trio[1], 2]) < -cosine]
        a, b, _ = trio
        spread = np.abs(faces.axes[a] @ faces.axes[b, :2].transpose(0, 2, 1))
        apart = np.abs(into(faces.axes[a], faces.centre[b] - faces.centre[a]))
        apart -= into(spread, faces.half[b])
        meet = (apart[:, :2] < faces.half[a] - _SLACK).all(axis=1) & (apart[:, 2] <= reach)
        trios.append(trio[:, meet])
    a, b, pair = np.concatenate(trios, axis=1)
    return a, b, pair


def _near_faces(
    bodies: Bodies, faces: Faces, element: Ints, other: Ints, reach: float
) -> tuple[Ints, Ints]:
    """The faces of each `element` that have the box of the `other` just in front of them."""
    face, pair = items_of(faces.start, element)
    for axis in (2, 0, 1):
        direction = faces.axes[face, axis]
        ahead = dot(direction, bodies.centre[other[pair]] - faces.centre[face])
        extent = bodies.reach(other[pair], direction)
        if axis == 2:
            near = (ahead - extent <= reach) & (ahead + extent > _SLACK)
        else:
            near = np.abs(ahead) < extent + faces.half[face, axis] - _SLACK
        face, pair = face[near], pair[near]
    return face, pair


def _patches(faces: Faces, a: Ints, b: Ints, pair: Ints, reach: float, depth: Floats) -> Patches:
    """Intersect pairs of faces on the plane between them, and keep those that stay close."""
    normal_a, normal_b = faces.axes[a, 2], faces.axes[b, 2]
    normal = unit(normal_a - normal_b)
    across = unit(np.cross(normal, faces.axes[a, 0]))
    frame = np.stack([np.cross(across, normal), across, normal], axis=1)
    origin = faces.centre[a]
    polygon = _intersections(faces, a, b, frame)
    polygon, row = shapely.get_parts(polygon, return_index=True)
    real = shapely.area(polygon) > _SLACK**2
    polygon, row = polygon[real], row[real]

    def height(face: Ints, rows: Ints, flat: Floats) -> Floats:
        """How far along the normal the face's plane lies from points of the patch's plane."""
        plane, points = faces.axes[face[rows], 2], origin[rows] + out_of(frame[rows, :2], flat)
        return dot(faces.centre[face[rows]] - points, plane) / dot(normal[rows], plane)

    flat, owner = shapely.get_coordinates(polygon, return_index=True)
    gap = height(b, row[owner], flat) - height(a, row[owner], flat)
    first = starts(np.bincount(owner))[:-1]
    narrowest, widest = np.minimum.reduceat(gap, first), np.maximum.reduceat(gap, first)
    close = (widest <= reach) & (narrowest >= -depth[pair[row]])
    polygon, row = polygon[close], row[close]
    middle = shapely.get_coordinates(shapely.centroid(polygon))
    near, far = height(a, row, middle), height(b, row, middle)
    return Patches(
        pair=pair[row],
        polygon=polygon,
        origin=origin[row] + normal[row] * ((near + far) / 2)[:, None],
        frame=frame[row],
        gap=far - near,
        wedge=(widest - narrowest)[close],
        mismatch=(normal_a + normal_b)[row],
        share=shapely.area(polygon) / np.minimum(faces.area[a], faces.area[b])[row],
    )


def _intersections(faces: Faces, a: Ints, b: Ints, frame: Floats) -> Shapes:
    turn_a, turn_b = (frame[:, :2] @ faces.axes[f, :2].transpose(0, 2, 1) for f in (a, b))
    shift = into(frame[:, :2], faces.centre[b] - faces.centre[a])
    # Rectangles with parallel sides, which most buildings are made of, need no clipping.
    plain = (
        faces.is_rectangle(a) & faces.is_rectangle(b) & (np.abs(turn_b[:, 0]).min(axis=1) < 1e-4)
    )
    half_a, half_b = into(np.abs(turn_a), faces.half[a]), into(np.abs(turn_b), faces.half[b])
    low, high = np.maximum(-half_a, shift - half_b), np.minimum(half_a, shift + half_b)
    polygon = np.empty(len(a), object)
    polygon[plain] = shapely.box(*low[plain].T, *np.maximum(low, high)[plain].T)
    if len(rest := np.flatnonzero(~plain)):
        needed, place = np.unique(np.r_[a[rest], b[rest]], return_inverse=True)
        polygon_a, polygon_b = faces.polygons(needed)[place].reshape(2, -1)
        polygon[rest] = overlaps(
            transform_polygons(polygon_a, turn_a[rest], 0 * shift[rest]),
            transform_polygons(polygon_b, turn_b[rest], shift[rest]),
        )
    return polygon


def _is_parallel(patches: Patches) -> Bools:
    parallel = dot(patches.mismatch, patches.mismatch) < 2 - 2 * _PARALLEL
    # Faces that cross, like the flat blocks of a dome, do not count as an open wedge.
    return parallel | (patches.gap < patches.wedge / 4)


def _is_wide(patches: Patches) -> Bools:
    width, _ = equivalent_rectangle(shapely.area(patches.polygon), shapely.length(patches.polygon))
    # Diagonal neighbours that overlap slightly share a strip as wide as the overlap.
    grazing = (width < EDGE_WIDTH - 1.5 * patches.gap) & (patches.share < 0.25)
    return (width >= EDGE_WIDTH) & ~grazing


def _blocked(contacts: Contacts, bodies: Bodies) -> Bools:
    """Contacts across a gap in which a third, thin element lies."""
    blocked = np.zeros(len(contacts), bool)
    wide = np.flatnonzero(contacts.gap > bodies.thickness.min() - _SLACK)
    if not len(wide):
        return blocked
    thin = np.flatnonzero(bodies.thickness < contacts.gap.max() + _SLACK)
    extent = out_of(np.abs(bodies.axes[thin]), bodies.half[thin])
    points, centre = contacts.centroid[wide], bodies.centre[thin]
    reach = contacts.gap[wide, None] / 2
    i, j = overlapping(
        np.r_[points - reach, centre - extent], np.r_[points + reach, centre + extent]
    ).T
    mixed = (i < len(wide)) & (j >= len(wide))
    contact, element = wide[i[mixed]], thin[j[mixed] - len(wide)]
    offset = contacts.centroid[contact] - bodies.centre[element]
    along = dot(offset, contacts.normal[contact])
    beside = into(bodies.axes[element], offset - along[:, None] * contacts.normal[contact])
    inside = (np.abs(beside) <= bodies.half[element]).all(axis=1)
    inside &= np.abs(along) < contacts.gap[contact] / 2
    blocked[contact[inside & (contacts.pairs[contact] != element[:, None]).all(axis=1)]] = True
    return blocked
