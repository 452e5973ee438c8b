"""Keeping Generated and Object coordinates on their pieces.

Blender takes both from the shape that a mesh has now, so textures would slide over a playback.
Its vertices carry the coordinates that they had on their own objects. A small node in the user's
material takes those on a playback, and passes Blender's own on for every other object.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import bpy
import numpy as np

from ..elements.merge import AT_REST, values
from ..keys import MADE
from .tree import Tree

PINNED = "tumbledown_pinned"  # on an object whose mesh has the coordinates at rest
# These take Generated coordinates while nothing is linked to their Vector.
_PROCEDURAL = {
    f"TEX_{kind}"
    for kind in ("BRICK", "CHECKER", "GABOR", "GRADIENT", "MAGIC", "NOISE", "VORONOI", "WAVE")
}


def pin_textures(item: Any) -> list[str]:
    """Returns the names of the linked materials and groups that would need it, and are locked."""
    item[PINNED], locked = 1.0, []
    for owner, tree in trees_of(slot.material for slot in item.material_slots):
        bare = [n for n in tree.nodes if n.type in _PROCEDURAL and not n.inputs["Vector"].is_linked]
        if owner.library or owner.override_library:
            locked += [owner.name] * bool(bare or _sliding(tree))
            continue
        for node in bare:
            source = tree.nodes.new("ShaderNodeTexCoord")
            source[MADE], source.hide = True, True
            source.location = node.location.x - 360, node.location.y - 120
            tree.links.new(source.outputs["Generated"], node.inputs["Vector"])
        for socket, targets in _sliding(tree).items():
            _insert_pin(tree, socket, targets)
        for node in tree.nodes:
            if node.type == "TEX_COORD" and node.object and node.outputs["Object"].is_linked:
                _store_seen_from(item, node.object)
    return locked


def unpin_textures() -> None:
    """Take the nodes out of every material that no playback or keyframed piece has any more."""
    if not (groups := [group for group in bpy.data.node_groups if PINNED in group]):
        return
    in_use = {
        s.material for item in bpy.data.objects if PINNED in item for s in item.material_slots
    }
    needed = {tree for _, tree in trees_of(in_use)}
    for owner, tree in trees_of(bpy.data.materials):
        if tree in needed or owner.library:
            continue
        for pin in [node for node in tree.nodes if is_pin(node)]:
            targets = [link.to_socket for link in pin.outputs[0].links]
            for source in [link.from_socket for link in pin.inputs[0].links]:
                for target in targets:
                    tree.links.new(source, target)
            tree.nodes.remove(pin)
        for node in [node for node in tree.nodes if MADE in node]:
            tree.nodes.remove(node)
    bpy.data.batch_remove([group for group in groups if not group.users])


def trees_of(materials: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
    """Each material or group within one, once, with its tree."""
    waiting = [(material, material.node_tree) for material in set(materials) if material]
    seen = {None}
    while waiting:
        owner, tree = waiting.pop()
        if tree not in seen and PINNED not in tree:
            seen.add(tree)
            waiting += [(n.node_tree, n.node_tree) for n in tree.nodes if n.type == "GROUP"]
            yield owner, tree


def is_pin(node: Any) -> bool:
    return bool(node.type == "GROUP" and node.node_tree and PINNED in node.node_tree)


def _sliding(tree: Any) -> dict[Any, list[Any]]:
    """The outputs whose coordinates would slide, with the inputs that they feed."""
    found: dict[Any, list[Any]] = {}
    for link in tree.links:
        is_sliding = link.from_node.type == "TEX_COORD" and link.from_socket.name in AT_REST
        if is_sliding and not link.is_muted and not is_pin(link.to_node):
            found.setdefault(link.from_socket, []).append(link.to_socket)
    return found


def _insert_pin(tree: Any, socket: Any, targets: list[Any]) -> None:
    source, pin = socket.node, tree.nodes.new("ShaderNodeGroup")
    is_other = socket.name == "Object" and source.object
    pin.node_tree = _pin_group(_seen_from(source.object) if is_other else AT_REST[socket.name])
    pin.label, pin.hide = f"{socket.name} at rest", True
    pin.location = source.location.x + 170, source.location.y + 30 * (1 + (socket.name != "Object"))
    tree.links.new(socket, pin.inputs[0])
    for target in targets:
        tree.links.new(pin.outputs[0], target)


def _seen_from(other: Any) -> str:
    return f"at_rest_in_{other.name.encode()[:48].decode(errors='ignore')}"


def _store_seen_from(item: Any, other: Any) -> None:
    """For a Texture Coordinate node that names an object."""
    mesh, matrix = item.data, np.array(other.matrix_world.inverted_safe())
    points = values(mesh.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3]
    name = _seen_from(other)
    attribute = mesh.attributes.get(name) or mesh.attributes.new(name, "FLOAT_VECTOR", "POINT")
    attribute.data.foreach_set("vector", points.astype(np.float32).ravel())


def _pin_group(attribute: str) -> Any:
    for group in bpy.data.node_groups:
        if group.get(PINNED) == attribute:
            return group
    group = bpy.data.node_groups.new(f"Tumbledown {attribute}", "ShaderNodeTree")
    group[PINNED], add = attribute, Tree(group)
    for way in ("INPUT", "OUTPUT"):
        group.interface.new_socket("Vector", in_out=way, socket_type="NodeSocketVector")
    at_rest = add.node("ShaderNodeAttribute", attribute_name=attribute).outputs["Vector"]
    flag = add.node("ShaderNodeAttribute", attribute_type="OBJECT", attribute_name=PINNED)
    mixed = add(
        "ShaderNodeMix", flag.outputs[2], add("NodeGroupInput"), at_rest, data_type="VECTOR"
    )
    add.node("NodeGroupOutput", mixed)
    return group
