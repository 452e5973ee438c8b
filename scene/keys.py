"""The custom properties by which a build knows its objects, whatever they are renamed to."""

import re
from collections.abc import Iterable
from typing import Any

import bpy

# On what a build made: a collider has its element's number, a constraint its own number, and
# everything else is just marked.
BODY, CONSTRAINT, MADE = "tumbledown_body", "tumbledown_constraint", "tumbledown_made"
EVENT = "tumbledown_event"  # on a motor or a ball: its event's number
BLOW = "tumbledown_blow"  # on a blast's motor, whose EVENT is its row of the schedule's blows
# On a constraint, until the simulation starts again: that it was switched on or off, and the
# share of its threshold that is left.
SWITCHED, WEAKENED = "tumbledown_switched", "tumbledown_weakened"
STAND_IN = "tumbledown_element"  # on a stand-in: the name of its element
ELEMENT = "tumbledown_number"  # without colliders: on a stand-in, or within BEFORE
BEFORE = "tumbledown_before"  # on a user's object: what Clear puts back
RESULT = "tumbledown_result"  # on a scene that shows a result: the scene to go back to, or 0
KEPT = "tumbledown_kept"  # on a scene: the objects of the last playback that wait for the next
# On a scene, for its panel:
VERDICT, LEGEND, INSPECTED = "tumbledown_verdict", "tumbledown_legend", "tumbledown_inspected"
MOTION, STRESSED = "tumbledown_motion", "tumbledown_stresses"
SCENERY = "tumbledown_scenery"  # on a mesh that is never an element
UNREAD = "tumbledown_unread"  # on an imported collection: what was left out, a line each
LEFT_OUT = "tumbledown_left_out"  # on the same: the products that are no structure, as JSON
ORIGIN = "tumbledown_origin_m"  # on the same: add it to get the file's coordinates
TO_MAP = "tumbledown_to_map"  # on the same: the matrix from those to the map's, as JSON
CARRIED = "tumbledown_carried"  # on a user's object: its element, and what Clear puts back
NEIGHBOUR = "tumbledown_neighbour"  # on a user's object: the role that Fracture gave it
LAYERS = "tumbledown_layers"  # on a user's rigid body: the collision layers that Clear puts back
PICKS = "tumbledown_picks"  # on a scene: by their tag, the corners of pieces that were chosen
ZONE = "tumbledown_zone"  # on an empty: the tag of the pieces inside it
TAGS = "tumbledown_tags"  # on a user's object: its tags, a line each

# Labels of a structure, and the custom properties that hold them on imported objects.
LABEL_PROPERTIES = {
    "id": "GlobalId",
    "class": "IfcClass",
    "type": "IfcType",
    "grade": "Grade",
    "parent": "PieceOf",
    "storey": "Storey",
    "name": "ElementName",
    "whole": "PartOf",
    "layers": "Layers",
    "role": "Role",
    "ground": "OnGround",
}


def is_made(item: Any) -> bool:
    return MADE in item or BODY in item or CONSTRAINT in item


def is_baked(scene: Any) -> bool:
    holder, world = scene.tumbledown.built, scene.rigidbody_world
    in_bullet = holder and "token" in holder and world and world.point_cache.is_baked
    return bool(holder and (holder.get("playback") or in_bullet))


def next_prefix() -> str:
    """What a new build's objects are named with.

    Blender keeps objects sorted by name, and adds quickest at the end. It also frees them in
    that order, and a constraint must go before its bodies: hence "joint" and "rigid".
    """
    last = re.match(r"~(\d\d) ", bpy.data.objects[-1].name) if bpy.data.objects else None
    return f"~{int(last[1]) % 99 + 1 if last else 1:02}"


def objects_in(collection: Any) -> list[Any]:
    """The objects of a collection and its children. Blender's `all_objects` is quadratic."""
    folders = [collection, *collection.children_recursive] if collection else []
    return [item for folder in folders for item in folder.objects]


def is_alive(item: Any) -> bool:
    try:
        return bool(item.name)
    except ReferenceError:
        return False


def delete(items: Iterable[Any]) -> None:
    """Delete datablocks that a build made, with the meshes and actions made for them."""
    doomed = {item for item in items if is_alive(item)}
    bpy.data.batch_remove(doomed)
    blocks = (*bpy.data.meshes, *bpy.data.actions)
    bpy.data.batch_remove([block for block in blocks if not block.users and MADE in block])


def metres_per_unit(scene: Any) -> float:
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else float(f"{units.scale_length:.7g}")
