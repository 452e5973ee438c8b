"""Converting between the viewport's selection and a build's elements."""

from itertools import count
from typing import Any

from ...model.errors import InputError
from ..keys import BEFORE, BODY, ELEMENT, STAND_IN, TAGS, ZONE, is_made
from ..settings.bindings import join_selectors


def shown_by_element(scene: Any) -> dict[int, Any]:
    """The visible object of each element that still has one."""
    shown = (item for item in scene.objects if BEFORE in item or STAND_IN in item)
    if "engine" in scene.tumbledown.built:
        marks = ((item.get(BEFORE, item), item) for item in shown)
        return {mark[ELEMENT]: item for mark, item in marks if ELEMENT in mark}
    return {item.parent[BODY]: item for item in shown if item.parent and BODY in item.parent}


def select_only(view_layer: Any, objects: list[Any]) -> None:
    for item in list(view_layer.objects.selected):
        item.select_set(False)
    in_view = set(view_layer.objects)
    for item in (objects := [item for item in objects if item in in_view]):
        item.select_set(True)
    if objects:
        view_layer.objects.active = objects[0]


def select_elements(scene: Any, view_layer: Any, which: str) -> None:
    shown = shown_by_element(scene)
    select_only(view_layer, [shown[k] for k in scene.tumbledown.built["sets"][which] if k in shown])


def how_to_select(scene: Any) -> str:
    if scene.tumbledown.built and scene.tumbledown.built.get("playback"):
        return "The bake is one mesh: click Update to get the pieces, or Clear for your objects."
    return "Select some in the viewport first."


def selector_for(scene: Any, objects: list[Any]) -> str:
    """A selector for the objects: new tags, which survive renaming and a new cut."""
    from .regions import pick  # which imports SciPy

    selectors = [f"tag={item[ZONE]}" for item in objects if ZONE in item]
    if pieces := [item for item in objects if STAND_IN in item]:
        selectors.append(f"tag={pick(scene, pieces)}")
    objects = [item for item in objects if ZONE not in item]
    if user_objects := [item for item in objects if not is_made(item) and not item.library]:
        used = {tag for item in scene.objects for tag in item.get(TAGS, "").split("\n")}
        tag = next(name for k in count(1) if (name := f"selection-{k}") not in used)
        for item in user_objects:
            item[TAGS] = f"{item.get(TAGS, '')}\n{tag}".strip()
        selectors.insert(0, f"tag={tag}")
    if not selectors:
        raise InputError(f"No element is selected. {how_to_select(scene)}")
    return join_selectors(selectors)
