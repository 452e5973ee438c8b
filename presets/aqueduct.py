"""The aqueduct of Arles at the Vallon des Arcs. It runs along X.

The paper gives the span and the width. The piers' length follows from its 36 piers in 249 m.
The rest is assumed.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from ..model.structure import Structure
from .arcade import Ring
from .design import parameter
from .laying import Blocks, bond, check_count, courses, divide
from .roman import ALL_DEFORMABLE, MOTIONS, STONE, Monument, Motion

_ASHLAR = 1.0, 0.6  # the length and the height of a pier's stones
_IMPOST = 0.3, 0.08  # its height, and how far it stands out
_FLOOR, _CONDUIT_WALL = 0.4, 0.28  # m thick; a share of the aqueduct's width


@dataclass(frozen=True)
class Aqueduct(Monument):
    COLLAPSE_PEAK = 17.0

    arches: int = parameter(2, "How many arches", 1, 36)
    span_m: float = parameter(4.8, "The clear span of an arch", 2, 25)
    width_m: float = parameter(2.0, "The width across the aqueduct", 1, 8)
    pier_m: float = parameter(2.1, "A pier's length along the aqueduct", 1.6, 10)
    springing_m: float = parameter(2.7, "The height at which the arches begin", 0.6, 25)
    conduit_m: float = parameter(1.0, "The height of the conduit's walls", 0, 3)
    block_m: float = parameter(0.355, "The length of the small blocks", 0.15, 1.2)

    def structure(self) -> Structure:
        blocks, pitch, width = Blocks(STONE), self.span_m + self.pier_m, self.width_m
        length, size, height = self.arches * pitch + self.pier_m, self.block_m, self.block_m / 2
        ring = Ring(
            self.span_m / 2, 0.6, self.springing_m, height, round(self.span_m * 2.5) * 2 + 1
        )
        check_count(length * ring.reach * width / size**3)
        centres = self.pier_m + self.span_m / 2 + pitch * np.arange(self.arches)
        for start in pitch * np.arange(self.arches + 1):
            self._pier(blocks, start, start + self.pier_m)
        for centre in centres:
            for row, outline in enumerate(ring.voussoirs(centre)):
                blocks.seen_from_front("arch", outline, divide(0, width, 2 / 3, row))
        for k, ends in enumerate(pairwise([0, *centres, length])):
            for row, outline in ring.spandrel(
                ends, (k > 0, k < self.arches), lambda a, b, row: bond(a, b, size, row)
            ):
                blocks.seen_from_front("spandrel", outline, divide(0, width, 1.1 * size, row))
        floor = ring.crown + _FLOOR
        for row, heights in courses(ring.crown, floor, height, row + 1):  # noqa: B020
            blocks.course(
                "floor", bond(0, length, size, row), divide(0, width, 1.1 * size, row), heights
            )
        for row, heights in courses(floor, floor + self.conduit_m, height, row + 1):  # noqa: B020
            for side in (0, 1 - _CONDUIT_WALL) if self.conduit_m > 0.05 else ():
                depths = width * side, width * (side + _CONDUIT_WALL)
                blocks.course("conduit", bond(0, length, size, row), depths, heights)
        return blocks.structure()

    def _pier(self, blocks: Blocks, start: float, end: float) -> None:
        top, out = self.springing_m - _IMPOST[0], _IMPOST[1]
        for row, heights in courses(0, top, _ASHLAR[1]):
            depths = divide(0, self.width_m, _ASHLAR[0], row + 1)
            blocks.course("pier", divide(start, end, _ASHLAR[0], row), depths, heights)
        places, depths = (
            divide(a - out, b + out, _ASHLAR[0]) for a, b in ((start, end), (0, self.width_m))
        )
        blocks.course("pier", places, depths, (top, self.springing_m))


@dataclass(frozen=True)
class Section(Aqueduct):
    """The plane section through one wall of the conduit."""

    COLLAPSE_PEAK = 16.0

    arches: int = parameter(5, "How many arches", 1, 36)

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"search": {"plane": "y", "plane_at_m": 0.1}}


@dataclass(frozen=True)
class Deformable(Section):
    COLLAPSE_PEAK = 17.0

    motion: Motion = parameter("phases", MOTIONS)
    arches: int = parameter(2, "How many arches", 1, 36)
    block_m: float = parameter(0.405, "The length of the small blocks", 0.15, 1.2)

    def settings(self) -> dict[str, Any]:
        return super().settings() | ALL_DEFORMABLE
