"""From meshes to a model with joints. None of this needs Blender."""

import numpy as np

from ..builder.contacts import find_contacts
from ..builder.groups import assign_groups
from ..builder.joints import make_joints, supported
from ..builder.overlaps import resolve_overlaps
from ..builder.prepare import make_solid
from ..builder.sections import at_vertex_pairs
from ..geometry.faces import measure
from ..model.errors import InputError
from ..model.events import Remove
from ..model.model import Model, Survey
from ..model.progress import Work
from ..model.scenario import Scenario, Search
from ..model.selectors import select
from ..model.structure import Structure


def survey(structure: Structure, search: Search) -> Work[Survey]:
    """Make solids, and find where they touch: all that depends on geometry alone."""
    # What an IFC file calls one element stays one, however many solids it has.
    split = search.split_loose & (structure.labels["id"] == "")
    structure = yield from make_solid(structure, split, close_holes=search.prepare)
    yield "Measuring", 0.0
    bodies, faces = measure(structure)
    if search.prepare:
        resolved = yield from resolve_overlaps(structure, bodies, search.distance_m)
        if resolved is not structure:
            structure, (bodies, faces) = resolved, measure(resolved)
    ground = _ground(structure, search)
    contacts = yield from find_contacts(structure, bodies, faces, search.distance_m, ground)
    if search.vertex_pairs:
        contacts = at_vertex_pairs(
            structure, bodies, contacts, search.distance_m, search.vertex_pairs
        )
    return Survey(structure, bodies, contacts, ground)


def join(found: Survey, scenario: Scenario) -> Model:
    """Give the elements their materials, and the contacts their strengths."""
    labels = found.structure.labels
    groups = assign_groups(labels, scenario)
    joints = make_joints(found.bodies, found.contacts, groups, scenario)
    removed_at = np.full(len(found.structure), np.inf)
    for event in scenario.event:
        if isinstance(event, Remove):
            rows = select(labels, event.match, "Remove")
            removed_at[rows] = np.minimum(removed_at[rows], event.at_s)
    return Model(
        **vars(found),
        scenario=scenario,
        groups=groups,
        joints=joints,
        standing=supported(joints.pairs, groups.support),
        removed_at=removed_at,
    )


def _ground(structure: Structure, search: Search) -> float | None:
    lowest = float(structure.vertices[:, 2].min())
    if not search.ground or search.ground_level_m is None:
        return lowest if search.ground else None
    level = search.ground_level_m - float(structure.origin[2])
    if level > lowest + 1e-4:
        raise InputError(
            f"The ground level of {search.ground_level_m:g} m lies above the lowest point, at "
            f"{lowest + structure.origin[2]:g} m. Lower it, or mark buried elements as supports."
        )
    return level
