"""What each object is to a build: the role that the user gave it, or else a guess."""

from typing import Any, NamedTuple

import numpy as np

from ...model.scenario import Scenario
from ..animation import deforms, instanced_by, moves
from ..keys import BEFORE, CARRIED, LABEL_PROPERTIES, SCENERY, is_made
from .layout import Layout
from .mentions import Mentions
from .names import is_called, says_building, says_glass

SHAPED = {"MESH", "CURVE", "SURFACE", "FONT", "META"}
GROUND = "ground"  # a support or collider that is a floor or a terrain

_SMALL = 0.35  # of another object's diagonal
_TINY = 0.02  # of the volume of its parent's box
_FEW = 500  # objects, up to which each is looked at beside all others


class Cast(NamedTuple):
    role: str
    reason: str


_CHOSEN = "you chose this"
_STRUCTURE = Cast("structure", "it is a still mesh")
_GROUND = Cast(GROUND, "it is a floor or a terrain")
_PROP = Cast("collider", "it is named as a prop")
_PASSIVE = Cast("collider", "it is a rigid body")
_TOUCHING = Cast("ignored", "it was not selected, and touches the structure")
BYSTANDERS = (_PROP, _PASSIVE, _TOUCHING)  # still and visible, and may touch the structure


def cast_roles(
    scene: Any, selected: list[Any], scenario: Scenario | None = None
) -> dict[Any, Cast]:
    """For each object that has a shape or a role, or that hangs on the structure.

    The structure is sought in the selection and an earlier build, or failing both in all that is
    visible. The scene must be at rest. A `scenario` takes the place of its settings.
    """
    picked, mentions = set(selected), Mentions(scene, scenario)
    roles: dict[Any, Cast] = {}
    still, earlier = [], []
    for item in scene.objects:
        if is_made(item) or is_template(item):
            continue
        if (role := item.tumbledown_role) != "auto":
            if has_shape(item) or role in ("carried", "ignored"):
                roles[item] = Cast(role, _CHOSEN)
        elif CARRIED in item:
            roles[item] = Cast("carried", "it hangs on the structure")
        elif not has_shape(item) or SCENERY in item:
            continue
        elif item in mentions.helpers:
            roles[item] = Cast("ignored", "it cuts or marks something")
        elif BEFORE in item and not is_animated(item):
            earlier.append(item)
        elif not (item in picked or item.visible_get() or (item.rigid_body and item.hide_get())):
            roles[item] = Cast("ignored", "it is hidden")
        elif is_animated(item):
            roles[item] = Cast("collider", "it moves" if moves(item) else "it is rigged or deforms")
        else:
            still.append(item)
    solid = [item for item, cast in roles.items() if cast.role in ("structure", "support")]
    layout = Layout(scene, [*earlier, *still, *solid])
    if air := _find_air(mentions, layout, still, picked):
        roles |= dict.fromkeys(air, Cast("ignored", "it is a sky, fog or a light"))
        still = [item for item in still if item not in roles]
        layout = Layout(scene, [*earlier, *still, *solid])
    _find_ground(mentions, layout, roles, still)
    roles |= dict.fromkeys(earlier, _STRUCTURE)
    still = [item for item in still if item not in roles]
    roles |= {item: _PASSIVE for item in still if item.rigid_body}
    still = [item for item in still if item not in roles]
    is_narrowed = bool(earlier) or any(
        item in picked for item in (*still, *solid) if _is_free(roles.get(item))
    )
    roles |= {item: _STRUCTURE for item in still if item in picked or not is_narrowed}
    if all(
        item in still and item not in picked and layout.is_level(item) for item in _structure(roles)
    ):
        roles |= dict.fromkeys(_structure(roles), _GROUND)  # and all that stands on it moves
    _find_fittings(mentions, layout, roles, still)
    _find_props(mentions, layout, roles, still)
    _cast_the_rest(mentions, layout, roles, [item for item in still if item not in roles])
    return roles


def has_shape(item: Any) -> bool:
    return bool(item.type in SHAPED or item.instance_type == "COLLECTION")


def is_template(item: Any) -> bool:
    """A child that only shows where its parent instances it."""
    return item.parent is not None and item.parent.instance_type in ("VERTS", "FACES")


def is_animated(item: Any) -> bool:
    return any(moves(one) or deforms(one) for one in (item, *instanced_by(item)))


def _is_free(cast: Cast | None) -> bool:
    return cast is None or cast.role == "structure"


def _only_shows(item: Any, shader: str) -> bool:
    """Whether all its materials are just a "volume", or just a "glow"."""

    def kind(material: Any) -> str:
        tree = material.node_tree if material else None
        if not (output := tree and tree.get_output_node("ALL")):
            return ""
        if not (links := output.inputs["Surface"].links):
            return "volume" if output.inputs["Volume"].is_linked else ""
        return "glow" if links[0].from_node.type == "EMISSION" else ""

    slots = item.material_slots
    return bool(slots) and all(kind(slot.material) == shader for slot in slots)


