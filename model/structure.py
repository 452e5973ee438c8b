"""A model's elements: triangle meshes in metres, with what their source says about them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from .arrays import Bools, Floats, Ints, Texts, items_of, owners, starts, texts
from .errors import InputError
from .limits import LARGEST_MODEL, MOST_ELEMENTS

# What a selector can ask about. Several values of one label are joined by line breaks.
LABELS = (
    "name",
    "id",
    "class",
    "type",
    "storey",
    "material",
    "collection",
    "tag",
    "parent",
    "grade",
    "whole",  # the class of what an IFC element is a part of, and the names of all such wholes
    "layers",  # JSON: each material's name, its thickness in metres, and what else is said of it
    "role",  # any of bearing, external, cladding and paving
    "ground",  # why an element is taken to rest on the ground, or OFF_GROUND
)
OFF_GROUND = "no"
_PIECE_NUMBERS = re.compile(r"( #\d+)+$")
# The reasons for leaving out a product by which the model loses no material.
BY_PARTS, BY_WHOLE = "its parts stand for it", "its whole stands for it"
NOT_PHYSICAL, VOID = "it is not physical", "it is a void"
NOTHING_MISSING = (BY_PARTS, BY_WHOLE, NOT_PHYSICAL, VOID)


class Mesh(NamedTuple):
    vertices: Floats  # (V, 3)
    triangles: Ints  # (T, 3), counter-clockwise seen from outside
    source_triangle: Ints | None = None  # (T,) see `Structure`; None when they are the source's


@dataclass(frozen=True)
class Structure:
    vertices: Floats  # (V, 3) measured from `origin`
    vertex_start: Ints
    triangles: Ints  # (T, 3) rows of `vertices`
    triangle_start: Ints
    labels: dict[str, Texts]  # for each of LABELS, a text for each element
    origin: Floats  # (3,) in the source's coordinates; it keeps 32-bit floats exact enough
    source: Ints  # for each element, the mesh of the source that it is, or is a piece of
    source_triangle: Ints  # (T,) the triangle of that mesh that each lies on; -1 on a new face
    unread: list[str] = field(default_factory=list)  # "name: cause" for each element left out
    dropped: list[int] = field(default_factory=list)  # source meshes that others overlap entirely
    warnings: list[str] = field(default_factory=list)
    # IFC products that are no part of a structure: a row for each class and reason.
    left_out: list[dict[str, Any]] = field(default_factory=list)
    zero_level: float = 0.0  # m: the height of the IFC file's zero, in the source's coordinates
    to_map: list[list[float]] = field(default_factory=list)  # 4 x 4, if the file is georeferenced
    terrain: Floats = field(default_factory=lambda: np.empty((0, 3, 3)))  # the ground's triangles
    # By the tag that they give, convex regions: rows of a region's number and one of its corners.
    regions: dict[str, Floats] = field(default_factory=dict)
    # By the number of a source mesh with several materials: which of them each triangle has.
    slots: dict[str, Ints] = field(default_factory=dict)
    # (N, 5) where a scene asks for finer pieces: a point, a radius, and how many times finer.
    spots: Floats = field(default_factory=lambda: np.empty((0, 5)))
    # By the number of a source mesh with a Brick Texture, (T, 10) for each of its triangles: the
    # affine maps to the count of bricks and of courses, the offset, and its frequency. Else zeros.
    mortar: dict[str, Floats] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for key in LABELS:  # a stored structure may lack some
            if key not in self.labels:
                self.labels[key] = texts([""] * len(self))

    def __len__(self) -> int:
        return len(self.vertex_start) - 1

    @property
    def names(self) -> Texts:
        return self.labels["name"]

    def mesh(self, element: int) -> Mesh:
        first, last = self.vertex_start[element : element + 2]
        rows = slice(*self.triangle_start[element : element + 2])
        return Mesh(
            self.vertices[first:last], self.triangles[rows] - first, self.source_triangle[rows]
        )

    def bounds(self) -> tuple[Floats, Floats]:
        """Each element's lowest and highest coordinates."""
        first = self.vertex_start[:-1]
        return np.minimum.reduceat(self.vertices, first), np.maximum.reduceat(self.vertices, first)

    def take(self, elements: Ints) -> "Structure":
        vertices, _ = items_of(self.vertex_start, elements)
        triangles, which = items_of(self.triangle_start, elements)
        vertex_start = starts(np.diff(self.vertex_start)[elements])
        shift = vertex_start[:-1] - self.vertex_start[elements]
        return replace(
            self,
            vertices=self.vertices[vertices],
            vertex_start=vertex_start,
            triangles=self.triangles[triangles] + shift[which, None],
            triangle_start=starts(np.diff(self.triangle_start)[elements]),
            labels={key: values[elements] for key, values in self.labels.items()},
            source=self.source[elements],
            source_triangle=self.source_triangle[triangles],
        )

    def substitute(self, pieces: dict[int, list[Mesh]]) -> "Structure":
        """Put any number of pieces in the place of some elements. Several get numbered names."""
        if not pieces:
            return self
        meshes = [mesh for group in pieces.values() for mesh in group]
        parents = np.repeat(list(pieces), [len(group) for group in pieces.values()])
        parent = np.concatenate([np.arange(len(self)), parents]).astype(np.int64)
        labels = {key: values[parent] for key, values in self.labels.items()}
        labels["name"][len(self) :] = [
            f"{self.names[element]} #{k + 1}" if len(group) > 1 else self.names[element]
            for element, group in pieces.items()
            for k in range(len(group))
        ]
        vertices, vertex_start, triangles, triangle_start, source_triangle = _concatenate(meshes)
        both = replace(
            self,
            vertices=np.concatenate([self.vertices, vertices]),
            vertex_start=np.r_[self.vertex_start, vertex_start[1:] + len(self.vertices)],
            triangles=np.concatenate([self.triangles, triangles + len(self.vertices)]),
            triangle_start=np.r_[self.triangle_start, triangle_start[1:] + len(self.triangles)],
            labels=labels,
            source=self.source[parent],
            source_triangle=np.concatenate([self.source_triangle, source_triangle]),
        )
        kept = np.setdiff1d(np.arange(len(both)), list(pieces))
        return both.take(kept[np.argsort(parent[kept], kind="stable")])

    def listing_as_left_out(self, chosen: Bools, reason: str) -> "Structure":
        """With rows in `left_out` for these elements, which the caller then takes out."""
        rows = [
            {
                "class": kind,
                "reason": reason,
                "elements": int((alike := chosen & (self.labels["class"] == kind)).sum()),
                "names": list(dict.fromkeys(self.names[alike])),
                "ids": self.labels["id"][alike].tolist(),
            }
            for kind in dict.fromkeys(self.labels["class"][chosen])
        ]
        return replace(self, left_out=[*self.left_out, *rows])

    def noting(self, *warnings: str, unread: Sequence[str] = ()) -> "Structure":
        if not warnings and not unread:
            return self
        return replace(self, warnings=[*self.warnings, *warnings], unread=[*self.unread, *unread])


