"""What contact dynamics adds for soil: worn pieces, a friction that softens, and loose contacts.

Where slip lines cross, a slip along one sets a step into the other. Rigid corners would catch on
it, and lock the soil after a fraction of a millimetre, whereas those of real clods crumble. So a
piece of soil collides with its skin and its sharp edges worn off. Its mass and joints stay whole.
"""

from typing import TYPE_CHECKING

import numpy as np

from ...geometry.wearing import worn
from ...model.arrays import Floats
from ...model.joints import LEAST_COHESION, Joints
from ...model.model import Model
from .loose_soil import PIECE, SPRING, loosen, resist_rolling
from .state import FRICTION, Records

if TYPE_CHECKING:
    from .world import World

# Of a piece's thickness, and at most in m. It has to exceed the elastic steps between pieces. More
# makes a loose heap smaller.
_SKIN, _THICKEST_SKIN = 0.02, 0.01


def skins(model: Model) -> Floats:
    """m, for each element and last for the ground."""
    skin = np.minimum(_SKIN * model.bodies.thickness, _THICKEST_SKIN)
    return np.append(skin * model.groups.is_soil, 0)


def worn_parts(skin: Floats, half: Floats, points: dict[int, Floats]) -> dict[int, Floats]:
    """The points of the parts that are no boxes. Boxes have no sharp edges, and `half` shrinks."""
    boxes = np.setdiff1d(np.flatnonzero(skin), list(points))
    half[boxes] = np.maximum(half[boxes] - skin[boxes, None], half[boxes] / 2)
    return {
        part: worn(cloud, skin[part]) if skin[part] else cloud for part, cloud in points.items()
    }


class Earth:
    def __init__(self, model: Model, joints: Joints, bodies: Records) -> None:
        groups = model.groups
        self.pieces = np.zeros(len(bodies) if groups.is_soil.any() else 0, PIECE)
        self.springs = np.zeros(0, SPRING)
        if len(self.pieces):
            elements = self.pieces[: len(model.structure)]
            elements["radius"] = model.bodies.thickness / 2 * groups.is_soil
            elements["friction"] = groups.friction[groups.of_element]
            self.pieces["inverse_inertia"] = np.linalg.eigvalsh(bodies["inverse_inertia"])[:, -1]
        self.rows = np.flatnonzero(joints.in_soil)
        self.softening = self.rows[joints.first_friction[self.rows] > joints.friction[self.rows]]
        self.residual = joints.friction[self.softening]
        self.drop = joints.first_friction[self.softening] - self.residual

    def prepare(self, world: "World") -> None:
        """Call it in each step, once the constraints are laid out."""
        self._soften(world.bonds)
        if len(self.pieces):
            self._act_on_contacts(world)

    def _act_on_contacts(self, world: "World") -> None:
        if added := len(world.slots) - len(self.springs):
            self.springs = np.concatenate([self.springs, np.zeros(added, SPRING)], dtype=SPRING)
        step, lanes = float(world.context["step"]), world.layout[1]
        pairs = lanes[lanes >= world.joints]
        records = world.bodies, world.slots, world.constraints, self.pieces
        tables = world.previous_velocity, world.velocity, world.inverse_masses
        loosen(pairs, records)
        world.spent[FRICTION] += resist_rolling(step, pairs, records, self.springs, tables)

    def _soften(self, bonds: Records) -> None:
        """The friction falls as the cohesion has."""
        if len(self.rows):
            bonds["weakened"][self.rows] = np.maximum(bonds["weakened"][self.rows], LEAST_COHESION)
            left = bonds["strength_left"][self.softening]
            bonds["growth"][self.softening] = self.residual + left * self.drop
