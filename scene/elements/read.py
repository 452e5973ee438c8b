"""Reading a scene's objects as a structure, with modifiers and instances applied."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np

from ...geometry.shells import thicken
from ...geometry.terrain import simplify, upper_side
from ...geometry.topology import twins
from ...model.arrays import Floats, Ints
from ...model.errors import InputError, listing
from ...model.scenario import Scenario
from ...model.structure import Mesh, Structure, assemble
from ..keys import (
    LABEL_PROPERTIES,
    LEFT_OUT,
    ORIGIN,
    TAGS,
    UNREAD,
    is_made,
    metres_per_unit,
    objects_in,
)
from .merge import values
from .names import says_glass
from .roles import Cast, cast_roles, is_template

_WALL, _PANE = 0.2, 0.01  # m: the thickness of single faces, unless their object states one
_COARSE = 0.1  # m: a terrain that is followed less closely is warned of


@dataclass(frozen=True)
class Sources:
    """For each mesh of a structure as it was read, where in the scene it came from."""

    owners: list[Any]
    instanced: list[bool]


@dataclass(frozen=True)
class Choice:
    roles: dict[Any, Cast]

    def having(self, *roles: str) -> list[Any]:
        return [item for item, cast in self.roles.items() if cast.role in roles]

    @property
    def elements(self) -> list[Any]:
        return self.having("structure", "support")

    @property
    def colliders(self) -> list[Any]:
        return self.having("collider")


def choose_objects(scene: Any, selected: list[Any], scenario: Scenario | None = None) -> Choice:
    """The selection and the elements of an earlier build; failing both, all that is visible."""
    roles = cast_roles(scene, selected, scenario)
    choice = Choice({item: roles[item] for item in scene.objects if item in roles})
    for item in choice.elements:
        if item.library:
            raise InputError(f"'{item.name}' is linked from another file. Make it local first.")
        if item.rigid_body and item.rigid_body.type == "ACTIVE":
            raise InputError(
                f"'{item.name}' has an active rigid body, so it cannot be built. Remove that, or "
                "give it the role Collider."
            )
    if not choice.having("structure"):
        cause = "are none"
        if choice.roles:
            cause = "have rigid bodies of their own, are animated, or have another role"
        raise InputError(
            f"The meshes to build from in '{scene.name}' {cause}. Select still meshes that have "
            "no rigid body, or give some the role Structure."
        )
    return choice


def with_terrain(scene: Any, structure: Structure, grounds: list[Any]) -> Structure:
    """What is scattered over a ground as instances, such as grass, is no part of it."""
    if not grounds:
        return structure
    sheets, depsgraph = [], bpy.context.evaluated_depsgraph_get()
    for item in grounds:
        vertices, triangles = mesh_arrays(item.evaluated_get(depsgraph).data)
        matrix = metres_per_unit(scene) * np.array(item.matrix_world)
        corners = (vertices @ matrix[:3, :3].T + matrix[:3, 3] - structure.origin)[triangles]
        sheets.append(
            upper_side(corners, is_closed=bool((twins(triangles.astype(int)) >= 0).all()))
        )
    bounds = structure.vertices.min(axis=0), structure.vertices.max(axis=0)
    terrain, error = simplify(np.concatenate(sheets), *bounds)
    note = (
        f"The ground ({listing([item.name for item in grounds])}) is too rough to follow exactly, "
        f"so debris may lie up to {error:.2g} m above or below it."
    )
    return replace(structure, terrain=terrain).noting(*[note] * (error > _COARSE))


def read_objects(scene: Any, objects: list[Any]) -> tuple[Structure, Sources]:
    scale, parents = metres_per_unit(scene), collection_paths(scene)
    meshes, labels, sources = [], [], Sources([], [])
    shared: dict[int, tuple[Floats, Ints]] = {}
    copies: Counter[Any] = Counter()
    sheets: dict[int, tuple[Floats, bool]] = {}
    with evaluated_meshes(objects) as evaluated:
        for owner, instance in evaluated:
            data = instance.object.data
            if (key := data.as_pointer()) not in shared:
                shared[key] = mesh_arrays(data)
            vertices, triangles = shared[key]
            matrix = scale * np.array(instance.matrix_world)
            mirrored = instance.matrix_world.is_negative
            vertices = vertices @ matrix[:3, :3].T + matrix[:3, 3]
            meshes.append(Mesh(vertices, triangles[:, ::-1] if mirrored else triangles))
            labels.append(object_labels(owner, parents, instance.object))
            if thickness := _thickness(owner, instance.object):
                sheets[len(meshes) - 1] = thickness
            if owner.tumbledown_role == "support":
                labels[-1]["ground"] = "its role"
            if instance.is_instance and instance.object.original != owner:
                labels[-1]["name"] += f"/{instance.object.original.name}"
            if instance.is_instance:
                copies[labels[-1]["name"]] += 1
                labels[-1]["name"] += f".{copies[labels[-1]['name']]}"
            sources.owners.append(owner)
            sources.instanced.append(instance.is_instance)
    read = set(sources.owners)
    empty = [item.name for item in objects if item not in read and not is_template(item)]
    if not meshes:
        raise InputError(f"{listing(empty)} have no faces. Select solid meshes.")
    notes = [f"{listing(empty)} have no faces, and were left out."] if empty else []
    notes += _thicken_sheets(meshes, sheets, [label["name"] for label in labels])
    imports = [
        collection
        for collection in scene.collection.children_recursive
        if UNREAD in collection and not read.isdisjoint(objects_in(collection))
    ]
    unread = [line for folder in imports for line in folder[UNREAD].split("\n") if line]
    structure = replace(
        assemble(meshes, labels),
        left_out=[row for folder in imports for row in json.loads(folder.get(LEFT_OUT, "[]"))],
        zero_level=next((-folder[ORIGIN][2] for folder in imports if ORIGIN in folder), 0.0),
    )
    return structure.noting(*notes, unread=unread), sources


def _thickness(owner: Any, shown: Any) -> tuple[Floats, bool] | None:
    """Of each triangle, and whether it was stated. None for a closed mesh, or an IFC element."""
    data = shown.data
    if stated := owner.tumbledown_thickness:
        return np.full(len(data.loop_triangles), stated), True
    if len(data.loops) == 2 * len(data.edges) or LABEL_PROPERTIES["id"] in owner:
        return None
    names = [slot.name for slot in shown.material_slots] or [""]
    is_glass = np.array([says_glass(name) or says_glass(owner.name) for name in names])
    slots = values(data.loop_triangles, "material_index", 1, np.int32)[:, 0].clip(0, len(names) - 1)
    return np.where(is_glass[slots], _PANE, _WALL), False


def _thicken_sheets(
    meshes: list[Mesh], sheets: dict[int, tuple[Floats, bool]], names: list[str]
) -> list[str]:
    """In place. Returns a warning."""
    if not sheets or not np.isfinite(points := np.concatenate([m.vertices for m in meshes])).all():
        return []
    centre, assumed = (points.min(axis=0) + points.max(axis=0)) / 2, []
    for number, (thickness, is_stated) in sheets.items():
        if solid := thicken(meshes[number], thickness, centre, is_stated=is_stated):
            meshes[number] = solid
            assumed += [names[number]] * (not is_stated)
    note = (
        f"The single faces of {listing(assumed)} became up to {_WALL} m thick, or {_PANE} m if "
        "they are glass. To change that, set their Thickness under Objects."
    )
    return [note] if assumed else []


@contextmanager
def evaluated_meshes(objects: list[Any]) -> Iterator[Iterator[tuple[Any, Any]]]:
    """Each evaluated mesh with faces, with its owner. Each is valid only until the next is read."""
    wanted = {item for item in objects if not is_template(item)}
    hidden = [item for item in wanted if item.hide_get()]

    def meshes() -> Iterator[tuple[Any, Any]]:
        for instance in bpy.context.evaluated_depsgraph_get().object_instances:
            shown = instance.object
            owner = (instance.parent if instance.is_instance else shown).original
            visible = instance.is_instance or instance.show_self
            if owner in wanted and shown.type == "MESH" and visible and len(shown.data.polygons):
                yield owner, instance

    for item in hidden:
        item.hide_set(False)
    try:
        yield meshes()
    finally:
        for item in hidden:
            item.hide_set(True)


def mesh_arrays(data: Any) -> tuple[Floats, Ints]:
    vertices = np.empty((len(data.vertices), 3), np.float32)
    data.attributes["position"].data.foreach_get("vector", vertices.ravel())
    triangles = np.empty((len(data.loop_triangles), 3), np.int32)
    data.loop_triangles.foreach_get("vertices", triangles.ravel())
    return vertices, triangles


def collection_paths(scene: Any) -> dict[Any, list[str]]:
    """For each object, the names of its collections and of their ancestors."""
    names: dict[Any, list[str]] = defaultdict(list)
    for collection in scene.collection.children_recursive:
        if not is_made(collection):
            name = collection.name
            for item in objects_in(collection):
                names[item].append(name)
    return names


def object_labels(item: Any, collections: dict[Any, list[str]], shown: Any) -> dict[str, str]:
    """`shown` is the object whose materials count: another one, where `item` instances it."""
    labels = {key: str(item.get(name, "")) for key, name in LABEL_PROPERTIES.items()}
    # An imported element keeps its whole name, which Blender may have cut short or numbered.
    if not (labels["name"] and labels["name"].startswith(item.name.rstrip(".0123456789"))):
        labels["name"] = item.name
    labels["material"] = "\n".join(slot.name for slot in shown.material_slots)
    labels["collection"] = "\n".join(collections.get(item, ()))
    labels["tag"] = str(item.get(TAGS, ""))
    return labels
