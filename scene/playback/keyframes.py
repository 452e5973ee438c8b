"""Turning a playback into plain objects with keyframes."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix
from scipy.spatial.transform import Rotation

from ...model.arrays import Bools, Floats, Ints, length, starts
from ...model.progress import Work
from ..elements.merge import Look, merge, only_faces, read_look
from ..elements.selection import shown_by_element
from ..keys import SCENERY, STAND_IN
from . import nodes
from .clock import recorded_frames, set_keys
from .cracks import OPENS
from .glass import Clearness
from .textures import PINNED, pin_textures
from .tracks import BODIES, read_track, without_flips

_GONE = 1e-5  # the scale of what is absent; at 0, exporters lose its rotation
_CONSTANT, _LINEAR = 0, 1  # Blender's numbers for these interpolations
_OF_PLAYER = (nodes.ELEMENT, nodes.CENTRE, nodes.APPEARS, nodes.VANISHES)


def replace_by_keyframes(scene: Any) -> Work[int]:
    """The playback is only hidden, because the dust keeps its time. Returns the objects' count."""
    made = [collection := bpy.data.collections.new("Keyframed collapse")]
    try:
        yield from key_pieces(scene, collection, made)
    except BaseException:
        bpy.data.batch_remove(made)
        raise
    scene.collection.children.link(collection)
    playback = scene.tumbledown.built["playback"]
    playback.hide_viewport = playback.hide_render = True
    return len(collection.objects) - 1


def key_pieces(scene: Any, collection: Any, made: list[Any]) -> Work[None]:
    """An object for each piece and ball, keyed as the scene plays it. All new data joins `made`."""
    playback, shown = scene.tumbledown.built["playback"], shown_by_element(scene)
    track = read_track(playback, np.arange(playback.data[BODIES]))
    pin_textures(playback)
    frames = np.arange(scene.frame_start, scene.frame_end + 1, dtype=float)
    now = recorded_frames(scene, frames).clip(0, len(track.places) - 1)
    track, whole = track.at(now), read_look(playback, Matrix())
    element, centre, appears, vanishes = (
        next(data for key, data in whole.attributes.items() if key[0] == name)
        for name in _OF_PLAYER
    )
    pieces, looks, clearness = [], _split(whole, element[:, 0]), Clearness()
    # Meshes come first, because giving one a material visits every object.
    for done, (vertex, look) in enumerate(looks):
        if done % 100 == 0:
            yield "Making pieces", done / len(looks)
        body = int(element[vertex, 0])
        name = shown[body].get(STAND_IN, shown[body].name) if body in shown else "Ball"
        upright = _squashed_along_z(track.squashes[:, body])
        look = replace(
            look,
            vertices=upright.apply(look.vertices - centre[vertex]),
            normals=None if look.normals is None else upright.apply(look.normals),
        )
        cracks: dict[int, Any] = {}
        if clearness.of_look(look):
            look, closed = _cracks_apart(look, now)
            for first, faces in closed.items():
                made.append(cracks.setdefault(first, merge(f"{name} crack", [faces])))
        made.append(mesh := merge(f"{name} keyed", [look]))
        present = (now > appears[vertex]) & (now < vanishes[vertex])
        pieces.append((body, mesh, upright, present, cracks))
    made.append(root := bpy.data.objects.new("Collapse", None))
    root.matrix_world = playback.matrix_world
    collection.objects.link(root)
    for done, (body, mesh, upright, present, cracks) in enumerate(pieces):
        if done % 100 == 0:
            yield "Setting keys", done / len(pieces)
        item = _new_object(mesh, root, made)
        turns = Rotation.from_quat(track.turns[:, body, [1, 2, 3, 0]]) * upright.inv()
        channels = {
            "location": track.places[:, body],
            "rotation_quaternion": without_flips(turns.as_quat()[:, [3, 0, 1, 2]]),
            "scale": _scales(track.squashes[:, body], present),
        }
        _key(item, frames, channels, made, steps=not track.squashes[:, body].any())
        collection.objects.link(item)
        for first, faces in cracks.items():
            crack, is_open = _new_object(faces, item, made), np.arange(len(frames)) >= first
            _key(crack, frames, {"scale": _scales(np.zeros((1, 3)), is_open)}, made, steps=True)
            collection.objects.link(crack)


