"""What a study takes from a scene to its workers, which have no scene."""

from typing import Any

from ...model.progress import Work
from ...model.scenario import Scenario
from ...model.structure import Structure
from ...model.surroundings import Surroundings
from ...scene.elements.fields import acting_fields
from ...scene.elements.surroundings import read_surroundings
from ..engines import can
from ..model import join, survey
from .build import at_rest, structure_of_scene
from .casting import left_out


def read_for_study(
    scene: Any, scenario: Scenario
) -> Work[tuple[Structure, Surroundings | None, list[str]]]:
    """With warnings. There are surroundings only if more than the ground acts on the structure."""
    engine = can(scenario.engine)
    with at_rest(scene):
        structure, _, choice = structure_of_scene(scene, scenario, [])
        if engine.needs_blender or not engine.colliders:
            remedy = "For them, study with contact dynamics."
            return structure, None, left_out(scene, choice, remedy, props=engine.colliders)
        if not (choice.colliders or acting_fields(scene)):
            return structure, None, []
        model = join((yield from survey(structure, scenario)), scenario)
        scenery = yield from read_surroundings(scene, choice, model, in_world=False)
    return structure, scenery.surroundings, scenery.warnings
