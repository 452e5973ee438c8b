"""The property groups that a .blend stores, generated from the scenario's dataclasses."""

import math
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ...model.entries import MaterialEntry, Zone
from ...model.events import EVENT_KINDS, Event
from ...model.quantities import QUANTITIES
from ...model.repairs import Crack
from ...model.scenario import Scenario
from ...model.schema import SELECTORS
from ..keys import RESULT
from .bindings import bindings, check_numbers, nested
from .fields import amount, optional_switch, path, switch, text
from .layout import in_stored_order
from .variations import TumbledownStudy, TumbledownVary


def _repaint(_self: Any, context: Any) -> None:
    if context.scene and RESULT in context.scene and bpy.ops.tumbledown.show.poll():
        bpy.ops.tumbledown.show()


def _retime(_self: Any, context: Any) -> None:
    from ..playback.clock import retime

    retime(context.scene)


class TumbledownResults(bpy.types.PropertyGroup):
    """None of this is part of a scenario."""

    output: path("Keep In", "Where Bake and the check store results. Empty: only until you quit")
    folder: path("Result", "The result to show: the last one, or any folder that a run wrote")
    periods: IntProperty(
        name="Periods (number)", description="Natural periods for the check to find", min=0, max=100
    )
    tilt_limit: switch("Find the Tilt Limit", "Let the check find the tilt at which it fails")
    toward_degrees: amount("Toward (°)", "Direction of that tilt, from +X toward +Y", 0, -360, 360)
    colour: EnumProperty(
        name="Colour",
        description="What the elements are coloured by",
        items=[(key, title, "", k) for k, (key, title) in enumerate(QUANTITIES.items())],
        update=_repaint,
    )
    block: StringProperty(name="Block", description=f"Empty: the most loaded. {SELECTORS}")
    this_frame: switch("In This Frame", "And not at the block's worst moment")
    use_threshold_mpa: optional_switch()
    threshold_mpa: amount("List From (MPa)", "List the blocks that pass this stress", 1)
    breaks: BoolProperty(
        name="Broken Joints", description="Mark joints as they break", default=True, update=_repaint
    )
    dust: amount("Dust (ratio)", "How much dust breaks and impacts raise. 1 is usual", 0, 0, 100)
    debris: amount("Debris (ratio)", "How many chips they throw. 1 is usual", 0, 0, 20)
    one_mesh: switch(
        "Play as One Mesh",
        "Show Bullet's bake as one mesh, which has a Speed. Dust and debris do so too",
    )
    retime: BoolProperty(
        name="Speed Applies to Other Objects",
        description="Play the keys of balls, characters and props at the playback's Speed too. "
        "Cameras and lights keep their own time",
        update=_retime,
    )


def _fill_in_duration(event: Any, _context: Any) -> None:
    if seconds := EVENT_KINDS[event.kind].usual_s:
        event.over_s = event.over_s or seconds


def _frame(event: Any) -> int:
    from ..timeline import frame_of

    return frame_of(event.id_data, event.at_s)


def _set_frame(event: Any, frame: int) -> None:
    from ..timeline import seconds_of

    event.at_s = seconds_of(event.id_data, frame)


def _speed(event: Any) -> float:
    return math.hypot(*event.velocity_m_s)


def _set_speed(event: Any, speed: float) -> None:
    before = _speed(event)
    event.velocity_m_s = (
        [x * speed / before for x in event.velocity_m_s] if before else (speed, 0, 0)
    )


def _event_menu() -> Any:
    items = [(name, kind.label, kind.help, kind.number) for name, kind in EVENT_KINDS.items()]
    items.sort(key=lambda row: row[3])
    check_numbers("kind", items)
    return EnumProperty(
        name="Event", description="What happens", items=items, update=_fill_in_duration
    )


# Properties that stand for no `setting` of the dataclass.
_EXTRA: dict[Any, dict[str, Any]] = {
    Scenario: {
        "results": PointerProperty(
            type=TumbledownResults, name="Results", description="What is shown"
        ),
        "study": PointerProperty(type=TumbledownStudy, name="Study", description="Of many runs"),
        "same_frames": switch(
            "Count from the First Frame",
            "So events fall on the same frame in both engines. Off, Bullet counts from the moment "
            "of full gravity, as older files do",
            True,
        ),
        "pre_roll": switch(
            "Settle Before the First Frame",
            "Bullet lets gravity come on unseen, so that nothing has to wait for it. Off, that "
            "takes the first half second, as in older files",
            True,
        ),
        "built": PointerProperty(
            type=bpy.types.Mesh, name="Build", description="Holds the build's records"
        ),
    },
    MaterialEntry: {"name": text("Name", "The name by which groups choose this material")},
    Event: {
        "kind": _event_menu(),
        "frame": IntProperty(
            name="At (frame)",
            description="When it starts",
            get=_frame,
            set=_set_frame,
            options=set(),
        ),
        "speed": FloatProperty(
            name="Speed (m/s)",
            description="Of the ball",
            min=0.01,
            get=_speed,
            set=_set_speed,
            options=set(),
        ),
        "marker": PointerProperty(
            type=bpy.types.Object, name="Object", description="It places the event in the viewport"
        ),
    },
    Crack: {"drawn": text("Object", "A curve or mesh, which is then no element", offers="meshes")},
    Zone: {
        "mesh": text("Mesh", "Marks it by its box, and is then no element", offers="meshes"),
        "outline": text(
            "Outline (m)",
            "Points in plan, as x y; x y. Two are the corners of a rectangle",
            "10 -5; 20 5",
        ),
    },
}
_NAMES: dict[Any, str] = {Scenario: "Settings", MaterialEntry: "Material", Event: "Event"}
_GROUPS: dict[Any, Any] = {}  # by dataclass; each comes after those that it holds


def _property_group(kind: Any) -> Any:
    if kind in _GROUPS:
        return _GROUPS[kind]
    declared = dict(_EXTRA.get(kind, {}))
    for key in bindings(kind).values():
        declared |= key.properties()
    for name, table in nested(kind).items():
        holder = CollectionProperty if table.is_list else PointerProperty
        declared[name] = holder(
            type=_property_group(table.kind),
            name=table.setting.label,
            description=table.setting.help,
        )
    class_name = f"Tumbledown{_NAMES.get(kind) or kind.__name__}"
    annotations = {name: declared[name] for name in in_stored_order(class_name, list(declared))}
    members = {"__annotations__": annotations, "__module__": __name__}
    _GROUPS[kind] = type(class_name, (bpy.types.PropertyGroup,), members)
    return _GROUPS[kind]


TumbledownSettings = _property_group(Scenario)
CLASSES = (TumbledownResults, TumbledownVary, TumbledownStudy, *_GROUPS.values())
