"""The check and the bake, and what to do next."""

import json
from typing import Any

import bpy

from ..operators.fracture import minutes_saved
from ..pipeline.engines import can
from ..scene.settings.stale import is_stale
from .widgets import Step, panel_fields, paragraph


class TUMBLEDOWN_PT_simulate(Step, bpy.types.Panel):
    bl_label = "Simulate"

    def draw(self, context: Any) -> None:
        layout, settings = self.layout, context.scene.tumbledown
        row = layout.row(align=True)
        row.operator("tumbledown.check").without_selected = False
        row.operator("tumbledown.check", text="Without Selected").without_selected = True
        unused = [] if can(settings.engine).qualities else ["quality"]
        panel_fields(layout, settings, "simulate", hide=unused)
        _offer_contact_dynamics(layout, context)
        row = layout.row()
        row.scale_y = 1.6
        row.operator("tumbledown.bake", icon="PHYSICS")
        if settings.built is None:
            return paragraph(layout, context, "Click Fracture or Build constraints first.")
        world = context.scene.rigidbody_world
        if is_stale(context.scene):
            paragraph(layout, context, "Settings have changed. Click Update, or Bake.", "ERROR")
        elif frames := settings.built.get("stopped_after"):
            text = f"Stopped early, at frame {frames:,}. Bake again for the whole run."
            paragraph(layout, context, text, "ERROR")
        elif settings.built.get("playback"):
            text = "Baked: scrub, render or save. Update brings your objects back."
            paragraph(layout, context, text, "CHECKMARK")
        elif not can(settings.engine).needs_blender:
            paragraph(layout, context, "Click Bake, then press play.", "PLAY")
        elif world and world.point_cache.is_baked:
            paragraph(layout, context, "Baked: scrub, render or save.", "CHECKMARK")
        else:
            paragraph(layout, context, "Press play from the first frame.", "PLAY")


def _offer_contact_dynamics(layout: Any, context: Any) -> None:
    """What the build knows that Bullet will get wrong, or take long over."""
    settings = context.scene.tumbledown
    if settings.built is None or not can(settings.engine).needs_blender:
        return
    warnings = json.loads(settings.built.get("summary", "{}")).get("engine_warnings", ())
    if (minutes := minutes_saved(context.scene, of_fracture=False)) or warnings:
        box = layout.box()
        if minutes:
            paragraph(box, context, f"Bullet takes about {minutes} minutes longer.", "TIME")
        for warning in warnings:
            paragraph(box, context, warning, "ERROR")
        box.prop_enum(settings, "engine", "nscd", text="Use Contact Dynamics")


CLASSES = (TUMBLEDOWN_PT_simulate,)
