"""The narrow phase: where two convex parts touch, by the separating axis test and clipping.

Two convex polyhedra are apart exactly if they have a gap along the normal of a face, or along the
cross product of an edge of each. The axis with the widest gap is the contact's normal; a negative
gap is an overlap. For a face, the reference face, the other part's incident face is clipped to its
outline, and up to four of the resulting points are kept. Two edges give one point.

All of this happens in the frame of the first body at rest, into which `pose` puts the second. Pairs
of boxes take the faster way of `boxes.py`.
"""

import math
from typing import Any, TypeAlias

from ....model.arrays import Floats, Ints
from ....model.limits import EDGE_WIDTH
from .. import tuning
from ..constraints.batch import At, get3, row_offsets
from ..runtime.jit import called, inlined
from ..runtime.simd import WIDTH, all_lanes, trailing_zeros
from ..runtime.tracing import traced
from ..runtime.values import bits
from ..runtime.vectors import (
    Axes,
    Vector,
    add,
    along,
    assign_row,
    axes_of,
    compose,
    cross,
    dot,
    into,
    inverse,
    out_of,
    quaternion,
    rotate,
    row,
    scaled,
    sub,
    unit,
    vector,
)
from ..state import Record, Records

Shapes: TypeAlias = tuple[Floats, Floats, Ints, Ints, Ints]  # see `hulls.Hulls`
Pose: TypeAlias = tuple[Axes, Vector]  # the second body's axes and centroid

_INFINITY = 1e30
# The rows of a table of eight edges: their vectors, and the normals of the faces on either side.
_ALONG, _LEFT, _RIGHT, ARC_ROWS = row_offsets(0, 3, 3, 3)
_EDGES_AT_ONCE = 7 * WIDTH  # they are the bits of a signed 64-bit integer


@inlined
def hull_manifold(
    arrays: tuple[Records, Records, Shapes],
    slot: Record,
    distances: tuple[float, float],
    margin: float,
    scratch: Floats,
    arcs: Floats,
) -> tuple[float, ...]:
    """The numbers of a `boxes.Manifold`, in a row. Without points, it lies at the smaller part.

    The `distances` are the gap at which the two touch, and by how much they may soon approach. The
    axes are tried in turn, the faces of each part and then the edges, until one shows them apart.
    """
    (bodies, parts, shapes), (touching_gap, closing) = arrays, distances
    a, b, near = parts[slot.parts[0]], parts[slot.parts[1]], touching_gap + margin + closing
    pose = _pose(bodies[slot.a], bodies[slot.b])
    points, count, swapped, normal, level = scratch[0], 0, False, (0.0, 0.0, 1.0), 0.0
    gap, face = face_axis(shapes, a, b, pose, near + a.thickness)
    if gap <= near:
        other_gap, other_face = face_axis(shapes, b, a, reversed_pose(pose), near + a.thickness)
        swapped = other_gap > gap + tuning.AXIS_HYSTERESIS
        if swapped:
            a, b, pose, gap, face = b, a, reversed_pose(pose), other_gap, other_face
    if gap <= near:
        normal, level = row(shapes[1], face), -shapes[1][face, 3]
        gap, axis, i, j = edge_axis(shapes, a, b, pose, gap, arcs)
        if gap <= near and i >= 0 and dot(axis, normal) <= tuning.FACE_CONTACT_COSINE:
            crosses, point = crossing(shapes, a, b, pose, i, j)
            if crosses:
                assign_row(points, 0, point)
                count, normal, level = 1, axis, dot(axis, point) - gap
        if gap <= near and not count:
            count = clip(shapes, a, b, pose, face, scratch)
            count = reduce_manifold(points, count, normal, level + touching_gap, margin)
    if count:
        origin = along(row(points, 0), normal, level - dot(normal, row(points, 0)))
    else:
        origin = vector(a.centre) if a.radius <= b.radius else placed(pose, vector(b.centre))
    for k in range(count, 4):
        assign_row(points, k, origin)
    axes = axes_of(quaternion(bodies[a.body].rotation))
    return (
        (gap, float(count), 1.0 * swapped)  # noqa: RUF005
        + out_of(axes, normal)
        + out_of(axes, sub(origin, vector(a.centre)))
        + out_of(axes, sub(row(points, 0), origin))
        + out_of(axes, sub(row(points, 1), origin))
        + out_of(axes, sub(row(points, 2), origin))
        + out_of(axes, sub(row(points, 3), origin))
    )


@inlined
def _pose(a: Record, b: Record) -> Pose:
    """Of b, in a's frame."""
    back = inverse(quaternion(a.rotation))
    return (
        axes_of(compose(back, quaternion(b.rotation))),
        rotate(back, sub(vector(b.position), vector(a.position))),
    )


@inlined
def placed(pose: Pose, point: Vector) -> Vector:
    return add(pose[1], out_of(pose[0], point))


