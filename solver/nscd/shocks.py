"""Breaking the brittle bonds that a shock would break, if a long step had not spread it out.

An impact passes on the same impulse whatever the step, so its force falls as the step grows. A
ductile or softening joint fails by its deformation, and hardly minds. But a brittle one fails by
its force, so long steps would leave the debris too coarse, and its heap too high.

With F0, F1 and F2 a row's forces in three steps of the length h, its spike is the part of F1 that
stands out from both neighbours. That impulse is taken to have passed in the time t:

    peak = F1 + (h / t - 1) spike

A load that lasts has no spike, and a smooth vibration next to none.
"""

from typing import TYPE_CHECKING

import numpy as np

from ...model.arrays import Floats, Ints
from ...model.joints import BENDING_U, BENDING_V, COMPRESSION, SHEAR, TENSION, TORSION
from ..joints.laws import LAWS
from .constraints.bond import break_bond
from .runtime.jit import inlined, kernel
from .state import BOND, BOND_KIND, Record, Records

if TYPE_CHECKING:
    from .world import World

# s: the time t. It is the step of the quality `exact`, whose debris the longer steps should match.
SHOCK_TIME = 1e-3


class Shocks:
    def __init__(self, world: "World") -> None:
        self.world, self.joints = world, np.empty(0, np.int64)
        self.forces = np.empty((0, 2, 6), np.float32)  # F0 and F1

    def watch(self) -> None:
        """From the next step on, follow the brittle bonds that are whole."""
        world = self.world
        is_bonded = world.slots["state"][: world.joints] == BOND
        is_bonded &= world.slots["kind"][: world.joints] == BOND_KIND
        self.joints = np.flatnonzero(
            is_bonded & (world.bonds["law"] == list(LAWS).index("brittle"))
        )
        forces = world.constraints["impulse"][self.joints, None, :6] / world.context["step"]
        self.forces = np.repeat(forces, 2, axis=1).astype(np.float32)

    def stop(self) -> None:
        """The steps are short again."""
        self.joints, self.forces = self.joints[:0], self.forces[:0]

    def break_bonds(self, *, compiling: bool = False) -> None:
        """Call it once a step's impulses are stored."""
        if len(self.joints) or compiling:
            world, followed = self.world, (self.joints, self.forces)
            gain = max(world.context["step"] / SHOCK_TIME - 1, 0.0)
            records = world.slots, world.constraints, world.bonds
            count = _break_shocked(world.contexts, gain, *followed, records, world.spent)
            self.joints, self.forces = self.joints[:count], self.forces[:count]


@kernel
def _break_shocked(
    contexts: Records,
    gain: float,
    joints: Ints,
    forces: Floats,
    records: tuple[Records, Records, Records],
    spent: Floats,
) -> int:
    """Moves the joints that are still bonded to the front, and returns how many they are."""
    context, (slots, constraints, bonds), count = contexts[0], records, 0
    per_step = 1 / context.step
    for k in range(len(joints)):
        joint = joints[k]
        if slots[joint].state != BOND:
            continue
        impulse, peak = constraints[joint].impulse, forces[k, 0]
        for row in range(6):
            middle = forces[k, 1, row]
            rise, fall = middle - forces[k, 0, row], middle - impulse[row] * per_step
            spike = max(min(rise, fall), 0.0) + min(max(rise, fall), 0.0)
            peak[row] = middle + gain * spike
        mode = _failing_mode(bonds[joint], peak)
        if mode >= 0:
            bonds[joint].mode = mode
            break_bond(context, slots[joint], constraints[joint], bonds[joint], spent)
            continue
        for row in range(6):
            forces[count, 0, row] = forces[k, 1, row]
            forces[count, 1, row] = impulse[row] * per_step
        joints[count], count = joint, count + 1
    return count


@inlined
def _failing_mode(bond: Record, force: Floats) -> int:
    """Or -1. This is `solver.joints.envelope.usage`, with compression positive."""
    strength, left = bond.strength, bond.weakened * bond.strength_left
    pressed, crushing = max(force[2], 0.0), strength[COMPRESSION] * bond.weakened
    if pressed > crushing:
        return COMPRESSION
    if force[0] ** 2 + force[1] ** 2 > (strength[SHEAR] * left + bond.growth * pressed) ** 2:
        return SHEAR
    lever_u, lever_v = bond.lever[0], bond.lever[1]
    if abs(force[5]) > strength[TORSION] * left + bond.growth * pressed * min(lever_u, lever_v):
        return TORSION
    uncrushed = max(1 - bond.interacts * pressed / (crushing + 1e-9), 1e-3)
    pull = max(-force[2], 0.0) / (strength[TENSION] * left + 1e-9)
    about_u = _bent(force[3], strength[BENDING_U] * left, lever_u, (pressed, crushing, uncrushed))
    about_v = _bent(force[4], strength[BENDING_V] * left, lever_v, (pressed, crushing, uncrushed))
    most = max(pull, about_u, about_v)
    if max(most, bond.interacts * (pull + about_u + about_v)) <= 1:
        return -1
    return TENSION if pull == most else BENDING_U if about_u == most else BENDING_V


@inlined
def _bent(moment: float, strength: float, lever: float, axial: tuple[float, float, float]) -> float:
    """The share of its strength that a moment uses."""
    pressed, crushing, uncrushed = axial
    limit = min(strength + lever * pressed, max(strength, lever * crushing) * uncrushed)
    return abs(moment) / (limit + 1e-9)
