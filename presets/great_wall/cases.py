"""The paper's two sections, and its modes of failure. Each only changes defaults."""

from dataclasses import field, fields, make_dataclass
from typing import Any

from .wall import Wall

WASHED = 0.01  # of the fill's cohesion. The paper does not say how far it lowered it.
_RAIN = {"fill": "soil", "cohesion": WASHED}


def _with(base: type[Wall], **defaults: Any) -> type[Wall]:
    changed = [
        (spec.name, spec.type, field(default=defaults[spec.name], metadata=spec.metadata))
        for spec in fields(base)
        if spec.name in defaults
    ]
    return make_dataclass(base.__name__, changed, bases=(base,), frozen=True)


Flat = Wall
Sloped = _with(
    Wall, length_m=6.0, width_m=5.0, base_m=2.2, parapet_m=0.8, battlement_m=0.9, slope_degrees=20.0
)
FacingLost = _with(Flat, lost_facing_m=3.2, **_RAIN)
FacingLostLeft = _with(FacingLost, left_end=False)
FacingLostRight = _with(FacingLost, right_end=False)
Steps = _with(Sloped, cohesion=WASHED, left_end=False)
Leaning = _with(Flat, battlement_lean_degrees=15.0, parapet_lean_degrees=15.0, mortar=0.0)
Bulging = _with(Flat, bulge_m=0.383, facing_mortar=0.0, wythes_parted=True, **_RAIN)
Settling = _with(Flat, settlement_m=0.2, cracked_feet=True)
