"""Keyframes across Blender versions, and which objects move by them."""

from typing import Any

from .keys import is_made, objects_in

_MOTION = ("location", "rotation_", "scale", "delta_")
_CACHES = ("MESH_CACHE", "MESH_SEQUENCE_CACHE")
_DEFORMERS = ("LATTICE", "HOOK", "CURVE", "MESH_DEFORM", "SURFACE_DEFORM")


def fcurves(block: Any) -> list[Any]:
    data = block.animation_data
    if data is None or data.action is None:
        return []
    if not hasattr(data, "action_slot"):  # before Blender 4.4
        return list(data.action.fcurves)
    strips = [strip for layer in data.action.layers for strip in layer.strips]
    bags = [strip.channelbag(data.action_slot) for strip in strips if data.action_slot]
    return [curve for bag in bags if bag for curve in bag.fcurves]


def share_action(source: Any, target: Any) -> None:
    data = target.animation_data_create()
    data.action = source.animation_data.action
    if hasattr(data, "action_slot"):
        data.action_slot = source.animation_data.action_slot


def moves(item: Any, seen: frozenset[Any] = frozenset()) -> bool:
    """Whether keyframes or a rigid body of the user's move an object, or one that it follows."""
    if item is None or item in seen or is_made(item):
        return False
    if item.animation_data and (
        item.animation_data.nla_tracks
        or any(curve.data_path.startswith(_MOTION) and _varies(curve) for curve in fcurves(item))
        or any(curve.data_path.startswith(_MOTION) for curve in _timed(item))
    ):
        return True
    if item.rigid_body:
        return bool(item.rigid_body.type == "ACTIVE")
    if item.parent_type == "BONE" and item.parent and item.parent.animation_data:
        return True
    if not item.constraints:
        return moves(item.parent, seen)
    leaders = [
        item.parent,
        *(getattr(constraint, "target", None) for constraint in item.constraints),
    ]
    on_path = any(one.type in ("FOLLOW_PATH", "TRANSFORM_CACHE") for one in item.constraints)
    return on_path or any(moves(leader, seen | {item}) for leader in leaders)


def deforms(item: Any, seen: frozenset[Any] = frozenset()) -> bool:
    """Whether a rig, animated shape keys, a cache or a moving deformer change its shape."""
    if item is None or item in seen:
        return False
    keys = getattr(item.data, "shape_keys", None)
    if (
        keys
        and keys.animation_data
        and (fcurves(keys) or keys.animation_data.nla_tracks or _timed(keys))
    ):
        return True
    for modifier in item.modifiers:
        leader = getattr(modifier, "object", None) or getattr(modifier, "target", None)
        if modifier.type in _CACHES or (modifier.type == "ARMATURE" and leader):
            return True
        if modifier.type in _DEFORMERS and (moves(leader) or deforms(leader, seen | {item})):
            return True
    return bool(item.parent_type == "ARMATURE")


def instanced_by(item: Any) -> list[Any]:
    """The objects of the collection that it shows, and of those that they show."""
    inner = objects_in(item.instance_collection) if item.instance_type == "COLLECTION" else []
    return [*inner, *(deeper for one in inner for deeper in instanced_by(one))]


def _varies(curve: Any) -> bool:
    """Automatic keying leaves single keys on objects that stay where they are."""
    if curve.modifiers or not (keys := curve.keyframe_points):
        return bool(curve.modifiers or curve.sampled_points)
    return any(
        at.y != keys[0].co.y for key in keys for at in (key.co, key.handle_left, key.handle_right)
    )


def _timed(block: Any) -> list[Any]:
    """The drivers that depend on the frame, or on something with keyframes."""

    def is_timed(driver: Any) -> bool:
        targets = (target.id for variable in driver.variables for target in variable.targets)
        is_keyed = any(getattr(one, "animation_data", None) and fcurves(one) for one in targets)
        return is_keyed or "frame" in driver.expression

    return [curve for curve in block.animation_data.drivers if is_timed(curve.driver)]
