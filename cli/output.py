"""What the commands print: progress, a short table, or one JSON object."""

import ctypes
import json
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from ..model.findings import survey_rows
from ..model.motion import Trace
from ..model.quantities import MOTION_FIGURES, look_figures
from ..model.structure import NOTHING_MISSING

_ROWS = {
    "verdict": ("Verdict", "{}"),
    "reason": ("Because", "{}"),
    "combination": ("Loads", "{}"),
    "simulated_s": ("Simulated", "{:g} s"),
    "max_displacement_m": ("Largest displacement", "{:.4f} m"),
    "peak_displacement_m": ("Peak displacement", "{:.4f} m"),
    "fallen_mass_fraction": ("Fallen mass", "{:.1%}"),
    "slid_m": ("Slid, still upright", "{:.2f} m"),
    "joints_broken": ("Joints broken", "{:,}"),
    "elements_crushed": ("Pieces crushed", "{:,}"),
    "support_reaction_n": ("Support reaction", "{:,.0f} N"),
    "max_utilisation": ("Highest utilisation", "{:.2f}"),
    "tilt_limit_degrees": ("Fails at a tilt of", "{:.2f} degrees"),
    "acceleration_limit_g": ("Or sideways at", "{:.3f} g"),
    "elements": ("Elements", "{:,}"),
    "joints": ("Joints", "{:,}"),
    "constraints": ("Constraints", "{:,}"),
    "contact_area_m2": ("Contact area", "{:,.2f} m2"),
    "mass_kg": ("Mass", "{:,.0f} kg"),
}
_MOST_WARNINGS, _MOST_GUESSES = 10, 5
_PERIODS_SHOWN = (0.1, 0.2, 0.3, 0.5, 1.0, 2.0, 4.0)
_BARS, _BAR_COUNT = " ▁▂▃▄▅▆▇█", 60


@contextmanager
def working() -> Iterator[Callable[[str, float], None]]:
    """Show progress on standard error, and send there whatever Blender prints meanwhile."""
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeRemainingColumn())
    console = Console(stderr=True)
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with Progress(
            *columns, console=console, transient=True, disable=not console.is_terminal
        ) as bar:
            task = bar.add_task("Starting", total=1)

            def show(stage: str, done: float) -> None:
                if stage != bar.tasks[0].description:
                    bar.reset(task, description=stage)
                bar.update(task, completed=done)

            with redirect_stdout(sys.stderr):
                yield show
    finally:
        sys.stdout.flush()
        # Blender's prints wait in the C library's buffer.
        ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)
        os.dup2(kept, 1)
        os.close(kept)


def print_summary(summary: dict[str, Any], written: list[str], *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(summary))
        return
    rows = [
        (name, form.format(summary[key]))
        for key, (name, form) in _ROWS.items()
        if summary.get(key) not in ("", None)
    ]
    place = sum(summary.get(key) not in ("", None) for key in ("verdict", "reason"))
    rows[place:place] = _guess_rows(summary)
    if "tilt_limit_degrees" in summary and summary["tilt_limit_degrees"] is None:
        rows.append(("Fails at a tilt of", "none up to 89 degrees"))
    if summary.get("periods_s"):
        rows.append(
            (
                "Natural periods",
                f"{', '.join(f'{period:.3g}' for period in summary['periods_s'])} s",
            )
        )
    for number, mode in enumerate(summary.get("modes", ()), 1):
        shares = ", ".join(f"{share:.1%}" for share in mode["mass_share"])
        rows.append((f"Mode {number}", f"{mode['period_s']:.3g} s; mass along X, Y, Z: {shares}"))
    if first := summary.get("first_to_fail"):
        when = f" at {first['time_s']:.3g} s" if "time_s" in first else ""
        rows.append((f"First to give way{when}", " / ".join(first["between"])))
    for piece in summary.get("most_used_inside", ())[:1]:
        rows.append(("Most used inside", "{utilisation:.2f}: {name}".format(**piece)))
    for joint in summary.get("most_used", ())[:3]:
        used = f"{joint['utilisation']:.2f} in {joint['mode']}"
        rows.append(("Most used joint", f"{used}: {' / '.join(joint['between'])}"))
    for name, peaks in summary.get("monitors", {}).items():
        force = "" if peaks["peak_force_n"] is None else f" and {peaks['peak_force_n']:,.0f} N"
        rows.append((f"Monitor {name}", f"up to {peaks['peak_displacement_m']:.4f} m{force}"))
    rows += survey_rows(summary)
    took = sum(seconds for part, seconds in summary["timings_s"].items() if part != "stages")
    print_rows([*rows, ("Took", f"{took:.1f} s")])
    print_ending(summary, written)