def _new_object(mesh: Any, parent: Any, made: list[Any]) -> Any:
    made.append(item := bpy.data.objects.new(mesh.name, mesh))
    item.parent, item.rotation_mode, item[PINNED], item[SCENERY] = parent, "QUATERNION", 1.0, True
    return item


def _cracks_apart(look: Look, now: Floats) -> tuple[Look, dict[int, Look]]:
    """The faces that are there from the start, and the others by the first row of `now` with them.

    Every format can key an object's scale, and none can key a face.
    """
    if (opens := look.attributes.get((OPENS, "FLOAT", "FACE"))) is None:
        return look, {}
    first = np.searchsorted(now, opens[:, 0])
    later = np.unique(first[(first > 0) & (first < len(now))]).tolist()
    return only_faces(look, first == 0), {row: only_faces(look, first == row) for row in later}


def _split(whole: Look, element: Ints) -> list[tuple[int, Look]]:
    """Each body's first vertex and its look. A body's rows follow one another in every domain."""
    bounds = np.arange(element.max() + 2)
    corner_start = starts(whole.sides)
    faces = np.searchsorted(element[whole.corners[corner_start[:-1]]], bounds)
    first = {
        "POINT": np.searchsorted(element, bounds),
        "FACE": faces,
        "CORNER": corner_start[faces],
    }
    looks = []
    for body in np.flatnonzero(np.diff(faces)):
        rows = {domain: slice(*start[body : body + 2]) for domain, start in first.items()}
        slots, index = np.unique(whole.material_index[rows["FACE"]], return_inverse=True)
        look = Look(
            whole.vertices[rows["POINT"]],
            whole.corners[rows["CORNER"]] - rows["POINT"].start,
            whole.sides[rows["FACE"]],
            None if whole.normals is None else whole.normals[rows["CORNER"]],
            [whole.materials[slot] for slot in slots],
            index,
            {k: data[rows[k[2]]] for k, data in whole.attributes.items() if k[0] not in _OF_PLAYER},
            whole.rendered,
        )
        looks.append((rows["POINT"].start, look))
    return looks


def _squashed_along_z(squashes: Floats) -> Rotation:
    """An object scales only along its own axes, so a crushed piece's mesh is turned."""
    most = squashes[length(squashes).argmax()]
    if not most.any():
        return Rotation.identity()
    x, y, z = most / np.copysign(length(most), most[2])
    return Rotation.from_quat([y, -x, 0, 1 + z])


def _scales(squashes: Floats, present: Bools) -> Floats:
    return np.where(present[:, None], 1 - length(squashes)[:, None] * (0, 0, 1), _GONE)


def _key(
    item: Any, frames: Floats, channels: dict[str, Floats], made: list[Any], *, steps: bool
) -> None:
    """What stays the same gets no keys. With `steps` the scale jumps from key to key."""
    curves = None
    for path, rows in channels.items():
        setattr(item, path, rows[0].tolist())
        rows = rows.astype(np.float32)
        if not (changes := np.diff(rows, axis=0).any(axis=1)).any():
            continue
        if curves is None:
            curves = _new_curves(item, made)
        needed = np.r_[True, changes] | np.r_[changes, True]
        for index, column in enumerate(rows[needed].T):
            how = _CONSTANT if steps and path == "scale" else _LINEAR
            set_keys(curves.new(path, index=index), frames[needed], column, how)


def _new_curves(item: Any, made: list[Any]) -> Any:
    data = item.animation_data_create()
    made.append(action := bpy.data.actions.new(item.name))
    data.action = action
    if not hasattr(data, "action_slot"):  # before Blender 4.4
        return action.fcurves
    data.action_slot = slot = action.slots.new("OBJECT", item.name)
    return action.layers.new("Layer").strips.new(type="KEYFRAME").channelbags.new(slot).fcurves
