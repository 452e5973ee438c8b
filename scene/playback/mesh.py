"""Playing a run: one mesh for all elements, and no need for the add-on."""

from dataclasses import dataclass, replace
from typing import Any

import bmesh
import bpy
import numpy as np
from mathutils import Matrix

from ...builder.strikes import balls_of
from ...formats.result import read_poses, read_props
from ...model.arrays import Floats, Ints
from ...model.crushed import Crushed, squashes
from ...model.model import Model
from ...model.result import Result
from ..build.record import BuildRecord, Placement
from ..elements.carrying import hang, lead_loose
from ..elements.merge import NO_LOOK, Look, merge, read_look
from ..elements.read import evaluated_meshes
from ..elements.selection import shown_by_element
from ..elements.visibility import show_elements
from ..keys import MADE, STAND_IN
from ..meshes import new_mesh
from . import nodes
from .carriers import carrier
from .clock import new_clock, wind_clock
from .cracks import MOST_IN_VIEWPORT, note_openings
from .glass import fold_closed, with_all_faces, with_loose_cracks
from .keeping import install, remove_playback
from .textures import pin_textures
from .tracks import BODIES, TRACKS

TRACK_SAMPLES = 2**22


@dataclass(frozen=True)
class Motion:
    """Recorded poses as Blender data, which any number of meshes can follow."""

    tracks: list[Any]
    centres: Floats  # of the bodies at rest, in the scene
    span: int
    last: int

    def drive(
        self, mesh: Any, body: Ints, life: Floats, start: int, *, banded: bool = False
    ) -> Any:
        """An object whose vertices each follow a body, between the two frames of their `life`."""
        item, tree = bpy.data.objects.new(mesh.name, mesh), self.player(start, banded=banded)
        self.tie(mesh, body, life)
        item.modifiers.new("Playback", "NODES").node_group = tree
        item[MADE] = mesh[MADE] = True
        return item

    def player(
        self, start: int, clock: Any = None, *, banded: bool = False, cracked: Any = None
    ) -> Any:
        count = len(self.centres)
        return nodes.make_player(
            self.tracks, count, self.span, self.last, start, banded, clock, cracked
        )

    def tie(self, mesh: Any, body: Ints, life: Floats) -> None:
        for name, kind, field, data in (
            (nodes.ELEMENT, "INT", "value", body.astype(np.int32)),
            (nodes.CENTRE, "FLOAT_VECTOR", "vector", self.centres[body].astype(np.float32)),
            (nodes.APPEARS, "FLOAT", "value", life[:, 0].clip(-9, 1e9).astype(np.float32)),
            (nodes.VANISHES, "FLOAT", "value", life[:, 1].clip(-9, 1e9).astype(np.float32)),
        ):
            mesh.attributes.new(name, kind, "POINT").data.foreach_set(field, data.ravel())


