"""Reading a scene's force fields."""

import math
from typing import Any

import bpy
import numpy as np

from ...model.arrays import Floats, length, unit
from ...model.errors import listing
from ...model.progress import Work
from ...model.structure import Structure
from ...model.surroundings import Falloff, Field, FieldKind, Pattern, Source
from ..animation import deforms, fcurves, moves
from ..keys import metres_per_unit, objects_in
from . import patterns
from .merge import values
from .read import mesh_arrays

# Blender's types, with the name of each one's weight in the rigid body world.
_KINDS: dict[str, tuple[FieldKind, str]] = {
    "FORCE": ("force", "force"),
    "WIND": ("wind", "wind"),
    "VORTEX": ("vortex", "vortex"),
    "MAGNET": ("magnet", "magnetic"),
    "HARMONIC": ("harmonic", "harmonic"),
    "DRAG": ("drag", "drag"),
    "TURBULENCE": ("turbulence", "turbulence"),
    "TEXTURE": ("texture", "texture"),
}
_IDLE = ("NONE", "CHARGE", "LENNARDJ", "BOID", "GUIDE")  # they move no rigid body in Blender either
_OF_A_MESH = ("SURFACE", "POINTS")
_SIDES = {"POSITIVE": 1, "NEGATIVE": -1, "BOTH": 0}


def acting_fields(scene: Any) -> list[Any]:
    """The objects whose fields, or whose particles' fields, push rigid bodies.

    One that is hidden by its eye still acts. One that is disabled in viewports does not.
    """
    weights = scene.rigidbody_world and scene.rigidbody_world.effector_weights
    among = objects_in(weights.collection) if weights and weights.collection else scene.objects
    found = [item for item in among if _acts(item.field) or _particles_act(item)]
    enabled = bpy.context.evaluated_depsgraph_get().view_layer_eval.objects if found else ()
    return [item for item in dict.fromkeys(found) if item.name in enabled]


def _acts(field: Any) -> bool:
    is_on = field and field.type not in _IDLE and field.apply_to_location
    return bool(is_on and (field.type != "TEXTURE" or field.texture))


def _particles_act(item: Any) -> bool:
    settings = (system.settings for system in item.particle_systems)
    return any(_acts(one.force_field_1) or _acts(one.force_field_2) for one in settings)


def _is_known(item: Any) -> bool:
    """An empty has no surface, and Blender then takes its centre."""
    has_shape = item.field.shape not in _OF_A_MESH or item.type == "MESH"
    is_centre = item.type == "EMPTY" and item.field.shape == "SURFACE"
    return item.field.type in _KINDS and (has_shape or is_centre)


