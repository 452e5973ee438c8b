"""Which joints have left their linear range, and so need their fibres."""

import numpy as np

from ...model.arrays import Bools, Floats, length
from ...model.joints import COMPRESSION, SHEAR, TENSION, Joints
from ...model.sections import MASONRY, REINFORCED
from ..joints.fibre import FibreSection, FibreSections
from ..nscd import tuning
from .sections import Sections

# Once some joints get fibres, those within this share of their limits do too, which saves rounds.
_NEAR = 0.75
_BEARING = 0.5  # of its strength, up to which the bearing area of a dry joint surely holds
_SURE_SHEAR = 0.5  # of a beam's or column's threshold in shear, that its section surely carries


class Promotion:
    def __init__(
        self, joints: Joints, stiffness: Floats, remaining: Floats, levers: Floats
    ) -> None:
        """`joints` are oriented, and `remaining` is the share of each one's strength.

        `levers` are those of their dry envelopes.
        """
        self.joints, self.remaining, self.levers = joints, remaining, levers
        self.maker = FibreSections(joints.sections, joints, stiffness)
        self.limits = np.maximum(self.maker.elastic_limits() * remaining[:, None], 1e-9)
        self.unit_shear = np.maximum(self.maker.least_unit_shear() * remaining, 1e-9)
        self._made: dict[tuple[int, bool], FibreSection] = {}

    def due(
        self, forces: Floats, usage: Floats, dry: Bools, waiting: Bools, *, slender: bool
    ) -> Bools:
        """Of the `waiting` joints. In a `slender` structure the stiffness of each one matters."""
        nearness = np.where(
            dry, self._of_faces(forces, slender), self._of_bonds(forces, usage, slender)
        )
        nearness *= waiting
        return nearness > (_NEAR if nearness.max(initial=0) > 1 else 1)

    def _stresses(self, forces: Floats) -> tuple[Floats, Floats]:
        """The elastic stress from the axial force, and that at the edge from bending."""
        contacts = self.joints.contacts
        bending = (np.abs(forces[:, 3:5]) / contacts.moduli[:, :2]).sum(axis=1)
        return forces[:, 2] / contacts.area, bending

    def _of_faces(self, forces: Floats, slender: bool) -> Floats:
        """Corners that cannot crush stand for a dry joint while its thrust is light or central.

        The thrust bears on the area that is centred on it, as in Meyerhof's rule for footings.
        """
        thrust = np.maximum(-forces[:, 2], 1e-9)
        load = thrust / (self.joints.unloaded[:, COMPRESSION] + 1e-9)
        reach = np.maximum(self.levers * thrust[:, None], 1e-30)
        bearing = np.maximum(1 - np.abs(forces[:, 3:5]) / reach, 0).prod(axis=1)
        return 2.0 * ((load > tuning.CRUSHING_THRUST) & ((load > _BEARING * bearing) | slender))

    def _of_bonds(self, forces: Floats, usage: Floats, slender: bool) -> Floats:
        """Reinforced concrete is cracked in service, and stays linear until it nears yield."""
        family, unloaded = self.joints.sections.family, self.joints.unloaded
        (axial, bending), shear = self._stresses(forces), length(forces[:, :2])
        cracking, crushing = (np.c_[bending + axial, bending - axial] / self.limits).T
        strengths = np.maximum(unloaded[:, [TENSION, SHEAR]] * self.remaining[:, None], 1e-9)
        pulled = (np.c_[np.maximum(forces[:, 2], 0), shear] / strengths).sum(axis=1)
        serving = np.maximum(usage, pulled) / tuning.SERVICE_UTILISATION
        sheared = shear / (_SURE_SHEAR * strengths[:, 1]) * ~self.joints.sections.in_slab
        reinforced = np.maximum.reduce([serving, sheared, cracking * slender])
        splitting = shear / (self.unit_shear * self.joints.contacts.area) * (family == MASONRY)
        others = np.maximum.reduce([cracking, usage, splitting])
        return np.maximum(crushing, np.where(family == REINFORCED, reinforced, others))

    def sections(self, due: Bools, dry: Bools) -> Sections:
        rows = np.flatnonzero(due)
        keys = list(zip(rows.tolist(), (~dry[rows]).tolist(), strict=True))
        new = rows[np.array([key not in self._made for key in keys], bool)]
        for batch in self.maker.in_batches(new, ~dry[new]):
            for k, joint in enumerate(batch.joints.tolist()):
                self._made[joint, not dry[joint]] = batch[k]
        remaining = np.where(dry[rows], 1, self.remaining[rows])
        return Sections.of(rows, [self._made[key] for key in keys], remaining)
