"""The length and the tolerance of the steps, as a collapse goes on.

Both stay as they start, except in two stages of a collapse:

- The verdict is settled once over half of the mass has fallen. What is left to find is the shape of
  the heap, which longer steps hardly change as long as `shocks.py` breaks what they would spare.
- A structure of loose blocks or soil spills while a good part of it is on its way down, and only
  its weight drives it. That part falls whatever the step. Whether the rest stands is still open, so
  the short steps return once the spill is over.
"""

import math

import numpy as np

from ...model.joints import DRY
from ...model.model import Model
from .world import World

# m that an element has dropped. Any verdict counts that as fallen, and no sway takes it back.
_FALLEN = 0.5
# m/s, as the root mean square over the mass. Below it the tolerance tightens in proportion, down to
# this share, because what the sweeps leave unsolved would keep a calm heap rattling.
_QUICK, _TIGHTEST = 2.0, 0.1
# Below this share of its top speed, the heap only settles. Its steps may then be so many s long.
_CALM, _CALM_STEP = 0.25, 0.02
# A piece is on its way down once it has dropped by so many m, and sinks at so many m/s. A block
# that rocks or sways does not do both.
_DROPPED, _SINKING = 0.02, 0.3
# The shares of the mass on its way down at which a spill begins and ends.
_SPILL_BEGINS, _SPILL_ENDS = 0.1, 0.02


def steps_in(seconds: float, longest: float) -> int:
    return math.ceil(seconds / longest - 1e-6)


class Pace:
    def __init__(self, model: Model, world: World, frame_seconds: float) -> None:
        self.model, self.world, self.frame_seconds = model, world, frame_seconds
        self.steps_per_frame = steps_in(frame_seconds, world.quality.step_s)
        self.mass = model.mass * (model.standing & ~model.groups.support)
        self.is_settled, self.is_spilling, self.top_speed = False, False, 0.0
        self.may_spill = not model.surroundings.acts and bool(world.quality.collapse_step_s)
        self.events_end = model.events_end

    @property
    def is_hurried(self) -> bool:
        """Whether the steps are longer than at the start."""
        return self.is_spilling or (self.is_settled and bool(self.world.quality.collapse_step_s))

    def before_frame(self) -> None:
        world, quality = self.world, self.world.quality
        if not (self.is_settled or self._follow_stage()) or not world.is_awake:
            return
        speed = np.sqrt(2 * world.kinetic_energy().sum() / self.mass.sum())
        self.top_speed = max(self.top_speed, speed)
        if quality.collapse_tolerance:
            world.tolerance = quality.collapse_tolerance * min(max(speed / _QUICK, _TIGHTEST), 1.0)
        if quality.collapse_step_s:
            is_calm = self.is_settled and speed < _CALM * self.top_speed
            self._set_step(_CALM_STEP if is_calm else quality.collapse_step_s)

    def _follow_stage(self) -> bool:
        """Begin or end the short cuts while the verdict is open, and say whether they apply."""
        world, quality, was_spilling = self.world, self.world.quality, self.is_spilling
        self.is_settled = world.is_awake and self._has_half_fallen()
        self.is_spilling = not self.is_settled and self._spills()
        applies = self.is_settled or self.is_spilling
        if applies and not was_spilling:
            world.fibres.set_trust(quality.collapse_fibre_trust)
            if quality.collapse_step_s:
                world.shocks.watch()
            if self.is_spilling:
                world.fibres.keep_to_corners(everywhere=True)
        elif was_spilling and not applies:
            world.fibres.set_trust(quality.fibre_trust)
            world.shocks.stop()
            world.fibres.keep_to_corners(everywhere=False)
            world.tolerance = quality.tolerance
            self._set_step(quality.step_s)
        return applies

    def _set_step(self, longest: float) -> None:
        if (steps := steps_in(self.frame_seconds, longest)) != self.steps_per_frame:
            self.steps_per_frame = steps
            self.world.set_step(self.frame_seconds / steps)

    def _spills(self) -> bool:
        world, count = self.world, len(self.mass)
        if not self.may_spill or world.context["time"] < self.events_end:
            return False
        drop = self.model.bodies.centroid[:, 2] - world.bodies["position"][:count, 2]
        falling = self.mass @ ((drop > _DROPPED) & (world.velocity[:count, 2] < -_SINKING))
        if not falling > (_SPILL_ENDS if self.is_spilling else _SPILL_BEGINS) * self.mass.sum():
            return False
        # A frame that is mostly whole may yet catch its falling part, which needs short steps.
        joints = self.model.joints
        is_loose = (joints.kind == DRY) | joints.in_soil | np.isfinite(world.bonds["broken_at"])
        return bool(is_loose.mean() > 0.5)

    def _has_half_fallen(self) -> bool:
        model, world = self.model, self.world
        mass = self.mass * (model.schedule.removed_at > world.context["time"])
        drop = model.bodies.centroid[:, 2] - world.bodies["position"][: len(mass), 2]
        return bool(mass @ (drop > _FALLEN) > mass.sum() / 2)
