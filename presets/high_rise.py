"""The residential tower of Kostack's first test case.

The paper gives the plan, the height, the floors, the panels and the kind of frame. It gives no
member's size, so the sections, the core and the columns' spacing are assumed.
"""

from dataclasses import dataclass
from itertools import combinations_with_replacement, pairwise, product
from typing import Any, Literal

import numpy as np

from ..geometry.solids import box
from ..model.arrays import Floats
from ..model.structure import Mesh, Structure, assemble
from .design import Design, parameter

SIDE, HEIGHT, FLOORS, BASEMENTS, BASEMENT_HEIGHT = 23.5, 62.0, 17, 3, 3.2
BAYS, SLAB, COLUMN, GIRDER, WALL = 8, 0.25, 0.4, 0.4, 0.3
CORE = 3 * SIDE / 16  # from the middle to the core's outer face
GAP = 0.05  # at each end of a column, in the paper's own model; its size is assumed
# The depth of girders that lie on the columns. At a third of the columns' strength, two of them
# are then as strong as one column. Calibrated: with 0.4 m, the intact tower of C10 breaks.
DEEP_GIRDER = 0.6
CORNER = ["column-1-A1", "column-1-A2", "column-1-B1"]


def high_rise(
    element_size_m: float = 1.5, column_pieces: int = 1, *, as_published: bool = False
) -> Structure:
    """Columns are `column-<floor>-<x><y>`, with letters along X and numbers along Y.

    The girders span between the columns, and so clamp their heads. `as_published`, they lie on
    the columns, which end in gaps.
    """
    meshes: list[Mesh] = []
    labels: list[dict[str, str]] = []
    levels = np.r_[BASEMENT_HEIGHT * np.arange(-BASEMENTS, 0), np.linspace(0, HEIGHT, FLOORS + 1)]
    floors = [*(f"B{k}" for k in range(BASEMENTS, 0, -1)), *map(str, range(1, FLOORS + 1))]

    def divided(*stops: float) -> Floats:
        spans = [
            np.linspace(a, b, max(round((b - a) / element_size_m), 1) + 1)[:-1]
            for a, b in pairwise(stops)
        ]
        return np.r_[np.concatenate(spans), stops[-1]]

    def add(kind: str, floor: str, name: str, *spans: tuple[float, float]) -> None:
        low, high = zip(*spans, strict=True)
        meshes.append(box(low, high))
        title = f"{'girder' if kind == 'Beam' else kind.lower()}-{floor}-{name}"
        labels.append({"name": title, "class": f"Ifc{kind}", "storey": f"Level {floor}"})
        if " #" in name:
            labels[-1]["parent"] = title.partition(" #")[0]

    lobby = CORE / 3  # inside the core, a landing runs between two shafts
    edges = divided(-SIDE / 2, -CORE, -lobby, lobby, CORE, SIDE / 2)
    grid = np.clip(
        np.linspace(-SIDE / 2, SIDE / 2, BAYS + 1), (COLUMN - SIDE) / 2, (SIDE - COLUMN) / 2
    )
    lines = [(at - COLUMN / 2, at + COLUMN / 2) for at in grid]
    girder = DEEP_GIRDER if as_published else GIRDER
    bays = [[(a[1], b[0]) for a, b in pairwise(lines)]] * 2  # along X, and along Y
    if as_published:  # the girders along X take the corners
        bays = [list(pairwise([-end, *grid[1:-1], end])) for end in (SIDE / 2, SIDE / 2 - COLUMN)]
    for floor, (bottom, top) in zip(floors, pairwise(levels), strict=True):
        soffit = top - SLAB
        ends = (bottom + GAP, soffit - girder - GAP) if as_published else (bottom, soffit)
        for k, (x, y) in enumerate(product(pairwise(edges), repeat=2)):
            if not (max(map(abs, (*x, *y))) < CORE + 1e-9 and abs(sum(y)) > 2 * lobby):
                add("Slab", floor, str(k + 1), x, y, (soffit, top))
        for (i, x), (j, y) in product(enumerate(lines), repeat=2):
            if {i, j} & {0, BAYS}:
                for k, z in enumerate(pairwise(np.linspace(*ends, column_pieces + 1))):
                    piece = f" #{k + 1}" if column_pieces > 1 else ""
                    add("Column", floor, f"{chr(ord('A') + i)}{j + 1}{piece}", x, y, z)
        for k, (bay, across, way) in enumerate(product(range(BAYS), (lines[0], lines[-1]), (0, 1))):
            x, y = (across, bays[1][bay]) if way else (bays[0][bay], across)
            add("Beam", floor, str(k + 1), x, y, (soffit - girder, soffit))
        # The walls along X run past the slabs; those along Y carry the landing and stand on it.
        runs = [
            (x, face)
            for x in pairwise(divided(-CORE, CORE))
            for face in ((-CORE, WALL - CORE), (CORE - WALL, CORE))
        ]
        stops = divided(WALL - CORE, -lobby, lobby, CORE - WALL)
        runs += [
            (face, y)
            for y in pairwise(stops)
            for face in ((-CORE, WALL - CORE), (CORE - WALL, CORE))
        ]
        for k, (x, y) in enumerate(runs):
            end = soffit if abs(sum(y)) < 2 * lobby else top
            add("Wall", floor, str(k + 1), x, y, (bottom, end))
    return assemble(meshes, labels)


