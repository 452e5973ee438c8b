"""The presets by name."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

from ..model.structure import Structure


@dataclass(frozen=True)
class Preset:
    description: str
    maker: str  # "module.function" in this room; it loads when first used
    settings: dict[str, Any]  # keys of a scenario file

    def make(self) -> Structure:
        module, function = self.maker.split(".")
        return getattr(import_module(f".{module}", __package__), function)()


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
}
