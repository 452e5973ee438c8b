"""One scenario from a preset's or a scene's settings, a scenario file, and the user's options."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..formats.cracks import with_cracks_read
from ..formats.scenario import with_material_files
from ..formats.structures import is_ifc
from ..model.entries import Group
from ..model.errors import InputError
from ..model.scenario import IFC_SEARCH, Scenario
from ..model.schema import from_table, to_table
from ..model.selectors import select
from ..model.sources import SCRIPTED
from ..model.structure import Structure
from ..presets.catalogue import design_of
from .paths import with_whole_paths
from .source import Source

# Options that add to a scenario's list. Every other replaces the key of its name.
_ADDING = ("supports", "event", "crack", "tie")
_FOR_ALL_GROUPS = ("material", "joints", "friction")


def make_scenario(source: Source, stored: Scenario | None, options: dict[str, Any]) -> Scenario:
    """Options come before a scenario file, and that before a preset's or a .blend's settings."""
    options = with_whole_paths(with_material_files(options, Path(), "The options"), Path())
    table, from_file = to_table(stored) or {}, source.table or {}
    if source.preset:
        table, from_file, options = _with_preset(source, from_file, options)
    if source.path and is_ifc(source.path) and options.get("search", {}).get("prepare", True):
        table = {"search": IFC_SEARCH}
    if "material" in from_file | options:
        guessing = from_file.get("ifc_materials", False) and "material" not in options
        options = {"ifc_materials": guessing} | options
    table = to_table(from_table(Scenario, _merged(table, from_file), source.name))
    given = to_table(from_table(Scenario, options, "The options"))
    options = options | {key: table.get(key, []) + given.get(key, []) for key in _ADDING}
    for key in ("group", "joint"):
        overruled = [name for name in _FOR_ALL_GROUPS if name in options]
        table[key] = [
            {k: v for k, v in rule.items() if k not in overruled} for rule in table.get(key, [])
        ]
    table["source"] = source.preset or (str(source.path.resolve()) if source.path else "")
    if source.scripted is None:
        return with_cracks_read(from_table(Scenario, _merged(table, options), "The options"))
    table |= {"source": SCRIPTED + source.name, "engine": "nscd"}  # which needs no Blender
    scenario = with_cracks_read(from_table(Scenario, _merged(table, options), "The options"))
    return _with_members_materials(scenario, source.scripted)


def _with_preset(
    source: Source, from_file: dict[str, Any], options: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
    """The preset's settings, and the file's keys and the options as they lie on top of them."""
    usual = design_of(source.preset, {})
    if hasattr(usual, "element_size_m"):
        from_file, options = _sized(from_file), _sized(options)
    stated = from_file.get("parameters", {})
    keys = from_file | options | {"event": from_file.get("event")}  # the options' are only added
    parameters = usual.implied(keys) | stated | options.get("parameters", {})
    table = design_of(source.preset, parameters).settings()
    # A result's settings.toml has the groups and events of the parameters that it was run with.
    earlier = usual.implied({key: from_file.get(key) for key in ("group", "event")}) | stated
    if from_file and parameters != earlier:
        from_file = _rebased(from_file, design_of(source.preset, earlier).settings(), table)
    return table, from_file, options | {"parameters": parameters}


def _with_members_materials(scenario: Scenario, structure: Structure) -> Scenario:
    """A group for each material that a script gave its members, after the scenario's own groups."""
    stated = structure.labels["material"]
    untaken = stated != ""
    for group in scenario.group:
        taken = untaken & False
        for selector in group.match:
            with suppress(InputError):  # it may match a piece, and the builder judges that
                taken |= untaken & select(structure.labels, [selector], "Group")
        if taken.any() and not group.material:
            raise InputError(
                f"The group of {'; '.join(group.match)} takes '{structure.names[taken][0]}', "
                f"which would lose its material {stated[taken][0]}. Give the group a material."
            )
        untaken &= ~taken
    groups = (
        Group((f"material={name}",), material=name) for name in dict.fromkeys(stated[untaken])
    )
    return replace(scenario, group=(*scenario.group, *groups))


def _rebased(from_file: dict[str, Any], *presets: dict[str, Any]) -> dict[str, Any]:
    """A result's settings.toml repeats what its preset derived from the parameters.

    When the parameters change, those keys must follow. `presets` are the preset's settings for the
    old parameters and for the new.
    """
    old, new = (to_table(from_table(Scenario, preset, "The preset")) for preset in presets)
    rebased = {}
    for key, value in from_file.items():
        if isinstance(value, dict):
            rebased[key] = {k: v for k, v in value.items() if v != old.get(key, {}).get(k)}
        elif isinstance(value, list) and key in old and value[: len(old[key])] == old[key]:
            rebased[key] = new.get(key, []) + value[len(old[key]) :]
        elif value != old.get(key):
            rebased[key] = value
    return rebased


def _sized(table: dict[str, Any]) -> dict[str, Any]:
    """A preset that makes its preset pieces takes the element size as its parameter."""
    search = dict(table.get("search", {}))
    if not (size := search.pop("element_size_m", 0)):
        return table
    return table | {
        "search": search,
        "parameters": table.get("parameters", {}) | {"element_size_m": size},
    }


def _merged(table: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    nested = {k: table.get(k, {}) | v for k, v in changes.items() if isinstance(v, dict)}
    return table | changes | nested
