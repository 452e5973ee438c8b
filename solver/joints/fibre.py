"""A model's joints as fibre sections. Each is made when it is first needed, and alike ones once."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import shapely

from ...geometry.fibre_mesh import Outlines, rimmed_cells
from ...materials.fibres import ELASTIC_SHARE, NEVER, make_fibres, masonry_fibres
from ...materials.masonry import unit_shear
from ...materials.shear import make_shear_law, masonry_shear_laws
from ...model.arrays import Bools, Floats, Ints, argmax_by, into, items_of, length, starts, unit
from ...model.joints import COMPRESSION, TENSION, TORSION, Joints
from ...model.model import Material
from ...model.sections import DRY_FACE, MASONRY, STEEL, CrossSection, Fibres, JointSections
from .walls import bond_into_wall, uncracked_shear

_STRESSES = ("tension", "onset", "peak", "residual", "hardening")
_FORCES = ("cohesion", "member", "most", "links", "squash", "hinge_torsion", "yield_moments")
_PAIRS = ("depth", "cohesion", "member", "most", "is_slab", "slips_freely", "links")  # for X and Y
_BATCH = 256  # sections that are made at once, so that their temporary arrays fit in the cache
_PLATE = 4  # EN 1992-1-1, 9.6.1: a member over so many times as wide as it is thick


@dataclass(frozen=True)
class FibreSection:
    fibres: Fibres  # on the joint's axes u and v
    stiffness: Floats  # N/m, of each fibre
    shear: Any  # a SHEAR_LAW


@dataclass(frozen=True)
class SectionBatch:
    """The fields of several `FibreSection`, one after another."""

    joints: Ints
    start: Ints  # each joint's first fibre
    fibres: Fibres
    stiffness: Floats
    shear: Any

    def __getitem__(self, row: int) -> FibreSection:
        rows = slice(*self.start[row : row + 2])
        return FibreSection(self.fibres[rows], self.stiffness[rows], self.shear[row, ...])


class FibreSections:
    def __init__(self, sections: JointSections, joints: Joints, stiffness: Floats) -> None:
        """`joints` are oriented, and `stiffness` is (J, 6), that of their elastic springs."""
        self.sections, self.joints, self.stiffness = sections, joints, stiffness
        self._made: dict[Any, tuple[Fibres, Any]] = {}

    def of(self, joint: int, *, bonded: bool) -> FibreSection:
        return next(self.in_batches(np.array([joint]), np.array([bonded])))[0]

    def in_batches(self, joints: Ints, bonded: Bools) -> Iterator[SectionBatch]:
        """The sections of these joints, in any order. One without a bond is a dry face."""
        sections, area = self.sections, self.joints.contacts.area[joints]
        families = np.where(bonded, sections.family[joints], DRY_FACE)
        strength = self.joints.unloaded[joints, COMPRESSION]
        crushing = _rounded(strength / (area * sections.strength_factor[joints]), 4)
        crushing *= (families == DRY_FACE) | (families == MASONRY)
        kinds = np.c_[families, sections.material[joints], crushing]
        for kind in np.unique(kinds, axis=0):
            family, material = int(kind[0]), sections.materials[int(kind[1])]
            if family in (DRY_FACE, MASONRY):  # the other side, or a rule, may crush sooner
                material = replace(material, compression=float(kind[2]))
            alike = joints[(kinds == kind).all(axis=1)]
            for first in range(0, len(alike), _BATCH):
                yield self._batch(alike[first : first + _BATCH], family, material)

    def _batch(self, rows: Ints, family: int, material: Material) -> SectionBatch:
        sections, joints = self.sections, self.joints
        outlines, to_section = self._outlines(rows)
        member_length = material.young * joints.contacts.area[rows] / self.stiffness[rows, 2]
        lengths, is_upright = _rounded(member_length, 3), _is_upright(joints.contacts.axes[rows])
        if family in (DRY_FACE, MASONRY):
            points, owner = rimmed_cells(outlines)
            hinges = _depth(outlines.sides, is_upright) / np.where(sections.at_end[rows], 2, 1)
            fibres = masonry_fibres(material, family, points, np.minimum(lengths, hinges)[owner])
            shear = masonry_shear_laws(material, family, outlines.areas, outlines.sides, lengths)
        else:
            size = into(np.abs(to_section), sections.member_size[rows, :2])
            facts = (
                size.max(axis=1) > _PLATE * size.min(axis=1),
                sections.in_wall[rows],
                is_upright,
                np.array([round(share, 2) or 0.01 for share in sections.share[rows].tolist()]),
                lengths,
                sections.at_end[rows],
                sections.in_slab[rows],
            )
            made = [
                self._of_member(joint, family, outlines.rings(k), tuple(f[k].item() for f in facts))
                for k, joint in enumerate(rows)
            ]
            fibres, shear = (_joined(arrays) for arrays in zip(*made, strict=True))
            owner = np.repeat(np.arange(len(rows)), [len(own) for own, _ in made])

        (xx, xy), (yx, yy) = to_section[owner].transpose(1, 2, 0)
        x, y, factor = fibres["x"], fibres["y"], sections.strength_factor[rows]
        fibres["x"], fibres["y"] = xx * x + yx * y, xy * x + yy * y
        for name in _STRESSES:
            fibres[name] *= factor[owner]
        self._fit_shear(shear, rows, to_section, is_bonded=family != DRY_FACE)
        stiffness = fibres["young"] * fibres["area"] / member_length[owner]
        batch = SectionBatch(rows, starts(np.bincount(owner)), fibres, stiffness, shear)
        if family == MASONRY and sections.walls:
            for k, joint in enumerate(rows):
                bond_into_wall((own := batch[k]).fibres, own.shear, sections, joints, joint)
        return batch

    def _of_member(
        self, joint: int, family: int, rings: list[Floats], facts: tuple[Any, ...]
    ) -> tuple[Fibres, Any]:
        """The fibres and the SHEAR_LAW of steel or reinforced concrete, in the section's frame."""
        number = self.sections.material[joint]
        key = family, number, frozenset(map(tuple, np.vstack(rings).round(4).tolist())), facts
        if key not in self._made:
            material = self.sections.materials[number]
            section = _cross_section(shapely.Polygon(rings[0], rings[1:]), *facts)
            self._made[key] = (
                make_fibres(material, family, section),
                make_shear_law(material, family, section)[None],
            )
        return self._made[key]

    def _fit_shear(self, laws: Any, rows: Ints, to_section: Floats, *, is_bonded: bool) -> None:
        """Turn laws of shear onto the joints' axes, and add what is each joint's own."""
        sections = self.sections
        is_turned = np.abs(to_section[:, 0, 1]) > np.abs(to_section[:, 0, 0])
        for name in _PAIRS:
            laws[name][is_turned] = laws[name][is_turned, ::-1]
        for name in _FORCES:
            laws[name].T[:] *= sections.strength_factor[rows]
        if is_bonded and (in_slab := sections.in_slab[rows]).any():
            laws["hogging"][in_slab] = to_section[in_slab, 1, ::-1] * [1, -1]
            least = sections.least_shear[rows, None]
            held = in_slab & (least[:, 0] != 0)  # here only the connection fails in shear
            laws["cohesion"][held] = np.maximum(laws["cohesion"], least)[held]
            laws["is_slab"][held], laws["slips_freely"][held], laws["softening"][held] = 1, 1, NEVER
        laws["friction"] = self.joints.friction[rows]
        laws["torsion"] = self.joints.unloaded[rows, TORSION]

    def likeness(self, joint: int) -> bytes:
        """Joints for which this is equal have the same section, up to rounding."""
        contacts = self.joints.contacts
        points = slice(*contacts.outline_start[joint : joint + 2])
        outline = np.rint(1e6 * (contacts.outline[points] - self.joints.anchor[joint])).astype(int)
        return bytes(self._traits[joint].tobytes() + outline.tobytes())

    @cached_property
    def _traits(self) -> Floats:
        """All that a joint's section follows from, but its outline. No two in a wall are alike."""
        sections, joints = self.sections, self.joints
        is_walled = (sections.family == MASONRY) & bool(sections.walls)
        columns = (
            np.arange(len(joints)) * is_walled,
            sections.family,
            sections.material,
            sections.strength_factor,
            sections.member_size,
            sections.in_wall,
            sections.share,
            sections.at_end,
            sections.in_slab,
            sections.least_shear,
            joints.contacts.area,
            joints.contacts.axes.reshape(-1, 9).round(6) + 0.0,  # no negative zeros
            joints.unloaded,
            joints.friction,
            self.stiffness[:, 2],
        )
        return np.column_stack(columns).astype(np.float32)

    def elastic_limits(self) -> Floats:
        """(J, 2): the stresses in tension and compression up to which a section stays linear."""
        sections = self.sections
        strengths = np.array([(m.tension, m.compression) for m in sections.materials])
        limits = strengths[sections.material] * sections.strength_factor[:, None]
        limits[sections.family != STEEL, 1] *= ELASTIC_SHARE
        if sections.walls:
            toothed = self.joints.unloaded[:, TENSION] / self.joints.contacts.area
            limits[:, 0] = np.where(sections.walls.toothed, toothed, limits[:, 0])
        return limits

    def least_unit_shear(self) -> Floats:
        """For each joint, a shear stress that neither splits its units nor cracks its wall."""
        limits = np.array([unit_shear(material) for material in self.sections.materials])
        limits = limits[self.sections.material]
        if self.sections.walls:
            limits = np.minimum(limits, uncracked_shear(self.sections.walls))
        return limits * self.sections.strength_factor

    def _outlines(self, rows: Ints) -> tuple[Outlines, Floats]:
        """The outlines in their sections' frames, and the turns from u and v to those frames.

        A frame follows the outline's longest edge. Its Y is the nearest to the top, which in an
        upright member is the side toward +X.
        """
        contacts = self.joints.contacts
        points, owner = items_of(contacts.outline_start, rows)
        axes, ends = contacts.axes[rows], contacts.ring_ends[points]
        flat = into(axes[owner, :2], contacts.outline[points] - self.joints.anchor[rows[owner]])
        given = Outlines(flat, starts(np.bincount(owner)), ends)
        ring = np.cumsum(ends) - ends
        is_outer = ring == ring[given.start[owner]]
        x, y = unit(given.edges[argmax_by(given.start, length(given.edges) * is_outer)]).T
        ways = np.array([(x, y), (-y, x), (-x, -y), (y, -x)]).transpose(2, 0, 1)
        top = np.where(_is_upright(axes)[:, None], [1.0, 0.01, 0.0], [0.0, 0.0, 1.0])
        up = ways[np.arange(len(rows)), into(ways, into(axes[:, :2], top)).argmax(axis=1)]
        # An irregular cut through a slab has slanting edges.
        up = np.where(self.sections.in_slab[rows, None], unit(axes[:, :2, 2]), up)
        to_section = np.stack([up[:, ::-1] * [1, -1], up], axis=1)
        return replace(given, points=into(to_section[owner], flat)), to_section


