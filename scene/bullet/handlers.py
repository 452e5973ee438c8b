"""Watching a running simulation, so that a joint which fails in one direction lets go in all.

Changes go to the objects that Bullet works on, and are taken back when it starts afresh. Those
are the bodies' evaluated copies, and as a rule the constraints' originals (`world.uses_copies`).
"""

from typing import Any

import bpy
import numpy as np

from ...loads.actions import Actions
from ...model.arrays import Bools, Floats, length, unit
from ...model.events import ramp
from ...model.joints import TENSION
from ...model.progress import Work, finish
from ...solver.bullet.constraints import EDGE, YIELD
from ...solver.bullet.states import ROUNDING, Changes, JointTracker
from ...solver.bullet.time_step import Clock
from ..build.record import BuildRecord
from ..keys import BLOW, BODY, CONSTRAINT, EVENT, SWITCHED, WEAKENED
from ..timeline import read_timeline
from .actions import RECOIL, STEADY, frames_of_push
from .crumbling import shorten_copies, unkey_crumbling
from .finder import Finder
from .pre_roll import pre_roll
from .timing import fit_thresholds, gravity_at, keep_time, scale_thresholds
from .world import quietly, uses_copies


class Watch:
    """The state of one build's simulation. It holds no Blender data, because undo frees that."""

    def __init__(self, scene: Any) -> None:
        record = BuildRecord(scene.tumbledown.built)
        self.token, self.rig, self.scenario = record.token, record.rig, record.scenario
        self.actions = Actions.of(self.scenario.event, self.rig.schedule)
        self.timeline = read_timeline(scene)
        self.last_frame = scene.frame_current
        self.objects = len(scene.objects)
        self.finder = Finder()
        self.touched = True  # a simulation may have left changes behind
        self.is_steering = False  # while it changes the frame itself
        self.taken = np.zeros(len(self.rig.centroid), bool)  # deleted or moved away by the user
        self._forget()

    def _forget(self) -> None:
        self.reached = 0  # frames simulated
        self.joints = JointTracker(self.rig.gauges, self.actions, self.rig.axes)
        self.substep = 0.0  # s, for which the evaluated copies' thresholds are scaled, if any
        self.asleep = self.scenario.bullet.hold

    @property
    def broken(self) -> int:
        return int(np.isfinite(self.joints.broken_at).sum())

    def before_frame(self, scene: Any) -> None:
        if self.is_steering:
            return
        cache, depsgraph = scene.rigidbody_world.point_cache, bpy.context.view_layer.depsgraph
        frame = scene.frame_current
        if frame <= scene.frame_start + 1:
            if not cache.is_baked:
                unkey_crumbling(scene)
            self.timeline = keep_time(scene, self.rig, self.scenario)
        if frame <= scene.frame_start + 1 or len(scene.objects) != self.objects:
            self.objects = len(scene.objects)
            if ((taken := self._taken_away(scene)) != self.taken).any():
                scene.rigidbody_world.solver_iterations += 0  # outdates the cached frames
            self.taken = taken
        if frame == scene.frame_start + 1 and not self.timeline.lead:
            if cache.is_outdated:  # Blender is about to start Bullet afresh
                self.start_afresh(scene, depsgraph)
        elif frame == scene.frame_start + 1 and not scene.frame_subframe:
            self.go(scene, frame - 1)  # which shows whether a script's edits outdate the cache
            if cache.is_outdated or cache.is_baking:
                finish(self.roll(scene, depsgraph))
            else:
                self.go(scene, frame)
        if frame > self.timeline.first or not self.timeline.lead:
            self.prepare(scene, depsgraph, frame - self.timeline.start)
        elif depsgraph.scene_eval:  # what crumbled in the pre-roll is still shown whole
            shorten_copies(scene, depsgraph, self.finder, self.joints.crumbling, -np.inf)

    def start_afresh(self, scene: Any, depsgraph: Any) -> None:
        self.restore(scene, depsgraph)
        self._forget()

    def roll(self, scene: Any, depsgraph: Any) -> Work[None]:
        """Simulate the pre-roll and the frame after it."""
        self.start_afresh(scene, depsgraph)
        yield from pre_roll(scene, depsgraph, self)

    def go(self, scene: Any, frame: int, subframe: float = 0.0) -> None:
        """Change the frame unseen by the handlers."""
        self.is_steering = True
        try:
            scene.frame_set(frame, subframe=subframe)
        finally:
            self.is_steering, self.last_frame = False, frame

    def prepare(self, scene: Any, depsgraph: Any, step: int) -> None:
        """Before Bullet takes this step of the timeline."""
        if depsgraph.scene_eval and 0 <= step < len(self.timeline.times):
            time = self.timeline.times[step]
            shorten_copies(scene, depsgraph, self.finder, self.joints.crumbling, time)
            # Blender may step Bullet before it evaluates the driver, which holds the same value.
            gravity = self.gravity(scene, step).astype(np.float32)
            depsgraph.scene_eval.path_resolve("gravity", False).foreach_set(gravity)

    def gravity(self, scene: Any, step: int) -> Floats:
        return gravity_at(scene, self.rig, self.actions, self.timeline, step)

    def after_frame(self, scene: Any, depsgraph: Any) -> None:
        if self.is_steering:
            return
        step = scene.frame_current - self.timeline.start
        stepped = scene.frame_current == self.last_frame + 1
        stepped &= self.timeline.lead < step < len(self.timeline.times) - 1
        self.last_frame = scene.frame_current
        # Otherwise it is a jump, or a frame from the cache.
        if stepped and (step == self.reached + 1 or scene.rigidbody_world.point_cache.is_outdated):
            self.judge(scene, depsgraph, step)

    def judge(self, scene: Any, depsgraph: Any, step: int) -> None:
        """After Bullet has taken this step of the timeline."""
        world, self.reached, self.touched = scene.rigidbody_world, step, True
        time, following = self.timeline.times[step : step + 2]
        position, rotation, present = self.poses(scene)
        clock = Clock(
            self.timeline.frame_seconds, world.substeps_per_frame, world.solver_iterations
        )
        gone = np.append(self.taken, False) | ~present
        changes = self.joints.advance(
            time, following - time, (position, rotation), gone, clock.softness
        )
        with quietly(scene):
            self._apply(scene, depsgraph, changes)
            self._steer(scene, depsgraph, step)

    def _apply(self, scene: Any, depsgraph: Any, changes: Changes) -> None:
        """Pass the joints' changes on to their constraints."""
        joint, role, states = self.rig.constraint_joint, self.rig.constraint_role, self.joints
        # With one threshold Bullet has broken the whole joint itself.
        loose = changes.released | (changes.broken & (self.scenario.thresholds != "single"))
        for empty in self._live(
            scene, depsgraph, loose[joint] | (changes.yielded[joint] & (role == TENSION))
        ):
            _switch(empty, on=False)
        for empty in self._live(
            scene, depsgraph, np.isfinite(changes.closing[joint]) & (role == YIELD)
        ):
            row, motor, scale = (
                joint[empty[CONSTRAINT]],
                empty.rigid_body_constraint,
                self.rig.placement.scale,
            )
            motor.motor_lin_target_velocity = changes.closing[row] / scale
            motor.motor_lin_max_impulse = states.yield_force[row] * states.strength[row] / scale
            _switch(empty, on=True)
        for empty in self._live(scene, depsgraph, changes.yielded[joint] & (role == EDGE)):
            _switch(empty, on=True)
        for empty in self._live(scene, depsgraph, changes.weakened[joint]):
            _weaken(empty, states.strength[joint[empty[CONSTRAINT]]])

    def poses(self, scene: Any) -> tuple[Floats, Floats, Bools]:
        """Each centroid in metres, its rotation from rest, and whether its collider still exists.

        The last row is the ground's.
        """
        rig = self.rig
        bodies = scene.tumbledown.built.get("bodies")
        element = self.finder.numbers_in(bodies) if bodies else np.empty(0, int)
        matrices = np.empty((len(element), 4, 4), np.float32)
        if len(element):
            bodies.objects.foreach_get("matrix_world", matrices.ravel())
        present = np.isin(np.arange(len(rig.centroid) + 1), element)
        present[-1] = True
        is_element = (element >= 0) & (element < len(rig.centroid))
        matrices, element = matrices[is_element].astype(float), element[is_element]
        position = np.vstack([rig.centroid, np.zeros(3)])
        position[element] = matrices[:, 3, :3] * rig.placement.scale - rig.placement.origin
        rotation = np.tile(np.eye(3), (len(position), 1, 1))
        rotation[element] = unit(matrices[:, :3, :3]).transpose(0, 2, 1) @ rig.axes[element]
        return position, rotation, present

    def _steer(self, scene: Any, depsgraph: Any, step: int) -> None:
        """Set what the next frame needs besides its joints."""
        for body in self.finder.pick(scene, "bodies", np.append(self.taken, False)):
            evaluated = body.evaluated_get(depsgraph).rigid_body
            if evaluated.enabled:
                evaluated.enabled = evaluated.collision_collections[0] = False
        crumbling = self.joints.crumbling.crumbled_at == self.timeline.times[step]
        for body in self.finder.pick(scene, "bodies", crumbling):
            # This makes Bullet take the body in anew, and forget the contacts on its old ends.
            body.evaluated_get(depsgraph).rigid_body.collision_collections[0] = True
        self._drive_motors(scene, depsgraph, step)
        if self.asleep and 0 < self.scenario.bullet.hold_until_frame <= scene.frame_current:
            self.asleep = False
            for body in self.finder.pick(scene, "bodies", np.append(~self.rig.support, False)):
                body.evaluated_get(depsgraph).rigid_body.use_deactivation = False
        substep = (
            np.diff(self.timeline.times[step : step + 2])[0]
            / scene.rigidbody_world.substeps_per_frame
        )
        change = substep / (self.substep or BuildRecord(scene.tumbledown.built).substep)
        # The substep changes only if the user has keyframed slow motion, or sets it midway.
        if abs(change - 1) > 1e-4:
            if uses_copies(depsgraph):
                empties = self._live(
                    scene, depsgraph, self.joints.holding[self.rig.constraint_joint]
                )
                scale_thresholds(empties, change)
                self.substep = substep
            else:
                fit_thresholds(scene.tumbledown.built, substep)

    def _drive_motors(self, scene: Any, depsgraph: Any, step: int) -> None:
        """A blast, or a long push, gives its impulse evenly over the frames that it falls in."""
        time, following = self.timeline.times[step : step + 2]
        interval = self.actions.between(time, following, at=time + ROUNDING)
        rates = interval.impulse_shares / (following - time)
        pushes = {force.event: force for force in self.actions.forces}
        for motor in _pushers(scene, depsgraph):
            if motor[EVENT] == STEADY:  # it comes on with gravity
                force = ramp(following, self.timeline.settled) * motor["force"]
                motor.rigid_body_constraint.motor_lin_max_impulse = force
                _switch(motor, on=True)
                continue
            if RECOIL in motor:
                frames = frames_of_push(pushes[motor[EVENT]], self.timeline)
                _switch(motor, on=self.timeline.start + step in frames)
                continue
            if BLOW in motor:
                rate = rates[motor[EVENT]]
            else:
                push = pushes[motor[EVENT]]
                seconds = min(push.end, following) - max(push.start, time)
                rate = seconds / (following - time) * (seconds > ROUNDING)
            if rate:
                motor.rigid_body_constraint.motor_lin_max_impulse = rate * motor["force"]
            _switch(motor, on=bool(rate))

    def restore(self, scene: Any, depsgraph: Any) -> None:
        """Take back what the last simulation changed."""
        if not self.touched:
            return
        self.touched, every = False, np.ones(len(self.rig.constraint_joint), bool)
        shorten_copies(scene, depsgraph, self.finder, self.joints.crumbling, -np.inf)
        with quietly(scene):
            for empty in (*self._live(scene, depsgraph, every), *_pushers(scene, depsgraph)):
                if SWITCHED in empty:
                    _switch(empty, on=not empty.rigid_body_constraint.enabled)
                if WEAKENED in empty:
                    _weaken(empty, 1.0)
                    del empty[WEAKENED]
                if self.substep:
                    empty.rigid_body_constraint.breaking_threshold = (
                        empty.original.rigid_body_constraint.breaking_threshold
                    )
            for body in self.finder.pick(scene, "bodies", np.ones(len(self.taken) + 1, bool)):
                original, copy = body.rigid_body, body.evaluated_get(depsgraph).rigid_body
                if copy and _state(copy) != _state(original):
                    copy.enabled, copy.use_deactivation, copy.collision_collections = _state(
                        original
                    )

    def _live(self, scene: Any, depsgraph: Any, constraints: Bools) -> list[Any]:
        empties = self.finder.pick(scene, "joints", constraints)
        return (
            [empty.evaluated_get(depsgraph) for empty in empties]
            if uses_copies(depsgraph)
            else empties
        )

    def _taken_away(self, scene: Any) -> Bools:
        """The elements whose visible object the user has deleted, or moved out of its place."""
        shown = [
            (parent[BODY], item.location)
            for item in scene.objects
            if (parent := item.parent) and BODY in parent and not item.rigid_body
        ]
        shown = [(element, at) for element, at in shown if element < len(self.taken)]
        element = np.array([number for number, _ in shown], int)
        moved = np.array([at[:] for _, at in shown]).reshape(-1, 3) - self.rig.shown_at[element]
        stays = length(moved) * self.rig.placement.scale < self.rig.thickness[element]
        return ~np.isin(np.arange(len(self.taken)), element[stays])


def _state(body: Any) -> tuple[bool, bool, tuple[bool, ...]]:
    return body.enabled, body.use_deactivation, body.collision_collections[:]


def _pushers(scene: Any, depsgraph: Any) -> list[Any]:
    folder = scene.tumbledown.built.get("joints")
    motors = [empty for empty in folder.objects if EVENT in empty] if folder else []
    return (
        [motor.evaluated_get(depsgraph) for motor in motors] if uses_copies(depsgraph) else motors
    )


def _switch(empty: Any, *, on: bool) -> None:
    if empty.rigid_body_constraint.enabled != on:
        empty.rigid_body_constraint.enabled = on
        if not empty.pop(SWITCHED, False):
            empty[SWITCHED] = True


def _weaken(empty: Any, share: float) -> None:
    empty.rigid_body_constraint.breaking_threshold *= share / empty.get(WEAKENED, 1.0)
    empty[WEAKENED] = float(share)
