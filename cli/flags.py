"""The flags that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..model.errors import InputError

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
NoReport = Annotated[bool, Option("--no-report", help="Write no report.html.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Folder = Annotated[Path, Argument(metavar="DIR", help="A folder that run or check wrote.")]


def options_of(flags: dict[str, Any]) -> dict[str, Any]:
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
