"""A surveyed building: its blocks, cracks and tie rods, and its line of thrust."""

import json
from typing import Any

import bpy

from ..model.findings import survey_rows
from ..model.repairs import Tie
from ..scene.keys import VERDICT
from .widgets import Folded, entry, field, paragraph, shown_names


class TUMBLEDOWN_PT_survey(Folded, bpy.types.Panel):
    bl_label = "Surveyed Masonry"

    def draw(self, context: Any) -> None:
        layout, scene, settings = self.layout, context.scene, context.scene.tumbledown
        field(layout, settings.search, "brick_m")
        layout.operator("tumbledown.lay_courses", icon="MOD_BUILD")
        for index, crack in enumerate(settings.crack):
            entry(layout, crack, ["name", "drawn"], "crack", index)
        for index, tie in enumerate(settings.tie):
            entry(layout, tie, ["name", *shown_names(Tie)], "tie", index)
        row = layout.row(align=True)
        row.operator("tumbledown.add_drawn", text="Crack", icon="ADD").kind = "crack"
        row.operator("tumbledown.add_drawn", text="Tie Rod", icon="ADD").kind = "tie"
        layout.prop(settings, "abutments")
        row = layout.row(align=True)
        row.prop(settings, "thrust", text="")
        row.operator("tumbledown.thrust", icon="SPHERECURVE")
        built = json.loads(settings.built.get("summary", "{}")) if settings.built else {}
        for name, text in survey_rows(built | json.loads(scene.get(VERDICT, "{}"))):
            paragraph(layout, context, f"{name}: {text}.", "DOT")


CLASSES = (TUMBLEDOWN_PT_survey,)
