"""Joining the scene's rigid body world, and leaving it as it was found."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ..keys import delete, is_made, objects_in

_SETTINGS = ("substeps_per_frame", "solver_iterations", "enabled")
_BATCH = 1000
_RANGE = ("frame_start", "frame_end")
_SLOTS = {"collection": "RigidBodyWorld", "constraints": "RigidBodyConstraints"}


def remember(scene: Any) -> dict[str, Any]:
    world = scene.rigidbody_world
    before = {"gravity": list(scene.gravity), "animated": scene.animation_data is not None}
    if world:
        before |= {name: getattr(world, name) for name in _SETTINGS}
        before |= {name: getattr(world.point_cache, name) for name in _RANGE}
        before |= {slot: getattr(world, slot) is not None for slot in _SLOTS}
    return before


def make_ready(scene: Any) -> None:
    if scene.rigidbody_world is None:
        with bpy.context.temp_override(scene=scene):
            bpy.ops.rigidbody.world_add()
    scene.rigidbody_world.enabled = True
    free_bake(scene)


def enter(scene: Any, bodies: list[Any], constraints: Any) -> None:
    """Blender gives every object of a collection its rigid body when the world is assigned it.

    It lists that collection in quadratic time, so the objects go through in small batches.
    """
    world, batches = scene.rigidbody_world, []
    for (slot, name), folders in zip(_SLOTS.items(), (bodies, [constraints]), strict=True):
        collection = getattr(world, slot) or bpy.data.collections.new(name)
        objects = [item for folder in folders for item in objects_in(folder)]
        for first in range(0, len(objects), _BATCH):
            batches.append(batch := bpy.data.collections.new("batch"))
            for item in objects[first : first + _BATCH]:
                batch.objects.link(item)
            setattr(world, slot, batch)
        setattr(world, slot, collection)
        for folder in folders:
            collection.children.link(folder)
    bpy.data.batch_remove(batches)


def uses_copies(depsgraph: Any) -> bool:
    """Whether Bullet's constraints belong to the empties' evaluated copies, or to the originals.

    It is the originals, unless the user has linked the world's collection into the scene.
    """
    world = depsgraph.scene_eval and depsgraph.scene_eval.rigidbody_world
    return bool(world and world.constraints and world.constraints.is_evaluated)


def free_bake(scene: Any) -> None:
    """Also makes Blender forget the frames that it has cached."""
    if world := scene.rigidbody_world:
        if world.point_cache.is_baked:
            with bpy.context.temp_override(scene=scene, point_cache=world.point_cache):
                bpy.ops.ptcache.free_bake()
        world.solver_iterations = world.solver_iterations


def leave(scene: Any, before: dict[str, Any]) -> None:
    scene.driver_remove("gravity")
    scene.gravity = before["gravity"]
    data = scene.animation_data
    if data and not (before["animated"] or data.action or data.drivers or data.nla_tracks):
        scene.animation_data_clear()
    if (world := scene.rigidbody_world) is None:
        return
    added = [getattr(world, slot) for slot in _SLOTS if not before.get(slot)]
    delete(
        collection
        for collection in added
        if collection and all(map(is_made, objects_in(collection)))
    )
    if "enabled" in before:
        for name in _SETTINGS:
            setattr(world, name, before[name])
        for name in _RANGE:
            setattr(world.point_cache, name, before[name])
    elif world.collection is None and world.constraints is None:
        with bpy.context.temp_override(scene=scene):
            bpy.ops.rigidbody.world_remove()


@contextmanager
def quietly(scene: Any) -> Iterator[None]:
    """Keep the cache valid: a change outdates that of the context's scene, so hide the scene."""
    if scene.rigidbody_world.point_cache.is_baking:  # in another thread, which has no context
        yield
    else:
        with bpy.context.temp_override(scene=None):
            yield
