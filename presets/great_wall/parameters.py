"""A section's dimensions, its damage and its repairs."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...model.arrays import Floats
from ..design import Design, parameter

# Table 1 of the paper: a block's length, its depth into the wall, and its height.
BRICK, CAP, STONE = (0.37, 0.17, 0.08), (0.37, 0.34, 0.11), (1.06, 0.17, 0.32)
PAPERS_RUBBLE = 0.163  # m: it gives pieces of about 0.15 x 0.17 x 0.2 m
WYTHES = 2 * BRICK[1]
_STEPPED = 8  # degrees


@dataclass(frozen=True)
class Parameters(Design):
    length_m: float = parameter(9.3, "The length", 2, 100)
    width_m: float = parameter(4.0, "The width", 1.5, 12)
    base_m: float = parameter(3.9, "The height of the stone base", 0.9, 12)
    parapet_m: float = parameter(0.5, "The height of the parapets, on both sides", 0.3, 2)
    battlement_m: float = parameter(1.1, "The height of the battlement, on the front one", 0.3, 2)
    slope_degrees: float = parameter(0.0, "The slope; from 8° on there are steps", 0, 35)
    rubble_m: float = parameter(
        0.48, "The size of the fill's pieces; the paper's is 0.163", 0.15, 1.5
    )
    seed: int = parameter(0, "Another seed gives other stones and rubble", 0, 2**31)
    left_end: bool = parameter(True, "A rigid end wall at -X, the lower end")
    right_end: bool = parameter(True, "A rigid end wall at +X")
    ridge_m: float = parameter(1.0, "The height of the ridge beneath", 0, 30)
    terrain: str = parameter("", "A mesh file of the site, in place of the ridge")

    cohesion: float = parameter(1.0, "Damage: the share of the fill's cohesion that is left", 0, 1)
    mortar: float = parameter(1.0, "Damage: the share of the brickwork's bond; 0 is cracked", 0, 1)
    facing_mortar: float = parameter(1.0, "Damage: the share of the front facing's bond", 0, 1)
    wythes_parted: bool = parameter(False, "Damage: the wythes have no bond with each other")
    lost_facing_m: float = parameter(0.0, "Damage: the width of facing lost from the front", 0, 100)
    bulge_m: float = parameter(0.0, "Damage: how far the front's middle stands out", 0, 0.6)
    battlement_lean_degrees: float = parameter(0.0, "Damage: the battlement's inward lean", 0, 40)
    parapet_lean_degrees: float = parameter(0.0, "Damage: the rear parapet's inward lean", 0, 40)
    settlement_m: float = parameter(0.0, "Damage: how far the fill sinks during the run", 0, 0.5)

    repointing_mpa: float = parameter(0.0, "Repair: new mortar; the paper's has 0.36", 0, 5)
    grout_mpa: float = parameter(
        0.0, "Repair: the grouted fill's cohesion; sound, it has 0.1", 0, 5
    )
    header_every: int = parameter(0, "Repair: a course of headers in every so many", 0, 20)
    buttresses: int = parameter(0, "Repair: how many buttresses stand against the front", 0, 40)
    buttress_m: float = parameter(1.6, "Repair: how far a buttress's foot stands out", 0.8, 5)

    fill: Literal["blocks", "soil"] = parameter(
        "blocks", "Brittle blocks as in the paper, or a core and loose rubble of soil"
    )
    rain_m: float = parameter(0.5, "Damage: how deep a fill of soil loses its cohesion", 0.05, 12)
    cracked_feet: bool = parameter(False, "Damage: the parapets have no bond with the facing")
    fill_sinks: bool = parameter(False, "A settlement moves the whole fill, as one rigid body")

    @property
    def has_steps(self) -> bool:
        return self.slope_degrees >= _STEPPED

    @property
    def gradient(self) -> float:
        return float(np.tan(np.radians(self.slope_degrees)))

    @property
    def leans(self) -> tuple[float, float]:
        """The lean of the battlement and of the rear parapet, in radians."""
        return np.radians(self.battlement_lean_degrees), np.radians(self.parapet_lean_degrees)

    @property
    def fill_top(self) -> float:
        """The fill's height: its pavement is flush with the foot of the wall that leans most."""
        return self.base_m - BRICK[2] - WYTHES * float(np.sin(max(self.leans)))

    @property
    def settled_top(self) -> float:
        return self.fill_top - self.settlement_m * (not self.fill_sinks)

    def frame(self, *, rear: bool = False) -> Floats:
        """The transform that shears a level wall onto the slope, mirrored for the rear side."""
        matrix = np.eye(4)
        matrix[2, 0], matrix[1] = self.gradient, (0, -1, 0, self.width_m) if rear else (0, 1, 0, 0)
        return matrix
