"""The puffs that a run's dust is made of, and the chips as they set off. All is in SI units."""

from dataclasses import dataclass

import numpy as np

from ..model.arrays import Floats, Ints, length, unit
from .dust import Bursts, draw, yields
from .run import Run

CLOUD_VOLUME = 4e-4  # m³ of fresh cloud for each joule
CHIP_VOLUME = 4e-7  # m³ of chips for each joule
_FEWEST_STREAKS, _MOST_STREAKS, _MOST_CHIPS = 100, 1500, 6000
_STREAK_RADIUS, _CHIP_SIZE = 0.35, 0.05  # m, at most, until there would be too many
_IN_STREAK = 8  # puffs
_TRAILING = 0.5  # the share of the dust that a piece sheds on its way, after it was hit
_TRAIL_SECONDS = 0.35
_BALL = 4 / 3 * np.pi


@dataclass(frozen=True)
class Puffs:
    """The volume of each goes with its share of the energy. The first few are a fair sample."""

    frame: Floats  # of its birth
    element: Ints
    point: Floats
    velocity: Floats
    radius: Floats  # of its volume of fresh cloud

    @property
    def cloud(self) -> float:
        """The radius of a ball of all the dust."""
        return float(np.cbrt((self.radius**3).sum()))


@dataclass(frozen=True)
class Chips:
    frame: Floats
    element: Ints
    point: Floats
    velocity: Floats
    size: Floats  # the side of a cube of its volume


def make_puffs(run: Run, bursts: Bursts, amount: float) -> Puffs | None:
    """None if nothing raises dust. Each burst that is drawn makes a streak: a jet, and a trail."""
    random, volumes = np.random.default_rng(1), amount * CLOUD_VOLUME * bursts.energy
    volumes = volumes * yields(run)[bursts.element, 0]
    smallest = _BALL * min(0.7 * _grain(run), _STREAK_RADIUS) ** 3
    if not (streaks := min(round(volumes.sum() / smallest), _MOST_STREAKS)):
        return None
    streaks, cloud = max(streaks, _FEWEST_STREAKS), np.cbrt(volumes.sum() / _BALL)
    # Where there is little dust, it is split into more streaks, so that it comes out as a veil.
    heft = np.sqrt(_crowding(bursts.point / cloud, volumes))
    rows = np.tile(draw(volumes / heft, streaks, random)[_evenly(streaks)], _IN_STREAK)
    born, count = bursts.take(rows), len(rows)
    radius = cloud * np.cbrt(heft[rows] / heft[rows].sum())

    delay = random.exponential(_TRAIL_SECONDS, count) * (random.random(count) < _TRAILING)
    frame = (born.frame + delay / frame_seconds(run) + random.random(count)).clip(0, run.last)
    point, along = _on_the_way(run, born.element, frame)
    point += born.point - _on_the_way(run, born.element, born.frame)[0]
    point += random.uniform(-0.4, 0.4, (count, 3)) * _width(run)[born.element, None]
    way = np.tile(unit(random.normal(0, 1, (streaks, 3))), (_IN_STREAK, 1))
    way = unit(way * (1, 1, 0.5)) + random.normal(0, 0.15, (count, 3))
    speed = (2 + 1.5 * born.speed) * random.uniform(0.1, 1, count) * np.exp(-delay / 0.1)
    velocity = speed[:, None] * way + along * random.uniform(0.2, 0.8, (count, 1))
    # Faster dust only mixes with the air sooner, and goes no farther.
    velocity /= np.hypot(1, length(velocity) / (7 * np.sqrt(cloud)))[:, None]
    # A piece that flies far off would stretch the cloud's grid, and so blur all the rest.
    low, high = np.percentile(point, [2, 98], axis=0)
    near = (np.abs(point - (low + high) / 2) <= 0.6 * (high - low) + cloud).all(axis=1)
    return Puffs(*(values[near] for values in (frame, born.element, point, velocity, radius)))


def _on_the_way(run: Run, element: Ints, frame: Floats) -> tuple[Floats, Floats]:
    """The place and the velocity of each element. One that is removed stays where it was."""
    gone = np.searchsorted(run.result.times_s - 1e-6, run.subject.removed_at[element])
    last = (gone - 1).clip(0, run.last)
    first = np.minimum(frame.astype(int), last)
    before, after = (
        np.nan_to_num(run.result.positions_m[frames, element].astype(float))
        for frames in (first, np.minimum(first + 1, last))
    )
    step = after - before
    return before + (frame - first)[:, None] * step, step / frame_seconds(run)


def _evenly(count: int) -> Ints:
    """An order of rows whose first few are spread over all, by the golden ratio."""
    return np.argsort(np.argsort(np.arange(count) * (np.sqrt(5) - 1) / 2 % 1))


def make_chips(run: Run, bursts: Bursts, amount: float) -> Chips | None:
    random, volumes = np.random.default_rng(2), CHIP_VOLUME * bursts.energy
    volumes = amount * volumes * yields(run)[bursts.element, 1]
    most = _MOST_CHIPS * max(amount, 1)
    if not (count := round(min(volumes.sum() / min(0.08 * _grain(run), _CHIP_SIZE) ** 3, most))):
        return None
    born = bursts.take(draw(volumes, count, random))
    way = unit(random.normal(0, 1, (count, 3)))
    way[:, 2] = np.abs(way[:, 2])
    thrown = (0.4 + 0.35 * born.speed.clip(0, 25)) * random.lognormal(0, 0.45, count)
    velocity = born.velocity * random.uniform(0.5, 1.1, (count, 1)) + thrown[:, None] * way
    point = born.point + random.uniform(-0.5, 0.5, (count, 3)) * (
        _width(run)[born.element, None] * (1, 1, 0)
    )
    size = np.minimum(_sizes(volumes.sum(), count, 0.55), 0.6 * _grain(run))
    return Chips(born.frame + random.random(count), born.element, point, velocity, size)


def frame_seconds(run: Run) -> float:
    return float(np.median(np.diff(run.result.times_s)))


def _crowding(points: Floats, weights: Floats) -> Floats:
    """For each point, the weight in its cube of side 1, as a share of that in the fullest."""
    cube = np.unique(np.floor(points), axis=0, return_inverse=True)[1].ravel()
    sums = np.bincount(cube, weights)
    return np.asarray(np.maximum(sums / sums.max(), 1e-3)[cube])


def _width(run: Run) -> Floats:
    return np.cbrt(run.subject.bodies.volume)


def _grain(run: Run) -> float:
    """The size of a usual piece, which sets that of the smallest puffs and chips."""
    return float(np.median(np.minimum(_width(run), 1.5 * run.subject.bodies.thickness)))


def _sizes(cubed: float, count: int, scatter: float) -> Floats:
    """Lognormal lengths, whose cubes add up to `cubed`."""
    sizes = np.exp(scatter * np.random.default_rng(3).normal(0, 1, count).clip(-2, 2.5))
    return np.asarray(sizes * np.cbrt(cubed / (sizes**3).sum()))
