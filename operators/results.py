"""The static check, and showing and sharing a result."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from ..model.errors import InputError
from ..model.progress import Work
from ..scene.keys import RESULT, is_baked
from .files import Browsing, only
from .working import Working


def _switch_to(context: Any, scene: Any) -> None:
    for window in [context.window] if context.window else context.window_manager.windows:
        window.scene = scene


def look_at(context: Any, scene: Any) -> None:
    _switch_to(context, scene)
    for area in context.screen.areas if context.screen else ():
        if area.type == "VIEW_3D":
            area.spaces.active.region_3d.view_perspective = "CAMERA"
            area.spaces.active.region_3d.view_camera_zoom = 24  # fills the width


class TUMBLEDOWN_OT_check(Working, bpy.types.Operator):
    bl_idname = "tumbledown.check"
    bl_label = "Will It Stand?"
    bl_description = "Find out by statics, without simulating, in the state that the events leave"

    without_selected: BoolProperty(
        name="Without Selected",
        description="Take the selected elements away first",
        options={"SKIP_SAVE"},
    )

    def work(self, context: Any) -> Work[str]:
        from ..pipeline.blender.results import check_scene

        selected = list(context.view_layer.objects.selected)
        return (yield from check_scene(context.scene, selected, without=self.without_selected))


class TUMBLEDOWN_OT_show(Working, bpy.types.Operator):
    bl_idname = "tumbledown.show"
    bl_label = "Show in Colour"
    bl_description = "Show the result in a scene of its own. Yours stays as it is"

    def work(self, context: Any) -> Work[str]:
        from ..pipeline.blender.results import show_result

        yield "Colouring", 0.0
        if (scene := show_result(context.scene)) != context.scene:
            look_at(context, scene)
        return "Showing the result"


class TUMBLEDOWN_OT_stress(Working, bpy.types.Operator):
    bl_idname = "tumbledown.stress"
    bl_label = "Look Closely"
    bl_description = "Find the stresses inside one block, and list the most loaded blocks"

    def work(self, context: Any) -> Work[str]:
        from ..pipeline.blender.results import show_stresses
        from ..scene.playback.result_scene import remove_result_scene

        before = context.scene
        look_at(context, (yield from show_stresses(before)))
        if RESULT in before:
            remove_result_scene(before)
        return "Showing the block"


class TUMBLEDOWN_OT_back(Working, bpy.types.Operator):
    bl_idname = "tumbledown.back"
    bl_label = "Back to the Model"
    bl_description = "Delete this scene, which only shows the result"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and RESULT in context.scene

    def invoke(self, context: Any, _event: Any) -> set[str]:
        return self.execute(context)

    def work(self, context: Any) -> Work[str]:
        from ..scene.playback.result_scene import remove_result_scene

        yield "Closing", 0.0
        shown = context.scene
        _switch_to(context, shown[RESULT] or bpy.data.scenes.new("Scene"))
        for area in context.screen.areas if context.screen else ():
            if area.type == "VIEW_3D":
                area.spaces.active.region_3d.view_perspective = "PERSP"
        remove_result_scene(shown)
        return "Back"


class TUMBLEDOWN_OT_inspect(bpy.types.Operator):
    bl_idname = "tumbledown.inspect"
    bl_label = "Inspect Element"
    bl_description = (
        "List the joints, capacities and forces of the active object in this frame. In the "
        "result's scene, click this and then an element"
    )

    element: StringProperty(
        name="Element", description="Its name, in place of the active object", options={"SKIP_SAVE"}
    )

    def execute(self, context: Any) -> set[str]:
        return self._inspect(context, self.element or context.active_object)

    def invoke(self, context: Any, _event: Any) -> set[str]:
        if self.element or RESULT not in context.scene:
            return self.execute(context)
        context.window.cursor_modal_set("EYEDROPPER")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        from bpy_extras import view3d_utils as rays

        from ..scene.playback.result_scene import element_hit

        if event.value != "PRESS" or event.type not in ("LEFTMOUSE", "RIGHTMOUSE", "ESC"):
            return {"RUNNING_MODAL"}
        context.window.cursor_modal_restore()
        if event.type != "LEFTMOUSE":
            return {"CANCELLED"}
        region = next(region for region in context.area.regions if region.type == "WINDOW")
        where = region, region.data, (event.mouse_x - region.x, event.mouse_y - region.y)
        ray = rays.region_2d_to_origin_3d(*where), rays.region_2d_to_vector_3d(*where)
        context.area.tag_redraw()
        return self._inspect(
            context, element_hit(context.scene, context.evaluated_depsgraph_get(), *ray)
        )

    def _inspect(self, context: Any, what: Any) -> set[str]:
        from ..pipeline.blender.results import inspect

        try:
            inspect(context.scene, what)
        except InputError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


_KINDS = [
    ("html", "Report", "One HTML file with the verdict, a replay and the measures"),
    ("mp4", "Video", "An MP4, in the chosen colours"),
    ("png", "Still", "This frame, in the chosen colours"),
    ("csv", "Tables", "CSV files of the elements and the joints"),
    ("glb", "glTF", "The moving pieces, with their UVs and materials"),
    ("abc", "Alembic", "The moving pieces, with their UVs and the names of their materials"),
    ("usdc", "USD", "The moving pieces, with their UVs and materials"),
    ("pvd", "ParaView", "A time series with displacements and forces"),
    ("ply", "Breaks", "Points with time and energy, for dust emitters"),
    ("fbx", "FBX", "The moving pieces, with their UVs and materials"),
]


class TUMBLEDOWN_OT_share(Browsing, bpy.types.Operator):
    bl_idname = "tumbledown.share"
    bl_label = "Write"
    bl_description = "Write the result as a report, a picture, or a file for another program"
    bl_options = set()

    kind: EnumProperty(
        name="Kind", description="What to write, unless the name's ending says", items=_KINDS
    )

    def invoke(self, context: Any, event: Any) -> set[str]:
        self.filepath = str(Path(bpy.data.filepath or "collapse").with_suffix(f".{self.kind}"))
        return super().invoke(context, event)

    def work(self, context: Any) -> Work[str]:
        from ..pipeline.blender.results import share

        path = self.path if self.path.suffix else self.path.with_suffix(f".{self.kind}")
        paths, notes = yield from share(context.scene, path)
        return " ".join([f"Wrote {', '.join(map(str, paths))}.", *notes])


class TUMBLEDOWN_OT_compare(Browsing, bpy.types.Operator):
    bl_idname = "tumbledown.compare"
    bl_label = "Compare Runs"
    bl_description = "Write a page that sets this result beside the earlier ones in its folder"
    bl_options = set()

    def invoke(self, context: Any, event: Any) -> set[str]:
        self.filepath = str(Path(bpy.data.filepath or "collapse").with_name("comparison.html"))
        return super().invoke(context, event)

    def work(self, context: Any) -> Work[str]:
        from ..pipeline.blender.results import compare_bakes

        yield from compare_bakes(context.scene, path := self.path.with_suffix(".html"))
        return f"Wrote {path}"


class _OnBake(Working):
    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and is_baked(context.scene)


class TUMBLEDOWN_OT_add_dust(_OnBake, bpy.types.Operator):
    bl_idname = "tumbledown.add_dust"
    bl_label = "Add Dust and Debris"
    bl_description = (
        "Make them from the bake's breaks and impacts, in the amounts above. If there is none yet "
        "and both amounts are 0, they become 1. Later bakes make them again"
    )

    def work(self, context: Any) -> Work[str]:
        from ..pipeline.blender.shot import dress_bake

        yield "Raising dust", 0.0
        return dress_bake(context.scene)


class TUMBLEDOWN_OT_pin_textures(_OnBake, bpy.types.Operator):
    bl_idname = "tumbledown.pin_textures"
    bl_label = "Pin Textures"
    bl_description = (
        "Keep the textures that you have added since the bake on their pieces, where they use "
        "Generated or Object coordinates"
    )

    def work(self, context: Any) -> Work[str]:
        from ..pipeline.blender.shot import pin_again

        yield "Pinning", 0.0
        return pin_again(context.scene)


class TUMBLEDOWN_OT_to_keyframes(_OnBake, bpy.types.Operator):
    bl_idname = "tumbledown.to_keyframes"
    bl_label = "To Keyframes"
    bl_description = "Make a plain object with keyframes of each piece, and hide the playback"

    def work(self, context: Any) -> Work[str]:
        from ..pipeline.blender.shot import to_keyframes

        return (yield from to_keyframes(context.scene))


class TUMBLEDOWN_OT_export_fbx(Browsing, _OnBake, bpy.types.Operator):
    bl_idname = "tumbledown.export_fbx"
    bl_label = "Export FBX"
    bl_description = (
        "Write the moving pieces of the bake, and the scene's other visible objects. Blender's own "
        "FBX export does not see the motion of a playback"
    )
    bl_options = set()

    filter_glob: only("*.fbx")

    def invoke(self, context: Any, event: Any) -> set[str]:
        self.filepath = str(Path(bpy.data.filepath or "collapse").with_suffix(".fbx"))
        return super().invoke(context, event)

    def work(self, context: Any) -> Work[str]:
        from ..pipeline.blender.shot import export_bake

        path = self.path if self.path.suffix else self.path.with_suffix(".fbx")
        yield from export_bake(context.scene, path, with_scene=True)
        return f"Wrote {path}"


CLASSES = (
    TUMBLEDOWN_OT_export_fbx,
    TUMBLEDOWN_OT_pin_textures,
    TUMBLEDOWN_OT_to_keyframes,
    TUMBLEDOWN_OT_add_dust,
    TUMBLEDOWN_OT_compare,
    TUMBLEDOWN_OT_check,
    TUMBLEDOWN_OT_show,
    TUMBLEDOWN_OT_stress,
    TUMBLEDOWN_OT_back,
    TUMBLEDOWN_OT_inspect,
    TUMBLEDOWN_OT_share,
)
