"""Giving objects a role, and adding events that are objects in the viewport."""

from typing import Any

import bpy
from bpy.props import EnumProperty

from ..model.errors import InputError
from ..scene.elements.selection import how_to_select, select_only
from ..scene.keys import is_made
from ..scene.settings.objects import ROLES
from .working import Adding, Quick


class TUMBLEDOWN_OT_set_role(Quick, bpy.types.Operator):
    bl_idname = "tumbledown.set_role"
    bl_label = "Set Role"
    bl_description = "Give all selected objects this role. The next build or bake takes it"

    role: EnumProperty(name="Role", description="What they are to a collapse", items=ROLES)

    def act(self, context: Any) -> None:
        objects = [item for item in context.view_layer.objects.selected if not is_made(item)]
        if not objects:
            raise InputError(f"None of your objects is selected. {how_to_select(context.scene)}")
        if linked := [item.name for item in objects if item.library]:
            raise InputError(f"'{linked[0]}' is linked from another file. Make it local first.")
        for item in objects:
            item.tumbledown_role = self.role


class TUMBLEDOWN_OT_add_marker(Adding, bpy.types.Operator):
    bl_idname = "tumbledown.add_marker"
    bl_label = "Add in the Viewport"
    bl_description = "Add an event as an object, which you can move, turn and scale"

    kind: EnumProperty(
        name="Kind",
        description="What happens",
        items=[
            ("strike", "Strike", "A ball starts at the arrow's tail, and flies along it"),
            ("blast", "Blast", "A charge goes off at the sphere"),
            ("remove", "Zone", "The pieces inside the box vanish"),
        ],
    )

    def act(self, context: Any) -> None:
        from ..scene.markers import add_marker

        item = add_marker(context.scene, self.kind)
        context.view_layer.update()
        select_only(context.view_layer, [item])


CLASSES = (TUMBLEDOWN_OT_set_role, TUMBLEDOWN_OT_add_marker)
