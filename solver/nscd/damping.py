"""Giving each structure's sway the stated damping ratio.

The joints' dashpots, c times their stiffness, damp the frequency omega by the ratio c omega / 2.
That is the stated ratio zeta at the sag's frequency only. Each mode of sway gets the difference as
a modal damper. With the modal velocity s = shape . M v, each step h changes the velocities by

    -h rate share s shape,        rate = 2 zeta omega - c omega^2

`share` is the part of s that strains the bonds elastically, which is measured from their forces.
It is one in a vibration, and nothing while a structure falls, rocks, slides or yields.

Cracks leave reinforced concrete the share k of its stiffness. The measured share is then k too, and
the frequency sqrt(k) omega. So the stated ratio needs the share sqrt(k), which is what it gets.

A sway that is faster than the sag has a negative rate, and gets back some of what the dashpots
take. They take at least c (omega share s)^2, so the share is squared there.
"""

import numpy as np

from ...builder.joints import supported
from ...loads.actions import Actions
from ...model.arrays import Floats, Ints, sum_by
from ...model.joints import DRY
from ...model.model import Model
from ...model.sections import REINFORCED
from ..statics.sway import Sway, structure_of_joints, sway_modes
from .runtime.jit import kernel
from .setup import static_stiffness
from .state import AWAKE, BOND, BOND_KIND, DAMPING, FIBRE_KIND, SEAT, Records, record
from .world import World

_STEPS_PER_LOOK = 8  # between two measurements of the share
_MEMORY = 0.3  # rad of a mode's vibration, over which its share is averaged
_RIGID = 0.15  # a motion with a smaller elastic share is not damped at all
_FASTEST = 0.5  # rad in a step: a faster mode is left to the dashpots and the integrator
_MOST_RETURNED = 0.8  # of what the dashpots take, so that an error in the share adds no energy

_MODE = record(
    gain="f8",  # h rate share
    speed="f8",  # s, in the latest step
    travel="f8",  # the integral of s
    elastic="f8",  # the modal displacement that the bonds' forces show
)


def sway_damper(model: Model, actions: Actions, world: World) -> "SwayDamper | None":
    """None where nothing would set a structure swaying, or `damping_hz` says what to damp."""
    settings, pairs = model.scenario.nscd, model.joints.pairs
    if model.meshed or settings.damping_hz or not (settings.damping_ratio and model.is_disturbed):
        return None
    free = model.standing & ~model.groups.support
    # What a jack holds is not free to sway: leave out all that is joined to it.
    driven = np.any([np.zeros_like(free), *(jack.elements for jack in actions.drivings)], axis=0)
    free &= ~supported(pairs[np.append(free, False)[pairs].all(axis=1)], driven)
    if not np.append(free, False)[pairs[model.joints.kind != DRY]].any():
        return None
    masses, elements = np.zeros((len(free), 6, 6)), world.bodies[: len(free)]
    masses[:, :3, :3], masses[:, 3:, 3:] = (
        model.mass[:, None, None] * np.eye(3),
        elements["inertia"],
    )
    joints, plane = world.joined.joints, int(world.context["plane"])
    stiffness = static_stiffness(joints, world.fibres.stiffness)
    return SwayDamper(model, world, sway_modes(model, joints, stiffness, masses, free, plane))


