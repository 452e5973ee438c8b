"""Where each puff of dust goes: it bursts out, and is then carried by the air."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..model.arrays import Floats, length, unit
from .air import Air
from .puffs import Puffs, frame_seconds
from .run import Run

# A path is kept at these ages, which lie closest together while the puff is fast.
FIRST_AGE, AGE_RATIO = 0.15, 1.4
AGES = FIRST_AGE * (AGE_RATIO ** np.arange(15) - 1)  # s, up to 16.5
_STEP, _MOST_STEPS = 1 / 12, 80  # s; and while dust is still being raised
_WEIGHT = 3.0  # m/s² with which air that is full of fresh dust sinks
_SETTLING = 0.7  # s in which the coarse grains, which have that weight, fall out
_LIFT = 0.05  # of that weight: what remains rises, as sunlit dust does
_SWELLING, _SWOLLEN = 0.6, 2.0  # s for which a puff swells, and to how many times its volume
_GUSTS = 0.5  # the speed of eddies smaller than a cell, over that of the air
_ROLLING = 1.8  # the speed at which they lift the finest dust off the ground, over theirs
_WAVES = 5  # of each size of eddy


@dataclass(frozen=True)
class Paths:
    """Of the puffs, at each of AGES."""

    point: Floats  # (A, P, 3)
    reach: Floats  # (A, P) the radius over which its dust is spread


def drift(run: Run, puffs: Puffs) -> Paths:
    cloud, period = puffs.cloud, frame_seconds(run)
    pace = float(np.sqrt(cloud / _WEIGHT))  # s in which the cloud would slump by about its radius
    margin = cloud * np.array([2, 2, 1])
    air = Air(run, puffs.point.min(axis=0) - margin, puffs.point.max(axis=0) + margin, cloud / 7)
    born, volume = puffs.frame * period, 4 / 3 * np.pi * puffs.radius**3
    times, eddies = _times(born), _Eddies(cloud, pace)
    stopping = 0.2 * pace  # s in which the air takes a puff's own speed
    point, reach = puffs.point.copy(), np.full(len(born), 0.07 * cloud)
    point[:, 2] = np.maximum(point[:, 2], air.ground(point))
    lightness = _ROLLING * np.random.default_rng(7).random(len(born)) ** 2.5
    states = [np.column_stack([point, reach]).astype(np.float32)]
    for start, end in pairwise(times):
        rows = np.flatnonzero(born < end)
        since, age = (start - born[rows]).clip(0), end - born[rows]
        places, lived = air.places(point[rows]), age - since
        _stir(air, run, start / period, end / period)
        heavy = air.gather(places, volume[rows] * (np.exp(-age / _SETTLING) - _LIFT))
        swollen = volume[rows] * (np.exp(-since / _SWELLING) - np.exp(-age / _SWELLING))
        swelling = np.tanh(air.gather(places, _SWOLLEN * swollen)) / (end - start)
        air.step(end - start, _WEIGHT * np.tanh(2 * heavy), swelling)

        wind = air.velocity_at(places)
        gust = _GUSTS * length(wind) + 0.15 * cloud / pace
        gusts = gust[:, None] * eddies(point[rows], end)
        # A cloud that runs along the ground rolls up a part of its dust, and so grows in height.
        is_low = np.exp(-(places[2] + 0.5).clip(0) * air.cell / (0.5 * cloud))
        gusts[:, 2] += is_low * lightness[rows] * (gust + gusts[:, 2].clip(0))
        thrown = stopping * (np.exp(-since / stopping) - np.exp(-age / stopping))
        moved = (
            point[rows] + (wind + gusts) * lived[:, None] + puffs.velocity[rows] * thrown[:, None]
        )
        floor = air.ground(moved)
        moved[:, 2] += floor - air.ground(point[rows])
        moved[:, 2] = floor + np.abs(moved[:, 2] - floor)
        # A puff spreads until it meets its neighbours, so that none shows as a ball.
        crowd = air.value_at(air.gather(places, np.ones(len(rows))), places)
        apart = 1.6 * np.maximum(crowd, 0.1 / air.cell**3) ** (-1 / 3)
        reach[rows] += (apart - reach[rows]).clip(0) * (1 - np.exp(-lived / (0.4 * pace)))
        point[rows] = moved
        states.append(np.column_stack([point, reach]).astype(np.float32))
    kept = _at_ages(np.array(states), times, born)
    return Paths(kept[..., :3], kept[..., 3])


def _times(born: Floats) -> Floats:
    """Even steps while most of the dust is raised, and ever longer ones as it comes to rest."""
    first, most = np.percentile(born, [0, 98])
    times, step = [first], max(_STEP, (most - first) / _MOST_STEPS)
    while times[-1] < born.max() + AGES[-1]:
        times.append(times[-1] + max(step, 0.15 * (times[-1] - most)))
    return np.array(times)


def _stir(air: Air, run: Run, start: float, end: float) -> None:
    """Between these frames. Pieces that lie still hold the air back."""
    first = min(int(start), run.last - 1)
    last = min(max(round(end), first + 1), run.last)
    there, period = run.present(last), frame_seconds(run)
    before, after = run.position(first)[there], run.position(last)[there]
    velocity = (after - before) / ((last - first) * period) * (start < run.last)
    bodies = run.subject.bodies
    shadow = bodies.surface[there] / 4  # the mean, of a convex solid that tumbles
    swept = shadow * (length(velocity) + 2) * (end - start) * period / 2
    air.drag(air.places((before + after) / 2), velocity, swept)


def _at_ages(states: Floats, times: Floats, born: Floats) -> Floats:
    """(A, P, 4) from the states at each time. A puff's first step starts at its birth."""
    wanted, puffs = born + AGES[:, None], np.arange(len(born))
    step = (np.searchsorted(times, wanted, "right") - 1).clip(0, len(times) - 2)
    start = np.maximum(times[step], born)
    share = ((wanted - start) / (times[step + 1] - start))[..., None]
    return np.asarray(states[step, puffs] * (1 - share) + states[step + 1, puffs] * share)


class _Eddies:
    """A swirling velocity of about 1, from waves that each move the air across their own way."""

    def __init__(self, cloud: float, pace: float) -> None:
        random, sizes = np.random.default_rng(6), np.repeat([1.4, 0.7, 0.35], _WAVES)[:, None]
        ways, others = (unit(random.normal(0, 1, (len(sizes), 3))) for _ in range(2))
        self._numbers = 2 * np.pi / cloud * ways / sizes
        across = unit(np.cross(ways, others)) * np.cbrt(sizes)  # by Kolmogorov's law
        self._across = across / np.sqrt((across**2).sum() / 2)
        self._rates = random.normal(0, 1.5, len(sizes)) / pace
        self._phases = random.uniform(0, 2 * np.pi, len(sizes))

    def __call__(self, points: Floats, time: float) -> Floats:
        angles = points @ self._numbers.T + self._rates * time + self._phases
        return np.asarray(np.sin(angles.astype(np.float32)) @ self._across)
