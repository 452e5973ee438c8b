"""The joints that a texture draws on a solid, for its bricks to part along."""

from dataclasses import dataclass

import numpy as np

from ...model.arrays import Floats, dot, length, unit
from ...model.structure import Mesh
from ..solids import area_vectors

_TRUE = 0.01  # rad by which a joint may be off level or plumb


@dataclass(frozen=True)
class Mortar:
    """Of the triangles on which the texture has level courses. A piece is whole bricks of it."""

    centre: Floats
    facing: Floats  # (T, 2) the way that each looks, in plan
    maps: Floats  # (T, 2, 4) from a point to the count of bricks along a course, and of courses
    offset: Floats  # (T, 2) the share of a brick by which a course is shifted, and every how many
    rising: tuple[float, float]  # the count of courses at a height of 0, and its rise in a metre
    bricks: tuple[int, int]  # in a piece's length and height
    size: tuple[float, float]  # m: that length and height

    @staticmethod
    def of(mesh: Mesh, rows: Floats, wanted: tuple[float, float]) -> "Mortar | None":
        """With pieces of about the `wanted` size. `rows` are those of `Structure.mortar`."""
        assert mesh.source_triangle is not None
        rows, areas = rows[mesh.source_triangle], area_vectors(mesh.vertices, mesh.triangles)
        maps, level = rows[:, :8].reshape(-1, 2, 4), unit(np.cross((0, 0, 1), areas))
        up = np.cross(unit(areas), level)
        (along, slant), (tilt, rise) = (
            [dot(maps[:, k, :3], way) for way in (level, up)] for k in (0, 1)
        )
        is_laid = (np.abs(slant) < _TRUE * np.abs(along)) & (np.abs(tilt) < _TRUE * np.abs(rise))
        if not len(
            laid := np.flatnonzero(is_laid & (mesh.source_triangle >= 0) & (up[:, 2] > 0.3))
        ):
            return None
        centre, main = (
            mesh.vertices[mesh.triangles].mean(axis=1),
            laid[length(areas[laid]).argmax()],
        )
        per_metre = float(rise[main] / up[main, 2])
        at_zero = float(maps[main, 1] @ [*centre[main], 1] - per_metre * centre[main, 2])
        brick, course = 1 / abs(float(along[main])), 1 / abs(per_metre)
        high = max(round(wanted[1] / course), 1)
        long = max(round(wanted[0] * wanted[1] / (high * course * brick)), 1)
        return Mortar(
            centre[laid],
            unit(areas[laid, :2]),
            maps[laid],
            rows[laid, 8:],
            (at_zero, per_metre),
            (long, high),
            (long * brick, high * course),
        )

    def beds(self, low: float, high: float) -> Floats:
        """The heights of the bed joints between these."""
        first = -self.rising[0] / self.rising[1] - low
        return low + np.arange(first % self.size[1], high - low, self.size[1])

    def middles(self, tail: Floats, step: Floats, height: float, shift: float) -> Floats:
        """How far along a side of an outline the middles of pieces lie. `shift` staggers them."""
        way, middle = unit(step), np.r_[tail + step / 2, height]
        outward, away = np.array([way[1], -way[0]]), self.centre - middle
        misfit = length(away) + 100 * np.abs(away[:, :2] @ outward) - 1e3 * self.facing @ outward
        (across, rising), (share, every) = self.maps[k := misfit.argmin()], self.offset[k]
        is_shifted = np.floor(rising @ [*middle, 1]) % every == 0
        start = across @ [*tail, height, 1] + share * is_shifted
        rate, long = float(across[:2] @ way), self.bricks[0]
        if not 0.2 < abs(rate) * self.size[0] / long < 5:  # the texture has no such bricks here
            return np.arange(shift * self.size[0], length(step), self.size[0])
        pitch, joint = long / abs(rate), (np.floor(shift * long) - start) / rate
        return np.arange((joint + pitch / 2) % pitch, length(step), pitch)
