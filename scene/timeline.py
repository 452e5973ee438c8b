"""A scene's frames in seconds.

Time counts from the first frame. Bullet needs half a second for gravity to come on, which it gets
in a pre-roll. Older files have none. There its clock is set back if an event would come sooner,
and in the oldest it always is, by all of that half second.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..model.arrays import Floats
from ..model.events import RAMP_SECONDS
from ..model.limits import MOST_FRAMES
from .animation import fcurves

SPEED = "rigidbody_world.time_scale"  # its path from the scene
_LONGEST_PRE_ROLL = 2000  # frames. A world that starts all but frozen would never get through it


@dataclass(frozen=True)
class Timeline:
    start: int  # the first frame, which with a pre-roll lies before the scene's
    times: Floats  # (s) of each frame from `start`
    frame_seconds: float  # the longest that a frame lasts
    settled: float = 0.0  # s, when gravity has come fully on
    lead: int = 0  # frames of pre-roll

    @property
    def first(self) -> int:
        """The scene's first frame."""
        return self.start + self.lead

    def step_at(self, seconds: float) -> int:
        """How many frames lie before a time."""
        return int(np.searchsorted(self.times, seconds - 1e-6))

    def frame_at(self, seconds: float) -> int:
        return self.start + self.step_at(seconds)


def frame_period(scene: Any) -> float:
    return float(scene.render.fps_base / scene.render.fps)


def counts_from_start(scene: Any) -> bool:
    return _is_on(scene.tumbledown, "same_frames")


def note_clock(scene: Any) -> None:
    """Before a build, which makes the scene look like an older one unless it says how it counts."""
    settings = scene.tumbledown
    for name in ("same_frames", "pre_roll"):
        if not settings.is_property_set(name):
            setattr(settings, name, not settings.built)


def _is_on(settings: Any, name: str) -> bool:
    """A build sets the property, so one without it was made before the property existed."""
    return bool(getattr(settings, name) if settings.is_property_set(name) else not settings.built)


def frame_of(scene: Any, seconds: float) -> int:
    """The last frame before something that starts at this time shows."""
    if scene.tumbledown.engine != "bullet":
        return int(scene.frame_start + np.ceil((seconds - 1e-6) / frame_period(scene)))
    return read_timeline(scene, wait=False).frame_at(seconds)


def seconds_of(scene: Any, frame: int) -> float:
    """Rounded down, so that it still falls on that frame once it is stored in 32 bits."""
    step = int(np.clip(frame - scene.frame_start, 0, MOST_FRAMES))
    seconds = step * frame_period(scene)
    if scene.tumbledown.engine == "bullet":
        seconds = read_timeline(scene, wait=False).times[step]
    return max(float(np.floor(seconds * 1e4 + 1e-6)) / 1e4, 0.0)


def frames_late(scene: Any) -> int:
    """By how many frames Bullet's events come after those of contact dynamics."""
    return read_timeline(scene).frame_at(0) - scene.frame_start if scene.tumbledown.event else 0


def read_timeline(scene: Any, *, wait: bool = True) -> Timeline:
    """Bullet's. Without `wait`, it has no pre-roll, and early events do not set it back."""
    world, start = scene.rigidbody_world, scene.frame_start
    speeds = np.full(MOST_FRAMES, world.time_scale if world else 1.0)
    at_first = speeds[0]
    for curve in fcurves(scene):
        if curve.data_path == SPEED:
            last = int(np.clip(curve.range()[1] - start, 1, MOST_FRAMES))
            speeds[:last] = [curve.evaluate(start + 1 + k) for k in range(last)]
            speeds[last:], at_first = speeds[last - 1], curve.evaluate(start)
    spans = frame_period(scene) * np.maximum(speeds, 1e-6)
    times = np.r_[0, np.cumsum(spans)]
    if wait and counts_from_start(scene) and _is_on(scene.tumbledown, "pre_roll"):
        span = frame_period(scene) * max(at_first, 1e-6)
        if (lead := max(math.ceil((RAMP_SECONDS - 1e-6) / span), 2)) <= _LONGEST_PRE_ROLL:
            times = np.r_[span * np.arange(-lead, 0), times]
            return Timeline(start - lead, times, float(max(spans.max(), span)), 0.0, lead)
    settled = min(int(np.searchsorted(times, RAMP_SECONDS - 1e-6)), MOST_FRAMES)
    zero = settled
    if counts_from_start(scene):
        first = min((event.at_s for event in scene.tumbledown.event), default=0.0)
        zero = max(settled - int(np.searchsorted(times, first - 1e-6)), 0) * wait
    times -= times[zero]
    return Timeline(start, times, float(spans.max()), float(times[settled]))
