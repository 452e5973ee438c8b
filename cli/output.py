"""What the commands print: progress, a short table, or one JSON object."""

import ctypes
import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

_ROWS = {
    "verdict": ("Verdict", "{}"),
    "reason": ("Because", "{}"),
    "simulated_s": ("Simulated", "{:g} s"),
    "max_displacement_m": ("Largest displacement", "{:.4f} m"),
    "fallen_mass_fraction": ("Fallen mass", "{:.1%}"),
    "joints_broken": ("Joints broken", "{:,}"),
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
_MOST_WARNINGS = 10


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
    if "tilt_limit_degrees" in summary and summary["tilt_limit_degrees"] is None:
        rows.append(("Fails at a tilt of", "none up to 89 degrees"))
    if summary.get("periods_s"):
        rows.append(
            ("Natural periods", f"{', '.join(f'{own:.3g}' for own in summary['periods_s'])} s")
        )
    for joint in summary.get("most_used", ())[:3]:
        used = f"{joint['utilisation']:.2f} in {joint['mode']}"
        rows.append(("Most used joint", f"{used}: {' / '.join(joint['between'])}"))
    print_rows([*rows, ("Took", f"{sum(summary['timings_s'].values()):.1f} s")])
    for warning in summary["warnings"][:_MOST_WARNINGS]:
        print(f"Warning: {warning}")
    if (more := len(summary["warnings"]) - _MOST_WARNINGS) > 0:
        print(f"{more} more warnings are in the JSON summary (--json).")
    print_paths(written)


def print_paths(paths: Sequence[str | Path]) -> None:
    for path in paths:
        print(f"Wrote {Path(path).resolve()}")


def print_rows(rows: list[tuple[str, ...]]) -> None:
    table = Table(show_header=False, box=None, pad_edge=False)
    for first, *rest in rows:
        table.add_row(Text(first, "bold"), *map(Text, rest))
    Console().print(table)
