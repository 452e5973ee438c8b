"""A model's joints as elastic bonds, and how near their forces are to their strength."""

from dataclasses import replace

import numpy as np

from ..model.arrays import Bools, Floats, Ints, into
from ..model.joints import (
    BENDING_U,
    COMPRESSION,
    GROUND,
    HINGE,
    POINT,
    TENSION,
    TORSION,
    Envelope,
    Joints,
)
from ..model.limits import GRAVITY
from ..model.model import Model

FREE = 1e15  # the strength of a row that carries nothing
_MOST_DRY = 10.0  # the utilisation of a dry joint grows without bound as its pressure vanishes
SUDDEN = 0.1  # of the elongation at rupture: what a ductile joint slips or is crushed by


def oriented(model: Model) -> Joints:
    """The joints with their wider body first, whose face gives the normal, and hinges along u."""
    joints, contacts = model.joints, model.joints.contacts
    u, v, normal = contacts.axes.transpose(1, 0, 2)
    first, second = (
        model.bodies.reach(own, u) * model.bodies.reach(own, v) for own in joints.pairs.T
    )
    swap = (joints.pairs[:, 1] == GROUND) | (second > 1.01 * first)
    hinged = (joints.kind == HINGE)[:, None]
    mix = np.where(hinged, np.abs(into(contacts.axes[:, :2], joints.hinge_axis)), [1, 0])
    u, normal = np.where(hinged, joints.hinge_axis, u), np.where(swap[:, None], -normal, normal)

    def turned(values: Floats) -> Floats:
        return np.column_stack(
            [(mix**2 * values).sum(axis=1), (mix**2 * values[:, ::-1]).sum(axis=1)]
        )

    def with_moments(capacity: Floats) -> Floats:
        return np.column_stack(
            [capacity[:, :BENDING_U], turned(capacity[:, BENDING_U:TORSION]), capacity[:, TORSION]]
        )

    contacts = replace(
        contacts,
        pairs=np.where(swap[:, None], joints.pairs[:, ::-1], joints.pairs),
        axes=np.stack([u, np.cross(normal, u), normal], axis=1),
        inertia=turned(contacts.inertia),
        moduli=np.column_stack([turned(contacts.moduli[:, :2]), contacts.moduli[:, 2]]),
    )
    return replace(
        joints,
        contacts=contacts,
        capacity=with_moments(joints.capacity),
        unloaded=with_moments(joints.unloaded),
    )


def to_contact(model: Model, joints: Joints) -> Floats:
    """(J, 3, 3): what turns the forces and moments of oriented joints into the model's."""
    sign = np.where(joints.pairs[:, 0] == model.joints.pairs[:, 0], 1, -1)[:, None, None]
    return sign * model.joints.contacts.axes @ joints.contacts.axes.transpose(0, 2, 1)


def free_rows(joints: Joints) -> Bools:
    """(J, 6) of oriented joints."""
    free = np.zeros((len(joints), 6), bool)
    free[joints.kind == HINGE, 3] = free[joints.kind == POINT, 3:] = True
    return free


def is_ductile(joints: Joints) -> Bools:
    return (joints.rupture[:, 0] > 0) & joints.plastic.any(axis=1)


def envelope_of(model: Model, joints: Joints) -> Envelope:
    none, own = np.zeros(len(joints)), joints.unloaded
    if model.scenario.thresholds == "single":
        return Envelope(own[:, [COMPRESSION] * 6], np.zeros((len(joints), 2)), none, none)
    reinforced = is_ductile(joints) & (2 * own[:, TENSION] < own[:, COMPRESSION])
    # Compression helps an uncracked section within its kern, a stress block twice as much.
    lever = joints.contacts.moduli[:, :2] * ((1 + reinforced) / joints.contacts.area)[:, None]
    return Envelope(own.copy(), lever, joints.friction, none + 1)


def corners_of(joints: Joints) -> Floats:
    """(J, 4, 3) on each joint's axes, from its anchor."""
    return into(joints.contacts.axes[:, None], joints.contacts.corners - joints.anchor[:, None])


def dry_envelope(joints: Joints) -> Envelope:
    """Without its bond a joint slides at its friction, and opens once the thrust is at its edge."""
    strength = joints.unloaded * (np.arange(6) == COMPRESSION)
    lever = np.abs(corners_of(joints)[..., 1::-1]).max(axis=1)
    return Envelope(strength, lever, joints.friction, np.zeros(len(joints)))


def utilisation(
    bonded: Envelope, unbonded: Envelope, dry: Bools, forces: Floats, slight: Floats
) -> tuple[Floats, Ints]:
    """And the governing mode. A dry joint that is pressed by less than `slight` is just open."""
    share, mode = bonded.where(dry, unbonded).usage(forces)
    return np.where(dry, np.minimum(share, _MOST_DRY) * (-forces[:, 2] > slight), share), mode


def slight_forces(mass: Floats, pairs: Ints) -> Floats:
    """A twentieth of the weight of each joint's lighter element."""
    return GRAVITY * np.append(mass, np.inf)[pairs].min(axis=1) / 20
