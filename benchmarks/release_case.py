"""Run one case for `benchmark_release.py`, in whichever Tumbledown is first on the path.

It reads a job as JSON from standard input, and writes the outcome to the file that the job names.
It uses only the public functions, which all releases share.
"""

import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

WALL_PARTS = ("front-stone", "rear-stone", "rubble", "core", "battlement")


def bulk_of_heap(result: Any) -> dict[str, float]:
    """The height and the radius that hold 95% of the mass that has moved by over 0.5 m.

    One stray piece cannot change them, and nor can a core that is left standing.
    """
    mass, start, end = result.mass_kg, result.positions_m[0], result.positions_m[-1]
    offset = end - np.average(start, axis=0, weights=mass)
    mass = mass * (np.linalg.norm(end - start, axis=1) > 0.5)
    if not mass.any():
        return {}
    sizes = {
        "height_95_m": end[:, 2] + result.origin_m[2],
        "radius_95_m": np.hypot(offset[:, 0], offset[:, 1]),
    }
    for name, values in sizes.items():
        order = np.argsort(values)
        sizes[name] = values[order][np.searchsorted(np.cumsum(mass[order]), 0.95 * mass.sum())]
    return {name: float(size) for name, size in sizes.items()}


def fallen_by_part(result: Any) -> dict[str, float]:
    """Of each part of the Great Wall, the share of the mass that has moved by over 0.5 m."""
    has_moved = np.linalg.norm(result.positions_m[-1] - result.positions_m[0], axis=1) > 0.5
    parts = {part: np.char.startswith(result.names.astype(str), part) for part in WALL_PARTS}
    return {
        part: float(np.average(has_moved[rows], weights=result.mass_kg[rows]))
        for part, rows in parts.items()
    }


def run(job: dict[str, Any], folder: str) -> dict[str, Any]:
    import tumbledown

    keys, marks = {"engine": "nscd", "threads": 1} | job["keys"], []
    if keys["engine"] == "nscd":  # compile or load the kernels first
        tumbledown.run("frame-collapse", f"{folder}/warm", engine="nscd", seconds=2, report=False)

    def note(stage: str, done: float) -> None:
        if stage == "Simulating":
            marks.append((done * keys["seconds"], time.perf_counter()))

    began, output = time.perf_counter(), job["keep"] or f"{folder}/run"
    result = tumbledown.run(job["source"], output, report=False, progress=note, **keys)
    summary = result.summary
    outcome = {
        "package": str(Path(tumbledown.__file__).parent),
        "seconds": summary["timings_s"]["simulate"],
        "whole_s": time.perf_counter() - began,
        "timings_s": {name: s for name, s in summary["timings_s"].items() if name != "stages"},
        "stages": summary["timings_s"].get("stages"),
        "verdict": summary["verdict"],
        "fallen": summary["fallen_mass_fraction"],
        "broken": summary["joints_broken"],
        "drift_mm": 1e3 * summary["max_displacement_m"],
        "unconverged": summary.get("unconverged_steps", 0) / summary.get("steps", 1),
        "energy_error": summary.get("energy_error"),
    }
    if job["source"].startswith("great-wall"):
        outcome["fallen_by_part"] = fallen_by_part(result)
    if marks:
        # The last mark comes a frame or a few before the end, so the seconds are a little short.
        seconds = np.linspace(0, marks[-1][0], int(keys["seconds"]) + 1)
        ends = np.interp(seconds, *np.transpose(marks))
        outcome["by_second"] = np.diff(ends).tolist()
    if summary["fallen_mass_fraction"] and (debris := tumbledown.measure(result)["debris"]):
        outcome |= {"top_m": debris["top_m"], "reach_m": max(debris["reach_m"].values())}
        outcome |= bulk_of_heap(result)
    return outcome


def main() -> None:
    job = json.load(sys.stdin)
    if job["processor_time"]:  # then other load on the machine hardly shows in `timings_s`
        time.perf_counter = time.monotonic = time.process_time
    if job["keys"].get("engine") != "bullet":
        sys.modules["bpy"] = None  # type: ignore[assignment]  # no .blend file is wanted
    with tempfile.TemporaryDirectory() as folder:
        Path(job["outcome"]).write_text(json.dumps(run(job, folder)), encoding="utf-8")


if __name__ == "__main__":
    main()
