"""Time contact dynamics beside release 8883fea, beside Bullet, and at each quality.

The release is unpacked from git into .venv-release, and runs on the same Python and libraries. Each
case runs in a process of its own. Its time is that of simulating and of writing the frames:
processor time on one thread, and elapsed time where threads or Bullet are compared.
"""

import argparse
import io
import json
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, TypeAlias

ROOT = Path(__file__).resolve().parents[1]
RELEASE, DATA = "8883fea", ROOT.parent / "shared" / "data"
TOWER, REINFORCED = "high-rise-collapse", "high-rise-reinforced-collapse"
WALL = {
    "parameters": {"bricks": 75, "courses": 40},
    "joints": "dry",
    "material": "stone",
    "materials": {"stone": {"base": "stone-masonry", "density_kg_m3": 2000, "friction": 0.7}},
}
SHAKEN = WALL | {
    "seconds": 1,
    "event": [{"kind": "sine", "over_s": 10, "acceleration_m_s2": [0.5 * 9.81, 0, 0]}],
}
TOPPLED = WALL | {
    "seconds": 5,
    "event": [{"kind": "sine", "over_s": 1, "hertz": 0.01, "acceleration_m_s2": [0, 3, 0]}],
}

PAPERS_RUBBLE = {"rubble_m": 0.163}

Outcome: TypeAlias = dict[str, Any]
Case: TypeAlias = Callable[[str], Outcome]  # it takes the folder for its result, or ""
# A label, and a run. The first of a row is the one whose time the others are compared with.
Runs: TypeAlias = Iterator[tuple[str, Case]]


@cache
def install_release() -> Path:
    folder = ROOT / ".venv-release"
    if not (folder / "installed").exists():
        command = ["git", "archive", "--format=zip", "--prefix=tumbledown/", RELEASE]
        zipfile.ZipFile(io.BytesIO(subprocess.check_output(command, cwd=ROOT))).extractall(folder)
        (folder / "installed").touch()
    return folder


@cache
def _outcome(job_text: str, is_release: bool, keep: str) -> Outcome:
    environment = os.environ | ({"PYTHONPATH": str(install_release())} if is_release else {})
    with tempfile.TemporaryDirectory() as folder:
        job = json.loads(job_text) | {"outcome": f"{folder}/outcome.json", "keep": keep}
        command = [sys.executable, str(Path(__file__).with_name("release_case.py"))]
        text = json.dumps(job).encode()
        subprocess.run(command, input=text, env=environment, check=True, stdout=sys.stderr)
        outcome: Outcome = json.loads(Path(job["outcome"]).read_text(encoding="utf-8"))
    wanted = install_release() / "tumbledown" if is_release else ROOT
    if not wanted.samefile(package := outcome.pop("package")):
        raise SystemExit(f"The case ran in {package}, and not in {wanted}.")
    return outcome


def case(
    source: str, keys: dict[str, Any], *, release: bool = False, elapsed: bool = False
) -> Case:
    """Rows that share a case run it once, unless their results are kept."""
    job = {"source": source, "keys": keys, "processor_time": not elapsed}
    return lambda keep: _outcome(json.dumps(job, sort_keys=True), release, keep)


def wall() -> Runs:
    """3,020 dry blocks for 1 s at 0.5 g and 2 Hz, without sleep."""
    awake = {"sleep": False}
    careful = SHAKEN | {"nscd": awake | {"most_sweeps": 400}}
    yield f"{RELEASE}, 400 sweeps", case("brick-wall", careful, release=True)
    for quality in ("normal", "exact"):
        yield quality, case("brick-wall", SHAKEN | {"nscd": awake, "quality": quality})


def toppled() -> Runs:
    """The same wall, toppled by 3 m/s2 across it for 1 s; 5 s in all."""
    yield RELEASE, case("brick-wall", TOPPLED, release=True)
    yield "normal", case("brick-wall", TOPPLED)


def towers() -> Runs:
    """Ten seconds of the high-rise's two collapses."""
    yield f"{RELEASE}, {TOWER}", case(TOWER, {"seconds": 10}, release=True)
    for source in (TOWER, REINFORCED):
        for quality in ("normal", "draft"):
            yield f"{quality}, {source}", case(source, {"seconds": 10, "quality": quality})


def bullet() -> Runs:
    """The first 5 s of the high-rise's collapse. Bullet cannot use a second thread."""
    yield "Bullet", case(TOWER, {"seconds": 5, "engine": "bullet"}, elapsed=True)
    yield "normal, two threads", case(TOWER, {"seconds": 5, "threads": 2}, elapsed=True)


def bullet_start() -> Runs:
    """The first 0.2 s of that, in processor time on one thread."""
    yield "Bullet", case(TOWER, {"seconds": 0.2, "engine": "bullet"})
    yield "normal", case(TOWER, {"seconds": 0.2})


def heap() -> Runs:
    """The high-rise for 20 s, by when its heap has come to rest."""
    yield "normal", case(TOWER, {"seconds": 20})


def house() -> Runs:
    """The FZK house in the first 6 s of El Centro, which hold its peak."""
    source = str(DATA / "ifc" / "fzk_haus_archicad20.ifc")
    record = str(DATA / "motions" / "elcentro1940_chopra.csv")
    keys = {"seconds": 6, "event": [{"kind": "shake", "record": record, "units": "g"}]}
    yield RELEASE, case(source, keys, release=True)
    yield "normal", case(source, keys)


def threads() -> Runs:
    """Ten seconds of the high-rise's collapse. The results must be equal."""
    for count in (1, 2):
        yield f"{count} thread(s)", case(TOWER, {"seconds": 10, "threads": count}, elapsed=True)


