"""What happened in a shot, in place of a verdict.

Fracture changes the strengths, so no verdict on its run would hold for the real structure.
"""

from typing import Any


def shot_outcome(summary: dict[str, Any]) -> str:
    """A clause, and a remedy if there is nothing to see."""
    broken, fallen = summary["joints_broken"], summary["fallen_mass_fraction"]
    if "the solver failed" in summary["reason"]:
        return "the solver failed. Try a higher Quality, or fewer Pieces"
    if "no path to a support" in summary["reason"]:  # which the fallen mass leaves out
        return f"{broken:,} joints broke, and what had no support fell from the start"
    if fallen:
        share = f"{fallen:.0%}" if fallen >= 0.01 else "under 1%"
        return f"{share} of it fell, and {broken:,} joints broke"
    if broken:
        return f"{broken:,} joints cracked, but nothing fell. Hit it harder, or lower the Strength"
    return "nothing broke. Animate something through it, add an event, or lower the Strength"
