"""The forces of Blender's force fields, by the rules that it applies to rigid bodies.

A field pushes each body's centre with its strength over the frame rate, whatever the body's mass or
size. The result is split into a force and a drag, so that a light body can be integrated stably.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.ndimage import map_coordinates

from ..geometry.nearest import Surface
from ..model.arrays import Floats, Ints, dot, length, unit
from ..model.surroundings import Falloff, Field, Pattern, Source, Surroundings

_MOST_DRAG = 2.0  # Blender's limit on both factors of a drag field
_PAIRS = 50_000  # of a body and a vertex, that are worked out at once
_AHEAD = 1.0  # s: Blender seeks a surface's nearest point from where the body will be by then


@dataclass(frozen=True)
class _Reach:
    """A row for each body and each point that acts on it. Lengths are in the scene's unit."""

    body: Ints
    offset: Floats  # from the field's object
    away: Floats  # from that point
    normal: Floats  # at that point


def field_forces(
    surroundings: Surroundings, time: float, position: Floats, velocity: Floats
) -> tuple[Floats, Floats]:
    """(B, 3) N, and (B,) N s/m that act against the velocity."""
    rate, scale = surroundings.frame_rate, surroundings.unit
    force, drag = np.zeros_like(position), np.zeros(len(position))
    frame = int(time / surroundings.frame_seconds + 1e-6) + 1  # as Bullet, that at the step's end
    bodies = np.flatnonzero(np.isfinite(position + velocity).all(axis=1))
    for field in surroundings.fields:
        strength, flow, damping = (
            _at(frame, p) for p in (field.strength, field.flow, field.damping)
        )
        for reach in _reaches(field, frame, scale, bodies, position, velocity):
            share, speed = _share(field, reach), velocity[reach.body] * rate / scale
            if field.pattern:
                push = _sample(field.pattern, frame, position[reach.body], reach.normal)
                push *= (strength * share)[:, None]
            else:
                push = _law(
                    field, (strength * share)[:, None], reach, _at(frame, field.axis), speed
                )
            slowing: Floats = share * flow
            if field.kind == "texture":  # which alone is not divided by the frame rate
                push, slowing = push * rate, 0 * share
            elif field.kind == "drag":
                linear = min(float(damping), _MOST_DRAG)
                slowing = share * (min(float(strength), _MOST_DRAG) * length(speed) + linear)
            elif field.kind == "harmonic":
                slowing = np.where(share > 0, 2 * damping * np.sqrt(abs(strength)), 0.0)
            elif field.kind == "vortex" and field.shape != "point":
                slowing = slowing + (share > 0)
            for axis in range(3):
                force[:, axis] += np.bincount(reach.body, push[:, axis], len(force)) * scale / rate
            drag += np.bincount(reach.body, slowing, len(drag))
    return force, drag


def _at(frame: int, path: Floats) -> Floats:
    row: Floats = path[min(frame, len(path) - 1)]
    return row


def _reaches(
    field: Field, frame: int, scale: float, bodies: Ints, position: Floats, velocity: Floats
) -> Iterator[_Reach]:
    offset, axis = (position - _at(frame, field.position)) / scale, _at(frame, field.axis)
    if (source := field.source) is None:
        away = _from_shape(field, offset[bodies], axis)
        yield _Reach(bodies, offset[bodies], away, np.broadcast_to(axis, away.shape))
        return
    motion = _at(frame, source.motion)
    turn, shift, back = motion[:3, :3], motion[:3, 3], np.linalg.pinv(motion[:3, :3])
    if field.shape == "surface":
        ahead = (position + _AHEAD * velocity)[bodies]
        points, normals = _surface_of(source).nearest((ahead - shift) @ back.T)
        away = (position[bodies] - points @ turn.T - shift) / scale
        yield _Reach(bodies, offset[bodies], away, unit(normals @ back))
        return
    # Each vertex is a field of its own. But Blender ties every body to just the first by a spring.
    vertices = np.arange(1 if field.kind == "harmonic" else len(source.vertices))
    points, normals = source.vertices @ turn.T + shift, unit(source.normals @ turn.T)
    for some in np.array_split(vertices, 1 + len(vertices) * len(bodies) // _PAIRS):
        body, vertex = np.repeat(bodies, len(some)), np.tile(some, len(bodies))
        yield _Reach(body, offset[body], (position[body] - points[vertex]) / scale, normals[vertex])


@lru_cache(16)
def _surface_of(source: Source) -> Surface:
    return Surface(source.vertices[source.triangles])


def _from_shape(field: Field, offset: Floats, axis: Floats) -> Floats:
    """To each body from the nearest point of the field's point, line or plane."""
    if field.shape not in ("line", "plane"):
        return offset
    along = (offset @ axis)[:, None] * axis
    return offset - along if field.shape == "line" or field.kind == "vortex" else along


def _share(field: Field, reach: _Reach) -> Floats:
    along = dot(reach.offset, reach.normal)
    share = field.weight * (field.side * along >= 0)
    if field.spread == "sphere":
        return share * _falloff(field.along, length(reach.away))
    across = length(reach.offset - along[:, None] * reach.normal)
    if field.spread == "cone":
        across = np.degrees(np.arctan2(across, along))
    return share * _falloff(field.along, np.abs(along)) * _falloff(field.across, across)


def _falloff(falloff: Falloff, distance: Floats) -> Floats:
    beyond = np.maximum(distance - falloff.near, 0)
    return (distance <= falloff.far) * (1 + beyond) ** -falloff.power


def _sample(pattern: Pattern, frame: int, position: Floats, normal: Floats) -> Floats:
    to_grid = _at(frame, pattern.to_grid)
    nodes = to_grid[:, :3] @ position.T + to_grid[:, 3:]
    push = np.column_stack(
        [map_coordinates(pattern.pushes[..., k], nodes, float, 1, "mirror") for k in range(3)]
    )
    return push - pattern.is_flat * dot(push, normal)[:, None] * normal


def _law(field: Field, size: Floats, reach: _Reach, axis: Floats, velocity: Floats) -> Floats:
    """The push in Blender's units."""
    away, normal = reach.away, reach.normal
    match field.kind:
        case "wind":
            return size * normal
        case "force":
            weakening = np.maximum(dot(away, away), 1e-12)[:, None] if field.inverse_square else 1
            return size * unit(away) / weakening
        case "vortex" if field.shape == "point":
            return size * unit(np.cross(normal, away)) * length(away)[:, None]
        case "vortex":
            around = size * np.cross(axis, reach.offset)
            return around + size * np.cross(axis, around)
        case "magnet":
            lines = unit(np.cross(normal, away)) if field.shape in ("point", "line") else normal
            return np.cross(velocity, size * lines)
        case "harmonic":
            return -size * (away - field.rest_length * unit(away))
        case _:  # a drag does not push
            return np.zeros_like(away)
