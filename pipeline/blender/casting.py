"""What a build does for the objects that are no part of its structure."""

import json
from typing import Any

from ...model.errors import listing
from ...model.model import Model
from ...scene.build.record import BuildRecord, Placement
from ...scene.bullet.parenting import stand_aside
from ...scene.elements.carrying import hang, note_loose, note_pieces, take_down
from ...scene.elements.fields import acting_fields
from ...scene.elements.read import Choice
from ...scene.elements.roles import GROUND, is_animated
from ...scene.elements.stamp import scene_stamp
from ...scene.elements.surroundings import Scenery
from ...scene.keys import BODY
from ...scene.timeline import counts_from_start, frames_late

_MOST_KEPT = 1000  # roles, for the panel


def install_roles(
    scene: Any, choice: Choice, model: Model, placement: Placement, scenery: Scenery
) -> None:
    """Call it right after the build is in the scene, which is still at rest."""
    holder = scene.tumbledown.built
    rows = sorted(choice.roles.items(), key=lambda row: row[1].role == "structure")[:_MOST_KEPT]
    holder["roles"] = json.dumps({item.name: cast for item, cast in rows})
    take_down(scene, "build")
    if choice.having("carried"):
        scene.view_layers[0].update()
    note_pieces(choice.having("carried"), model, placement)
    if not BuildRecord(holder).is_rigged:
        pairs = zip(scenery.surroundings.obstacles, scenery.owners, strict=True)
        note_loose(holder, [owner for obstacle, owner in pairs if obstacle.is_loose])
        return
    holder["scene"] = scene_stamp(scene, choice)
    bodies = {body[BODY]: body for body in holder["bodies"].objects}
    hang(scene, "build", bodies.__getitem__)
    ignored = [item for item in choice.having("ignored") if item.tumbledown_role == "ignored"]
    replaced = [*choice.elements, *choice.having(GROUND), *filter(None, scenery.owners)]
    stand_aside([*replaced, *ignored])


def left_out(scene: Any, choice: Choice, remedy: str, *, props: bool = False) -> list[str]:
    """The warning of an analysis without colliders and fields. Still ones count with `props`."""
    colliders = [item for item in choice.colliders if props or is_animated(item)]
    if not (names := [item.name for item in (*colliders, *acting_fields(scene))]):
        return []
    return [f"The colliders and force fields {listing(names)} do not act here. {remedy}"]


def timing_warnings(scene: Any) -> list[str]:
    """For Bullet. Events at 0 s are meant to come as soon as they can."""
    if not counts_from_start(scene) or not any(event.at_s for event in scene.tumbledown.event):
        return []
    if not (late := frames_late(scene)):
        return []
    remedy = (
        "Give the rigid body world more Speed in the first frame"
        if scene.tumbledown.pre_roll
        else "Tick Settle Before the First Frame under Events"
    )
    return [
        f"Bullet needs the first half second for gravity to come on, so all events come {late} "
        f"frames late. {remedy}."
    ]
