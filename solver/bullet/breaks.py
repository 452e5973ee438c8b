"""Telling from motion that a joint has broken, which Blender does not report."""

from dataclasses import dataclass, field

import numpy as np

from ...model.arrays import Bools, Floats, Ints, into, length, out_of
from ...model.joints import BENDING_U, COMPRESSION, DRY, HINGE, POINT, Bodies, Joints
from .constraints import bending_axes
from .seats import seat_points
from .time_step import Loading, half_sides

_ROW_OF_MODE = np.array([2, 2, 0, 3, 4, 5])  # the row of a joint that each mode strains


@dataclass(frozen=True)
class Gauges:
    """What it takes to measure each joint's strain. Lengths are in metres."""

    pairs: Ints
    kind: Ints
    arms: Floats  # (J, 2, 3) from each element's centroid to the anchor
    axes: Floats
    corners: Floats  # (J, P, 3) from the anchor to where a dry joint has its seats
    levers: Floats  # (J, 3) m of shift at the edge for each radian about each axis
    room: Floats  # between the two colliders
    at_capacity: Floats  # (J, 6) a sound joint's greatest strain, for a softness of 1 s2
    at_rest: Floats  # (J,) its strain under the structure's weight, likewise
    rupture: Floats  # (J, 2) see `Joints`
    yield_force: Floats  # (J, 3) N against opening, after yield in tension and in either bending
    # For each joint, the piece that the weight at rest crushes there, or -1. Older builds lack it.
    overloaded: Ints = field(default_factory=lambda: np.empty(0, int))


def make_gauges(
    bodies: Bodies, joints: Joints, loading: Loading, room: Floats, thresholds: str
) -> Gauges:
    centres = np.vstack([bodies.centroid, np.zeros(3)])
    axes = bending_axes(joints, loading)
    sides = half_sides(joints, axes)
    levers = np.column_stack([sides[:, ::-1], length(sides)])
    capacity = joints.capacity[:, [COMPRESSION]] if thresholds == "single" else joints.capacity
    at_capacity = capacity / loading.row_mass[:, _ROW_OF_MODE]
    at_capacity[:, BENDING_U:] *= levers
    levers[joints.kind == POINT] = 0
    levers[joints.kind == HINGE, 0] = 0
    return Gauges(
        joints.pairs,
        joints.kind,
        joints.anchor[:, None] - centres[joints.pairs],
        axes,
        seat_points(joints)[0] - joints.anchor[:, None],
        levers,
        room,
        at_capacity,
        loading.strain,
        joints.rupture,
        np.minimum(
            joints.plastic[:, :1],
            joints.plastic / np.column_stack([np.ones(len(joints)), sides[:, ::-1]]),
        ),
    )


def measure_strains(
    gauges: Gauges, rows: Ints, position: Floats, rotation: Floats, softness: float
) -> tuple[Floats, Floats, Floats, Bools]:
    """For the joints in `rows`: each mode's strain over the most that a sound joint shows, the
    opening, the three angles that it is meant to hold, and whether a dry one has left its seats.

    `rotation` turns each element from its pose at rest; the last pose is the ground's.
    """
    pairs, axes = gauges.pairs[rows], gauges.axes[rows]
    rotation_a, rotation_b = rotation[pairs[:, 0]], rotation[pairs[:, 1]]
    anchors = position[pairs] + into(rotation[pairs], gauges.arms[rows])
    shift = out_of(rotation_a, anchors[:, 1] - anchors[:, 0])
    relative = rotation_a.transpose(0, 2, 1) @ rotation_b

    slip, local = into(axes, shift), axes @ relative @ axes.transpose(0, 2, 1)
    # Where the second element has carried the axes. The last two hold under any turn about the
    # first axis, so they also serve a hinge.
    angles = np.abs(np.stack([local[:, 1, 2], local[:, 2, 0], local[:, 1, 0]], axis=1))
    shifts = np.column_stack([-slip[:, 2], slip[:, 2], length(slip[:, :2])])
    strain = np.column_stack([shifts, angles * gauges.levers[rows]])

    # Compression and bending close the joint, and have to be seen before the colliders meet.
    room = gauges.room[rows, None]
    limit = np.clip(
        softness * gauges.at_capacity[rows], room / 2, room * [0.7, 10, 10, 0.7, 0.7, 10]
    )
    floor = 3 * softness * gauges.at_rest[rows]
    excess = strain / np.maximum(limit, floor[:, None])
    unseated = np.zeros(len(rows), bool)

    # A dry joint may open like a hinge. It has let go once no corner is left in its seat.
    dry = np.flatnonzero(gauges.kind[rows] == DRY)
    corners = gauges.corners[rows[dry]]
    moved = length(shift[dry, None] + into(relative[dry, None], corners) - corners).min(axis=1)
    unseated[dry] = moved > np.maximum(room[dry, 0] / 2, floor[dry])
    return excess, slip[:, 2], angles * (gauges.levers[rows] > 0), unseated
