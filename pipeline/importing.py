"""Bringing a model or a scenario into the scene that is open."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..builder.groups import check_materials
from ..formats.scenario import write_scenario
from ..model.errors import InputError, listing
from ..model.progress import Work
from ..model.structure import Structure
from ..scene.meshes import import_structure
from ..scene.settings import read_settings, write_settings
from .load import Source, load_structure, make_scenario


def import_model(scene: Any, source: Source) -> Work[str]:
    structure = yield from load_structure(source, make_scenario(source, None, {}))
    return (yield from _import(scene, source, structure))


def _import(scene: Any, source: Source, structure: Structure) -> Work[str]:
    objects = yield from import_structure(scene, structure, source.name)
    unread = f" Could not read {listing(structure.unread)}." if structure.unread else ""
    return f"Imported {len(objects):,} elements.{unread}"


def load_scenario(scene: Any, source: Source, *, with_model: bool) -> Work[str]:
    scenario = make_scenario(source, None, {})
    check_materials(scenario)
    message = "Loaded the settings."
    if with_model and not source.is_scene:
        structure = yield from load_structure(source, scenario)
        message = yield from _import(scene, source, structure)
        scenario = scenario.measured_from(*structure.origin.tolist())
    write_settings(scene, scenario)
    return message


def save_scenario(scene: Any, blend: str, path: Path) -> None:
    if not blend:
        raise InputError("A scenario names the .blend that it runs. Save the .blend first.")
    with suppress(ValueError):  # on another drive, the path stays absolute
        blend = os.path.relpath(blend, path.parent)
    write_scenario(replace(read_settings(scene), source=Path(blend).as_posix()), path)
