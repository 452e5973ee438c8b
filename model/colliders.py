"""The convex parts with which elements collide."""

from dataclasses import dataclass

from .arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Colliders:
    """A row for each convex part, element after element."""

    element: Ints
    is_box: Bools
    axes: Floats  # (P, 3, 3) of a box
    centre: Floats
    half: Floats
    points: Floats  # the corners of the parts that are no boxes
    point_start: Ints
    margin: Floats  # m of rounding: outside a hull's points, inside a box
    setback: Floats  # for each element, the least that its parts stand back, in m
    clearance: float  # m between neighbours, unless they are very thin
