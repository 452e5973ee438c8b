"""What happens to the structure, and how the ground moves."""

from typing import Any

import bpy

from ..model.events import EVENT_KINDS, EVENTS, SHAKING
from ..model.quantities import MOTION_FIGURES
from ..scene.playback.motion_plot import noted_motion
from .widgets import Step, add_button, entry, shown_names

_MARKERS = (
    ("strike", "Strike", "EMPTY_SINGLE_ARROW"),
    ("blast", "Blast", "SPHERE"),
    ("remove", "Zone", "CUBE"),
)
# What is shown in place of the keys that an event's object gives.
_BY_MARKER = {
    "strike": {"match": "marker", "velocity_m_s": "", "from_m": ""},
    "blast": {"point_m": "marker"},
}


class TUMBLEDOWN_PT_events(Step, bpy.types.Panel):
    bl_label = "Events"

    def draw(self, context: Any) -> None:
        settings = context.scene.tumbledown
        for index, event in enumerate(settings.event):
            names = shown_names(EVENTS[event.kind])
            if EVENT_KINDS[event.kind].instant:
                names.remove("over_s")
            names.insert(0, "frame")
            if event.kind == "strike":
                names.append("speed")
            if event.marker and event.kind in _BY_MARKER:
                names = [_BY_MARKER[event.kind].get(name, name) for name in names]
            entry(self.layout, event, ["kind", *filter(None, names)], "event", index)
        row = self.layout.row(align=True)
        for kind, text, icon in _MARKERS:
            row.operator("tumbledown.add_marker", text=text, icon=icon).kind = kind
        add_button(self.layout, "event", "Add Event")
        if settings.engine == "bullet" and (settings.event or not settings.pre_roll):
            self.layout.prop(settings, "same_frames")
            if settings.same_frames:
                self.layout.prop(settings, "pre_roll")
        if any(event.kind in SHAKING for event in settings.event):
            self.layout.operator("tumbledown.show_motion", icon="RNDCURVE")
            if noted := noted_motion(context.scene):
                _draw_motion(self.layout.box(), context, *noted)


def _draw_motion(layout: Any, context: Any, figures: dict[str, Any], image: Any) -> None:
    column = layout.column(align=True)
    for key, (name, form) in {"name": ("", "{}"), **MOTION_FIGURES}.items():
        if key not in ("dt_s", "samples"):
            halves = column.split(factor=0.42)
            halves.label(text=name)
            row = halves.row(align=True)
            for component in figures["components"]:
                row.label(text=form.format(component[key]), translate=False)
    if image and image.preview:
        width = (
            context.region.width / context.preferences.system.ui_scale if context.region else 280
        )
        layout.template_icon(icon_value=image.preview.icon_id, scale=(width - 60) / 20)


CLASSES = (TUMBLEDOWN_PT_events,)
