"""Convex parts for collisions, set back so that no two elements' parts touch at rest.

A joint has to carry its load alone until it breaks, and its two elements have to collide
afterwards. So collisions stay on, and the colliders keep a clearance.
"""

from collections import defaultdict
from dataclasses import fields

import numpy as np

from ..geometry.boxes import box_separation, overlapping
from ..geometry.convex import convex_parts, corners_of, hull_separation, planes_of
from ..geometry.faces import fit_boxes
from ..geometry.solids import CORNERS
from ..model.arrays import Floats, Ints, batches, dot, into, out_of, starts
from ..model.colliders import Colliders
from ..model.joints import GROUND, HINGE, POINT, Bodies, Joints
from ..model.progress import Work
from ..model.structure import Structure
from .discretise import thin_sections


def choose_clearance(bodies: Bodies) -> float:
    """Wide enough to tell a broken joint from a strained one, and too narrow to see."""
    return float(np.clip(np.median(bodies.thickness) / 50, 1e-4, 2e-3))


def make_colliders(structure: Structure, bodies: Bodies, joints: Joints) -> Work[Colliders]:
    clearance = choose_clearance(bodies)
    element, parts, hulls = yield from exact_parts(structure, bodies)
    is_box = np.array([k not in hulls for k in range(len(element))])
    base = np.minimum(clearance / 2, parts.thickness / 8)
    inset = np.repeat(base[:, None], 3, axis=1)
    cuts: dict[int, list[Floats]] = defaultdict(list)

    def corners(part: int) -> Floats:
        if part in hulls:
            return hulls[part]
        return parts.centre[part] + (CORNERS * parts.half[part]) @ parts.axes[part]

    def set_back(rows: Ints, direction: Floats, depth: Floats) -> None:
        # A box stays a box about its centre, because Bullet takes that for its centre of mass.
        np.maximum.at(inset, rows, np.abs(into(parts.axes[rows], direction)) * depth[:, None])
        for k in np.flatnonzero(~is_box[rows]):
            top = (hulls[rows[k]] @ direction[k]).max()
            cuts[rows[k]].append(np.r_[direction[k], depth[k] - top])

    extent = out_of(np.abs(parts.axes), parts.half)
    pairs = overlapping(
        parts.centre - extent + base[:, None] / 8, parts.centre + extent - base[:, None] / 8
    )
    pairs = pairs[element[pairs[:, 0]] != element[pairs[:, 1]]]
    planes = {part: planes_of(points) for part, points in hulls.items()}
    for rows in batches(np.where(is_box[pairs].all(axis=1), 1, 40), 20_000):
        yield "Shaping colliders", rows.start / len(pairs)
        own = pairs[rows]
        gap, direction = box_separation(parts, own)
        slight = -base[own].min(axis=1) / 4
        for k in np.flatnonzero((gap < slight) & ~is_box[own].all(axis=1)):
            a, b = own[k]
            gap[k], direction[k] = _separation(
                corners(a), corners(b), planes.get(a), planes.get(b), slight[k]
            )
        deep = gap < slight
        own, gap, direction = own[deep], gap[deep], direction[deep]
        # The part that has more to give along the direction gives more.
        room = np.stack([parts.reach(side, direction) for side in own.T], axis=1)
        depth = -gap[:, None] * room / room.sum(axis=1, keepdims=True) + base[own]
        set_back(own[:, 0], direction, depth[:, 0])
        set_back(own[:, 1], -direction, depth[:, 1])

    first_part = starts(np.bincount(element))
    for own, plane in _hinge_cuts(bodies, joints):
        for part in range(first_part[own], first_part[own + 1]):
            cuts[part].append(plane)
    half = np.maximum(parts.half - inset, parts.half / 20)
    margin = base / 2
    points = [np.empty((0, 3))] * len(element)
    for done, part in enumerate(shaped := sorted({*hulls, *cuts})):
        yield "Shaping colliders", done / len(shaped)
        if part in hulls:
            skin = planes[part] + [0, 0, 0, base[part]]
        else:
            normals = np.r_[parts.axes[part], -parts.axes[part]]
            skin = np.column_stack(
                [normals, -normals @ parts.centre[part] - np.tile(half[part], 2)]
            )
        points[part] = _trimmed(corners(part), np.vstack([skin, *cuts[part]]), margin[part])
        is_box[part] = False
    return Colliders(
        element,
        is_box,
        parts.axes,
        parts.centre,
        half,
        np.concatenate(points),
        starts([len(own) for own in points]),
        margin,
        np.minimum.reduceat(base, first_part[:-1]),
        clearance,
    )


