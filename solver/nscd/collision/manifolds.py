"""Persistent contact manifolds: each near pair's normal and points, renewed only when stale.

A manifold stays valid until its two parts have moved against each other by the constraint's slack.
That cannot happen before the two bodies' paths have together grown by as much, so until then the
pair costs one comparison in each step. A pair that is apart has about its gap as its slack.

The pairs that are due pass through queues, from which they are taken eight at a time:

    apart      their bounding boxes may soon touch:   two boxes go to `boxes`, others to `kept`
    kept       what was found last time is stale:     two boxes go to `boxes`, others to `hulls`
    boxes      `boxes.py` makes the manifold
    hulls      `narrow_phase.py` makes it, for one pair after another

No lane's result depends on the other lanes, so it does not matter how threads share the pairs.
"""

from typing import Any, TypeAlias

from ....model.arrays import Bools, Floats, Ints
from .. import tuning
from ..constraints.batch import At, get3, row_offsets
from ..constraints.frames import world_frame
from ..runtime.jit import inlined, kernel
from ..runtime.simd import WIDTH, all_lanes, get, higher, lower, prefetch, put, trailing_zeros
from ..runtime.threads import fetch_add
from ..runtime.tracing import traced
from ..runtime.values import bits, double, single, where
from ..runtime.vectors import (
    Quaternion,
    Vector,
    add,
    axes_of,
    compose,
    dot,
    into,
    inverse,
    norm,
    normalised,
    out_of,
    rotate,
    scaled,
    sub,
)
from ..state import ABSENT, APART, FREE, NEW, TOUCHING, Record, Records
from .boxes import BoxPair, SeparatingAxes, box_manifold
from .broad_phase import overlap
from .narrow_phase import Shapes, hull_manifold
from .roster import WORD

_NEVER = 1e30  # as `due`
_WORDS_PER_CHUNK = tuning.PAIRS_PER_CHUNK // WORD
QUEUE_COUNT = 4
_APART, _KEPT, _BOXES, _HULLS = range(QUEUE_COUNT)
# The rows of a table of eight manifolds, which are those of `boxes.Manifold` after the first two.
_TOUCHING_GAP, _CLOSING, _GAP, _COUNT, _SWAPPED, _NORMAL, _ORIGIN, _POINTS, MANIFOLD_ROWS = (
    row_offsets(0, 1, 1, 1, 1, 1, 3, 3, 12)
)

# The slots, the constraints, the ties, the bodies, and the parts' boxes.
PairArrays: TypeAlias = tuple[Records, Records, Records, Records, Records]
# The lengths that the bodies' paths will soon have, the parts' fat boxes, which of those are new,
# and which parts have changed their shape.
Moving: TypeAlias = tuple[Floats, Records, Ints, Bools]


