"""Whether it stands."""

from typing import Any

import numpy as np

from ..model.arrays import Bools, Floats, length
from ..model.model import Model

_FALLEN = 0.5  # m, or a tenth of the height if that is less
_DOUBT = 0.02
_STILL, _QUIET = 5e-4, 0.6  # m within so many s


def counted(model: Model, simulated: float) -> Bools:
    """Supports belong to the ground; removed and floating elements tell nothing."""
    return model.standing & ~model.groups.support & (model.schedule.removed_at > simulated)


class Rest:
    """Tells when all events are over and nothing that counts has stirred for a while."""

    def __init__(self, model: Model) -> None:
        self.position = model.bodies.centroid
        self.since = max((event.end_s for event in model.scenario.event), default=0.0)
        self.rows = counted(model, self.since)

    def has_come(self, time: float, position: Floats) -> bool:
        if not length(position - self.position)[self.rows].max(initial=0) < _STILL:
            self.since, self.position = max(self.since, time), position
        return time >= self.since + _QUIET - 1e-6


def judge(model: Model, position: Floats, simulated: float) -> dict[str, Any]:
    """The verdict and its figures, from the centroids' last positions."""
    mass, rows = model.mass, counted(model, simulated)
    moved = length(position - model.bodies.centroid)[rows]
    height = np.ptp(model.structure.vertices[:, 2])
    fallen = ~(moved < min(_FALLEN, height / 10))
    share = float(mass[rows][fallen].sum() / mass[rows].sum()) if rows.any() else 0.0
    verdict = "global collapse" if share > 0.5 else "local collapse" if fallen.any() else "stands"

    doubts = []
    floating = mass[~model.standing].sum() / mass.sum()
    if floating > _DOUBT:
        doubts.append(f"{floating:.0%} of the mass had no path to a support")
    unread, read = len(model.structure.unread), len(np.unique(model.structure.source))
    if unread > _DOUBT * (unread + read):
        doubts.append(f"{unread} of {unread + read} elements could not be read")
    if not np.isfinite(moved).all():
        doubts.append("the solver failed")
    return {
        "verdict": "inconclusive" if doubts else verdict,
        "reason": "; ".join(doubts),
        "max_displacement_m": float(moved[np.isfinite(moved)].max(initial=0)),
        "fallen_mass_fraction": share,
    }
