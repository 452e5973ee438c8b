"""Whether the pieces of a run that stands would have broken, had they been shorter."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from ..builder.members import minor_parts
from ..loads.actions import Lasting, actions_of
from ..loads.fields import field_forces
from ..model.arrays import Bools, Floats, length
from ..model.errors import listing
from ..model.frame import Frame
from ..model.model import Model
from ..model.progress import Work, within
from ..results.verdict import Caveats, names_of
from ..solver.statics.balance import closed_forces
from ..solver.statics.insides import Insides, long_axes, look_inside
from .refining import Refined
from .standing import SUSPECT, Solved, solve, solve_inside, solve_shorter, unjudged, usage_inside

_STEADY = 0.2  # s: a push that lasts longer counts as a static load
_JOLT = 1.25  # a peak that exceeds the static stress by less is left to the static solve
_AFFORDABLE, _FEWEST_STEPS = 1_500_000, 100  # steps of the static solves times joints, and steps
_PATIENCE = 10  # times those steps, for a model that only settles


class HardestMoments:
    """For each long piece, its joints' forces in the frame in which they were largest."""

    def __init__(self, model: Model) -> None:
        count = len(model.structure)
        self.pairs = model.joints.pairs % (count + 1)
        self.is_long = np.append(long_axes(model).any(axis=1), False)
        self.arm = np.append(model.bodies.half.max(axis=1), 0)[self.pairs] / 2
        self.hardest = np.zeros(count + 1)
        self.forces: Floats | None = None  # (J, 2, 6); None if the engine gives none
        self.at_rest = np.zeros((len(self.pairs), 6))  # in the first frame

    def add(self, frame: Frame) -> None:
        if frame.joint_forces is None or not self.is_long.any():
            return
        forces = np.nan_to_num(frame.joint_forces, posinf=0, neginf=0)
        if self.forces is None:
            self.forces, self.at_rest = np.zeros((len(forces), 2, 6)), forces
        moments = length(forces[:, None, :3]) * self.arm + length(forces[:, None, 3:])
        load = np.bincount(self.pairs.ravel(), moments.ravel(), len(self.hardest))
        joint, side = np.nonzero((self.is_long & (load > self.hardest))[self.pairs])
        self.forces[joint, side], self.hardest = forces[joint], np.maximum(self.hardest, load)


JudgePieces: TypeAlias = Callable[[Model, HardestMoments, float], Work[Caveats]]


def judge_long_pieces(model: Model, moments: HardestMoments, seconds: float) -> Work[Caveats]:
    """After a run of so many seconds.

    A piece that may be overstressed is cut, and a static solve decides. Its utilisation there is
    then raised by as much as the motion has added to the lasting loads.
    """
    if not moments.is_long.any():
        return Caveats()
    state, peaks = lasting_by(model, seconds), moments.forces
    insides = look_inside(model, closed_forces(model, state) if peaks is None else peaks)
    if not (insides.suspicion > SUSPECT).any():
        return Caveats()
    is_over, finer = (insides.usage > 1) | np.isinf(insides.suspicion), None
    if not (len(model.springs) or actions_of(model).drivings):
        steps = max(_AFFORDABLE // len(model.joints), _FEWEST_STEPS)
        if _is_untouched(model):
            checked = yield from within(_as_checked(Refined.of(model, state)), _PATIENCE * steps)
            if checked:
                return Caveats(warnings=_cracks(model, checked))
        finer = yield from within(_solve_shorter(Refined.of(model, state), insides), steps)
    if finer and finer.equilibrium.failure:
        is_over = _failing(finer)
    elif finer:
        if peaks is None or _is_untouched(model):
            is_over[:] = False
        else:
            steady = (moments.at_rest, closed_forces(model, state))
            static = np.maximum(*(look_inside(model, forces).usage for forces in steady))
            jolted = insides.usage * np.where(
                static > 0, np.minimum(usage_inside(finer), static), 1
            )
            is_over &= (insides.usage > _JOLT * static) & (jolted > static)
        is_over[finer.refined.origin[unjudged(finer.insides)]] = True
        if not is_over.any():
            return Caveats(warnings=_cracks(model, finer))
    return overstressed(model, is_over) if is_over.any() else Caveats()


def _is_untouched(model: Model) -> bool:
    """Its only motion then is that of settling, as the cracks open that its weight makes."""
    return not model.is_disturbed and bool((model.standing | minor_parts(model)).all())


def _as_checked(whole: Refined) -> Work[Solved | None]:
    """The static check's own solution, if it cuts pieces and finds that all of them hold."""
    solved = yield from solve_inside((yield from solve(whole)))
    holds = not (solved.equilibrium.failure or unjudged(solved.insides).any())
    return solved if holds and solved.refined.times else None


def _solve_shorter(whole: Refined, insides: Insides) -> Work[Solved | None]:
    """None if statics cannot tell, as when it finds no equilibrium for the whole pieces either."""
    if not (finer := (yield from solve_shorter(whole, insides))):
        return None
    finer = yield from solve_inside(finer)
    is_moot = finer.equilibrium.failure and (yield from solve(whole)).equilibrium.failure
    return None if is_moot else finer


def _failing(finer: Solved) -> Bools:
    """The elements of the run that were cut, and failed then."""
    refined = finer.refined
    for is_likely in (
        usage_inside(finer) > 1,
        finer.refined.largest(finer.equilibrium.falling) > 0,
    ):
        if (refined.is_cut & is_likely).any():
            return refined.is_cut & is_likely
    return refined.is_cut


def overstressed(model: Model, pieces: Bools) -> Caveats:
    names = names_of(model, pieces)
    warning = (
        f"Pieces are overstressed inside, but too long to break in this run: {listing(names)}. Cut "
        "them shorter (--refine or --element-size; in Blender, Prepare and Build), or see the "
        "static check."
    )
    return Caveats([f"overstressed pieces are too long to break: {listing(names, 3)}"], [warning])


def _cracks(model: Model, finer: Solved) -> list[str]:
    gives = (finer.equilibrium.cracked | finer.equilibrium.yielded) & finer.refined.is_inner
    names = names_of(model, finer.refined.holding(gives))
    warning = (
        f"Pieces are overstressed inside, and too long to break in this run: {listing(names)}. Cut "
        "shorter, they crack or yield, and still stand in a static check."
    )
    return [warning] if names else []


def lasting_by(model: Model, seconds: float) -> Lasting:
    """The state at the end of a run, with all the steady pushes that have acted, and its fields."""
    actions = actions_of(model)
    end = actions.between(seconds, seconds)
    pushes = [f for f in actions.forces if f.start < seconds and f.end - f.start > _STEADY]
    forces = actions.sum_forces(pushes, seconds, actions.centroids)
    centroids = model.bodies.centroid
    forces += field_forces(model.surroundings, seconds, centroids, np.zeros_like(centroids))[0]
    return Lasting(end.down, forces, end.strength, end.removed, end.cut)
