"""The contacts of loose pieces of soil, whose heap is to stand at the soil's angle of friction.

Left alone, the pieces heap up at about 27 degrees: in a rougher soil they roll before they slide,
and in a smoother one they lock into each other. But each stands for a mass of grains. So, as in
the discrete element method, their contacts are calibrated to give the bulk its friction mu.

A piece is loose once it has turned off its slip lines. A wedge that slides along one is not, and
so keeps Coulomb's law. In a rough soil, a loose piece's contacts resist its turning, with up to

    moment = lever x thrust,    where lever = min(_LEVER (mu - _OWN_FRICTION), 1) x its radius

In a smooth soil, its friction on other pieces falls to mu (mu / _OWN_FRICTION)^3.

Under its limit the moment is that of a spring with a dashpot. Both act on the last step's spins,
outside the sweeps, and are as stiff as that allows. With the step h and the inertia I that a
contact has to itself, they are I / h^2 and I / h, which stop a turn in two steps.
"""

import numpy as np

from ...model.arrays import Floats, Ints
from .runtime.jit import inlined, kernel
from .runtime.vectors import Vector, add, along, into, norm, scaled, sub, vector
from .state import AWAKE, VECTOR, Record, Records, record

# These and that power are calibrated on the angle of repose at 20 and 35 degrees.
_OWN_FRICTION, _LEVER = 0.5, 3.5
_TURNED = float(np.cos(np.radians(15) / 2))  # a quaternion's w, halfway to the next slip line

PIECE = record(  # for each body
    radius="f8",  # m: half of its thickness if it is soil, and otherwise zero
    friction="f8",
    is_loose="?",  # it is soil, and has turned off its slip lines
    inverse_inertia="f8",  # about the axis on which it turns most easily
    contacts="f8",  # that resist its turning in this step
    impulse=VECTOR,  # the angular impulse that they gave it
    spin=VECTOR,  # before that
)
SPRING = record(moment=VECTOR, a="i4", b="i4")  # for each slot: N m on b, and whose it is


@inlined
def _within(moment: Vector, limit: float) -> Vector:
    return scaled(moment, min(limit / (norm(moment) + 1e-30), 1.0))


@inlined
def _put(row: Floats, values: Vector) -> None:
    row[0], row[1], row[2] = values


@inlined
def _moment_limit(a: Record, b: Record, constraint: Record, step: float) -> float:
    radius = min(a.radius, b.radius) if a.radius * b.radius > 0 else a.radius + b.radius
    share = min(_LEVER * max(constraint.friction - _OWN_FRICTION, 0.0), 1.0)
    p = constraint.impulse
    return (a.is_loose | b.is_loose) * share * radius * (p[2] + p[5] + p[8] + p[11]) / step


@kernel
def loosen(pairs: Ints, records: tuple[Records, Records, Records, Records]) -> None:
    """Find the pieces that have come loose, and lower their friction if the soil is smooth."""
    bodies, slots, constraints, pieces = records
    for k in range(len(pieces)):
        pieces[k].is_loose |= pieces[k].radius > 0 and abs(bodies[k].rotation[0]) < _TURNED
    for row in pairs:
        slot, constraint = slots[row], constraints[row]
        a, b = pieces[slot.a], pieces[slot.b]
        friction = min(a.friction, b.friction)
        if a.radius * b.radius > 0 and (a.is_loose or b.is_loose) and friction < _OWN_FRICTION:
            constraint.friction = min(
                constraint.friction, friction * (friction / _OWN_FRICTION) ** 3
            )


@kernel
def resist_rolling(
    step: float,
    pairs: Ints,
    records: tuple[Records, Records, Records, Records],
    springs: Records,
    tables: tuple[Floats, Floats, Floats],
) -> float:
    """Add the moments' impulses to the free velocities. Returns the J that the last step's took."""
    bodies, slots, constraints, pieces = records
    previous_velocity, velocity, inverse_masses = tables
    lost = 0.0
    for k in range(len(pieces)):
        piece = pieces[k]
        for axis in range(3):
            lost -= piece.impulse[axis] * (piece.spin[axis] + previous_velocity[k, 3 + axis]) / 2
            piece.spin[axis], piece.impulse[axis] = previous_velocity[k, 3 + axis], 0.0
        piece.contacts = 0
    for row in pairs:
        slot = slots[row]
        a, b = pieces[slot.a], pieces[slot.b]
        if _moment_limit(a, b, constraints[row], step) > 0:
            a.contacts += bodies[slot.a].state == AWAKE
            b.contacts += bodies[slot.b].state == AWAKE
    for row in pairs:
        slot, spring = slots[row], springs[row]
        a, b = pieces[slot.a], pieces[slot.b]
        limit = _moment_limit(a, b, constraints[row], step)
        if limit <= 0 or spring.a != slot.a or spring.b != slot.b:
            spring.a, spring.b = slot.a, slot.b
            _put(spring.moment, (0.0, 0.0, 0.0))
        if limit > 0:
            softness = step * (a.contacts * a.inverse_inertia + b.contacts * b.inverse_inertia)
            change = scaled(sub(vector(a.spin), vector(b.spin)), 1 / (softness + 1e-30))
            _put(spring.moment, _within(add(vector(spring.moment), change), limit))
            moment = _within(add(vector(spring.moment), change), limit)
            _put(a.impulse, along(vector(a.impulse), moment, -step))
            _put(b.impulse, along(vector(b.impulse), moment, step))
    for k in range(len(pieces)):
        piece, w = pieces[k], inverse_masses[k]
        if piece.contacts:
            tensor = (w[1], w[2], w[4]), (w[2], w[3], w[5]), (w[4], w[5], w[6])
            gained = into(tensor, vector(piece.impulse))
            for axis in range(3):
                velocity[k, 3 + axis] += gained[axis]
        else:
            _put(piece.impulse, (0.0, 0.0, 0.0))
    return lost
