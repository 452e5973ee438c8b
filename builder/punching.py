"""A flat slab's resistance to a column that punches through it."""

import numpy as np

from ..geometry.topology import rows_by
from ..materials import concrete
from ..materials.capacity import effective_depth
from ..model.arrays import Floats
from ..model.joints import GROUND, Bodies, Contacts
from ..model.model import Groups

_REACH = 12  # slab depths: the rim of a larger panel is no punching perimeter


def punching_limits(bodies: Bodies, contacts: Contacts, groups: Groups) -> Floats:
    """The most shear that each joint may carry.

    A rigid panel cannot be pierced, so the joints around the panels on a column share its
    punching resistance, by their areas.
    """
    limit, pairs = np.full(len(contacts), np.inf), contacts.pairs
    height = bodies.reach(
        np.arange(len(bodies.volume)), np.tile([0.0, 0, 1], (len(bodies.volume), 1))
    )
    sides = np.sort(bodies.half, axis=1)
    reinforced = np.array([material.is_reinforced for material in groups.materials])[
        groups.of_element
    ]
    panel = np.append(
        reinforced & (2 * height < sides[:, 1]) & (sides[:, 2] < _REACH * height), False
    )
    column = np.append(
        (height > 0.9 * sides[:, 2])
        & (sides[:, 1] < 4 * sides[:, 0])
        & (sides[:, 2] > 1.5 * sides[:, 1]),
        False,
    )
    level = np.abs(contacts.normal[:, 2]) > 0.99
    below, above = np.where(contacts.normal[:, 2:] > 0, pairs, pairs[:, ::-1]).T
    panel[above[level & ~column[below]]] = False  # a wall or a beam shares its load
    bearing = np.flatnonzero(level & column[below] & panel[above] & (below != GROUND))
    upright = np.flatnonzero(~level)
    for rows in rows_by(below[bearing]):
        heads, post = above[bearing[rows]], below[bearing[rows[0]]]
        rim = upright[np.isin(pairs[upright], heads).sum(axis=1) == 1]
        material, thickness = groups.materials[groups.of_element[heads[0]]], 2 * height[heads[:1]]
        depth = effective_depth(material, thickness)
        ratio = material.value("rebar_ratio") / 2 * thickness / depth
        total = concrete.punching(4 * sides[post, :2].sum(), depth, ratio, material.compression)
        limit[rim] = np.minimum(limit[rim], total * contacts.area[rim] / contacts.area[rim].sum())
    return limit
