"""Bridging the gaps that modelling programs leave, as where a beam is set back from its column."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..geometry.faces import Faces
from ..geometry.topology import components
from ..model.arrays import Bools, Floats, Ints, dot, length
from ..model.joints import GROUND, Bodies, Contacts
from ..model.progress import Work
from ..model.structure import Structure
from .contacts import find_contacts
from .discretise import FLIGHTS
from .ground import footings
from .joints import supported

_END = 0.7  # of half an element's length: beyond this from its middle lie its ends
_BED, _PLANK = 0.05, 0.5  # m: the thickest bed under a floor, and the narrowest floor unit
_LEVEL = 0.99
_TOUCH = 1e-3  # m
# The widest gap that is not meant: in m, and as a share of the model's size.
_BY_EYE, _BY_EYE_SHARE = 0.06, 0.02


def bridge_gaps(
    structure: Structure,
    bodies: Bodies,
    faces: Faces,
    contacts: Contacts,
    soil: Floats,
    distance: float,
) -> Work[Contacts]:
    """Add contacts across gaps up to `distance`, at free ends and at unsupported elements.

    Most elements have many neighbours at such a distance, so only those pairs are searched that
    could be needed: first at the free ends, and then at what these leave unsupported.
    """
    key = [len(structure) + 1, 1]
    is_free = _free_ends(bodies, contacts)
    lacks_floor = partial(_flight_to_floor, structure, contacts)
    lacks_seat = partial(_floor_to_beam, structure, bodies, contacts)

    def search(is_wanted: Callable[[Ints], Bools]) -> Work[Contacts]:
        def among(pairs: Ints) -> Bools:
            return is_wanted(pairs) & ~np.isin(pairs @ key, contacts.pairs @ key)

        return find_contacts(structure, bodies, faces, distance, soil, skew=True, among=among)

    def is_at_end(pairs: Ints) -> Bools:
        is_near = _near_free_end(bodies, is_free, pairs, distance)
        return is_near | lacks_floor(pairs) | lacks_seat(pairs).any(axis=1)

    wide = yield from search(is_at_end)
    free = np.append(is_free, False)[_ends(bodies, wide)].any(axis=1) | lacks_floor(wide.pairs)
    is_above = wide.normal[:, 2:] * [-1, 1] > _LEVEL
    free |= (lacks_seat(wide.pairs) & is_above).any(axis=1) & (wide.gap < _BED)
    held = np.append(
        supported(np.r_[contacts.pairs, wide.pairs[free]], footings(structure.labels)), True
    )
    added = [wide.take(np.flatnonzero(free | ~held[wide.pairs].all(axis=1)))]
    if not held.all():
        added.append(
            (yield from search(lambda pairs: ~held[pairs].all(axis=1) & ~is_at_end(pairs)))
        )
    return Contacts.concatenate([contacts, *added])


def bridge_islands(
    structure: Structure, bodies: Bodies, faces: Faces, contacts: Contacts, soil: Floats
) -> Work[Contacts]:
    """For a shot, join what nearly touches and would else fall before it is hit.

    Models that are made by eye have open mortar joints, and round things that rest on a point.
    """
    count, held = len(structure), supported(contacts.pairs, footings(structure.labels))
    if held.all():
        return contacts
    island = components(count + 1, *(contacts.pairs % (count + 1)).T)
    island[np.append(held, True)] = -1
    reach = min(_BY_EYE, _BY_EYE_SHARE * float(length(np.ptp(structure.vertices, axis=0))))

    def are_apart(pairs: Ints) -> Bools:
        return np.asarray(island[pairs[:, 0]] != island[pairs[:, 1]])

    added = yield from find_contacts(
        structure, bodies, faces, reach, soil, skew=True, among=are_apart
    )
    return Contacts.concatenate([contacts, added])


def _free_ends(bodies: Bodies, contacts: Contacts) -> Bools:
    """(E, 2): the ends of members that touch nothing, in the order of `_ends`."""
    sides = np.sort(bodies.half, axis=1)
    is_free, ends = np.repeat(sides[:, 2] > 2 * sides[:, 1], 2), _ends(bodies, contacts)
    is_free[ends[ends >= 0]] = False
    return is_free.reshape(-1, 2)


def _near_free_end(bodies: Bodies, is_free: Bools, pairs: Ints, distance: float) -> Bools:
    """Whether either element reaches along the other to within `distance` of a free end."""
    member, other = np.r_[pairs, pairs[:, ::-1]].T
    axis = _long_axes(bodies)[member]
    along = dot(bodies.centre[other] - bodies.centre[member], axis)
    reach = np.where(other == GROUND, np.inf, bodies.reach(other, axis) + distance)
    reaches = np.c_[reach - along, reach + along] > _END * bodies.half.max(axis=1)[member, None]
    return ((reaches & is_free[member]).any(axis=1) & (member != GROUND)).reshape(2, -1).any(axis=0)


def _flight_to_floor(structure: Structure, contacts: Contacts, pairs: Ints) -> Bools:
    """The pairs of a flight of stairs and a slab that it touches nowhere."""
    kind = np.append(structure.labels["class"], "")
    is_flight, is_slab = np.isin(kind, FLIGHTS)[pairs], (kind == "IfcSlab")[pairs]
    is_apart = _are_apart(structure, contacts.pairs, pairs)
    return is_flight.any(axis=1) & is_slab.any(axis=1) & is_apart


def _floor_to_beam(structure: Structure, bodies: Bodies, contacts: Contacts, pairs: Ints) -> Bools:
    """(P, 2): the side that is a floor, where the other is a beam that it touches nowhere.

    Precast floors are drawn above their beams and ledges, by the thickness of a bed or a pad. A
    contact across that bed does not count as touching: where the beam is cambered, the search may
    have reached only a corner of the seat.
    """
    kind, sides = structure.labels["class"], np.sort(bodies.half, axis=1)
    across = bodies.axes[np.arange(len(sides)), bodies.half.argmin(axis=1)]
    is_floor = (
        (np.abs(across[:, 2]) > _LEVEL) & (2 * sides[:, 1] > _PLANK) & (2 * sides[:, 0] > _BED)
    )
    is_floor = np.append(is_floor & np.isin(kind, ("IfcSlab", "IfcBeam")), False)
    is_beam = np.append(np.isin(kind, ("IfcBeam", "IfcColumn")), False) & ~is_floor
    is_across_bed = (np.abs(contacts.normal[:, 2]) > _LEVEL) & (contacts.gap > _TOUCH)
    is_apart = _are_apart(structure, contacts.pairs[~is_across_bed], pairs)[:, None]
    return is_floor[pairs] & is_beam[pairs[:, ::-1]] & is_apart


def _are_apart(structure: Structure, touching: Ints, pairs: Ints) -> Bools:
    """Whether the IFC elements that these are pieces of touch nowhere."""
    whole = np.unique(np.append(structure.labels["id"], ""), return_inverse=True)[1]
    near, far = (np.sort(whole[rows]) @ [len(whole), 1] for rows in (touching, pairs))
    return ~np.isin(far, near)


def _long_axes(bodies: Bodies) -> Floats:
    return bodies.axes[np.arange(len(bodies.half)), bodies.half.argmax(axis=1)]


def _ends(bodies: Bodies, contacts: Contacts) -> Ints:
    """(C, 2): a number for the end of the element that each side of a contact is on, else -1."""
    pairs = contacts.pairs
    axis = _long_axes(bodies)[pairs]
    along = dot(contacts.centroid[:, None] - bodies.centre[pairs], axis)
    at_end = (np.abs(along) > _END * bodies.half.max(axis=1)[pairs]) & (pairs != GROUND)
    facing = np.abs(dot(contacts.normal[:, None], axis)) > 0.7
    return np.where(at_end & facing, 2 * pairs + (along > 0), -1)
