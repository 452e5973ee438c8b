"""A model's figures, as the command line and the panel show them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..materials.capacity import clauses
from ..model.errors import listing
from ..model.fracture import FRACTURES
from ..model.joints import GROUND
from ..model.model import Model
from ..model.selectors import select_present
from .guesses import guess_warnings, guessed
from .thrust import survey_figures, survey_warnings

_CAPACITIES = (
    "compression_kn",
    "tension_kn",
    "shear_kn",
    "weak_bending_knm",
    "strong_bending_knm",
    "torsion_knm",
)
# Beyond these, another unit was probably meant.
_SMALLEST, _LARGEST = 0.02, 1000.0  # m across a model
_THICKEST = 8.0  # m: the median thickness of its elements
_LIGHTEST, _STIFFEST = 20.0, 5e12  # kg/m³, Pa


def describe(model: Model) -> dict[str, Any]:
    contacts, count = model.contacts, len(model.structure)
    inner = contacts.pairs[:, 1] != GROUND
    return {
        **guessed(model),
        "elements": count,
        "contacts": len(np.unique(contacts.pairs[inner] @ [count, 1])),
        "contact_area_m2": float(contacts.area[inner].sum()),
        "joints": len(model.joints),
        "clusters": int((np.bincount(model.joints.cluster) > 1).sum()),
        "volume_m3": float(model.bodies.volume.sum()),
        "mass_kg": float(model.mass.sum()),
        "unsupported_elements": int((~model.standing).sum()),
        "unread_elements": list(model.structure.unread),
        "load_kg": float(model.load.sum()),
        "combination": model.loading.combination,
        "load_cases": model.loading.cases,
        "groups": _groups(model),
        **survey_figures(model),
        "warnings": _warnings(model),
    }


def _groups(model: Model) -> list[dict[str, Any]]:
    """A group's typical joint has the median area of those within it, or else of those at it."""
    groups, joints, entries = model.groups, model.joints, []
    sides = np.where(joints.pairs == GROUND, -1, groups.of_element[joints.pairs])
    for number in np.unique(groups.of_element):
        material, in_group = groups.materials[number], sides == number
        entry = {"name": groups.names[number], "material": material.name, "by": clauses(material)}
        rows = np.flatnonzero(
            in_group.all(axis=1) if in_group.all(axis=1).any() else in_group.any(axis=1)
        )
        typical = {}
        if len(rows):
            row = rows[np.argsort(joints.contacts.area[rows])[len(rows) // 2]]
            typical = {"area_m2": float(joints.contacts.area[row])}
            typical |= dict(zip(_CAPACITIES, (joints.capacity[row] / 1e3).tolist(), strict=True))
        entries.append(
            {
                **entry,
                "elements": int((groups.of_element == number).sum()),
                "typical_joint": typical,
            }
        )
    return entries


def _warnings(model: Model) -> list[str]:
    structure = model.structure
    warnings = [*guess_warnings(model), *structure.warnings]
    warnings += [f"Left out: {entry}." for entry in structure.unread]
    warnings += model.schedule.notes + model.loading.notes
    warnings += [*_doubtful_units(model), *survey_warnings(model)]
    if len(floating := structure.names[~model.standing]):
        warnings.append(
            f"No path leads to a support from {listing(floating.tolist())}, which will fall. Mark "
            "supports, raise the search distance, or check which axis is up."
        )
    if model.scenario.search.pattern in FRACTURES:
        warnings += _shot_warnings(model)
    elif len(structure) == 1 and not model.scenario.search.element_size_m:
        warnings.append("One unbroken element cannot crack. Click Prepare, or give --element-size.")
    return warnings


def _shot_warnings(model: Model) -> Iterator[str]:
    labels, named = model.structure.labels, [one for g in model.scenario.group for one in g.match]
    if idle := [one for one in named if not select_present(labels, [one]).any()]:
        yield f"No piece matches {listing(idle)}. Correct that group, or remove it."
    if len(model.structure) == 1:
        yield "It stays in one piece, as metal does. To break it, give its group a pattern."


def _doubtful_units(model: Model) -> Iterator[str]:
    size, how = (
        np.ptp(model.structure.vertices, axis=0).max(),
        "--scale; in Blender, the scene's Unit Scale",
    )
    if size > _LARGEST or np.median(2 * model.bodies.half.min(axis=1)) > _THICKEST:
        yield (
            f"The model is {size:,.0f} m across. If its unit is the millimetre, give the scale "
            f"0.001, or 0.01 for the centimetre ({how})."
        )
    elif size < _SMALLEST:
        yield f"The model is only {1000 * size:.2g} mm across. Check its scale ({how})."
    for name, material in {material.name: material for material in model.groups.materials}.items():
        if (density := material.density) < _LIGHTEST:
            yield f"'{name}' weighs only {density:g} kg/m³. Check that this is not in t/m³."
        if material.young > _STIFFEST:
            yield f"'{name}' is stiffer than diamond. Give young_gpa in GPa, and strengths in MPa."
