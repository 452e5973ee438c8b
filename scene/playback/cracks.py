"""Leaving out a broken face until its crack opens. In glass it would show from the start."""

from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from ...model.arrays import Floats, Ints, length
from ...model.joints import Bodies
from ...model.result import Result
from ..elements.merge import values
from ..pieces import ACROSS

OPENS = "opens_at"  # of a face: the recorded frame from which it is there
MOST_IN_VIEWPORT = 100_000  # faces: leaving some of more out would slow the playback
_NEVER = 1e9
_OPEN = 1e-3  # m by which two pieces have moved apart if their crack is open, broken or not


def note_openings(mesh: Any, body: Ints, bodies: Bodies, result: Result, gone: Floats) -> None:
    """`body` is that of each vertex, and `gone` the frame at which each body is removed."""
    if ACROSS not in mesh.attributes:
        return
    across = values(mesh.attributes[ACROSS].data, "value", 1, np.int32)[:, 0] - 1
    corner = values(mesh.polygons, "loop_start", 1, np.int32)[:, 0]
    own = body[values(mesh.loops, "vertex_index", 1, np.int32)[corner, 0]]
    count, faces = len(bodies.volume), np.flatnonzero(across >= 0)
    keys, which = np.unique(_keys(np.column_stack([own, across])[faces], count), False, True)
    pairs = np.column_stack(np.divmod(keys, count))
    opens = np.minimum(_parting(pairs, bodies, result), gone[pairs].min(axis=1) - 2e-3)
    broken = np.flatnonzero(np.isfinite(result.broken_at_s) & (result.joint_pairs[:, 1] >= 0))
    broken = broken[np.isin(_keys(result.joint_pairs[broken], count), keys)]
    frames = np.interp(result.broken_at_s[broken], result.times_s, np.arange(len(result.times_s)))
    np.minimum.at(opens, np.searchsorted(keys, _keys(result.joint_pairs[broken], count)), frames)
    of_face = np.full(len(across), -1, np.float32)
    of_face[faces] = opens[which]
    mesh.attributes.new(OPENS, "FLOAT", "FACE").data.foreach_set("value", of_face)


def _keys(pairs: Ints, count: int) -> Ints:
    return np.sort(pairs, axis=1).astype(np.int64) @ [count, 1]


def _parting(pairs: Ints, bodies: Bodies, result: Result) -> Floats:
    """The frame after which each pair no longer moves as one."""
    frames, closed = np.full(len(pairs), _NEVER), np.arange(len(pairs))
    apart = bodies.centroid[pairs[:, 1]] - bodies.centroid[pairs[:, 0]]
    reach = length(bodies.half)[pairs].min(axis=1)
    for frame in range(1, len(result.times_s)):
        place, turn = np.nan_to_num(result.positions_m[frame]), result.rotations[frame]
        turn = np.where(np.isfinite(turn), turn, [1, 0, 0, 0])
        first, second = pairs[closed].T
        carried = Rotation.from_quat(turn[first][:, [1, 2, 3, 0]]).apply(apart[closed])
        twist = 2 * np.minimum(*(length(turn[first] + way * turn[second]) for way in (1, -1)))
        is_open = length(place[second] - place[first] - carried) + twist * reach[closed] > _OPEN
        frames[closed[is_open]], closed = frame - 0.99, closed[~is_open]
        if not len(closed):
            break
    return frames


def without_closed(add: Any, geometry: Any, now: Any, mesh: Any) -> Any:
    """The vertices all stay, because motion blur needs the same ones in every frame."""
    if OPENS not in mesh.attributes:
        return geometry
    is_closed = add.math("LESS_THAN", now, add.named(OPENS, "FLOAT"))
    opened = add("GeometryNodeDeleteGeometry", geometry, is_closed, domain="FACE", mode="EDGE_FACE")
    if len(mesh.polygons) <= MOST_IN_VIEWPORT:
        return opened
    in_viewport = add("GeometryNodeIsViewport")
    return add("GeometryNodeSwitch", in_viewport, opened, geometry, input_type="GEOMETRY")
