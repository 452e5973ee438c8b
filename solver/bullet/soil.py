"""Bullet cannot tell when a soil gives way, so a run in which one does has no verdict.

It loads the weak joints by mass, and breaks them under their own weight. It also has no worn
colliders, so the pieces that should slip catch on each other's corners.
"""

import numpy as np

from ...model.arrays import Bools, Floats
from ...model.engine import Doubt
from ...model.model import Model

_MANY = 10  # joints. Fewer hold a few clods, which Bullet treats as well as any other block
_REMEDY = "Choose the engine nscd, or make the Great Wall with fill=blocks"


def _in_soil(model: Model) -> Bools:
    """With a single threshold too, under which `Joints.in_soil` is empty."""
    return np.append(model.groups.is_soil, False)[model.joints.pairs].any(axis=1)


def soil_warnings(model: Model) -> list[str]:
    warning = (
        "Bullet cannot carry a soil, which may fall by itself, or lock where it should slip. If "
        f"the soil gives way, the run has no verdict. {_REMEDY}."
    )
    return [warning] if _in_soil(model).sum() >= _MANY else []


def soil_doubt(model: Model, broken_at: Floats) -> Doubt | None:
    if (count := int(np.isfinite(broken_at[_in_soil(model)]).sum())) < _MANY:
        return None
    return Doubt(
        f"{count:,} joints in soil broke, and Bullet cannot tell when a soil gives way. {_REMEDY}",
        voids=True,
    )
