"""The mesh of a piece: its share of the user's surface, its broken faces and its bars."""

from typing import Any

import bpy
import numpy as np

from ..builder.fracture.look import Look
from ..geometry.fracture.bars import bar_quads
from ..model.arrays import Floats, Ints, dot, items_of, owners, starts, unit
from .elements.merge import values
from .insides import AT_REST, inside_material
from .keys import MADE

ACROSS = "across"  # of a face: 1 + the element that hides it until the two part; else 0
_BROKEN, _BAR = -1, -2  # in place of a face's triangle of the source
_FIBRE = 0.06  # by which a texture's coordinates are squeezed along the grain


class Pieces:
    """The pieces of one mesh, in its local coordinates. Their arrays are made all at once."""

    _corners: Ints
    _corner_start: Ints

    def __init__(self, whole: Any, look: Look, elements: Ints, to_local: Floats) -> None:
        """`to_local` is 4 x 4, from the structure's coordinates."""
        self._whole, self._insides = whole, look.inside[elements]
        places, across, flat = self._gather(look, elements)
        self._vertices = places @ to_local[:3, :3].T + to_local[:3, 3]
        self._face = owners(self._corner_start)  # of each corner
        if np.linalg.det(to_local) < 0:  # a mirror reverses the winding of each face
            ends = self._corner_start[:-1] + self._corner_start[1:] - 1
            self._corners = self._corners[ends[self._face] - np.arange(len(self._face))]
        grain = look.grain[elements][owners(self._vertex_start)]
        self._at_rest = places - (1 - _FIBRE) * dot(places, grain)[:, None] * grain
        self._across = across + 1
        self._read_surface(places, flat, unit(flat @ np.linalg.pinv(to_local[:3, :3])))

    def _gather(self, look: Look, elements: Ints) -> tuple[Floats, Ints, Floats]:
        """Lay out the polygons, each piece's bars after it. Returns places, `across`, normals."""
        shown, bars = look.shown, look.bars
        vertex, of_vertex = items_of(shown.vertex_start, elements)
        face, of_face = items_of(shown.face_start, elements)
        corner, which = items_of(shown.corner_start, face)
        bar_start = starts(np.bincount(bars.element, None, len(shown.vertex_start) - 1))
        bar, of_bar = items_of(bar_start, elements)
        quads, ends = bar_quads(len(bar)), bars.rings[bar].reshape(-1, 3)
        of_quad = np.arange(len(bar)).repeat(len(bar_quads(1)))
        shift = starts(np.diff(shown.vertex_start)[elements])[:-1] - shown.vertex_start[elements]
        corners = np.r_[shown.corners[corner] + shift[of_face[which]], quads.ravel() + len(vertex)]
        sides = np.r_[np.diff(shown.corner_start)[face], np.full(len(quads), 4)]
        of_vertex = np.r_[of_vertex, of_bar.repeat(np.prod(bars.rings.shape[1:3]))]
        of_face = np.r_[of_face, of_bar[of_quad]]
        vertices, faces = (np.argsort(owner, kind="stable") for owner in (of_vertex, of_face))
        self._vertex_start, self._face_start = map(starts, map(np.bincount, (of_vertex, of_face)))
        self._corners = np.argsort(vertices)[corners[items_of(starts(sides), faces)[0]]]
        self._corner_start = starts(sides[faces])
        self._source = np.r_[shown.source[face], np.full(len(quads), _BAR)][faces]
        a, b, c, _ = ends[quads.T]
        return (
            np.concatenate([shown.vertices[vertex], ends])[vertices],
            np.r_[shown.across[face], bars.across[bar][of_quad]][faces],
            np.concatenate([shown.normal[face], unit(np.cross(b - a, c - a))])[faces],
        )

    def _read_surface(self, places: Floats, flat: Floats, local_flat: Floats) -> None:
        """The UVs, colours, materials and normals of the surface that the pieces were cut from."""
        mesh, source = self._whole, self._source[self._face]
        outer = np.flatnonzero(source >= 0)
        loops = values(mesh.loop_triangles, "loops", 3, np.int32)[source[outer]]
        corners = values(mesh.loop_triangles, "vertices", 3, np.int32)[source[outer]]
        a, b, c = values(mesh.vertices, "co", 3).astype(float)[corners.T]
        points, normal = self._vertices[self._corners[outer]], np.cross(b - a, c - a)
        weights = np.stack(
            [dot(np.cross(q - points, r - points), normal) for q, r in ((b, c), (c, a), (a, b))], -1
        )
        weights /= np.maximum(dot(normal, normal), 1e-300)[:, None]

        def mixed(of_loops: Floats) -> Floats:
            return np.einsum("nk,nki->ni", weights, of_loops[loops])

        # New faces are mapped in metres, along the axis that they face most.
        along = (np.abs(flat).argmax(axis=1)[self._face, None] + [1, 2]) % 3
        projected = np.take_along_axis(places[self._corners], along, axis=1).astype(np.float32)
        self._uv_maps = {} if mesh.uv_layers or not self._insides.any() else {"UVMap": projected}
        for layer in mesh.uv_layers:
            self._uv_maps[layer.name] = projected.copy()
            self._uv_maps[layer.name][outer] = mixed(values(layer.uv, "vector", 2))
        self._colours = {}
        vertex = values(mesh.loops, "vertex_index", 1, np.int32)[:, 0]
        for layer in mesh.color_attributes:
            colours = values(layer.data, "color", 4)
            self._colours[layer.name] = np.tile(colours.mean(axis=0), (len(source), 1))
            self._colours[layer.name][outer] = mixed(
                colours[vertex] if layer.domain == "POINT" else colours
            )
        slots = values(mesh.loop_triangles, "material_index", 1, np.int32)[:, 0]
        self._slot = slots[self._source.clip(0)].clip(0, max(len(mesh.materials) - 1, 0))

        smooth = unit(mixed(values(mesh.corner_normals, "vector", 3)))
        facing = dot(smooth, local_flat[self._face[outer]])
        self._normals, self._is_smooth = np.zeros((len(source), 3)), np.zeros(len(source), bool)
        self._normals[outer] = smooth * np.sign(facing)[:, None]
        self._is_smooth[outer] = np.abs(facing) < 0.9999

    def mesh(self, piece: int) -> Any:
        vertices = slice(*self._vertex_start[piece : piece + 2])
        faces = slice(*self._face_start[piece : piece + 2])
        corners = slice(*self._corner_start[[faces.start, faces.stop]])
        mesh = bpy.data.meshes.new(self._whole.name)
        for items, rows, name, data in (
            (mesh.vertices, vertices, "co", self._vertices[vertices].astype(np.float32)),
            (mesh.loops, corners, "vertex_index", self._corners[corners] - vertices.start),
            (mesh.polygons, faces, "loop_start", self._corner_start[faces] - corners.start),
        ):
            items.add(int(rows.stop - rows.start))
            items.foreach_set(name, (data if name == "co" else data.astype(np.int32)).ravel())
        mesh.update(calc_edges=True)
        mesh.shade_flat()
        mesh[MADE], mesh.use_auto_texspace = True, False
        mesh.texspace_location = self._whole.texspace_location
        mesh.texspace_size = self._whole.texspace_size
        for name, uv in self._uv_maps.items():
            mesh.uv_layers.new(name=name).uv.foreach_set("vector", uv[corners].ravel())
        for layer in self._whole.uv_layers:
            if layer.active_render:
                mesh.uv_layers[layer.name].active_render = True
        for name, colours in self._colours.items():
            layer = mesh.color_attributes.new(name, "FLOAT_COLOR", "CORNER")
            layer.data.foreach_set("color", colours[corners].ravel())
        if self._colours:
            mesh.color_attributes.default_color_name = (
                self._whole.color_attributes.default_color_name
            )
        across = mesh.attributes.new(ACROSS, "INT", "FACE")
        across.data.foreach_set("value", self._across[faces].astype(np.int32))
        if self._insides[piece]:
            at_rest = mesh.attributes.new(AT_REST, "FLOAT_VECTOR", "POINT")
            at_rest.data.foreach_set("vector", self._at_rest[vertices].astype(np.float32).ravel())
        self._give_materials(mesh, faces, self._insides[piece])
        if self._is_smooth[corners].any():
            flat = values(mesh.polygon_normals, "vector", 3)[self._face[corners] - faces.start]
            mesh.shade_smooth()
            normals = np.where(self._is_smooth[corners, None], self._normals[corners], flat)
            mesh.normals_split_custom_set(normals.tolist())
        return mesh

    def _give_materials(self, mesh: Any, faces: slice, inside: str) -> None:
        source, slot = self._source[faces], self._slot[faces].copy()
        materials = list(self._whole.materials) or [None] * int((source < 0).any())
        if inside == "glass" and (source >= 0).any():  # which is the same all through
            slot[source < 0] = slot[source.argmax()]
        else:
            for kind, name in ((_BROKEN, inside), (_BAR, "bars")):
                if (source == kind).any():
                    slot[source == kind] = len(materials)
                    materials.append(inside_material(name))
        for material in materials:
            mesh.materials.append(material)
        mesh.polygons.foreach_set("material_index", slot.astype(np.int32))