@kernel
def update_manifolds(
    counters: Ints,
    worker: int,
    _workers: int,
    contexts: Records,
    listed: tuple[int, Ints],
    arrays: PairArrays,
    moving: Moving,
    hulls: tuple[Records, Shapes],
    scratch: tuple[Ints, Floats, Floats, Floats],
) -> None:
    """Run the narrow phase on the pairs that are due.

    `listed` is the first slot of a pair, and the roster's words. `scratch` has each worker's
    queues, table of manifolds, polygons, and table of edges.
    """
    context, slots, bodies = contexts[0], arrays[0], arrays[3]
    queues, table, at = scratch[0][worker], scratch[1][worker], all_lanes(scratch[1], worker, 0)
    while True:
        first = listed[0] // WORD + fetch_add(counters, 0, _WORDS_PER_CHUNK)
        if first >= len(listed[1]):
            return
        apart, kept = _queue_due(context, arrays, moving, listed, first, queues)
        boxes = others = 0
        for k in range(0, _padded(queues[_APART], apart), WIDTH):
            group = queues[_APART, k : k + WIDTH]
            to_boxes, to_kept = _screen(context, arrays, group)
            boxes = _pass_on(group, apart - k, to_boxes, queues[_BOXES], boxes)
            kept = _pass_on(group, apart - k, to_kept, queues[_KEPT], kept)
        for k in range(0, _padded(queues[_KEPT], kept), WIDTH):
            group = queues[_KEPT, k : k + WIDTH]
            to_boxes, to_hulls = _find_stale(context, arrays, group)
            boxes = _pass_on(group, kept - k, to_boxes, queues[_BOXES], boxes)
            others = _pass_on(group, kept - k, to_hulls, queues[_HULLS], others)
        for queue, count in ((_BOXES, boxes), (_HULLS, others)):
            for k in range(0, _padded(queues[queue], count), WIDTH):
                group = queues[queue, k : k + WIDTH]
                if queue == _BOXES:
                    _collide_boxes(context, arrays, group, at)
                else:
                    _put_distances(context, arrays, group, at)
                    for lane in range(min(count - k, WIDTH)):
                        manifold = hull_manifold(
                            (bodies, hulls[0], hulls[1]),
                            slots[group[lane]],
                            (1.0 * table[_TOUCHING_GAP, lane], 1.0 * table[_CLOSING, lane]),
                            context.speculative_distance,
                            scratch[2][worker],
                            scratch[3][worker],
                        )
                        # The lanes that pad the group repeat its last pair.
                        for same in range(lane, lane + 1 if k + lane + 1 < count else WIDTH):
                            for row in range(MANIFOLD_ROWS - _GAP):
                                table[_GAP + row, same] = manifold[row]
                if _adopt(context, arrays, group, at):
                    context.changed = True


@inlined
def _queue_due(
    context: Record,
    arrays: PairArrays,
    moving: Moving,
    listed: tuple[int, Ints],
    first: int,
    queues: Ints,
) -> tuple[int, int]:
    """End the pairs whose fat boxes have parted, and count those that are due, by their queue.

    The chunk begins with the roster's word `first`. Bodies that a joint still ties are skipped.
    """
    slots, constraints, ties, bodies, _ = arrays
    path_ahead, fat_boxes, renewed, reshaped = moving
    (joints, roster), word, waiting, apart, kept = listed, first - 1, 0, 0, 0
    while waiting or word + 1 < min(first + _WORDS_PER_CHUNK, len(roster)):
        if not waiting:
            word, waiting = word + 1, roster[word + 1]
            continue
        k, waiting = WORD * word + trailing_zeros(waiting), waiting & waiting - 1
        slot = slots[k]
        state, i, j = slot.state, slot.parts[0], slot.parts[1]
        if state == FREE or k < joints:
            continue
        if renewed[i] | renewed[j] and not overlap(fat_boxes[i], 0, fat_boxes[j], 0):
            slot.state = FREE
        elif slot.due < 0 and ties[slot.tie].live:
            continue
        elif slot.due < 0 and min(bodies[slot.a].presence, bodies[slot.b].presence) == ABSENT:
            slot.state, slot.due = NEW, _NEVER
        else:
            # A new pair has no manifold, and may be kept apart, as in a punched slab's hole.
            if reshaped[i] | reshaped[j] and state != NEW:
                slot.due, constraints[k].slack = 0.0, 0.0
            # Both queues take it, and at most one counts it: a branch could not be foreseen.
            is_due = path_ahead[slot.a] + path_ahead[slot.b] >= slot.due
            queues[_APART, apart] = queues[_KEPT, kept] = k
            apart += is_due & (state != TOUCHING)
            kept += is_due & (state == TOUCHING)
            continue
        if state == TOUCHING:
            context.changed = True
    for k in range(kept):
        prefetch(constraints, queues[_KEPT, k])
    return apart, kept


@inlined
def _padded(queue: Ints, count: int) -> int:
    """Fill up the queue's last group with its last pair. Returns the count as it was."""
    for k in range(count, count + -count % WIDTH):
        queue[k] = queue[count - 1]
    return count


