"""Abutments for an arch or a vault that was surveyed without them."""

from dataclasses import replace

import numpy as np

from ..model.arrays import Bools, Floats, length
from ..model.errors import InputError
from ..model.joints import GROUND, Contacts, Joints
from ..model.model import Groups

# Of the load on the feet. A bare semicircle has about 0.4, and piers that stand free far less.
_SPREADING = 0.3


def with_abutments(groups: Groups, contacts: Contacts) -> Groups:
    """The elements that touch the ground become supports."""
    feet = contacts.pairs[contacts.pairs[:, 1] == GROUND, 0]
    if not len(feet):
        raise InputError(
            "There is no block for the abutments to hold, since none lies flat on the ground. "
            "Name the springers as supports instead."
        )
    return replace(groups, support=groups.support | np.isin(np.arange(len(groups.support)), feet))


def spreading_feet(joints: Joints, at_rest: Floats, support: Bools) -> list[str]:
    """A warning if the weight comes down aslant on the ground, as that of a bare vault does."""
    on_ground = (joints.pairs[:, 1] == GROUND) & ~support[joints.pairs[:, 0]]
    load, thrust = -at_rest[on_ground, 2].sum(), length(at_rest[on_ground, :2]).sum()
    if not 0 < _SPREADING * load < thrust:
        return []
    return [
        f"The masonry thrusts sideways at its feet with {thrust / load:.0%} of its weight, and "
        "they only stand on the ground. If it has abutments that the model lacks, give "
        "--abutments, or tick Hold the Feet."
    ]
