"""What each element is made of, and whether it is a support."""

import numpy as np

from ..materials.library import find_material
from ..model.arrays import Texts
from ..model.errors import InputError
from ..model.joints import KINDS
from ..model.model import Groups
from ..model.scenario import Group, Scenario
from ..model.selectors import select

DEFAULT_GROUP = "default"
GROUND_GROUP = "ground"


def check_materials(scenario: Scenario) -> None:
    """Refuse a wrong material before the slow work starts."""
    used = [group.material for group in scenario.group] + [r.material for r in scenario.joint]
    for name in filter(None, (scenario.material, *scenario.materials, *used)):
        find_material(name, scenario.materials)


def assign_groups(labels: dict[str, Texts], scenario: Scenario) -> Groups:
    groups = [*scenario.group, Group(("*",), DEFAULT_GROUP)]
    names = [group.name or "; ".join(group.match) for group in groups]
    for group in scenario.group:
        if group.name and [*names, GROUND_GROUP].count(group.name) > 1:
            raise InputError(f"The group name '{group.name}' is taken. Rename the group.")
    of_element = np.full(len(labels["name"]), len(groups) - 1)
    for number in reversed(range(len(scenario.group))):
        of_element[select(labels, groups[number].match, f"Group '{names[number]}'")] = number
    materials = [find_material(g.material or scenario.material, scenario.materials) for g in groups]
    friction = [
        next(mu for mu in (group.friction, scenario.friction, material.friction) if mu is not None)
        for group, material in zip(groups, materials, strict=True)
    ]
    return Groups(
        names,
        materials,
        np.array([KINDS.index(group.joints or scenario.joints) for group in groups]),
        np.array(friction),
        of_element,
        select(labels, scenario.supports, "Supports"),
    )