@inlined
def _pass_on(group: Ints, size: int, chosen: int, queue: Ints, count: int) -> int:
    """Append the lanes whose bits are `chosen` to a queue, and return its new count."""
    for lane in range(min(size, WIDTH) if chosen else 0):
        queue[count] = group[lane]
        count += chosen >> lane & 1
    return count


class _Pairs:
    """The records of eight pairs."""

    def __init__(self, context: Record, arrays: PairArrays, group: Any) -> None:
        slots, constraints, ties, _, boxes = arrays
        self.numbers = group.lanes()
        self.slot, self.constraint = slots[self.numbers], constraints[self.numbers]
        self.tie = ties[where(self.slot.tie < 0, ties.count - 1, self.slot.tie)]
        self.boxes = pair = BoxPair(context, *(boxes[part] for part in self.slot.parts))
        self.are_boxes = (pair.a.is_exact & pair.b.is_exact) != 0
        self.paths, self.is_touching = pair.a.path + pair.b.path, self.slot.state == TOUCHING

    def slack_apart(self, gap: Any) -> Any:
        """How far two parts without points may move before they are looked at again."""
        least = lower(self.boxes.thickness * tuning.MANIFOLD_SLACK, self.boxes.margin) * 0.5
        return higher(gap - self.tie.gap - self.boxes.margin * 0.5, least)


@traced
def _screen(context: Record, arrays: PairArrays, group: Ints) -> tuple[Any, Any]:
    """The pairs of boxes that may soon touch, and the other such pairs, as bits."""
    pairs = _Pairs(context, arrays, group)
    axes = SeparatingAxes(pairs.boxes)
    is_near, is_broad = axes.may_touch(pairs.tie.gap)
    pairs.slot.write(due=pairs.paths + pairs.slack_apart(axes.widest_gap()))
    return bits(is_near & is_broad & pairs.are_boxes), bits(is_near & ~pairs.are_boxes)


def _frames(bodies: Records, slot: Record, constraint: Record) -> tuple[Any, Any]:
    return (
        world_frame(bodies[slot.a], constraint.anchor_a, constraint.rotation_a),
        world_frame(bodies[slot.b], constraint.anchor_b, constraint.rotation_b),
    )


@traced
def _find_stale(context: Record, arrays: PairArrays, group: Ints) -> tuple[Any, Any]:
    """The pairs of boxes that have used up their slack, and the other such pairs, as bits.

    The constraint's two frames coincided when it was made. So their distance, plus the angle
    between them times the smaller part's reach, bounds the motion since then.
    """
    pairs = _Pairs(context, arrays, group)
    (origin_a, a), (origin_b, b) = _frames(arrays[3], pairs.slot, pairs.constraint)
    reach = pairs.boxes.radius * where(pairs.is_touching, 2.0, 1.0)
    turn = compose(inverse(single(a)), single(b))
    moved = norm(single(sub(origin_b, origin_a))) + 2.0 * norm(turn[1:]) * reach
    left = pairs.constraint.slack - moved
    is_valid = left > where(pairs.is_touching, 0.0, pairs.boxes.closing())
    is_stale = ~is_valid | (pairs.slot.state == NEW)
    pairs.slot.write(due=pairs.paths + left)
    return bits(is_stale & pairs.are_boxes), bits(is_stale & ~pairs.are_boxes)


@traced
def _collide_boxes(context: Record, arrays: PairArrays, group: Ints, at: At) -> None:
    pairs = _Pairs(context, arrays, group)
    manifold = box_manifold(pairs.boxes, pairs.tie.gap)
    rows = [manifold.gap, manifold.count, manifold.swapped, *manifold.normal, *manifold.origin]
    for row, value in enumerate(rows + [x for point in manifold.points for x in point]):
        put(at, _GAP + row, value)


@traced
def _put_distances(context: Record, arrays: PairArrays, group: Ints, at: At) -> None:
    pairs = _Pairs(context, arrays, group)
    put(at, _TOUCHING_GAP, pairs.tie.gap)
    put(at, _CLOSING, pairs.boxes.closing())


