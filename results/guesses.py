"""What a build guessed about an IFC model: its materials, what carries load, and its supports."""

from collections import defaultdict
from typing import Any

import numpy as np

from ..model.errors import listing
from ..model.model import Model
from ..model.structure import OFF_GROUND, uncut_name

_CERTAIN = (
    "in the ground",
    "its role",
    "a foundation",
    "a pile",
    "chosen",
)  # the reasons for a support that need no warning
_UNNAMED = ("no material named", "too thick", "a thick ceiling", "a flight spans")
_WORTH_TELLING = 0.01  # of the mass


def guessed(model: Model) -> dict[str, Any]:
    """The first keys of a summary."""
    rows = model.groups.assumed
    return {
        "assumed_materials": rows,
        "assumed_supports": _supports(model),
        "weight_only_kg": float(sum(row["mass_kg"] for row in rows if _is_weight(row))),
        "left_out": model.structure.left_out,
    }


def guess_warnings(model: Model) -> list[str]:
    warnings, rows = [], model.groups.assumed
    total = sum(row["mass_kg"] for row in rows)
    unnamed = [row for row in rows if row["bears"] and row["reason"].startswith(_UNNAMED)]
    if (mass := sum(row["mass_kg"] for row in unnamed)) > _WORTH_TELLING * total:
        alike: dict[str, float] = defaultdict(float)
        for row in unnamed:
            alike[f"{row['class']} as {row['material']}"] += row["mass_kg"]
        heaviest = sorted(alike, key=alike.__getitem__, reverse=True)[:3]
        largest = ", ".join(f"{_weight(alike[what])} of {what}" for what in heaviest)
        warnings.append(
            f"The file gives no usable material for {mass / total:.0%} of the mass. Guessed: "
            f"{largest}. Correct that with a group, or with --material."
        )
    if len(weights := model.weights):
        mass = sum(row["mass_kg"] for row in rows if _is_weight(row))
        names = list(dict.fromkeys(weights.names))
        warnings.append(
            f"{len(weights):,} partitions, claddings and finishes of {_weight(mass)} are weight "
            f"that carries nothing: {listing(names, 3)}. To make one bear, give it a material in "
            "a group."
        )
    inferred = [row for row in _supports(model) if row["reason"] not in _CERTAIN]
    if inferred:
        places = "; ".join(f"{listing(row['names'], 3)} ({row['reason']})" for row in inferred)
        warnings.append(
            f"Taken to rest on ground that is not modelled: {places}. Overrule that with "
            "--off-ground; in Blender, under Supports."
        )
    return warnings


def _is_weight(row: dict[str, Any]) -> bool:
    return not row["bears"]


def _weight(kilograms: float) -> str:
    return f"{kilograms / 1e3:,.1f} t" if kilograms >= 1e3 else f"{kilograms:.0f} kg"


def _supports(model: Model) -> list[dict[str, Any]]:
    structure, rows = model.structure, []
    reasons = structure.labels["ground"]
    for reason in sorted(set(reasons) - {"", OFF_GROUND}):
        chosen = structure.take(np.flatnonzero(reasons == reason))
        levels = chosen.bounds()[0][:, 2] + structure.origin[2]
        rows.append(
            {
                "reason": reason,
                "elements": len(chosen),
                "names": list(dict.fromkeys(map(uncut_name, chosen.names))),
                "levels_m": np.unique(levels.round(2) + 0).tolist(),
            }
        )
    return rows
