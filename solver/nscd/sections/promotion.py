"""Finding the joints whose cheap law no longer holds, and starting them as fibre sections."""

from ....model.arrays import Floats, Ints
from .. import tuning
from ..constraints.frames import world_frame
from ..runtime.jit import called, inlined, kernel
from ..runtime.simd import all_lanes, get, total
from ..runtime.vectors import Vector, axes_of, dot, into, sub
from ..state import BOND, BOND_KIND, FIBRE_KIND, FRACTURE, SEAT, SEAT_KIND, Record, Records
from . import state as row
from .advance import commit
from .fibres import reset


@kernel
def find_promotions(
    contexts: Records,
    bodies: Records,
    watched: Ints,
    arrays: tuple[Records, Records, Records, Records],
    heavy_shares: Floats,
    promoted: Ints,
) -> int:
    """List those of the `watched` joints that need fibres, and return how many there are.

    `heavy_shares` are those of the `SectionPool`.
    """
    slots, constraints, bonds, faces = arrays
    h, count = contexts[0].step, 0
    for k in watched:
        slot, face = slots[k], faces[k]
        if slot.state == BOND and slot.kind == BOND_KIND:
            is_due = face.has_fibres and (
                bonds[k].mode >= 0 or _is_nonlinear(face, constraints[k].impulse, h)
            )
        elif slot.state == SEAT and slot.kind == SEAT_KIND and not face.crushed:
            is_due = _needs_outline(face, constraints[k], h, heavy_shares[k])
            if is_due:
                _, about_u, about_v = _pose(bodies, slot, constraints[k])
                is_due = max(abs(about_u), abs(about_v)) < tuning.FIBRE_TILT / 2
        else:
            is_due = False
        if is_due:
            promoted[count], count = k, count + 1
    return count


@inlined
def _is_nonlinear(face: Record, impulse: Floats, h: float) -> bool:
    """Whether the elastic stress anywhere on a bond is past one of its limits."""
    axial = impulse[2] * face.stress[0]
    bending = abs(impulse[3]) * face.stress[1] + abs(impulse[4]) * face.stress[2]
    shear = max(abs(impulse[0]), abs(impulse[1])) * face.stress[0]
    limits = face.linear_limits
    return (
        bending - axial > h * limits[0] or bending + axial > h * limits[1] or shear > h * limits[2]
    )


@inlined
def _seat_forces(constraint: Record, h: float) -> tuple[Vector, Vector, int]:
    """A seat's shears and torque, its thrust and moments, and how many corners are pressed."""
    fu = fv = torque = thrust = about_u = about_v = 0.0
    for point in range(4):
        x, y = constraint.points[point, 0], constraint.points[point, 1]
        u, v = constraint.impulse[3 * point] / h, constraint.impulse[3 * point + 1] / h
        n = constraint.impulse[3 * point + 2] / h
        fu, fv, torque = fu + u, fv + v, torque + x * v - y * u
        thrust, about_u, about_v = thrust + n, about_u + y * n, about_v - x * n
    pressed = 0
    for point in range(4):
        pressed += constraint.impulse[3 * point + 2] > tuning.PRESSED_CORNER * thrust * h
    return (fu, fv, torque), (thrust, about_u, about_v), pressed


@inlined
def _needs_outline(face: Record, constraint: Record, h: float, heavy_share: float) -> bool:
    """Whether four corners that cannot crush would give a seat the wrong strength."""
    thrust = 0.0
    for point in range(4):
        thrust += constraint.impulse[3 * point + 2] / h
    face.thrust += (thrust - face.thrust) * min(h / tuning.THRUST_AVERAGING, 1.0)
    lasting = min(thrust, face.thrust)  # an impact alone does not count
    is_heavy = lasting > heavy_share * face.crushing
    if not is_heavy and (face.fits_corners or lasting < 2 * face.slight):
        return False
    shear, (thrust, about_u, about_v), pressed = _seat_forces(constraint, h)
    if not is_heavy:  # two of its corners may be the same point, so it can tip on three
        return pressed <= 3 and _is_on_rim(constraint, thrust, about_u, about_v)
    if (shear[0] ** 2 + shear[1] ** 2) ** 0.5 * face.stress[0] > face.linear_limits[2]:
        return True
    axial = thrust * face.stress[0]
    bending = abs(about_u) * face.stress[1] + abs(about_v) * face.stress[2]
    return bending > axial or bending + axial > tuning.LINEAR_SHARE * face.crushing * face.stress[0]


