"""The flags that several commands share."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..model.errors import InputError
from ..presets.catalogue import read_parameters

Source = Annotated[
    str,
    Argument(
        metavar="SOURCE",
        help="An IFC, .blend, OBJ, STL, PLY, glTF, DXF or scenario file, or a preset.",
    ),
]
Linked = Annotated[
    list[str] | None,
    Argument(metavar="[FILE]...", help="More files of the same model, in shared coordinates."),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
NoReport = Annotated[bool, Option("--no-report", help="Write no report.html.")]
Folder = Annotated[Path, Argument(metavar="DIR", help="A folder that run or check wrote.")]
Flags = dict[str, tuple[Any, str, str]]  # by name: the type, the metavar and the help

PRESET: Flags = {"set": (list[str], "NAME=VALUE", "A preset's parameter; see `presets NAME`.")}
MODEL: Flags = {
    "engine": (str, "bullet|nscd", "Blender's solver, or contact dynamics."),
    "quality": (str, "draft|normal|exact", "Of contact dynamics: quick, converged, or a check."),
    **PRESET,
    "plane": (str, "x|y[=M]", "Analyse only the section across this axis (nscd)."),
    "deformable": (list[str], "SELECTOR", "Elastic blocks in that section; '*' is all."),
    "mesh_size": (float, "M", "Of their triangles."),
    "plane_strain": (bool, "", "They cannot swell across the plane."),
    "material": (str, "NAME", "Of all elements; see `tumbledown materials`."),
    "material_file": (list[str], "FILE", "Your own materials, for --material to name."),
    "joints": (str, "fixed|hinge|point|dry", "How all joints hold."),
    "friction": (float, "MU", "In place of the materials' own."),
    "thresholds": (str, "directional|grouped|single", "Strengths a joint has."),
    "combination": (str, "NAME|FACTORS", "Of load cases, such as '1.2 dead + 0.5 live'."),
    "support": (list[str], "SELECTOR", "Elements that stay in place."),
    "on_ground": (list[str], "SELECTOR", "Elements that rest on ground which is not modelled."),
    "off_ground": (list[str], "SELECTOR", "Elements never guessed to be foundations; '*' is all."),
    "weight_only": (list[str], "SELECTOR", "Elements that carry nothing, and load the others."),
    "remove": (list[str], "SELECTOR", "Elements that vanish at 0 s."),
    "tilt": (float, "DEGREES", "Gravity leans toward +X."),
    "scale": (float, "M", "Metres in one unit of the file."),
    "up": (str, "y|z", "The file's axis that points up."),
    "element_size": (float, "M", "Cut elements to this size; 0 keeps them whole. IFC: 1.5."),
    "courses": (str, "L,W,H", "Lay solids in blocks of this size, with voussoirs over arches."),
    "crack": (list[str], "FILE", "A line or surface along which the joints are open."),
    "tie": (list[str], "X,Y,Z,X,Y,Z[,MM]", "A steel rod's two anchors, and its diameter."),
    "thrust": (bool, "", "Find the line of thrust and the geometric factor of safety."),
    "abutments": (bool, "", "Make supports of the blocks that touch the ground."),
    "search_distance": (float, "M", "The widest gap that a joint bridges."),
    "no_prepare": (bool, "", "Take the meshes as they are."),
    "allow_large": (bool, "", "Go on past 200,000 constraints."),
    "threads": (int, "N", "Default: all cores. Bullet uses one."),
    "no_sleep": (bool, "", "Keep resting elements awake, as Bullet always does."),
    "shake": (list[str], "RECORD", "An earthquake record; up to three times: X, Y, Z."),
}
RECORD: Flags = {
    "units": (str, "g|m/s2|cm/s2", "Of a record that does not say; also m/s, cm/s, m, cm."),
    "dt": (float, "S", "The time step of a record that does not say."),
    "components": (str, "A,B", "Which of the record's, by name or number."),
    "factor": (float, "RATIO", "Scale the record."),
    "peak": (float, "G", "Scale the record to this horizontal peak."),
    "rotate": (float, "DEGREES", "Turn the record from +X toward +Y."),
    "strong_part": (bool, "", "Trim it to 5% to 95% of its Arias intensity."),
    "baseline": (str, "auto|always|never", "Correct it so that the ground does not drift."),
    "allow_strong": (bool, "", "Confirm that the record's peak is really over 5 g."),
}
_SHAKE_KEYS = {"dt": "dt_s", "peak": "peak_g", "rotate": "rotate_degrees"}


def with_flags(*tables: Flags) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command more flags. It gets their values as its argument `flags`."""
    extra = {name: flag for table in tables for name, flag in table.items()}

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def call(**values: Any) -> None:
            command(flags={name: values.pop(name) for name in extra}, **values)

        every = [
            parameter
            for parameter in inspect.signature(command).parameters.values()
            if parameter.name != "flags"
        ]
        for name, (kind, value, text) in extra.items():
            option = Option(f"--{name.replace('_', '-')}", metavar=value or None, help=text)
            hint, default = (bool, False) if kind is bool else (kind | None, None)
            every.append(
                inspect.Parameter(
                    name,
                    inspect.Parameter.KEYWORD_ONLY,
                    default=default,
                    annotation=Annotated[hint, option],
                )
            )
        call.__signature__ = inspect.Signature(every)  # type: ignore[attr-defined]
        call.__annotations__ = {parameter.name: parameter.annotation for parameter in every}
        return call

    return decorate


