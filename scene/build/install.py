"""Installing a build without rigid bodies, for an engine outside Blender; noting its summary."""

from typing import Any

import bpy
import numpy as np

from ...model.model import Model
from ...model.progress import Work
from ..bullet.parenting import hide
from ..elements.proxies import shown_objects
from ..elements.read import Sources
from ..keys import BEFORE, ELEMENT, INSPECTED, MADE, STAND_IN, VERDICT, delete
from ..playback.glass import close_cracks
from .clear import clear
from .record import FORMAT, BuildRecord
from .same_pieces import STAMP, same_pieces, stamp_pieces, take_pieces

_TITLES = {"root": "Tumbledown", "pieces": "Pieces", "parts": "Tracks"}


def lend_scene(scene: Any, model: Model, sources: Sources) -> Work[None]:
    """Replace the scene's build. Until the last yield, nothing of the scene has been touched."""
    made: list[Any] = []
    stamp = stamp_pieces(scene, model.structure, sources)
    same = same_pieces(scene, stamp, model.structure, sources)
    try:
        shown = same or (yield from shown_objects(scene, model.structure, sources, made))
    except BaseException:
        delete(made)
        raise
    used = {sources.owners[k] for k in (*model.structure.source, *model.structure.dropped)}
    unseen = list(used - {None, *shown})
    if not (made or same or unseen) and _is_lent(scene, model, shown):
        for key in (VERDICT, INSPECTED):
            scene.pop(key, None)
        return
    kept = {"pieces": take_pieces(scene)} if same else {}
    if scene.tumbledown.built:
        clear(scene)
        bpy.context.view_layer.update()
    holder = scene.tumbledown.built = bpy.data.meshes.new("Tumbledown records")
    holder["format"], holder["engine"] = FORMAT, model.scenario.engine
    scene.tumbledown.format = model.scenario.format  # Blender stores no value left at its default
    holder[STAMP] = stamp
    for key, title in _TITLES.items():
        holder[key] = kept.get(key) or bpy.data.collections.new(title)
        holder[key][MADE] = True
    holder["parts"].hide_viewport = holder["parts"].hide_render = True
    if made:  # without a parent, Blender ignores the matrices that place the pieces
        holder["pieces"].objects.link(parent := bpy.data.objects.new("Pieces", None))
        parent[MADE], parent.empty_display_size = True, 0
    for element, item in enumerate(shown):
        if MADE not in item:
            item[BEFORE] = {ELEMENT: element}
        elif not same:
            place = item.matrix_parent_inverse.copy()
            item.parent, item.matrix_parent_inverse, item[ELEMENT] = parent, place, element
            holder["pieces"].objects.link(item)
            if item.name != item[STAND_IN]:  # an earlier build had the name
                item.name = item[STAND_IN]
    hide(unseen)
    for key in ("pieces", "parts"):
        holder["root"].children.link(holder[key])
    scene.collection.children.link(holder["root"])
    close_cracks(scene)


def _is_lent(scene: Any, model: Model, shown: list[Any]) -> bool:
    """Whether the scene's build already consists of just these objects, as they are numbered.

    Replacing it would make Blender evaluate every object anew.
    """
    holder = scene.tumbledown.built
    if not holder or holder.get("engine") != model.scenario.engine or "playback" in holder:
        return False
    if not all(holder.get(key) for key in _TITLES) or holder["pieces"].objects:
        return False
    marks = {item: item[BEFORE].to_dict() for item in scene.objects if BEFORE in item}
    is_linked = holder["root"] in scene.collection.children_recursive
    return is_linked and marks == {item: {ELEMENT: k} for k, item in enumerate(shown)}


def note_summary(scene: Any, summary: dict[str, Any], model: Model) -> None:
    """Keep what the panel shows of a build."""
    holder = scene.tumbledown.built
    sets = {
        "untouched": np.flatnonzero(model.untouched),
        "unsupported": np.flatnonzero(~model.standing),
        "supports": np.flatnonzero(model.footed),
    }
    holder["sets"] = {key: rows.tolist() for key, rows in sets.items()}
    BuildRecord(holder).summary = summary
    if summary["warnings"] and "text" not in holder:
        holder["text"] = bpy.data.texts.new("Tumbledown warnings")
    if holder.get("text"):
        holder["text"].from_string("\n".join(summary["warnings"]))
