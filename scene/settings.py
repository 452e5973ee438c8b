"""A scene's settings to and from a `Scenario`."""

import re
from dataclasses import fields
from typing import Any

from ..materials.library import find_material
from ..model.errors import InputError
from ..model.events import EVENTS
from ..model.scenario import FORMAT, Bullet, Group, JointRule, MaterialEntry, Scenario, Search
from ..model.schema import from_table, to_table

_SELECTOR_LISTS = ("match", "supports")
_LISTS = {"group": Group, "joint": JointRule}


def split_selectors(text: str) -> list[str]:
    """A semicolon that belongs to a pattern is written as [;]."""
    return [part.strip() for part in re.split(r";(?!\])", text) if part.strip()]


def join_selectors(selectors: list[str]) -> str:
    return "; ".join(re.sub(r";(?!\])", "[;]", selector) for selector in selectors)


def read_settings(scene: Any) -> Scenario:
    settings = scene.tumbledown
    if settings.format > FORMAT:
        raise InputError(
            f"The settings of '{scene.name}' come from a newer Tumbledown. Install that."
        )
    table = _values(settings, Scenario)
    table["search"] = _values(settings.search, Search)
    table["bullet"] = _values(settings.bullet, Bullet)
    table["materials"] = {own.name: _values(own, MaterialEntry) for own in settings.materials}
    table["event"] = [_values(event, EVENTS[event.kind]) for event in settings.event]
    for key, kind in _LISTS.items():
        table[key] = [_values(item, kind) for item in getattr(settings, key)]
    for rule, item in zip(table["joint"], settings.joint, strict=True):
        rule["between"] = [item.first, item.second]
    return from_table(Scenario, table, "The Tumbledown panel")


def write_settings(scene: Any, scenario: Scenario) -> None:
    settings, table = scene.tumbledown, to_table(scenario)
    materials = [find_material(name, scenario.materials) for name in scenario.materials]
    _assign(settings, table)
    _assign(settings.search, table["search"])
    _assign(settings.bullet, table["bullet"])
    for key in ("event", *_LISTS):
        getattr(settings, key).clear()
        for item in table.get(key, []):
            _assign(entry := getattr(settings, key).add(), item)
            if key == "joint":
                entry.first, entry.second = item["between"]
    settings.materials.clear()
    for material in materials:
        values = {key: value for key, (value, _) in material.values.items()}
        if material.bending == min(material.tension, material.compression):
            del values["bending_mpa"]
        source = scenario.materials[material.name].source
        _assign(settings.materials.add(), {"name": material.name, "source": source, **values})


def _plain(group: Any) -> list[str]:
    """The names of a property group's numbers, texts and switches."""
    own = group.bl_rna.properties
    return [spec.identifier for spec in own if spec.type not in ("POINTER", "COLLECTION")]


def _values(group: Any, kind: Any) -> dict[str, Any]:
    table = {}
    for name in {spec.name for spec in fields(kind)}.intersection(_plain(group)):
        value = getattr(group, name)
        if getattr(group, f"use_{name}", True) and (name, value) != ("joints", "inherit"):
            if name in _SELECTOR_LISTS:
                value = split_selectors(value)
            elif name == "vertex_pairs":
                value = int(value)
            # Blender keeps 32 bits: 0.7 comes back as 0.699999988.
            table[name] = float(f"{value:.7g}") if isinstance(value, float) else value
    return table


def _assign(group: Any, table: dict[str, Any]) -> None:
    for name in _plain(group):
        if name.startswith("use_"):
            setattr(group, name, name.removeprefix("use_") in table)
        elif name not in table:
            group.property_unset(name)
        elif name in _SELECTOR_LISTS:
            setattr(group, name, join_selectors(table[name]))
        else:
            setattr(group, name, str(table[name]) if name == "vertex_pairs" else table[name])
