"""Many meshes as one, with their materials, UVs, colours and normals."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import bpy
import numpy as np

from ...model.arrays import Bools, Floats, Ints, starts, unit

# For each kind of attribute: the name of its values, how many there are, and their type.
_KINDS: dict[str, tuple[str, int, Any]] = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.int32),
    "BOOLEAN": ("value", 1, bool),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color", 4, np.float32),
}
_DOMAINS = ("POINT", "CORNER", "FACE")
# The attributes that keep a texture's coordinates, as they are on the element's own object.
AT_REST = {"Generated": "generated_at_rest", "Object": "object_at_rest"}
_COMMON = (("Rendered UV", "FLOAT2", "CORNER"), ("Rendered colour", "FLOAT_COLOR", "CORNER"))
_COPIED_SEPARATELY = ("position", "material_index", "custom_normal")


@dataclass(frozen=True)
class Look:
    """A mesh as it is shown, in the world's coordinates."""

    vertices: Floats
    corners: Ints
    sides: Ints  # of each face
    normals: Floats | None  # of each corner; None if it is shaded flat
    materials: list[Any]
    material_index: Ints
    attributes: dict[tuple[str, str, str], Any]  # by name, kind and domain
    rendered: tuple[str, str] = ("", "")  # the UV map and the colours of a node that names none


_NO_ROWS = np.empty(0, np.int32)
NO_LOOK = Look(np.empty((0, 3)), _NO_ROWS, _NO_ROWS, None, [], _NO_ROWS, {})


def values(items: Any, name: str, width: int, dtype: Any = np.float32) -> Any:
    array = np.empty((len(items), width), dtype)
    items.foreach_get(name, array.ravel())
    return array


def read_look(item: Any, place: Any) -> Look:
    mesh, matrix = item.data, np.array(place)
    known = mesh.attributes
    sides = values(mesh.polygons, "loop_total", 1, np.int32)[:, 0]
    order: Any = slice(None)
    if place.is_negative:  # a mirror reverses the winding of each face
        first = starts(sides)
        order = np.repeat(first[:-1] + first[1:] - 1, sides) - np.arange(first[-1])
    attributes = {}
    for name in known.keys():  # noqa: SIM118 (names are much quicker to list)
        if name in _COPIED_SEPARATELY or name.startswith("."):
            continue
        if (attribute := known[name]).data_type in _KINDS and attribute.domain in _DOMAINS:
            data = values(attribute.data, *_KINDS[attribute.data_type])
            key = name, attribute.data_type, attribute.domain
            attributes[key] = data[order] if attribute.domain == "CORNER" else data
    local = values(mesh.vertices, "co", 3)
    generated = (local - mesh.texspace_location[:]) / mesh.texspace_size[:] / 2 + 0.5
    for name, data in zip(AT_REST.values(), (generated, local), strict=True):
        attributes.setdefault((name, "FLOAT_VECTOR", "POINT"), data)
    normals = None
    if mesh.normals_domain != "FACE":
        to_world = np.array(place.inverted_safe())[:3, :3]
        normals = values(mesh.corner_normals, "vector", 3)[order] @ to_world
    materials = [slot.material and slot.material.original for slot in item.material_slots] or [None]
    index = np.zeros(len(sides), np.int32)
    if len(materials) > 1:
        index = values(mesh.polygons, "material_index", 1, np.int32)[:, 0].clip(
            0, len(materials) - 1
        )
    return Look(
        local @ matrix[:3, :3].T + matrix[:3, 3],
        values(mesh.loops, "vertex_index", 1, np.int32)[order, 0],
        sides,
        normals,
        materials,
        index,
        attributes,
        (
            next((layer.name for layer in mesh.uv_layers if layer.active_render), ""),
            mesh.color_attributes.default_color_name,
        ),
    )


