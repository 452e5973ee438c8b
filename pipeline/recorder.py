"""The only writer of a result. It takes frames from any engine."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from ..builder.members import minor_parts
from ..builder.strikes import balls_of
from ..formats import result as stored
from ..formats.forces import append_frame
from ..formats.packing import pack
from ..formats.saving import staging
from ..formats.scenario import write_scenario
from ..model.arrays import Bools, Floats, Ints, length, texts
from ..model.engine import Doubt, Engine, Report
from ..model.errors import listing
from ..model.frame import Frame
from ..model.joints import COMPRESSION, KINDS
from ..model.model import Model
from ..model.progress import Work
from ..model.stored_model import Subject
from ..results.measures.energy import energies, imbalance
from ..results.ties import TieForces
from ..results.verdict import (
    Caveats,
    beds_of,
    counted,
    doubted,
    fates,
    judge,
    loose_parts,
    loose_warnings,
    names_of,
    slide_warnings,
)
from ..solver.joints.envelope import (
    as_bent,
    dry_envelope,
    envelope_of,
    slight_forces,
    utilisation,
)
from .balance import needless_fall, unstable_balance
from .engines import can
from .first_failure import FirstFailure
from .long_pieces import HardestMoments, JudgePieces
from .peaks import PeakMotion, YieldLog, envelope_figures, mode_names

# Given the summary and the scratch folder, it writes files that appear together with the result.
AddFiles: TypeAlias = Callable[[dict[str, Any], Path], None]

_AT_REST = 0.05  # m/s: if anything is faster at the end, the run warns
_SAVE_EVERY = 2.0  # s of wall time: a streamed run that is killed loses no more
_AFTER_ALL_EVENTS = float(np.finfo(float).max)  # s


@contextmanager
def recording(
    engine: Engine, model: Model, built: dict[str, Any], folder: Path, add_files: AddFiles | None
) -> Iterator["Recorder"]:
    """If the block fails, a streamed result is marked as interrupted, and any other is dropped."""
    with ExitStack() as cleanup:
        recorder = Recorder(engine, model, built, folder, add_files, cleanup)
        try:
            yield recorder
        except BaseException:
            if recorder.is_published:
                recorder.save(finished=False)
            raise


class Recorder:
    """Files are written to a scratch folder until the result is published, and then in place.

    An engine that streams has its result published after the first frame, and any other after the
    last. Either way, the folder holds a whole result at every moment.
    """

    def __init__(
        self,
        engine: Engine,
        model: Model,
        built: dict[str, Any],
        folder: Path,
        add_files: AddFiles | None,
        cleanup: ExitStack,
    ) -> None:
        self.engine, self.can, self.model, self.built = engine, can(engine.name), model, built
        self.folder, self.add_files, self.cleanup = folder, add_files, cleanup
        self.target = cleanup.enter_context(staging(folder))
        self.is_published = False
        self.saved_at = time.monotonic()
        self.times: list[float] = []
        self.frame: Frame  # the last
        self.position = self.position_before = model.bodies.centroid  # in the last two frames
        self.peaks = _PeakUsage(model) if self.can.forces else None
        self.motion, self.first = PeakMotion(model), FirstFailure(model)
        self.yields, self.ties = YieldLog(model), TieForces(model)
        self.moments, self.caveats = HardestMoments(model), Caveats()
        self.beds = beds_of(model)
        self.doubt: Doubt | None = None

    def add(self, frame: Frame) -> None:
        elements = len(self.model.structure)
        append_frame(self.target, len(self.times), frame, elements)
        self.first.add(frame, self.peaks.utilisation if self.peaks else None)
        # While nothing moves, an engine may give the same forces again.
        is_repeat = self.times and frame.asleep and frame.joint_forces is self.frame.joint_forces
        if self.peaks and not is_repeat:
            self.peaks.add(frame)
        self.motion.add(frame)
        self.yields.add(frame)
        self.ties.add(frame.joint_forces, frame.joints.yielded | (frame.joints.broken_in >= 0))
        self.moments.add(frame)
        self.frame = frame
        self.times.append(frame.time)
        self.position_before, self.position = self.position, frame.position[:elements]
        if self.can.streams and not self.is_published:
            self._publish(finished=False)

    def save_if_due(self) -> None:
        if self.is_published and time.monotonic() > self.saved_at + _SAVE_EVERY:
            self.save(finished=False)

    def look_inside(self, judge_pieces: JudgePieces) -> Work[None]:
        """After the last frame. What stands may do so for want of a joint or a nudge."""
        rows, fallen, _ = self._fates()
        if not fallen[rows].any():
            self.caveats = yield from judge_pieces(self.model, self.moments, self._simulated)
            if not self.built.get("unchecked"):
                self.caveats.reasons.extend((yield from unstable_balance(self.model, self.frame)))
        elif not self.can.forces:  # such an engine does not share loads by stiffness
            self.doubt = yield from needless_fall(self.model, self.frame)

    def finish(self) -> dict[str, Any]:
        return self.save(finished=True) if self.is_published else self._publish(finished=True)

    def save(self, *, finished: bool) -> dict[str, Any]:
        report = self.engine.report(self.frame)
        summary = self._summary(report, finished=finished)
        self._write(summary, report)
        self.saved_at = time.monotonic()
        return summary

    def _publish(self, *, finished: bool) -> dict[str, Any]:
        report = self.engine.report(self.frame)
        summary, notes = self._summary(report, finished=finished), list[str]()
        earlier = stored.place_for_earlier(self.folder, notes)
        summary["warnings"] += notes
        if not finished:  # later summaries start from that of the build
            self.built["warnings"] += notes
        if self.add_files:
            self.add_files(summary, self.target)
        write_subject(self.model, self.target)
        self._write(summary, report)
        stored.publish(self.target, self.folder, earlier)
        self.target, self.is_published, self.saved_at = self.folder, True, time.monotonic()
        self.cleanup.close()
        return summary

    def _write(self, summary: dict[str, Any], report: Report) -> None:
        envelopes = self.yields.complete(report.envelopes)
        stored.write_result(self.target, summary, self._record(), envelopes)

    def _summary(self, report: Report, *, finished: bool) -> dict[str, Any]:
        frame = self.frame
        if not self.can.dynamic:
            return static_summary(self.engine.name, report, self.built)
        simulated, (rows, fallen, slid) = self._simulated, self._fates()
        if report.stages:
            self.built["timings_s"]["stages"] = report.stages
        unchecked = [*self.built.get("unchecked", ()), *self.caveats.reasons, *self.ties.doubts()]
        if self._bearing_regardless:
            unchecked.append("joints were crushed, but their pieces bear on regardless")
        if (speed := self._speed(slid > 0)) > _AT_REST:
            unchecked.append(f"what has slid still moves at {speed:.2f} m/s, so simulate longer")
        summary: dict[str, Any] = {
            "format": stored.FORMAT,
            "engine": self.engine.name,
            "simulated_s": simulated,
            **judge(self.model, self.position, rows, fallen, unchecked),
            "slid_m": float(slid.max()) if slid.any() else None,
            "loose_parts": names_of(self.model, fallen & ~rows),
            "peak_displacement_m": self.motion.of_elements(rows),
            "monitors": self.motion.monitors(),
            **self.ties.figures(),
            "first_to_fail": self.first.figures,
            "joints_broken": int(np.isfinite(frame.joints.broken_at).sum()),
            "joints_yielded": int(frame.joints.yielded.sum()),
            **envelope_figures(report.envelopes),
            "elements_crushed": len(self._crushed),
            **self.built,
            "unchecked": unchecked,
            **report.figures,
            **_energy_figures(frame),
        }
        doubts = slide_warnings(self.model, slid, rows)
        doubts += self._doubts(summary["verdict"], rows, fallen)
        summary["warnings"] = [*self.built["warnings"], *doubts, *report.warnings]
        if doubt := report.doubt or self.doubt:
            summary |= doubted(summary["verdict"], summary["reason"], doubt)
        if not finished:
            reason = f"the run was interrupted at {simulated:g} s"
            summary |= {"verdict": "inconclusive", "reason": reason}
        return summary

    @property
    def _simulated(self) -> float:
        return round(float(self.frame.time), 6)

    @property
    def _crushed(self) -> Ints:
        crushed = self.frame.crushed
        return np.empty(0, int) if crushed is None else crushed["element"]

    @property
    def _bearing_regardless(self) -> int:
        """How many joints were crushed between pieces that were not."""
        pairs = self.model.joints.pairs[self.frame.joints.broken_in == COMPRESSION]
        if not len(pairs):
            return 0
        is_exempt = np.append(minor_parts(self.model), False)
        is_exempt[self._crushed] = True
        return int((~is_exempt[pairs].any(axis=1)).sum())

    def _speed(self, rows: Bools) -> float:
        """Of the fastest of these elements, over the last frame."""
        moved = length(self.position - self.position_before)[rows]
        return float(moved.max(initial=0) / (np.ptp(self.times[-2:]) or 1))

    def _fates(self) -> tuple[Bools, Bools, Floats]:
        """What the verdict is about; what fell, with the loose parts; and how far the rest slid."""
        model, frame, rows = self.model, self.frame, counted(self.model, self._simulated)
        pose = self.position, frame.rotation[: len(rows)]
        fallen, slid = fates(model.structure, model.bodies, *pose, frame.crushed, self.beds, rows)
        return rows & ~loose_parts(model, fallen), fallen, slid

    def _doubts(self, verdict: str, rows: Bools, fallen: Bools) -> Iterator[str]:
        """Warnings that the verdict may be too kind."""
        model, simulated = self.model, self._simulated
        yield from loose_warnings(model, fallen & ~rows)
        yield from self.caveats.warnings
        if (speed := self._speed(rows)) > _AT_REST and verdict != "global collapse":
            yield (
                f"Elements still move at up to {speed:.2f} m/s when the run ends, so the verdict "
                "may change. Simulate longer (--seconds)."
            )
        if len(self._crushed) and verdict == "stands":
            names = model.structure.names[self._crushed].tolist()
            yield f"It stands, but with crushed pieces: {listing(names)}."
        if not fallen[rows].any() and (bearing := self._bearing_regardless):
            remedy = "" if model.scenario.crumble else "; with crumble = true, columns give way"
            yield f"{bearing:,} joints were crushed, but their pieces bear on regardless{remedy}."
        if model.scenario.quality != "normal" and not self.can.qualities:
            yield (
                f"The quality '{model.scenario.quality}' had no effect on this engine. For it, "
                "choose contact dynamics (--engine nscd)."
            )
        if model.events_end > simulated + 1e-6:
            yield f"The run ends before the event at {model.events_end:g} s is over."

    def _record(self) -> stored.Record:
        model, joints, peaks = self.model, self.frame.joints, self.peaks
        return stored.Record(
            names=model.structure.names,
            global_ids=model.structure.labels["id"],
            mass_kg=model.mass,
            counted=self._fates()[0] if self.can.dynamic else counted(model, _AFTER_ALL_EVENTS),
            origin_m=model.structure.origin,
            times_s=np.array(self.times),
            joint_pairs=model.joints.pairs,
            joint_points_m=model.joints.anchor.astype(np.float32),
            joint_axes=model.joints.contacts.axes.astype(np.float32),
            broken_at_s=joints.broken_at,
            broken_in=mode_names(joints.broken_in),
            break_energy_j=joints.energy,
            utilisation=peaks.utilisation if peaks else None,
            governing_mode=mode_names(peaks.mode) if peaks else None,
        )


class _PeakUsage:
    """Each joint's highest utilisation so far, and the mode that governed at that moment."""

    def __init__(self, model: Model) -> None:
        self.joints = model.joints
        self.bonded, self.unbonded = envelope_of(model, model.joints), dry_envelope(model.joints)
        self.slight = slight_forces(model.mass, model.joints.pairs)
        self.utilisation: Floats = np.zeros(len(model.joints))
        self.mode: Ints = np.zeros(len(model.joints), int)
        self.forces: Floats = np.full((len(model.joints), 6), np.nan)  # of the frame before

    def add(self, frame: Frame) -> None:
        joints = frame.joints
        if joints.usage:
            self.utilisation, self.mode = joints.usage
            return
        assert frame.joint_forces is not None
        forces, share, mode = frame.joint_forces, self.utilisation.copy(), self.mode.copy()
        # In a heap, most joints have ended or carry what they did in the frame before.
        rows = np.flatnonzero((forces != self.forces).any(axis=1) & (joints.broken_in < 0))
        self.forces = forces
        bonded, unbonded = (
            replace(envelope, **{key: column[rows] for key, column in vars(envelope).items()})
            for envelope in (as_bent(self.bonded, self.joints, forces), self.unbonded)
        )
        share[rows], mode[rows] = utilisation(
            bonded, unbonded, ~joints.bonded[rows], forces[rows], self.slight[rows]
        )
        # A joint gives way between two frames, so neither need show the force that made it.
        gave_way_in = joints.broken_in
        if joints.yielded_in is not None:
            gave_way_in = np.maximum(gave_way_in, joints.yielded_in)
        share = np.where(gave_way_in >= 0, 1, np.minimum(share, 1))
        mode = np.where(share > self.utilisation, mode, self.mode)
        self.mode = np.where(gave_way_in >= 0, gave_way_in, mode)
        self.utilisation = np.maximum(share, self.utilisation)


