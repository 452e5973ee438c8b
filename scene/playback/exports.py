"""Writing a playback's pieces with Blender's own exporters, which know its materials best."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
from mathutils import Matrix

from ...model.errors import InputError
from ...model.progress import Work
from ..keys import is_made, metres_per_unit
from .keeping import PARTS
from .keyframes import key_pieces
from .textures import PINNED

_USD = ("wm.usd_export", {"export_animation": True, "convert_world_material": False})
# By the file's ending: the operator, and its options.
EXPORTERS: dict[str, tuple[str, dict[str, Any]]] = {
    ".glb": (
        "export_scene.gltf",
        {
            "export_format": "GLB",
            "use_active_scene": True,
            "export_animation_mode": "ACTIVE_ACTIONS",
            "export_force_sampling": False,
        },
    ),
    ".fbx": (
        "export_scene.fbx",
        {
            "bake_anim_use_all_actions": False,
            "bake_anim_use_nla_strips": False,
            "bake_anim_simplify_factor": 0,
            "path_mode": "COPY",
            "embed_textures": True,
        },
    ),
    ".abc": ("wm.alembic_export", {"face_sets": True, "as_background_job": False}),
    ".usdc": _USD,
    ".usda": _USD,
    ".usd": _USD,
}
# These state their lengths in metres, and Blender's exporters for them ignore the unit scale.
_IN_METRES = (".glb", ".usdc", ".usda", ".usd")


def export_pieces(scene: Any, path: Path) -> Work[None]:
    """From a temporary scene that holds nothing else."""
    write = _exporter(scene, path)
    made = [stage := bpy.data.scenes.new("Collapse")]
    try:
        stage.frame_end, stage.frame_start = scene.frame_end, scene.frame_start
        stage.frame_current = scene.frame_start
        stage.render.fps, stage.render.fps_base = scene.render.fps, scene.render.fps_base
        units = scene.unit_settings
        stage.unit_settings.system, stage.unit_settings.scale_length = (
            units.system,
            units.scale_length,
        )
        yield from key_pieces(scene, stage.collection, made)
        if path.suffix.lower() in _IN_METRES:
            root = next(item for item in stage.objects if item.parent is None)
            root.matrix_basis = Matrix.Scale(metres_per_unit(scene), 4) @ root.matrix_basis
            stage.unit_settings.scale_length = 1
        yield "Exporting", 0.0
        with _in_scene(stage):
            write()
    finally:
        bpy.data.batch_remove(made[1:])
        bpy.data.scenes.remove(stage)


def export_with_scene(scene: Any, path: Path) -> Work[None]:
    """An FBX file of the pieces and of the user's visible objects, all in one take.

    It is written from the scene itself, where rigid bodies and carried objects have their motion.
    """
    write, holder = _exporter(scene, path), scene.tumbledown.built
    others = [item for item in scene.objects if item.visible_get() and not is_made(item)]
    playing = [item for item in map(holder.get, PARTS) if item and not item.hide_viewport]
    made = [collection := bpy.data.collections.new("Collapse")]
    try:
        if not holder["playback"].hide_viewport or not any(PINNED in item for item in others):
            yield from key_pieces(scene, collection, made)  # unless To Keyframes has done so
        yield "Exporting", 0.0
        scene.collection.children.link(collection)
        for item in playing:  # which the exporter would evaluate in every frame
            item.hide_viewport = True
        with bpy.context.temp_override(selected_objects=[*others, *collection.objects]):
            write(use_selection=True)
    finally:
        bpy.data.batch_remove(made)
        for item in playing:
            item.hide_viewport = False


def _exporter(scene: Any, path: Path) -> Callable[..., None]:
    name, options = EXPORTERS[path.suffix.lower()]
    group, _, name = name.partition(".")
    if name not in dir(operators := getattr(bpy.ops, group)):
        raise InputError(
            f"This Blender has no exporter for {path.name}. Choose another format. Those for glTF "
            "and FBX are add-ons, which you can enable under Preferences."
        )
    if name == "alembic_export":
        options = options | {"start": scene.frame_start, "end": scene.frame_end}

    def write(**more: Any) -> None:
        try:
            done = getattr(operators, name)(filepath=str(path), **options, **more)
        except RuntimeError as error:
            raise InputError(f"Blender could not write {path.name}: {str(error).strip()}") from None
        if "FINISHED" not in done or not path.exists():
            raise InputError(f"Blender could not write {path.name}. Its console has the cause.")

    return write


@contextmanager
def _in_scene(scene: Any) -> Iterator[None]:
    """The glTF exporter also changes the window's scene."""
    windows = {window: (window.scene, window.view_layer) for window in _windows()}
    try:
        with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
            yield
    finally:
        for window, (shown, layer) in windows.items():
            if window.scene != shown:
                window.scene, window.view_layer = shown, layer


def _windows() -> list[Any]:
    return list(bpy.context.window_manager.windows)
