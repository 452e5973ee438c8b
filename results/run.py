"""A stored result, together with its model and scenario."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from ..formats import result as stored
from ..formats.scenario import read_scenario
from ..model.arrays import Bools, Floats, Ints, into, owners
from ..model.crushed import squashed, squashes
from ..model.fem import CloseLook, Meshed
from ..model.result import Result
from ..model.scenario import Scenario
from ..model.schema import from_table
from ..model.sources import name_of
from ..model.stored_model import Subject, Uncut
from ..model.structure import Structure
from ..solver.joints.envelope import slight_forces, utilisation
from .sliding import Beds
from .verdict import fates


@dataclass(frozen=True)
class Run:
    result: Result
    subject: Subject
    scenario: Scenario

    @property
    def name(self) -> str:
        return name_of(self.scenario.source)

    @property
    def last(self) -> int:
        return len(self.result.times_s) - 1

    @property
    def is_check(self) -> bool:
        return "simulated_s" not in self.result.summary

    @property
    def ground_level(self) -> float:
        soil = self.subject.soil
        return float(soil[:, 1, 2].max()) if len(soil) else 0.0

    @cached_property
    def building(self) -> Floats:
        return building_of(self.subject.structure, self.subject.held)

    @cached_property
    def meshed(self) -> Meshed | None:
        path = self.result.folder / stored.BLOCKS
        return stored.read_part(Meshed, path) if path.exists() and not self.is_check else None

    @cached_property
    def look(self) -> CloseLook | None:
        path = self.result.folder / stored.LOOK
        return stored.read_part(CloseLook, path) if path.exists() else None

    @cached_property
    def uncut(self) -> Uncut | None:
        path = self.result.folder / stored.UNCUT
        return stored.read_part(Uncut, path) if path.exists() and self.is_check else None

    @cached_property
    def deformable(self) -> Bools:
        return np.isin(
            np.arange(len(self.result.names)), self.meshed.element if self.meshed else []
        )

    def field(self, frame: int) -> Floats:
        """(N, 6) the displacement and stress at the deformable blocks' nodes."""
        return np.nan_to_num(np.load(self.result.folder / stored.FIELD, "r")[frame].astype(float))

    @property
    def yielded_at(self) -> Floats:
        """For each joint; NaN if it never did, or if an older release did not store that."""
        envelopes = self.result.envelopes
        return envelopes.yielded_at_s if envelopes else np.full(len(self.subject.cut_at), np.nan)

    def bonded(self, frame: int) -> Bools:
        result, subject = self.result, self.subject
        parted = np.fmin(result.broken_at_s, subject.cut_at) <= result.times_s[frame]
        return ~parted & (subject.joint_kind != "dry")

    def frame_at(self, seconds: float) -> int:
        return int(np.abs(self.result.times_s - seconds).argmin())

    def present(self, frame: int) -> Bools:
        time = np.inf if self.is_check else self.result.times_s[frame] - 1e-6
        return ~(np.isfinite(self.subject.removed_at) & (self.subject.removed_at <= time))

    def position(self, frame: int) -> Floats:
        return np.nan_to_num(self.result.positions_m[frame].astype(float))

    def displacement(self, frame: int) -> Floats:
        return self.position(frame) - self.subject.bodies.centroid

    def velocity(self, frame: int) -> Floats:
        """Each element's mean velocity since the frame before."""
        if frame == 0:
            return np.zeros_like(self.position(0))
        seconds = self.result.times_s[frame] - self.result.times_s[frame - 1]
        return (self.position(frame) - self.position(frame - 1)) / seconds

    def fallen(self, frame: int) -> Bools:
        subject, crushed = self.subject, self.result.crushed
        crushed = None if crushed is None else crushed[crushed["frame"] == frame]
        pose = self.position(frame), self.result.rotations[frame]
        counted = self.result.counted
        return fates(subject.structure, subject.bodies, *pose, crushed, self._beds, counted)[0]

    @cached_property
    def _beds(self) -> Beds | None:
        result, subject = self.result, self.subject
        if subject.may_slide is None:
            return None
        joints = result.joint_pairs, result.joint_points_m, result.joint_axes[:, 2]
        return Beds(*joints, subject.held, subject.may_slide)

    def squash(self, frame: int) -> Floats:
        """(E, 3) each crushed element's axis at rest, times the share of length that it lost."""
        return squashes(self.result.crushed, range(frame, frame + 1), len(self.result.names))[0]

    def turned(self, frame: int, arms: Floats, element: Ints) -> Floats:
        """Shorten and rotate arms from their elements' centroids, given at rest, to a frame."""
        if self.result.crushed is not None:
            arms = squashed(arms, self.squash(frame)[element])
        return into(self.turn(frame)[element], arms)

    def turn(self, frame: int) -> Floats:
        """(E, 3, 3) each element's rotation matrix."""
        quaternions = np.nan_to_num(self.result.rotations[frame][:, [1, 2, 3, 0]], nan=0.5)
        return Rotation.from_quat(quaternions).as_matrix()

    def carried(self, frame: int, points: Floats, element: Ints) -> Floats:
        """Move points, given at rest, with their elements to a frame."""
        arms = points - self.subject.bodies.centroid[element]
        return self.position(frame)[element] + self.turned(frame, arms, element)

    def mesh(self, frame: int) -> tuple[Floats, Ints, Ints]:
        """The vertices; and the triangles of the elements that are there, with their elements."""
        structure = self.subject.structure
        element = owners(structure.triangle_start)
        there = self.present(frame)[element]
        vertices = self.carried(frame, structure.vertices, owners(structure.vertex_start))
        return vertices, structure.triangles[there], element[there]

    def usage(self, frame: int) -> tuple[Floats, Ints]:
        """Each joint's utilisation and mode, by the forces of an engine that has them."""
        result, subject = self.result, self.subject
        assert result.joint_forces is not None
        dry, forces = ~self.bonded(frame), result.joint_forces[frame]
        share, mode = utilisation(subject.bonded, subject.unbonded, dry, forces, self._slight)
        return np.minimum(share, 1), mode

    @cached_property
    def _slight(self) -> Floats:
        return slight_forces(self.result.mass_kg, self.result.joint_pairs)

    @cached_property
    def break_points(self) -> tuple[Ints, Floats]:
        """The broken joints in the order of their breaking, and where each was then."""
        result = self.result
        order = np.argsort(result.broken_at_s, kind="stable")
        order = order[np.isfinite(result.broken_at_s[order])]
        frames = np.searchsorted(result.times_s, result.broken_at_s[order]).clip(0, self.last)
        points = result.joint_points_m[order].astype(float)
        for frame in np.unique(frames):
            in_frame = frames == frame
            points[in_frame] = self.carried(
                frame, points[in_frame], result.joint_pairs[order[in_frame], 0]
            )
        return order, points

    def joint_name(self, joint: int) -> tuple[str, str]:
        first, second = self.result.joint_pairs[joint]
        return self.result.names[first], self.result.names[second] if second >= 0 else "the ground"


def building_of(structure: Structure, held: Bools) -> Floats:
    """The vertices at rest, without those of supports such as a terrain."""
    return structure.vertices[(~held | held.all())[owners(structure.vertex_start)]]


def open_run(folder: Path) -> Run:
    result = stored.read_result(folder)
    scenario = from_table(Scenario, read_scenario(folder / stored.SCENARIO), str(folder))
    return Run(result, stored.read_part(Subject, folder / stored.SUBJECT), scenario)