def _find_air(mentions: Mentions, layout: Layout, still: list[Any], picked: set[Any]) -> list[Any]:
    """Fog, a sky and the panels that light a set. They neither break nor are hit."""
    meshes = layout.widest(still) if len(still) > _FEW else still
    floors = [item for item in layout.widest(still) if layout.is_level(item)]
    return [
        item
        for item in meshes
        if item.type == "MESH"
        and (
            _only_shows(item, "volume")
            or is_called(item, "sky")
            or any(layout.floats_in(floor, item) for floor in floors)
            or (item not in picked and _only_shows(item, "glow") and layout.is_sheet(item))
        )
        and not mentions.is_element(item)
    ]


def _find_ground(
    mentions: Mentions, layout: Layout, roles: dict[Any, Cast], still: list[Any]
) -> None:
    chosen = [
        i for i, c in roles.items() if c.role in ("support", "collider") and c.reason == _CHOSEN
    ]
    for item in layout.widest([*still, *(item for item in chosen if not is_animated(item))]):
        is_likely = is_called(item, "ground") or item in chosen or bool(item.rigid_body)
        is_sheet = layout.is_sheet(item) and LABEL_PROPERTIES["id"] not in item
        may_be = is_sheet or item in chosen or not mentions.is_element(item)
        if may_be and layout.is_ground(item, is_likely=is_likely):
            roles[item] = _GROUND


def _structure(roles: dict[Any, Cast]) -> list[Any]:
    return [item for item, cast in roles.items() if cast.role in ("structure", "support")]


def _find_fittings(
    mentions: Mentions, layout: Layout, roles: dict[Any, Cast], still: list[Any]
) -> None:
    structure, unsure = _structure(roles), set(still)
    holders = set(structure)
    for item in layout.objects:
        if item.parent not in holders or is_made(item) or item.library:
            continue
        if item.type != "ARMATURE" and not has_shape(item) and item not in roles:
            if not any(map(has_shape, item.children)):  # else it only groups other objects
                roles[item] = Cast("carried", "it is a child of the structure")
        elif item in unsure and _is_trim(mentions, layout, item, is_built=item in holders):
            roles[item] = Cast("carried", "it is a small child of the structure")
    named = {item for item in still if is_called(item, "fitting") and not item.library}
    others = [item for item in structure if item not in named]
    for item in named:
        if not mentions.is_element(item) and layout.touches(item, others):
            roles[item] = Cast("carried", "it is named as a fitting")
    waiting = [item for item, cast in roles.items() if cast.role == "carried"]
    for item in waiting:
        for child in item.children_recursive:
            if child in unsure:
                roles[child] = Cast("carried", "its parent is carried")


def _is_trim(mentions: Mentions, layout: Layout, item: Any, *, is_built: bool) -> bool:
    names = " ".join([item.name, *(slot.name for slot in item.material_slots)])
    is_named = says_glass(names) or says_building(item.name)
    if is_built and (is_named or layout.has_peers(item)) and not is_called(item, "fitting"):
        return False
    if mentions.is_element(item):
        return False
    size, parent = layout.size(item), layout.size(item.parent)
    if np.linalg.norm(size) > np.linalg.norm(parent) / 2:
        return False
    is_tiny = np.prod(size) <= _TINY * np.prod(parent) or layout.is_sheet(item)
    return bool(is_tiny or not is_built or np.linalg.norm(size) < 0.1 * np.linalg.norm(parent))


def _find_props(
    mentions: Mentions, layout: Layout, roles: dict[Any, Cast], still: list[Any]
) -> None:
    """Small things that stand apart on a set. Without a set, they may well be specimens."""
    structure = _structure(roles)
    if not 1 < len(structure) <= _FEW:
        return
    largest = max(structure, key=lambda item: np.linalg.norm(layout.size(item)))
    is_set = layout.is_sheet(largest) or any(cast.role == GROUND for cast in roles.values())
    small, lowest = _SMALL * np.linalg.norm(layout.size(largest)), layout.bottom(structure)
    for item in still:
        if roles.get(item) != _STRUCTURE or item is largest or mentions.is_element(item):
            continue
        if is_called(item, "prop") and not is_called(largest, "prop"):
            roles[item] = _PROP
        elif is_set and np.linalg.norm(layout.size(item)) < small and layout.size(item).min() > 0:
            is_down = layout.bottom([item]) < lowest + layout.size(largest)[2] / 4
            if is_down and not layout.touches(item, structure):
                roles[item] = Cast("collider", "it is small, and stands apart")


def _cast_the_rest(
    mentions: Mentions, layout: Layout, roles: dict[Any, Cast], rest: list[Any]
) -> None:
    """What was not selected. It must not prop the structure up, so what touches that is ignored."""
    structure = _structure(roles)
    for item in rest:
        if (
            item in mentions.imported
            or LABEL_PROPERTIES["id"] in item
            or item.hide_render
            or len(rest) > _FEW
        ):
            roles[item] = Cast("ignored", "it was not selected")
        elif is_called(item, "prop"):
            roles[item] = _PROP
        elif layout.touches(item, structure) or layout.encloses(item, structure):
            roles[item] = _TOUCHING
        else:
            roles[item] = Cast("collider", "it was not selected")
