"""The commands and their flags."""

import io
import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from ..materials.library import built_in_names, find_material
from ..model.errors import InputError
from ..pipeline import api
from .output import print_rows, report, working

app = typer.Typer(
    help="Shows whether a building stands, and how it falls.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Source = Annotated[
    str,
    Argument(
        metavar="SOURCE", help="An IFC, .blend, OBJ, STL, glTF, DXF or scenario file, or a preset."
    ),
]
Material = Annotated[
    str | None, Option(metavar="NAME", help="Of all elements; see `tumbledown materials`.")
]
Joints = Annotated[str | None, Option(metavar="fixed|hinge|point|dry", help="How all joints hold.")]
Friction = Annotated[float | None, Option(metavar="MU", help="In place of the materials' own.")]
Thresholds = Annotated[
    str | None, Option(metavar="directional|single", help="Strengths a joint has.")
]
Support = Annotated[
    list[str] | None, Option(metavar="SELECTOR", help="Elements that stay in place.")
]
Remove = Annotated[
    list[str] | None, Option(metavar="SELECTOR", help="Elements that vanish at 0 s.")
]
Tilt = Annotated[float | None, Option(metavar="DEGREES", help="Gravity leans toward +X.")]
Scale = Annotated[float | None, Option(metavar="M", help="Metres in one unit of the file.")]
Up = Annotated[str | None, Option(metavar="y|z", help="The file's axis that points up.")]
Distance = Annotated[float | None, Option(metavar="M", help="The widest gap that a joint bridges.")]
Size = Annotated[
    float | None,
    Option(metavar="M", help="Cut elements to this size; 0 keeps them whole. IFC: 1.5."),
]
NoPrepare = Annotated[bool, Option("--no-prepare", help="Take the meshes as they are.")]
AllowLarge = Annotated[bool, Option("--allow-large", help="Go on past 200,000 constraints.")]
Threads = Annotated[int | None, Option(metavar="N", help="Default: all cores. Bullet uses one.")]
NoSleep = Annotated[
    bool, Option("--no-sleep", help="Keep resting elements awake, as Bullet always does.")
]
Engine = Annotated[
    str | None, Option(metavar="bullet|nscd", help="Blender's solver, or contact dynamics.")
]
Plane = Annotated[
    str | None, Option(metavar="x|y[=M]", help="Analyse only the section across this axis (nscd).")
]
NoReport = Annotated[bool, Option("--no-report", help="Write data only, as every run does so far.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]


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
        summary = api.build(source, output, progress=show, **_options(context.params))
    report(summary, [str(output.resolve())] if output else [], as_json=as_json)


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
    """Build, simulate, and write a summary and a baked .blend."""
    with working() as show:
        result = api.run(source, output, progress=show, **_options(context.params))
    files = (result.folder.resolve() / name for name in ("summary.json", "scene.blend"))
    report(result.summary, [str(path) for path in files if path.exists()], as_json=as_json)


@app.command()
def export(
    source: Source,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="An .ifc to write.")],
) -> None:
    """Write a preset or a mesh file as IFC."""
    with working():
        api.export(source, output)
    print(f"Wrote {output.resolve()}")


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


def _options(flags: dict[str, Any]) -> dict[str, Any]:
    same = ("engine", "seconds", "material", "joints", "friction", "thresholds", "remove", "tilt")
    options = {key: flags.get(key) for key in (*same, "scale", "up", "threads")}
    search = {
        "distance_m": flags["search_distance"],
        "element_size_m": flags["element_size"],
        "prepare": False if flags["no_prepare"] else None,
    }
    if flags["plane"]:
        axis, _, place = flags["plane"].lower().partition("=")
        try:
            search |= {"plane": axis.strip(), "plane_at_m": float(place) if place else None}
        except ValueError:
            raise InputError(
                f"--plane {flags['plane']} names no place. Write it as y=2.5."
            ) from None
    return options | {
        "supports": flags["support"],
        "search": {key: value for key, value in search.items() if value is not None},
        "bullet": {"allow_large": True} if flags["allow_large"] else {},
        "nscd": {"sleep": False} if flags["no_sleep"] else {},
    }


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
