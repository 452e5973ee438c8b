"""What came of a run, whichever engine made it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..formats.result import FORMAT, Record
from ..model.arrays import Floats, Ints, length, texts
from ..model.joints import COMPRESSION, MODES
from ..model.model import Model
from ..results.verdict import counted, judge

_AT_REST = 0.05  # m/s


@dataclass(frozen=True)
class Outcome:
    times: Floats
    before: Floats  # the positions in the last frame but one
    position: Floats
    broken_at: Floats
    broken_in: Ints  # the mode, or -1
    yielded: int


def conclude(model: Model, built: dict[str, Any], end: Outcome) -> tuple[dict[str, Any], Record]:
    """The run's summary, which takes in that of its build, and its record."""
    simulated = round(float(end.times[-1]), 6)
    rows, warnings = counted(model, simulated), list(built["warnings"])
    summary: dict[str, Any] = {
        "format": FORMAT,
        "engine": model.scenario.engine,
        "simulated_s": simulated,
        **judge(model, end.position, simulated),
        "joints_broken": int(np.isfinite(end.broken_at).sum()),
        "joints_yielded": end.yielded,
        **built,
        "warnings": warnings,
    }
    speed = length(end.position - end.before)[rows].max(initial=0) / (np.ptp(end.times[-2:]) or 1)
    if speed > _AT_REST and summary["verdict"] != "global collapse":
        warnings.append(
            f"Elements still move at up to {speed:.2f} m/s when the run ends, so the verdict may "
            "change. Simulate longer (--seconds)."
        )
    crushed = int((end.broken_in == COMPRESSION).sum())
    if crushed and summary["verdict"] == "stands":
        warnings.append(
            f"{crushed:,} joints were crushed, but rigid elements bear on regardless. Do not take "
            "this verdict as safe; with crumble = true, crushed columns give way."
        )
    if late := [event for event in model.scenario.event if event.end_s > simulated]:
        warnings.append(f"The run ends before the event at {late[0].end_s:g} s is over.")
    return summary, Record(
        names=model.structure.names,
        global_ids=model.structure.labels["id"],
        mass_kg=model.mass,
        counted=rows,
        origin_m=model.structure.origin,
        times_s=end.times,
        joint_pairs=model.joints.pairs,
        joint_points_m=model.joints.anchor.astype(np.float32),
        joint_axes=model.joints.contacts.axes.astype(np.float32),
        broken_at_s=end.broken_at,
        broken_in=texts([*(mode.split("-")[0] for mode in MODES), ""])[end.broken_in],
    )