def only_faces(look: Look, chosen: Bools) -> Look:
    """Without the vertices and materials that only the others have."""
    corners = chosen.repeat(look.sides)
    points, numbers = np.unique(look.corners[corners], return_inverse=True)
    slots, index = np.unique(look.material_index[chosen], return_inverse=True)
    rows = {"POINT": points, "CORNER": corners, "FACE": chosen}
    return Look(
        look.vertices[points],
        numbers,
        look.sides[chosen],
        None if look.normals is None else look.normals[corners],
        [look.materials[slot] for slot in slots],
        index,
        {key: data[rows[key[2]]] for key, data in look.attributes.items()},
        look.rendered,
    )


def _with_common(looks: list[Look], which: int) -> tuple[list[Look], str]:
    """The name of the layer to render. If their own differ, they get a copy under one name."""
    own = [
        next((key for key in look.attributes if key[0] == look.rendered[which]), None)
        for look in looks
    ]
    if len(keys := {key for key in own if key}) < 2:
        return looks, keys.pop()[0] if keys else ""
    looks, common = list(looks), _COMMON[which]
    for k, (look, key) in enumerate(zip(looks, own, strict=True)):
        if key:
            data = look.attributes[key][look.corners if key[2] == "POINT" else slice(None)]
            looks[k] = replace(look, attributes={common: data} | look.attributes)
    return looks, common[0]


def merge(name: str, looks: list[Look]) -> Any:
    looks, uv_name = _with_common(looks, 0)
    looks, colour_name = _with_common(looks, 1)
    first = {
        "POINT": starts([len(look.vertices) for look in looks]),
        "CORNER": starts([len(look.corners) for look in looks]),
        "FACE": starts([len(look.sides) for look in looks]),
    }
    mesh = bpy.data.meshes.new(name)
    for items, domain in zip((mesh.vertices, mesh.loops, mesh.polygons), _DOMAINS, strict=True):
        items.add(int(first[domain][-1]))
    mesh.vertices.foreach_set("co", _joined((look.vertices for look in looks), np.float32))
    corners = (look.corners + start for look, start in zip(looks, first["POINT"], strict=False))
    mesh.loops.foreach_set("vertex_index", _joined(corners, np.int32))
    sides = _joined((look.sides for look in looks), np.int32)
    mesh.polygons.foreach_set("loop_start", starts(sides)[:-1].astype(np.int32))
    mesh.update(calc_edges=True)

    slots: dict[Any, int] = {}
    index = (
        np.array([slots.setdefault(m, len(slots)) for m in look.materials])[look.material_index]
        for look in looks
    )
    mesh.polygons.foreach_set("material_index", _joined(index, np.int32))
    for material in slots:
        mesh.materials.append(material)
    for key in dict.fromkeys(key for look in looks for key in look.attributes):
        if key[0] not in mesh.attributes:  # of two types with one name, the first is kept
            field, width, dtype = _KINDS[key[1]]
            data, rows = np.zeros((first[key[2]][-1], width), dtype), first[key[2]]
            for k, look in enumerate(looks):
                data[rows[k] : rows[k + 1]] = look.attributes.get(key, 0)
            mesh.attributes.new(*key).data.foreach_set(field, data.ravel())
    if mesh.uv_layers:
        mesh.uv_layers.active_index = max(mesh.uv_layers.find(uv_name), 0)
        mesh.uv_layers.active.active_render = True
    if colours := mesh.color_attributes:
        colours.active_color_index = colours.render_color_index = max(colours.find(colour_name), 0)
    if any(look.normals is not None for look in looks):
        normals = values(mesh.polygon_normals, "vector", 3).repeat(sides, axis=0)
        for look, (begin, end) in zip(looks, pairwise(first["CORNER"]), strict=True):
            if look.normals is not None:
                normals[begin:end] = look.normals
        mesh.normals_split_custom_set(unit(normals.astype(float)))
    return mesh


def _joined(arrays: Iterable[Any], dtype: Any) -> Any:
    return np.concatenate(list(arrays)).astype(dtype).ravel()
