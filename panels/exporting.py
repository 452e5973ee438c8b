"""What File > Export says of a bake."""

from typing import Any

from ..scene.keys import is_baked
from .widgets import paragraph

_ENTRY = "FBX with Collapse (.fbx)"
_STILL = "The collapse will not move in this file, as this export ignores animated Geometry Nodes."
_SPLIT = (
    "With its defaults, this export writes hidden objects too, and no one take of the collapse."
)


def menu_entry(menu: Any, context: Any) -> None:
    if is_baked(context.scene):
        menu.layout.operator("tumbledown.export_fbx", text=_ENTRY)


def note_for(scene: Any, operator: str) -> str:
    """What to say in the dialog of one of Blender's exporters, if anything."""
    if not is_baked(scene):
        return ""
    playback = scene.tumbledown.built.get("playback")
    is_playing = playback and not playback.hide_viewport
    if operator == "EXPORT_SCENE_OT_fbx":
        return f"{_STILL if is_playing else _SPLIT} Use File > Export > {_ENTRY}."
    if operator == "EXPORT_SCENE_OT_gltf" and is_playing:
        return f"{_STILL} In Tumbledown's panel, use More > glTF, or click To Keyframes first."
    return ""


def dialog_note(panel: Any, context: Any) -> None:
    """It goes below the path, as the exporter's own options fill their side of the dialog."""
    operator = context.space_data.active_operator
    if operator and (note := note_for(context.scene, operator.bl_idname)):
        paragraph(panel.layout.box(), context, note, "ERROR")
