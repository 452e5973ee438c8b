"""Fitting a record to a model: its axes, the part that is used, its baseline and its scale."""

from dataclasses import replace

import numpy as np

from ..model.arrays import Floats
from ..model.errors import InputError, listing
from ..model.events import Shake
from ..model.limits import STANDARD_GRAVITY
from ..model.motion import Trace
from .spectra import integral, strong_part

_DEGREE = 5  # of the baseline
_SLIGHT = 0.01  # of the peak: a larger correction would change what was meant, such as a pulse
_DRIFT = 2.0  # times as far as the corrected ground goes
_TAPER = 0.5  # s before and after the strong part


def fit_record(traces: list[Trace], event: Shake) -> list[Trace]:
    """X, Y and Z with one step and length. Those that stay still are left out."""
    traces = _on_axes(_chosen(traces, event.components))
    step, end = min(own.step for own in traces), max(own.times[-1] for own in traces)
    first, last = strong_part(traces) if event.strong_part else (0.0, end)
    first = max(first - _TAPER, event.from_s)
    last = min(last + _TAPER, end, first + (event.over_s or np.inf))
    if last - first < step:
        raise InputError(
            f"from_s is {event.from_s:g}, but the record ends at {last:g} s. Lower it."
        )
    times = step * np.arange(round(first / step), round(last / step) + 1)
    motion = np.zeros((3, len(times)))
    for own in traces:
        motion[own.axis] = np.interp(times, own.times, own.acceleration, right=0)
    if event.strong_part:
        inside = np.minimum(
            times - first if first else np.inf, last - times if last < end else np.inf
        )
        motion *= np.sin(np.pi / 2 * np.clip(inside / _TAPER, 0, 1)) ** 2
    for row in motion if event.baseline != "never" else ():
        offset = baseline(row)
        slight = np.abs(offset).max() <= _SLIGHT * np.abs(row).max()
        drifts = _strays(row) > _DRIFT * _strays(row - offset)
        if (slight and drifts) or event.baseline == "always" or event.strong_part:
            row -= offset
    if not (peak := np.abs(motion[:2]).max() or np.abs(motion).max()):
        raise InputError("The record is all zeros. Choose another, or another part of it.")
    motion *= event.factor * (event.peak_g * STANDARD_GRAVITY / peak if event.peak_g else 1)
    turn = np.radians(event.rotate_degrees)
    cos, sin = np.round([np.cos(turn), np.sin(turn)], 15)
    motion[:2] = np.array([[cos, -sin], [sin, cos]]) @ motion[:2]
    return [Trace("XYZ"[k], step, own, k) for k, own in enumerate(motion) if own.any()]


def baseline(acceleration: Floats) -> Floats:
    """The polynomial without which the ground strays least, and ends at rest where it began."""
    along = np.linspace(-1, 1, len(acceleration))
    shapes = np.polynomial.legendre.legvander(along, _DEGREE).T  # type: ignore[no-untyped-call]
    speeds = integral(np.vstack([shapes, acceleration]), along[1] - along[0])
    paths = integral(speeds, along[1] - along[0])
    weight = 1e6 * np.sqrt(len(along))
    rows = np.column_stack([paths, weight * speeds[:, -1], weight * paths[:, -1]])
    return np.linalg.lstsq(rows[:-1].T, rows[-1], rcond=None)[0] @ shapes


def _strays(acceleration: Floats) -> float:
    return float(np.abs(integral(integral(acceleration, 1), 1)).max())


def _chosen(traces: list[Trace], wanted: tuple[str, ...]) -> list[Trace]:
    known = {str(k): own for k, own in enumerate(traces, 1)}
    known |= {own.name.casefold(): own for own in reversed(traces)}
    if missing := [own for own in wanted if own.casefold() not in known]:
        raise InputError(
            f"The record has no component {listing(missing)}. Choose from "
            f"{listing([own.name for own in traces], 12)}, by name or by number from 1."
        )
    return [known[own.casefold()] for own in wanted] or traces


def _on_axes(traces: list[Trace]) -> list[Trace]:
    """Those that name their axis take it. The rest take the free ones in turn."""
    named = [own.axis for own in traces if own.axis is not None]
    if len(traces) > 3 or len(set(named)) < len(named):
        raise InputError(
            f"The components {listing([own.name for own in traces], 12)} do not fit three axes. "
            "Choose up to two horizontal ones and a vertical one (--components)."
        )
    free = (axis for axis in range(3) if axis not in named)
    return [own if own.axis is not None else replace(own, axis=next(free)) for own in traces]
