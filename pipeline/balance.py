"""Whether a run stands only for want of a nudge, or falls only through a fault of its engine."""

import numpy as np

from ..loads.actions import Lasting, actions_of
from ..model.arrays import length
from ..model.engine import Doubt
from ..model.frame import Frame
from ..model.model import Model
from ..model.progress import Work, within
from ..results.verdict import fallen_distance
from ..solver.statics.balance import instability
from .long_pieces import lasting_by
from .standing import statics_of

_IN_PLACE = 0.2  # of the distance that counts as a fall. What has moved farther has been disturbed
_MANY = 10  # joints. A few slivers break in any real building, and do not bring it down
_ROUGH, _AFFORDABLE = 0.02, 1_000_000  # the share of the loads left unbalanced; steps times joints


def unstable_balance(model: Model, last: Frame) -> Work[list[str]]:
    """The reason, if there is one. Statics cannot judge what springs, jacks or a plane hold."""
    if len(model.springs) or actions_of(model).drivings or model.scenario.search.plane != "off":
        return []
    moved = length(last.position[: len(model.structure)] - model.bodies.centroid)
    state = lasting_by(model, last.time)
    if (
        moved[model.standing & ~state.removed] > _IN_PLACE * fallen_distance(model.structure)
    ).any():
        return []
    thrusts = np.zeros(len(model.joints)) if last.joint_forces is None else -last.joint_forces[:, 2]
    reason = yield from instability(model, state, thrusts, thorough=True)
    return [reason] if reason else []


def needless_fall(model: Model, last: Frame) -> Work[Doubt | None]:
    """If many joints broke under the weight alone, though statics finds that they carry it."""
    first_act = min((event.at_s for event in model.scenario.event), default=np.inf)
    if model.surroundings.acts or not model.standing.all():
        first_act = 0  # from then on, something may hit it
    if (count := int((last.joints.broken_at <= first_act).sum())) < _MANY:
        return None
    work = statics_of(model, Lasting.self_weight(model)).solve(np.array([0, 0, -1.0]), _ROUGH)
    solved = yield from within(work, max(_AFFORDABLE // len(model.joints), 20))
    if not solved or solved.failure:
        return None
    return Doubt(
        f"{count:,} joints broke under its weight alone, which a static check finds that they "
        "carry. Choose the engine nscd",
        voids=True,
    )
