"""What a solved step does to each fibre section: its damage, its next strengths, and its end."""

from ....model.arrays import Floats, Ints
from ....model.joints import BENDING_U, BENDING_V, COMPRESSION, SHEAR, TENSION, TORSION
from ....model.sections import REINFORCED, STEEL
from ...joints import shear
from ...joints.plastic import SUDDEN
from .. import tuning
from ..runtime.jit import called, inlined, jitted, kernel
from ..runtime.threads import fetch_add
from ..state import (
    BOND,
    DAMPING,
    FRACTURE,
    FREE,
    FRICTION,
    INTEGRATOR,
    SEAT,
    SEAT_KIND,
    Record,
    Records,
)
from .fibres import advance_brittle, residual_force
from .steel import advance_steel, restrain_warping

jitted(shear)
_SLIDER_ROWS = (0, 1, 5)  # of a wrench: the two shears and the torque
_HOLDS = -1  # in place of a mode
_SLACK_ROTATION = 1.5  # times the rotation of rupture, which ends slack bars too; assumed


@kernel
def advance_sections(
    counters: Ints,
    _worker: int,
    _workers: int,
    contexts: Records,
    joints: Ints,
    arrays: tuple[Records, Records, Records, Records, Records, Floats],
    laws: Records,
    heavy_shares: Floats,
    spent_by_chunk: Floats,
) -> None:
    """Each chunk of `joints` books its energies in a row of its own."""
    slots, constraints, bonds, faces, sections, packs = arrays
    context = contexts[0]
    while True:
        first = fetch_add(counters, 0, tuning.SECTIONS_PER_CHUNK)
        if first >= len(joints):
            return
        spent = spent_by_chunk[first // tuning.SECTIONS_PER_CHUNK]
        for k in joints[first : first + tuning.SECTIONS_PER_CHUNK]:
            slot, bond, face, section, law = slots[k], bonds[k], faces[k], sections[k], laws[k]
            bonded = slot.state == BOND
            rate, work, sliding, shares = commit(section, law, packs, section.lag, bond, bonded)
            spent[DAMPING] += rate * (section.lag - 1)
            spent[INTEGRATOR] += rate / 2
            spent[FRACTURE] += work + sliding * bonded
            spent[FRICTION] += sliding * (not bonded)
            bond.work += work + sliding * bonded
            if law.family in (REINFORCED, STEEL):
                ended = _judge_ductile(section, law, bond, face, shares)
            else:
                ended = _judge_masonry(
                    context, slot, section, law, bond, face, shares, heavy_shares[k]
                )
            if ended:
                _lose_teeth(law)
                if face.crushed and not face.rubble:
                    face.rubble = residual_force(section, packs)
                _demote(context, slot, constraints[k], section, bond, face, spent)


@called
def commit(
    section: Record, law: Record, packs: Floats, lag: float, bond: Record, bonded: bool
) -> tuple[float, float, float, tuple[float, float, float, float, float]]:
    """Apply the section's `increment` and `force`, and set its strengths for the next step.

    Returns k times the squared elastic change, the inelastic work of the fibres and of the sliders,
    and the shares of the section that are bonded, crushed, and of whole, yielded and taut steel.
    """
    increment, force, weakened = section.increment, section.force, bond.weakened if bonded else 1.0
    energy = rate = sliding = slip_squared = 0.0
    for k in range(3):
        row = _SLIDER_ROWS[k]
        change = (force[row] / section.stiffness[k] - section.elastic[k]) / lag
        section.elastic[k] += change
        energy += section.stiffness[k] * section.elastic[k] ** 2 / 2
        rate += section.stiffness[k] * change**2
        sliding += force[row] * (increment[row] - change)
        slip_squared += (increment[row] - change) ** 2 * (k < 2 and not law.slips_freely[k])
    section.slip += slip_squared**0.5
    for row in range(6):
        section.deformation[row] += increment[row]
    bent = (section.deformation[3] ** 2 + section.deformation[4] ** 2) ** 0.5
    section.rotation = max(section.rotation, bent)

    # Sliding wears a mortar's bond off, in tension too.
    unworn = 1.0 * bonded
    if law.family != REINFORCED:
        unworn *= shear.bond_left(law, section.slip)
    brittle = advance_brittle(section, packs, lag, unworn, weakened)
    steel = advance_steel(section, packs, lag, weakened, law.length)
    released = restrain_warping(section, law, packs) if law.family == STEEL else 0.0
    section.energy = energy + brittle[0] + steel[0] - released
    _set_sliders(section, law, weakened, brittle[3], brittle[4], steel[3])
    shares = brittle[3], brittle[5], steel[3], steel[4], steel[5]
    return rate + brittle[1] + steel[1], brittle[2] + steel[2] + released, sliding, shares


@inlined
def _set_sliders(
    section: Record, law: Record, weakened: float, bonded: float, pressed: float, steel: float
) -> None:
    """The last three are the shares that are bonded, pressed, and of whole steel."""
    force = section.force
    for axis in range(2):
        growth, most = 0.0, 1e30
        if law.family == STEEL:
            cohesion = law.cohesion[axis] * steel
        elif law.family == REINFORCED:
            cohesion = shear.concrete_shear(law, force, axis, section.rotation, section.slip)
        else:
            cohesion = shear.masonry_cohesion(law, axis, bonded, section.slip)
            growth = law.friction
            most = shear.masonry_limit(law, force, axis, pressed, section.slip)
        section.cohesion[axis], section.growth[axis] = weakened * cohesion, growth
        section.most[axis] = most
    left = steel if law.family in (REINFORCED, STEEL) else bonded
    section.cohesion[2], section.most[2] = (
        weakened * left * shear.twisting_strength(law, force),
        1e30,
    )
    section.growth[2] = law.friction * law.radius * (law.family != STEEL)


@inlined
def _least_opening(section: Record) -> float:
    """At any corner of the box around its fibres."""
    e = section.deformation
    return e[2] - abs(e[3]) * section.reach[1] - abs(e[4]) * section.reach[0]


@inlined
def _normal_mode(section: Record) -> int:
    """The mode after which the giving way of fibres is named."""
    e = section.deformation
    about_u, about_v = abs(e[3]) * section.reach[1], abs(e[4]) * section.reach[0]
    if abs(e[2]) > 2 * (about_u + about_v):
        return TENSION if e[2] > 0 else COMPRESSION
    return BENDING_U if about_u > about_v else BENDING_V


@inlined
def _is_overbent(section: Record, law: Record, bond: Record, taut: float) -> bool:
    """Bars that are kinked past the rotation of rupture have no ductility left. They break when
    they are pulled to their yield stress, which in a catenary may be some way farther."""
    bent = max(abs(section.deformation[3]), abs(section.deformation[4]))
    is_slack = law.family == REINFORCED and taut == 0
    return bent > bond.rupture[0] * (_SLACK_ROTATION if is_slack else 1.0)


@inlined
def _judge_ductile(
    section: Record, law: Record, bond: Record, face: Record, shares: tuple[float, ...]
) -> bool:
    """Name how a section of steel or reinforced concrete has given way, and say if it has ended."""
    _, crushed, whole, yielded, taut = shares
    e, force = section.deformation, section.force
    axis = 0 if abs(e[0]) > abs(e[1]) else 1
    sheared = section.slip > tuning.SHEAR_FAILURE_SLIP * law.depth[axis]
    if sheared:
        bond.mode = SHEAR
    elif bond.mode < 0 and (yielded > 0 or crushed > 0):
        bond.mode = _normal_mode(section)

    mode = _HOLDS
    if crushed > tuning.CRUSHED_SHARE or (law.family == STEEL and e[2] < -bond.rupture[1]):
        mode, face.crushed = COMPRESSION, force[2] < 0
    elif law.family == REINFORCED and sheared:
        # However small a joint is, its bars let it slide as far as a plastic bond does.
        is_far = section.slip > SUDDEN * bond.rupture[1]
        if is_far and shear.has_slid_apart(law, force, axis, section.rotation, section.slip):
            # A column slides down its diagonal crack, and only friction is left to slow it.
            mode, face.crushed = SHEAR, -force[2] > face.slight and not law.is_slab[axis]
            face.rubble = -force[2] * shear.LOAD_LEFT * face.crushed
    elif (e[0] ** 2 + e[1] ** 2) ** 0.5 > bond.rupture[1]:
        mode = SHEAR
    if mode == _HOLDS:
        if _least_opening(section) > bond.rupture[1]:
            mode = TENSION
        elif abs(e[5]) > bond.rupture[0]:
            mode = TORSION if whole > 0.999 else _normal_mode(section)  # a torn section twists
        elif whole < 1e-3 or bond.weakened == 0 or _is_overbent(section, law, bond, taut):
            mode = _normal_mode(section)
    if mode != _HOLDS:
        bond.mode = mode
    return mode != _HOLDS


@inlined
def _judge_masonry(
    context: Record,
    slot: Record,
    section: Record,
    law: Record,
    bond: Record,
    face: Record,
    shares: tuple[float, ...],
    heavy_share: float,
) -> bool:
    """Note when a mortared joint breaks, and say if it, or a dry one, needs its fibres no more."""
    bonded, crushed = shares[:2]
    e, thrust = section.deformation, -section.force[2]
    if slot.state == BOND:
        if bond.mode < 0 and bonded < 0.99:
            is_worn = shear.bond_left(law, section.slip) < 0.99
            bond.mode = SHEAR if is_worn else _normal_mode(section)
        # The units of a toothed cut interlock until they have slid apart.
        holding = shear.bond_left(law, section.slip) if law.toothed else bonded
        if holding * (bond.weakened > 0) < tuning.LEAST_BOND_SHARE:
            _lose_teeth(law)
            bond.mode = bond.mode if bond.mode >= 0 else _normal_mode(section)
            slot.state, bond.broken_at, context.changed = SEAT, context.time + context.step, True
    if crushed > tuning.CRUSHED_SHARE:
        bond.mode, face.crushed = COMPRESSION, True
        return True
    if (
        max(abs(e[0]) / law.depth[0], abs(e[1]) / law.depth[1]) > tuning.FIBRE_SLIP_SHARE
        or max(abs(e[3]), abs(e[4]), abs(e[5])) > tuning.FIBRE_TILT
        or _least_opening(section) > tuning.SEAT_SLACK * min(law.depth[0], law.depth[1])
    ):
        return True
    light = heavy_share * face.crushing / 2 if face.fits_corners else face.slight
    return slot.state == SEAT and crushed == 0 and thrust < light


@inlined
def _lose_teeth(law: Record) -> None:
    """From now on the joint is a plain face."""
    if law.toothed:
        law.toothed = law.shape_factor[0] = law.shape_factor[1] = 0


@called
def _demote(
    context: Record,
    slot: Record,
    constraint: Record,
    section: Record,
    bond: Record,
    face: Record,
    spent: Floats,
) -> None:
    """The joint becomes a seat, whose corners take its thrust. Its strain energy is lost.

    If four corners do not stand for an outline that is pressed, collision detection takes over.
    """
    if slot.state == BOND or (face.crushed and not bond.broken_at > 0):
        bond.broken_at = context.time + context.step
        bond.mode = bond.mode if bond.mode >= 0 else _normal_mode(section)
    spent[FRACTURE] += section.energy
    bond.work += section.energy
    thrust = max(-section.force[2], 0.0)
    for k in range(12):
        constraint.impulse[k] = thrust * context.step / 4 if k % 3 == 2 else 0.0
    seated = face.fits_corners or face.crushed or thrust < face.slight
    slot.state, slot.kind, context.changed = SEAT if seated else FREE, SEAT_KIND, True
    face.thrust = 0
