"""Roles for the meshes that touch a shot's structure and are not to be broken.

A build ignores them, so that nothing props up what it assesses. In a shot, a statue would then fall
through its pedestal. So Fracture gives them roles, and Clear takes those back.
"""

from typing import Any

from ..keys import NEIGHBOUR
from .layout import Layout
from .read import Choice
from .roles import BYSTANDERS

_MOST_FACES = 20_000  # of a support, which is made a solid and searched for contacts


def cast_neighbours(scene: Any, choice: Choice) -> None:
    """What the structure rests on, is set into or stands beside becomes a support.

    What hangs on it or lies on it becomes a collider. A prop holds only what stands on it.
    """
    structure = choice.having("structure")
    others = [
        item
        for item, cast in choice.roles.items()
        if cast in BYSTANDERS and item.type == "MESH" and not item.library
    ]
    layout = Layout(scene, structure)
    for item in others:
        touched = layout.touched(item, structure)
        if not touched or layout.is_sheet(item):
            continue
        is_ignored = choice.roles[item].role == "ignored"
        holds = any(
            (layout.reaches_down if is_ignored else layout.is_under)(item, one) for one in touched
        )
        if holds and len(item.evaluated_get(layout.depsgraph).data.polygons) <= _MOST_FACES:
            item.tumbledown_role = item[NEIGHBOUR] = "support"
        elif is_ignored and not layout.encloses(item, structure):
            item.tumbledown_role = item[NEIGHBOUR] = "collider"


def release_neighbours(scene: Any) -> None:
    """A role that the user has changed since stays."""
    for item in [item for item in scene.objects if NEIGHBOUR in item and not item.library]:
        if item.tumbledown_role == item.pop(NEIGHBOUR):
            item.tumbledown_role = "auto"
