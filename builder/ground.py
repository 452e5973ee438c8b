"""The soil: a floor under the structure and, around a basement, four banks."""

import numpy as np

from ..materials.words import says
from ..model.arrays import Bools, Floats, Texts
from ..model.errors import InputError
from ..model.fracture import FRACTURES
from ..model.search import Search
from ..model.structure import OFF_GROUND, Structure

_REACH = 10  # times the structure's size
_BASEMENT = 1.5  # m: an IFC model that reaches deeper below its zero has a basement
_BENEATH = 0.05  # m under a terrain that carries the structure, so that no piece is joined to both
IN_GROUND = "in the ground"  # the label "ground" of what is sunk into a terrain
FOOTINGS = ("IfcFooting", "IfcPile", "IfcDeepFoundation", "IfcCaissonFoundation")


def footings(labels: dict[str, Texts]) -> Bools:
    """The elements that rest on the ground, as `resting.py` labelled them. They are supports."""
    is_footing = (labels["ground"] != "") & (labels["ground"] != OFF_GROUND)
    # The stored build of an earlier release has no such label.
    for k in np.flatnonzero((labels["ground"] == "") & (labels["id"] != "")).tolist():
        is_level = labels["class"][k] in ("IfcSlab", "IfcBuildingElementProxy")
        is_footing[k] = labels["class"][k] in FOOTINGS or (
            is_level and is_named_foundation(labels, k)
        )
    return is_footing


def is_named_foundation(labels: dict[str, Texts], element: int) -> bool:
    return any(says(labels[key][element], "foundation") for key in ("name", "type", "material"))


def floor_level(bottom: Floats, is_pile: Bools, weights: Structure | None) -> float:
    """The lowest point of the elements with these undersides. Piles reach below it.

    What stands on nothing but partitions is not lowered onto the ground without them.
    """
    lowest = float(bottom[~is_pile | is_pile.all()].min())
    if weights and (deepest := float(weights.vertices[:, 2].min())) < lowest - _BASEMENT:
        return deepest
    return lowest


def soil(structure: Structure, search: Search, weights: Structure | None = None) -> Floats:
    """(B, 2, 3): the lowest and highest corner of each box of soil. The floor comes first."""
    if not search.ground:
        return np.empty((0, 2, 3))
    low, high = structure.bounds()
    lowest = floor_level(low[:, 2], structure.labels["ground"] == "a pile", weights)
    if search.ground_level_m is not None:
        level = search.ground_level_m - structure.origin[2]
    else:
        zero = -structure.origin[2]
        surveyed = (structure.labels["id"] != "").any() and lowest + _BASEMENT < zero < high[
            :, 2
        ].max()
        level = zero if surveyed else lowest
    if level >= high[:, 2].max():
        raise InputError(
            f"The ground level of {search.ground_level_m:g} m buries the whole model, whose top is "
            f"at {high[:, 2].max() + structure.origin[2]:g} m. Lower it."
        )
    is_shot_on_terrain = search.pattern in FRACTURES and len(structure.terrain) > 0
    is_on_terrain = is_shot_on_terrain or (structure.labels["ground"] == IN_GROUND).any()
    if search.ground_level_m is None and is_on_terrain:
        level = lowest = min(lowest, structure.terrain[:, :, 2].min(initial=np.inf)) - _BENEATH
    size = max(np.ptp(structure.vertices, axis=0).max(), 2.0)
    far, floor = _REACH * size, min(level, lowest)
    boxes = [((-far, -far, floor - size / 5), (far, far, floor))]
    if level > lowest + 1e-4:
        buried = low[:, 2] < level - 1e-4
        (x0, y0, _), (x1, y1, _) = low[buried].min(axis=0), high[buried].max(axis=0)
        sides = ((-far, -far, x0, far), (x1, -far, far, far), (x0, -far, x1, y0), (x0, y1, x1, far))
        boxes += [((a, b, floor), (c, d, level)) for a, b, c, d in sides]
    return np.array(boxes)