@inlined
def _is_on_rim(constraint: Record, thrust: float, about_u: float, about_v: float) -> bool:
    """Whether the centre of pressure has reached a side of the corners' quadrilateral."""
    x, y, points = -about_v / thrust, about_u / thrust, constraint.points
    for k in range(4):
        ax, ay, bx, by = points[k, 0], points[k, 1], points[(k + 1) % 4, 0], points[(k + 1) % 4, 1]
        # These are twice the areas that the side spans with that centre, and with the anchor.
        if abs((ax - x) * (by - y) - (ay - y) * (bx - x)) < 0.1 * abs(ax * by - ay * bx):
            return True
    return False


@inlined
def _pose(bodies: Records, slot: Record, constraint: Record) -> Vector:
    """How far a joint's two frames have opened, and turned about u and v."""
    origin_a, rotation_a = world_frame(bodies[slot.a], constraint.anchor_a, constraint.rotation_a)
    origin_b, rotation_b = world_frame(bodies[slot.b], constraint.anchor_b, constraint.rotation_b)
    axes = axes_of(rotation_a)
    normal = into(axes, axes_of(rotation_b)[2])
    return dot(axes[2], sub(origin_b, origin_a)), -normal[1], normal[0]


@kernel
def start_sections(
    contexts: Records,
    bodies: Records,
    joints: Ints,
    arrays: tuple[Records, Records, Records, Records, Records, Floats],
    laws: Records,
    spent: Floats,
) -> None:
    """Give each joint's fibres the deformation that it has. What they cannot hold is fracture."""
    slots, constraints, bonds, faces, sections, packs = arrays
    context = contexts[0]
    for k in joints:
        slot, constraint, bond, section = slots[k], constraints[k], bonds[k], sections[k]
        bonded = slot.state == BOND
        if bonded:
            held = _from_bond(section, packs, bond)
        else:
            held = _from_seat(
                section, faces[k], constraint, _pose(bodies, slot, constraint), context.step
            )
        section.slip = section.rotation = 0.0
        for i in range(3):
            section.elastic[i] = 0.0
        for i in range(6):
            section.deformation[i] = 0.0
            constraint.impulse[i] = -context.step * section.force[i]
        reset(section, packs, 1.0 * bonded)
        commit(section, laws[k], packs, 1.0, bond, bonded)
        for i in range(6):
            section.increment[i] = 0.0
        spent[FRACTURE] += held - section.energy
        bond.work += (held - section.energy) * bonded
        slot.kind, context.changed = FIBRE_KIND, True


@called
def _from_bond(section: Record, packs: Floats, bond: Record) -> float:
    """Returns the bond's strain energy. Bars make the fibres stiffer than the bond's springs were,
    so the elastic deformation is scaled to keep the forces."""
    axial = about_u = about_v = energy = 0.0
    for pack in range(section.packs[0], section.packs[2]):
        at = all_lanes(packs, pack, 0)
        k, x, y = get(at, row.STIFFNESS), get(at, row.X), get(at, row.Y)
        axial, about_u, about_v = (
            axial + total(k),
            about_u + total(k * y * y),
            about_v + total(k * x * x),
        )
    for i in range(6):
        section.force[i] = bond.stiffness[i] * bond.strain[i]
        section.increment[i] = bond.strain[i]
        energy += section.force[i] * bond.strain[i] / 2
    stiffness = axial, about_u, about_v
    for i in range(3):
        scale = min(bond.stiffness[2 + i] / stiffness[i], 1.0)
        section.increment[2 + i] = scale * bond.strain[2 + i]
    for i in range(6):
        section.increment[i] += bond.plastic[i]
    bond.mode = -1
    return energy


@called
def _from_seat(section: Record, face: Record, constraint: Record, pose: Vector, h: float) -> float:
    """Returns the seat's strain energy. An overlap of its corners is forgiven, as it was there."""
    shear, normal, pressed = _seat_forces(constraint, h)
    force, increment = section.force, section.increment
    force[0], force[1], force[5] = -shear[0], -shear[1], -shear[2]
    force[2], force[3], force[4] = -normal[0], -normal[1], -normal[2]
    for i in range(6):
        increment[i] = force[i] * face.compliance[i]
    may_tip = pressed <= (2 if face.fits_corners else 3)
    if may_tip and _is_on_rim(constraint, normal[0], normal[1], normal[2]):
        about_u = pose[1] - face.closure[1] - increment[3]
        about_v = pose[2] - face.closure[2] - increment[4]
        lowest = 0.0
        for point in range(4):
            lift = constraint.points[point, 1] * about_u - constraint.points[point, 0] * about_v
            lowest = min(lowest, lift)
        increment[2] -= lowest
        increment[3] += about_u
        increment[4] += about_v
    energy = face.energy[0] + face.energy[1]
    face.energy[0] = face.energy[1] = 0
    return energy