def _rounded(values: Floats, digits: int) -> Floats:
    """To so many significant digits, so that alike joints share their section."""
    return np.array([float(f"{value:.{digits}g}") for value in values.tolist()])


def _joined(records: tuple[Any, ...]) -> Any:
    """numpy would join records field by field, which is many times slower than joining bytes."""
    return np.concatenate([array.view(np.uint8) for array in records]).view(records[0].dtype)


def _is_upright(axes: Floats) -> Bools:
    """Of the members across which joints with these axes lie."""
    return np.abs(axes[:, 2, 2]) > 0.9


def _depth(sides: Floats, is_upright: Bools | bool) -> Floats:
    """`CrossSection.depth`, from the sides along X and Y."""
    depth = np.where(is_upright, sides.max(axis=-1), sides[..., 1])
    return np.minimum(depth, _PLATE * sides.min(axis=-1))


def _cross_section(
    outline: Any,
    is_plate: bool,
    in_wall: bool,
    is_upright: bool,
    share: float,
    member_length: float,
    at_end: bool,
    in_slab: bool,
) -> CrossSection:
    outline = outline if outline.is_valid else outline.buffer(0)
    left, bottom, right, top = outline.bounds
    is_round = outline.area > 0.88 * np.pi * shapely.minimum_bounding_radius(outline) ** 2
    depth = float(_depth(np.array([right - left, top - bottom]), is_upright))
    is_round, is_plate = is_round and not in_slab, is_plate or in_slab
    return CrossSection(
        outline, is_round, is_plate, in_wall, depth, share, member_length, at_end, in_slab
    )
