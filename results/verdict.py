"""The verdict on a run, and the test of whether it has come to rest."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..builder.members import building_mass, members_of, minor_parts
from ..model.arrays import Bools, Floats, length
from ..model.crushed import Crushed, ruined
from ..model.engine import Doubt
from ..model.errors import listing
from ..model.events import Tilt
from ..model.joints import Bodies
from ..model.model import Model
from ..model.structure import Structure, uncut_name
from .formatting import figure
from .sliding import Beds, slides

_FALLEN = 0.5  # m that a fallen element has moved, or a tenth of the height if that is less
_DOUBT = 0.02  # the share of unsupported mass, or of unread elements, that voids a verdict
_TOPPLED = np.radians([20, 45])  # the least and the most that an element leans once it has toppled
_FEW = 0.01  # the share of the mass that loose bolts and bars may have, and not decide a verdict
_HEAVY = 1000.0  # kg: one unsupported member of this mass voids a verdict
_STILL, _QUIET = 5e-4, 0.6  # at rest, nothing moves this many m within this many s
_LONG_QUIET = 3.0  # s: Kostack's tower paused for two before it fell


@dataclass(frozen=True)
class Caveats:
    """What was not checked. With any `reasons`, a run in which nothing falls is inconclusive."""

    reasons: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def counted(model: Model, simulated: float) -> Bools:
    """The elements that a verdict counts: not supports, nor removed or unsupported ones."""
    return model.standing & ~model.groups.support & (model.schedule.removed_at > simulated)


class Rest:
    """Tells when all events are over and no counted element has moved for a while.

    If it is `wary`, it waits longer, and watches unsupported elements too.
    """

    def __init__(self, model: Model, *, wary: bool = False) -> None:
        self.position = model.bodies.centroid
        self.since = max(model.events_end, model.surroundings.end)
        self.rows = counted(model, self.since) | (wary & ~model.standing)
        self.quiet = _LONG_QUIET if wary else _QUIET

    def has_come(self, time: float, position: Floats, *, asleep: bool = False) -> bool:
        """If the engine has put all bodies to sleep, the short wait is enough even when wary."""
        if not length(position - self.position)[self.rows].max(initial=0) < _STILL:
            self.since, self.position = max(self.since, time), position
        return time >= self.since + (_QUIET if asleep else self.quiet) - 1e-6


def fallen_distance(structure: Structure) -> float:
    return min(_FALLEN, float(np.ptp(structure.vertices[:, 2])) / 10)


def beds_of(model: Model) -> Beds:
    """Soil that slides has failed, and so has what slides downhill on a tilted ground."""
    is_level = not any(isinstance(event, Tilt) and event.degrees for event in model.scenario.event)
    joints, groups = model.joints, model.groups
    may_slide = ~groups.is_soil & is_level
    return Beds(joints.pairs, joints.anchor, joints.contacts.normal, groups.support, may_slide)


def fates(
    structure: Structure,
    bodies: Bodies,
    position: Floats,
    rotation: Floats,
    crushed: Crushed | None,
    beds: Beds | None,
    rows: Bools,
) -> tuple[Bools, Floats]:
    """Which of the `rows` have moved far, toppled or been crushed. `rotation` is w x y z.

    One that is far from its place only because it has slid, and still stands, has not fallen. The
    second array says how far each of those has slid.
    """
    far, moved = fallen_distance(structure), position - bodies.centroid
    is_up = rows & ~_has_toppled(bodies, rotation) & (np.abs(moved[:, 2]) < far)
    is_up &= np.isfinite(moved.sum(axis=1) + rotation.sum(axis=1))
    is_sound = is_up & ~ruined(crushed, len(rows))  # a crushed piece has fallen, but may bear on
    is_near, slid = length(moved) < far, np.zeros(len(rows))
    if beds and (in_doubt := is_sound & ~is_near & beds.may_slide).any():
        slide = slides(beds, bodies, position, rotation, is_up, play=far / 2)
        has_slid = in_doubt & (length(moved - slide) < far)
        is_near, slid = is_near | has_slid, length(slide) * has_slid
    return rows & ~(is_sound & is_near), slid


def _has_toppled(bodies: Bodies, rotation: Floats) -> Bools:
    """Once it leans past its balance. Turning about the vertical is no lean."""
    rise = np.abs(bodies.axes[..., 2])
    height = (rise * bodies.half).sum(axis=1)
    width = np.where(np.arange(3) == rise.argmax(axis=1)[:, None], np.inf, bodies.half).min(axis=1)
    balance = np.clip(np.arctan2(width, height), *_TOPPLED)
    return length(rotation[:, 1:3]) > np.sin(balance / 2)


def slide_warnings(model: Model, slid: Floats, rows: Bools) -> list[str]:
    if not slid.any():
        return []
    share = model.mass[slid > 0].sum() / model.mass[rows].sum()
    return [
        f"{figure(100 * share)}% of the mass has slid on its bed, by up to {slid.max():.2f} m. "
        "It is still upright and does not count as fallen, but it has left its place."
    ]


def names_of(model: Model, elements: Bools) -> list[str]:
    """Of the members that these elements are pieces of, once each."""
    return list(dict.fromkeys(map(uncut_name, model.structure.names[elements])))


def are_few(model: Model, elements: Bools) -> bool:
    return bool(model.mass[elements].sum() <= _FEW * building_mass(model))


def loose_parts(model: Model, fallen: Bools) -> Bools:
    """What has fallen, if that is no more than a few bolts and bars. Otherwise nothing."""
    return fallen & (fallen.any() and minor_parts(model)[fallen].all() and are_few(model, fallen))


def loose_warnings(model: Model, loose: Bools) -> list[str]:
    warning = (
        f"{listing(names_of(model, loose))} come loose. These bolts, bars or small plates weigh "
        f"{model.mass[loose].sum():,.1f} kg in all, and the verdict leaves them out."
    )
    return [warning] if loose.any() else []


def doubts(model: Model) -> list[str]:
    """Why no verdict on this model can be trusted."""
    reasons, floating = [], model.mass[~model.standing].sum() / model.mass.sum()
    if floating > _DOUBT:
        reasons.append(f"{floating:.0%} of the mass had no path to a support")
    elif floating:
        member = members_of(model)
        is_heavy = np.bincount(member, model.mass * ~model.standing)[member] >= _HEAVY
        if is_heavy.any():
            reasons.append(f"{listing(names_of(model, is_heavy), 3)} had no path to a support")
    unread, read = len(model.structure.unread), len(np.unique(model.structure.source))
    if unread > _DOUBT * (unread + read):
        reasons.append(f"{unread} of {unread + read} elements could not be read")
    return reasons


def judge(
    model: Model, position: Floats, rows: Bools, fallen: Bools, unchecked: list[str]
) -> dict[str, Any]:
    """The verdict on the elements in `rows`. `unchecked` are reasons not to say that it stands."""
    mass, fallen = model.mass, fallen & rows
    moved = length(position - model.bodies.centroid)[rows]
    share = float(mass[fallen].sum() / mass[rows].sum()) if rows.any() else 0.0
    # A parapet that topples on a support may be all of the mass that can move.
    is_global = share > 0.5 and not (moved[fallen[rows]] < fallen_distance(model.structure)).all()
    verdict = "global collapse" if is_global else "local collapse" if fallen.any() else "stands"
    reasons = doubts(model) + ["the solver failed"] * (not np.isfinite(moved).all())
    reasons += unchecked * (not fallen.any())
    return {
        "verdict": "inconclusive" if reasons else verdict,
        "reason": "; ".join(reasons),
        "max_displacement_m": float(moved[np.isfinite(moved)].max(initial=0)),
        "fallen_mass_fraction": share,
    }


def doubted(verdict: str, reason: str, doubt: Doubt) -> dict[str, str]:
    """A verdict and its reason, given an engine's doubt of its own run."""
    if verdict == "inconclusive":
        return {"verdict": verdict, "reason": f"{reason}; {doubt.reason}"}
    if doubt.voids:
        return {"verdict": "inconclusive", "reason": f"it ended as '{verdict}', but {doubt.reason}"}
    return {"verdict": verdict, "reason": f"the run ended this way, but {doubt.reason}"}
