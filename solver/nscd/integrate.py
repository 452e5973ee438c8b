"""Integrating the bodies' velocities before the solver, and their positions after it.

With v- and v+ the velocities before and after a step h, Moreau and Jean's theta method is

    M (v+ - v-) = h f + J^T p        q(t + h) = q(t) + h (theta v+ + (1 - theta) v-)

A body stores q + (1 - theta) h v, which is the pose at which constraints are evaluated. That
advances by just h v+.

A row of `velocity` holds a body's linear and angular velocity, on the world's axes.
"""

from typing import Any

from ...model.arrays import Floats
from ...model.limits import GRAVITY
from . import tuning
from .runtime.jit import inlined, kernel
from .runtime.simd import WIDTH, root, total
from .runtime.tracing import traced
from .runtime.values import double, where
from .runtime.vectors import (
    Axes,
    add,
    along,
    axes_of,
    compose,
    cross,
    dot,
    into,
    norm,
    normalised,
    out_of,
    scaled,
    vector,
)
from .state import AWAKE, INPUT, INTEGRATOR, Record, Records

_NO_SPIN = 1e-12  # rad2 in a step: below this, the gyroscopic term is lost in rounding
_QUICK_TURN = 0.15  # rad in a step: up to this, three iterations find the midpoint of a spin


@kernel
def integrate_velocities(
    contexts: Records,
    bodies: Records,
    velocity: Floats,
    previous_velocity: Floats,
    path_ahead: Floats,
) -> float:
    """Add h f / m, which gives the free velocities. Returns twice their energy of translation.

    `path_ahead` gets the length that each body's path will soon have, for collision detection.
    """
    context, free_motion = contexts[0], 0.0
    for k in range(len(bodies)):
        body = bodies[k]
        for column in range(6):
            previous_velocity[k, column] = velocity[k, column]
        if body.state == AWAKE:
            for axis in range(3):
                if axis != context.plane:
                    velocity[k, axis] += context.step * (
                        context.gravity[axis] + body.push[axis] / body.mass
                    )
            free_motion += body.mass * dot(vector(velocity[k]), vector(velocity[k]))
        path_ahead[k] = body.path + tuning.LOOK_AHEAD_STEPS * context.step * _top_speed(
            body, velocity, k
        )
    return free_motion


@inlined
def _top_speed(body: Record, velocity: Floats, k: int) -> float:
    """An upper bound of the speed of any point of the body."""
    return norm(vector(velocity[k])) + norm(vector(velocity[k, 3:])) * body.radius


@kernel
def integrate_positions(
    contexts: Records,
    bodies: Records,
    velocities: tuple[Floats, Floats],
    inverse_masses: Floats,
    spent: Floats,
) -> None:
    """Move and rotate the bodies, and book the work of the loads.

    A load f works along the path, h f . (theta v+ + (1 - theta) v-), but adds only
    h f . (v+ + v-) / 2 to the kinetic energy. The difference is the integrator's loss. The work of
    upright gravity is not input, because it counts as potential energy.
    """
    for first in range(0, len(bodies), WIDTH):
        moves = contexts[0].driving
        for k in range(first, min(first + WIDTH, len(bodies))):
            moves |= bodies[k].state == AWAKE
        if moves:
            work, loss = _move(contexts[0], bodies, velocities, inverse_masses, first)
            spent[INPUT] += work
            spent[INTEGRATOR] += loss


@traced
def _move(context: Record, bodies: Any, velocities: Any, inverse_masses: Any, first: Any) -> Any:
    """Eight bodies, of which supports only follow their drive. Returns the work and the loss."""
    numbers, is_new = bodies.numbers_from(first)
    body, h, theta = bodies[numbers], context.step, context.theta
    is_awake, row = body.state == AWAKE, velocities[1].rows(numbers).row
    old = double(velocities[0].rows(numbers).row[:3])
    new = double(tuple(where(context.plane == axis, 0.0, row[axis]) for axis in range(3)))
    spin = double(row[3:6])

    load = along(body.push, context.gravity, body.mass)
    beyond_weight = add(load, (0.0, 0.0, GRAVITY * body.mass))
    work = h * dot(beyond_weight, along(scaled(old, 1 - theta), new, theta))
    loss = h * (theta - 0.5) * (dot(load, new) - dot(load, old))

    # A turn by the angle a is the quaternion (1, tan(a / 2) axis), normalised. Two terms of the
    # tangent's series are enough.
    squared_turn = dot(spin, spin) * (h * h)
    half = scaled(spin, (1 + squared_turn * (1 / 12)) * (h / 2))
    rotation = where(is_awake, normalised(compose((1.0, *half), body.rotation)), body.rotation)
    # Euler's equations, I dw/dt = -w x I w, by the implicit midpoint rule, which keeps the energy
    # of a free spin. Three fixed-point iterations find the midpoint.
    # They diverge for a shard that turns by radians in a step. Its wobble is too quick for the step
    # anyway, so it advances only as for the quickest turn that they can follow.
    axes, is_quick = axes_of(rotation), squared_turn > _QUICK_TURN**2
    wobbling = h * where(is_quick, _QUICK_TURN / root(squared_turn + _NO_SPIN), 1.0)
    start = middle = into(axes, spin)
    for _ in range(3):
        gyroscopic = cross(middle, into(body.inertia, middle))
        middle = along(start, into(body.inverse_inertia, gyroscopic), -wobbling / 2)
    turned_spin = out_of(axes, along(scaled(middle, 2.0), start, -1.0))

    moves = is_awake | context.driving
    path = body.path + h * (norm(new) + norm(spin) * body.radius)
    spin = where(is_awake & (squared_turn > _NO_SPIN), turned_spin, spin)
    inverse_masses.rows(numbers).write(is_awake, row=_inverse_mass(body, axes))
    body.write(moves, position=along(body.position, new, h), rotation=rotation, path=path)
    velocities[1].rows(numbers).write(moves, row=new + spin + row[6:])
    return total(where(is_awake & is_new, work, 0.0)), total(where(is_awake & is_new, loss, 0.0))


@kernel
def update_inverse_masses(bodies: Records, inverse_masses: Floats) -> None:
    """A body that is fixed or asleep gets zeros, so that no impulse moves it."""
    for first in range(0, len(bodies), WIDTH):
        _update_inverse_masses(bodies, inverse_masses, first)


@traced
def _update_inverse_masses(bodies: Any, inverse_masses: Any, first: Any) -> None:
    numbers, _ = bodies.numbers_from(first)
    body = bodies[numbers]
    row = _inverse_mass(body, axes_of(body.rotation))
    inverse_masses.rows(numbers).write(row=where(body.state == AWAKE, row, (0.0,) * WIDTH))


def _inverse_mass(body: Record, axes: Axes) -> tuple[Any, ...]:
    """1 / m, the lower triangle of R I^-1 R^T, and a spare column. The rows of R are u, v and w."""
    u, v, w = zip(*axes, strict=True)
    iu, iv, iw = (into(body.inverse_inertia, row) for row in (u, v, w))
    return (
        1 / body.mass,
        dot(iu, u),
        dot(iv, u),
        dot(iv, v),
        dot(iw, u),
        dot(iw, v),
        dot(iw, w),
        0.0,
    )