class SwayDamper:
    def __init__(self, model: Model, world: World, sway: Sway) -> None:
        self.world, self.sway, self.support = world, sway, model.groups.support
        self.modes, self.steps = np.zeros(sway.frequency.shape, _MODE), 0
        self.attached = sway.structure.copy()  # -1 for an element that has come off
        self.of_joint = structure_of_joints(sway.structure, world.joined.joints)
        is_damped = sway.frequency * world.context["step"] < _FASTEST
        self.frequency = np.where(is_damped, sway.frequency, 0)
        self.kept = np.exp(-self.frequency * world.context["step"] * _STEPS_PER_LOOK / _MEMORY)
        # The share is a least-squares slope. These are its two sums, and the latest point.
        self.covariance, self.variance = np.zeros((2, *self.modes.shape))
        self.latest = self._displacements()
        self.states = np.zeros((2, world.joints), int)
        self._follow_joints()

    def before_step(self) -> None:
        world, sway = self.world, self.sway
        if not self.frequency.any():
            return
        shapes = self.attached, sway.shape, sway.momentum
        world.spent[DAMPING] += _damp(
            world.context["step"], world.state, world.velocity, shapes, self.modes
        )
        if self.steps % _STEPS_PER_LOOK == 0:
            self._follow_joints()
            self._measure_shares()
        self.steps += 1

    def _displacements(self) -> Floats:
        """Of each mode: as the bodies have moved, and as the bonds' forces show it."""
        world, modes, step = self.world, self.modes, self.world.context["step"]
        arrays = world.slots, world.constraints, world.bonds
        _measure_strain(step, arrays, self.of_joint, self.sway.strain, modes)
        lead = (1 - world.context["theta"]) * step
        return np.array([modes["travel"] - lead * modes["speed"], modes["elastic"]])

    def _measure_shares(self) -> None:
        before, self.latest = self.latest, self._displacements()
        moved, strained = self.latest - before
        self.covariance = self.kept * self.covariance + moved * strained
        self.variance = self.kept * self.variance + moved * moved
        slope = self.covariance / (self.variance + 1e-300)
        share = np.clip((slope - _RIGID) / (1 - _RIGID), 0, 1)
        cracked = np.sqrt(slope.clip(0, 1)) * np.clip(2 * slope / _RIGID - 1, 0, 1)
        slower = np.where(self.has_cracks, cracked, share)
        step = self.world.context["step"]
        self.modes["gain"] = step * self.rate * np.where(self.rate < 0, share**2, slower)

    def _follow_joints(self) -> None:
        """Once joints have changed, find which elements are still attached, and the rates."""
        world, sway = self.world, self.sway
        slots = world.slots[: world.joints]
        state, kind = slots["state"], slots["kind"]
        if (state == self.states[0]).all() and (kind == self.states[1]).all():
            return
        has_lost = (state < self.states[0]).any()
        self.states[:] = state, kind
        joints, rows = world.joined.joints, np.flatnonzero(self.of_joint >= 0)
        if has_lost:
            self.attached[~supported(joints.pairs[state >= SEAT], self.support)] = -1

        def summed(values: Floats) -> Floats:
            return sum_by(self.of_joint[rows], values, len(self.modes))

        # The integrator damps as a dashpot does, and a fibre section as one of at least a step.
        step, dashpot = world.context["step"], world.context["damping"]
        viscosity = dashpot + (2 * world.context["theta"] - 1) * step
        sections = np.flatnonzero((kind == FIBRE_KIND) & (self.of_joint >= 0))
        energy = (world.fibres.stiffness[sections, :, None] * sway.strain[sections] ** 2).sum(
            axis=1
        )
        in_sections = self.frequency**2 * sum_by(self.of_joint[sections], energy, len(self.modes))
        viscosity = viscosity + in_sections * (world.fibres.lag * step - viscosity)
        rate = 2 * world.settings.damping_ratio * self.frequency - viscosity * self.frequency**2
        cracks = (kind == FIBRE_KIND) & (state == BOND) & (joints.sections.family == REINFORCED)
        self.has_cracks = summed(cracks[rows] * 1.0)[:, None] > 0
        broken = (state != BOND) & (joints.kind != DRY)
        is_whole = summed(broken[rows] * 1.0)[:, None] == 0
        self.rate = np.maximum(rate, -_MOST_RETURNED * dashpot * self.frequency**2 * is_whole)


@kernel
def _damp(
    step: float, state: Ints, velocity: Floats, shapes: tuple[Ints, Floats, Floats], modes: Records
) -> float:
    """Returns the kinetic energy that is taken."""
    structure, shape, momentum = shapes
    for of_structure in modes:
        for mode in of_structure:
            mode.speed = 0.0
    for k in range(len(structure)):
        if structure[k] >= 0 and state[k] == AWAKE:
            for row in range(6):
                for i in range(3):
                    modes[structure[k], i].speed += momentum[k, row, i] * velocity[k, row]
    for of_structure in modes:
        for mode in of_structure:
            mode.travel += step * mode.speed
    taken = 0.0
    for k in range(len(structure)):
        if structure[k] >= 0 and state[k] == AWAKE:
            for row in range(6):
                change = impulse = 0.0
                for i in range(3):
                    mode = modes[structure[k], i]
                    change -= mode.gain * mode.speed * shape[k, row, i]
                    impulse -= mode.gain * mode.speed * momentum[k, row, i]
                taken -= impulse * (velocity[k, row] + change / 2)
                velocity[k, row] += change
    return taken


@kernel
def _measure_strain(
    step: float,
    arrays: tuple[Records, Records, Records],
    structure: Ints,
    strain: Floats,
    modes: Records,
) -> None:
    slots, constraints, bonds = arrays
    for of_structure in modes:
        for mode in of_structure:
            mode.elastic = 0.0
    for k in range(len(structure)):
        if structure[k] >= 0 and slots[k].state == BOND:
            for row in range(6):
                force = -constraints[k].impulse[row] / step
                if slots[k].kind == BOND_KIND:
                    force = bonds[k].stiffness[row] * bonds[k].strain[row]
                for i in range(3):
                    modes[structure[k], i].elastic += force * strain[k, row, i]
