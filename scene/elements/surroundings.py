"""Reading colliders and force fields, frame by frame, as plain arrays."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from ...builder.obstacles import (
    deforming_obstacles,
    loose_obstacle,
    rigid_obstacle,
    without_stuck_parts,
)
from ...geometry.clusters import Samples
from ...model.arrays import Floats, length
from ...model.errors import listing
from ...model.model import Model
from ...model.progress import Work
from ...model.structure import Mesh
from ...model.surroundings import Obstacle, Surroundings
from ..animation import deforms, fcurves, moves
from ..keys import BODY, SCENERY, is_made, metres_per_unit, objects_in
from ..timeline import frame_period
from .fields import FieldReader
from .read import Choice, evaluated_meshes, mesh_arrays
from .roles import has_shape, is_animated

MOST_MESHES = 300  # that collide: the nearest are taken
_REACH = 3  # times the structure's height, beyond which a still collider is out of debris' reach
_RIGID = 1e-3  # m by which a rigid mesh may seem to deform, from rounding
_ROUGH = 0.1  # of a collider's size: a worse fit is warned of


@dataclass(frozen=True)
class Scenery:
    """The surroundings, and where in the scene they come from."""

    surroundings: Surroundings
    owners: list[Any]  # of each obstacle; None for the ground
    follows: list[bool]  # whether each moves just as its owner does
    warnings: list[str]


@dataclass
class _Track:
    """One mesh of a collider, in the model's coordinates."""

    owner: Any
    is_instance: bool
    mesh: Mesh  # in the first frame
    samples: Samples
    matrices: list[Floats] = field(default_factory=list)
    paths: list[Floats] = field(default_factory=list)  # of the samples
    reference: int = 0  # the first frame in which it is about at its largest
    size: float = 0.0
    normals: Floats | None = None  # of the samples in that frame

    def add(self, vertices: Floats, matrix: Floats) -> None:
        self.matrices.append(matrix)
        self.paths.append(points := self.samples.points(vertices))
        if (size := float(length(points.std(axis=0)))) > 1.2 * self.size:
            self.reference, self.size = len(self.paths) - 1, size
            self.normals = self.samples.normals(vertices)


def read_surroundings(scene: Any, choice: Choice, model: Model, *, in_world: bool) -> Work[Scenery]:
    """With `in_world`, what Blender's rigid body world handles by itself is left out."""
    hits = model.scenario.bullet.strikers
    colliders = [item for item in choice.colliders if not (in_world and _hits_natively(item))]
    colliders = [item for item in colliders if hits or item.rigid_body or not is_animated(item)]
    fields = FieldReader(scene, model.structure, is_needed=not in_world)
    tied = [] if in_world else _tied_bodies(scene, colliders)
    tracks: dict[Any, _Track] = {}
    changed: set[Any] = set()
    if colliders:
        _read_meshes(scene, model, colliders, tracks, changed)
    moving = [item for item in colliders if _may_change(item)]
    if moving or fields.is_animated:
        frames = range(scene.frame_start + 1, _last_frame(scene, model) + 1)
        with _only_animation(scene, simulating=bool(tied)):
            for done, frame in enumerate(frames):
                if done % 10 == 0:
                    yield "Following the colliders", done / len(frames)
                scene.frame_set(frame)
                fields.add_frame()
                _read_meshes(scene, model, moving, tracks, changed)
    near = _within_reach(list(tracks.values()), model)
    found: list[tuple[Obstacle, Any, bool]] = []
    rough = []
    for done, track in enumerate(near[:MOST_MESHES]):
        yield "Shaping the colliders", done / len(near[:MOST_MESHES])
        is_free = not in_world and track.owner not in tied
        obstacles, is_rigid, error = _obstacles(scene, track, may_be_free=is_free)
        found += [(one, track.owner, is_rigid and not track.is_instance) for one in obstacles]
        if error > _ROUGH * length(np.ptp(track.paths[track.reference], axis=0)):
            rough.append(track.owner.name)
    kept, warnings = without_stuck_parts([row[0] for row in found], model)
    found = [(one, *row[1:]) for one, row in zip(kept, found, strict=True) if one.parts]
    found = [(one, None, False) for one in model.surroundings.obstacles] + found
    notes = {
        "{} change their number of vertices, so they collide in their earlier shape.": [
            item.name for item in changed
        ],
        "{} stretch more than rigid parts can follow, so they collide only roughly.": rough,
        f"Only the nearest {MOST_MESHES} meshes collide, which leaves out some of {{}}.": [
            track.owner.name for track in near[MOST_MESHES:]
        ],
        "{} hang on rigid body constraints. They move as Blender moves them without the structure, "
        "which does not slow them. For that, choose Bullet.": [item.name for item in tied],
    }
    warnings += [note.format(listing(sorted(set(names)))) for note, names in notes.items() if names]
    surroundings = Surroundings(
        [row[0] for row in found],
        (yield from fields.fields()),
        frame_period(scene),
        metres_per_unit(scene),
        scene.render.fps,
        in_world and has_actors(scene),
    )
    owners, follows = [row[1] for row in found], [row[2] for row in found]
    return Scenery(surroundings, owners, follows, warnings + fields.warnings)


