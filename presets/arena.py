"""The first floor of the arena of Nîmes, with its gallery and attic. The middle bay faces -Y.

The paper gives the ellipse, its 60 bays and the height of the arches. The rest is assumed: a
lintel across the gallery on each pier, a barrel vault on each two lintels, and above them a
vaulted passage that runs around behind the attic, under the highest seats.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from ..model.arrays import Floats
from ..model.structure import Structure
from .arcade import Ring
from .design import parameter
from .laying import Blocks, Plan, courses, divide, rectangle
from .roman import ALL_DEFORMABLE, STONE, Monument

AXES, BAYS = (133.3, 101.4), 60
_OPENING, _COURSE, _STONE, _PILASTER, _OUT = 3.8, 0.5, 1.0, 0.9, 0.35
_FACADE, _GALLERY_END, _DEPTH = 1.4, 4.6, 6.6  # m behind the front
_VAULT = Ring(_OPENING / 2, 0.5, 6.5 - _OPENING / 2, _COURSE, 15)
_FLOOR = _VAULT.crown + _COURSE
_ATTIC, _PASSAGE = 1.0, 2.8  # widths in m
_UPPER = Ring(_PASSAGE / 2, 0.4, _FLOOR + 2 * _COURSE, 0.45, 13)
_TOP = _UPPER.crown + 3 * _COURSE


@dataclass(frozen=True)
class Arena(Monument):
    COLLAPSE_PEAK = 8.0

    bays: int = parameter(5, "How many bays; 60 close the ring", 1, BAYS)

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"supports": ["side-*"] * (self.bays < BAYS)}

    def structure(self) -> Structure:
        plan, piers = _plan(self.bays)
        blocks, closed = Blocks(STONE, plan), self.bays == BAYS
        half = (piers[1] - piers[0] - _OPENING) / 2
        centres = (piers[1:] + piers[:-1]) / 2
        ends = (piers[0], piers[-1]) if closed else (piers[0] - half, piers[-1] + half)
        for pier in piers[int(closed) :]:
            _pier(blocks, pier, half)
        for centre in centres:
            for row, outline in enumerate(_VAULT.voussoirs(centre)):
                blocks.seen_from_front("arch", outline, divide(0, _DEPTH, _STONE, row))
        if closed:
            stops = [centres[0] - (piers[1] - piers[0]), *centres]
        else:
            stops = [ends[0], *centres, ends[1]]
        for k, between in enumerate(pairwise(stops)):
            _spandrel(blocks, between, (closed or k > 0, k < self.bays), piers[k])
        _upper_floor(blocks, ends, closed)
        for side in () if closed else ((ends[0] - 0.1, ends[0]), (ends[1], ends[1] + 0.1)):
            blocks.seen_in_section("side", rectangle((-_OUT, _DEPTH), (0, _TOP)), side)
        return blocks.structure()


@dataclass(frozen=True)
class Section(Monument):
    COLLAPSE_PEAK = 14.0

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"search": {"plane": "x", "plane_at_m": 0.1}}

    def structure(self) -> Structure:
        whole = Arena(bays=2).structure()
        return whole.take(np.flatnonzero(whole.labels["collection"] != "side"))


@dataclass(frozen=True)
class Deformable(Section):
    COLLAPSE_PEAK = 13.0

    def settings(self) -> dict[str, Any]:
        return super().settings() | ALL_DEFORMABLE


def _plan(bays: int) -> tuple[Plan, Floats]:
    """The plan, and the piers' places on it. Vaults are straight, so it bends within the piers."""
    turn = np.linspace(-2 * np.pi, 2 * np.pi, 20_001)
    ellipse = (AXES[0] * np.sin(turn) - 1j * AXES[1] * np.cos(turn)) / 2
    arc = np.r_[0, np.cumsum(np.abs(np.diff(ellipse)))]
    pitch = arc[-1] / 2 / BAYS
    places = pitch * (np.arange(-1, bays + 2) - bays / 2)
    corners = np.interp(places, arc - arc[-1] / 2, ellipse)
    along = np.diff(corners) / np.abs(np.diff(corners))
    reach = np.array([-1, 1]) * _VAULT.reach
    stations = (places[1:] + places[:-1])[:, None] / 2 + reach
    points = (corners[1:] + corners[:-1])[:, None] / 2 + along[:, None] * reach
    return Plan(stations.ravel(), points.ravel(), np.repeat(1j * along, 2)), places[1:-1]


