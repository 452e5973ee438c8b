"""Run the Great Wall's scenarios and sweeps, and time them. Each run prints one line."""

import argparse
import json
import resource
import tempfile
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

import tumbledown
from tumbledown.builder.contacts import find_contacts
from tumbledown.builder.ground import soil
from tumbledown.geometry.faces import measure
from tumbledown.model.progress import finish
from tumbledown.model.search import Search
from tumbledown.presets.catalogue import design_of, read_parameters
from tumbledown.presets.great_wall.parameters import PAPERS_RUBBLE
from tumbledown.results.report.plots import line_plot, to_image
from tumbledown.results.run import Run, open_run

SCENARIOS = (
    "flat",
    "sloped",
    "stone-collapse",
    "stone-collapse-left",
    "stone-collapse-right",
    "steps-collapse",
    "leaning",
    "bulge",
    "settlement",
)
PARTS = ("front-stone", "rear-stone", "rubble", "core", "battlement", "parapet", "step")
# One merlon on a low base: nothing below it matters to a lean.
SHORT = {"length_m": 2, "width_m": 2.5, "base_m": 0.9, "ridge_m": 0}
# A plane section through a merlon's headers.
SECTION = {"length_m": 2.2, "left_end": False, "right_end": False, "ridge_m": 0}
PLANE = {"plane": "x", "plane_at_m": 0.3, "distance_m": 0.002, "prepare": False}
REPAIRS: dict[str, dict[str, Any]] = {
    "none": {"repointing_mpa": 0},
    "repointing": {"repointing_mpa": 0.36},
    "headers": {"header_every": 2},
    "buttress": {"buttresses": 1},
    "grout": {"grout_mpa": 0.1},
}
Case = tuple[str, dict[str, Any]]


def cases(name: str, values: list[float], *, section: bool) -> Iterator[Case]:
    if name in SCENARIOS and values:
        for share in values:
            yield name, {"cohesion": share}
    elif name in ("lean", "lean-sound"):
        for angle in values or range(7, 16):
            leans = {"battlement_lean_degrees": angle, "parapet_lean_degrees": angle}
            yield "leaning", SHORT | leans | {"mortar": float(name == "lean-sound")}
    elif name == "cohesion":
        for share in values or (1, 0.8, 0.6, 0.5, 0.4, 0.35, 0.3, 0.25):
            yield "flat", {"fill": "soil", "cohesion": share}
    elif name == "repairs":
        # A section has to pass through one of the buttresses.
        for repair in (REPAIRS | {"buttress": {"buttresses": 2 if section else 4}}).values():
            yield "bulge", repair
    else:
        yield name, {}


def findings(run: Run) -> dict[str, Any]:
    """For each part: the share that fell, when it began to, and its mean shift toward the rear."""
    result, moved = run.result, run.displacement(run.last)
    fallen = np.array([run.fallen(k) for k in range(run.last + 1)])
    rows = {name: np.char.startswith(result.names.astype(str), name) for name in PARTS}
    measures: dict[str, Any] = {"bulge_m": -moved[rows["front-stone"], 1].min()}
    for name, members in rows.items():
        if members.any():
            mass, began = result.mass_kg[members], fallen[:, members].any(axis=1)
            first = result.times_s[began.argmax()] if began.any() else None
            measures[name] = [
                np.average(fallen[-1, members], 0, mass),
                first,
                np.average(moved[members, 1], 0, mass),
            ]
    # How far the battlement has tipped inward when the first of it has fallen.
    members, began = rows["battlement"], fallen[:, rows["battlement"]].any(axis=1)
    shift = run.displacement(int(began.argmax()) if began.any() else run.last)[members, 1]
    measures["tipped_degrees"] = np.degrees(
        np.polyfit(run.subject.bodies.centroid[members, 2], shift, 1)[0]
    )
    return measures


def generating() -> None:
    for size in (0.48, PAPERS_RUBBLE):
        marks = [time.process_time()]
        structure = design_of("great-wall-flat", {"rubble_m": size}).structure()
        marks.append(time.process_time())
        finish(find_contacts(structure, *measure(structure), 0.002, soil(structure, Search())))
        making, finding = np.diff([*marks, time.process_time()])
        print(
            f"{len(structure):,} blocks: {making:.1f} over {finding:.1f} s, {making / finding:.2f}"
        )


def plot_bulges(bulges: dict[float, float], seconds: float, path: str) -> None:
    shares, metres = np.array(sorted(bulges.items())).T
    lines = {"simulated": (100 * shares, metres), "on site": (100 * shares, 0 * shares + 0.383)}
    title = f"The front facing's largest shift after {seconds:g} s (m)"
    to_image([line_plot(title, lines, "remaining cohesion (%)")]).save(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    known = f"{', '.join(SCENARIOS)} (the default), lean, lean-sound, cohesion, repairs, generating"
    parser.add_argument("names", nargs="*", help=f"of {known}")
    parser.add_argument(
        "--engines", nargs="+", default=["nscd"], help="Bullet takes 10 minutes a run"
    )
    parser.add_argument(
        "--rubble", nargs="+", type=float, default=[0.48], help=f"the paper's: {PAPERS_RUBBLE}"
    )
    parser.add_argument("--values", nargs="+", type=float, default=[], help="of a sweep")
    parser.add_argument("--set", nargs="+", default=[], metavar="NAME=VALUE", help="parameters")
    parser.add_argument("--section", action="store_true", help="only a plane section of the wall")
    parser.add_argument("--seconds", type=float, default=1.5)
    parser.add_argument("--plot", metavar="PNG", help="of the sweep of cohesion")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--keep", metavar="DIR", help="keep the results there")
    options = parser.parse_args()
    bulges, stated = {}, (SECTION if options.section else {}) | read_parameters(options.set)
    plane: dict[str, Any] = {"search": PLANE} if options.section else {}
    for name in options.names or SCENARIOS:
        if name == "generating":
            generating()
            continue
        for (preset, given), engine, size in product(
            cases(name, options.values, section=options.section), options.engines, options.rubble
        ):
            with tempfile.TemporaryDirectory() as scratch:
                before = time.process_time()
                result = tumbledown.run(
                    f"great-wall-{preset}",
                    Path(
                        options.keep or scratch,
                        "-".join(map(str, (name, engine, size, *list(given.values())[-2:]))),
                    ),
                    parameters=given | stated | {"rubble_m": size},
                    engine=engine,
                    seconds=options.seconds,
                    threads=options.threads,
                    report=False,
                    **plane,
                )
                spent = time.process_time() - before
                keys = (
                    "verdict",
                    "elements",
                    "fallen_mass_fraction",
                    "max_displacement_m",
                    "timings_s",
                )
                measures = {key: result.summary[key] for key in keys} | findings(
                    open_run(result.folder)
                )
            if "steps" in result.summary:
                measures["unconverged"] = (
                    result.summary["unconverged_steps"] / result.summary["steps"]
                )
            measures["processor_s"] = spent
            measures["peak_gb"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
            rounded = json.loads(
                json.dumps(measures), parse_float=lambda digits: round(float(digits), 3)
            )
            print(result.folder.name, json.dumps(rounded), flush=True)
            if "cohesion" in given:
                bulges[given["cohesion"]] = measures["bulge_m"]
    if options.plot and bulges:
        plot_bulges(bulges, options.seconds, options.plot)


if __name__ == "__main__":
    main()
