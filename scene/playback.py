"""Playing a run of contact dynamics: one mesh for all elements, and no need for the add-on."""

from typing import Any

import bmesh
import bpy
import numpy as np
from mathutils import Matrix

from ..builder.strikes import ball_start
from ..model.arrays import Floats
from ..model.events import Strike
from ..model.model import Model
from . import player
from .elements import evaluated_meshes
from .hiding import show_elements
from .marks import MADE, STAND_IN
from .merging import Look, merge, read_look
from .meshes import new_mesh
from .records import Placement
from .selection import shown_by_element
from .timeline import frame_period

TRACK_SAMPLES = 2**22


def add_playback(scene: Any, model: Model, placement: Placement, poses: list[Floats]) -> None:
    """`poses` are the frames of the elements, and then those of the balls if there are any."""
    holder, looks, period = scene.tumbledown.built, _looks(scene), frame_period(scene)
    centres, appears = [*placement.to_scene(model.bodies.centroid)], [-np.inf] * len(looks)
    for event, elements in zip(model.scenario.event, model.schedule.elements, strict=True):
        if isinstance(event, Strike):
            centre, radius = ball_start(model.bodies, elements, event)
            centres.append(placement.to_scene(centre))
            appears.append(event.at_s - period / 2)
            looks.append(_ball(centres[-1], radius / placement.scale))
    vanishes = np.r_[model.schedule.removed_at, np.full(len(looks), np.inf)] / period + 1e-3
    mesh = merge("Tumbledown playback", looks)
    element = np.repeat(np.arange(len(looks), dtype=np.int32), [len(k.vertices) for k in looks])
    mesh.attributes.new(player.ELEMENT, "INT", "POINT").data.foreach_set("value", element)
    for name, kind, field, own in (
        (player.CENTRE, "FLOAT_VECTOR", "vector", np.array(centres)),
        (player.APPEARS, "FLOAT", "value", np.array(appears) / period),
        (player.VANISHES, "FLOAT", "value", vanishes),
    ):
        data = own[element].clip(-1e30, 1e30).astype(np.float32).ravel()
        mesh.attributes.new(name, kind, "POINT").data.foreach_set(field, data)

    span, last = max(TRACK_SAMPLES // len(looks), 1), len(poses[0]) - 1
    tracks = [
        _track(np.hstack([own[first : first + span + 1] for own in poses]), placement)
        for first in range(0, last + 1, span)
    ]
    item = holder["playback"] = bpy.data.objects.new(mesh.name, mesh)
    tree = holder["player"] = player.make_player(tracks, len(looks), span, last, scene.frame_start)
    item.modifiers.new("Playback", "NODES").node_group = tree
    item[MADE] = mesh[MADE] = tree[MADE] = True
    for track in tracks:
        holder["parts"].objects.link(track)
    holder["root"].objects.link(item)
    show_elements(scene, shown=False)


def _looks(scene: Any) -> list[Look]:
    shown = shown_by_element(scene)
    numbers = {item: k for k, item in shown.items() if STAND_IN not in item}
    with evaluated_meshes(list(numbers)) as meshes:
        own = {numbers[owner]: read_look(seen.object, seen.matrix_world) for owner, seen in meshes}
    return [
        own.get(k) or read_look(shown[k], shown[k].matrix_parent_inverse) for k in range(len(shown))
    ]


def _ball(centre: Floats, radius: float) -> Look:
    editable, mesh = bmesh.new(), bpy.data.meshes.new("Ball")
    bmesh.ops.create_icosphere(editable, subdivisions=3, radius=radius)
    editable.to_mesh(mesh)
    editable.free()
    look = read_look(item := bpy.data.objects.new("Ball", mesh), Matrix.Translation(centre))
    bpy.data.batch_remove([item, mesh])
    return look


def _track(poses: Floats, placement: Placement) -> Any:
    poses = np.nan_to_num(poses.reshape(-1, 7))
    mesh = new_mesh("Tumbledown track", placement.to_scene(poses[:, :3]))
    rotation = mesh.attributes.new(player.ROTATION, "QUATERNION", "POINT")
    rotation.data.foreach_set("value", poses[:, 3:].ravel())
    item = bpy.data.objects.new(mesh.name, mesh)
    item[MADE] = mesh[MADE] = True
    return item
