"""The commands and their flags."""

import io
import json
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..materials.library import built_in_names, find_material
from ..model.errors import InputError
from ..model.quantities import QUANTITIES
from ..pipeline import api
from .flags import (
    AllowLarge,
    Distance,
    Engine,
    Folder,
    Friction,
    Joints,
    Json,
    Material,
    NoPrepare,
    NoReport,
    NoSleep,
    Plane,
    Remove,
    Scale,
    Size,
    Source,
    Support,
    Threads,
    Thresholds,
    Tilt,
    Up,
    options_of,
)
from .output import print_paths, print_rows, print_summary, working

app = typer.Typer(
    help="Shows whether a building stands, and how it falls.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.command()
def build(
    context: typer.Context,
    source: Source,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="A .blend to save.")
    ] = None,
    engine: Engine = None,
    plane: Plane = None,
    material: Material = None,
    joints: Joints = None,
    friction: Friction = None,
    thresholds: Thresholds = None,
    support: Support = None,
    remove: Remove = None,
    tilt: Tilt = None,
    scale: Scale = None,
    up: Up = None,
    element_size: Size = None,
    search_distance: Distance = None,
    no_prepare: NoPrepare = False,
    allow_large: AllowLarge = False,
    threads: Threads = None,
    no_sleep: NoSleep = False,
    no_report: NoReport = False,
    as_json: Json = False,
) -> None:
    """Find the joints and build their constraints."""
    with working() as show:
        summary = api.build(source, output, progress=show, **options_of(context.params))
    print_summary(summary, [str(output.resolve())] if output else [], as_json=as_json)


@app.command()
def run(
    context: typer.Context,
    source: Source,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="Default: SOURCE-run.")
    ] = None,
    engine: Engine = None,
    plane: Plane = None,
    seconds: Annotated[
        float | None, Option(metavar="S", help="Default: 4 s past the last event.")
    ] = None,
    material: Material = None,
    joints: Joints = None,
    friction: Friction = None,
    thresholds: Thresholds = None,
    support: Support = None,
    remove: Remove = None,
    tilt: Tilt = None,
    scale: Scale = None,
    up: Up = None,
    element_size: Size = None,
    search_distance: Distance = None,
    no_prepare: NoPrepare = False,
    allow_large: AllowLarge = False,
    threads: Threads = None,
    no_sleep: NoSleep = False,
    no_report: NoReport = False,
    as_json: Json = False,
) -> None:
    """Build, simulate, and write a summary, a report and a baked .blend."""
    with working() as show:
        result = api.run(
            source, output, progress=show, report=not no_report, **options_of(context.params)
        )
    print_summary(result.summary, _written(result.folder), as_json=as_json)


@app.command()
def check(
    context: typer.Context,
    source: Source,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="Store it, with a report.")
    ] = None,
    periods: Annotated[int, Option(metavar="N", help="Also find so many natural periods.")] = 0,
    tilt_limit: Annotated[
        bool, Option("--tilt-limit", help="Also find the tilt at which it fails.")
    ] = False,
    toward: Annotated[
        float, Option(metavar="DEGREES", help="Of that tilt, from +X toward +Y.")
    ] = 0,
    engine: Engine = None,
    plane: Plane = None,
    material: Material = None,
    joints: Joints = None,
    friction: Friction = None,
    thresholds: Thresholds = None,
    support: Support = None,
    remove: Remove = None,
    tilt: Tilt = None,
    scale: Scale = None,
    up: Up = None,
    element_size: Size = None,
    search_distance: Distance = None,
    no_prepare: NoPrepare = False,
    allow_large: AllowLarge = False,
    threads: Threads = None,
    no_sleep: NoSleep = False,
    no_report: NoReport = False,
    as_json: Json = False,
) -> None:
    """Tell whether it stands, without simulating."""
    with working() as show:
        summary = api.check(
            source,
            output,
            periods=periods,
            tilt_limit=tilt_limit,
            toward_degrees=toward,
            progress=show,
            report=not no_report,
            **options_of(context.params),
        )
    print_summary(summary, _written(output) if output else [], as_json=as_json)


@app.command()
def report(folder: Folder, as_json: Json = False) -> None:
    """Write a result's report.html and measures.json."""
    with working() as show:
        page = api.report(folder, progress=show)
    summary, measures = api.load_result(folder).summary, page.with_name("measures.json")
    if as_json:
        summary |= json.loads(measures.read_text(encoding="utf-8"))
    print_summary(summary, [str(own.resolve()) for own in (measures, page)], as_json=as_json)


@app.command()
def render(
    folder: Folder,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help=".mp4 or .png. Default: in DIR.")
    ] = None,
    colour: Annotated[
        str, Option("--colour", "--color", metavar="BY", help=f"{', '.join(QUANTITIES)}.")
    ] = "material",
    seconds: Annotated[
        float | None, Option(metavar="S", help="Of a still. Default: the end.")
    ] = None,
    size: Annotated[tuple[int, int], Option(metavar="WIDTH HEIGHT", help="In pixels.")] = (
        1280,
        720,
    ),
    speed: Annotated[float, Option(metavar="RATIO", help="Below 1 is slow motion.")] = 1,
) -> None:
    """Render a video or a still of a result."""
    if output is None:
        still = seconds is not None or len(api.load_result(folder).times_s) == 1
        output = folder / ("still.png" if still else "video.mp4")
    with working() as show:
        paths = api.render(
            folder, output, colour=colour, seconds=seconds, size=size, speed=speed, progress=show
        )
    print_paths(paths)


@app.command()
def export(
    source: Annotated[
        str, Argument(metavar="DIR|SOURCE", help="A result; for .ifc, a preset or mesh file.")
    ],
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help=".csv, .glb, .abc, .usdc, .pvd (ParaView), .ply (the breaks) or .ifc.",
        ),
    ],
) -> None:
    """Write a result, or a model, for another program."""
    with working() as show:
        paths = api.export(source, output, progress=show)
    print_paths(paths)


def _written(folder: Path) -> list[str]:
    paths = (folder.resolve() / name for name in ("summary.json", "scene.blend", "report.html"))
    return [str(path) for path in paths if path.exists()]


@app.command()
def presets(as_json: Json = False) -> None:
    """List the built-in models."""
    if as_json:
        print(json.dumps({"presets": api.list_presets()}))
    else:
        print_rows(list(api.list_presets().items()))


@app.command()
def materials(
    name: Annotated[str | None, Argument(help="Show this one's values and sources.")] = None,
) -> None:
    """List the built-in materials."""
    if name:
        print_rows(
            [(k, f"{v:.4g}", source) for k, (v, source) in find_material(name).values.items()]
        )
    else:
        print("\n".join(built_in_names()))


def main(arguments: list[str] | None = None) -> int:
    """The exit code: 0, also after a collapse; 2 for bad input; 1 if the system fails us."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may not have every name's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="tumbledown")
    except SystemExit as end:
        return int(end.code or 0)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    except OSError as error:
        print(f"Error: {error}. Check the disk's space and permissions.", file=sys.stderr)
        return 1
    return 0
