"""Keeping thresholds, gravity and events in step with the scene's clock."""

import math
from typing import Any

import numpy as np

from ...loads.actions import Actions
from ...model.arrays import Floats
from ...model.events import ramp
from ...model.limits import GRAVITY, MOST_FRAMES
from ...model.scenario import Scenario
from ...solver.bullet.time_step import Impacts, choose_clock
from ..animation import fcurves
from ..build.record import BuildRecord, Rig
from ..keys import objects_in
from ..timeline import SPEED, Timeline, read_timeline
from .actions import key_actions


def keep_time(scene: Any, rig: Rig, scenario: Scenario, *, anew: bool = False) -> Timeline:
    """Bring the build in step with the frame rate, speed, substeps and frame range.

    With `anew` all is set but the thresholds, which the caller sets next.
    """
    holder, world, timeline = scene.tumbledown.built, scene.rigidbody_world, read_timeline(scene)
    cache = world.point_cache
    if cache.frame_start != timeline.first or cache.frame_end < scene.frame_end:
        cache.frame_start, cache.frame_end = timeline.first, scene.frame_end
    stamp = [float(timeline.start), float(timeline.times[0]), float(timeline.times.sum())]
    if anew or list(holder["timeline"]) != stamp:
        solver = [world.substeps_per_frame, world.solver_iterations]
        if anew or list(holder["solver"]) == solver:  # otherwise the user has set them
            count = len(rig.constraint_joint)
            impacts = Impacts(**holder.get("impacts", {}))  # an older build has none
            clock = choose_clock(
                rig.softness, count, timeline.frame_seconds, scenario.bullet, impacts
            )
            holder["solver"] = [clock.substeps, clock.iterations]
            world.substeps_per_frame, world.solver_iterations = clock.substeps, clock.iterations
        actions = Actions.of(scenario.event, rig.schedule)
        _drive_gravity(scene, rig, actions, timeline)
        key_actions(holder, rig, actions, timeline)
        _wait_for_speed(scene)
        holder["timeline"] = stamp
        world.solver_iterations = world.solver_iterations  # outdates the cached frames
    substep = timeline.frame_seconds / world.substeps_per_frame
    if anew:
        BuildRecord(holder).substep = substep
    fit_thresholds(holder, substep)
    return timeline


def _wait_for_speed(scene: Any) -> None:
    """Make Bullet wait for a keyframed Speed, which Blender would else evaluate before or after it.

    Bullet does wait for its bodies' transforms. So the ground gets an idle driver that reads Speed.
    """
    if not any(curve.data_path == SPEED for curve in fcurves(scene)):
        return
    for ground in objects_in(scene.tumbledown.built.get("bodies"))[-1:]:
        driver = ground.driver_add("delta_rotation_euler", 0).driver
        variable = driver.variables.new()
        variable.targets[0].id_type = "SCENE"
        variable.targets[0].id, variable.targets[0].data_path = scene, SPEED
        driver.expression = f"0 * {variable.name}"


def fit_thresholds(holder: Any, substep: float) -> None:
    record = BuildRecord(holder)
    if not math.isclose(substep, record.substep, rel_tol=1e-6):
        scale_thresholds(objects_in(holder.get("joints")), substep / record.substep)
        record.substep = substep


def scale_thresholds(empties: list[Any], factor: float) -> None:
    """Scaling keeps any threshold that the user has changed by hand."""
    for empty in empties:
        if empty.rigid_body_constraint:
            empty.rigid_body_constraint.breaking_threshold *= factor


def gravity_at(scene: Any, rig: Rig, actions: Actions, timeline: Timeline, step: int) -> Floats:
    """In Blender's units. Gravity that the user has changed is taken as it is, and tilted."""
    gravity = np.array(scene.tumbledown.built["world"]["gravity"])
    if np.allclose(gravity, (0, 0, -GRAVITY)):
        gravity /= rig.placement.scale
    time = timeline.times[step]
    interval = actions.between(timeline.times[step - 1] if step else time - 1, time, at=time)
    leaning = gravity + np.linalg.norm(gravity) * (interval.down + np.array([0, 0, 1]))
    # Bullet works in the ground's frame and has one gravity for a whole frame. The ground's mean
    # acceleration gives the same impulse as the true one.
    shaken, settled = interval.ground_acceleration, timeline.settled
    return leaning * ramp(time, settled, settled - timeline.times[0]) - shaken / rig.placement.scale


def _drive_gravity(scene: Any, rig: Rig, actions: Actions, timeline: Timeline) -> None:
    """A driver leaves the user's own keyframes alone, and its expression needs no Python."""
    last = timeline.step_at(max(actions.gravity_end, timeline.settled)) + 1
    steps = np.arange(timeline.lead, min(last, MOST_FRAMES) + 1)
    values = np.array([gravity_at(scene, rig, actions, timeline, step) for step in steps])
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
