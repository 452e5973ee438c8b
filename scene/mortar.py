"""Reading where a material's Brick Texture draws its mortar, so that Fracture can cut there."""

from typing import Any

import numpy as np
from mathutils import Euler

from ..model.arrays import Floats
from .elements.merge import values
from .playback.textures import is_pin


class _UnreadableError(Exception):
    """The coordinates pass through a node that is not followed."""


def brick_node(material: Any) -> Any:
    """Its first Brick Texture that is in use and whose bricks are all alike, or None."""
    for node in material.node_tree.nodes if material and material.node_tree else ():
        if node.type == "TEX_BRICK" and node.squash == 1 and not node.mute:
            sizes = [node.inputs[name] for name in ("Scale", "Brick Width", "Row Height")]
            is_fixed = all(size.default_value and not size.is_linked for size in sizes)
            if is_fixed and any(socket.is_linked for socket in node.outputs):
                return node
    return None


def read_mortar(shown: Any, matrix: Floats, to_structure: Floats) -> Floats:
    """An evaluated object's rows of `Structure.mortar`. The matrices are 4 x 4, from its mesh."""
    mesh = shown.data
    loops = values(mesh.loop_triangles, "loops", 3, np.int32)
    slots = values(mesh.loop_triangles, "material_index", 1, np.int32)[:, 0]
    local = values(mesh.vertices, "co", 3)[values(mesh.loops, "vertex_index", 1, np.int32)[:, 0]]
    corners, rows = _Corners(mesh, local, matrix), np.zeros((len(loops), 10))
    for slot, holder in enumerate(shown.material_slots):
        if (node := brick_node(holder.material and holder.material.original)) is None:
            continue
        try:
            at = corners.of(vector) if (vector := node.inputs[0]).is_linked else corners.generated()
        except _UnreadableError:
            continue
        brick = [node.inputs[name].default_value for name in ("Brick Width", "Row Height")]
        mine = loops[slots == slot]
        bricks = (at[:, :2] * node.inputs["Scale"].default_value / brick)[mine]
        points = _moved(local, to_structure)[mine]
        slope = np.linalg.pinv(points[:, 1:] - points[:, :1]) @ (bricks[:, 1:] - bricks[:, :1])
        maps = np.concatenate([slope, bricks[:, :1] - points[:, :1] @ slope], axis=1)
        rows[slots == slot, :8] = maps.transpose(0, 2, 1).reshape(-1, 8)
        rows[slots == slot, 8:] = node.offset, node.offset_frequency
    return rows


def _moved(points: Floats, matrix: Any) -> Floats:
    return np.asarray(points @ np.array(matrix)[:3, :3].T + np.array(matrix)[:3, 3])


class _Corners:
    """What a shader's sockets give at each corner of a mesh: (corners, 3), also for a number."""

    def __init__(self, mesh: Any, local: Floats, matrix: Floats) -> None:
        self._mesh, self._local, self._world = mesh, local, _moved(local, matrix)

    def of(self, socket: Any) -> Floats:
        if not socket.is_linked:
            return np.broadcast_to(np.array(socket.default_value), self._local.shape)
        node, name = socket.links[0].from_node, socket.links[0].from_socket.name
        given = node.inputs
        match "REROUTE" if is_pin(node) else "" if node.mute else node.type, name:
            case "REROUTE", _:
                return self.of(given[0])
            case (("TEX_COORD" | "UVMAP"), "UV"):
                return self._uv(getattr(node, "uv_map", ""))
            case "TEX_COORD", "Generated":
                return self.generated()
            case "TEX_COORD", "Object" if node.object:
                return _moved(self._world, node.object.matrix_world.inverted_safe())
            case "TEX_COORD", "Object":
                return self._local
            case "NEW_GEOMETRY", "Position":
                return self._world
            case "SEPXYZ", _:
                return self.of(given[0])[:, ["XYZ".index(name)] * 3]
            case "COMBXYZ", _:
                return np.column_stack([self.of(part).mean(axis=1) for part in given])
            case (("MATH" | "VECT_MATH"), _) if node.operation == "ADD":
                return self.of(given[0]) + self.of(given[1])
            case "MAPPING", _ if node.vector_type != "NORMAL" and not given[2].is_linked:
                return self._mapped(node)
        raise _UnreadableError

    def generated(self) -> Floats:
        centre, half = self._mesh.texspace_location[:], self._mesh.texspace_size[:]
        return np.asarray((self._local - centre) / half / 2 + 0.5)

    def _uv(self, name: str) -> Floats:
        for layer in self._mesh.uv_layers:
            if layer.name == name or (not name and layer.active_render):
                return np.pad(values(layer.uv, "vector", 2), ((0, 0), (0, 1)))
        raise _UnreadableError

    def _mapped(self, node: Any) -> Floats:
        vector, shift, scale = (self.of(node.inputs[k]) for k in (0, 1, 3))
        turn = np.array(Euler(node.inputs[2].default_value).to_matrix())
        if node.vector_type == "TEXTURE":
            return np.asarray((vector - shift) @ turn / np.where(scale, scale, np.inf))
        return np.asarray((vector * scale) @ turn.T + shift * (node.vector_type == "POINT"))
