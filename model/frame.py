"""One instant of a run whose engine knows its forces."""

from dataclasses import dataclass

from .arrays import Floats, Ints

BALL = -2  # in a pair: a ball of a strike


@dataclass(frozen=True)
class Frame:
    time: float
    position: Floats  # of the elements' centroids, and then of the balls
    turn: Floats  # quaternions w x y z
    joint_forces: Floats  # (J, 6) on the contacts' axes; tension is positive
    vertical_force: Floats  # the upward forces on each element, added up
    contact_pairs: Ints  # (C, 2) of the contacts that are pressed
    contact_points: Floats
    contact_forces: Floats  # on the second of the pair
    measures: dict[str, float]
    # (N, 6) for each node of deformable blocks, in its block's frame: the displacement along the
    # plane's two axes, the stress along each, the shear between them, and the stress across.
    field: Floats | None = None
