"""What Blender must know before a build runs: the settings, and the frame handlers."""

import atexit
import sys
from typing import TYPE_CHECKING, Any

import bpy

from .settings import objects
from .settings.properties import CLASSES, TumbledownSettings

if TYPE_CHECKING:
    from .bullet.handlers import Watch

_watches: dict[int, "Watch"] = {}  # by the scene's session_uid


def watch_of(scene: Any) -> "Watch":
    from .bullet.handlers import Watch

    watch = _watches.get(scene.session_uid)
    if watch is None or watch.token != scene.tumbledown.built["token"]:
        watch = _watches[scene.session_uid] = Watch(scene)
    return watch


def _is_running(scene: Any) -> bool:
    world, holder = scene.rigidbody_world, scene.tumbledown.built
    return bool(
        holder and "token" in holder and world and world.enabled and not world.point_cache.is_baked
    )


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def _before_frame(scene: Any, _depsgraph: Any = None) -> None:
    if _is_running(scene) and bpy.context.scene == scene and not bpy.app.is_job_running("RENDER"):
        watch_of(scene).before_frame(scene)


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def _after_frame(scene: Any, depsgraph: Any) -> None:
    if _is_running(scene) and depsgraph.mode == "VIEWPORT":
        watch_of(scene).after_frame(scene, depsgraph)


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def _before_load(*_: Any) -> None:
    _watches.clear()


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def _wind_clocks(*_: Any) -> None:
    for scene in bpy.data.scenes:
        if (holder := scene.tumbledown.built) and "clock" in holder:
            from .playback.clock import wind_clock

            wind_clock(scene)


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def _after_load(*_: Any) -> None:
    """A file that has events but does not say how it counts time is older, and keeps its timing."""
    for settings in _clocks_in_use():
        if not settings.is_property_set("same_frames"):
            settings.same_frames = False
        if not settings.is_property_set("pre_roll"):
            # If it counts from full gravity, one tick then makes it count as new files do.
            settings.pre_roll = not settings.same_frames


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def _before_save(*_: Any) -> None:
    from .timeline import note_clock

    for settings in _clocks_in_use():
        note_clock(settings.id_data)


def _clocks_in_use() -> list[Any]:
    used = (scene.tumbledown for scene in bpy.data.scenes if not scene.library)
    return [settings for settings in used if settings.event or settings.built]


_HANDLERS = (
    ("frame_change_pre", _before_frame),
    ("frame_change_post", _after_frame),
    ("load_pre", _before_load),
    ("load_post", _after_load),
    ("save_pre", _before_save),
    # A script may key Speed and go straight on to another frame, a render or a save.
    ("depsgraph_update_post", _wind_clocks),
    ("frame_change_pre", _wind_clocks),
    ("save_pre", _wind_clocks),
)


@atexit.register
def _release_bpy() -> None:
    """As a Python module, Blender 4.2 crashes at exit while callbacks' globals still hold it."""
    package = __name__.rsplit(".", 2)[0]
    for name, module in list(sys.modules.items()) if not bpy.app.binary_path else ():
        if name.startswith(f"{package}.") and name != __name__:
            vars(module).pop("bpy", None)
    globals().pop("bpy")


def register() -> None:
    """Does nothing the second time, so that a script need not know if the add-on is enabled."""
    if not TumbledownSettings.is_registered:
        for group in CLASSES:
            bpy.utils.register_class(group)
        objects.register()
        bpy.types.Scene.tumbledown = bpy.props.PointerProperty(
            type=TumbledownSettings, name="Tumbledown", description="Settings for a collapse"
        )
    for name, handler in _HANDLERS:
        if handler not in (handlers := getattr(bpy.app.handlers, name)):
            handlers.append(handler)


def unregister() -> None:
    for name, handler in _HANDLERS:
        if handler in (handlers := getattr(bpy.app.handlers, name)):
            handlers.remove(handler)
    _watches.clear()
    del bpy.types.Scene.tumbledown
    objects.unregister()
    for group in reversed(CLASSES):
        bpy.utils.unregister_class(group)
