"""What becomes of each joint as a simulation goes on: it holds, yields, or lets go.

A ductile joint that fails in tension or bending yields. Its tension limit is replaced by a motor
that resists opening with the yield force, and seats at its corners let it hinge about its pressed
edge as a cracked section does. It ruptures at its limit of rotation or elongation, or in shear.
"""

from dataclasses import dataclass

import numpy as np

from ...model.arrays import Bools, Floats, Ints
from ...model.events import Event, Weaken
from ...model.joints import BENDING_U, COMPRESSION, DRY, TENSION, TORSION
from ...model.limits import CRUMBLING_TURN
from ...model.model import Schedule
from .breaks import Gauges, measure_strains

_WEAKEST = 1e-6  # a strength that can still be scaled back


@dataclass(frozen=True)
class Changes:
    """What Bullet has to be told before the next frame. Each array has a row for each joint."""

    released: Bools  # by an event, or dry and unseated
    broken: Bools
    yielded: Bools  # just now
    weakened: Bools
    closing: Floats  # m/s for the motors; NaN where nothing changes


class JointStates:
    def __init__(self, gauges: Gauges, schedule: Schedule, events: tuple[Event, ...]) -> None:
        self.gauges, self.schedule, self.events = gauges, schedule, events
        count = len(gauges.pairs)
        self.holding = np.ones(count, bool)
        self.yielded = np.zeros(count, bool)
        self.crumbled = np.zeros(len(schedule.removed_at) + 1, bool)  # the last is the ground
        self.broken_at, self.broken_in = np.full(count, np.nan), np.full(count, -1)
        self.strength = np.ones(count)  # the share that weakening has left
        self.yield_force = gauges.yield_force[:, 0].copy()
        self._set_opening = np.zeros(count)

    def advance(
        self, time: float, ahead: float, poses: tuple[Floats, Floats], gone: Bools, softness: float
    ) -> Changes:
        """Judge the frame at `time`; the next lies `ahead` of it. `gone` marks missing elements."""
        gauges = self.gauges
        gone = gone | np.append(self.schedule.removed_at <= time + 1e-6, False)
        released = self.holding & (
            gone[gauges.pairs].any(axis=1) | (self.schedule.cut_at <= time + 1e-6)
        )
        rows = np.flatnonzero(self.holding & ~released)
        excess, opening, angles, unseated = measure_strains(gauges, rows, *poses, softness)
        dry, ductile = gauges.kind[rows] == DRY, gauges.rupture[rows, 0] > 0
        released[rows[dry & unseated]] = True

        yielded = np.zeros_like(released)
        giving = ductile & (excess[:, [TENSION, *range(BENDING_U, TORSION + 1)]] > 1).any(axis=1)
        yielded[rows[giving & ~self.yielded[rows]]] = True
        self.yielded |= yielded
        forces = np.where(excess[:, BENDING_U:TORSION] > 1, gauges.yield_force[rows, 1:], np.inf)
        self.yield_force[rows] = np.minimum(self.yield_force[rows], forces.min(axis=1))
        # A ductile joint is judged by its limits of rupture in all modes but compression and shear.
        limits = gauges.rupture[rows[ductile]]
        excess[ductile, TENSION] = opening[ductile] / limits[:, 1]
        excess[ductile, BENDING_U:] = angles[ductile] / limits[:, :1]

        broken, failing = np.zeros_like(released), ~dry & (excess.max(axis=1) > 1)
        broken[rows[failing]] = True
        self.broken_at[broken], self.broken_in[broken] = time, excess[failing].argmax(axis=1)
        crushed = self.schedule.crumbles[broken & (self.broken_in == COMPRESSION)]
        crushed = crushed[crushed >= 0]
        upright = poses[1][crushed].trace(axis1=1, axis2=2) > 1 + 2 * np.cos(CRUMBLING_TURN)
        self.crumbled[crushed[upright]] = True
        released |= self.holding & ~broken & self.crumbled[gauges.pairs].any(axis=1)
        self.holding &= ~(released | broken)
        return Changes(
            released,
            broken,
            yielded & self.holding,
            self._weaken(time + ahead),
            self._servo(rows, opening, ahead),
        )

    def _servo(self, rows: Ints, opening: Floats, ahead: float) -> Floats:
        """A motor holds a speed, not a position, and would creep. So it is steered back."""
        own = self.yielded[rows] & self.holding[rows]
        rows, opening = rows[own], opening[own]
        self._set_opening[rows] = np.maximum(
            self._set_opening[rows], opening - 2 * self.gauges.room[rows]
        )
        closing = np.full(len(self.holding), np.nan)
        closing[rows] = 0.7 * np.maximum(opening - self._set_opening[rows], 0) / ahead
        return closing

    def _weaken(self, time: float) -> Bools:
        strength = np.ones(len(self.holding))
        for event, affected in zip(self.events, self.schedule.joints, strict=True):
            if isinstance(event, Weaken) and time > event.at_s + 1e-6:
                done = min((time - event.at_s) / max(event.over_s, 1e-9), 1)
                strength[affected] *= 1 - done * (1 - event.remaining)
        strength = np.maximum(strength, _WEAKEST)
        changed, self.strength = (strength != self.strength) & self.holding, strength
        return changed