def record_motion(
    poses: list[Floats],
    centres: Floats,
    placement: Placement,
    bands: Ints | None = None,
    crushed: Crushed | None = None,
) -> Motion:
    """`poses` are the frames of the elements, and then those of the balls if there are any."""
    span, last, tracks = max(TRACK_SAMPLES // len(centres), 1), len(poses[0]) - 1, []
    for frames in (slice(first, first + span + 1) for first in range(0, last + 1, span)):
        tracks.append(_track(np.hstack([bodies[frames] for bodies in poses]), placement))
        if bands is not None:
            band = tracks[-1].data.attributes.new(nodes.BAND, "INT", "POINT")
            band.data.foreach_set("value", bands[frames].astype(np.int32).ravel())
        if crushed is not None:
            squash = tracks[-1].data.attributes.new(nodes.SQUASH, "FLOAT_VECTOR", "POINT")
            values = squashes(crushed, range(last + 1)[frames], len(centres))
            squash.data.foreach_set("vector", values.ravel())
    return Motion(tracks, placement.to_scene(centres), span, last)


def lives(removed_at: Floats, balls: Floats, times: Floats) -> Floats:
    """For each element and ball, the frames between which it is there."""
    frames = np.arange(len(times))
    gone = np.interp(removed_at, times, frames, right=np.inf) + 1e-3
    come = np.interp(balls[:, 4], times, frames, right=np.inf) - 0.5
    return np.r_[np.c_[np.full(len(gone), -1), gone], np.c_[come, np.full(len(come), np.inf)]]


def add_playback(scene: Any, model: Model, placement: Placement, result: Result) -> list[str]:
    """Show one mesh in place of the elements. Returns the materials whose textures will slide."""
    remove_playback(scene)
    holder, balls, poses = scene.tumbledown.built, balls_of(model), read_poses(result)
    if len(balls) and len(poses) == 1:
        poses.append(_baked_balls(scene, placement, balls, len(poses[0])))
    looks = [
        *_looks(scene, len(model.structure)),
        *(ball_look(placement.to_scene(b[:3]), b[3] / placement.scale) for b in balls),
    ]
    centres = np.r_[model.bodies.centroid, balls[:, :3]]
    for props in read_props(result):
        poses, centres = [*poses, props], np.r_[centres, props[0, :, :3]]
    motion = record_motion(poses, centres, placement, crushed=result.crushed)
    life = lives(model.schedule.removed_at, balls, result.times_s)
    if is_large := sum(len(look.sides) for look in looks) > MOST_IN_VIEWPORT:
        looks = with_loose_cracks(looks)
    body = np.repeat(np.arange(len(looks)), [len(look.vertices) for look in looks])
    mesh = merge("Tumbledown playback", looks)
    motion.tie(mesh, body, life[body])
    note_openings(mesh, body, model.bodies, result, life[:, 1])
    if is_large:
        fold_closed(mesh)
    mesh[TRACKS], mesh[BODIES] = motion.tracks, len(centres)
    holder["placement"] = [*placement.origin.tolist(), float(placement.scale)]
    holder["clock"], holder["tracks"] = new_clock(), _hidden_folder(holder)
    holder["player"] = motion.player(scene.frame_start, holder["clock"], cracked=mesh)
    for hidden in (holder["clock"], *motion.tracks):
        holder["tracks"].objects.link(hidden)
    item = install(scene, "playback", mesh, holder["player"])
    wind_clock(scene)
    locked = pin_textures(item)
    hang(scene, "playback", lambda element: carrier(scene, element))
    lead_loose(holder, lambda number: carrier(scene, len(looks) + number))
    show_elements(scene, shown=False)
    return locked


def _hidden_folder(holder: Any) -> Any:
    if not BuildRecord(holder).is_rigged:  # a rig's parts are in the rigid body world
        return holder["parts"]
    folder = bpy.data.collections.new("Tracks")
    folder[MADE] = folder.hide_viewport = folder.hide_render = True
    holder["root"].children.link(folder)
    return folder


def _baked_balls(scene: Any, placement: Placement, balls: Floats, frames: int) -> Floats:
    """Bullet's result has no balls, so they are read from its bake."""
    poses = np.tile(np.c_[balls[:, :3], np.eye(4)[[0] * len(balls)]], (frames, 1, 1))
    folder = scene.tumbledown.built.get("balls")
    for frame in reversed(range(frames)):  # which ends at rest
        scene.frame_set(scene.frame_start + frame)
        for k, ball in zip(range(len(balls)), folder.objects if folder else (), strict=False):
            place, turn, _ = ball.matrix_world.decompose()
            poses[frame, k] = *(np.array(place) * placement.scale - placement.origin), *turn
    return poses.astype(np.float32)


def _looks(scene: Any, count: int) -> list[Look]:
    """Of the elements, which must be at rest. One that the user has deleted has no faces."""
    shown, is_rigged = shown_by_element(scene), BuildRecord(scene.tumbledown.built).is_rigged
    numbers = {item: k for k, item in shown.items() if is_rigged or STAND_IN not in item}
    with with_all_faces(numbers), evaluated_meshes(list(numbers)) as meshes:
        looks = {
            numbers[owner]: read_look(seen.object, seen.matrix_world) for owner, seen in meshes
        }
    for k, item in shown.items():
        if k not in looks and STAND_IN in item:
            looks[k] = read_look(
                item, item.matrix_world if is_rigged else item.matrix_parent_inverse
            )
    return [looks.get(k, NO_LOOK) for k in range(count)]


def ball_look(centre: Floats, radius: float) -> Look:
    editable, mesh = bmesh.new(), bpy.data.meshes.new("Ball")
    bmesh.ops.create_icosphere(editable, subdivisions=3, radius=radius)
    editable.to_mesh(mesh)
    editable.free()
    mesh.shade_smooth()
    look = read_look(item := bpy.data.objects.new("Ball", mesh), Matrix.Translation(centre))
    bpy.data.batch_remove([item, mesh])
    return replace(look, normals=None)  # Blender's own are right for it


def _track(poses: Floats, placement: Placement) -> Any:
    poses = np.nan_to_num(poses.reshape(-1, 7))
    mesh = new_mesh("Tumbledown track", placement.to_scene(poses[:, :3]))
    rotation = mesh.attributes.new(nodes.ROTATION, "QUATERNION", "POINT")
    rotation.data.foreach_set("value", poses[:, 3:].ravel())
    item = bpy.data.objects.new(mesh.name, mesh)
    item[MADE] = mesh[MADE] = True
    return item
