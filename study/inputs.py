"""From a study's values to jobs, and the files that those need wherever they run."""

import copy
import hashlib
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..builder.groups import check_materials
from ..formats.cracks import with_cracks_read
from ..formats.files import check_file
from ..formats.packing import pack
from ..model.errors import InputError
from ..model.limits import VERSION
from ..model.progress import Work, finish
from ..model.scenario import Scenario
from ..model.schema import from_table, to_table
from ..pipeline.paths import with_files_at, with_whole_paths
from ..pipeline.scenario import make_scenario
from ..pipeline.shaking import ground_motion
from ..pipeline.source import find_source, load_structure
from .definition import Study
from .job import SET, Job, Set
from .keys import flattened, set_value

_AS_FLAGS = ("material", "joints", "friction")  # like the flags, these overrule every group


class Inputs:
    def __init__(self, study: Study, home: Path, where: str) -> None:
        self.fixed, self.home, self.where = flattened(study.set), home, where
        try:
            self.source = find_source(study.scenario.replace("\\", "/"), home)
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
        self.files: dict[str, bytes] = {}  # by the relative paths that jobs use
        self.warnings: list[str] = []
        self._names: dict[Any, str] = {}
        self._stored: Scenario | None = None
        self._base: tuple[Any, dict[str, Any]] = None, {}
        self._motions: set[Any] = set()

    def open(self) -> Work[None]:
        if self.source.is_scene:
            from ..pipeline.blender.build import open_source

            yield "Opening", 0.0
            self._scene, self._stored = open_source(self.source, {})

    def scenario(self, values: dict[str, Any], removed: tuple[str, ...] = ()) -> Scenario:
        values = self.fixed | values
        first = {
            key: value
            for key, value in values.items()
            if key in (*_AS_FLAGS, "engine") or key.startswith("parameters.")
        }
        try:
            if first != self._base[0]:
                options: dict[str, Any] = {}
                for key, value in first.items():
                    set_value(options, key, value)
                options = with_whole_paths(options, self.home)
                self._base = first, to_table(make_scenario(self.source, self._stored, options))
            table = copy.deepcopy(self._base[1])
            for key in (key for key in values if key not in first):
                set_value(table, key, copy.deepcopy(values[key]))
            if removed:
                table.setdefault("event", []).append({"kind": "remove", "match": list(removed)})
            scenario = from_table(Scenario, with_whole_paths(table, self.home), "the scenario")
            scenario = with_cracks_read(scenario)
            check_materials(scenario)
        except InputError as error:
            raise InputError(f"{self.where}: {error}") from None
        return scenario

    def job(self, scenario: Scenario, *, screen: bool = False) -> Job:
        """A job has no absolute path, so moving the study's folder does not change its key."""
        read = tuple(
            (e.record, e.units, e.dt_s, e.components) for e in scenario.event if e.kind == "shake"
        )
        if read not in self._motions:
            ground_motion(scenario.event)
            self._motions.add(read)
        table = with_files_at(to_table(replace(scenario, source="", links=())), self._add_file)
        structure = "" if self.source.preset else self._add_structure(scenario)
        return Job(VERSION, table, self.source.preset, structure, screen)

    def _add_file(self, path: str) -> str:
        if path not in self._names:
            check_file(Path(path))
            self._names[path] = self._add(Path(path).read_bytes(), Path(path).name)
        return self._names[path]

    def _add_structure(self, scenario: Scenario) -> str:
        key: tuple[Any, ...] = scenario.scale, scenario.up
        if self.source.is_scene:  # how long its colliders are followed, and whether they are
            key += scenario.seconds, scenario.bullet.strikers, scenario.engine
        if key not in self._names:
            if not self.source.is_scene:
                structure, around = finish(load_structure(self.source, scenario)), None
            else:
                from ..pipeline.blender.studied import read_for_study

                structure, around, warnings = finish(read_for_study(self._scene, scenario))
                self.warnings += [text for text in warnings if text not in self.warnings]
            self._names[key] = (
                self._add(pack(Set(structure, around)), SET)
                if around
                else self._add(pack(structure), "structure.npz")
            )
        return self._names[key]

    def _add(self, data: bytes, name: str) -> str:
        self.files[name := f"{hashlib.sha256(data).hexdigest()[:16]}/{name}"] = data
        return name


def key_of(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]
