"""The three qualities of contact dynamics, and the solver's settings that follow from them."""

from dataclasses import dataclass, replace

from .model import Model
from .scenario import Nscd
from .schema import Unstated

# A model with fewer joints runs quickly as it is, so it is spared the short cuts that save time.
_LARGE_MODEL = 1000


@dataclass(frozen=True)
class Quality:
    """The defaults take no short cut."""

    step_s: float
    tolerance: float
    sweep_factor: float  # on the most sweeps that the engine chooses for a model
    # A dry joint's least viscosity over its stiffness. It is what the integrator gives it at
    # `normal`, so that shorter steps solve the same equations.
    seat_viscosity_s: float = 0.0
    fibre_trust: float = 0.0  # the share by which a section's forces may change along their tangent
    # Under this share of its crushing load, a dry joint that is buried or spills keeps to its four
    # corners. They make it too strong in bending by up to the same share.
    corner_thrust: float = 0.0
    freezes: bool = False  # the still part of a heap
    # Once over half of the mass has fallen, the verdict is settled. These apply from then on, and
    # before that while loose blocks or soil spill.
    collapse_step_s: float = 0.0
    collapse_tolerance: float = 0.0  # while the mass moves quickly
    collapse_fibre_trust: float = 0.0


_SMALL = {
    "draft": Quality(step_s=4e-3, tolerance=1e-3, sweep_factor=0.5),
    "normal": Quality(step_s=Nscd.step_s, tolerance=Nscd.tolerance, sweep_factor=1),
    "exact": Quality(step_s=5e-4, tolerance=2e-5, sweep_factor=10),
}
_LARGE = {
    "draft": replace(
        _SMALL["draft"],
        step_s=4e-3,  # at 8 ms, the jolt of a sudden loss may be too weak to bring a building down
        fibre_trust=1.0,
        corner_thrust=0.2,
        collapse_step_s=0.0105,
        collapse_tolerance=4e-3,
        collapse_fibre_trust=5.0,
        freezes=True,
    ),
    "normal": replace(
        _SMALL["normal"],
        step_s=2e-3,
        fibre_trust=0.3,
        corner_thrust=0.2,
        collapse_step_s=8e-3,
        collapse_tolerance=2e-3,
        collapse_fibre_trust=2.0,
        freezes=True,
    ),
    "exact": replace(_SMALL["exact"], step_s=1e-3),
}


def quality_of(model: Model) -> Quality:
    """The scenario's quality for a model of this size, overruled by the keys that it states."""
    is_large = len(model.joints) >= _LARGE_MODEL and not model.meshed
    qualities = _LARGE if is_large else _SMALL
    quality, stated = qualities[model.scenario.quality], model.scenario.nscd
    if is_large or model.scenario.quality == "exact":
        quality = replace(quality, seat_viscosity_s=qualities["normal"].step_s)
    if not isinstance(stated.step_s, Unstated):
        quality = replace(quality, step_s=stated.step_s, collapse_step_s=0.0)
    if not isinstance(stated.tolerance, Unstated):
        quality = replace(quality, tolerance=stated.tolerance, collapse_tolerance=0.0)
    return quality
