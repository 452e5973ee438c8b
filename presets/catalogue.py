"""The presets by name. Their modules load when first used."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any, NamedTuple

from ..model.errors import InputError, suggest
from ..model.schema import from_table
from .design import Design


class Preset(NamedTuple):
    design: str  # "module.Class" in this room
    description: str


PRESETS = {
    "frame": Preset("frame.Frame", "A concrete frame of three storeys"),
    "frame-collapse": Preset("frame.Collapse", "The frame, losing two rows of its lowest columns"),
    "high-rise": Preset(
        "high_rise.HighRise",
        "Kostack's tower of 17 + 3 floors, in reinforced concrete with live loads",
    ),
    "high-rise-collapse": Preset(
        "high_rise.Collapse",
        "The tower in Kostack's weakest case, C10 with hinged columns, losing three at a corner",
    ),
    "high-rise-published": Preset(
        "high_rise.Published", "That collapse by the paper's own method, on pin-ended columns"
    ),
    "high-rise-reinforced-collapse": Preset(
        "high_rise.ReinforcedCollapse", "The reinforced tower, losing its ground floor's columns"
    ),
    "arles-aqueduct": Preset("aqueduct.Aqueduct", "Two arches of the Roman aqueduct of Arles"),
    "arles-aqueduct-2d": Preset("aqueduct.Section", "Five of its arches, in their plane"),
    "arles-aqueduct-deformable": Preset(
        "aqueduct.Deformable",
        "Two arches of elastic blocks, in the paper's three phases of shaking",
    ),
    "nimes-arena": Preset("arena.Arena", "Five bays of the Nîmes arena's first floor, or up to 60"),
    "nimes-arena-2d": Preset("arena.Section", "The arena's section through a pier"),
    "nimes-arena-deformable": Preset("arena.Deformable", "That section, of elastic blocks"),
    "great-wall-flat": Preset("great_wall.cases.Flat", "A level section of the Ming Great Wall"),
    "great-wall-sloped": Preset("great_wall.cases.Sloped", "A section on a slope, with steps"),
    "great-wall-stone-collapse": Preset(
        "great_wall.cases.FacingLost", "3.2 m of facing are lost, and rain weakens the fill"
    ),
    "great-wall-stone-collapse-left": Preset(
        "great_wall.cases.FacingLostLeft", "The same without the left end wall"
    ),
    "great-wall-stone-collapse-right": Preset(
        "great_wall.cases.FacingLostRight", "The same without the right end wall"
    ),
    "great-wall-steps-collapse": Preset(
        "great_wall.cases.Steps", "On the slope, the lower end is open and rain weakens the fill"
    ),
    "great-wall-leaning": Preset(
        "great_wall.cases.Leaning", "The cracked battlement and parapet lean inward by 15 degrees"
    ),
    "great-wall-bulge": Preset(
        "great_wall.cases.Bulging",
        "The facing bulges, the wythes have parted, and the fill weakens",
    ),
    "great-wall-settlement": Preset(
        "great_wall.cases.Settling", "The fill sinks under the parapets"
    ),
    "great-wall-shear-test": Preset(
        "great_wall.shear_test.ShearTest", "The shear test of one of its mortar joints"
    ),
    "arch": Preset("parts.Arch", "A dry semicircular arch of 36 stones"),
    "arch-bridge": Preset(
        "bridge.ArchBridge", "A section of a masonry bridge with its fill, as tested at Prestwood"
    ),
    "barrel-vault": Preset("parts.BarrelVault", "A dry barrel vault, on walls if you wish"),
    "dome": Preset("parts.Dome", "A dry dome with an oculus"),
    "pier": Preset("parts.Pier", "A pier of dry ashlar"),
    "bonded-wall": Preset("parts.BondedWall", "A dry stone wall, bonded along and across"),
    "brick-wall": Preset("parts.BrickWall", "A wall in running bond"),
}


def design_of(name: str, parameters: dict[str, Any]) -> Design:
    if name.lower() not in PRESETS:
        raise InputError(f"There is no preset '{name}'. {suggest(name, PRESETS)}")
    module, kind = PRESETS[name.lower()].design.rsplit(".", 1)
    # A scenario file stores every number as a float.
    given = {
        key: int(number) if isinstance(number, float) and number.is_integer() else number
        for key, number in parameters.items()
    }
    design: type[Design] = getattr(import_module(f".{module}", __package__), kind)
    return from_table(design, given, f"The parameters of {name}")


def read_parameters(texts: Iterable[str]) -> dict[str, Any]:
    """Parse parameters from texts such as `bays=60`."""
    parameters: dict[str, Any] = {}
    for text in texts:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not equals:
            raise InputError(f"'{text}' sets no parameter. Write it as bays=12.")
        try:
            parameters[name.lower()] = float(value)
        except ValueError:
            parameters[name.lower()] = {"true": True, "false": False}.get(value.lower(), value)
    return parameters