@inlined
def reversed_pose(pose: Pose) -> Pose:
    (x, y, z), shift = pose
    axes = (x[0], y[0], z[0]), (x[1], y[1], z[1]), (x[2], y[2], z[2])
    return axes, scaled(into(pose[0], shift), -1.0)


@inlined
def _support(shapes: Shapes, part: Record, direction: Vector) -> float:
    """The support function: the least of direction . x over the part."""
    if part.is_box:
        level = dot(direction, vector(part.centre))
        for k in range(3):
            level -= abs(dot(direction, row(part.axes, k))) * part.half[k]
        return level
    level = _INFINITY
    for k in range(part.vertices[0], part.vertices[1]):
        level = min(level, dot(direction, row(shapes[0], k)))
    return level


@called
def face_axis(shapes: Shapes, a: Record, b: Record, pose: Pose, enough: float) -> tuple[float, int]:
    """The widest gap along the normal of a face of `a`, and that face. It stops above `enough`."""
    planes, widest, best = shapes[1], -_INFINITY, 0
    for face in range(a.planes[0], a.planes[1]):
        normal = row(planes, face)
        gap = planes[face, 3] + dot(normal, pose[1]) + _support(shapes, b, into(pose[0], normal))
        if gap > widest:
            widest, best = gap, face
            if gap > enough:
                break
    return widest, best


