"""What a scene tells Fracture beyond its shapes: materials, mortar, focus empties and paint."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ..geometry.solids import area_vectors
from ..model.arrays import Floats, length
from ..model.fracture import Focus
from ..model.structure import Structure
from .elements.merge import values
from .elements.read import Sources, evaluated_meshes, mesh_arrays
from .keys import metres_per_unit
from .mortar import brick_node, read_mortar

FINER = "tumbledown_finer"  # on an empty: how many times finer the pieces are within it
PAINT = "Fracture"  # the vertex group whose weight makes pieces finer
_FINEST_PAINT = 4.0  # times finer, at a weight of one
_PAINT_SPOTS = 600  # on one mesh


def with_paint_and_slots(scene: Any, structure: Structure, sources: Sources) -> Structure:
    numbers: dict[Any, list[int]] = {}
    bricked = {material.name for material in bpy.data.materials if brick_node(material)}
    names, mortar = [set(text.split("\n")) for text in structure.labels["material"]], {}
    for source in reversed(range(len(sources.owners))):
        has_several = "\n" in structure.labels["material"][source]
        if has_several or names[source] & bricked or _is_painted(sources.owners[source]):
            numbers[sources.owners[source]] = []
    for source in reversed(range(len(sources.owners))):
        numbers.get(sources.owners[source], []).append(source)
    slots, spots, scale = {}, [spots_of_empties(scene)], metres_per_unit(scene)
    with evaluated_meshes(list(numbers)) as meshes:
        for owner, instance in meshes if numbers else ():
            source, mesh = numbers[owner].pop(), instance.object.data
            # An IFC element's slots are its layers, which no face uses.
            if len(instance.object.material_slots) > 1 and not structure.labels["id"][source]:
                used = values(mesh.loop_triangles, "material_index", 1, np.int32)
                slots[str(source)] = used[:, 0]
            matrix = np.array(instance.matrix_world)
            if names[source] & bricked:
                to_structure = scale * matrix
                to_structure[:3, 3] -= structure.origin
                mortar[str(source)] = read_mortar(instance.object, matrix, to_structure)
            if _is_painted(owner):
                spots.append(_of_paint(mesh, owner.vertex_groups[PAINT].index, matrix))
    rows = np.concatenate(spots) * [scale, scale, scale, scale, 1] - [*structure.origin, 0, 0]
    return replace(structure, slots=slots, spots=rows, mortar=mortar)


def _is_painted(item: Any) -> bool:
    return item.type == "MESH" and PAINT in item.vertex_groups


def focus_empties(scene: Any) -> list[Any]:
    return [item for item in scene.objects if item.type == "EMPTY" and FINER in item]


def spots_of_empties(scene: Any) -> Floats:
    rows = [
        (*place.translation, item.empty_display_size * max(place.to_scale()), item[FINER])
        for item in focus_empties(scene)
        for place in [item.matrix_world]
    ]
    lowest, highest = [-np.inf] * 3 + [1e-6, 1], [np.inf] * 4 + [8]
    return np.reshape(rows, (-1, 5)).clip(lowest, highest)


def _of_paint(mesh: Any, group: int, matrix: Floats) -> Floats:
    """Spots that cover the painted faces, each as fine as the paint is heavy there."""
    vertices, triangles = mesh_arrays(mesh)
    vertices = vertices @ matrix[:3, :3].T + matrix[:3, 3]
    weight = np.array([sum(g.weight for g in v.groups if g.group == group) for v in mesh.vertices])
    area = length(area_vectors(vertices, triangles)) * (weight[triangles].max(axis=1) > 0)
    if not area.any():
        return np.empty((0, 5))
    random = np.random.default_rng(0)
    corners = triangles[random.choice(len(area), _PAINT_SPOTS, p=area / area.sum())]
    shares = random.dirichlet(np.ones(3), _PAINT_SPOTS)
    points = np.einsum("nk,nki->ni", shares, vertices[corners])
    finer = 1 + (_FINEST_PAINT - 1) * (shares * weight[corners]).sum(axis=1)
    # A spot reaches to its neighbours, and through a wall of which one face is painted.
    radius = max(2.5 * np.sqrt(area.sum() / _PAINT_SPOTS), 0.06 * np.sqrt(area.sum()))
    return np.column_stack([points, np.full(_PAINT_SPOTS, radius), finer])


def make_focus(item: Any) -> None:
    if FINER not in item:
        item[FINER] = Focus.finer
        item.id_properties_ui(FINER).update(
            min=1, max=8, description="The usual size over the finest"
        )


def add_focus(scene: Any, place: Any, radius: float) -> Any:
    """In the scene's units."""
    item = bpy.data.objects.new("Fracture focus", None)
    item.location, item.empty_display_type, item.empty_display_size = place, "SPHERE", radius
    make_focus(item)
    scene.collection.objects.link(item)
    return item
