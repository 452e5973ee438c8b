"""Ground motions that are made from a few numbers, and the sum of a scenario's motions."""

from collections.abc import Sequence

import numpy as np

from ..model.arrays import Floats
from ..model.errors import InputError
from ..model.events import Pulse, Quake, Sine
from ..model.limits import LONGEST_RECORD
from ..model.motion import Shaking, Trace
from .records import baseline
from .spectra import integral

Made = Sine | Pulse | Quake

_QUAKE_STEP = 0.005  # s
_SOIL_DAMPING, _LOW_CUT, _HIGH_CUT = 0.6, 0.1, 25.0  # the low cut is a share of the frequency; Hz


def add_up(made: Sequence[Made], recorded: Sequence[tuple[float, Trace]]) -> Shaking:
    """`recorded` traces come with the time at which they start."""
    traces = [*recorded]
    traces += [(e.at_s, own) for e in made if isinstance(e, Quake) for own in synthetic(e)]
    end = max([*(e.end_s for e in made), *(at + own.times[-1] for at, own in traces)])
    if end > LONGEST_RECORD:
        raise InputError(
            f"The ground moves until {end:g} s, past the limit of {LONGEST_RECORD:,.0f} s. "
            "Shorten it."
        )
    times = Shaking.step * np.arange(np.ceil(end / Shaking.step - 1e-6) + 1)
    velocity = np.zeros((len(times), 3))
    for event in made:
        if not isinstance(event, Quake):
            since = (times - event.at_s).clip(0, event.over_s)
            velocity += np.outer(_speed(event, since), event.acceleration_m_s2)
    for at, own in traces:
        since = (times - at).clip(0, own.times[-1])
        k = np.minimum((since / own.step).astype(int), len(own.acceleration) - 2)
        mean = (own.acceleration[k] + np.interp(since, own.times, own.acceleration)) / 2
        velocity[:, own.axis] += integral(own.acceleration, own.step)[k] + mean * (
            since - k * own.step
        )
    return Shaking(velocity=velocity)


def _speed(event: Sine | Pulse, since: Floats) -> Floats:
    """For a peak acceleration of one."""
    if isinstance(event, Sine):  # a sine of acceleration would carry the ground away
        return np.sin(2 * np.pi * event.hertz * since) / (2 * np.pi * event.hertz)
    if event.shape == "rectangle":
        return since
    rate = np.pi / event.over_s * (2 if event.shape == "sine" else 1)
    return (1 - np.cos(rate * since)) / rate


def synthetic(event: Quake) -> list[Trace]:
    """White noise through Kanai and Tajimi's soil and Clough and Penzien's low cut.

    It swells over the first 15% of its time, holds until half of it, and dies away.
    """
    count = max(round(event.over_s / _QUAKE_STEP), 20) + 1
    step, share = event.over_s / (count - 1), np.linspace(0, 1, count)
    hertz = np.fft.rfftfreq(count, step)
    soil, low = 1j * hertz / event.hertz, 1j * hertz / (_LOW_CUT * event.hertz)
    passing = (1 + 2 * _SOIL_DAMPING * soil) / (1 + 2 * _SOIL_DAMPING * soil + soil**2)
    passing *= low**2 / (1 + 2 * _SOIL_DAMPING * low + low**2) * (hertz <= _HIGH_CUT)
    noise = np.random.default_rng(event.seed).standard_normal((3, count))
    envelope = np.minimum(share / 0.15, 1) ** 2 * np.minimum(2 - 2 * share, 1) ** 2
    motion = np.fft.irfft(np.fft.rfft(noise) * passing, count) * envelope
    traces = []
    for axis, (row, peak) in enumerate(zip(motion, event.acceleration_m_s2, strict=True)):
        row -= baseline(row)
        traces.append(Trace("XYZ"[axis], step, row * peak / np.abs(row).max(), axis))
    return traces
