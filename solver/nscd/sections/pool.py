"""The fibre sections of a world. A joint gets its fibres when it is first promoted."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
import shapely

from ....geometry.solids import area_vectors
from ....model.arrays import Bools, Floats, Ints, items_of, length, owners, starts, sum_by
from ....model.joints import COMPRESSION, DRY, SHEAR, Joints
from ....model.model import Model
from ....model.quality import quality_of
from ....model.sections import DRY_FACE, MASONRY, NO_FIBRES, REINFORCED, SHEAR_LAW, STEEL
from ...joints.envelope import envelope_of, slight_forces, usage
from ...joints.fibre import FibreSections, SectionBatch
from ...joints.frames import corners_of
from ...joints.laws import LAWS
from ...statics.stiffness import joint_stiffness
from .. import tuning
from ..runtime.simd import WIDTH
from ..state import BOND, Records
from . import state as row
from .courses import Courses
from .state import FACE, PACK_ROWS, SECTION

# A section's packs, how many of them are not steel, its reach, and its law of shear.
_Packed: TypeAlias = tuple[Floats, int, Floats, Any]
# The viscosity over the stiffness and the step, plus one: of bonded fibres, and of dry joints.
Lags: TypeAlias = tuple[float, float]

_STRENGTHS = {
    row.TENSION: "tension",
    row.ONSET: "onset",
    row.PEAK: "peak",
    row.RESIDUAL: "residual",
    row.HARDENING: "hardening",
}
_LENGTHS = {
    row.X: "x",
    row.Y: "y",
    row.PARTS_AT: "parts_at",
    row.PEAK_AT: "peak_at",
    row.CRUSHED_AT: "crushed_at",
    row.ULTIMATE_AT: "ultimate_at",
    row.GAUGE: "gauge",
}
# The share of a bond's strength in shear up to which no section of the family has a lower one.
_SURE_SHEAR = {MASONRY: np.inf, REINFORCED: 0.5, STEEL: 0.8}
_ENCLOSED = 0.9  # of a piece's surface: if joints cover so much, it has no free face


class SectionPool:
    def __init__(self, model: Model, joints: Joints, bonds: Records, lags: Lags) -> None:
        """`joints` are oriented, and `bonds` strained as they are at rest."""
        self.stiffness = joint_stiffness(
            model.bodies, joints, model.groups.young, model.groups.support
        )
        self.maker = FibreSections(model.joints.sections, joints, self.stiffness)
        self.model, self.joints, (self.lag, self.dry_lag) = model, joints, lags
        self.trust = quality_of(model).fibre_trust
        # Pages that are never written take no memory, so an intact structure pays for none.
        self.sections, self.laws = np.zeros(len(joints), SECTION), np.zeros(len(joints), SHEAR_LAW)
        self.packs, self.used = np.zeros((0, PACK_ROWS, WIDTH), np.float32), 0
        self.faces, self.has_packs = np.zeros(len(joints), FACE), np.zeros(len(joints), bool)
        self.faces["lag"] = self.dry_lag
        self.fits_corners = _fits_corners(joints) | joints.in_soil
        self.corner_thrust, self.is_buried = quality_of(model).corner_thrust, _is_buried(model)
        # The share of its crushing load from which each joint needs fibres, if it is dry and opens.
        self.heavy_shares = np.full(len(joints), tuning.CRUSHING_THRUST)
        self.packed: dict[tuple[bool, bytes], _Packed] = {}
        walls = model.joints.sections.walls
        self.courses = Courses(walls) if walls and (walls.course >= 0).any() else None
        self.bond_laws = bonds["law"].copy(), bonds["rupture"].copy()

    def watch(self, bonds: Records) -> None:
        """Set the limits past which joints are promoted.

        Until then their bonds may reach their envelope, but cannot fail.
        """
        faces, joints, family = self.faces, self.joints, self.model.joints.sections.family
        faces["has_fibres"] = has_fibres = (family != NO_FIBRES) & (joints.kind != DRY)
        faces["stress"] = 1 / np.column_stack([joints.contacts.area, joints.contacts.moduli[:, :2]])
        faces["crushing"] = joints.unloaded[:, COMPRESSION]
        faces["slight"] = slight_forces(self.model.mass, joints.pairs)
        self.keep_to_corners(everywhere=False)
        bonds["law"][has_fibres], bonds["rupture"][has_fibres] = list(LAWS).index("plastic"), np.inf

        sure = np.select([family == key for key in _SURE_SHEAR], list(_SURE_SHEAR.values()), 1)
        shear = sure * np.maximum(joints.unloaded[:, SHEAR], 1e-9) / joints.contacts.area
        limits = np.column_stack([self.maker.elastic_limits(), shear])
        of_units = (family == MASONRY) | (joints.kind == DRY)
        limits[of_units, 2] = self.maker.least_unit_shear()[of_units]
        # Reinforced concrete is cracked in service. It stays linear while that hardly changes.
        forces = bonds["stiffness"] * bonds["strain"]
        axial = forces[:, 2] * faces["stress"][:, 0]
        bending = (np.abs(forces[:, 3:5]) * faces["stress"][:, 1:]).sum(axis=1)
        shear = np.abs(forces[:, :2]).max(axis=1, initial=0) * faces["stress"][:, 0]
        at_rest = np.column_stack([bending + axial, bending - axial, shear])
        safe = usage(envelope_of(self.model, joints), forces)[0] < tuning.SERVICE_UTILISATION
        rows = (family == REINFORCED) & safe
        allowed = tuning.SERVICE_MARGIN * at_rest
        allowed[:, 0] = at_rest[:, 0] + limits[:, 0]
        limits[rows] = np.maximum(limits, allowed)[rows]
        faces["linear_limits"] = limits

    def seat(self, wrenches: Floats) -> None:
        """Give seats their springs, which these forces at rest have already pressed together."""
        faces, compliance = self.faces, 1 / self.stiffness
        faces["compliance"], faces["closure"] = compliance, (compliance * wrenches)[:, 2:5]
        energy = compliance * wrenches**2 / 2 * (self.joints.kind == DRY)[:, None]
        faces["energy"] = np.c_[energy[:, [0, 1, 5]].sum(axis=1), energy[:, 2:5].sum(axis=1)]
        faces["thrust"] = wrenches[:, 2]

    def provide(self, promoted: Ints, slots: Records, bonds: Records) -> None:
        """Make the fibres that these joints lack. Those of masonry serve a dry face again."""
        bonds["law"][promoted], bonds["rupture"][promoted] = (
            stated[promoted] for stated in self.bond_laws
        )
        family, bonded = self.laws["family"][promoted], slots["state"][promoted] == BOND
        lacking = (family != DRY_FACE) & (family != MASONRY)
        self.has_packs[promoted], self.sections["trust"][promoted] = True, self.trust
        self.faces["behind"][promoted] = 0
        joints, bonded = promoted[lacking], bonded[lacking]
        if not len(joints):
            return
        keys = list(zip(bonded.tolist(), map(self.maker.likeness, joints.tolist()), strict=True))
        new = {key: k for k, key in enumerate(keys) if key not in self.packed}
        if rows := list(new.values()):
            key_of = dict(zip(joints[rows].tolist(), new, strict=True))
            for batch in self.maker.in_batches(joints[rows], bonded[rows]):
                for joint, packed in zip(batch.joints.tolist(), _pack(batch), strict=True):
                    self.packed[key_of[joint]] = packed
        packs, brittle, reach, laws = zip(*(self.packed[key] for key in keys), strict=True)
        start = self._add(np.concatenate(packs)) + starts([len(own) for own in packs])
        for joint, law in zip(joints.tolist(), laws, strict=True):
            self.laws[joint] = law
        sections = self.sections
        sections["packs"][joints] = np.c_[start[:-1], start[:-1] + brittle, start[1:]]
        sections["lag"][joints] = np.where(bonded, self.lag, max(self.lag, self.dry_lag))
        sections["reach"][joints] = reach
        sections["stiffness"][joints] = self.stiffness[joints][:, [0, 1, 5]]

    def keep_to_corners(self, *, everywhere: bool) -> None:
        """Apply the quality's `corner_thrust` to all dry joints, or only to the buried ones."""
        is_spared = (self.is_buried | everywhere) & (self.corner_thrust > 0)
        self.heavy_shares[:] = np.where(is_spared, self.corner_thrust, tuning.CRUSHING_THRUST)
        self.faces["fits_corners"] = self.fits_corners | is_spared

    def set_trust(self, trust: float) -> None:
        """See `constraints/fibre.py`."""
        self.trust = self.sections["trust"][self.has_packs] = trust

    def follow_step(self, lags: Lags, ratio: float) -> None:
        """The step has become `ratio` times as long."""
        made, (lag, self.dry_lag) = np.flatnonzero(self.has_packs), lags
        self.faces["lag"] = self.dry_lag
        self.lag = self.sections["lag"][made] = lag
        self.sections["increment"][made] *= ratio
        marks = np.zeros(self.used + 1, int)
        np.add.at(marks, self.sections["packs"][made, 0], 1)
        np.add.at(marks, self.sections["packs"][made, 1], -1)
        brittle, packs = np.flatnonzero(np.cumsum(marks)), self.packs
        packs[brittle, row.BASE] = packs[brittle, row.ELASTIC] + lag * packs[brittle, row.INELASTIC]

    def _add(self, packs: Floats) -> int:
        """Returns the number of the first."""
        first, self.used = self.used, self.used + len(packs)
        if self.used > len(self.packs):
            grown = np.zeros((2 * self.used, PACK_ROWS, WIDTH), np.float32)
            grown[:first] = self.packs[:first]
            self.packs = grown
        self.packs[first : self.used] = packs
        return first