def static_summary(name: str, report: Report, built: dict[str, Any]) -> dict[str, Any]:
    """Of an engine that gives its own verdict. Its figures come first, and overrule the build's."""
    figures = {"format": stored.FORMAT, "engine": name, **report.figures}
    return figures | built | figures | {"warnings": [*built["warnings"], *report.warnings]}


def _energy_figures(frame: Frame) -> dict[str, Any]:
    if frame.measures is None:
        return {}
    energy = energies(frame.measures)
    if not np.isfinite(list(energy.values())).all():
        return {}
    return {
        "energy_j": energy,
        "energy_error": imbalance(energy),
        "support_reaction_n": frame.measures["reaction_z_n"],
    }


def write_subject(model: Model, folder: Path) -> None:
    """Store the model, with the settings that repeat the run."""
    groups, joints, schedule = model.groups, model.joints, model.schedule
    subject = Subject(
        structure=model.structure,
        bodies=model.bodies,
        soil=model.soil,
        group=texts(groups.names)[groups.of_element],
        material=texts([material.name for material in groups.materials])[groups.of_element],
        held=groups.support,
        support=model.footed,
        standing=model.standing,
        removed_at=schedule.removed_at,
        joint_kind=texts(list(KINDS))[joints.kind],
        joint_area=joints.contacts.area,
        capacity=joints.capacity,
        cut_at=schedule.cut_at,
        bonded=envelope_of(model, joints),
        unbonded=dry_envelope(joints),
        balls=balls_of(model),
        shaking=schedule.shaking,
        may_slide=beds_of(model).may_slide,
    )
    (folder / stored.SUBJECT).write_bytes(pack(subject))
    if model.meshed:
        (folder / stored.BLOCKS).write_bytes(pack(model.meshed))
    write_scenario(model.scenario, folder / stored.SCENARIO)
