"""The air around a collapse, on a coarse grid that follows the ground. All is in SI units.

It is an incompressible flow without viscosity, stepped as in Stam's stable fluids. Pieces drag it
along, and dust makes it swell and sink. It only carries dust for the look, and predicts nothing.
"""

import numpy as np
from scipy import fft, ndimage
from scipy.interpolate import LinearNDInterpolator, NearestNDInterpolator

from ..model.arrays import Floats
from .run import Run

_MOST_CELLS = 30_000
_CALMING = 3.0  # s in which eddies smaller than a cell take a flow down to a third


class Air:
    """Open at its sides and its top. Its third coordinate is the height above the ground."""

    def __init__(self, run: Run, low: Floats, high: Floats, least_cell: float) -> None:
        """It reaches from the ground to fill the box from `low` to `high`."""
        size = np.r_[(high - low)[:2], max(high[2] - _lowest_ground(run, low, high), least_cell)]
        self.cell = max(float(np.cbrt(size.prod() / _MOST_CELLS)), least_cell, size.max() / 200)
        self._shape = tuple(np.ceil(size / self.cell).astype(int).clip(4).tolist())
        self._low, self._cells = np.r_[low[:2], 0], np.indices(self._shape, np.float32)
        columns = low[:2] + self.cell * (self._cells[:2, ..., 0].transpose(1, 2, 0) + 0.5)
        self._ground = _heights(run, columns)
        self._downhill = np.stack([*np.gradient(-self._ground, self.cell), 0 * self._ground - 1])
        self._velocity = np.zeros((3, *self._shape), np.float32)
        # The Laplacian's eigenvalues, for no pressure at open sides and no flow into the ground.
        x, y, z = (
            2 * np.cos(np.pi * (np.arange(count) + first) / count) - 2
            for count, first in zip(self._shape, (1, 1, 0.5), strict=True)
        )
        self._laplacian = (x[:, None, None] + y[:, None] + z).astype(np.float32)

    def ground(self, points: Floats) -> Floats:
        """Its level below each point."""
        return _sampled(self._ground, (points[:, :2] - self._low[:2]).T / self.cell - 0.5)

    def places(self, points: Floats) -> Floats:
        """(3, N) in cells, as the other methods take them."""
        above = points - self._low
        above[:, 2] -= self.ground(points)
        return above.T / self.cell - 0.5

    def gather(self, places: Floats, amounts: Floats) -> Floats:
        """The amount in each cubic metre. What is outside the grid is left out."""
        cells = np.rint(places).astype(int)
        cells[2] = cells[2].clip(0)
        inside = ((cells.T >= 0) & (self._shape > cells.T)).all(axis=1)
        rows = np.ravel_multi_index(tuple(cells[:, inside]), self._shape)
        sums = np.bincount(rows, amounts[inside], np.prod(self._shape)).reshape(self._shape)
        return np.asarray(ndimage.gaussian_filter(sums / self.cell**3, 0.6, truncate=2))

    def value_at(self, field: Floats, places: Floats) -> Floats:
        return _sampled(field, places)

    def velocity_at(self, places: Floats) -> Floats:
        """(N, 3), where the last is away from the ground."""
        velocity = np.column_stack([_sampled(part, places) for part in self._velocity])
        velocity[:, 2] *= (2 * places[2] + 1).clip(0, 1)
        return velocity

    def drag(self, places: Floats, velocities: Floats, swept: Floats) -> None:
        """Each solid gives its velocity to `swept` m³ of air."""
        share = self.gather(places, swept)
        for part, speeds in zip(self._velocity, velocities.T, strict=True):
            part[:] = (part + self.gather(places, swept * speeds)) / (1 + share)

    def step(self, seconds: float, weight: Floats, swelling: Floats) -> None:
        """`weight` is the air's excess weight in m/s², and `swelling` its divergence in 1/s."""
        came_from = self._cells - self._velocity * (seconds / self.cell)
        velocity = np.stack([_sampled(part, came_from) for part in self._velocity])
        velocity *= np.exp(-seconds / _CALMING)
        velocity += seconds * weight * self._downhill[..., None]
        excess = sum(_slope(part, k, floor=-1, rim=1) for k, part in enumerate(velocity))
        waves = fft.dct(fft.dstn(excess - swelling * self.cell, axes=(0, 1)), 4)
        pressure = fft.idstn(fft.idct(waves / self._laplacian, 4), axes=(0, 1))
        for k in range(3):
            self._velocity[k] = velocity[k] - _slope(pressure, k, floor=1, rim=-1)


def _sampled(field: Floats, places: Floats) -> Floats:
    return np.asarray(ndimage.map_coordinates(field, places, order=1, mode="nearest"))


def _slope(field: Floats, axis: int, *, floor: int, rim: int) -> Floats:
    """Central differences. It is mirrored at the ground and the open sides, by these signs."""
    rows = np.moveaxis(field, axis, 0)
    padded = np.concatenate([rows[:1] * (floor if axis == 2 else rim), rows, rows[-1:] * rim])
    return np.moveaxis(padded[2:] - padded[:-2], 0, axis) / 2


def _lowest_ground(run: Run, low: Floats, high: Floats) -> float:
    columns = np.stack(np.meshgrid(*np.linspace(low[:2], high[:2], 8).T), axis=-1)
    return float(_heights(run, columns).min())


def _heights(run: Run, columns: Floats) -> Floats:
    if not len(corners := np.unique(run.subject.structure.terrain.reshape(-1, 3), axis=0)):
        return np.full(columns.shape[:-1], run.ground_level)
    within = LinearNDInterpolator(corners[:, :2], corners[:, 2])(columns)
    beyond = NearestNDInterpolator(corners[:, :2], corners[:, 2])(columns)
    return np.where(np.isnan(within), beyond, within)