def kostack(fck: float, joints: str) -> dict[str, Any]:
    """The paper's strengths: one threshold, fck for columns and walls and a third for slabs."""
    base = f"concrete-c{fck:g}"
    return {
        "thresholds": "single",
        "load": [],
        "materials": {
            "upright": {"base": base, "compression_mpa": fck},
            "level": {"base": base, "compression_mpa": fck / 3},
        },
        "material": "level",
        "group": [
            {
                "name": "columns",
                "match": "class=IfcColumn",
                "material": "upright",
                "joints": joints,
            },
            {"name": "walls", "match": "class=IfcWall", "material": "upright"},
        ],
        "joint": [
            {"between": [group, "default"], "material": "upright"} for group in ("columns", "walls")
        ],
    }


@dataclass(frozen=True)
class HighRise(Design):
    element_size_m: float = parameter(1.5, "The size of the slabs' and walls' panels", 0.45, 12)
    column_pieces: int = parameter(1, "Into how many pieces a column is divided", 1, 8)

    def structure(self) -> Structure:
        return high_rise(self.element_size_m, self.column_pieces)

    def settings(self) -> dict[str, Any]:
        return {
            "material": "reinforced-c30",
            "crumble": True,
            "search": {"ground_level_m": 0},
            "load": [{"match": "class=IfcSlab", "use": "dwelling"}],
        }


@dataclass(frozen=True)
class Collapse(HighRise):
    def settings(self) -> dict[str, Any]:
        event = {"kind": "remove", "match": CORNER}
        return super().settings() | kostack(10, "hinge") | {"seconds": 10, "event": [event]}


@dataclass(frozen=True)
class Published(Design):
    """The paper's own method: rigid members, point constraints as hinges, and no crushing.

    Where the paper is silent, this follows version 1.5 of its script. An element's strength is
    that of its smallest cross-section, and each joint gets all of its weaker element's.
    """

    concrete_mpa: float = parameter(10.0, "The strength of columns and walls", 1, 100)
    columns: Literal["hinged", "fixed"] = parameter("hinged", "How the columns' ends are held")

    def structure(self) -> Structure:
        return high_rise(as_published=True)

    def settings(self) -> dict[str, Any]:
        panel, upright, level = SIDE / 16, 1e3 * self.concrete_mpa, 1e3 * self.concrete_mpa / 3
        strength_kn = {
            "columns": COLUMN**2 * upright,
            "walls": panel * WALL * upright,
            "girders": COLUMN * DEEP_GIRDER * level,
            "default": panel * SLAB * level,
        }
        pairs = [*combinations_with_replacement(strength_kn, 2), *product(strength_kn, ["ground"])]
        ends = "point" if self.columns == "hinged" else "fixed"
        return {
            "thresholds": "single",
            "materials": {"plain": {"base": "concrete", "compression_mpa": self.concrete_mpa}},
            "material": "plain",
            "friction": 0.5**2,  # Blender's default for each of two bodies
            "search": {"ground_level_m": 0, "distance_m": 1.2 * GAP},
            # The gaps leave the joints room to give, so Bullet's steps may be long.
            "bullet": {"substeps": 20, "iterations": 20},
            "group": [
                {"name": "columns", "match": "class=IfcColumn", "joints": ends},
                {"name": "walls", "match": "class=IfcWall"},
                {"name": "girders", "match": "class=IfcBeam"},
            ],
            "joint": [
                {
                    "between": list(pair),
                    "compression_kn": min(strength_kn.get(side, np.inf) for side in pair),
                }
                for pair in pairs
            ],
            "seconds": 10,
            "event": [{"kind": "remove", "match": CORNER}],
        }


@dataclass(frozen=True)
class ReinforcedCollapse(HighRise):
    """Nearly every joint becomes a fibre section, so its panels are twice as large."""

    element_size_m: float = parameter(3.0, "The size of the slabs' and walls' panels", 0.45, 12)

    def settings(self) -> dict[str, Any]:
        event = {"kind": "remove", "match": "column-1-*"}
        run = {"engine": "nscd", "seconds": 10}
        return super().settings() | run | {"event": [event]}
