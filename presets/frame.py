"""Flat slabs on a grid of columns."""

from dataclasses import dataclass
from itertools import pairwise, product
from typing import Any

import numpy as np

from ..geometry.solids import box
from ..model.structure import Structure, assemble
from .design import Design


def frame(storeys: int = 3, bays: int = 2, span: float = 3.5, height: float = 3.0) -> Structure:
    """Columns are named by storey and grid: `column-1-A2`."""
    column, slab = 0.4, 0.2
    grid = np.arange(bays + 1) * span
    # Each column carries the middle of a panel, and further panels bridge between those.
    edges = np.r_[-column / 2, (np.arange(2 * bays) + 0.5) * span / 2, grid[-1] + column / 2]
    meshes, labels = [], []
    for storey in range(1, storeys + 1):
        floor, ceiling = (storey - 1) * height, storey * height - slab
        level = {"storey": f"Level {storey}"}
        for (i, x), (j, y) in product(enumerate(grid), repeat=2):
            half = column / 2
            meshes.append(box((x - half, y - half, floor), (x + half, y + half, ceiling)))
            name = f"column-{storey}-{chr(ord('A') + i)}{j + 1}"
            labels.append({"name": name, "class": "IfcColumn", **level})
        for k, ((x0, x1), (y0, y1)) in enumerate(product(pairwise(edges), repeat=2)):
            meshes.append(box((x0, y0, ceiling), (x1, y1, ceiling + slab)))
            labels.append({"name": f"slab-{storey}-{k + 1}", "class": "IfcSlab", **level})
    return assemble(meshes, labels)


@dataclass(frozen=True)
class Frame(Design):
    def structure(self) -> Structure:
        return frame()


@dataclass(frozen=True)
class Collapse(Frame):
    def settings(self) -> dict[str, Any]:
        return {"event": [{"kind": "remove", "at_s": 0.5, "match": "column-1-[BC]*"}]}
