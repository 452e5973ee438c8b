"""Telling by statics that the loss of a column is harmless, which saves simulating it."""

from typing import Any

import numpy as np

from ..model.joints import DRY
from ..model.model import Model
from ..model.progress import Work
from ..pipeline.check import equilibrium, is_static
from ..pipeline.standing import SUSPECT
from ..results.verdict import doubts
from ..solver.joints.envelope import dry_envelope, envelope_of, slight_forces, utilisation
from ..solver.statics.insides import look_inside


def screen(model: Model) -> Work[dict[str, Any]]:
    """The outcome has a verdict only if no joint gives way at twice the change of its forces.

    Two is the dynamic amplification of a sudden loss in an undamped elastic structure.
    """
    if doubts(model) or not is_static(model) or model.surroundings.acts:
        return {}
    before = yield from equilibrium(model, events=False)
    after = yield from equilibrium(model, events=True)
    if before.failure or after.failure:
        return {"utilisation": float(after.utilisation.max(initial=0))}
    joints, gone = model.joints, np.append(np.isfinite(model.schedule.removed_at), False)
    dry = (joints.kind == DRY) | before.cracked | np.isfinite(model.schedule.cut_at)
    envelopes = envelope_of(model, joints), dry_envelope(joints)
    jolted = 2 * after.forces - before.forces
    shares = utilisation(*envelopes, dry, jolted, slight_forces(model.mass, joints.pairs))[0]
    newly = (after.cracked & ~before.cracked) | (after.yielded & ~before.yielded)
    most = np.maximum(shares, after.utilisation * ~dry * newly)[~gone[joints.pairs].any(axis=1)]
    outcome: dict[str, Any] = {"utilisation": float(most.max(initial=0))}
    may_break = (look_inside(model, jolted).suspicion > SUSPECT).any()
    if outcome["utilisation"] < 1 and not newly.any() and not may_break:
        moved = float(np.linalg.norm(after.motion[:, :3], axis=1).max())
        outcome |= {"verdict": "stands", "reason": "", "screened": True}
        outcome |= {"fallen_mass_fraction": 0.0, "max_displacement_m": moved}
    return outcome
