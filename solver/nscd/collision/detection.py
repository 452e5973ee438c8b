"""Collision detection in one step: the broad phase adds pairs, and then the narrow phase drops
those that have parted, and renews the contact manifolds that have gone stale.
"""

from typing import TYPE_CHECKING

import numpy as np

from ....model.arrays import Floats, Ints
from .. import tuning
from ..constraints.graph import count_ties
from ..runtime.jit import kernel
from ..runtime.records import aligned_zeros
from ..runtime.simd import WIDTH
from ..state import CONTACT_KIND, FREE, NEW, Records
from .broad_phase import BroadPhase
from .hulls import Hulls
from .manifolds import MANIFOLD_ROWS, QUEUE_COUNT, update_manifolds
from .narrow_phase import ARC_ROWS
from .roster import Roster, enlist

if TYPE_CHECKING:
    from ..world import World

_PAIRS_PER_CONSTRAINT = 4  # checking so many pairs costs about as much as solving a constraint


class CollisionDetector:
    def __init__(self, hulls: Hulls, friction: Floats, threads: int) -> None:
        """`friction` is each body's coefficient."""
        self.hulls, self.friction, self.broad_phase = hulls, friction, BroadPhase(hulls.parts)
        self.reshaped = np.zeros(len(hulls.parts), bool)  # since the last step
        self.roster = Roster(len(friction))
        self.next_slot = 0  # where the search for free slots goes on
        # For each thread: its queues, a table of manifolds, two polygons to clip between, and a
        # table of one part's edges.
        most_edges = np.diff(hulls.parts["edges"]).max(initial=0)
        self.scratch = (
            np.zeros((threads, QUEUE_COUNT, tuning.PAIRS_PER_CHUNK + WIDTH), np.int32),
            aligned_zeros(threads, MANIFOLD_ROWS + MANIFOLD_ROWS % 2, WIDTH),
            np.zeros((threads, 2, 2 * np.diff(hulls.loop_start).max() + 16, 3)),
            aligned_zeros(threads, most_edges // WIDTH + 1, ARC_ROWS, WIDTH),
        )

    def find_contacts(self, world: "World") -> None:
        """Bring the world's contact constraints up to date. Their arrays may be replaced."""
        broad, joined = self.broad_phase, world.joined
        if world.context["changed"]:
            count_ties(world.slots, world.joints, joined.ties)
        moving = world.bodies, world.previous_velocity, world.velocity
        pairs = broad.new_pairs(world.contexts, moving, world.path_ahead, self.roster.stirring)
        if len(pairs) or not world.steps:  # the first call compiles, with or without pairs
            rows = self._free_slots(world, len(pairs))
            records = world.slots, world.constraints, joined.ties, self.hulls.parts
            roster = self.roster.update(world.slots, world.state)
            _add_pairs(pairs, rows, records, (joined.tie_keys, self.friction), roster)
            world.punching.let_pass(world, rows)
        else:
            roster = self.roster.update(world.slots, world.state)
        world.pool.run(
            self.roster.size() // _PAIRS_PER_CONSTRAINT,
            update_manifolds,
            world.contexts,
            (world.joints, roster),
            (world.slots, world.constraints, joined.ties, world.bodies, broad.boxes),
            (world.path_ahead, broad.fat_boxes, broad.renewed, self.reshaped),
            (self.hulls.parts, self.hulls.shapes),
            self.scratch,
        )
        self.reshaped[:] = False

    def _free_slots(self, world: "World", needed: int) -> Ints:
        rows = np.empty(needed, np.int64)
        count, self.next_slot = _find_free(world.slots, world.joints, self.next_slot, rows)
        if count < needed:
            rows[count:] = _grow(world, needed - count)[: needed - count]
        return rows


@kernel
def _find_free(slots: Records, joints: int, start: int, rows: Ints) -> tuple[int, int]:
    """Go once round the pairs' slots until `rows` is full. Returns its count and the next start."""
    count, k = 0, start
    for _ in range(joints, len(slots)):
        if count == len(rows):
            break
        k = k if joints <= k < len(slots) else joints
        rows[count] = k
        count, k = count + (slots[k].state == FREE), k + 1
    return count, k


@kernel
def _add_pairs(
    pairs: Ints,
    rows: Ints,
    records: tuple[Records, Records, Records, Records],
    tables: tuple[Ints, Floats],
    roster: Ints,
) -> None:
    """The larger part becomes `a`, so that its faces are tried first as the reference."""
    (slots, constraints, ties, parts), (tie_keys, friction) = records, tables
    for k in range(len(pairs)):
        i, j, slot = pairs[k, 0], pairs[k, 1], slots[rows[k]]
        if parts[i].radius < parts[j].radius:
            i, j = j, i
        a, b = parts[i].body, parts[j].body
        # A binary search for the key of `setup.pair_keys`.
        key, tie, span = min(a, b) * len(friction) + max(a, b), 0, len(tie_keys)
        while span > 1:
            tie += span // 2 * (tie_keys[tie + span // 2] <= key)
            span -= span // 2
        is_tied = span > 0 and tie_keys[tie] == key
        slot.a, slot.b, slot.parts[0], slot.parts[1] = a, b, i, j
        slot.tie, slot.state, slot.kind, slot.due = tie if is_tied else -1, NEW, CONTACT_KIND, -1.0
        coefficient = ties[tie].friction if is_tied else min(friction[a], friction[b])
        constraints[rows[k]].friction = coefficient
        enlist(roster, rows[k])


def _grow(world: "World", needed: int) -> Ints:
    """Append free slots, with an eighth to spare, and return their numbers."""
    count = len(world.slots)
    more = needed + count // 8
    world.slots, world.constraints, world.readings = (
        _extended(records, more) for records in (world.slots, world.constraints, world.readings)
    )
    return np.arange(count, count + more)


def _extended(records: Records, more: int) -> Records:
    """numpy would copy records field by field, which is ten times slower than copying bytes."""
    longer = aligned_zeros(len(records) + more, dtype=records.dtype)
    longer.view(np.uint8)[: records.nbytes] = records.view(np.uint8)
    return longer