def _pack(batch: SectionBatch) -> Iterator[_Packed]:
    """A section's fibres of steel come last, and begin a pack of their own."""
    fibres, stiffness, count = batch.fibres, batch.stiffness, len(batch.joints)
    run = 2 * owners(batch.start) + fibres["is_steel"]
    sizes = np.bincount(run, minlength=2 * count)
    first = starts(-(-sizes // WIDTH))
    lane = WIDTH * first[run] + np.arange(len(run)) - starts(sizes)[run]
    table = np.zeros((PACK_ROWS, first[-1] * WIDTH), np.float32)
    table[row.STIFFNESS, lane] = stiffness
    table[row.SHARE, lane] = fibres["area"] / np.bincount(run, fibres["area"])[run]
    for number, name in _STRENGTHS.items():
        table[number, lane] = fibres[name] * fibres["area"] / stiffness
    for number, name in _LENGTHS.items():
        table[number, lane] = fibres[name]
    packs = table.reshape(PACK_ROWS, -1, WIDTH).swapaxes(0, 1)
    reach = np.maximum.reduceat(np.abs(np.c_[fibres["x"], fibres["y"]]), batch.start[:-1])
    for k in range(count):
        begin, steel, end = first[2 * k : 2 * k + 3]
        yield packs[begin:end], steel - begin, reach[k], batch.shear[k]


def _fits_corners(joints: Joints) -> Floats:
    """Whether a joint's four corners enclose nearly all that its outline's convex hull does."""
    contacts, fits = joints.contacts, np.ones(len(joints), bool)
    rows = np.flatnonzero(np.diff(contacts.outline_start) > 5)  # a closed quadrilateral has five
    if len(rows):
        points, owner = items_of(contacts.outline_start, rows)
        flat = np.einsum("nij,nj->ni", contacts.axes[rows[owner], :2], contacts.outline[points])
        hulls = shapely.convex_hull(shapely.linestrings(flat, indices=owner))
        corners = shapely.convex_hull(shapely.linestrings(corners_of(joints)[rows, :, :2]))
        fits[rows] = shapely.area(corners) > tuning.CORNERS_FIT * shapely.area(hulls)
    return fits


def _is_buried(model: Model) -> Bools:
    """The joints between pieces that have no free face, or between such a piece and a support.

    The mass around such a joint carries a moment by its other joints, so its own hardly counts.
    """
    structure, pairs = model.structure, model.joints.pairs
    areas = length(area_vectors(structure.vertices, structure.triangles))
    surface = np.append(sum_by(owners(structure.triangle_start), areas, len(structure)), 0)
    joined = np.repeat(model.joints.contacts.area, 2)
    covered = sum_by(pairs.ravel() % len(surface), joined, len(surface))  # GROUND is -1
    is_enclosed = (covered >= _ENCLOSED * surface) | np.append(model.groups.support, True)
    return np.asarray(is_enclosed[pairs].all(axis=1))
