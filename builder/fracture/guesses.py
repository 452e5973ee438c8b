"""Guessing what an artist's meshes are made of, from the names of their materials and objects."""

from glob import escape

from ...materials.families import family_of
from ...model.entries import Group
from ...model.selectors import select_present
from ...model.structure import Structure

# A family and its material. A mesh with faces of several is made of the first: a brick wall may
# have a wooden sill, but a pane has no bricks.
_MATERIALS = {
    "brick-masonry": "brick-masonry",
    "concrete-masonry": "concrete-masonry",
    "light-masonry": "light-masonry",
    "concrete": "concrete-c30",
    "stone-masonry": "stone-masonry",
    "rock": "bedrock",
    "gypsum": "gypsum",
    "board": "partition",
    "timber": "timber-c24",
    "steel": "steel-s235",
    "aluminium": "aluminium",
    "glass": "glass",
}
# Words of a scene, which the names in an IFC file do not mean in this way.
_WORDS = {"pane": "glass", "panes": "glass", "window": "glass", "windows": "glass"}
_WORDS |= dict.fromkeys(("plank", "planks", "joist", "joists", "log", "logs"), "timber")
_ROCKS = {"marble", "granite", "rock", "rocks", "boulder", "statue"}  # in one piece, not laid


def guess_material(name: str, *, of_material: bool) -> str:
    """The name of a built-in material, or nothing."""
    family = family_of(name, of_material=of_material)
    words = "".join(c if c.isalpha() else " " for c in name.lower()).split()
    if family in ("", "stone-masonry") and not _ROCKS.isdisjoint(words):
        family = "rock"
    if not family and words:
        family = _WORDS.get(words[-1], "")  # a "window frame" is no window
    return _MATERIALS.get(family, "")


def guess_groups(structure: Structure, given: tuple[Group, ...]) -> list[Group]:
    """Groups to put after the `given` ones. An IFC element has its own guess, but for its glass,
    which would else be only a weight."""
    labels, named = structure.labels, {selector for group in given for selector in group.match}
    is_open = ~select_present(labels, list(named))
    by_material: dict[str, dict[str, None]] = {}
    by_name: dict[str, dict[str, None]] = {}
    for element, slots in enumerate(labels["material"]):
        guesses = {slot: guess_material(slot, of_material=True) for slot in slots.split("\n")}
        is_ifc = bool(labels["id"][element])
        for slot, material in guesses.items():
            selector = f"material={_literal(slot)}"
            is_new = selector not in named and (is_open[element] or len(guesses) > 1)
            if material and is_new and (not is_ifc or {*guesses.values()} == {"glass"}):
                by_material.setdefault(material, {})[selector] = None
        if is_open[element] and not is_ifc and not any(guesses.values()):
            name = labels["name"][element]
            by_name.setdefault(guess_material(name, of_material=False), {})[_literal(name)] = None
    return [
        Group((*by_material.get(material, ()), *by_name.get(material, ())), material=material)
        for material in _MATERIALS.values()
        if material in by_material or material in by_name
    ]


def _literal(name: str) -> str:
    return escape(name).replace("=", "?")
