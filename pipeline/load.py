"""From what the user names to a scenario, a structure and a scene."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..formats.scenario import read_scenario
from ..formats.structures import is_ifc, read_structure
from ..model.errors import InputError, suggest
from ..model.progress import Work
from ..model.scenario import IFC_SEARCH, Scenario
from ..model.schema import from_table, to_table
from ..model.structure import Structure
from ..presets.catalogue import PRESETS

# Options that add to a scenario's list. Every other replaces the key of its name.
_ADDING = ("supports", "event")
_FOR_ALL_GROUPS = ("material", "joints", "friction")


@dataclass(frozen=True)
class Source:
    """A preset's name, a file, or neither for the scene that is open; and keys said about it."""

    preset: str = ""
    path: Path | None = None
    table: dict[str, Any] | None = None

    @property
    def is_scene(self) -> bool:
        return not self.preset and (self.path is None or self.path.suffix.lower() == ".blend")

    @property
    def name(self) -> str:
        return self.preset or (self.path.stem if self.path else "scene")


def find_source(source: str | Path | None) -> Source:
    if source is None:
        return Source()
    path = Path(source)
    if path.suffix.lower() != ".toml":
        return _model_source(str(source), Path())
    table = read_scenario(path)
    if not table.get("source"):
        raise InputError(f'{path} names no model. Add a line such as source = "house.ifc".')
    try:
        return replace(_model_source(table["source"].replace("\\", "/"), path.parent), table=table)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _model_source(name: str, folder: Path) -> Source:
    path = folder / name
    if name.lower() in PRESETS and not path.is_file():
        return Source(preset=name.lower())
    if not path.suffix and not path.exists():
        raise InputError(f"'{name}' is neither a file nor a preset. {suggest(name, PRESETS)}")
    return Source(path=path)


def make_scenario(source: Source, stored: Scenario | None, options: dict[str, Any]) -> Scenario:
    """Options come before a scenario file, and that before a preset's or a .blend's settings."""
    table = PRESETS[source.preset].settings if source.preset else to_table(stored) or {}
    if source.path and is_ifc(source.path) and options.get("search", {}).get("prepare", True):
        table = {"search": IFC_SEARCH}
    if "material" in (said := (source.table or {}) | options):
        options = {
            "ifc_materials": said.get("ifc_materials", False) and "material" not in options
        } | options
    table = to_table(from_table(Scenario, _merged(table, source.table or {}), source.name))
    given = to_table(from_table(Scenario, options, "The options"))
    options = options | {key: table.get(key, []) + given.get(key, []) for key in _ADDING}
    for key in ("group", "joint"):
        overruled = [name for name in _FOR_ALL_GROUPS if name in options]
        table[key] = [
            {k: v for k, v in item.items() if k not in overruled} for item in table.get(key, [])
        ]
    if source.preset and "element_size_m" in (key for key, *_ in PRESETS[source.preset].limits):
        options, table = _sized(options), _sized(table)
    table["source"] = source.preset or (str(source.path.resolve()) if source.path else "")
    return from_table(Scenario, _merged(table, options), "The options")


def _sized(table: dict[str, Any]) -> dict[str, Any]:
    """A preset that makes its own pieces takes the element size as its parameter."""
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


def load_structure(source: Source, scenario: Scenario) -> Work[Structure]:
    """Of a preset, or of any file but a .blend."""
    if source.path is None:
        return PRESETS[source.preset].make(scenario.parameters)
    return (yield from read_structure(source.path, scenario.scale, scenario.up))
