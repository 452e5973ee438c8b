"""A case is run once, and its outcome is kept with the commit of the code that measured it."""

import json
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...model.arrays import Bools
from ...results.run import Run

ROOT = Path(__file__).resolve().parents[2]
# The packages that decide how a structure moves.
_PHYSICS = ("builder", "geometry", "loads", "materials", "model", "presets", "solver")
Outcome = dict[str, Any]


@dataclass(frozen=True)
class Case:
    name: str
    source: str
    options: dict[str, Any]  # of `tumbledown.run`
    measure: Callable[[Run], Outcome]
    drawn_at_s: tuple[float, ...] = ()  # the moments in its picture
    needs: tuple[Path, ...] = ()  # others' files, without which it is left out
    cut_open: bool = False  # its picture shows only the half at -X
    seen_from: tuple[float, float, float] | None = None  # the direction toward the picture's eye


def present_commit() -> str:
    """The last commit that changed the physics, with a + if they have been edited since."""

    def git(*words: str) -> str:
        command = ["git", "-C", str(ROOT), *words, "--", *_PHYSICS]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    try:
        return git("log", "-1", "--format=%H")[:7] + "+" * bool(git("status", "--porcelain"))
    except (OSError, subprocess.CalledProcessError):
        return "unknown"


def first_time(run: Run, happened: Bools) -> float | None:
    """The time of the first frame in which something has happened."""
    return float(run.result.times_s[happened.argmax()]) if happened.any() else None


def outcome_of(case: Case, run: Run, commit: str) -> Outcome:
    summary = run.result.summary
    keys = "verdict", "reason", "simulated_s", "fallen_mass_fraction", "max_displacement_m"
    outcome = {key: summary[key] for key in keys} | case.measure(run)
    if summary.get("steps"):
        outcome["unconverged"] = summary["unconverged_steps"] / summary["steps"]
    text = json.dumps(outcome, default=lambda number: np.asarray(number).tolist())
    return {"commit": commit} | json.loads(text, parse_float=lambda x: float(f"{float(x):.3g}"))


def write_outcome(folder: Path, name: str, outcome: Outcome) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in outcome.items())
    replace_text(folder / f"{name}.json", "{\n" + ",\n".join(lines) + "\n}\n")


def read_outcomes(folder: Path) -> dict[str, Outcome]:
    outcomes = {}
    for path in sorted(folder.glob("*.json")):
        try:
            outcomes[path.stem] = json.loads(path.read_text(encoding="utf-8"))
        except ValueError as error:
            raise SystemExit(f"{path} is damaged: {error}. Delete it, and run its case.") from None
    return outcomes


def replace_text(path: Path, text: str) -> None:
    """An interruption leaves the old file whole."""
    partial = path.with_suffix(".partial")
    partial.write_text(text, encoding="utf-8", newline="\n")
    partial.replace(path)