def has_actors(scene: Any) -> bool:
    """Whether any of the user's objects may hit or push a structure."""
    return any(
        (item.field and item.field.type != "NONE")
        or (has_shape(item) and item.tumbledown_role in ("auto", "collider") and is_animated(item))
        for item in scene.objects
        if not is_made(item) and SCENERY not in item
    )


def ground_only(model: Model) -> Scenery:
    count = len(model.surroundings.obstacles)
    return Scenery(model.surroundings, [None] * count, [False] * count, [])


def _may_change(item: Any) -> bool:
    """Any modifier may depend on the time. That is looked into if the user chose the role."""
    return is_animated(item) or (item.tumbledown_role == "collider" and bool(item.modifiers))


def _hits_natively(item: Any) -> bool:
    """Bullet leaves a passive body where it is unless it is Animated, and does not deform it."""
    if not (body := item.rigid_body):
        return False
    return bool(
        body.type == "ACTIVE" or not (deforms(item) or (moves(item) and not body.kinematic))
    )


def _tied_bodies(scene: Any, colliders: list[Any]) -> list[Any]:
    world = scene.rigidbody_world
    empties = objects_in(world.constraints) if world else []
    ties = (item.rigid_body_constraint for item in empties if not is_made(item))
    ends = {end for tie in ties if tie and tie.enabled for end in (tie.object1, tie.object2)}
    return [
        item
        for item in colliders
        if item in ends and item.rigid_body and item.rigid_body.type == "ACTIVE"
    ]


def _last_frame(scene: Any, model: Model) -> int:
    """Without a pre-roll, Bullet's run is up to half a second longer."""
    if not (seconds := model.scenario.seconds):
        return int(scene.frame_end)
    return int(scene.frame_start) + math.ceil((seconds + 0.5) / frame_period(scene))


@contextmanager
def _only_animation(scene: Any, *, simulating: bool) -> Iterator[None]:
    """While frames change, neither Bullet nor an earlier playback takes any time."""
    world, holder = scene.rigidbody_world, scene.tumbledown.built
    is_muted = bool(world and world.enabled and not simulating)
    root = holder.get("root") if holder else None
    shown = [item for item in root.objects if not item.hide_viewport] if root else []
    shown = [item for item in shown if is_made(item) and item.modifiers and BODY not in item]
    try:
        if is_muted:
            world.enabled = False
        for item in shown:
            item.hide_viewport = True
        yield
    finally:
        scene.frame_set(scene.frame_start)
        for item in shown:
            item.hide_viewport = False
        if is_muted:
            world.enabled = True


def _read_meshes(
    scene: Any, model: Model, objects: list[Any], tracks: dict[Any, _Track], changed: set[Any]
) -> None:
    """Add this frame to the tracks, which the first frame starts."""
    scale, step = metres_per_unit(scene), scene.frame_current - scene.frame_start
    for key, shown, place in _meshes(objects):
        if not (step == 0 or key in tracks):
            changed.add(key[0])
            continue
        matrix = scale * np.array(place)
        matrix[:3, 3], matrix[3, 3] = matrix[:3, 3] - model.structure.origin, 1
        if step == 0:
            vertices, triangles = mesh_arrays(shown.data)
            triangles = triangles[:, ::-1] if place.is_negative else triangles
            mesh = Mesh(vertices @ matrix[:3, :3].T + matrix[:3, 3], triangles.astype(np.int64))
            tracks[key] = _Track(key[0], len(key) > 1, mesh, Samples.of(mesh))
        track = tracks[key]
        if len(shown.data.vertices) == len(track.mesh.vertices):
            vertices = np.empty((len(track.mesh.vertices), 3), np.float32)
            shown.data.attributes["position"].data.foreach_get("vector", vertices.ravel())
            track.add(vertices @ matrix[:3, :3].T + matrix[:3, 3], matrix)
        else:
            changed.add(key[0])
            shift = matrix @ np.linalg.pinv(track.matrices[-1])
            track.paths.append(track.paths[-1] @ shift[:3, :3].T + shift[:3, 3])
            track.matrices.append(matrix)
    for track in tracks.values():  # an instance that has vanished stays where it was
        if track.owner in objects and len(track.paths) == step:
            track.paths.append(track.paths[-1])
            track.matrices.append(track.matrices[-1])


