"""Where a scene's objects lie and what shape they have, as far as guessing their roles needs."""

from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ...geometry.terrain import normals_of
from ...model.arrays import Bools, Floats, length
from ..keys import metres_per_unit, objects_in
from .merge import values

_TOUCH = 0.03  # m
_SUNK = 0.3  # m that an object may reach below a floor, whatever its size
_WIDEST = 12  # objects that are looked at as the ground
_SWEEP = np.cos(np.radians(35))  # of the slope with which a backdrop leaves its floor
_SPREAD = 9  # times the plan of what stands on it, that a nameless solid ground has


class Layout:
    """Boxes in metres. `standing` are the objects that may stand on a ground."""

    def __init__(self, scene: Any, standing: list[Any]) -> None:
        self.scale, self.depsgraph = metres_per_unit(scene), bpy.context.evaluated_depsgraph_get()
        self.objects = scene.objects[:]
        self.row = {item: k for k, item in enumerate(self.objects)}
        matrices = values(scene.objects, "matrix_world", 16).reshape(-1, 4, 4)
        corners = values(scene.objects, "bound_box", 24).reshape(-1, 8, 3)
        corners = self.scale * (corners @ matrices[:, :3, :3] + matrices[:, 3:, :3]).astype(float)
        self.low, self.high = corners.min(axis=1), corners.max(axis=1)
        for item in standing:
            if item.instance_type == "COLLECTION" and (points := _instance_corners(item)):
                k, placed = self.row[item], self.scale * np.array(points)
                self.low[k], self.high[k] = placed.min(axis=0), placed.max(axis=0)
        self.stands = self._mask(standing)

    def size(self, item: Any) -> Floats:
        return self.high[self.row[item]] - self.low[self.row[item]]

    def bottom(self, items: list[Any]) -> float:
        return float(self.low[self._mask(items), 2].min())

    def widest(self, items: list[Any]) -> list[Any]:
        meshes = [item for item in items if item.type == "MESH"]
        plan = (self.high - self.low)[[self.row[item] for item in meshes], :2].prod(axis=1)
        return [meshes[k] for k in np.argsort(-plan, kind="stable")[:_WIDEST]]

    def is_sheet(self, item: Any) -> bool:
        """Whether it has edges with just one face."""
        data = item.evaluated_get(self.depsgraph).data
        return item.type == "MESH" and len(data.loops) < 2 * len(data.edges)

    def is_ground(self, item: Any, *, is_likely: bool) -> bool:
        """Wide, low and under the rest. If so, it no longer counts among what stands."""
        k, size = self.row[item], self.size(item)
        meets = self.stands & self._meets(k, 2)
        over = meets & (self.high[:, 2] > self.low[k, 2] + _TOUCH)
        if over.any() and self.is_sheet(item) and self._is_backdrop(item, self.low[over, 2].min()):
            self.stands[k] = False
            return True
        if not over.any() or size[2] > 0.5 * size[:2].min():
            return False
        is_sheet, plan = self.is_sheet(item), size[:2].prod()
        sunk = meets & (self.low[:, 2] < self.low[k, 2] - _SUNK * is_sheet - 1e-3)
        if sunk.any():  # it may be an upper floor, a roof or a balcony
            low, high = self.low[sunk].min(axis=0), self.high[sunk].max(axis=0)
            centre = (self.low[k] + self.high[k]) / 2
            is_around = (np.abs((low + high) / 2 - centre) < 0.45 * size)[:2].all()
            is_low = centre[2] < (low[2] + self.high[meets, 2].max()) / 2
            if not (is_around and is_low and plan > 2 * self._plan(sunk)):
                return False
        if is_sheet:
            is_ground = size[2] < _TOUCH or self._is_gentle(item)
            widest = (self.high - self.low)[over, :2].prod(axis=1).max()
            is_ground &= size[2] < _TOUCH or is_likely or plan > widest
        else:
            is_slab = size[2] < size[:2].min() / (4 if is_likely else 10)
            is_ground = is_slab and plan > (2 if is_likely else _SPREAD) * self._plan(over)
            is_ground &= is_likely or size[:2].min() > 2 * (self.high - self.low)[over].max()
        self.stands[k] &= not is_ground
        return bool(is_ground)

    def touches(self, item: Any, others: list[Any]) -> bool:
        near = self._meets(self.row[item], 3)
        return any(near[self.row[other]] and self._touch(item, other) for other in others)

    def touched(self, item: Any, others: list[Any]) -> list[Any]:
        near = self._meets(self.row[item], 3)
        return [other for other in others if near[self.row[other]] and self._touch(item, other)]

    def reaches_down(self, item: Any, other: Any) -> bool:
        """Whether it reaches as low as the other."""
        return self.bottom([item]) < self.bottom([other]) + _TOUCH

    def is_under(self, item: Any, other: Any) -> bool:
        """The other may be sunk into it by a quarter of its height."""
        bottom, top = self.bottom([other]), self.high[self.row[item], 2]
        return bool(
            self.bottom([item]) < bottom - _TOUCH and top < bottom + self.size(other)[2] / 4
        )

    def is_level(self, item: Any) -> bool:
        return bool(self.size(item)[2] < _TOUCH and self.is_sheet(item))

    def floats_in(self, item: Any, around: Any) -> bool:
        """As a floor does in the sphere of a sky. The floors of a house reach its walls."""
        k, outer, margin = self.row[item], self.row[around], self.size(around) / 10
        is_inside = (self.low[outer] + margin < self.low[k]) & (
            self.high[k] < self.high[outer] - margin
        )
        others = self.stands & (np.arange(len(self.low)) != outer)
        is_all = (self.low[outer] < self.low[others]).all() and (
            self.high[others] < self.high[outer]
        ).all()
        return bool(is_inside.all() and is_all)

    def has_peers(self, item: Any) -> bool:
        """Whether it touches something of its own size that is not its child, as a brick does."""
        k = self.row[item]
        near = np.flatnonzero(self.stands & self._meets(k, 3))
        alike = near[length((self.high - self.low)[near]) < 2 * length(self.size(item))]
        return any(self.objects[other].parent != item for other in alike)

    def encloses(self, item: Any, others: list[Any]) -> bool:
        """As a sky dome or a box of fog does."""
        k, rows = self.row[item], self._mask(others)
        return bool((self.low[k] < self.low[rows]).all() and (self.high[rows] < self.high[k]).all())

    def _touch(self, item: Any, other: Any) -> bool:
        """Of two whose boxes meet. A box may lie inside a house, and touch none of its walls."""
        small, large = sorted((item, other), key=lambda one: float(length(self.size(one))))
        if large.type != "MESH" or length(self.size(small)) > length(self.size(large)) / 2:
            return True
        low, high = self.low[self.row[small]], self.high[self.row[small]]
        for share in (0.5, 0.05, 0.95):
            nearest = self._nearest(large, low + share * (high - low))
            if nearest is None or ((low - _TOUCH < nearest) & (nearest < high + _TOUCH)).all():
                return True
        return False

    def _mask(self, items: list[Any]) -> Bools:
        mask = np.zeros(len(self.low), bool)
        mask[[self.row[item] for item in items]] = True
        return mask

    def _meets(self, k: int, axes: int) -> Bools:
        meets = (self.low < self.high[k] + _TOUCH) & (self.low[k] - _TOUCH < self.high)
        return meets[:, :axes].all(axis=1) & (np.arange(len(meets)) != k)

    def _plan(self, rows: Bools) -> float:
        return float((self.high[rows].max(axis=0) - self.low[rows].min(axis=0))[:2].prod())

    def _is_gentle(self, item: Any) -> bool:
        """Whether hardly any of it is upright, as walls are."""
        normals = normals_of(self._triangles(item))
        area = length(normals)
        return bool(area[np.abs(normals[:, 2]) < 0.2 * area].sum() < 0.1 * area.sum())

    def _is_backdrop(self, item: Any, standing: float) -> bool:
        """A floor at the level `standing` that sweeps up into a wall. A room's meets it sharply."""
        if abs((bottom := self.low[self.row[item], 2]) - standing) > _SUNK:
            return False
        triangles = self._triangles(item)
        is_low, normals = triangles[:, :, 2] < bottom + _TOUCH, normals_of(triangles)
        area, is_floor = length(normals), is_low.all(axis=1)
        is_rising = is_low.any(axis=1) & ~is_floor
        is_swept = (np.abs(normals[:, 2]) >= _SWEEP * area)[is_rising].all()
        return bool(is_rising.any() and is_swept and area[is_floor].sum() > area.sum() / 4)

    def _triangles(self, item: Any) -> Floats:
        data, matrix = (
            item.evaluated_get(self.depsgraph).data,
            self.scale * np.array(item.matrix_world),
        )
        points = values(data.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3]
        return np.asarray(points[values(data.loop_triangles, "vertices", 3, np.int32)])

    def _nearest(self, item: Any, point: Floats) -> Floats | None:
        """On its surface. None if it has no faces of its own."""
        local = item.matrix_world.inverted_safe() @ Vector(point / self.scale)
        try:
            is_found, nearest, *_ = item.closest_point_on_mesh(local, depsgraph=self.depsgraph)
        except RuntimeError:
            return None
        return self.scale * np.array(item.matrix_world @ nearest) if is_found else None


def _instance_corners(item: Any) -> list[Any]:
    collection = item.instance_collection
    return [
        item.matrix_world @ (inner.matrix_world @ Vector(corner) - collection.instance_offset)
        for inner in objects_in(collection)
        if inner.type == "MESH"
        for corner in inner.bound_box
    ]
