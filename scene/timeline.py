"""Turning seconds into frames: thresholds, gravity and removals follow the scene's clock."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..model.arrays import Floats
from ..model.events import RAMP_SECONDS, gravity_direction, ramp
from ..model.limits import GRAVITY, MOST_FRAMES
from ..model.scenario import Scenario
from ..solver.bullet.softness import choose_clock
from .animation import fcurves, share_action
from .marks import BODY, MADE, delete, objects_in
from .records import Rig

_GONE = 1e-6  # the scale of a removed element


@dataclass(frozen=True)
class Timeline:
    start: int  # the first frame
    times: Floats  # s at each frame from there; 0 once gravity is fully on
    frame_seconds: float  # the longest that a frame lasts

    def step_at(self, seconds: float) -> int:
        """How many frames lie before a time."""
        return int(np.searchsorted(self.times, seconds - 1e-6))


def read_timeline(scene: Any) -> Timeline:
    world, start = scene.rigidbody_world, scene.frame_start
    period = scene.render.fps_base / scene.render.fps
    speeds = np.full(MOST_FRAMES, world.time_scale if world else 1.0)
    for curve in fcurves(scene):
        if curve.data_path == "rigidbody_world.time_scale":
            last = int(np.clip(curve.range()[1] - start, 1, MOST_FRAMES))
            speeds[:last] = [curve.evaluate(start + 1 + k) for k in range(last)]
            speeds[last:] = speeds[last - 1]
    spans = period * np.maximum(speeds, 1e-6)
    times = np.r_[0, np.cumsum(spans)]
    settled = min(int(np.searchsorted(times, RAMP_SECONDS - 1e-6)), MOST_FRAMES)
    return Timeline(start, times - times[settled], float(spans.max()))


def keep_time(scene: Any, rig: Rig, scenario: Scenario, *, anew: bool = False) -> Timeline:
    """Bring the build in step with the frame rate, speed, substeps and frame range.

    With `anew` all is set but the thresholds, which the caller sets next.
    """
    holder, world, timeline = scene.tumbledown.built, scene.rigidbody_world, read_timeline(scene)
    cache = world.point_cache
    if cache.frame_start != timeline.start or cache.frame_end < scene.frame_end:
        cache.frame_start, cache.frame_end = timeline.start, scene.frame_end
    stamp = [float(timeline.start), float(timeline.times[0]), float(timeline.times.sum())]
    if anew or list(holder["timeline"]) != stamp:
        solver = [world.substeps_per_frame, world.solver_iterations]
        if anew or list(holder["solver"]) == solver:  # else they are the user's choice
            count = len(rig.constraint_joint)
            clock = choose_clock(rig.softness, count, timeline.frame_seconds, scenario.bullet)
            holder["solver"] = [clock.substeps, clock.iterations]
            world.substeps_per_frame, world.solver_iterations = clock.substeps, clock.iterations
        _drive_gravity(scene, rig, scenario, timeline)
        _key_removals(holder.get("bodies"), rig, timeline)
        holder["timeline"] = stamp
        world.solver_iterations = world.solver_iterations  # outdates the cached frames
    substep = timeline.frame_seconds / world.substeps_per_frame
    if anew:
        holder["substep"] = substep
    fit_thresholds(holder, substep)
    return timeline


def fit_thresholds(holder: Any, substep: float) -> None:
    if not math.isclose(substep, holder["substep"], rel_tol=1e-6):
        scale_thresholds(
            objects_in(holder.get("joints")),
            substep / holder["substep"],
        )
        holder["substep"] = substep


def scale_thresholds(empties: list[Any], factor: float) -> None:
    """Scaling keeps any threshold that the user has changed by hand."""
    for empty in empties:
        if empty.rigid_body_constraint:
            empty.rigid_body_constraint.breaking_threshold *= factor


def gravity_at(scene: Any, rig: Rig, scenario: Scenario, timeline: Timeline, step: int) -> Floats:
    """In Blender's units. Gravity that the user has changed is taken as it is, and tilted."""
    own = np.array(scene.tumbledown.built["world"]["gravity"])
    if np.allclose(own, (0, 0, -GRAVITY)):
        own /= rig.placement.scale
    time = timeline.times[step]
    leaning = own + np.linalg.norm(own) * (
        gravity_direction(scenario.event, time) + np.array([0, 0, 1])
    )
    return leaning * ramp(time, 0, -timeline.times[0])


def _drive_gravity(scene: Any, rig: Rig, scenario: Scenario, timeline: Timeline) -> None:
    """A driver leaves the user's own keyframes alone, and its expression needs no Python."""
    last = timeline.step_at(max((e.end_s for e in scenario.event if e.kind == "tilt"), default=0))
    steps = np.arange(min(last, MOST_FRAMES) + 1)
    values = np.array([gravity_at(scene, rig, scenario, timeline, step) for step in steps])
    scene.driver_remove("gravity")
    for curve, column in zip(scene.driver_add("gravity"), values.T, strict=True):
        curve.driver.expression = "frame"
        for modifier in curve.modifiers[:]:
            curve.modifiers.remove(modifier)
        curve.keyframe_points.clear()
        curve.keyframe_points.add(len(steps))
        curve.keyframe_points.foreach_set(
            "co", np.column_stack([timeline.start + steps, column]).ravel()
        )
        curve.extrapolation = "CONSTANT"
        curve.update()


def _key_removals(collection: Any, rig: Rig, timeline: Timeline) -> None:
    """A removed collider stops colliding, and shrinks to nothing with what it shows."""
    leaders: dict[int, Any] = {}
    removed_at, stale = [*rig.removed_at.tolist(), math.inf], False
    for body in collection.objects[:] if collection else ():
        if body.animation_data:
            body.animation_data_clear()
            _set_gone(body, False)
            stale = True
        if (time := removed_at[body[BODY]]) == math.inf:
            continue
        frame = timeline.start + timeline.step_at(time)
        if frame in leaders:
            share_action(leaders[frame], body)
            continue
        for gone in (True, False):
            _set_gone(body, gone)
            for path in ("scale", "rigid_body.kinematic", "rigid_body.collision_collections"):
                body.keyframe_insert(path, frame=frame + gone)
        body.animation_data.action[MADE] = True
        leaders[frame] = body
    if stale:
        delete([])


def _set_gone(body: Any, gone: bool) -> None:
    body.scale = [_GONE if gone else 1] * 3
    body.rigid_body.kinematic, body.rigid_body.collision_collections[0] = gone, not gone
