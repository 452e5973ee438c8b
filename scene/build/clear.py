"""Taking a build out of a scene."""

from typing import Any

import bpy

from ..bullet import world
from ..bullet.parenting import bring_back, give_back
from ..elements.carrying import take_down
from ..elements.visibility import show_elements
from ..keys import BEFORE, INSPECTED, MADE, VERDICT, delete, is_made
from ..playback.keeping import remove_playback

FOLDERS = ("root", "bodies", "parts", "strikers", "supports", "pieces", "joints", "balls")


def rewind(scene: Any) -> None:
    """Go to the first frame, where everything is at rest."""
    scene.frame_set(scene.frame_start)


def clear(scene: Any) -> None:
    if (holder := scene.tumbledown.built) is None:
        return
    frame = scene.frame_current
    rewind(scene)
    holder.pop("token", None)
    show_elements(scene, shown=True)
    remove_playback(scene)
    if before := holder["world"].to_dict() if "world" in holder else None:
        world.free_bake(scene)
    folders = {folder for key in FOLDERS if (folder := holder.get(key))}
    tops = (scene.collection, *folders)
    folders |= {child for top in tops for child in top.children_recursive if MADE in child}
    objects = {*scene.objects, *(item for folder in folders for item in folder.objects)}
    made = set(filter(is_made, objects))
    # Also those that the user has moved to another scene since.
    lent = [
        item
        for item in bpy.data.objects
        if BEFORE in item and (item in objects or item.parent in made)
    ]
    give_back(scene, lent)
    take_down(scene, "build")
    bring_back(scene)
    _rescue(scene, folders, made)
    scene.tumbledown.built = None
    for key in (VERDICT, INSPECTED):
        scene.pop(key, None)
    # Freeing a constraint touches its bodies, so it goes first, with any evaluated copy.
    evaluated = scene.rigidbody_world and world.uses_copies(bpy.context.view_layer.depsgraph)
    delete(item for item in made if item.rigid_body_constraint)
    if evaluated:
        bpy.context.view_layer.update()
    delete([*made, *folders, holder, *filter(None, [holder.get("text")])])
    delete(material for material in bpy.data.materials if MADE in material and not material.users)
    delete(tree for tree in bpy.data.node_groups if MADE in tree and not tree.users)
    if before:
        world.leave(scene, before)
    if frame != scene.frame_current:
        scene.frame_set(frame)


def _rescue(scene: Any, folders: set[Any], made: set[Any]) -> None:
    """Keep what the user has put into a build's collections, or under its objects."""
    for folder in folders:
        for child in folder.children:
            if child not in folders and child.name not in scene.collection.children:
                scene.collection.children.link(child)
        for item in folder.objects:
            if item not in made and set(item.users_collection) <= folders:
                scene.collection.objects.link(item)
    for item in scene.objects:
        if item.parent in made and item not in made:
            place = item.matrix_world.copy()
            item.parent = None
            item.matrix_world = place
