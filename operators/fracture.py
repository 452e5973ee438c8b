"""Fracture, and what directs it. The pipeline is imported on the first click."""

import json
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty

from ..model.progress import Work
from ..pipeline.engines import can
from ..scene.elements.selection import selector_for
from ..scene.settings.convert import add_item
from ..scene.timeline import frame_period
from .working import Adding, Quick, Working

# CPU seconds that contact dynamics saves for each piece and second of a shot: see the benchmarks.
_SAVED = 0.06
_WORTH_SAYING = 2  # minutes


def minutes_saved(scene: Any, *, of_fracture: bool) -> int:
    """By leaving Bullet, for the next Fracture or else for the build. 0 unless it is minutes."""
    settings = scene.tumbledown
    if not can(settings.engine).needs_blender:
        return 0
    pieces = settings.fracture.pieces
    if not of_fracture:
        pieces = json.loads(settings.built.get("summary", "{}")).get("elements", 0)
    frames = scene.frame_end - scene.frame_start
    seconds = settings.seconds if settings.use_seconds else frames * frame_period(scene)
    minutes: int = round(_SAVED * pieces * seconds / 60)
    return minutes if minutes >= _WORTH_SAYING else 0


class TUMBLEDOWN_OT_fracture(Working, bpy.types.Operator):
    bl_idname = "tumbledown.fracture"
    bl_label = "Fracture"
    bl_description = (
        "Break the selected meshes as their materials would, finer where they are hit, and bake. "
        "Your meshes are only hidden, and Clear brings them back"
    )

    bake: BoolProperty(
        name="Bake",
        description="Simulate too, and not only cut",
        default=True,
        options={"SKIP_SAVE"},
    )
    engine: EnumProperty(
        name="Engine",
        description="What simulates the shot, from now on",
        items=[
            ("keep", "As Set", "The scene's engine"),
            ("bullet", "Bullet", "Blender's own"),
            ("nscd", "Contact Dynamics", "The faster one"),
        ],
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Any, event: Any) -> set[str]:
        is_chosen = self.engine != "keep" or context.scene.tumbledown.is_property_set("engine")
        minutes = minutes_saved(context.scene, of_fracture=True)
        if is_chosen or not minutes or not self.bake or bpy.app.background:
            return super().invoke(context, event)

        def draw(menu: Any, _context: Any) -> None:
            menu.layout.operator_context = "INVOKE_DEFAULT"
            for engine, text in (
                ("nscd", f"Contact Dynamics (about {minutes} minutes sooner)"),
                ("bullet", "Bullet"),
            ):
                menu.layout.operator("tumbledown.fracture", text=text).engine = engine

        context.window_manager.popup_menu(draw, title="Fracture and bake with")
        return {"CANCELLED"}

    def work(self, context: Any) -> Work[str]:
        from ..pipeline.blender.fracture import fracture_scene

        if self.engine != "keep":
            context.scene.tumbledown.engine = self.engine
        selected = list(context.view_layer.objects.selected)
        return (yield from fracture_scene(context.scene, selected, bake=self.bake))


class TUMBLEDOWN_OT_add_focus(Adding, bpy.types.Operator):
    bl_idname = "tumbledown.add_focus"
    bl_label = "Add Focus"
    bl_description = "Add a sphere at the 3D cursor, within which Fracture makes finer pieces"

    def act(self, context: Any) -> None:
        from ..scene.elements.selection import select_only
        from ..scene.focus import add_focus
        from ..scene.keys import metres_per_unit

        scene = context.scene
        item = add_focus(scene, scene.cursor.location, 1 / metres_per_unit(scene))
        select_only(context.view_layer, [item])


class TUMBLEDOWN_OT_direct_selected(Quick, bpy.types.Operator):
    bl_idname = "tumbledown.direct_selected"
    bl_label = "Group Selected"
    bl_description = "Give the selected objects a material, a pattern and a strength of their own"

    def act(self, context: Any) -> None:
        from ..builder.fracture.guesses import guess_material

        scene, selected = context.scene, list(context.view_layer.objects.selected)
        match = selector_for(scene, selected)
        item = context.active_object if context.active_object in selected else selected[0]
        guesses = [guess_material(slot.name, of_material=True) for slot in item.material_slots]
        guesses.append(guess_material(item.name, of_material=False))
        group = add_item(scene, "group")
        group.match, group.material = match, next(filter(None, guesses), "")
        scene.tumbledown.group.move(len(scene.tumbledown.group) - 1, 0)


CLASSES = (TUMBLEDOWN_OT_fracture, TUMBLEDOWN_OT_add_focus, TUMBLEDOWN_OT_direct_selected)
