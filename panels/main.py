"""The top of the panel: from a model to a build, and what the build found."""

import json
from typing import Any

import bpy

from ..model.fracture import FRACTURES
from ..operators.working import progress
from ..scene.keys import RESULT
from . import fracture
from .clashes import draw_clashes
from .widgets import InSidebar, field, panel_fields, paragraph, rows

_MOST_WARNINGS = 6
_COUNTS = {"elements": "Pieces", "joints": "Joints", "constraints": "Constraints"}


class TUMBLEDOWN_PT_main(InSidebar, bpy.types.Panel):
    bl_label = "Tumbledown"

    def draw(self, context: Any) -> None:
        layout, settings = self.layout, context.scene.tumbledown
        if RESULT in context.scene:
            if progress:
                layout.progress(text=f"{progress[0][0]} (Esc cancels)", factor=progress[0][1])
            layout.operator("tumbledown.back", icon="BACK")
            return
        draw_clashes(layout, context)
        row = layout.row(align=True)
        row.operator("tumbledown.import_model", text="Import", icon="IMPORT")
        row.operator_menu_enum("tumbledown.add_preset", "preset", text="Preset", icon="HOME")
        panel_fields(layout, settings, "main", hide=["joints"])
        if settings.search.element_size_m and settings.search.pattern in FRACTURES:
            field(layout, settings.search, "element_size_m")
        else:
            layout.prop(settings.fracture, "pieces", text="Pieces")
        layout.prop(settings, "strength", text="Strength")
        row = layout.column()
        row.scale_y = 1.6
        if progress:
            row.progress(text=f"{progress[0][0]} (Esc cancels)", factor=progress[0][1])
        else:
            row.operator("tumbledown.fracture", icon="MOD_EXPLODE")
            row.operator("tumbledown.build", icon="RIGID_BODY_CONSTRAINT")
        if context.mode != "OBJECT":
            paragraph(layout, context, "Switch to Object Mode first.")
        if settings.built is None:
            return
        row = layout.row(align=True)
        for name in ("bake", "update", "clear"):
            row.operator(f"tumbledown.{name}")
        if "summary" in settings.built:
            _draw_summary(layout.box(), context, settings.built)


def _draw_summary(layout: Any, context: Any, built: Any) -> None:
    summary = json.loads(built["summary"])
    mass = summary["mass_kg"]
    counts = [(name, f"{summary[key]:,}") for key, name in _COUNTS.items() if key in summary]
    rows(layout, [*counts, ("Mass", f"{mass / 1000:,.1f} t" if mass >= 1000 else f"{mass:.3g} kg")])
    is_shot = context.scene.tumbledown.search.pattern in FRACTURES
    if is_shot:  # what Fracture read from the names, which may not be the Material above
        used = dict.fromkeys(group["material"] for group in summary["groups"] if group["elements"])
        paragraph(layout, context, f"Made of {', '.join(used)}", "MATERIAL")
    column = layout.column(align=True)
    column.enabled = not built.get("hidden")
    for which, text in (
        ("supports", "Supports"),
        ("untouched", "Touching nothing"),
        ("unsupported", "With no support"),
    ):
        count = len(built["sets"][which])
        if is_shot and not count:
            continue
        row = column.row()
        row.enabled, row.alert = count > 0, count > 0 and which != "supports"
        button = row.operator(
            "tumbledown.select", text=f"{text}: {count:,}", icon="RESTRICT_SELECT_OFF"
        )
        button.which = which
    if joints := built.get("joints"):
        layout.prop(
            joints,
            "hide_viewport",
            text="Show Constraints",
            invert_checkbox=True,
            toggle=1,
            icon="EMPTY_AXIS",
        )
    warnings = summary["warnings"]
    if is_shot:
        # A shot is judged by eye, and doubts about its forces would push Bake out of sight.
        warnings = [text for text in warnings if text not in built.get("run_warnings", "")]
        warnings = [text for text in warnings if text not in summary.get("engine_warnings", ())]
        warnings = [text for text in warnings if "overstressed inside" not in text]
        if count := len(summary["warnings"]) - len(warnings):
            note = f"Notes on accuracy: {count}, in the text 'Tumbledown warnings'."
            paragraph(layout, context, note)
    for warning in warnings[:_MOST_WARNINGS]:
        paragraph(layout, context, warning, "ERROR")
    if (more := len(warnings) - _MOST_WARNINGS) > 0:
        paragraph(layout, context, f"{more} more are in the text 'Tumbledown warnings'.")


CLASSES = (TUMBLEDOWN_PT_main, *fracture.CLASSES)
