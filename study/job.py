"""One run of a study, wherever it runs. Under contact dynamics it never needs Blender."""

import json
import tempfile
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from ..builder.weights import needs_new_survey, unmatched
from ..formats.packing import unpack
from ..formats.saving import staging
from ..model.errors import InputError
from ..model.limits import VERSION
from ..model.model import Model, Survey
from ..model.progress import Work, finish
from ..model.scenario import DEFAULT_MATERIAL, Scenario
from ..model.schema import from_table
from ..model.structure import Structure
from ..model.surroundings import Surroundings
from ..pipeline.engines import can
from ..pipeline.model import join, survey
from ..pipeline.paths import with_files_at
from ..pipeline.run import run_model
from ..pipeline.source import Source
from ..presets.catalogue import design_of
from ..results.run import open_run
from .outcomes import outcome_of
from .screening import screen
from .workers.task import Outcome

_GEOMETRY = ("search", "parameters", "tie")
SET = "set.npz"  # the name of an input file that holds a `Set`


@dataclass(frozen=True)
class Set:
    """A scene's structure, with the ground, the colliders and the force fields around it."""

    structure: Structure
    surroundings: Surroundings


class Job(NamedTuple):
    """A pool's `Task`. Its fields are hashed to name the stored outcome of the run."""

    version: str
    scenario: dict[str, Any]  # it names its files as the study's inputs do
    preset: str
    structure: str  # the input file that holds the structure, or its set; empty for a preset
    screen: bool  # its last event removes a column, and the static check may find that harmless
    keep: str = ""  # the folder for the whole result, if that is wanted
    shown: dict[str, Any] | None = None  # the scenario to store there, with the user's paths

    @property
    def needs_blender(self) -> bool:
        """A whole result includes a .blend file."""
        return bool(self.keep) or can(self.scenario["engine"]).needs_blender

    def run(self, inputs: Path) -> Work[Outcome]:
        if self.version != VERSION:
            raise InputError(f"The worker has Tumbledown {VERSION}. Install {self.version} there.")
        return _simulate(self, inputs)


def model_of(job: Job, inputs: Path) -> Model:
    """Runs that differ only in strengths, loads or events share their contacts."""
    table = with_files_at(job.scenario, lambda name: inputs / name)
    shape = {key: table[key] for key in _GEOMETRY if key in table}
    shape["event"] = [
        {"kind": "weaken", "inside": e["inside"]} for e in table.get("event", ()) if "inside" in e
    ]
    scenario = from_table(Scenario, table, "The scenario")
    geometry = _survey(job.preset, inputs / job.structure, json.dumps(shape))
    if needs_new_survey(geometry, Scenario(), scenario):
        shape["ifc_materials"] = scenario.ifc_materials
        shape["supports"] = unmatched(geometry.structure.labels, scenario)
        shape["group"] = [
            {"match": group.match, "material": DEFAULT_MATERIAL}
            for group in scenario.group
            if group.material
        ]
        geometry = _survey(job.preset, inputs / job.structure, json.dumps(shape))
    model = join(geometry, scenario)
    if Path(job.structure).name == SET:
        return replace(model, surroundings=_read_set(inputs / job.structure).surroundings)
    return model


@lru_cache(2)
def _read_set(path: Path) -> Set:
    return unpack(Set, path.read_bytes())


@lru_cache(2)
def _survey(preset: str, path: Path, shape: str) -> Survey:
    scenario = from_table(Scenario, json.loads(shape), "The scenario")
    if preset:
        return finish(survey(design_of(preset, scenario.parameters).structure(), scenario))
    if path.name == SET:
        return finish(survey(_read_set(path).structure, scenario))
    return finish(survey(unpack(Structure, path.read_bytes()), scenario))


def _simulate(job: Job, inputs: Path) -> Work[Outcome]:
    model, screened = model_of(job, inputs), {}
    if job.screen:
        screened = yield from screen(model)
        if "verdict" in screened:
            return screened
    if job.shown:
        model = replace(model, scenario=from_table(Scenario, job.shown, "The scenario"))
    source = Source(job.preset, None if job.preset else Path(model.scenario.source or "model"))
    with (
        tempfile.TemporaryDirectory(prefix="tumbledown-") as temporary,
        staging(folder := Path(job.keep or temporary)) as scratch,
    ):
        yield from run_model(model, source, scratch, folder, whole=bool(job.keep))
        return outcome_of(open_run(folder)) | screened
