"""A model's figures, as the command line and the panel show them."""

from typing import Any

import numpy as np

from ..model.errors import listing
from ..model.joints import GROUND
from ..model.model import Model

_SUSPECT_SIZE = 1000.0  # m


def describe(model: Model) -> dict[str, Any]:
    contacts, count = model.contacts, len(model.structure)
    inner = contacts.pairs[:, 1] != GROUND
    return {
        "elements": count,
        "contacts": len(np.unique(contacts.pairs[inner] @ [count, 1])),
        "contact_area_m2": float(contacts.area[inner].sum()),
        "joints": len(model.joints),
        "clusters": int((np.bincount(model.joints.cluster) > 1).sum()),
        "volume_m3": float(model.bodies.volume.sum()),
        "mass_kg": float(model.mass.sum()),
        "unsupported_elements": int((~model.standing).sum()),
        "unread_elements": list(model.structure.unread),
        "warnings": _warnings(model),
    }


def _warnings(model: Model) -> list[str]:
    structure = model.structure
    warnings = [*structure.warnings, *(f"Left out: {entry}." for entry in structure.unread)]
    if (size := np.ptp(structure.vertices, axis=0).max()) > _SUSPECT_SIZE:
        warnings.append(
            f"The model is {size:,.0f} m across. If its unit is the millimetre, give the scale "
            "0.001 (--scale; in Blender, the scene's Unit Scale)."
        )
    if len(floating := structure.names[~model.standing]):
        warnings.append(
            f"No path leads to a support from {listing(floating.tolist())}, which will fall. Mark "
            "supports, raise the search distance, or check which axis is up."
        )
    return warnings
