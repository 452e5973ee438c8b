"""The presets by name."""

import inspect
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from ..model.errors import InputError, suggest
from ..model.structure import Structure


@dataclass(frozen=True)
class Preset:
    description: str
    maker: str  # "module.function" in this room; it loads when first used
    settings: dict[str, Any]  # keys of a scenario file
    limits: tuple[tuple[str, float, float], ...] = ()  # its parameters, each with its range

    def make(self, parameters: dict[str, float]) -> Structure:
        module, name = self.maker.split(".")
        function = getattr(import_module(f".{module}", __package__), name)
        limits, values = {key: own for key, *own in self.limits}, {}
        for key, value in parameters.items():
            if key not in limits:
                raise InputError(f"The preset has no parameter '{key}'. {suggest(key, limits)}")
            if not limits[key][0] <= value <= limits[key][1]:
                low, high = limits[key]
                raise InputError(f"{key} is {value:g}. It must be from {low:g} to {high:g}.")
            values[key] = inspect.signature(function).parameters[key].annotation(value)
        return function(**values)


def kostack(fck: float, joints: str) -> dict[str, Any]:
    """The paper's assumptions: one threshold, fck for columns and walls and a third for slabs."""
    base = f"concrete-c{fck:g}"
    return {
        "thresholds": "single",
        "load": [],
        "materials": {
            "upright": {"base": base, "compression_mpa": fck},
            "level": {"base": base, "compression_mpa": fck / 3},
        },
        "material": "level",
        "group": [
            {
                "name": "columns",
                "match": "class=IfcColumn",
                "material": "upright",
                "joints": joints,
            },
            {"name": "walls", "match": "class=IfcWall", "material": "upright"},
        ],
        "joint": [
            {"between": [own, "default"], "material": "upright"} for own in ("columns", "walls")
        ],
    }


CORNER = ["column-1-A1", "column-1-A2", "column-1-B1"]
_TOWER = (("element_size_m", 0.45, 12), ("column_pieces", 1, 8))

PRESETS = {
    "frame": Preset("A concrete frame of three storeys", "frame.frame", {}),
    "frame-collapse": Preset(
        "The frame, losing two rows of its lowest columns",
        "frame.frame",
        {"event": [{"kind": "remove", "at_s": 0.5, "match": "column-1-[BC]*"}]},
    ),
    "arch": Preset(
        "A dry semicircular arch of 36 stones",
        "masonry.arch",
        {"material": "stone-masonry", "joints": "dry"},
    ),
    "brick-wall": Preset(
        "A wall in running bond", "masonry.brick_wall", {"material": "brick-masonry"}
    ),
    "high-rise": Preset(
        "Kostack's tower of 17 + 3 floors, in reinforced concrete with live loads",
        "high_rise.high_rise",
        {
            "material": "reinforced-c30",
            "crumble": True,
            "search": {"ground_level_m": 0},
            "load": [{"match": "class=IfcSlab", "use": "dwelling"}],
        },
        _TOWER,
    ),
    "high-rise-collapse": Preset(
        "The tower in Kostack's weakest case, C10 with hinged columns, losing three at a corner",
        "high_rise.high_rise",
        {
            **kostack(10, "hinge"),
            "crumble": True,
            "seconds": 10,
            "search": {"ground_level_m": 0},
            "event": [{"kind": "remove", "match": CORNER}],
        },
        _TOWER,
    ),
}
