"""What happens to a structure. Time starts once it carries its full weight."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np

from .arrays import Floats, length, unit
from .limits import LONGEST_RECORD
from .schema import number

RAMP_SECONDS = 0.5  # gravity and tilts never come on faster, or the jolt would break sound joints


Order: TypeAlias = Literal["up", "down", "+x", "-x", "+y", "-y"]
Vector: TypeAlias = tuple[float, float, float]


@dataclass(frozen=True)
class _Timed:
    at_s: float = number(0.0, 0)
    over_s: float = number(0.0, 0)

    @property
    def end_s(self) -> float:
        return self.at_s + self.over_s


@dataclass(frozen=True)
class _OnElements(_Timed):
    match: tuple[str, ...] = ()


@dataclass(frozen=True)
class Remove(_OnElements):
    """The elements vanish with their joints, at once or one after another."""

    order: Order = "up"
    kind: Literal["remove"] = "remove"


@dataclass(frozen=True)
class Cut(_OnElements):
    """The elements' joints are cut, at once or one after another. The elements stay."""

    order: Order = "up"
    kind: Literal["cut"] = "cut"


@dataclass(frozen=True)
class Weaken(_OnElements):
    """The elements' joints, or those inside the mesh named by `inside`, lose strength."""

    inside: str = ""
    remaining: float = number(0.5, 0, 1)
    kind: Literal["weaken"] = "weaken"


@dataclass(frozen=True)
class Move(_OnElements):
    """The elements become supports, and settle or shift."""

    by_m: Vector = (0, 0, -0.1)
    kind: Literal["move"] = "move"


@dataclass(frozen=True)
class Push(_OnElements):
    """A force, shared equally by the elements, acts on their centres."""

    force_kn: Vector = (100, 0, 0)
    kind: Literal["push"] = "push"


@dataclass(frozen=True)
class Strike(_OnElements):
    """A ball hits the elements, aimed at their middle. Without a radius it is solid steel."""

    mass_kg: float = number(2000.0, 1e-3)
    velocity_m_s: Vector = (10, 0, 0)
    radius_m: float = number(0.0, 0)
    kind: Literal["strike"] = "strike"


@dataclass(frozen=True)
class Tilt(_Timed):
    """Gravity leans, as on a tilting table. Tilts add up."""

    degrees: float = number(0.0, -180, 180)
    toward_degrees: float = number(0.0, -360, 360)  # from +X toward +Y
    kind: Literal["tilt"] = "tilt"


@dataclass(frozen=True)
class Shake(_Timed):
    """The ground follows a record: from `from_s` of it, for `over_s` or to its end."""

    record: tuple[str, ...] = ()  # files
    components: tuple[str, ...] = ()  # by name or number; without any, all
    units: str = ""  # this and the step: for files that do not say
    dt_s: float = number(0.0, 0, 10)
    factor: float = number(1.0, -1000, 1000)
    peak_g: float = number(0.0, 0, 100)  # of the larger horizontal component; 0: as recorded
    rotate_degrees: float = number(0.0, -360, 360)
    from_s: float = number(0.0, 0)
    strong_part: bool = False
    baseline: Literal["auto", "always", "never"] = "auto"
    kind: Literal["shake"] = "shake"


@dataclass(frozen=True)
class _Made(_Timed):
    over_s: float = number(0.0, 0, LONGEST_RECORD)
    acceleration_m_s2: Vector = (3, 0, 0)  # the peak along each axis


@dataclass(frozen=True)
class Sine(_Made):
    """The ground's velocity is a sine."""

    hertz: float = number(2.0, 0.01, 50)
    kind: Literal["sine"] = "sine"


@dataclass(frozen=True)
class Pulse(_Made):
    """One pulse of the ground's acceleration."""

    shape: Literal["half-sine", "sine", "rectangle"] = "half-sine"
    kind: Literal["pulse"] = "pulse"


@dataclass(frozen=True)
class Quake(_Made):
    """A synthetic earthquake."""

    hertz: float = number(2.0, 0.01, 50)  # that the soil rings at
    seed: int = number(0, 0)
    kind: Literal["quake"] = "quake"


@dataclass(frozen=True)
class Blast(_Timed):
    """A charge, as its equivalent of TNT, goes off."""

    charge_kg: float = number(100.0, 1e-3, 1e7)
    point_m: Vector = (0, -10, 1)
    kind: Literal["blast"] = "blast"


OnElements: TypeAlias = Remove | Cut | Weaken | Move | Push | Strike
Event: TypeAlias = OnElements | Tilt | Shake | Sine | Pulse | Quake | Blast
EVENTS = {event.kind: event for event in get_args(Event)}
SHAKING = (Shake.kind, Sine.kind, Pulse.kind, Quake.kind)


def ramp(time: float, end: float, duration: float = RAMP_SECONDS) -> float:
    """From 0 to 1, starting and ending gently."""
    share = min(max(1 + (time - end) / max(duration, 1e-9), 0.0), 1.0)
    return share * share * (3 - 2 * share)


def gravity_direction(events: Sequence[Event], time: float) -> Floats:
    lean = np.zeros(2)
    for tilt in (event for event in events if isinstance(event, Tilt)):
        toward = np.radians(tilt.toward_degrees)
        share = ramp(time, tilt.end_s, max(tilt.over_s, RAMP_SECONDS))
        lean += np.radians(tilt.degrees) * share * np.array([np.cos(toward), np.sin(toward)])
    return np.r_[unit(lean) * np.sin(length(lean)), -np.cos(length(lean))]
