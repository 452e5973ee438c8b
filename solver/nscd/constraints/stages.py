"""The stages that every constraint goes through in a step, each with a branch for each kind.

    load         fill a batch with this step's Jacobians and the last step's impulses
    prepare      add the kind's law, once the batch has its masses
    warm_start   apply the impulses of the last step
    solve        improve the impulses, once in each sweep of `gauss_seidel.py`
    store        keep the impulses, book the work, and let bonds yield and break

A new kind needs a number in `state.py`, a file with a function for each and `total_impulse`,
and a branch wherever this file or `gauss_seidel.py` tests a kind. Its per-joint records join
`batch.ConstraintArrays`.
"""

from ....model.arrays import Floats, Ints
from .. import tuning
from ..runtime.jit import called, inlined, kernel
from ..runtime.simd import (
    WIDTH,
    all_lanes,
    gather,
    get,
    prefetch,
    prefetch_fields,
    total,
    trailing_zeros,
)
from ..runtime.threads import fetch_add
from ..runtime.tracing import traced
from ..runtime.vectors import add, along, assign, cross, dot, out_of, vector
from ..state import (
    BOND,
    BOND_KIND,
    DAMPING,
    FIBRE_KIND,
    FRACTURE,
    FREE,
    FRICTION,
    INPUT,
    INTEGRATOR,
    SEAT_KIND,
    SHOCK,
    Records,
)
from . import bond, contact, fibre, seat
from .batch import (
    ARMS,
    BONDS,
    CONSTRAINTS,
    END,
    FACES,
    FRAME,
    INVERSE_MASSES,
    MASS_ROWS,
    RESULT,
    ROWS,
    SLOTS,
    A,
    At,
    ConstraintArrays,
    Layout,
    Six,
    body_velocities,
    frame,
    get3,
    prefetch_next,
    prepare_dynamics,
    put6,
    relative_velocity,
)