def _guess_rows(summary: dict[str, Any]) -> list[tuple[str, str]]:
    """The heaviest of the materials that were guessed, and a count of what was not read."""
    guesses = summary.get("assumed_materials", [])
    rows: list[tuple[str, str]] = []
    for row in guesses[:_MOST_GUESSES]:
        named = f" of '{row['named']}'" if row["named"] else ""
        use = "" if row["bears"] else ", as weight only"
        what = f"{row['mass_kg']:,.0f} kg of {row['material']}{use}: {row['class']}{named}"
        rows.append(("" if rows else "Guessed", f"{what} ({row['reason']})"))
    if rest := guesses[_MOST_GUESSES:]:
        mass = sum(row["mass_kg"] for row in rest)
        rows.append(("", f"{mass:,.0f} kg more; --json lists all under assumed_materials"))
    counts: Counter[str] = Counter()
    for row in summary.get("left_out", ()):
        counts[row["class"]] += row["elements"] * (row["reason"] not in NOTHING_MISSING)
    if most := [f"{count:,} {kind}" for kind, count in counts.most_common(_MOST_GUESSES) if count]:
        rows.append(("Left out", f"{', '.join(most)}; --json gives the reasons under left_out"))
    return rows


def print_study(summary: dict[str, Any], written: list[str], *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(summary))
        return
    print("\n".join(summary["sentences"]))
    for reason in list(dict.fromkeys(failure["reason"] for failure in summary["failures"]))[:3]:
        print(f"No verdict: {reason}")
    print(f"{summary['runs']:,} runs took {summary['timings_s']['study']:.1f} s.")
    print_ending(summary, written)


def print_ending(summary: dict[str, Any], written: list[str]) -> None:
    for warning in summary["warnings"][:_MOST_WARNINGS]:
        print(f"Warning: {warning}")
    if (more := len(summary["warnings"]) - _MOST_WARNINGS) > 0:
        print(f"{more} more warnings are in the JSON summary (--json).")
    print_paths(written)


def print_motion(figures: dict[str, Any], traces: list[Trace]) -> None:
    components = figures["components"]
    rows = [("Component", *(component["name"] for component in components))]
    for key, (name, form) in MOTION_FIGURES.items():
        rows.append((name, *(form.format(component[key]) for component in components)))
    for period in _PERIODS_SHOWN:
        values = (
            component["spectrum_m_s2"][figures["periods_s"].index(period)]
            for component in components
        )
        rows.append(
            (
                f"Spectrum at {period:g} s (m/s²)",
                *(f"{acceleration:.3g}" for acceleration in values),
            )
        )
    print_rows(rows)
    top, end = (
        max(component[key] for component in components) or 1 for key in ("pga_m_s2", "duration_s")
    )
    bars = _BARS if sys.stdout.encoding.lower().startswith("utf") else " .,:;+*%#"
    print(f"Acceleration from 0 to {end:g} s (-o plots.png draws the traces and the spectrum):")
    for trace in traces:
        peaks = np.zeros(_BAR_COUNT)
        place = np.minimum(trace.times / end * _BAR_COUNT, _BAR_COUNT - 1).astype(int)
        np.maximum.at(peaks, place, np.abs(trace.acceleration) / top)
        print(f"{trace.name[:14]:15}{''.join(bars[int(height)] for height in np.ceil(8 * peaks))}")
    for warning in figures["warnings"]:
        print(f"Warning: {warning}")


def print_stresses(stresses: dict[str, Any]) -> None:
    keys = ("compression_mpa", "tension_mpa", "utilisation", "time_s")
    rows = [
        (block["name"], *(f"{block[key]:.3g}" for key in keys), block["method"])
        for block in stresses["blocks"]
    ]
    heads = ("Block", "Compression (MPa)", "Tension (MPa)", "Utilisation", "At (s)", "From")
    print_rows([heads, *rows] if rows else [("No block passes the threshold.",)])
    print(f"\nA close look at {stresses['block']['name']}, at {stresses['block']['time_s']:.3g} s:")
    print_rows(look_figures(stresses["block"]))


def print_parameters(parameters: list[dict[str, Any]]) -> None:
    rows: list[tuple[str, ...]] = []
    for parameter in parameters:
        allowed = " to ".join(f"{end:g}" for end in parameter["range"]) or ", ".join(
            parameter["choices"]
        )
        rows.append(
            (parameter["name"], str(parameter["value"]).lower(), allowed, parameter["about"])
        )
    print_rows(rows or [("It has no parameters.",)])


def print_paths(paths: Sequence[str | Path]) -> None:
    for path in paths:
        print(f"Wrote {Path(path).resolve()}")


def print_rows(rows: Sequence[tuple[str, ...]]) -> None:
    table = Table(show_header=False, box=None, pad_edge=False)
    for first, *rest in rows:
        table.add_row(Text(first, "bold"), *map(Text, rest))
    Console().print(table)
