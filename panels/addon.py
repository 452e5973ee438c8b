"""All that the add-on registers, joined in one place."""

import os
from typing import Any

import bpy

from ..operators import analyses, editing, files, presets, results, simulation
from ..operators import fracture as fracturing
from ..operators import robustness as removing
from ..operators import roles as casting
from ..operators import study as studying
from ..operators import survey as surveying
from ..scene import registration
from . import (
    events,
    exporting,
    main,
    outcome,
    pushover,
    robustness,
    roles,
    settings,
    shot,
    simulate,
    strengths,
    study,
    survey,
)

CLASSES = (
    *simulation.CLASSES,
    *fracturing.CLASSES,
    *files.CLASSES,
    *presets.CLASSES,
    *editing.CLASSES,
    *casting.CLASSES,
    *results.CLASSES,
    *analyses.CLASSES,
    *removing.CLASSES,
    *studying.CLASSES,
    *surveying.CLASSES,
    *main.CLASSES,
    *roles.CLASSES,
    *events.CLASSES,
    *simulate.CLASSES,
    *shot.CLASSES,
    *outcome.CLASSES,
    *survey.CLASSES,
    *pushover.CLASSES,
    *robustness.CLASSES,
    *study.CLASSES,
    *settings.CLASSES,
    *strengths.CLASSES,
)
_commands: list[Any] = []


def _import_menu(menu: Any, _context: Any) -> None:
    menu.layout.operator(
        "tumbledown.import_model", text="Structure for Tumbledown (.ifc, .dxf, ...)"
    )


def _command(arguments: list[str]) -> int:
    from ..cli.commands import main as command

    return command(arguments)


def _place_cache() -> None:
    """In the extension's user folder. Child processes inherit the variable."""
    package = __name__.rsplit(".", 2)[0]
    if package.startswith("bl_ext."):
        os.environ.setdefault("TUMBLEDOWN_CACHE_DIR", bpy.utils.extension_path_user(package))


def register() -> None:
    _place_cache()
    registration.register()
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.TOPBAR_MT_file_import.append(_import_menu)
    bpy.types.TOPBAR_MT_file_export.append(exporting.menu_entry)
    bpy.types.FILEBROWSER_PT_directory_path.append(exporting.dialog_note)
    _commands.append(bpy.utils.register_cli_command("tumbledown", _command))


def unregister() -> None:
    # As a module, bpy 4.2 disables add-ons at exit, after `registration` has released it.
    if "bpy" not in globals():
        return
    studying.forget()
    bpy.utils.unregister_cli_command(_commands.pop())
    bpy.types.TOPBAR_MT_file_import.remove(_import_menu)
    bpy.types.TOPBAR_MT_file_export.remove(exporting.menu_entry)
    bpy.types.FILEBROWSER_PT_directory_path.remove(exporting.dialog_note)
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
    registration.unregister()
