"""A section of the wall, with the materials and events that its parameters call for."""

from dataclasses import dataclass
from itertools import product
from typing import Any

from ...materials.library import find_material
from ...model.errors import InputError
from ...model.structure import Structure
from ..laying import Blocks
from .base import lay_base
from .brickwork import lay_brickwork
from .parameters import Parameters
from .site import lay_site

WASHING = 0.2  # s over which the fill loses its cohesion
_MORTAR = find_material("great-wall-brick").tension / 1e6
# The wall rose course by course, on a fill that had already sagged. Here all weight comes at once,
# and the sag of a soft fill would crack the parapets' feet.
_SETTLED = {"base": "great-wall-earth", "young_gpa": 3, "source": "assumed: as stiff as the brick"}
_FILL = ["core-*", "rubble-*", "bedding-*"]
_LOOKS = {
    "ground": "bedrock",
    "stone": "granite",
    "end": "granite",
    "buttress": "granite",
    "core": "earth",
    "rubble": "earth",
    "bedding": "earth",
}


@dataclass(frozen=True)
class Wall(Parameters):
    def structure(self) -> Structure:
        if self.lost_facing_m >= self.length_m:
            raise InputError(
                f"lost_facing_m is not less than the length of {self.length_m:g} m. Lower it."
            )
        blocks = Blocks("grey brick", looks=_LOOKS)
        for lay in (lay_base, lay_brickwork, lay_site):
            lay(blocks, self)
        return blocks.structure()

    def implied(self, keys: dict[str, Any]) -> dict[str, Any]:
        """Bullet cannot carry a soil. Stored groups and events tell what they were made for."""
        implied: dict[str, Any] = {}
        for_blocks = any(group.get("name") == "fill" for group in _entries(keys, "group"))
        if self.fill == "soil" and (for_blocks or keys.get("engine") == "bullet"):
            implied["fill"] = "blocks"
        if any((e.get("kind"), e.get("match")) == ("move", _FILL) for e in _entries(keys, "event")):
            implied |= {"fill_sinks": True, "cracked_feet": False}
        return implied

    def settings(self) -> dict[str, Any]:
        has_ground = bool(self.terrain or self.ridge_m or self.slope_degrees)
        ends, ground = ["end-*"] * (self.left_end or self.right_end), ["ground-*"] * has_ground
        has_wythes = self.header_every != 1
        brickwork, facing = (
            max(share * _MORTAR, self.repointing_mpa) for share in (self.mortar, self.facing_mortar)
        )
        sound = max(_MORTAR, self.repointing_mpa)
        grout = self.grout_mpa or None
        fill = [("fill", _FILL, "great-wall-earth", grout)]
        if self.fill == "soil":
            fill = [
                ("core", _FILL[:1], "great-wall-core", grout),
                ("rubble", _FILL[1:], "loose-rubble", grout),
            ]
        groups = [  # each one's name, elements, material, and bond in tension
            *fill,
            ("front facing", ["front-stone-*"], "great-wall-stone", facing),
            (
                "stones",
                ["rear-stone-*", *["buttress-*"] * bool(self.buttresses)],
                "great-wall-stone",
                sound,
            ),
            ("caps", ["*-cap-*"], "great-wall-cap-brick", brickwork),
            ("outer wythes", ["*-outer-*"] * has_wythes, "great-wall-brick", brickwork),
            ("inner wythes", ["*-inner-*"] * has_wythes, "great-wall-brick", brickwork),
            ("headers", ["*-header-*"], "great-wall-brick", brickwork),
            ("ends", ends, "great-wall-stone", sound),
            ("site", ground, "bedrock", sound),
        ]
        materials: dict[str, Any] = {"great-wall-earth": _SETTLED} if self.fill == "blocks" else {}
        cracks = [("outer wythes", "inner wythes")] * (self.wythes_parted and has_wythes)
        if self.cracked_feet and not self.repointing_mpa:
            bricks = ["headers", *["outer wythes"] * has_wythes]
            cracks += product(bricks, ("front facing", "stones"))
        return {
            "engine": "nscd",
            "material": "great-wall-brick",
            "thresholds": "grouped",
            "supports": ends + ground,
            "search": {"distance_m": 0.002, "prepare": False},
            "group": [
                {"name": name, "match": match, "material": _bonded(material, bond, materials)}
                for name, match, material, bond in groups
                if match
            ],
            "materials": materials,
            "joint": [{"between": list(pair), "joints": "dry"} for pair in cracks],
            "event": self._events(),
        }

    def _events(self) -> list[dict[str, Any]]:
        events: list[dict[str, Any]] = []
        if self.cohesion < 1 and not self.grout_mpa:
            loss = {"kind": "weaken", "match": _FILL, "remaining": self.cohesion, "over_s": WASHING}
            events.append(
                loss | {"kind": "rain", "depth_m": self.rain_m} if self.fill == "soil" else loss
            )
        if self.settlement_m:
            # The fill is laid as it has settled, and what it carried is lowered onto it. A fill
            # that sank as one rigid body would scrape along the facings, and break them.
            carried = ["bedding-*", "step-*" if self.has_steps else "pavement-*"]
            moved = _FILL if self.fill_sinks else carried
            events.append(
                {"kind": "move", "match": moved, "by_m": [0, 0, -self.settlement_m], "over_s": 1}
            )
        return events


def _entries(keys: dict[str, Any], name: str) -> list[dict[str, Any]]:
    """The keys have not been checked yet, and what is malformed is refused later."""
    entries = keys.get(name)
    return [e for e in entries if isinstance(e, dict)] if isinstance(entries, list) else []


def _bonded(base: str, tension: float | None, materials: dict[str, Any]) -> str:
    """The name of a material with another bond, which is added. Its shear keeps its ratio."""
    material = find_material(base)
    if tension is None or abs((share := 1e6 * tension / material.tension) - 1) < 1e-9:
        return base
    materials[name := f"{base} at {tension:g} MPa"] = {
        "base": base,
        "tension_mpa": tension,
        "shear_mpa": share * material.shear / 1e6,
        "source": "the preset's damage and repairs",
    }
    return name