@traced
def _adopt(context: Record, arrays: PairArrays, group: Ints, at: At) -> Any:
    """Make constraints of a table of manifolds. Returns which begin or cease to touch, as bits.

    The body with the reference face becomes `a`, and both bodies get the same frame.
    """
    pairs, bodies = _Pairs(context, arrays, group), arrays[3]
    slot, count, swapped = pairs.slot, get(at, _COUNT), get(at, _SWAPPED) > 0
    a, b = where(swapped, (slot.b, slot.a), (slot.a, slot.b))
    origin = add(where(swapped, pairs.boxes.b.centre, pairs.boxes.a.centre), get3(at, _ORIGIN))
    rotation = _rotation_to(double(get3(at, _NORMAL)))
    axes = axes_of(single(rotation))
    points = [into(axes, get3(at, _POINTS + 3 * k)) for k in range(4)]
    frames: dict[str, Any] = {}
    for side, body in (("a", bodies[a]), ("b", bodies[b])):
        back = inverse(body.rotation)
        frames[f"anchor_{side}"] = rotate(back, sub(origin, body.position))
        frames[f"rotation_{side}"] = compose(back, rotation)
    impulses = _share_out(_old_impulses(pairs, arrays, b, origin, rotation), points, count)

    touches = count > 0
    slack = pairs.boxes.thickness * tuning.MANIFOLD_SLACK * where(count > 2, 1.0, 0.5)
    slack = where(touches, slack, pairs.slack_apart(get(at, _GAP)))
    pairs.constraint.write(
        **frames, offset=pairs.tie.gap, slack=slack, count=count, impulse=impulses, points=points
    )
    parts, state = where(swapped, slot.parts[::-1], slot.parts), where(touches, TOUCHING, APART)
    slot.write(due=pairs.paths + slack, a=a, b=b, parts=parts, state=state)
    return bits(touches ^ pairs.is_touching)


def _rotation_to(normal: Vector) -> Quaternion:
    """A rotation that takes Z to the normal. Near -Z, where the shortest is singular, it flips."""
    x, y, z = normal
    return normalised(where(z > -0.5, (1 + z, -y, x, 0.0), (-y, 1 - z, 0.0, x)))


def _old_impulses(
    pairs: _Pairs, arrays: PairArrays, body: Any, origin: Vector, rotation: Quaternion
) -> list[tuple[Vector, Vector]]:
    """The four points of the last step in the new frame, each with its impulse on `body`.

    They are those of the old manifold, or of a joint that has just ended.
    """
    slots, constraints, _, bodies, _ = arrays
    follows_joint = pairs.tie.just_ended & ~pairs.is_touching
    old = where(follows_joint, pairs.tie.joint, pairs.numbers)
    slot, constraint, back = slots[old], constraints[old], inverse(single(rotation))
    (_, rotation_a), (origin_b, rotation_b) = _frames(bodies, slot, constraint)
    axes_a, axes_b = (axes_of(compose(back, single(q))) for q in (rotation_a, rotation_b))
    shift, sign = rotate(back, single(sub(origin_b, origin))), where(slot.b == body, 1.0, -1.0)
    carried = []
    for k, point in enumerate(constraint.points):
        impulse = scaled(out_of(axes_a, constraint.impulse[3 * k : 3 * k + 3]), sign)
        presses = (follows_joint | pairs.is_touching) & (impulse[2] > 0)
        carried.append((add(shift, out_of(axes_b, point)), where(presses, impulse, (0.0,) * 3)))
    return carried


def _share_out(old: list[tuple[Vector, Vector]], points: list[Vector], count: Any) -> list[Vector]:
    """Give each old impulse to the nearest of the new points."""
    shares: list[Vector] = [(0.0, 0.0, 0.0)] * len(points)
    for place, impulse in old:
        nearest, least = 0, 1e30
        for k, point in enumerate(points):
            distance = dot(sub(point, place), sub(point, place))
            nearest, least = where(
                (count > k) & (distance < least), (k, distance), (nearest, least)
            )
        shares = [where(nearest == k, add(s, impulse), s) for k, s in enumerate(shares)]
    return shares
