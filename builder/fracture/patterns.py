"""Which pattern each element breaks in."""

from dataclasses import replace

import numpy as np

from ...materials.families import family_of
from ...model.arrays import Texts, texts
from ...model.entries import Group
from ...model.fracture import FRACTURES
from ...model.joints import Bodies
from ...model.model import Groups, Material
from ...model.scenario import Scenario
from ...model.structure import Structure
from ..groups import assign_groups, group_name

_OF_FAMILY = {
    "glass": "shards",
    "timber": "splinters",
    "steel": "whole",
    "aluminium": "whole",
    "elastomer": "whole",
}


def is_fractured(scenario: Scenario) -> bool:
    return scenario.search.pattern in FRACTURES


def family(material: Material) -> str:
    return family_of(material.name, of_material=True)


def pattern_of(material: Material) -> str:
    usual = "brickwork" if material.value("block_length_m") else "chunks"
    return _OF_FAMILY.get(family(material), usual)


def entries_of(groups: Groups, scenario: Scenario) -> list[Group]:
    """The scenario's entry for each row of the groups, or an empty one for the default."""
    named = {group_name(group): group for group in reversed(scenario.group)}
    return [named.get(name, Group(("*",))) for name in groups.names]


def patterns_of(groups: Groups, scenario: Scenario) -> Texts:
    """For each element."""
    common = scenario.search.pattern
    by_row = [
        entry.pattern or (pattern_of(material) if common == "material" else common)
        for entry, material in zip(entries_of(groups, scenario), groups.materials, strict=True)
    ]
    return texts(by_row)[groups.of_element]


def groups_before_cut(structure: Structure, bodies: Bodies, scenario: Scenario) -> Groups:
    """What names pieces, which do not exist yet, is passed over."""
    whole = replace(scenario, supports=(), event=())
    return assign_groups(structure.labels, bodies, whole)


def cut_depends_on(scenario: Scenario) -> object:
    """The settings beyond the search's on which the pieces depend."""
    if not is_fractured(scenario):
        return None
    groups = [(group.match, group.material, group.pattern) for group in scenario.group]
    materials = scenario.material, scenario.materials, scenario.ifc_materials
    return scenario.fracture, scenario.focus, groups, materials


def with_own_materials(structure: Structure) -> Structure:
    """Each solid of a joined mesh names only the materials on its own faces, the main one first."""
    if not structure.slots:
        return structure
    named = structure.labels["material"].copy()
    for element, source in enumerate(structure.source.tolist()):
        if (slots := structure.slots.get(str(source))) is None:
            continue
        vertices, triangles, origins = structure.mesh(element)
        assert origins is not None
        a, b, c = vertices[triangles[origins >= 0]].transpose(1, 0, 2)
        names, areas = named[element].split("\n"), np.linalg.norm(np.cross(b - a, c - a), axis=1)
        used = np.bincount(slots[origins[origins >= 0]].clip(0, len(names) - 1), areas)
        if used.any():
            named[element] = "\n".join(names[k] for k in np.argsort(-used) if used[k])
    return replace(structure, labels=structure.labels | {"material": named}, slots={})
