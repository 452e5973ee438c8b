"""What acts on a structure without being part of it: the ground, colliders and force fields.

None of it has joints, and none of it counts in a verdict. Paths have a row for each frame from the
start of the run, or just one row if nothing changes.
"""

import math
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from .arrays import Floats, Ints

FieldKind: TypeAlias = Literal[
    "force", "wind", "vortex", "magnet", "harmonic", "drag", "turbulence", "texture"
]


@dataclass(frozen=True, eq=False)
class Obstacle:
    """A rigid body of convex parts. On its path, nothing can slow it."""

    name: str
    parts: list[Floats]  # the corners of each, in m from its first position
    position: Floats = field(default_factory=lambda: np.zeros((1, 3)))  # (F, 3) m
    rotation: Floats = field(default_factory=lambda: np.eye(4)[:1])  # (F, 4) w x y z from the first
    free_from: float = math.inf  # s, at which it leaves its path, and falls and can be pushed
    mass: float = 0.0  # kg, once it is free. Its position is then its centre of mass

    @property
    def is_loose(self) -> bool:
        return math.isfinite(self.free_from)

    @property
    def is_still(self) -> bool:
        return len(self.position) == 1 and not self.is_loose


@dataclass(frozen=True)
class Falloff:
    """1 up to `near`, then (1 + distance - near) ** -power, and 0 beyond `far`."""

    power: float = 0.0
    near: float = 0.0
    far: float = math.inf


@dataclass(frozen=True, eq=False)
class Pattern:
    """The push of a turbulence or a texture, on a grid. Beyond it, it goes on mirrored."""

    to_grid: Floats  # (F, 3, 4) affine, from m to the numbers of the nodes
    pushes: Floats  # (X, Y, Z, 3) at a strength of 1
    is_flat: bool = False  # whether it pushes only across the field's axis


@dataclass(frozen=True, eq=False)
class Source:
    """The mesh that a field comes from, if its shape is its surface or its points."""

    vertices: Floats  # (V, 3) m in the first frame
    normals: Floats  # (V, 3) unit vectors
    triangles: Ints  # (T, 3)
    motion: Floats  # (F, 4, 4) affine, from the first frame


@dataclass(frozen=True, eq=False)
class Field:
    """One of Blender's force fields. Its settings count lengths in `Surroundings.unit`."""

    name: str
    kind: FieldKind
    position: Floats  # (F, 3) m
    axis: Floats  # (F, 3) unit vectors
    strength: Floats  # (F,)
    flow: Floats  # (F,) the drag on a body's speed
    damping: Floats  # (F,) of a spring, or the linear factor of a drag
    weight: float = 1.0
    shape: str = "point"  # or plane, line, surface or points: what distances are measured from
    spread: str = "sphere"  # or tube or cone, which also fall off `across` the axis
    along: Falloff = Falloff()
    across: Falloff = Falloff()
    side: int = 0  # 1 or -1 if it acts on just one side of its plane
    rest_length: float = 0.0  # of a spring
    inverse_square: bool = False
    pattern: Pattern | None = None
    source: Source | None = None


@dataclass(frozen=True, eq=False)
class Surroundings:
    obstacles: list[Obstacle] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    frame_seconds: float = 1.0  # between two rows of a path
    unit: float = 1.0  # m in the scene's unit of length
    frame_rate: float = 24.0  # Blender divides a field's strength by it
    acts_in_world: bool = False  # whether colliders or fields act that Bullet takes from the scene

    @property
    def moving(self) -> list[Obstacle]:
        return [obstacle for obstacle in self.obstacles if not obstacle.is_still]

    @property
    def loose(self) -> list[Obstacle]:
        return [obstacle for obstacle in self.obstacles if obstacle.is_loose]

    @property
    def acts(self) -> bool:
        """Whether a moving collider or a force field may hit or push the structure."""
        return bool(self.moving or self.fields or self.acts_in_world)

    @property
    def end(self) -> float:
        """The time in s after which no collider follows a path, and no field changes."""
        paths = [path for one in self.obstacles for path in (one.position, one.rotation)]
        paths += [path for f in self.fields for path in (f.position, f.axis, f.strength, f.flow)]
        changes = [
            np.flatnonzero((path != path[-1]).reshape(len(path), -1).any(1)) for path in paths
        ]
        rows = max((changed[-1] + 1 for changed in changes if len(changed)), default=0)
        return float(max([rows * self.frame_seconds, *(one.free_from for one in self.loose)]))
