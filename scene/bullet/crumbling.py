"""Crushed members under Bullet: each collider becomes as short as its rubble, with what it shows.

Bullet takes a body's scale from its evaluated copy. A bake stores only positions and rotations, so
it gets keyframes for the scale, which are taken off before the next simulation.
"""

from typing import Any

import numpy as np

from ...model.arrays import Floats, unit
from ...model.crushed import RUBBLE_SHARE
from ...solver.bullet.crumbling import Crumbling
from ..keys import BODY, objects_in
from ..timeline import Timeline
from .actions import key_scales
from .finder import Finder

_KEYED = "crumbled"  # on the build: the elements whose colliders have such keyframes


def shorten_copies(
    scene: Any, depsgraph: Any, finder: Finder, crumbling: Crumbling, time: float
) -> None:
    """Give the crumbled colliders the length that they have in the frame at `time`."""
    for body in finder.pick(scene, "bodies", np.isfinite(crumbling.crumbled_at)):
        copy, scale = body.evaluated_get(depsgraph), _scale(crumbling, body[BODY], time)
        if body.animation_data and not any(s > 0.1 for s in copy.scale):  # it has been removed
            continue
        # Writing the arrays directly tags nothing for an update, which would outdate the cache.
        columns = np.array(copy.matrix_world, np.float32).T.copy()
        columns[:3, :3] = unit(columns[:3, :3]) * scale[:, None]
        copy.path_resolve("matrix_world", False).foreach_set(columns.ravel())
        copy.path_resolve("scale", False).foreach_set(scale.astype(np.float32))


def key_crumbling(scene: Any, finder: Finder, crumbling: Crumbling, timeline: Timeline) -> None:
    """After a bake. A collider that an event removes or moves keeps the keyframes of that."""
    crumbled = finder.pick(scene, "bodies", np.isfinite(crumbling.crumbled_at))
    bodies = [body for body in crumbled if not body.animation_data]
    for body in bodies:
        last_whole = max(timeline.frame_at(crumbling.crumbled_at[body[BODY]]), timeline.first)
        key_scales(body, last_whole, _scale(crumbling, body[BODY], np.inf))
    if bodies:
        scene.tumbledown.built[_KEYED] = [body[BODY] for body in bodies]


def unkey_crumbling(scene: Any) -> None:
    holder = scene.tumbledown.built
    if _KEYED not in holder:
        return
    keyed = set(holder[_KEYED])
    del holder[_KEYED]
    for body in objects_in(holder.get("bodies")):
        if body.get(BODY) in keyed:
            body.animation_data_clear()
            body.scale = 1, 1, 1


def _scale(crumbling: Crumbling, element: int, time: float) -> Floats:
    is_shortened = (np.arange(3) == crumbling.side[element]) & (
        time > crumbling.crumbled_at[element]
    )
    return np.where(is_shortened, RUBBLE_SHARE, 1.0)
