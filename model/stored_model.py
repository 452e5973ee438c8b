"""The model of a stored run: all that pictures and measures need besides its frames."""

from dataclasses import dataclass, field

from .arrays import Bools, Floats, Ints, Texts
from .joints import Bodies, Envelope
from .motion import Shaking
from .structure import Structure


@dataclass(frozen=True)
class Subject:
    structure: Structure
    bodies: Bodies
    soil: Floats
    group: Texts  # of each element
    material: Texts
    held: Bools
    support: Bools  # held, or joined to the ground
    standing: Bools
    removed_at: Floats
    joint_kind: Texts
    joint_area: Floats
    capacity: Floats  # (J, 6) in the order of MODES
    cut_at: Floats
    bonded: Envelope
    unbonded: Envelope
    balls: Floats  # (B, 5) its starting point, its radius, and its time of launch
    shaking: Shaking = field(default_factory=Shaking)
    # What has not fallen if it only slides. Older results lack it: there, all that moved far fell.
    may_slide: Bools | None = None


@dataclass(frozen=True)
class Uncut:
    """The elements that a static check cut to look inside them, as they were given."""

    structure: Structure
    of_piece: Ints  # for each element of the result, its row here; -1 if it was not cut
