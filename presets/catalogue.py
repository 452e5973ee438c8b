"""The presets by name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..model.structure import Structure
from .frame import frame
from .masonry import arch, brick_wall


@dataclass(frozen=True)
class Preset:
    description: str
    make: Callable[..., Structure]
    settings: dict[str, Any]  # keys of a scenario file


PRESETS = {
    "frame": Preset("A concrete frame of three storeys", frame, {}),
    "frame-collapse": Preset(
        "The frame, losing two rows of its lowest columns",
        frame,
        {"event": [{"kind": "remove", "at_s": 0.5, "match": "column-1-[BC]*"}]},
    ),
    "arch": Preset(
        "A dry semicircular arch of 36 stones", arch, {"material": "stone-masonry", "joints": "dry"}
    ),
    "brick-wall": Preset("A wall in running bond", brick_wall, {"material": "brick-masonry"}),
}
