"""A model under contact dynamics, frame by frame."""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from ...loads.actions import Actions
from ...model.arrays import Floats, length
from ...model.engine import Report, Span
from ...model.errors import listing
from ...model.frame import BALL, Frame, JointStates
from ...model.joints import GROUND
from ...model.limits import GRAVITY
from ...model.model import Model
from ...model.progress import Work
from ...model.quality import quality_of
from ..joints.laws import is_ductile
from .actions import ActionRunner
from .buckling import BucklingWatch
from .convergence import Convergence
from .damping import sway_damper
from .islands import Sleep
from .monitors import Monitors
from .mounts import spring_reaction
from .pace import Pace, steps_in
from .setup import make_bodies
from .state import BOND
from .tally import tally_forces
from .tuning import SLEEP_INTERVAL
from .world import World

_PROGRESS_EVERY = 0.05  # s of wall time, which is also how soon a run can be cancelled
_SMALL_DEFORMATION = 0.03  # of half a block's length: beyond it, linear elasticity is doubtful


class ContactDynamics:
    """Positions count from the ground, which may shake."""

    name: ClassVar[str] = "nscd"

    def start(self, model: Model, actions: Actions, span: Span) -> Work[Frame]:
        """The first frame is the model in static equilibrium."""
        self.model, self.frame_count, self.frames_done = model, span.count_frames(), 0
        steps = steps_in(span.frame_seconds, quality_of(model).step_s)
        world = yield from _make_world(model, span.frame_seconds / steps)
        yield "Starting the engine, which compiles once", 0.0
        self.world, self.actions = world, ActionRunner(model, actions, world)
        self.sleep, self.looked_at = Sleep(world), 0.0
        self.pace = Pace(model, world, span.frame_seconds)
        self.convergence = Convergence(world, is_draft=model.scenario.quality == "draft")
        self.resting_frame: Frame | None = None  # the last, if no step has been taken since
        world.step(trial=True)
        self.monitors = Monitors(model, world)
        self.buckling = BucklingWatch(model, world)
        self.damper = sway_damper(model, actions, world)
        self.height = world.positions()[:, 2]
        self.deformation = np.zeros(len(model.structure))  # m: the most so far within each block
        self.has_failed, self.progress_at = False, time.monotonic()
        first = self._next_frame()
        world.stopwatch.seconds.clear()
        return first

    def advance(self) -> Work[Frame | None]:
        if self.has_failed or self.frames_done == self.frame_count:
            return None
        for _ in self.steps():
            if time.monotonic() > self.progress_at + _PROGRESS_EVERY:
                yield "Simulating", self.frames_done / self.frame_count
                self.progress_at = time.monotonic()
        self.frames_done += 1
        self.world.stopwatch.start()
        frame = self._next_frame()
        self.world.stopwatch.lap("frames")
        self.has_failed = not np.isfinite(frame.position).all()
        return frame

    def stop(self, *, finished: bool) -> None:
        pass

    def report(self, frame: Frame) -> Report:
        model, measures, warnings = self.model, frame.measures, self.buckling.warnings()
        assert measures is not None
        if short := measures["unconverged_steps"]:
            warnings.append(
                f"{short:,} of {measures['steps']:,} steps did not reach the tolerance, so their "
                "forces are approximate. To check them, run with --quality exact."
            )
        too_far = self.deformation > _SMALL_DEFORMATION * model.bodies.half.max(axis=1)
        if too_far.any():
            warnings.append(
                f"{listing(model.structure.names[too_far].tolist())} deformed by up to "
                f"{self.deformation[too_far].max():.2g} m, which is too much for linear "
                "elasticity. Cut them into shorter pieces (--element-size), or check their "
                "stiffness."
            )
        counts: dict[str, Any] = {
            key: measures[key] for key in ("steps", "sweeps", "unconverged_steps")
        }
        figures = counts | {"crushing_j": self.world.crushing.work()}
        figures["connections_punched"] = self.world.punching.count_punched()
        figures["quality"] = model.scenario.quality
        stages, envelopes = dict(self.world.stopwatch.seconds), self.monitors.envelopes.so_far()
        return Report(figures, warnings, stages, self.convergence.doubt(), envelopes)

    def _next_frame(self) -> Frame:
        if (resting := self.resting_frame) and resting.measures:
            measures = {**resting.measures, "steps": self.world.steps}
            return replace(resting, time=float(self.world.context["time"]), measures=measures)
        frame = self.frame()
        self.resting_frame = frame if frame.asleep else None
        if frame.field is not None and (meshed := self.model.meshed):
            np.fmax.at(self.deformation, meshed.element, length(frame.field[:, :2]))
        return frame

    def steps(self) -> Iterator[None]:
        """Take the steps up to the next frame, with a pause after each."""
        world, stopwatch = self.world, self.world.stopwatch
        stopwatch.start()
        self.pace.before_frame()
        if self.pace.is_hurried:
            self.damper = None  # its modes are those of the whole structure, and of its first step
        stopwatch.lap("monitors")
        for _ in range(self.pace.steps_per_frame):
            stopwatch.start()
            self.actions.before_step()
            stopwatch.lap("actions")
            if world.is_awake or world.context["changed"] or world.context["driving"]:
                if self.damper:
                    self.damper.before_step()
                    stopwatch.lap("damping")
                world.step()
                self.resting_frame = None
                if not self.pace.is_settled:
                    self.convergence.count_step()
                self.monitors.look()
                stopwatch.lap("monitors")
            else:
                world.advance_clock()
            if world.context["time"] + world.context["step"] / 2 >= self.looked_at + SLEEP_INTERVAL:
                self._look()
            yield

    def _look(self) -> None:
        """The checks that need not follow every step."""
        world, self.looked_at = self.world, float(self.world.context["time"])
        if world.settings.sleep:
            if world.quality.freezes:
                world.freezer.look(is_settled=self.pace.is_settled)
            if not (world.quality.freezes and self.pace.is_settled):  # then anything may freeze
                self.sleep.look()
        world.stopwatch.lap("sleep")
        self.buckling.look()
        world.stopwatch.lap("buckling")

    def frame(self) -> Frame:
        world, count = self.world, len(self.model.structure)
        position, readings = world.positions(), world.read_forces()
        tally = tally_forces(world.slots, readings, world.state, world.joined.to_contact)
        reaction = tally.reaction + spring_reaction(world.mounts, world.context["step"])
        named = np.arange(len(position))
        named[count:], named[-1] = BALL, GROUND
        energy = {
            "kinetic": world.kinetic_energy().sum() + world.crushing.kinetic_energy(),
            "potential": GRAVITY
            * (world.bodies["mass"] * ~self._is_support(len(position)))
            @ (position[:, 2] - self.height),
            **world.energies(),
        }
        movers, rotation = self.actions.movers, world.rotations()
        shown, loose = (
            len(position) - 1 - len(movers.rows),
            movers.rows[np.isfinite(movers.free_from)],
        )
        return Frame(
            time=float(world.context["time"]),
            position=position[:shown],
            rotation=rotation[:shown],
            props=np.c_[position, rotation][loose] if len(loose) else None,
            joints=self.joint_states(),
            asleep=not world.is_awake,
            joint_forces=tally.joint_forces,
            vertical_force=tally.upward[:count],
            contact_pairs=named[tally.pairs],
            contact_points=tally.points,
            contact_forces=tally.forces,
            measures={
                **{f"{name}_j": float(value) for name, value in energy.items()},
                **{
                    f"reaction_{axis}_n": float(value)
                    for axis, value in zip("xyz", reaction, strict=True)
                },
                "active_contacts": len(tally.pairs),
                "sliding_contacts": tally.sliding,
                "steps": world.steps,
                "sweeps": world.sweeps,
                "unconverged_steps": world.unconverged,
            },
            field=world.field(),
            peak_displacement=self.monitors.peak_displacements(),
            monitors=self.monitors.readings(),
            crushed=world.crushing.rows(),
        )

    def _is_support(self, bodies: int) -> Floats:
        """With the colliders that are on their paths."""
        held, movers = np.zeros(bodies, bool), self.actions.movers
        held[: len(self.model.structure)], held[movers.rows] = (
            self.model.groups.support,
            movers.is_led,
        )
        return held

    def joint_states(self) -> JointStates:
        bonds, bonded = self.world.bonds, self.world.slots["state"][: self.world.joints] == BOND
        yielded = bonded & is_ductile(bonds["law"]) & (bonds["mode"] >= 0)
        return JointStates(
            broken_at=bonds["broken_at"].copy(),
            broken_in=np.where(np.isnan(bonds["broken_at"]), -1, bonds["mode"]),
            bonded=bonded,
            yielded=yielded,
            yielded_in=np.where(yielded, bonds["mode"], -1),
            energy=bonds["work"].copy(),
            gave_way_in=bonds["mode"].copy(),
        )


def _make_world(model: Model, step: float) -> Work[World]:
    plane = {"x": 0, "y": 1}.get(model.scenario.search.plane, -1)
    bodies, hulls = yield from make_bodies(model, plane)
    yield "Finding the forces at rest", 0.0
    if model.meshed:
        from .deformable.world import DeformableWorld

        return DeformableWorld(model, bodies, hulls, step, model.meshed)
    return World(model, bodies, hulls, step, plane)
