"""What each element is made of, and whether it is a support."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from ..materials.library import find_material
from ..materials.naming import Guess, guess_material, material_of
from ..model.arrays import Floats, Ints, Texts
from ..model.entries import Group
from ..model.errors import InputError
from ..model.events import Move
from ..model.fracture import FRACTURES
from ..model.joints import KINDS, Bodies
from ..model.model import Groups
from ..model.scenario import Scenario
from ..model.selectors import select, select_present
from ..model.structure import uncut_name
from .ground import footings

DEFAULT_GROUP = "default"
GROUND_GROUP = "ground"


def check_materials(scenario: Scenario) -> None:
    """Refuse a wrong material before the slow work starts."""
    used = [group.material for group in scenario.group] + [r.material for r in scenario.joint]
    for name in filter(None, (scenario.material, *scenario.materials, *used)):
        find_material(name, scenario.materials)


def assign_groups(labels: dict[str, Texts], bodies: Bodies, scenario: Scenario) -> Groups:
    """Put each element in the first group that matches it, with a row for each guessed material."""
    groups, of_element = list(scenario.group), np.full(len(labels["name"]), -1)
    for number, group in reversed(list(enumerate(groups))):
        if scenario.search.pattern in FRACTURES:  # its guesses outlast the objects that they name
            of_element[select_present(labels, group.match)] = number
        else:
            of_element[select(labels, group.match, f"Group '{group_name(group)}'")] = number
    guesses = _guesses(labels, bodies, groups, of_element) if scenario.ifc_materials else {}
    derived: dict[tuple[int, Guess], int] = {}
    for element, guess in guesses.items():
        if (key := (int(of_element[element]), guess._replace(reason=""))) not in derived:
            derived[key] = len(groups)
            base = groups[key[0]] if key[0] >= 0 else Group(("*",), DEFAULT_GROUP)
            groups.append(replace(base, material=guess.material))
        of_element[element] = derived[key]
    of_element[of_element < 0] = len(groups)
    groups.append(Group(("*",), DEFAULT_GROUP))
    names = [group_name(group) for group in groups]
    for group in scenario.group:
        if (
            group.name
            and [*names[: len(scenario.group)], DEFAULT_GROUP, GROUND_GROUP].count(group.name) > 1
        ):
            raise InputError(f"The group name '{group.name}' is taken. Rename the group.")
    support = select(labels, scenario.supports, "Supports") | footings(labels)
    for event in scenario.event:
        if isinstance(event, Move):
            support |= select(labels, event.match, "Move")
    materials = [find_material(g.material or scenario.material, scenario.materials) for g in groups]
    for (_, guess), number in derived.items():
        materials[number] = material_of(guess, materials[number])
    mass = bodies.volume * np.array([material.density for material in materials])[of_element]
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
        support,
        guess_rows(labels, guesses, mass),
    )


def guess_of(labels: dict[str, Texts], element: int, thickness: float) -> Guess:
    kind = labels["class"][element]
    if kind == "IfcBuildingElementPart":
        kind = labels["whole"][element].partition("\n")[0] or kind
    return guess_material(
        uncut_name(labels["name"][element]),
        f"{kind} {labels['type'][element]}",
        labels["material"][element],
        labels["grade"][element],
        round(float(thickness), 3 if thickness < 0.03 else 2),
        labels["layers"][element],
        labels["role"][element],
    )


def guess_rows(
    labels: dict[str, Texts], guesses: dict[int, Guess], mass: Floats
) -> list[dict[str, Any]]:
    """For the summary: a row for the elements that are alike, the heaviest first."""
    alike: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for element, guess in guesses.items():
        named = labels["material"][element].replace("\n", " + ")
        alike[labels["class"][element], named, guess.material, guess.reason].append(element)
    rows = [
        dict(zip(("class", "named", "material", "reason"), key, strict=True))
        | {"elements": len(elements), "mass_kg": float(mass[elements].sum()), "bears": True}
        for key, elements in alike.items()
    ]
    return by_mass(rows)


def by_mass(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(rows, key=lambda row: -row["mass_kg"])


def _guesses(
    labels: dict[str, Texts], bodies: Bodies, groups: list[Group], of_element: Ints
) -> dict[int, Guess]:
    """For the IFC elements whose group names no material. All pieces of one are guessed alike."""
    named = np.array([bool(group.material) for group in groups] + [False])[of_element]
    guessed = np.flatnonzero(~named & (labels["id"] != ""))
    member = np.unique(labels["id"][guessed].astype(str), return_inverse=True)[1]
    volume = np.bincount(member, bodies.volume[guessed])
    thickness = (2 * volume / np.bincount(member, bodies.surface[guessed]))[member]
    return {
        element: guess_of(labels, element, depth)
        for element, depth in zip(guessed.tolist(), thickness, strict=True)
    }


def group_name(group: Group) -> str:
    return group.name or "; ".join(group.match)