@kernel
def prepare_batches(
    counters: Ints,
    _worker: int,
    _workers: int,
    contexts: Records,
    bodies: Records,
    body_tables: tuple[Floats, Floats],
    arrays: ConstraintArrays,
    layout: Layout,
) -> None:
    """`body_tables` are the bodies' velocities before the step, and their inverse masses."""
    context, (batches, lanes, kinds) = contexts[0], layout
    while True:
        first = fetch_add(counters, 0, tuning.BATCHES_PER_CHUNK)
        if first >= len(lanes):
            return
        for batch in range(first, min(first + tuning.BATCHES_PER_CHUNK, len(lanes))):
            table, at = batches[batch], all_lanes(batches, batch, 0)
            kind, numbers = kinds[batch], lanes[batch]
            if batch + 2 < len(lanes):
                _prefetch_to_load(arrays, lanes[batch + 2])
                _prefetch_joints(arrays, lanes[batch + 2], kinds[batch + 2])
                _prefetch_bodies(bodies, arrays[SLOTS], lanes[batch + 1])
            if kind == FIBRE_KIND:
                fibre.prepare(context, bodies, body_tables, arrays, at, table, numbers)
                continue
            if kind == BOND_KIND:
                bond.load(context, bodies, arrays, at, numbers)
            else:
                ended = contact.load(bodies, arrays, at, numbers)
                while ended:  # collision detection takes over from these seats after this step
                    lane, ended = trailing_zeros(ended), ended & ended - 1
                    arrays[SLOTS][numbers[lane]].state, context.changed = FREE, True
            prefetch_next(at, 0, ROWS // 2)
            prepare_dynamics(at, body_tables[0], body_tables[1])
            prefetch_next(at, ROWS // 2, ROWS)
            if kind == BOND_KIND:
                bond.prepare_springs(context, at)
            else:
                if kind == SEAT_KIND:
                    seat.prepare_springs(context, arrays, at, numbers)
                contact.prepare_points(context, at)
                if kind == SEAT_KIND:
                    seat.take_back_drift(context, arrays, at, numbers)


@kernel
def store_batches(
    counters: Ints,
    _worker: int,
    _workers: int,
    contexts: Records,
    velocities: tuple[Floats, Floats],
    arrays: ConstraintArrays,
    layout: Layout,
    spent_by_chunk: Floats,
) -> None:
    """`velocities` are those before and after the step.

    Each chunk books its energies in a row of its own, so their sum does not depend on the threads.
    """
    context, (batches, lanes, kinds) = contexts[0], layout
    while True:
        first = fetch_add(counters, 0, tuning.BATCHES_PER_CHUNK)
        if first >= len(lanes):
            return
        spent = spent_by_chunk[first // tuning.BATCHES_PER_CHUNK]
        for batch in range(first, min(first + tuning.BATCHES_PER_CHUNK, len(lanes))):
            table, at = batches[batch], all_lanes(batches, batch, 0)
            if batch + 1 < len(lanes):
                _prefetch_to_store(arrays, lanes[batch + 1])
                _prefetch_joints(arrays, lanes[batch + 1], kinds[batch + 1])
            a, b = body_velocities(at, velocities[1])
            put6(at, END, relative_velocity(at, a, b))
            if context.driving:
                spent[INPUT] += _support_work(kinds[batch], at, velocities)
            prefetch_next(at, A, ROWS)
            kind, numbers = kinds[batch], lanes[batch]
            if kind == BOND_KIND:
                yielding, viscous, numerical, plastic = bond.store(context, arrays, at, numbers)
                spent[DAMPING] += viscous
                spent[INTEGRATOR] += numerical
                spent[FRACTURE] += plastic
                while yielding:
                    lane, yielding = trailing_zeros(yielding), yielding & yielding - 1
                    k = numbers[lane]
                    if bond.fails(arrays[BONDS][k], table, lane):
                        slot, constraint = arrays[SLOTS][k], arrays[CONSTRAINTS][k]
                        bond.break_bond(context, slot, constraint, arrays[BONDS][k], spent)
            elif kind == FIBRE_KIND:
                fibre.store(context, arrays, at, table, numbers, spent)
            else:
                friction, shock = contact.store(arrays, at, numbers)
                if kind == SEAT_KIND:
                    in_shear, in_thrust = seat.store(context, arrays, at, numbers)
                    friction, shock = friction - in_shear, shock - in_thrust
                spent[FRICTION] += friction
                spent[SHOCK] += shock


@inlined
def has_six_impulses(kind: int) -> bool:
    """Those of a wrench. The other kinds have three at each of four points."""
    return kind in (BOND_KIND, FIBRE_KIND)


@inlined
def _total_impulse(kind: int, at: At) -> Six:
    return bond.total_impulse(at) if has_six_impulses(kind) else contact.total_impulse(at)


@traced
def _prefetch_to_load(arrays: ConstraintArrays, lanes: Ints) -> None:
    """The constraints of one colour lie scattered in memory."""
    for lane in range(WIDTH):
        prefetch(arrays[SLOTS], lanes[lane])
        prefetch(arrays[CONSTRAINTS], lanes[lane])


@traced
def _prefetch_to_store(arrays: ConstraintArrays, lanes: Ints) -> None:
    for lane in range(WIDTH):
        prefetch_fields(arrays[CONSTRAINTS], lanes[lane], "impulse", "impulse")


@inlined
def _prefetch_joints(arrays: ConstraintArrays, lanes: Ints, kind: int) -> None:
    for lane in range(WIDTH * (kind == BOND_KIND)):
        prefetch(arrays[BONDS], lanes[lane])
    for lane in range(WIDTH * (kind == SEAT_KIND)):
        prefetch(arrays[FACES], lanes[lane])


@inlined
def _prefetch_bodies(bodies: Records, slots: Records, lanes: Ints) -> None:
    for lane in range(WIDTH):
        slot = slots[max(lanes[lane], 0)]
        _prefetch_pose(bodies, slot.a)
        _prefetch_pose(bodies, slot.b)


@traced
def _prefetch_pose(bodies: Records, body: int) -> None:
    prefetch_fields(bodies, body, "position", "rotation")


@called
def _support_work(kind: int, at: At, velocities: tuple[Floats, Floats]) -> float:
    """The work of moving supports: their impulse times their mean velocity, turning included."""
    impulse, work = _total_impulse(kind, at), 0.0
    force, moment = out_of(frame(at), impulse[:3]), out_of(frame(at), impulse[3:])
    for side in range(2):
        before, after = gather(velocities[0], at, A + side), gather(velocities[1], at, A + side)
        # 1 for a support, which has no inverse mass, and next to 0 for any other body.
        is_support = 1e-20 / (get(at, INVERSE_MASSES + MASS_ROWS * side) + 1e-20)
        about_centroid = add(moment, cross(get3(at, ARMS + 3 * side), force))
        travel = dot(force, add(before[:3], after[:3]))
        turning = dot(about_centroid, add(before[3:6], after[3:6]))
        work += total(is_support * (travel + turning)) * (0.5 - side)
    return work


@kernel
def read_batches(
    contexts: Records, bodies: Records, slots: Records, layout: Layout, readings: Records
) -> None:
    """The forces of the last step. A contact's acts at its centre of pressure, n x M / N."""
    batches, lanes, kinds = layout
    for batch in range(len(lanes)):
        table, at = batches[batch], all_lanes(batches, batch, 0)
        put6(at, RESULT, _total_impulse(kinds[batch], at))
        for lane in range(WIDTH):
            k = lanes[batch, lane]
            if k < 0:
                break
            column, reading = table[:, lane], readings[k]
            for row in range(6):
                reading.wrench[row] = column[RESULT + row] / contexts[0].step
            axes = vector(column[FRAME:]), vector(column[FRAME + 3 :]), vector(column[FRAME + 6 :])
            assign(reading.force, out_of(axes, vector(reading.wrench)))
            point = add(vector(bodies[int(column[A])].position), vector(column[ARMS:]))
            reading.active = pressed = slots[k].state != BOND and reading.wrench[2] > 0
            if kinds[batch] == FIBRE_KIND:
                reading.sliding = pressed and fibre.is_sliding(column)
            else:
                reading.sliding = pressed and contact.is_sliding(column)
            if pressed:
                moment = out_of(axes, vector(reading.wrench[3:]))
                point = along(point, cross(axes[2], moment), 1.0 / reading.wrench[2])
            assign(reading.point, point)
