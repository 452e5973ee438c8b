"""Everything that Bullet is to be told, worked out before any object is made."""

from dataclasses import dataclass, replace

import numpy as np

from ...loads.actions import actions_of
from ...model.arrays import Floats
from ...model.colliders import Colliders
from ...model.errors import InputError, listing
from ...model.limits import BYTES_PER_CONSTRAINT, MOST_CONSTRAINTS
from ...model.model import Model
from ...model.motion import Shaking
from ...model.progress import finish
from ..statics.balance import instability
from .breaks import Gauges, make_gauges
from .constraints import Constraints, count_constraints, make_constraints
from .crumbling import overloaded_pieces
from .friction import body_friction
from .impacts import find_hits
from .sharing import sharing_warnings
from .soil import soil_warnings
from .time_step import Impacts, choose_clock, find_loading

_ENOUGH_KEPT = 0.85  # of the ground's peak acceleration; with less, the build warns
# CPU s for one iteration of one constraint, as measured on real buildings. Only its order matters.
_ITERATION_SECONDS = 2e-7
_SLOW = 5  # minutes for each simulated second, from which the build warns


@dataclass(frozen=True)
class Plan:
    colliders: Colliders
    constraints: Constraints
    gauges: Gauges
    friction: Floats  # of each body, and last the ground's
    softness: float
    warnings: list[str]  # of what contact dynamics would do better
    unchecked: list[str]  # the reasons why a run in which nothing falls is inconclusive
    impacts: Impacts


def check_size(model: Model, count: int | None = None) -> None:
    single = model.scenario.thresholds == "single"
    count = count or count_constraints(model.joints, model.scenario.thresholds)
    if count > MOST_CONSTRAINTS and not model.scenario.bullet.allow_large:
        fewer = "" if single else "one threshold a joint (--thresholds single), "
        raise InputError(
            f"{len(model.joints):,} joints need about {count:,} constraints and "
            f"{count * BYTES_PER_CONSTRAINT / 1e9:.1f} GB, past the limit of {MOST_CONSTRAINTS:,}. "
            f"Choose the engine nscd, which needs none. Or use {fewer}fewer or larger elements, or "
            "go on regardless (--allow-large; in Blender, Allow very large builds)."
        )


def _peak_kept(shaking: Shaking, frame_seconds: float) -> float:
    """The share of the ground's peak acceleration that is left in the frames' means."""
    if not shaking.traces:
        return 1.0
    times = np.arange(0, shaking.end, frame_seconds)
    felt = np.abs([shaking.mean_acceleration(time, time + frame_seconds) for time in times]).max()
    return float(felt / max(np.abs(trace.acceleration).max() for trace in shaking.traces))


def make_plan(model: Model, colliders: Colliders, frame_seconds: float) -> Plan:
    joints, scenario, groups = model.joints, model.scenario, model.groups
    room = np.append(colliders.setback, colliders.clearance / 2)[joints.pairs].sum(axis=1)
    down = actions_of(model).down_at(np.inf)
    loading = find_loading(
        model.bodies, model.mass, joints, groups.support, model.standing, down, room
    )
    shaken = model.schedule.shaking.end > 0
    constraints = make_constraints(joints, loading, scenario.thresholds, shaken)
    check_size(model, len(constraints))
    friction, acting = body_friction(groups.friction, groups.of_element, joints)

    def between(joint: int) -> str:
        return listing(np.append(model.structure.names, "the ground")[joints.pairs[joint]].tolist())

    hits, thrusts = find_hits(model), -loading.forces[:, 2].min(axis=1)
    clock = choose_clock(
        loading.softness, len(constraints), frame_seconds, scenario.bullet, hits.impacts
    )
    unstable = finish(instability(model, actions_of(model).lasting(), thrusts, thorough=False))
    warnings = soil_warnings(model) + sharing_warnings(model, loading)
    passing = hits.tunnelling(clock)
    if unstable:
        warnings.append(
            f"{unstable[0].upper()}{unstable[1:]}. Bullet cannot show that, and may leave it "
            "standing. Choose the engine nscd."
        )
    if passing:
        warnings.append(
            f"At Bullet's {clock.substeps} substeps, {passing}. Raise them, or choose the "
            "engine nscd."
        )
    if shoving := hits.shoving(clock):
        warnings.append(
            f"At Bullet's {clock.iterations} iterations, {shoving}. Choose the engine nscd."
        )
    if (error := np.abs(acting - joints.friction)).max(initial=0) > 0.01:
        worst = int(error.argmax())
        warnings.append(
            "Bullet multiplies the friction of two bodies, so it cannot give every pair its own. "
            f"The largest error is between {between(worst)}, which slide at {acting[worst]:.2f} "
            f"in place of {joints.friction[worst]:.2f}."
        )
    if clock.softness > 3 * loading.softness:
        worst = int((loading.strain / room).argmax())
        warnings.append(
            f"At {clock.substeps} substeps and {clock.iterations} iterations, joints are too soft "
            f"for their load, most of all that between {between(worst)}. Raise the substeps, or "
            "avoid heavy elements on very light ones."
        )
    if (kept := _peak_kept(model.schedule.shaking, frame_seconds)) < _ENOUGH_KEPT:
        warnings.append(
            f"Bullet feels the ground's mean acceleration in each frame, which has {kept:.0%} of "
            "its peak. Raise the frame rate, or choose the engine nscd."
        )
    if len(model.schedule.blows.element):
        warnings.append(
            "Bullet spreads a blast's impulse over a whole frame, so joints feel less than its "
            "peak. For the damage, choose the engine nscd."
        )
    iterations = len(constraints) * clock.iterations / clock.substep_seconds
    if (minutes := iterations * _ITERATION_SECONDS / 60) > _SLOW:
        warnings.append(
            f"Bullet will take roughly {float(f'{minutes:.1g}'):,.0f} minutes for each simulated "
            "second. Choose the engine nscd, which is much faster on a model of this size."
        )
    gauges = make_gauges(model.bodies, joints, loading, room, scenario.thresholds)
    gauges = replace(gauges, overloaded=overloaded_pieces(model, loading))
    unchecked = list(filter(None, (unstable, passing)))
    return Plan(
        colliders,
        constraints,
        gauges,
        friction,
        loading.softness,
        warnings,
        unchecked,
        hits.impacts,
    )
