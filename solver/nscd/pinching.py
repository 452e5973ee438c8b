"""Keeping a shard that heavy pieces pinch from being shot away.

Such a shard passes on impulses thousands of times its own momentum. Whatever share of them an
unconverged step leaves unbalanced becomes its velocity, which may then be a bullet's. No push by
the heavy pieces could make it much faster than they are, so it is held to that.

What is left unbalanced also spins it. The contacts take a step's turn as small, so a shard that
turns by more drives its corners into its neighbours, is pushed out harder, and spins faster still.
"""

from typing import TYPE_CHECKING

import numpy as np

from ...model.arrays import Floats, Ints, length
from .state import FIXED, INTEGRATOR

if TYPE_CHECKING:
    from .world import World

_LIGHT = 1e-3  # of the heaviest free or driven body's mass
_FASTEST, _HARMLESS = 3.0, 10.0  # times the heavy bodies' top speed, and m/s
_MOST_TURN = 1.0  # rad in a step


def hold_pinched(world: "World", residual: float) -> None:
    """Call it after the solve, before the positions move."""
    if residual <= world.context["tolerance"]:
        return
    _hold_spins(world)
    _hold_speeds(world)


def _hold_spins(world: "World") -> None:
    turn = length(world.velocity[:, 3:6]) * world.context["step"]
    quick = np.flatnonzero(turn > _MOST_TURN)
    if len(quick := quick[world.bodies["state"][quick] != FIXED]):
        earlier = length(world.previous_velocity[quick, 3:6]) * world.context["step"]
        shares = np.maximum(earlier, _MOST_TURN) / turn[quick]  # one in free flight keeps its spin
        _slow(world, quick, slice(3, 6), np.minimum(shares, 1))


def _hold_speeds(world: "World") -> None:
    velocity, bodies = world.velocity, world.bodies
    if not len(quick := np.flatnonzero(length(velocity[:, :3]) > _HARMLESS)):
        return
    mass, is_free = bodies["mass"], bodies["state"] != FIXED
    can_pinch = is_free | velocity[:, :6].any(axis=1)  # as a collider on its path does
    is_light = is_free & (mass < _LIGHT * mass[can_pinch].max(initial=0))
    # A blast may rightly throw a shard faster than anything else.
    quick = quick[is_light[quick] & ~bodies["push"][quick].any(axis=1)]
    limit = max(_FASTEST * length(velocity[~is_light, :3]).max(), _HARMLESS)
    limits = np.maximum(limit, 1.1 * length(world.previous_velocity[quick, :3]))
    shares = limits / length(velocity[quick, :3])
    if (is_over := shares < 1).any():
        _slow(world, quick[is_over], slice(6), shares[is_over])


def _slow(world: "World", rows: Ints, columns: slice, shares: Floats) -> None:
    before = world.kinetic_energy().sum()
    world.velocity[rows, columns] *= shares[:, None]
    world.spent[INTEGRATOR] += before - world.kinetic_energy().sum()