def _pier(blocks: Blocks, middle: float, half: float) -> None:
    left, right = middle - half, middle + half
    first, last = middle - _PILASTER / 2, middle + _PILASTER / 2
    *beds, lintel = courses(0, _VAULT.springing, 0.65)
    for row, heights in [*beds, lintel]:
        front = _FACADE if row % 2 else _FACADE / 2
        blocks.course("facade", (first, last), (-_OUT, front), heights)
        for jamb in ((left, first), (last, right)):
            blocks.course("facade", jamb, (0, front), heights)
        if heights is lintel[1]:
            blocks.course("lintel", (left, middle, right), (front, _GALLERY_END + 0.7), heights)
            blocks.course("pier", (left, right), (_GALLERY_END + 0.7, _DEPTH), heights)
            continue
        if front < _FACADE:
            blocks.course("facade", (left, right), (front, _FACADE), heights)
        if row % 2:
            blocks.course("pier", (left, middle, right), (_GALLERY_END, _DEPTH), heights)
        else:
            blocks.course("pier", (left, right), divide(_GALLERY_END, _DEPTH, _STONE), heights)


def _spandrel(
    blocks: Blocks, ends: tuple[float, float], arched: tuple[bool, bool], middle: float
) -> None:
    def joints(start: float, end: float, _row: int) -> Floats:
        return np.r_[
            divide(start, middle - _PILASTER / 2, _STONE),
            divide(middle + _PILASTER / 2, end, _STONE),
        ]

    for row, outline in _VAULT.spandrel(ends, arched, joints):
        depths = divide(0, _DEPTH, _STONE, row + 1)
        depths[0] = -_OUT * (abs(outline[:, 0].mean() - middle) < 1e-6)
        blocks.seen_from_front("spandrel", outline, depths)


def _upper_floor(blocks: Blocks, ends: tuple[float, float], closed: bool) -> None:
    def places(row: int) -> Floats:
        if not closed:
            return divide(*ends, _STONE, row)
        edges = divide(*ends, _STONE)
        return edges + (edges[1] - edges[0]) * (row % 2) / 2

    stations = blocks.plan.stations
    bends = np.r_[ends[0], stations[(ends[0] < stations) & (stations < ends[1])], ends[1]]
    if closed:
        bends = np.r_[bends[1:-1], bends[1] + ends[1] - ends[0]]

    def ribs(row: int) -> Floats:
        return np.r_[
            np.concatenate([divide(*span, _STONE, row)[:-1] for span in pairwise(bends)]), bends[-1]
        ]

    inner, centre = _ATTIC + _PASSAGE, _ATTIC + _PASSAGE / 2
    cornice = np.r_[-_OUT - 0.1, divide(0, _DEPTH, _STONE)[1:]]
    blocks.course("floor", places(1), cornice, (_VAULT.crown, _FLOOR))
    for row, heights in courses(_FLOOR, _UPPER.springing, _COURSE):
        blocks.course("attic", places(row), (0, _ATTIC), heights)
        blocks.course("seats", places(row), divide(inner, _DEPTH - row * 0.4, 1.4), heights)
    for row, outline in enumerate(_UPPER.voussoirs(centre)):
        blocks.seen_in_section("upper-arch", outline, ribs(row))
    for row, outline in _UPPER.spandrel(
        (0, centre), (False, True), lambda a, b, _: np.array([a, b])
    ):
        blocks.seen_in_section("attic", outline, ribs(row))

    def step(start: float, end: float, row: int) -> Floats:
        return np.array([start, end - 0.5 * row])

    for row, outline in _UPPER.spandrel((centre, _DEPTH - 0.9), (True, False), step):
        outline[2, 0] = outline[1, 0]
        blocks.seen_in_section("seats", outline, ribs(row))
    for row, heights in courses(_UPPER.crown, _TOP, _COURSE):
        blocks.course("attic", places(row), (0, _ATTIC * 0.8), heights)
