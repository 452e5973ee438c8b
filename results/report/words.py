"""A run's figures in words and tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...materials.library import find_material
from ..run import Run

ENGINES = {
    "bullet": "Simulated in Blender's Bullet solver",
    "nscd": "Simulated by contact dynamics",
    "statics": "A static check",
}
Table = tuple[str, str, tuple[str, ...], list[tuple[Any, ...]]]  # title, note, heads and rows
_MOST_ROWS = 20


def figure(value: float) -> str:
    """Three digits, and no exponent."""
    return (
        f"{value:,.0f}"
        if abs(value) >= 999.5
        else np.format_float_positional(value, 3, False, False, "-")
    )


def mass(kilograms: float) -> str:
    return f"{figure(kilograms / 1e3)} t" if kilograms >= 1e3 else f"{figure(kilograms)} kg"


def distance(metres: float) -> str:
    return f"{figure(metres)} m" if metres >= 0.1 else f"{figure(round(1e3 * metres, 2))} mm"


def sentence(run: Run) -> str:
    summary, name = run.result.summary, run.name
    if summary["verdict"] == "inconclusive":
        return f"No verdict can be given for {name}: {summary['reason']}."
    if summary["verdict"] == "does not stand":
        return f"{name} does not stand: {summary['reason']}."
    if run.is_check:
        return f"{name} stands: its joints find an equilibrium."
    time, share = f"{summary['simulated_s']:.3g} s", summary["fallen_mass_fraction"]
    if summary["verdict"] == "stands":
        moved = distance(summary["max_displacement_m"])
        return f"{name} stands: after {time}, no part has moved more than {moved}."
    how = "collapses" if summary["verdict"] == "global collapse" else "collapses in part"
    return f"{name} {how}: {figure(100 * share)}% of its mass has fallen after {time}."


def figures(run: Run, measures: dict[str, Any]) -> Iterator[tuple[str, str]]:
    summary, inferred = run.result.summary, ", inferred" * bool(measures["inferred"])
    yield "Elements", f"{summary['elements']:,}"
    yield "Mass", mass(summary["mass_kg"])
    yield f"Joints broken{inferred}", f"{summary['joints_broken']:,} of {summary['joints']:,}"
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

    def place(point: list[float]) -> str:
        return ", ".join(f"{part:z.1f}" for part in point)

    yield (
        "Neighbours and streets",
        "What reaches each zone. Zones stop nothing.",
        ("Zone", "Elements", "Mass", "Impact energy (kJ)", "Largest impact (kJ)", "First at (s)"),
        [
            (
                own["name"],
                own["elements"],
                mass(own["mass_kg"]),
                figure(own["energy_j"] / 1e3),
                figure(own["largest_energy_j"] / 1e3),
                "never" if own["first_s"] is None else f"{own['first_s']:.2f}",
            )
            for own in measures["zones"]
        ],
    )
    yield (
        "Most used joints",
        "Over 1, a joint cracks or yields, and others take its load if they can.",
        ("Utilisation", "Mode", "Between", "And"),
        [
            (f"{own['utilisation']:.2f}", own["mode"], *own["between"])
            for own in summary.get("most_used", ())
        ],
    )
    yield (
        "First failures",
        "Inferred from motion, once a frame." * bool(measures["inferred"]),
        ("Time (s)", "Mode", "Between", "And", "At x, y, z (m)"),
        [
            (f"{own['time_s']:.3f}", own["mode"], *own["between"], place(own["point_m"]))
            for own in measures["first_failures"] * (not run.is_check)
        ],
    )
    yield (
        "Storey drift",
        "The largest, until a twentieth of the mass has fallen.",
        ("Storey", "Drift", "Of its height"),
        [
            (own["storey"], distance(own["drift_m"]), f"{own['ratio']:.3%}")
            for own in measures["storey_drift"]
        ],
    )
    yield (
        "Fragments",
        "",
        ("From", "Count", "Mass in all"),
        [
            (mass(own["from_kg"]), f"{own['count']:,}", mass(own["mass_kg"]))
            for own in (measures["debris"] or {}).get("fragments", ())
        ],
    )
    yield (
        "Largest cavities",
        "Spaces under debris, at least 0.6 m wide and high.",
        ("Volume (m³)", "Centre x, y, z (m)", "Extent (m)"),
        [
            (figure(own["volume_m3"]), place(own["centre_m"]), place(own["size_m"]))
            for own in measures["cavities"][:_MOST_ROWS]
        ],
    )
    yield from _assumptions(run)


def _assumptions(run: Run) -> Iterator[Table]:
    summary = run.result.summary
    yield (
        "Groups",
        "",
        ("Group", "Material", "Elements", "Joint capacities by"),
        [
            (own["name"], own["material"], f"{own['elements']:,}", own["by"])
            for own in summary["groups"]
        ],
    )
    yield (
        "Assumed materials",
        "Guessed from the IFC file.",
        ("Class", "Named", "Elements", "Taken as", "Because"),
        [
            (own["class"], own["named"], own["elements"], own["material"], own["reason"])
            for own in summary["assumed_materials"]
        ],
    )
    names = {own["material"] for own in summary["groups"]} | {
        r.material for r in run.scenario.joint
    }
    yield (
        "Material values",
        "",
        ("Material", "Key", "Value", "Source"),
        [
            (name, key, figure(value), source)
            for name in sorted(names - {""})
            for key, (value, source) in find_material(name, run.scenario.materials).values.items()
        ],
    )