def _great_wall(preset: str, keys: dict[str, Any], **parameters: Any) -> Case:
    return case(f"great-wall-{preset}", {"seconds": 1.5, "parameters": parameters} | keys)


def bulge() -> Runs:
    """1.5 s of the Great Wall's bulge in 3,000 blocks, and with its default fill of soil."""
    yield "Bullet, blocks", _great_wall("bulge", {"engine": "bullet"}, fill="blocks")
    for fill in ("blocks", "soil"):
        yield f"normal, {fill}", _great_wall("bulge", {}, fill=fill)
        yield (
            f"1 ms throughout, {fill}",
            _great_wall("bulge", {"nscd": {"step_s": 1e-3}}, fill=fill),
        )


def rubble() -> Runs:
    """1.5 s of the Great Wall's stone collapse with the paper's size of rubble."""
    keys = {"seconds": 1.5, "parameters": PAPERS_RUBBLE}
    yield f"{RELEASE}, blocks", case("great-wall-stone-collapse", keys, release=True)
    for fill in ("blocks", "soil"):
        yield f"normal, {fill}", _great_wall("stone-collapse", {}, fill=fill, **PAPERS_RUBBLE)


def _qualities(source: str, keys: dict[str, Any]) -> Runs:
    for quality in ("exact", "normal", "draft"):
        yield quality, case(source, keys | {"quality": quality})


def quality_frame() -> Runs:
    """The three qualities on a small frame that collapses."""
    return _qualities("frame-collapse", {"seconds": 4})


def quality_wall() -> Runs:
    """The three qualities on a toppled dry wall of 392 blocks."""
    size = {"parameters": {"bricks": 24, "courses": 16}, "seconds": 3}
    return _qualities("brick-wall", TOPPLED | size)


def quality_tower() -> Runs:
    """The three qualities on the high-rise in panels of 3 m, without its ground floor's columns."""
    event = {"kind": "remove", "match": "column-1-*"}
    return _qualities(TOWER, {"seconds": 8, "parameters": {"element_size_m": 3}, "event": [event]})


def scatter() -> Runs:
    """The high-rise's two collapses, on ground that leans by a ten-thousandth of a degree."""
    for source, quality, toward in product((TOWER, REINFORCED), ("normal", "draft"), (0, 120, 240)):
        tilt = {"kind": "tilt", "degrees": 1e-4, "toward_degrees": toward}
        keys = {"seconds": 10, "quality": quality, "event": [tilt]}
        yield f"{quality}, {source}, {toward}", case(source, keys)


_TARGETS = wall, toppled, towers, bullet, bullet_start, heap, house, threads, bulge, rubble
ROWS = {
    row.__name__.replace("_", "-"): row
    for row in (*_TARGETS, quality_frame, quality_wall, quality_tower, scatter)
}


def describe(label: str, outcome: Outcome) -> str:
    words = [outcome["verdict"], f"{outcome['unconverged']:.0%} of steps unconverged"]
    if "top_m" in outcome:
        words.append(f"{outcome['fallen']:.1%} fallen")
        words.append(f"{outcome['broken']:,} joints broken")
        words.append(f"top {outcome['top_m']:.2f} m, reach {outcome['reach_m']:.2f} m")
    else:
        words.append(f"drift {outcome['drift_mm']:.2f} mm")
    if parts := outcome.get("fallen_by_part"):
        words.append(", ".join(f"{part} {share:.0%}" for part, share in parts.items()))
        words.append(f"{outcome['whole_s']:.1f} s with building")
    if "height_95_m" in outcome:
        words.append(f"95% within {outcome['height_95_m']:.2f} m, {outcome['radius_95_m']:.2f} m")
    if len(costs := outcome.get("by_second", ())) >= 10:
        words.append(f"last second {costs[-1] / max(costs):.1%} of the dearest")
    ratio = f"{outcome['times_as_fast']:6.1f} times" if "times_as_fast" in outcome else " " * 12
    return f"  {label:44}{outcome['seconds']:8.1f} s {ratio}  {'; '.join(words)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"of {', '.join(ROWS)}; default: all but bullet")
    parser.add_argument("--only", default="", help="run only the cases whose label has this text")
    parser.add_argument("--keep", metavar="DIR", type=Path, help="keep the results there")
    parser.add_argument("--json", action="store_true", help="print one JSON object at the end")
    options = parser.parse_args()
    if unknown := [name for name in options.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]}. The rows are {', '.join(ROWS)}.")
    report: dict[str, dict[str, Outcome]] = {}
    lines = sys.stderr if options.json else sys.stdout
    for name in options.rows or [name for name in ROWS if name != "bullet"]:
        if name == "house" and not DATA.is_dir():
            print(f"house: left out, because {DATA} is not there.", file=lines)
            continue
        print(f"{name}: {ROWS[name].__doc__}", file=lines, flush=True)
        report[name], runs = {}, list(ROWS[name]())
        for label, run in (entry for entry in runs if options.only in entry[0]):
            folder = re.sub(r"\W+", "-", f"{name} {label}")
            keep = str(options.keep.resolve() / folder) if options.keep else ""
            report[name][label] = outcome = dict(run(keep))
            if (first := report[name].get(runs[0][0], outcome)) is not outcome:
                outcome["times_as_fast"] = first["seconds"] / outcome["seconds"]
            print(describe(label, outcome), file=lines, flush=True)
    if options.json:
        print(json.dumps(report))


if __name__ == "__main__":
    main()
