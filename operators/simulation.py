"""Build, Update, Bake and Clear. The pipeline is imported on the first click."""

from typing import Any

import bpy

from ..model.progress import Work
from ..scene.settings.convert import read_settings
from .working import Working


class _OnBuild(Working):
    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and context.scene.tumbledown.built is not None


def _counts(summary: dict[str, Any]) -> str:
    warnings = "; see the panel's warnings" if summary["warnings"] else ""
    return f"{summary['elements']:,} elements, {summary['joints']:,} joints{warnings}"


class TUMBLEDOWN_OT_build(Working, bpy.types.Operator):
    bl_idname = "tumbledown.build"
    bl_label = "Build constraints"
    bl_description = (
        "Join the selected meshes where they touch, then press play. With nothing selected, all "
        "visible meshes. The elements of an earlier build stay in it"
    )

    def work(self, context: Any) -> Work[str]:
        from ..pipeline.blender.build import build_scene

        scene, selected = context.scene, list(context.view_layer.objects.selected)
        return _counts((yield from build_scene(scene, read_settings(scene), selected)).summary)


class TUMBLEDOWN_OT_prepare(Working, bpy.types.Operator):
    bl_idname = "tumbledown.prepare"
    bl_label = "Prepare and Build"
    bl_description = (
        "Mend the meshes, cut them into pieces that can crack and sag, bridge small gaps, and "
        "build. Your meshes are only hidden, and Clear brings them back"
    )

    def work(self, context: Any) -> Work[str]:
        from ..pipeline.blender.build import prepare_scene

        selected = list(context.view_layer.objects.selected)
        return _counts((yield from prepare_scene(context.scene, selected)).summary)


class TUMBLEDOWN_OT_update(_OnBuild, bpy.types.Operator):
    bl_idname = "tumbledown.update"
    bl_label = "Update"
    bl_description = "Apply new materials, supports, events and settings, without a new search"

    def work(self, context: Any) -> Work[str]:
        from ..pipeline.blender.build import update_scene

        return _counts(
            (yield from update_scene(context.scene, read_settings(context.scene))).summary
        )


class TUMBLEDOWN_OT_bake(_OnBuild, bpy.types.Operator):
    bl_idname = "tumbledown.bake"
    bl_label = "Bake"
    bl_description = "Simulate all frames and keep them, for scrubbing, rendering and sharing"
    is_clicked = False  # a script cannot be asked

    def invoke(self, context: Any, event: Any) -> set[str]:
        self.is_clicked = True
        return super().invoke(context, event)

    def work(self, context: Any) -> Work[str]:
        from ..pipeline.blender.bake import bake_scene

        return (yield from bake_scene(context.scene, may_ask=self.is_clicked))


class TUMBLEDOWN_OT_clear(_OnBuild, bpy.types.Operator):
    bl_idname = "tumbledown.clear"
    bl_label = "Clear"
    bl_description = "Take the build out, and give the scene back as it was"

    def work(self, context: Any) -> Work[str]:
        from ..scene.build.clear import clear
        from ..scene.elements.neighbours import release_neighbours

        yield "Clearing", 0.0
        clear(context.scene)
        release_neighbours(context.scene)
        return "Cleared"


class TUMBLEDOWN_OT_show_motion(Working, bpy.types.Operator):
    bl_idname = "tumbledown.show_motion"
    bl_label = "Show Ground Motion"
    bl_description = "Show the peaks, duration, traces and spectrum of the events' ground motion"

    def work(self, context: Any) -> Work[str]:
        yield "Measuring", 0.0
        from ..pipeline.blender.results import show_motion

        return show_motion(context.scene)


CLASSES = (
    TUMBLEDOWN_OT_show_motion,
    TUMBLEDOWN_OT_build,
    TUMBLEDOWN_OT_prepare,
    TUMBLEDOWN_OT_update,
    TUMBLEDOWN_OT_bake,
    TUMBLEDOWN_OT_clear,
)
