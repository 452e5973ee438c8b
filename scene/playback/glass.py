"""Pieces that one can see into. Wherever they are shown, their closed cracks are left out."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ..elements.merge import Look, values
from ..keys import MADE, metres_per_unit
from ..pieces import ACROSS
from .cracks import OPENS
from .nodes import APPEARS
from .textures import trees_of
from .tree import Field, new_modifier_tree, set_input

_CLEAR_SHADERS = ("BSDF_GLASS", "BSDF_REFRACTION", "BSDF_TRANSPARENT", "BSDF_TRANSLUCENT")
_CLOSED = "Closed cracks"  # the name of a modifier, and a mark on its tree
_LOOSE = "is_loose_crack"  # of a face, while a playback is made
_MOVED = 0.005  # m by which a piece has left its place


class Clearness(dict[Any, bool]):
    """For each material, whether one can see through it."""

    def __missing__(self, material: Any) -> bool:
        nodes = (node for _, tree in trees_of([material]) for node in tree.nodes)
        is_clear = bool(material) and (material.diffuse_color[3] < 1 or any(map(_is_clear, nodes)))
        return self.setdefault(material, is_clear)

    def of_look(self, look: Look) -> bool:
        slots = [k for k, material in enumerate(look.materials) if self[material]]
        return bool(slots and np.isin(look.material_index, slots).any())

    def of_mesh(self, mesh: Any) -> bool:
        slots = [k for k, material in enumerate(mesh.materials) if self[material]]
        return bool(slots and np.isin(values(mesh.polygons, "material_index", 1, "i"), slots).any())


def _is_clear(node: Any) -> bool:
    if node.type != "BSDF_PRINCIPLED":
        return node.type in _CLEAR_SHADERS
    opaque = ((node.inputs["Transmission Weight"], 0), (node.inputs["Alpha"], 1))
    return any(socket.is_linked or socket.default_value != value for socket, value in opaque)


def clear_pieces(scene: Any) -> list[Any]:
    """The objects of the build that have cracks which one could see."""
    folder, clearness = scene.tumbledown.built.get("pieces"), Clearness()
    meshes = (item for item in folder.objects if item.type == "MESH") if folder else ()
    return [i for i in meshes if ACROSS in i.data.attributes and clearness.of_mesh(i.data)]


def close_cracks(scene: Any) -> None:
    """For the time before a bake. The scene must be at rest."""
    if not (pieces := [item for item in clear_pieces(scene) if _CLOSED not in item.modifiers]):
        return
    bpy.context.view_layer.update()
    tree = next((tree for tree in bpy.data.node_groups if _CLOSED in tree), None) or _make_tree()
    for item in pieces:
        modifier = item.modifiers.new(_CLOSED, "NODES")
        modifier.node_group = tree
        middle = values(item.data.vertices, "co", 3).mean(axis=0)
        set_input(modifier, "Place", (np.array(item.matrix_world) @ [*middle, 1])[:3])
        set_input(modifier, "Distance", _MOVED / metres_per_unit(scene))


def _make_tree() -> Any:
    """Bullet also plays without a bake, so a piece that has left its place gets its faces back."""
    add, mesh, (place, distance) = new_modifier_tree(
        "Tumbledown closed cracks",
        {
            "Place": ((0.0, 0.0, 0.0), None, "The middle of the piece, at rest"),
            "Distance": (_MOVED, 0, "How far it moves before its broken faces show"),
        },
    )
    add.tree[_CLOSED] = True
    own = add.node("GeometryNodeObjectInfo", add("GeometryNodeSelfObject")).outputs["Transform"]
    point = add("FunctionNodeTransformPoint", add("GeometryNodeInputPosition"), own)
    points = add.node("GeometryNodeAttributeStatistic", mesh, None, point, data_type="FLOAT_VECTOR")
    middle = Field(add, next(s for s in points.outputs if s.enabled and s.name == "Mean"))
    is_closed = middle.to("DISTANCE", place).to("LESS_THAN", distance) * add.number(ACROSS)
    add.node("NodeGroupOutput", add("GeometryNodeDeleteGeometry", mesh, is_closed, domain="FACE"))
    return add.tree


@contextmanager
def with_all_faces(objects: Iterable[Any]) -> Iterator[None]:
    """While these objects are read."""
    closed = (item.modifiers.get(_CLOSED) for item in objects if MADE in item)
    shown = [modifier for modifier in closed if modifier and modifier.show_viewport]
    for modifier in shown:
        modifier.show_viewport = False
    try:
        yield
    finally:
        for modifier in shown:
            modifier.show_viewport = True


def with_loose_cracks(looks: list[Look]) -> list[Look]:
    """Each crack of a clear piece gets vertices of its own, for `fold_closed`."""
    clearness = Clearness()
    return [_loosened(look) if clearness.of_look(look) else look for look in looks]


def _loosened(look: Look) -> Look:
    if (across := look.attributes.get((ACROSS, "INT", "FACE"))) is None:
        return look
    count, crack = len(look.vertices), across[:, 0].repeat(look.sides).astype(np.int64)
    keys, corners = np.unique(np.r_[np.arange(count), crack * count + look.corners], False, True)
    points = keys % count
    attributes = {
        k: data[points] if k[2] == "POINT" else data for k, data in look.attributes.items()
    }
    attributes[_LOOSE, "BOOLEAN", "FACE"] = across > 0
    return replace(
        look, vertices=look.vertices[points], corners=corners[count:], attributes=attributes
    )


def fold_closed(mesh: Any) -> None:
    """A loose crack stays a point until it opens. Unlike deleting faces, that takes no time."""
    if _LOOSE not in (known := mesh.attributes):
        return
    sides = values(mesh.polygons, "loop_total", 1, np.int32)[:, 0]
    is_loose = values(known[_LOOSE].data, "value", 1, bool).repeat(sides)
    vertex = values(mesh.loops, "vertex_index", 1, np.int32)[is_loose, 0]
    appears = values(known[APPEARS].data, "value", 1)[:, 0]
    opens = values(known[OPENS].data, "value", 1).repeat(sides)[is_loose]
    appears[vertex] = opens - 1e-3  # a vertex is there after its frame, and a face from it on
    known[APPEARS].data.foreach_set("value", appears)
    known.remove(known[_LOOSE])
