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
            "search": {"ground_level_m": 0},
            "load": [{"match": "class=IfcSlab", "use": "dwelling"}],
        },
        _TOWER,
    ),
}
