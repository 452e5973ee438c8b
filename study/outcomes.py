"""What a study keeps of a run: a few figures, and where its debris lies."""

import base64
import zlib
from typing import Any

import numpy as np

from ..model.arrays import Floats, Ints, length
from ..model.structure import Structure
from ..results.colours import round_up
from ..results.measures.courses import follow
from ..results.measures.earthquake import damage, is_shaken
from ..results.measures.pile import footprint
from ..results.measures.sway import Sway
from ..results.measures.zones import reaching
from ..results.run import Run

COLLAPSES = ("local collapse", "global collapse")
DECIDED = ("stands", *COLLAPSES)
_CELLS = 40  # of the debris map, across the model
_FARTHEST = 200  # cells from the model's middle, beyond which debris is not mapped
_MOVING = 0.05  # m/s: a faster element has not come to rest


def outcome_of(run: Run) -> dict[str, Any]:
    keys = ("verdict", "reason", "simulated_s", "fallen_mass_fraction", "max_displacement_m")
    cell, speed = cell_size(run.subject.structure), length(run.velocity(run.last))
    return {key: run.result.summary[key] for key in keys} | {
        "joints_broken": run.result.summary["joints_broken"],
        "slid_m": run.result.summary.get("slid_m"),
        "moving": bool((speed[run.result.counted] > _MOVING).any()),
        "zones": [reaching(run, zone)["mass_kg"] for zone in run.scenario.zone],
        "damage": damage(Sway(run, follow(run)["fallen"])) if is_shaken(run) else None,
        "debris": _packed(footprint(run, cell, _FARTHEST), cell, run.result.origin_m),
    }


def cell_size(structure: Structure) -> float:
    return round_up(float(np.ptp(structure.vertices, axis=0).max()) / _CELLS)


def _packed(cells: Ints, cell: float, origin: Floats) -> dict[str, Any]:
    data = base64.b64encode(
        zlib.compress(np.diff(cells, axis=0, prepend=0).astype("<i2").tobytes())
    )
    return {"cell_m": cell, "origin_m": origin[:2].tolist(), "cells": data.decode()}


def covered_cells(debris: dict[str, Any], cell: float, origin: Floats) -> Ints:
    """A run's footprint on a common grid, since a preset's parameters may change a run's grid."""
    steps = np.frombuffer(zlib.decompress(base64.b64decode(debris["cells"])), "<i2").reshape(-1, 2)
    parts = int(np.ceil(debris["cell_m"] / cell))
    within = (np.indices((parts, parts)).reshape(2, -1).T + 0.5) / parts
    places = (steps.cumsum(axis=0)[:, None] + within).reshape(-1, 2) * debris["cell_m"]
    return np.unique(
        np.floor((places + debris["origin_m"] - origin[:2]) / cell).astype(int), axis=0
    )
