"""Putting a model into a scene as bodies and constraints."""

import hashlib
from typing import Any

import bpy
import numpy as np

from ...loads.actions import actions_of
from ...model.model import Model
from ...model.progress import Work
from ...solver.bullet.plan import Plan
from ..build.clear import FOLDERS, clear
from ..build.record import BuildRecord, Placement, Rig
from ..elements.proxies import shown_objects
from ..elements.read import Sources
from ..elements.surroundings import Scenery
from ..keys import MADE, STAND_IN, delete, next_prefix
from ..playback.glass import close_cracks
from ..playback.keeping import remove_playback
from ..registration import watch_of
from . import world
from .actions import connect_event_objects, create_event_objects
from .bodies import create_bodies, shape_bodies, weigh_bodies
from .constraints import (
    breaking_impulses,
    connect_constraints,
    create_constraints,
    folder_names,
    set_thresholds,
    turn_constraints,
)
from .obstacles import create_obstacles, shape_obstacles
from .parenting import follow, hide, note_sources, parent_matrices
from .timing import keep_time

_TITLES = (
    "Tumbledown",
    "Colliders",
    "Collider parts",
    "Strikers",
    "Supports",
    "Pieces",
    "Joints",
    "Balls",
)


def rig_scene(
    scene: Any, model: Model, plan: Plan, placement: Placement, sources: Sources, scenery: Scenery
) -> Work[None]:
    """Replace the scene's build. Until the last yield, nothing of the scene has been touched."""
    made = [bpy.data.collections.new(title) for title in _TITLES]
    folders = dict(zip(FOLDERS, made, strict=True))
    try:
        shown = yield from shown_objects(scene, model.structure, sources, made)
        prefix = next_prefix()
        yield from create_constraints(
            model, plan.constraints, placement, folders["joints"], prefix, made
        )
        yield from create_bodies(model, plan.colliders, placement, folders, prefix, made)
        create_event_objects(model, actions_of(model), placement, folders, prefix, made)
        create_obstacles(scene, scenery, placement, folders["strikers"], prefix, made)
        yield "Connecting", 0.0
        if scene.tumbledown.built:
            clear(scene)
            bpy.context.view_layer.update()
        _install(scene, model, plan, placement, folders, shown, sources)
        close_cracks(scene)
    except BaseException:
        if (holder := scene.tumbledown.built) and holder.get("root") == folders["root"]:
            clear(scene)
        delete(made)
        raise


def retune(scene: Any, model: Model, plan: Plan) -> bool:
    """Give the existing objects new masses and strengths, if that is all that has changed."""
    holder = scene.tumbledown.built
    record = BuildRecord(holder)
    if record.layout != _layout(model, plan) or not all(holder.get(key) for key in FOLDERS):
        return False
    rig = record.rig
    if sum(len(folder.objects) for folder in holder["joints"].children) != len(plan.constraints):
        return False
    remove_playback(scene)
    world.free_bake(scene)
    watch_of(scene).restore(scene, bpy.context.view_layer.depsgraph)
    turn_constraints(holder["joints"], plan.constraints, rig.placement)
    _tune(scene, model, plan, rig.placement, rig.shown_at)
    return True


def _install(
    scene: Any,
    model: Model,
    plan: Plan,
    placement: Placement,
    folders: dict[str, Any],
    shown: list[Any],
    sources: Sources,
) -> None:
    holder = bpy.data.meshes.new("Tumbledown records")
    holder["world"] = world.remember(scene)
    # Operators evaluate the scene, which is quick only until it refers to the new objects.
    world.make_ready(scene)
    for (key, folder), title in zip(folders.items(), _TITLES, strict=True):
        holder[key], folder[MADE], folder.name = folder, True, title
        folder.hide_render = key not in ("root", "pieces", "balls")
        folder.hide_viewport = key not in ("root", "pieces", "balls", "supports")
    folders["supports"].hide_select = True  # a click is meant for the element inside the outline
    scene.tumbledown.built = holder
    scene.tumbledown.format = model.scenario.format  # Blender stores no value left at its default
    physical = [folders[key] for key in ("bodies", "parts", "strikers", "balls")]
    world.enter(scene, physical, folders["joints"])

    bodies = folders["bodies"].objects[:]
    shape_bodies(plan.colliders, placement.scale, folders)
    shape_obstacles(folders["strikers"])
    connect_constraints(
        model, plan.constraints, bodies, folders["joints"], plan.gauges.room / placement.scale
    )
    connect_event_objects(actions_of(model), folders, bodies)
    for element in np.flatnonzero(model.footed):
        folders["supports"].objects.link(bodies[element])
        bodies[element].show_in_front = True

    at_rest = np.tile(np.eye(4), (len(shown), 1, 1))
    at_rest[:, :3, :3] = model.bodies.axes.transpose(0, 2, 1)
    at_rest[:, :3, 3] = placement.to_scene(model.bodies.centroid).astype(np.float32)
    follow(shown, bodies, np.linalg.inv(at_rest) @ parent_matrices(shown))
    for item in shown:
        if MADE in item:
            folders["pieces"].objects.link(item)
            if item.name != item[STAND_IN]:  # an earlier build had the name
                item.name = item[STAND_IN]
    used = {sources.owners[k] for k in (*model.structure.source, *model.structure.dropped)} - {None}
    hide(list(used - set(shown)))
    note_sources(sources.owners, used)
    holder["instanced"] = np.flatnonzero(sources.instanced).tolist()
    _tune(scene, model, plan, placement, np.array([item.location[:] for item in shown]))
    for key in FOLDERS[1:]:
        folders["root"].children.link(folders[key])
    scene.collection.children.link(folders["root"])


def _tune(scene: Any, model: Model, plan: Plan, placement: Placement, shown_at: Any) -> None:
    holder, bodies = scene.tumbledown.built, model.bodies
    rig = Rig(
        placement,
        bodies.centroid,
        bodies.axes,
        plan.gauges,
        plan.constraints.joint,
        plan.constraints.role,
        model.schedule,
        model.groups.support,
        plan.softness,
        shown_at,
        bodies.thickness,
    )
    record = BuildRecord(holder)
    record.store(model, model.scenario, rig)
    holder["impacts"] = vars(plan.impacts)
    weigh_bodies(model, plan.friction, holder["bodies"])
    for item in holder["strikers"].objects:
        item.rigid_body.friction = plan.friction[-1]
    keep_time(scene, rig, model.scenario, anew=True)
    set_thresholds(
        holder["joints"], breaking_impulses(plan.constraints, placement.scale, record.substep)
    )
    record.seal(_layout(model, plan))


def _layout(model: Model, plan: Plan) -> str:
    """A fingerprint of all that is fixed when the objects are made."""
    constraints, bullet = plan.constraints, model.scenario.bullet
    actions = actions_of(model)
    numbers = {force.event for force in actions.forces} | {ball.event for ball in actions.launches}
    with_objects = [(number, model.scenario.event[number]) for number in sorted(numbers)]
    digest = hashlib.sha256(repr((bullet.hold, bullet.strikers, with_objects)).encode())
    digest.update("\n".join(folder_names(model, constraints)).encode())
    for array in (
        constraints.joint,
        constraints.role,
        model.joints.kind,
        model.joints.anchor,
        model.groups.support,
        model.schedule.blows.impulse,
        actions.steady if actions.steady.any() else np.empty(0),
    ):
        digest.update(array.tobytes())
    return digest.hexdigest()
