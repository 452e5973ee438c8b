"""A scene's settings to and from a `Scenario`."""

from itertools import count
from typing import Any

from mathutils import Vector
from mathutils.geometry import convex_hull_2d

from ...materials.library import find_material
from ...model.entries import MaterialEntry, Zone
from ...model.errors import InputError
from ...model.events import EVENTS, Event
from ...model.model import Material
from ...model.repairs import Crack
from ...model.scenario import FORMAT, Scenario
from ...model.schema import Unstated, from_table, to_table
from ..keys import ZONE, metres_per_unit
from .bindings import bindings, nested, split_selectors
from .cracks import draw_crack, drawn_cracks, read_crack


def read_settings(scene: Any) -> Scenario:
    if scene.tumbledown.format > FORMAT:
        raise InputError(
            f"The settings of '{scene.name}' come from a newer Tumbledown. Install that."
        )
    return from_table(Scenario, _read(scene, scene.tumbledown, Scenario), "The Tumbledown panel")


def _read(scene: Any, group: Any, kind: Any) -> dict[str, Any]:
    """The table that a scenario file would have for a property group."""
    if kind == Event:
        return {"kind": group.kind, **_read_values(group, EVENTS[group.kind])} | _marked(
            scene, group
        )
    if kind is Crack:
        return _read_values(group, kind) | read_crack(scene, group)
    if kind is Zone:
        return _read_zone(scene, group)
    table = _read_values(group, kind)
    for name, inner in nested(kind).items():
        held = getattr(group, name)
        if inner.kind is MaterialEntry:
            table[name] = {entry.name: _read(scene, entry, inner.kind) for entry in held}
        elif inner.is_list:
            table[name] = [_read(scene, entry, inner.kind) for entry in held]
        else:
            table[name] = _read(scene, held, inner.kind)
    return table


def _marked(scene: Any, event: Any) -> dict[str, Any]:
    """The keys that an event takes from its object in the viewport."""
    if (item := event.marker) is None:
        return {}
    is_placed = event.kind in ("strike", "blast")
    if item.name not in scene.objects and (is_placed or _was_its_last_zone(scene, event)):
        raise InputError(f"The event's object '{item.name}' is gone. Remove that event.")
    if not is_placed:
        return {}
    matrix = item.matrix_world if item.parent or item.constraints else item.matrix_basis
    point = [round(metres_per_unit(scene) * x, 5) for x in matrix.translation]
    if event.kind == "blast":
        return {"point_m": point}
    velocity = event.speed * matrix.col[2].xyz.normalized()
    return {"from_m": point, "velocity_m_s": [round(x, 5) + 0 for x in velocity]}


def _was_its_last_zone(scene: Any, event: Any) -> bool:
    """A zone shares its tag with its copies."""
    tag = event.marker.get(ZONE)
    return f"tag={tag}" in _selectors(event) and all(one.get(ZONE) != tag for one in scene.objects)


def _read_values(group: Any, kind: Any) -> dict[str, Any]:
    """A field cannot be left empty, so one that shows an `Unstated` default counts as not given."""
    values = {}
    for name, key in bindings(kind).items():
        value = key.read(group)
        if value is not None and not (isinstance(key.initial, Unstated) and value == key.initial):
            values[name] = value
    return values


def _read_zone(scene: Any, zone: Any) -> dict[str, Any]:
    table = _read_values(zone, Zone)
    if not zone.mesh:
        try:
            points = (point.replace(",", " ").split() for point in split_selectors(zone.outline))
            return table | {"outline_m": [list(map(float, point)) for point in points]}
        except ValueError:
            raise InputError(
                f"The outline of '{zone.name}' is not numbers. Write 0 0; 9 5."
            ) from None
    if (mesh := scene.objects.get(zone.mesh)) is None:
        raise InputError(
            f"The mesh '{zone.mesh}' of the zone '{zone.name}' is gone. Choose another."
        )
    scale = metres_per_unit(scene)
    corners = [scale * (mesh.matrix_world @ Vector(corner)) for corner in mesh.bound_box]
    outline = [list(corners[k].xy) for k in convex_hull_2d([corner.xy for corner in corners])]
    top = max(table["height_m"], *(corner.z for corner in corners))
    return table | {"outline_m": outline, "height_m": top}


def write_settings(scene: Any, scenario: Scenario) -> None:
    settings = scene.tumbledown
    # An unknown base material raises here, before any setting has changed.
    materials = [find_material(name, scenario.materials) for name in scenario.materials]
    zone_meshes = {zone.name: zone.mesh for zone in settings.zone}
    placed = [e for e in settings.event if e.marker and e.marker.name in scene.objects]
    markers = [(e.marker, e.kind, _selectors(e), _marked(scene, e)) for e in placed]
    drawn = drawn_cracks(scene)
    _write(settings, Scenario, to_table(scenario) | {"materials": []})
    for entry, event in zip(settings.event, scenario.event, strict=True):
        for marker, kind, match, keys in markers:  # an event that is still there keeps its object
            if (entry.kind, _selectors(entry)) == (kind, match) and _has(event, keys):
                entry.marker = marker
    for entry, zone in zip(settings.zone, scenario.zone, strict=True):
        entry.outline = "; ".join(f"{x:.12g} {y:.12g}" for x, y in zone.outline_m)
        entry.mesh = zone_meshes.get(zone.name, "")
    for entry, crack in zip(settings.crack, scenario.crack, strict=True):
        entry.drawn = drawn.get(crack.points_m) or draw_crack(scene, crack)
    for material in materials:
        _add_material(settings, material).source = scenario.materials[material.name].source


def _selectors(event: Any) -> list[str]:
    return [] if event.kind == "blast" else split_selectors(event.match)


def _has(event: Event, vectors: dict[str, Any]) -> bool:
    return all(getattr(event, key) == tuple(vector) for key, vector in vectors.items())


def _write(group: Any, kind: Any, table: dict[str, Any]) -> None:
    if kind == Event:
        group.kind = table["kind"]  # first, because choosing a kind fills in its usual duration
    for name, key in bindings(kind).items():
        key.write(group, table.get(name))
    for name, inner in nested(kind).items():
        held = getattr(group, name)
        if inner.is_list:
            held.clear()
            for entry in table.get(name, []):
                _write(held.add(), inner.kind, entry)
        else:
            _write(held, inner.kind, table.get(name, {}))


def entries_of(scene: Any, where: str) -> Any:
    return getattr(scene.tumbledown.study if where == "vary" else scene.tumbledown, where)


def add_item(scene: Any, where: str) -> Any:
    """A new entry in one of the settings' lists, with a name that no other has."""
    settings, entries = scene.tumbledown, entries_of(scene, where)
    if where == "materials":
        user_materials = read_settings(scene).materials if settings.material in entries else None
        entry = _add_material(settings, find_material(settings.material, user_materials))
    else:
        entry = entries.add()
    if "name" in type(entry).__annotations__:
        stem = "my-material" if where == "materials" else where
        entry.name = next(name for k in count(1) if (name := f"{stem}-{k}") not in entries)
    return entry


def _add_material(settings: Any, material: Material) -> Any:
    values = {key: value for key, (value, _) in material.values.items()}
    if material.bending == min(material.tension, material.compression):
        del values["bending_mpa"]  # the default, which follows the other two as they are edited
    entry = settings.materials.add()
    entry.name = material.name
    _write(entry, MaterialEntry, values)
    return entry
