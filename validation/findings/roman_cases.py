"""The cases of the aqueduct and the arena."""

from typing import Any

from ...presets.catalogue import design_of
from .cases import ROOT, Case
from .roman_measures import measure

MOTIONS = ROOT.parent / "shared" / "data" / "motions"

# The peaks of the three phases that were tried, in m/s2, in search of the least that brings an
# arch down. A run has the preset's own sizes and duration.
PEAKS = {
    "aqueduct-2d": ("arles-aqueduct-2d", (14, 15, 16)),
    "aqueduct-deformable": ("arles-aqueduct-deformable", (15, 17)),
    "aqueduct-3d": ("arles-aqueduct", (13.5, 15, 17)),
    "arena-2d": ("nimes-arena-2d", (11, 12, 13, 14, 15, 16)),
    "arena-deformable": ("nimes-arena-deformable", (12, 13)),
    "arena-3d": ("nimes-arena", (6, 7, 8)),
}
_SHORTER = {"aqueduct-3d-13.5": 5, "arena-3d-6": 5}  # s, because these runs are dear
# The runs that are repeated at the quality `exact`, and for how many s.
EXACT = {"arena-2d": ((13, 14), 5), "aqueduct-2d": ((14, 15, 16), 7)}
# The case of each model that `motion=collapse` repeats.
COLLAPSES = {
    model: f"{model}-{design_of(preset, {}).COLLAPSE_PEAK:g}"  # type: ignore[attr-defined]
    for model, (preset, _) in PEAKS.items()
}

# The strongest seconds of each record, as it was recorded: its title, its files and its keys.
_EL_CENTRO = "elcentro1940/RSN6_IMPVALL.I_I-ELC"
RECORDS: dict[str, tuple[str, list[str], dict[str, Any]]] = {
    "el-centro": (
        "El Centro",
        [f"{_EL_CENTRO}180.AT2", f"{_EL_CENTRO}-UP.AT2"],
        {"from_s": 1, "over_s": 6},
    ),
    "laquila": ("L'Aquila", ["itaca_laquila2009_16833_H1.cor.acc"], {"from_s": 20, "over_s": 6}),
    "takatori": ("Takatori", ["kobe1995_TAK090.csv"], {"from_s": 1, "over_s": 8}),
    "sylmar": (
        "Sylmar",
        ["northridge1994_sylmar_2col.dat"],
        {"units": "m/s2", "from_s": 2.5, "over_s": 6},
    ),
}


def ladder(model: str) -> tuple[str, ...]:
    return tuple(f"{model}-{peak}" for peak in PEAKS[model][1])


def _phases(model: str, peak: float) -> Case:
    name = f"{model}-{peak}"
    options: dict[str, Any] = {"parameters": {"motion": "phases", "peak_m_s2": peak}}
    options |= {"seconds": _SHORTER[name]} if name in _SHORTER else {}
    drawn = (3, 10) if name in COLLAPSES.values() else ()
    # The arena's seats hide its upper arch.
    view: dict[str, Any] = {"seen_from": (1, 0.3, 0.25), "cut_open": True}
    return Case(
        name, PEAKS[model][0], options, measure, drawn, **view if model == "arena-3d" else {}
    )


def _exact(model: str, peak: float, seconds: float) -> Case:
    case = _phases(model, peak)
    options = case.options | {"quality": "exact", "seconds": seconds}
    return Case(f"{case.name}-exact", case.source, options, measure)


def _record(model: str, record: str) -> Case:
    (preset, _), (_, names, keys) = PEAKS[model], RECORDS[record]
    sizes = {"arches": 2} if model == "aqueduct-2d" else {}
    files = tuple(MOTIONS / name for name in names)
    along_plane = {"rotate_degrees": 90 * model.startswith("arena")}
    event = {"kind": "shake", "record": list(map(str, files))} | keys | along_plane
    options = {"parameters": sizes, "event": [event], "seconds": keys["over_s"] + 1.5}
    return Case(f"{model}-{record}", preset, options, measure, needs=files)


def _preset(name: str, preset: str, motion: str, seconds: float) -> Case:
    return Case(name, preset, {"parameters": {"motion": motion}, "seconds": seconds}, measure)


CASES = [
    *(_phases(model, peak) for model, (_, peaks) in PEAKS.items() for peak in peaks),
    *(_exact(model, peak, seconds) for model, (peaks, seconds) in EXACT.items() for peak in peaks),
    _preset("aqueduct-3d-quake", "arles-aqueduct", "quake", 4),
    _preset("aqueduct-3d-rest", "arles-aqueduct", "none", 0.2),
    _preset("arena-3d-rest", "nimes-arena", "none", 0.2),
    _preset("arena-deformable-rest", "nimes-arena-deformable", "none", 0.2),
    *(_record(model, record) for model in ("aqueduct-2d", "arena-2d") for record in RECORDS),
]
