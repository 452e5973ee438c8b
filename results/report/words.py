"""A run's figures in words and tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..formatting import Table, distance, figure, mass
from ..measures.catalogue import measure_tables
from ..run import Run

ENGINES = {
    "bullet": "Simulated in Blender's Bullet solver",
    "nscd": "Simulated by contact dynamics",
    "statics": "A static check",
}


def sentence(run: Run) -> str:
    summary = run.result.summary
    is_doubted = not run.is_check and summary["verdict"] != "inconclusive" and summary["reason"]
    return _outcome(run) + (f" This is uncertain: {summary['reason']}." if is_doubted else "")


def _outcome(run: Run) -> str:
    summary, name = run.result.summary, run.name
    if summary["verdict"] == "inconclusive":
        return f"No verdict can be given for {name}: {summary['reason']}."
    if summary["verdict"] == "does not stand":
        return f"{name} does not stand: {summary['reason']}."
    if run.is_check:
        return f"{name} stands: its joints find an equilibrium."
    time, share = f"{summary['simulated_s']:.3g} s", summary["fallen_mass_fraction"]
    slid = distance(summary["slid_m"]) if summary.get("slid_m") else ""
    if summary["verdict"] == "stands":
        if slid:
            return f"{name} is still upright after {time}, but has slid by up to {slid}."
        # A result of an older release has no peak, and can speak only of its end.
        if "peak_displacement_m" not in summary:
            moved = distance(summary["max_displacement_m"])
            return f"{name} stands: after {time}, no part is more than {moved} from its place."
        moved = distance(summary["peak_displacement_m"])
        return f"{name} stands: in {time}, no part has moved more than {moved}."
    how = "collapses" if summary["verdict"] == "global collapse" else "collapses in part"
    rest = f" What still stands has slid by up to {slid}." if slid else ""
    return f"{name} {how}: {figure(100 * share)}% of its mass has fallen after {time}.{rest}"


def _yielded(run: Run) -> int:
    """Those that have not broken since."""
    if run.result.envelopes is None:
        return int(run.result.summary.get("joints_yielded", 0))
    return int((np.isfinite(run.yielded_at) & np.isnan(run.result.broken_at_s)).sum())


def damage(run: Run) -> str:
    """What a verdict leaves unsaid: a structure may stand, and yet be past repair."""
    summary, yielded = run.result.summary, _yielded(run)
    broken, joints = summary["joints_broken"], summary["joints"]
    if not yielded and not broken:
        is_known = "joints_yielded" in summary and (run.subject.joint_kind != "dry").any()
        return "No joint has yielded or broken." if is_known else ""
    gave = "cracked or yielded" if run.is_check else "yielded"  # a check counts the two as one
    counts = [
        f"{count:,} {'has' if count == 1 else 'have'} {state}"
        for count, state in ((yielded, gave), (broken, "broken"))
        if count
    ]
    return f"Of its {joints:,} joint{'s' * (joints > 1)}, {' and '.join(counts)}."


def figures(run: Run, measures: dict[str, Any]) -> Iterator[tuple[str, str]]:
    summary, inferred = run.result.summary, ", inferred" * bool(measures["inferred"])
    yield f"Joints broken{inferred}", f"{summary['joints_broken']:,} of {summary['joints']:,}"
    if "joints_yielded" in summary:
        yield f"Joints yielded{inferred}", f"{_yielded(run):,}"
    if rotation := summary.get("peak_plastic_rotation_rad"):
        yield "Peak plastic rotation", f"{rotation:.4f} rad"
    if first := summary.get("first_to_fail"):
        yield "First joint to give way", " / ".join(first["between"])
    if crushed := summary.get("elements_crushed"):
        yield "Pieces crushed", f"{crushed:,} of {summary['elements']:,}"
    if "peak_displacement_m" in summary:
        yield "Peak displacement", distance(summary["peak_displacement_m"])
        yield "Largest displacement at the end", distance(summary["max_displacement_m"])
    else:
        yield "Largest displacement", distance(summary["max_displacement_m"])
    yield f"Base shear{inferred}", f"{figure(round(measures['base_shear_n'] / 1e3, 2))} kN"
    if "support_reaction_n" in summary:
        yield "Support reaction", f"{figure(summary['support_reaction_n'] / 1e3)} kN"
    if "max_utilisation" in summary:
        yield "Highest utilisation", f"{summary['max_utilisation']:.2f}"
    if summary.get("periods_s"):
        yield "Natural periods", f"{', '.join(map(figure, summary['periods_s']))} s"
    if summary.get("tilt_limit_degrees") is not None:
        yield (
            "Fails at a tilt of",
            f"{summary['tilt_limit_degrees']:.2f}°, or {summary['acceleration_limit_g']:.3f} g",
        )


def debris_figures(measures: dict[str, Any]) -> Iterator[tuple[str, str]]:
    if debris := measures["debris"]:
        yield "Mass", mass(debris["mass_kg"])
        yield "Footprint", f"{figure(debris['footprint_m2'])} m²"
        for way, reach in debris["reach_m"].items():
            yield f"Reach, {way.upper().replace('-', '−')}", f"{reach:.1f} m"
        way = f"{debris['main_direction_degrees']:.0f}° from +X toward +Y"
        yield "Shift of the main mass", f"{distance(debris['main_shift_m'])}, at {way}"
        yield "Largest fragment", mass(debris["largest_fragment_kg"])
        yield "Cavities for a person", f"{len(measures['cavities']):,}"


def tables(run: Run, measures: dict[str, Any]) -> Iterator[Table]:
    summary = run.result.summary
    yield Table(
        "Most used joints",
        "Over 1, a joint cracks or yields, and others take its load if they can.",
        ("Utilisation", "Mode", "Between", "And"),
        [
            (f"{joint['utilisation']:.2f}", joint["mode"], *joint["between"])
            for joint in summary.get("most_used", ())
        ],
    )
    yield Table(
        "Most used inside",
        "Sections between the joints of long pieces, as if each piece were rigid.",
        ("Utilisation", "Piece"),
        [(f"{row['utilisation']:.2f}", row["name"]) for row in summary.get("most_used_inside", ())],
    )
    yield Table(
        "Monitors",
        "The force is that of drives, springs and supports on the monitored elements.",
        ("Monitor", "Peak displacement", "Peak force"),
        [
            (
                name,
                distance(peaks["peak_displacement_m"]),
                "not reported"
                if (force := peaks["peak_force_n"]) is None
                else f"{figure(force / 1e3)} kN",
            )
            for name, peaks in summary.get("monitors", {}).items()
        ],
    )
    yield from measure_tables(run, measures)