def _meshes(objects: list[Any]) -> Iterator[tuple[tuple[Any, ...], Any, Any]]:
    """Each evaluated mesh with a key that lasts from frame to frame, and its matrix.

    Instances can only be found by going through every object of the scene, so others are spared it.
    """
    depsgraph = bpy.context.evaluated_depsgraph_get()
    plain = [
        item
        for item in objects
        if item.type == "MESH"
        and item.instance_type == "NONE"
        and not any(modifier.type in ("NODES", "PARTICLE_SYSTEM") for modifier in item.modifiers)
    ]
    for item in plain:
        if len((shown := item.evaluated_get(depsgraph)).data.polygons):
            yield (item,), shown, shown.matrix_world
    if others := [item for item in objects if item not in plain]:
        with evaluated_meshes(others) as meshes:
            for owner, instance in meshes:
                key = (owner, *instance.persistent_id) if instance.is_instance else (owner,)
                yield key, instance.object, instance.matrix_world


def _within_reach(tracks: list[_Track], model: Model) -> list[_Track]:
    """Those that move, and then the still ones that debris may reach, the nearest first."""
    low, high = model.structure.vertices.min(axis=0), model.structure.vertices.max(axis=0)

    def distance(track: _Track) -> float:
        if np.ptp(track.paths, axis=0).max() > _RIGID:
            return -1.0
        points = track.mesh.vertices
        return float(
            length(np.maximum(low - points.max(axis=0), points.min(axis=0) - high).clip(0))
        )

    reach = _REACH * max(high[2] - low[2], 5.0)
    near = [track for track in tracks if track.normals is not None and distance(track) < reach]
    return sorted(near, key=distance)


def _obstacles(
    scene: Any, track: _Track, *, may_be_free: bool
) -> tuple[list[Obstacle], bool, float]:
    """Also whether the mesh is rigid, and how far in m it strays from the obstacles."""
    name, paths, matrices = track.owner.name, np.array(track.paths), np.array(track.matrices)
    motion = matrices @ np.linalg.pinv(matrices[0])
    u, _, vt = np.linalg.svd(motion[:, :3, :3])
    u[:, :, 2] *= np.sign(np.linalg.det(u @ vt))[:, None]
    middle = paths[0].mean(axis=0)
    motion[:, :3, 3] += (motion[:, :3, :3] - u @ vt) @ middle
    motion[:, :3, :3] = u @ vt
    body = track.owner.rigid_body
    is_active = may_be_free and body and body.type == "ACTIVE" and not track.is_instance
    if is_active and (step := _step_of_release(scene, track.owner, len(paths))) is not None:
        seconds = step * frame_period(scene)
        return [loose_obstacle(name, track.mesh, motion[: step + 1], body.mass, seconds)], True, 0
    moved = paths[0] @ motion[:, :3, :3].transpose(0, 2, 1) + motion[:, None, :3, 3]
    if np.abs(moved - paths).max() < _RIGID:
        return [rigid_obstacle(name, track.mesh, motion)], True, 0.0
    assert track.normals is not None
    obstacles, error = deforming_obstacles(name, paths, track.reference, track.normals)
    return obstacles, False, error


def _step_of_release(scene: Any, item: Any, steps: int) -> int | None:
    """The last frame, counted from the first, for which an active body follows its animation."""
    curves = {curve.data_path: curve for curve in fcurves(item)}

    def is_on(name: str, step: int) -> bool:
        curve = curves.get(f"rigid_body.{name}")
        return bool(
            curve.evaluate(scene.frame_start + step) if curve else getattr(item.rigid_body, name)
        )

    free = (
        k for k in range(steps - 1) if is_on("enabled", k + 1) and not is_on("kinematic", k + 1)
    )
    return next(free, None)
