"""What happens to a structure. Time starts once it carries its full weight."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np

from .arrays import Floats, length, unit
from .schema import number

RAMP_SECONDS = 0.5  # gravity and tilts never come on faster, or the jolt would break sound joints


@dataclass(frozen=True)
class Remove:
    """The elements vanish, with their joints."""

    match: tuple[str, ...]
    at_s: float = number(0.0, 0)
    kind: Literal["remove"] = "remove"

    @property
    def end_s(self) -> float:
        return self.at_s


@dataclass(frozen=True)
class Tilt:
    """Gravity leans, as on a tilting table. Tilts add up."""

    degrees: float = number(0.0, -180, 180)
    toward_degrees: float = number(0.0, -360, 360)  # from +X toward +Y
    at_s: float = number(0.0, 0)
    over_s: float = number(0.0, 0)
    kind: Literal["tilt"] = "tilt"

    @property
    def end_s(self) -> float:
        return self.at_s + self.over_s


Event: TypeAlias = Remove | Tilt
EVENTS = {event.kind: event for event in get_args(Event)}


def ramp(time: float, end: float, duration: float = RAMP_SECONDS) -> float:
    """From 0 to 1, starting and ending gently."""
    share = min(max(1 + (time - end) / duration, 0.0), 1.0)
    return share * share * (3 - 2 * share)


def gravity_direction(events: Sequence[Event], time: float) -> Floats:
    lean = np.zeros(2)
    for tilt in (event for event in events if isinstance(event, Tilt)):
        toward = np.radians(tilt.toward_degrees)
        share = ramp(time, tilt.end_s, max(tilt.over_s, RAMP_SECONDS))
        lean += np.radians(tilt.degrees) * share * np.array([np.cos(toward), np.sin(toward)])
    return np.r_[unit(lean) * np.sin(length(lean)), -np.cos(length(lean))]