def exact_parts(
    structure: Structure, bodies: Bodies
) -> Work[tuple[Ints, Bodies, dict[int, Floats]]]:
    """Each part's element, the boxes around the parts, and the points of those that are none."""
    split, thin = {}, ~bodies.is_box
    if thin.any():
        thin = thin_sections(structure, bodies)
    for done, own in enumerate(others := np.flatnonzero(~bodies.is_box).tolist()):
        yield "Splitting into convex parts", done / len(others)
        # A rolled section collides as its hull. Its mass and its joints keep the true shape.
        split[own] = (
            [structure.mesh(own).vertices] if thin[own] else convex_parts(structure.mesh(own))
        )
    counts = np.ones(len(structure), int)
    counts[others] = [len(parts) for parts in split.values()]
    element = np.repeat(np.arange(len(structure)), counts)
    boxes = Bodies(*(getattr(bodies, spec.name)[element] for spec in fields(Bodies)))
    rows = np.flatnonzero(~bodies.is_box[element])
    clouds = [points for parts in split.values() for points in parts]
    if clouds:
        boxes.centre[rows], boxes.half[rows] = fit_boxes(
            np.concatenate(clouds), starts([len(points) for points in clouds]), boxes.axes[rows]
        )
    hulls = {}
    for part, points in zip(rows.tolist(), clouds, strict=True):
        local = (points - boxes.centre[part]) @ boxes.axes[part].T
        strays = np.abs(local - CORNERS[:, None] * boxes.half[part]).max(axis=2).min(axis=1)
        if strays.max() > 1e-4 or counts[element[part]] == 1:
            hulls[part] = points
    return element, boxes, hulls


def _separation(
    first: Floats, second: Floats, own: Floats | None, other: Floats | None, enough: float
) -> tuple[float, Floats]:
    """The gap between two hulls. Their own faces often show it, which saves the exact search."""
    normals = [sign * p[:, :3] for sign, p in ((1, own), (-1, other)) if p is not None]
    directions = np.concatenate(normals)
    gaps = (second @ directions.T).min(axis=0) - (first @ directions.T).max(axis=0)
    if gaps.max() >= enough or len(first) * len(second) > 200_000:
        return float(gaps.max()), directions[gaps.argmax()]
    return hull_separation(first, second)


def _trimmed(points: Floats, planes: Floats, margin: float) -> Floats:
    """What the planes leave of a part, less the margin; at the least, a speck in its middle."""
    planes = planes + np.array([0, 0, 0, margin])
    middle = points.mean(axis=0)
    for inside in (middle, *(middle + (points[:: 1 + len(points) // 16] - middle) / 2)):
        if (planes[:, :3] @ inside + planes[:, 3]).max() < -margin / 100:
            corners = corners_of(planes, inside)
            if corners is not None:
                return corners
    return middle + (points - middle) / 50


def _hinge_cuts(bodies: Bodies, joints: Joints) -> list[tuple[int, Floats]]:
    """Planes that taper a member's end toward its hinge, so that it turns up to 45 degrees."""
    cuts = []
    for side, sign in enumerate((1, -1)):
        rows = np.flatnonzero(
            np.isin(joints.kind, (HINGE, POINT)) & (joints.pairs[:, side] != GROUND)
        )
        key = joints.cluster[rows] * len(bodies.volume) + joints.pairs[rows, side]
        rows = rows[np.unique(key, return_index=True)[1]]
        member, normal = joints.pairs[rows, side], sign * joints.contacts.normal[rows]
        offset = joints.anchor[rows] - bodies.centre[member]
        along, axis = bodies.reach(member, normal), joints.hinge_axis[rows]
        at_end = dot(offset, normal) > 0.8 * along
        directions = (np.cross(normal, axis), axis)
        widths = [bodies.reach(member, direction) for direction in directions]
        # Only a member that the joint spans is tapered: not the slab that a column carries.
        fill = np.bincount(joints.cluster, joints.contacts.area)[joints.cluster[rows]]
        spanned = at_end & (np.sqrt(fill) > 0.5 * 2 * np.minimum(*widths))
        depth = np.minimum(np.minimum(*widths), 0.8 * along)
        for direction, width, turns in zip(
            directions, widths, (True, joints.kind[rows] == POINT), strict=True
        ):
            centred = np.abs(dot(offset, direction)) < 0.5 * width
            for k in np.flatnonzero(spanned & centred & turns):
                for way in (1, -1):
                    slope = normal[k] * width[k] + way * direction[k] * depth[k]
                    slope /= np.linalg.norm(slope)
                    cuts.append((int(member[k]), np.r_[slope, -slope @ joints.anchor[rows[k]]]))
    return cuts