@called
def edge_axis(
    shapes: Shapes, a: Record, b: Record, pose: Pose, least: float, arcs: Floats
) -> tuple[float, Vector, int, int]:
    """The widest gap above `least` between an edge of each part, its axis, and the two edges.

    Two edges can touch only if they make a face of the Minkowski difference. That is so if their
    arcs cross on the Gauss map: each edge's two face normals lie on either side of the plane across
    the other edge. Few pairs pass that test, so it takes eight of a's edges at once, from the
    scratch table `arcs`. The edges are -1 if no pair beats `least`.
    """
    count = a.edges[1] - a.edges[0]
    for i in range(count):
        _, edge_a, left_a, right_a = _edge(shapes, a, a.edges[0] + i)
        pack, lane = i // WIDTH, i % WIDTH
        for k in range(3):
            arcs[pack, _ALONG + k, lane] = edge_a[k]
            arcs[pack, _LEFT + k, lane], arcs[pack, _RIGHT + k, lane] = left_a[k], right_a[k]
    widest, best, first, second = least, (0.0, 0.0, 0.0), -1, -1
    for j in range(b.edges[0], b.edges[1]):
        start_b, edge_b, left_b, right_b = _edge(shapes, b, j)
        start_b, edge_b = placed(pose, start_b), out_of(pose[0], edge_b)
        left_b, right_b = out_of(pose[0], left_b), out_of(pose[0], right_b)
        for low in range(0, count, _EDGES_AT_ONCE):
            crossed, here = 0, min(count - low, _EDGES_AT_ONCE)
            for k in range(0, here, WIDTH):
                at = all_lanes(arcs, (low + k) // WIDTH, 0)
                crossed |= _crossed_arcs(at, edge_b, left_b, right_b) << k
            crossed &= (1 << here) - 1
            while crossed:
                i, crossed = a.edges[0] + low + trailing_zeros(crossed), crossed & crossed - 1
                start_a, edge_a, left_a, right_a = _edge(shapes, a, i)
                across = cross(edge_a, edge_b)
                outward = math.copysign(1.0, dot(across, add(left_a, right_a)))
                axis = scaled(unit(across), outward)
                gap = dot(axis, sub(start_b, start_a))
                if gap > max(widest, least + tuning.AXIS_HYSTERESIS):
                    parallel = dot(edge_a, edge_a) * dot(edge_b, edge_b)
                    is_skew = dot(across, across) > tuning.PARALLEL_EDGE_SINE**2 * parallel
                    if is_skew and dot(axis, add(left_b, right_b)) < 0:
                        widest, best, first, second = gap, axis, i, j
    return widest, best, first, second


@traced
def _crossed_arcs(at: At, edge: Vector, left: Vector, right: Vector) -> Any:
    """Of eight edges, those whose arcs cross that of one more, as bits."""
    edges, lefts, rights = (get3(at, first) for first in (_ALONG, _LEFT, _RIGHT))
    straddle = dot(lefts, edge) * dot(rights, edge) < 0
    return bits(straddle & (dot(edges, left) * dot(edges, right) < 0))


@inlined
def _edge(shapes: Shapes, part: Record, k: int) -> tuple[Vector, Vector, Vector, Vector]:
    """An edge's start, the vector to its end, and the normals of its two faces."""
    vertices, planes, edges = shapes[0], shapes[1], shapes[4]
    start = row(vertices, part.vertices[0] + edges[k, 0])
    return (
        start,
        sub(row(vertices, part.vertices[0] + edges[k, 1]), start),
        row(planes, part.planes[0] + edges[k, 2]),
        row(planes, part.planes[0] + edges[k, 3]),
    )


@called
def crossing(
    shapes: Shapes, a: Record, b: Record, pose: Pose, i: int, j: int
) -> tuple[bool, Vector]:
    """Whether the closest points of two edges lie between their ends, and that on the second."""
    start_a, edge_a, _, _ = _edge(shapes, a, i)
    start_b, edge_b, _, _ = _edge(shapes, b, j)
    start_b, edge_b = placed(pose, start_b), out_of(pose[0], edge_b)
    axis, between = cross(edge_a, edge_b), sub(start_b, start_a)
    s = dot(cross(between, edge_b), axis) / dot(axis, axis)
    t = dot(cross(between, edge_a), axis) / dot(axis, axis)
    return 0 <= s <= 1 and 0 <= t <= 1, along(start_b, edge_b, t)


@inlined
def _incident_face(shapes: Shapes, b: Record, direction: Vector) -> int:
    """Of the faces around b's deepest vertex, the one whose normal most opposes the direction.

    A low peak within a merged face is on no outline. Then it is that of all faces.
    """
    vertices, planes, loops, loop_start, _ = shapes
    level, corner = _INFINITY, 0
    for k in range(b.vertices[0], b.vertices[1]):
        height = dot(direction, row(vertices, k))
        if height < level:
            level, corner = height, k - b.vertices[0]
    level, best, least, of_all = _INFINITY, -1, _INFINITY, 0
    for face in range(b.planes[1] - b.planes[0]):
        facing = dot(direction, row(planes, b.planes[0] + face))
        if facing < least:
            least, of_all = facing, face
        if facing < level:
            for k in range(loop_start[b.loops + face], loop_start[b.loops + face + 1]):
                if loops[k] == corner or b.is_box:
                    level, best = facing, face
    return best if best >= 0 else of_all


@called
def clip(shapes: Shapes, a: Record, b: Record, pose: Pose, face: int, scratch: Floats) -> int:
    """Clip b's incident face to a's reference face, by Sutherland and Hodgman's method.

    The polygon is left in `scratch[0]`, and its count of points is returned. A thin strip along
    one edge gives no points: otherwise a sliding block would catch on the flush edge of the next.
    """
    vertices, planes, loops, loop_start, _ = shapes
    normal, polygon, clipped = row(planes, face), scratch[0], scratch[1]
    incident, count = b.loops + _incident_face(shapes, b, into(pose[0], normal)), 0
    for k in range(loop_start[incident], loop_start[incident + 1]):
        assign_row(polygon, count, placed(pose, row(vertices, b.vertices[0] + loops[k])))
        count += 1
    reference = a.loops + face - a.planes[0]
    tail = row(vertices, a.vertices[0] + loops[loop_start[reference + 1] - 1])
    for k in range(loop_start[reference], loop_start[reference + 1]):
        head = row(vertices, a.vertices[0] + loops[k])
        inward = unit(cross(normal, sub(head, tail)))
        kept, deepest, last = 0, -_INFINITY, row(polygon, count - 1)
        last_depth = dot(inward, sub(last, head))
        for n in range(count):
            point = row(polygon, n)
            depth = dot(inward, sub(point, head))
            if (depth < 0) != (last_depth < 0):
                assign_row(
                    clipped, kept, along(last, sub(point, last), last_depth / (last_depth - depth))
                )
                kept += 1
            if depth >= 0:
                assign_row(clipped, kept, point)
                kept += 1
            last, last_depth, deepest = point, depth, max(deepest, depth)
        if deepest < min(EDGE_WIDTH, b.thickness / 4, a.thickness / 4):
            return 0
        for n in range(kept):
            assign_row(polygon, n, row(clipped, n))
        count, tail = kept, head
    return count


@called
def reduce_manifold(points: Floats, count: int, normal: Vector, level: float, near: float) -> int:
    """Reduce a polygon to at most four points, which move to its front. Returns how many.

    The first is the deepest, the second the farthest from it, and the others add the most area.
    A point counts for less the farther it lies above `level`, on the scale of `near`.
    """
    for chosen in range(min(count, 4)):
        best, most = -1, -_INFINITY if chosen == 0 else 1e-9
        for k in range(chosen, count):
            height = dot(normal, row(points, k)) - level
            score = _span(points, chosen, row(points, k), normal) / (1 + max(height, 0.0) / near)
            score = -height if chosen == 0 else score
            if score > most:
                best, most = k, score
        if best < 0:
            return chosen
        point = row(points, best)
        assign_row(points, best, row(points, chosen))
        assign_row(points, chosen, point)
    return min(count, 4)


@inlined
def _span(points: Floats, chosen: int, point: Vector, normal: Vector) -> Any:
    """How much a point adds to those chosen: a squared distance, or an area."""
    p, q, r = sub(row(points, 0), point), sub(row(points, 1), point), sub(row(points, 2), point)
    if chosen < 2:
        return dot(p, p)
    pq = dot(normal, cross(p, q))
    if chosen == 2:
        return abs(pq)
    qr, rp = dot(normal, cross(q, r)), dot(normal, cross(r, p))
    return abs(pq) + abs(qr) + abs(rp) - abs(pq + qr + rp)
