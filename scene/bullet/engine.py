"""Bullet as an engine: it steps a scene's build, and keeps the frames in the .blend."""

from typing import Any, ClassVar

import bpy
import numpy as np
from scipy.spatial.transform import Rotation

from ...loads.actions import Actions
from ...model.engine import Report, Span
from ...model.errors import InputError
from ...model.frame import Frame, JointStates
from ...model.joints import DRY
from ...model.limits import check_frames
from ...model.model import Model
from ...model.progress import Work
from ...solver.bullet.soil import soil_doubt
from ..registration import watch_of
from ..timeline import read_timeline
from .crumbling import key_crumbling
from .world import free_bake


def last_frame(scene: Any, seconds: float) -> int:
    timeline = read_timeline(scene)
    check_frames(seconds, timeline.frame_at(seconds) - timeline.first + 1)
    return timeline.frame_at(seconds)


class Bullet:
    """A finished run is baked, and then plays without the add-on."""

    name: ClassVar[str] = "bullet"

    def __init__(self, scene: Any) -> None:
        self.scene = scene
        self.frames = range(0)  # the scene's frames to simulate
        self.done = 0

    def start(self, model: Model, actions: Actions, span: Span) -> Work[Frame]:
        """The build already holds the model and its actions, and the scene has its frame rate."""
        scene, self.model = self.scene, model
        if scene.tumbledown.built is None or scene.rigidbody_world is None:
            raise InputError(f"'{scene.name}' has no build to bake. Click Build constraints first.")
        if span.seconds:
            scene.frame_end = last_frame(scene, span.seconds)
        free_bake(scene)
        scene.rigidbody_world.point_cache.frame_end = scene.frame_end
        bpy.context.view_layer.update()
        self.frames = range(scene.frame_start, scene.frame_end + 1)
        return (yield from self._next_frame())

    def advance(self) -> Work[Frame | None]:
        return (yield from self._next_frame()) if self.done < len(self.frames) else None

    def stop(self, *, finished: bool) -> None:
        if not self.frames:
            return
        scene, is_baked = self.scene, False
        try:
            if finished:
                if self.done < len(self.frames):
                    scene.frame_end = self.frames[self.done - 1]
                cache = scene.rigidbody_world.point_cache
                with bpy.context.temp_override(scene=scene, point_cache=cache):
                    bpy.ops.ptcache.bake_from_cache()
                is_baked = True
        finally:
            if not is_baked:
                free_bake(scene)
            scene.frame_set(scene.frame_start)
            watch = watch_of(scene)
            watch.restore(scene, bpy.context.view_layer.depsgraph)
            if is_baked:
                key_crumbling(scene, watch.finder, watch.joints.crumbling, watch.timeline)

    def report(self, frame: Frame) -> Report:
        return Report(doubt=soil_doubt(self.model, frame.joints.broken_at))

    def _next_frame(self) -> Work[Frame]:
        """Changing the frame steps Bullet, and the frame handlers then judge the joints."""
        scene, step = self.scene, self.done
        yield "Simulating", step / len(self.frames)
        watch, depsgraph = watch_of(scene), bpy.context.view_layer.depsgraph
        if step == 1 and watch.timeline.lead:  # the handlers would do it too, but in one go
            yield from watch.roll(scene, depsgraph)
        else:
            scene.frame_set(self.frames[step])
        if step == 0:
            watch.start_afresh(scene, depsgraph)
        self.done += 1
        times = watch.timeline.times[watch.timeline.lead :]
        position, rotation = (rows[:-1] for rows in watch.poses(scene)[:2])
        is_finite = np.isfinite(rotation).all(axis=(1, 2), keepdims=True)
        quaternions = Rotation.from_matrix(np.where(is_finite, rotation, np.eye(3))).as_quat()
        joints = watch.joints
        states = JointStates(
            broken_at=np.maximum(joints.broken_at, times[0]),  # the pre-roll takes no time
            broken_in=joints.broken_in.copy(),
            bonded=joints.holding & (joints.gauges.kind != DRY),
            yielded=joints.holding & joints.yielded,
        )
        time = float(times[step])
        crushed = joints.crumbling.rows(self.model.bodies, time)
        return Frame(time, position, quaternions[:, [3, 0, 1, 2]], states, crushed=crushed)