def shake_keys(flags: dict[str, Any]) -> dict[str, Any]:
    given = {
        name: flags[name] for name in RECORD if flags[name] is not None and flags[name] is not False
    }
    if "components" in given:
        given["components"] = [component.strip() for component in given["components"].split(",")]
    for name in {"dt", "peak"} & {key for key, number in given.items() if number == 0}:
        raise InputError(f"--{name} is 0. Give a value above zero.")
    return {_SHAKE_KEYS.get(name, name): setting for name, setting in given.items()}


def parameters_of(flags: dict[str, Any], source: str) -> dict[str, Any]:
    if flags["set"]:
        from ..pipeline.source import find_source

        if not find_source(source).preset:
            raise InputError(f"{source} is no preset, so it has no parameters. Leave out --set.")
    return read_parameters(flags["set"] or ())


def _numbers(flag: str, text: str, *counts: int) -> list[float]:
    with suppress(ValueError):
        if len(numbers := list(map(float, text.replace(",", " ").split()))) in counts:
            return numbers
    raise InputError(f"--{flag} cannot be '{text}'. Write it as {MODEL[flag][1]}.")


def _tie(text: str) -> dict[str, Any]:
    numbers = _numbers("tie", text, 6, 7)
    diameter = {"diameter_mm": numbers[6]} if numbers[6:] else {}
    return {"from_m": numbers[:3], "to_m": numbers[3:6], **diameter}


def options_of(flags: dict[str, Any], source: str) -> dict[str, Any]:
    same = ("engine", "material", "joints", "friction", "thresholds", "remove", "tilt")
    options = {key: flags[key] for key in (*same, "quality", "scale", "up", "threads")}
    search = {
        "distance_m": flags["search_distance"],
        "element_size_m": flags["element_size"],
        "pattern": "courses" if flags["courses"] else None,
        "brick_m": _numbers("courses", flags["courses"], 3) if flags["courses"] else None,
        **{key: flags[key] or None for key in ("on_ground", "off_ground", "weight_only")},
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
    if flags["shake"]:
        options["event"] = [{"kind": "shake", "record": flags["shake"], **shake_keys(flags)}]
    elif shake_keys(flags):
        raise InputError("A flag is about a record, but there is none. Add --shake RECORD.")
    deformable = {
        "match": flags["deformable"] or None,
        "size_m": flags["mesh_size"],
        "state": "strain" if flags["plane_strain"] else None,
    }
    return options | {
        "deformable": {key: value for key, value in deformable.items() if value is not None},
        "parameters": parameters_of(flags, source),
        "material_files": flags["material_file"],
        "load_combination": flags["combination"],
        "supports": flags["support"],
        "crack": [{"file": path} for path in flags["crack"] or ()],
        "tie": list(map(_tie, flags["tie"] or ())),
        "thrust": flags["thrust"] or None,
        "abutments": flags["abutments"] or None,
        "search": {key: value for key, value in search.items() if value is not None},
        "bullet": {"allow_large": True} if flags["allow_large"] else {},
        "nscd": {"sleep": False} if flags["no_sleep"] else {},
    }
