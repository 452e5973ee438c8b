"""Letting gravity come on under Bullet before the first frame, while the scene stands still.

Blender plays from the scene's first frame, so a cache that began earlier would never be filled.
Instead, the step onto the first frame is taken over and over. Three of Blender's rules allow that:

- At the cache's first frame it resets its count of frames, but leaves Bullet's world as it is.
- It reads the cache only at whole frames, but steps also at a time that is a rounding error later.
- When it stores the cache's first frame, it drops all others.

Bullet so keeps its state from step to step, every animation stays at the first frame, and the cache
ends up as if nothing had happened. Of the user's objects, only the evaluated copies are changed.
"""

from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import numpy as np

from ...geometry.topology import components
from ...model.arrays import Bools, Floats, length
from ...model.progress import Work
from ..keys import EVENT, is_made, objects_in
from .world import free_bake, quietly

if TYPE_CHECKING:
    from .handlers import Watch

_ROUNDING = 1e-7  # frames, which Blender takes for none
_DROP = 0.003  # m: a piece that nothing holds is falling once it is past the colliders' clearance
_BRAKES = {"linear_damping": 1, "angular_damping": 1}  # they stop a body after every substep
_TURN = 0.05  # rad: no joint that will stand turns further


def pre_roll(scene: Any, depsgraph: Any, watch: "Watch") -> Work[None]:
    """Start Bullet afresh, and simulate up to the scene's second frame."""
    first, lead = watch.timeline.first, watch.timeline.lead
    cache = depsgraph.scene_eval.rigidbody_world.point_cache
    braked = np.zeros(len(watch.rig.centroid) + 1, bool)
    free_bake(scene)
    try:
        with ExitStack() as held, ExitStack() as drawn_back:
            held.callback(_set_gravity, scene, depsgraph, watch.gravity(scene, lead))
            for step in range(1, lead + 1):
                yield "Letting gravity come on", step / lead
                cache.frame_start = first - 1
                watch.go(scene, first - 1)
                if step == 1:
                    _draw_back_balls(scene, depsgraph, drawn_back)
                    _pose_for_first_frame(scene, watch)
                    _hold_the_rest(scene, depsgraph, watch, held)
                else:
                    cache.frame_start = first
                if step == lead:
                    drawn_back.close()
                watch.prepare(scene, depsgraph, step)
                _set_gravity(scene, depsgraph, watch.gravity(scene, step))
                # Only at a whole frame does Blender build Bullet's world.
                watch.go(scene, first, _next_to_nothing(first) * (step > 1))
                watch.judge(scene, depsgraph, step)
                falling = _falling(scene, watch)
                for body in watch.finder.pick(scene, "bodies", falling & ~braked):
                    copy = body.evaluated_get(depsgraph).rigid_body
                    _change(scene, copy, held, **_BRAKES)
                braked |= falling
        # Frame 0 is never stored, so from there it falls to frame 1 to drop the others.
        cache.frame_start = max(first, 1)
        watch.prepare(scene, depsgraph, lead + 1)
        watch.go(scene, first + 1, _next_to_nothing(1) * (first == 0))
        watch.judge(scene, depsgraph, lead + 1)
    except BaseException:
        free_bake(scene)  # so that the half-settled world is not played on
        raise
    finally:
        cache.frame_start = first
    if first == 0:
        watch.go(scene, 1)


def _next_to_nothing(frame: int) -> float:
    """The least subframe that still counts, beside this frame in 32 bits."""
    return max(float(np.spacing(np.float32(frame))), _ROUNDING)


def _change(scene: Any, settings: Any, undo: ExitStack, **values: Any) -> None:
    def assign(values: dict[str, Any]) -> None:
        with quietly(scene):
            for name, value in values.items():
                setattr(settings, name, value)

    undo.callback(assign, {name: getattr(settings, name) for name in values})
    assign(values)


def _hold_the_rest(scene: Any, depsgraph: Any, watch: "Watch", undo: ExitStack) -> None:
    """The user's rigid bodies and force fields wait for the first frame, as do lone pieces."""
    world, rig = scene.rigidbody_world, watch.rig
    around = (*objects_in(world.collection), *objects_in(world.effector_weights.collection))
    users = {item for item in (*scene.objects, *around) if not is_made(item)}
    is_lone = ~np.isin(np.arange(len(rig.centroid)), rig.gauges.pairs)
    for item in (*users, *watch.finder.pick(scene, "bodies", np.append(is_lone, False))):
        copy = item.evaluated_get(depsgraph)
        if not copy.is_evaluated:
            continue
        if copy.field and copy.field.type != "NONE":
            _change(scene, copy.field, undo, apply_to_location=False)
        body = copy.rigid_body
        if body and _would_fall(body):
            # Bullet puts a held body to sleep. Telling it again that it may sleep wakes it.
            _change(scene, body, undo, enabled=False, use_deactivation=body.use_deactivation)
            _change(scene, body, undo, **_BRAKES)  # for one whose keyframes switch it on again


def _would_fall(body: Any) -> bool:
    starts_asleep = body.use_deactivation and body.use_start_deactivated
    return bool(body.type == "ACTIVE" and body.enabled and not (body.kinematic or starts_asleep))


def _draw_back_balls(scene: Any, depsgraph: Any, undo: ExitStack) -> None:
    """To where they are now, a frame early. A ball that flies at once gets its speed from there."""
    for ball in objects_in(scene.tumbledown.built.get("balls")):
        if EVENT in ball:
            copy = ball.evaluated_get(depsgraph)
            place = copy.path_resolve("location", False)
            undo.callback(place.foreach_set, np.array(copy.location, np.float32))
            place.foreach_set(np.array(copy.location + copy.delta_location, np.float32))


def _pose_for_first_frame(scene: Any, watch: "Watch") -> None:
    """Blender may build Bullet's world from the poses that it last evaluated."""
    scene.rigidbody_world.enabled = False
    try:
        watch.go(scene, watch.timeline.first)
    finally:
        scene.rigidbody_world.enabled = True


def _set_gravity(scene: Any, depsgraph: Any, gravity: Floats) -> None:
    """In the first frame, with its driver. Blender may at any time copy the scene anew."""
    for owner in (scene, depsgraph.scene_eval):
        owner.path_resolve("gravity", False).foreach_set(gravity.astype(np.float32))
        for curve in owner.animation_data.drivers if owner.animation_data else ():
            if curve.data_path == "gravity" and curve.keyframe_points:
                key = curve.keyframe_points[0].path_resolve("co", False)
                key.foreach_set(np.array([key[0], gravity[curve.array_index]], np.float32))


def _falling(scene: Any, watch: "Watch") -> Bools:
    """What falls under its own weight. It is braked, so that it too starts at the first frame."""
    rig, (position, rotation, _) = watch.rig, watch.poses(scene)
    pairs = rig.gauges.pairs[watch.joints.holding] % len(position)
    part = components(len(position), pairs[:, 0], pairs[:, 1])
    is_loose = ~np.isin(part, part[np.append(rig.support, True)])
    has_dropped = np.append(length(position[:-1] - rig.centroid) > _DROP, False)
    return (is_loose & has_dropped) | (rotation.trace(axis1=1, axis2=2) < 1 + 2 * np.cos(_TURN))
