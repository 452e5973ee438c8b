"""What the Fracture button does: guess, focus, cut, build and bake."""

from typing import Any

from ...builder.fracture.guesses import guess_groups
from ...model.fracture import FRACTURES
from ...model.progress import Work
from ...scene.build.clear import clear
from ...scene.elements.neighbours import cast_neighbours, release_neighbours
from ...scene.elements.read import choose_objects, read_objects
from ...scene.elements.roles import is_animated
from ...scene.elements.selection import shown_by_element
from ...scene.focus import make_focus
from ...scene.impacts import focus_on_impacts
from ...scene.keys import is_made
from ...scene.settings.bindings import join_selectors
from ...scene.settings.convert import read_settings
from ..engines import can
from .bake import bake_scene
from .build import at_rest, build_scene


def fracture_scene(scene: Any, selected: list[Any], *, bake: bool = True) -> Work[str]:
    """The guesses become ordinary settings and empties. What the user has set stays."""
    settings, scenario = scene.tumbledown, read_settings(scene)
    if settings.built is None:  # an earlier click may have been cancelled
        release_neighbours(scene)
    with at_rest(scene):
        choice = choose_objects(scene, _with_members(selected))
        cast_neighbours(scene, choice)
        structure, _ = read_objects(scene, choice.elements)
    markers = {event.marker for event in settings.event}
    for item in selected:
        is_bare = item.instance_type == "NONE" and not item.children and item not in markers
        if item.type == "EMPTY" and is_bare and not (item.field and item.field.type != "NONE"):
            make_focus(item)
    clear(scene)  # or looking for impacts would simulate the last build
    moving = [item for item in choice.colliders if is_animated(item)]
    yield from focus_on_impacts(scene, structure, moving, scenario)
    for guess in guess_groups(structure, scenario.group):
        group = settings.group.add()
        group.match, group.material = join_selectors(list(guess.match)), guess.material
    if scenario.search.pattern not in FRACTURES:
        settings.search.pattern, settings.search.element_size_m = "material", 0
        _for_a_first_shot(settings)
    scenario = read_settings(scene)
    if bake and not can(scenario.engine).needs_blender:  # whose bake builds anew
        message = yield from bake_scene(scene, selected=choice.elements)
    else:
        yield from build_scene(scene, scenario, choice.elements)
        message = (yield from bake_scene(scene)) if bake else "Click Bake"
    return f"{len(shown_by_element(scene)):,} pieces. {message}"


def _with_members(selected: list[Any]) -> list[Any]:
    """An empty stands for the objects that it groups, as the root of an imported model does."""
    roots = [item for item in selected if item.type == "EMPTY" and not is_made(item)]
    members = [child for root in roots for child in root.children_recursive if child.visible_get()]
    return [*selected, *members]


def _for_a_first_shot(settings: Any) -> None:
    for owner, name, value in (
        (settings, "quality", "draft"),
        (settings.fracture, "follow_texture", True),
        (settings.results, "one_mesh", True),
        (settings.results, "dust", 1),
        (settings.results, "debris", 1),
    ):
        if not owner.is_property_set(name):
            setattr(owner, name, value)