def classes_of(labels: dict[str, Texts]) -> Texts:
    """Each element's IFC class. A layer of a wall, which is a mere part, has that of the wall."""
    classes = labels["class"].copy()
    for part in np.flatnonzero(classes == "IfcBuildingElementPart"):
        classes[part] = labels["whole"][part].partition("\n")[0] or classes[part]
    return classes


def no_elements() -> Structure:
    rows = np.empty(0, np.int64)
    return Structure(*_concatenate([])[:4], {}, np.zeros(3), rows, rows)


def assemble(meshes: Sequence[Mesh], labels: Sequence[dict[str, str]]) -> Structure:
    """Meshes in metres, none of them empty, as one structure that is centred over its base."""
    if not meshes:
        raise InputError("There is no mesh with faces. Give at least one solid.")
    if len(meshes) > MOST_ELEMENTS:
        raise InputError(
            f"{len(meshes):,} elements are past the limit of {MOST_ELEMENTS:,}. Use a part of them."
        )
    vertices, vertex_start, triangles, triangle_start, source_triangle = _concatenate(meshes)
    if len(bad := np.flatnonzero(~np.isfinite(vertices).all(axis=1))):
        raise InputError(
            f"'{labels[owners(vertex_start)[bad[0]]]['name']}' has a vertex that is not a finite "
            "number. Repair or delete that element."
        )
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    if (size := (high - low).max()) > LARGEST_MODEL:
        raise InputError(
            f"The model is {size:.4g} m across, past the limit of {LARGEST_MODEL:,.0f} m. "
            "Give its scale, or delete stray elements."
        )
    origin = np.r_[(low + high)[:2] / 2, low[2]]
    return Structure(
        vertices - origin,
        vertex_start,
        triangles,
        triangle_start,
        {key: texts([label.get(key, "") for label in labels]) for key in LABELS},
        origin,
        np.arange(len(meshes)),
        source_triangle,
    )


def _concatenate(meshes: Sequence[Mesh]) -> tuple[Floats, Ints, Ints, Ints, Ints]:
    vertex_start = starts([len(mesh.vertices) for mesh in meshes])
    triangle_start = starts([len(mesh.triangles) for mesh in meshes])
    owner = owners(triangle_start)
    source_triangle = np.arange(len(owner)) - triangle_start[owner]
    for mesh, first in zip(meshes, triangle_start, strict=False):
        if mesh.source_triangle is not None:
            source_triangle[first : first + len(mesh.triangles)] = mesh.source_triangle
    vertices = np.concatenate([np.empty((0, 3)), *(mesh.vertices for mesh in meshes)])
    triangles = np.concatenate([np.empty((0, 3), np.int64), *(mesh.triangles for mesh in meshes)])
    return (
        vertices,
        vertex_start,
        triangles + vertex_start[owner, None],
        triangle_start,
        source_triangle,
    )


def uncut_name(name: str) -> str:
    """The name of the element that a piece was cut from, however often."""
    return _PIECE_NUMBERS.sub("", name)
