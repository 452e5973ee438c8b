"""How far the pieces that still stand have slid on their beds.

A piece's displacement has two shares: the slips of the joints between it and the ground, and what
the leaning of the pieces between those joints adds. The first share is no fall, as long as each of
those joints still bears.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.transform import Rotation

from ..geometry.topology import components
from ..model.arrays import Bools, Floats, Ints, length, unit
from ..model.joints import Bodies

_BED = 0.7  # the least rise of a bed's normal
_LOW = 0.5  # m. What is lower does not stand, but lies: it is a loose block.
_TINY = 1e-9  # m, because a graph takes a weight of zero for no edge


@dataclass(frozen=True)
class Beds:
    """The joints at rest, and what may slide on them without having fallen."""

    pairs: Ints  # (J, 2) elements; -1 is the ground
    points: Floats
    normals: Floats
    held: Bools  # for each element
    may_slide: Bools


def slides(
    beds: Beds, bodies: Bodies, position: Floats, rotation: Floats, is_up: Bools, play: float
) -> Floats:
    """(E, 3) the sum of the slips under each piece; zero if nothing bears it any more.

    Only the pieces that are still up bear each other. Joints hold together within the `play`.
    """
    ground = len(position)
    rows = np.flatnonzero(np.append(is_up | beds.held, True)[beds.pairs].all(axis=1))
    pairs = beds.pairs[rows] % (ground + 1)
    slip = _slips(pairs, beds.points[rows], bodies, position, rotation)
    is_fixed, size = np.append(beds.held, True), length(slip)
    way = unit(slip * (1, 1, 0) + (_TINY, 0, 0))
    reach = np.array([bodies.reach(side.clip(max=ground - 1), way) for side in pairs.T])
    reach[(pairs == ground).T] = np.inf
    # A bed bears until the two pieces have passed each other. Any joint holds within the play.
    is_bed = (np.abs(beds.normals[rows, 2]) > _BED) & (np.abs(slip[:, 2]) < play)
    is_bed &= size < reach.sum(axis=0)
    is_tight = size < np.minimum(np.append(bodies.thickness, np.inf)[pairs].min(axis=1) / 2, play)
    is_tight |= is_bed & (size < 2 * reach.min(axis=0)) & ~is_fixed[pairs].any(axis=1)

    # What holds together is a part. It may slide by half of its height, and is then pushed off.
    part = components(ground + 1, *pairs[is_tight & ~is_fixed[pairs].any(axis=1)].T)
    upper = np.where(bodies.centroid[pairs[:, 0], 2] > beds.points[rows, 2], *pairs.T)
    height = _heights(bodies, part[:-1])[part[upper]]
    bears = is_tight | (is_bed & (height >= _LOW) & (size < height / 2))
    return _summed(pairs[bears], slip[bears] * (1, 1, 0), is_fixed)[:-1]


def _slips(
    pairs: Ints, points: Floats, bodies: Bodies, position: Floats, rotation: Floats
) -> Floats:
    """How far each joint's second piece has moved there, against its first."""
    moved = np.zeros((2, len(pairs), 3))
    for side, pieces in enumerate(pairs.T):
        if len(rows := np.flatnonzero(pieces < len(position))):
            turn = Rotation.from_quat(rotation[pieces[rows]][:, [1, 2, 3, 0]])
            arms = turn.apply(points[rows] - bodies.centroid[pieces[rows]])
            moved[side, rows] = position[pieces[rows]] + arms - points[rows]
    slips: Floats = moved[1] - moved[0]
    return slips


def _heights(bodies: Bodies, part: Ints) -> Floats:
    """Of each part at rest, and a zero for the ground's."""
    half = (np.abs(bodies.axes[..., 2]) * bodies.half).sum(axis=1)
    top, bottom = np.full(len(part) + 1, -np.inf), np.full(len(part) + 1, np.inf)
    np.maximum.at(top, part, bodies.centre[:, 2] + half)
    np.minimum.at(bottom, part, bodies.centre[:, 2] - half)
    return np.maximum(top - bottom, 0)


def _summed(pairs: Ints, slip: Floats, is_fixed: Bools) -> Floats:
    """Along each piece's way to the ground or a support: the way that has slipped least."""
    count = len(is_fixed)
    ends, slip = np.r_[pairs, pairs[:, ::-1]], np.r_[slip, -slip]
    keys, first = np.unique(ends[:, 0].astype(np.int64) * count + ends[:, 1], return_index=True)
    weights = length(slip[first]) + _TINY
    graph = sparse.csr_matrix((weights, tuple(ends[first].T.astype(np.int32))), (count, count))
    roots = np.flatnonzero(is_fixed)
    _, below, _ = dijkstra(graph, indices=roots, return_predecessors=True, min_only=True)
    total, borne = np.zeros((count, 3)), np.flatnonzero(below >= 0)
    total[borne] = slip[first[np.searchsorted(keys, below[borne].astype(np.int64) * count + borne)]]
    below = np.where(below >= 0, below, np.arange(count))
    while (below != below[below]).any():  # each round doubles the stretch that is summed
        total, below = total + total[below], below[below]
    return total