class FieldReader:
    """It starts with the current frame, and must be back there for `fields`."""

    def __init__(self, scene: Any, structure: Structure, *, is_needed: bool) -> None:
        self.scene, self.structure, self.scale = scene, structure, metres_per_unit(scene)
        self.weights = scene.rigidbody_world and scene.rigidbody_world.effector_weights
        found = acting_fields(scene) if is_needed else []
        self.objects = [item for item in found if _acts(item.field) and _is_known(item)]
        self.is_animated = any(
            item.animation_data or item.field.noise or moves(item) for item in self.objects
        )
        self.warnings: list[str] = []
        self._warn(
            "are of a kind that acts only under Bullet.",
            [item for item in found if item not in self.objects or _particles_act(item)],
        )
        self._warn(
            "act without their Absorption. For that, choose Bullet.",
            [item for item in self.objects if item.field.use_absorption],
        )
        self._warn(
            "keep the mesh and the texture of the first frame. For more, choose Bullet.",
            list(filter(_changes_form, self.objects)),
        )
        self.matrices: list[list[Floats]] = [[] for _ in self.objects]
        self.rows: list[list[tuple[float, float, float]]] = [[] for _ in self.objects]
        self.add_frame()

    def add_frame(self) -> None:
        for item, matrices, rows in zip(self.objects, self.matrices, self.rows, strict=True):
            own = item.field
            gust, jitter = own.noise * _gusts(own.seed + abs(self.scene.frame_current))
            if own.type == "TEXTURE":
                gust = 0
            matrices.append(np.array(item.matrix_world))
            # A spring's damping is also a drag field's linear factor.
            rows.append((own.strength + gust, own.flow, own.harmonic_damping + jitter))

    def fields(self) -> Work[list[Field]]:
        fields = []
        for item, matrices, rows in zip(self.objects, self.matrices, self.rows, strict=True):
            pattern = yield from self._pattern(item, np.array(matrices))
            fields.append(self._field(item, np.array(matrices), np.array(rows), pattern))
        return fields

    def _warn(self, text: str, objects: list[Any]) -> None:
        if objects:
            self.warnings.append(f"The force fields {listing([i.name for i in objects])} {text}")

    def _field(self, item: Any, matrices: Floats, rows: Floats, pattern: Pattern | None) -> Field:
        own = item.field
        kind, weight = _KINDS[own.type]
        placed = np.linalg.inv(self._to_scene) @ matrices
        return Field(
            item.name,
            kind,
            placed[:, :3, 3],
            unit(matrices[:, :3, 2]),
            rows[:, 0],
            rows[:, 1],
            rows[:, 2],
            self.weights.all * getattr(self.weights, weight) if self.weights else 1.0,
            own.shape.lower(),
            own.falloff_type.lower(),
            Falloff(
                own.falloff_power,
                own.distance_min * own.use_min_distance,
                own.distance_max if own.use_max_distance else math.inf,
            ),
            Falloff(
                own.radial_falloff,
                own.radial_min * own.use_radial_min,
                own.radial_max if own.use_radial_max else math.inf,
            ),
            _SIDES[own.z_direction],
            own.rest_length,
            own.use_gravity_falloff,
            pattern,
            _source(item, placed),
        )

    @property
    def _to_scene(self) -> Floats:
        """From the model's coordinates."""
        matrix = np.eye(4)
        matrix[:3] = np.c_[np.eye(3), self.structure.origin] / self.scale
        return matrix

    def _pattern(self, item: Any, matrices: Floats) -> Work[Pattern | None]:
        own, axis = item.field, unit(matrices[:, :3, 2])
        to_pattern, is_flat = np.tile(np.eye(4), (len(matrices), 1, 1)), False
        if own.type == "TURBULENCE":
            pushes = patterns.turbulence(own.size)
            if not own.use_global_coords:  # it travels with its object, but does not turn
                to_pattern[:, :3, 3] = axis - matrices[:, :3, 3]
        elif own.type == "TEXTURE":
            pushes, is_flat = patterns.texture(own), own.use_2d_force
            if own.use_object_coords:
                to_pattern = np.linalg.pinv(matrices)
                to_pattern[:, 2] *= not is_flat
            elif is_flat:
                to_pattern[:, :3, :3] -= axis[:, :, None] * axis[:, None]
        else:
            return None
        bounds = self.structure.vertices.min(axis=0), self.structure.vertices.max(axis=0)
        pattern, is_whole = yield from patterns.sample_pattern(
            pushes, (to_pattern @ self._to_scene)[:, :3], *bounds, is_flat=is_flat
        )
        if own.type == "TEXTURE" and not is_whole:
            self._warn(
                "have a texture too fine to follow over the whole structure, so that of its middle "
                "is repeated. Make the texture larger, or choose Bullet.",
                [item],
            )
        return pattern


def _changes_form(item: Any) -> bool:
    is_keyed = item.field.type == "TEXTURE" and fcurves(item.field.texture)
    return bool(is_keyed or (item.field.shape in _OF_A_MESH and deforms(item)))


def _source(item: Any, placed: Floats) -> Source | None:
    """`placed` takes the object's coordinates to the model's, in each frame."""
    if item.field.shape not in _OF_A_MESH or item.type != "MESH":
        return None
    mesh, turn = item.evaluated_get(bpy.context.evaluated_depsgraph_get()).data, placed[0, :3, :3]
    vertices, triangles = mesh_arrays(mesh)
    vertices = vertices @ turn.T + placed[0, :3, 3]
    a, b, c = vertices[triangles].transpose(1, 0, 2)
    if item.field.shape == "SURFACE" and not length(np.cross(b - a, c - a)).any():
        return None
    normals = unit(values(mesh.vertex_normals, "vector", 3) @ turn.T)
    return Source(vertices, normals, triangles.astype(int), placed @ np.linalg.pinv(placed[0]))


def _gusts(seed: int) -> Floats:
    """What a Noise of 1 adds in one frame to the strength, and to the damping, for all bodies.

    Blender draws them with the generator of POSIX's drand48: a size up to 127 / 128 that is
    negative up to a half, and a divisor from 1 to 2.
    """
    state, draws = seed << 16 | 0x330E, []
    for _ in range(4):
        state = (0x5DEECE66D * state + 0xB) % 2**48
        draws.append(state >> 17)
    size, divisor = (np.array(draws[::2]) + 1) % 128 / 128, 1 + np.array(draws[1::2]) / 2**31
    return np.where(size > 0.5, size, -size) / divisor
