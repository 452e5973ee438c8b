"""The plan of one course of masonry: where its upright joints lie.

The plan is parted at its inner corners into runs of wall. Which of two runs passes through a corner
changes from course to course, so the two interlock. Each run is then set out as a mason would: with
blocks near their usual length, with joints far from those below, and with none over an opening.
A wall that is several blocks thick has stretchers and headers in turn, which is English bond.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely

from ..model.arrays import Bools, Floats, Ints, dot, length, unit

LONGEST_LINTEL = 3.0  # m of clear span
_CORNER = np.radians(40)  # an outline that turns by less is curved
_STATIONS = 8  # places for a joint in the length of one block
_STRAIGHT = 0.9  # of its convex hull, that a straight run fills
_BEARING = 0.3  # of a block's length, by which a lintel rests on each side
_ASKEW = np.array([np.cos(0.2), np.sin(0.2)])  # no usual pair of walls is symmetric about this
_FAR = 1e4  # m


@dataclass
class Course:
    """The cells fill `cover`, which is the plan with a margin around it."""

    cover: Any
    cells: list[Any] = field(default_factory=list)
    joints: list[Floats] = field(default_factory=list)  # (2, 2) each, from face to face
    lintels: int = 0


@dataclass(frozen=True)
class Bond:
    block: Floats  # m: length, width and height
    is_odd: bool
    joints_below: Floats  # (N, 2, 2)
    bed: Any  # the plan of what the course rests on; None for the first

    @property
    def margin(self) -> float:
        """By how much the masonry may stand out from its plan."""
        return float(0.35 * self.block.min())

    @property
    def roughness(self) -> float:
        return self.margin / 2


def set_out(plan: Any, bond: Bond) -> Course:
    outline = shapely.orient_polygons(shapely.simplify(plan, bond.roughness))
    course = Course(shapely.buffer(outline, bond.margin, join_style="mitre", mitre_limit=2))
    partings = [
        line for part in shapely.get_parts(outline) for line in _corner_cuts(part, bond, course)
    ]
    for region in _parted(course.cover, partings):
        course.cells += _set_out_run(region, outline, bond, course, may_curve=True)
    return course


def _parted(region: Any, lines: list[Floats]) -> list[Any]:
    if region.is_empty or not lines:
        return [part for part in shapely.get_parts(region) if not part.is_empty]
    edges = shapely.union_all([region.boundary, *map(shapely.LineString, lines)])
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(edges)))
    return list(faces[shapely.contains(region, shapely.point_on_surface(faces))])


def _turns(ring: Any) -> tuple[Floats, Floats, Floats, Floats]:
    """Its corners, the directions that arrive at and leave each, and the angle between those."""
    points = np.array(shapely.remove_repeated_points(ring).coords)[:-1]
    leaving = unit(np.roll(points, -1, axis=0) - points)
    arriving = np.roll(leaving, 1, axis=0)
    return (
        points,
        arriving,
        leaving,
        np.arctan2(dot(_left(arriving), leaving), dot(arriving, leaving)),
    )


def _left(directions: Floats) -> Floats:
    return directions[..., ::-1] * [-1, 1]


def _depth(polygon: Any, start: Floats, direction: Floats, skip: float) -> float:
    """How far a ray runs until it meets the outline, beyond the first `skip` metres."""
    ray = shapely.LineString([start + skip * direction, start + _FAR * direction])
    hits = shapely.get_coordinates(shapely.intersection(ray, polygon.boundary))
    return float(length(hits - start).min()) if len(hits) else skip


def _corner_cuts(polygon: Any, bond: Bond, course: Course) -> list[Floats]:
    """From each inner corner, one of its two faces is carried on through the wall."""
    rings = [_turns(ring) for ring in shapely.get_rings(polygon)]
    if not rings:
        return []
    points, arriving, leaving, turn = (
        np.concatenate(column) for column in zip(*rings, strict=True)
    )
    inner = np.flatnonzero(turn < -_CORNER)
    into_air = points + 4 * bond.margin * unit(leaving - arriving)
    lines, settled = [], set()
    for corner in inner.tolist():
        if corner in settled:
            continue
        start, ways = points[corner], []
        for way in (arriving[corner], -leaving[corner]):
            depth = _depth(polygon, start, way, bond.roughness)
            # Where a wall runs into another, the cut ends at the corner on its other side.
            ahead, aside = ((points[inner] - start) @ np.array([way, _left(way)]).T).T
            meets = (ahead > bond.roughness) & (ahead < depth + bond.margin)
            meets &= np.abs(aside) < bond.margin
            other = int(inner[meets][ahead[meets].argmin()]) if meets.any() else None
            ways.append((way, ahead[meets].min() if meets.any() else depth, other))
        ways.sort(key=lambda option: abs(option[0] @ _ASKEW), reverse=bond.is_odd)
        way, depth, other = ways[int(ways[0][1] > 2.5 * ways[1][1])]
        end = start + depth * way if other is None else points[other]
        beyond = end + 4 * bond.margin * way if other is None else into_air[other]
        settled.add(other)
        lines.append(np.array([into_air[corner], start, end, beyond]))
        course.joints.append(np.array([start, end]))
    return lines


def _set_out_run(
    region: Any, outline: Any, bond: Bond, course: Course, *, may_curve: bool
) -> list[Any]:
    run = shapely.intersection(region, outline)
    if run.area < bond.roughness**2:
        return [region]
    is_curved = may_curve and run.area < _STRAIGHT * run.convex_hull.area
    face, thickness = _curved_face(run, bond) if is_curved else _straight_face(run)
    pitch, across = _bond_of(thickness, bond)
    count = _STATIONS * max(round(face.length / pitch), 1)
    points, inward = _stations(face, count, bond)
    middles = points + inward * thickness / 2
    spanned, lintels = _under_lintels(middles, face.length / count, bond)
    cost = _lapping(middles, inward, thickness, pitch, bond) + 1e3 * spanned
    order = np.arange(count + 1)
    if face.is_closed:
        order = (order + int(cost.argmin())) % count
    joints = order[_cheapest(cost[order], has_ends=not face.is_closed)]
    starts, ways, depths = points[joints], inward[joints], np.full(len(joints), thickness)
    if is_curved:
        found = [_depth(run, *ray, 2 * bond.margin) for ray in zip(starts, ways, strict=True)]
        depths = np.clip(found, thickness / 2, 2 * thickness)
    ends, beyond = starts + depths[:, None] * ways, 4 * bond.margin * ways
    heads = slice(1, None if face.is_closed else -1)
    lines = list(np.stack([starts - beyond, ends + beyond], axis=1)[heads])
    course.joints += list(np.stack([starts, ends], axis=1)[heads])
    course.lintels += lintels
    for share in across:
        collar = starts + share * (ends - starts)
        if not face.is_closed:
            collar[[0, -1]] += _left(beyond[[0, -1]]) * [[1], [-1]]
        lines.append(collar)
    cells = _parted(region, lines)
    if not is_curved:
        return cells
    # A plan that is no strip has parts that the joints from one face do not reach.
    is_large = shapely.area(shapely.intersection(cells, run)) > 4 * bond.block[:2].prod()
    return [
        part
        for cell, again in zip(cells, is_large, strict=True)
        for part in (
            _set_out_run(cell, outline, bond, course, may_curve=False) if again else [cell]
        )
    ]


def _straight_face(run: Any) -> tuple[Any, float]:
    """A long side with the run on its left, and the run's thickness."""
    # GEOS flags a division by zero for a side that is too short to square, but finds the box.
    with np.errstate(divide="ignore", invalid="ignore"):
        envelope = shapely.oriented_envelope(run)
    corners = np.array(shapely.orient_polygons(envelope).exterior.coords)
    sides = np.diff(corners, axis=0)
    # The same side in every course, so that a leaning wall's courses lap alike.
    k = int((length(sides) * (1 + 1e-3 * unit(sides) @ _ASKEW)).argmax())
    return shapely.LineString(corners[k : k + 2]), float(length(sides[k - 1]))


def _curved_face(run: Any, bond: Bond) -> tuple[Any, float]:
    """The longest stretch of the outline that has no corner."""
    largest = max(shapely.get_parts(run), key=lambda part: part.area)
    ring = shapely.orient_polygons(shapely.simplify(largest, bond.roughness / 10)).exterior
    points, _, _, turn = _turns(ring)
    face = shapely.LineString(ring.coords)
    if len(corners := np.flatnonzero(np.abs(turn) > _CORNER)):
        twice, stops = np.vstack([points, points]), np.r_[corners[1:], corners[0] + len(points)]
        sides = (shapely.LineString(twice[a : b + 1]) for a, b in zip(corners, stops, strict=True))
        face = max(sides, key=lambda side: side.length)
    rays = zip(*_stations(face, 12, bond), strict=True)
    return face, float(np.median([_depth(largest, *ray, bond.roughness) for ray in rays]))


def _stations(face: Any, count: int, bond: Bond) -> tuple[Floats, Floats]:
    """Evenly spaced points of a face, from end to end, and the normals into the wall."""
    along = np.linspace(0, face.length, count + 1)
    reach = max(bond.block[0], face.length / (len(face.coords) - 1) / 2)

    def at(places: Floats) -> Floats:
        places = places % face.length if face.is_closed else places.clip(0, face.length)
        return shapely.get_coordinates(shapely.line_interpolate_point(face, places))

    reach = min(reach, face.length / 4)
    return at(along), _left(unit(at(along + reach) - at(along - reach)))


def _bond_of(thickness: float, bond: Bond) -> tuple[float, Floats]:
    """The blocks' length along the wall, and the shares of its thickness at which they part."""
    long, wide = bond.block[:2]
    wythes = max(round(thickness / wide), 1)
    if wythes == 1 or not bond.is_odd:
        return long, np.arange(1, wythes) / wythes
    headers = max(round(thickness / long), 1)
    # Each joint between headers lies over the middle of a stretcher.
    over = np.floor(np.arange(1, headers) / headers * wythes)
    return min(wide, long), np.unique(over + 0.5) / wythes


def _lapping(middles: Floats, inward: Floats, thickness: float, pitch: float, bond: Bond) -> Floats:
    """The cost of a joint at each station, for being near one in the course below."""
    below = bond.joints_below
    offsets = below.mean(axis=1) - middles[:, None]
    is_alike = np.abs(inward @ unit(below[:, 1] - below[:, 0]).T) > 0.7
    is_alike &= np.abs(dot(offsets, inward[:, None])) < 0.75 * thickness
    lap = np.where(is_alike, np.abs(dot(offsets, _left(inward)[:, None])), _FAR)
    return 2 * (1 - np.minimum(2 * lap.min(axis=1, initial=_FAR) / pitch, 1)) ** 2


def _under_lintels(middles: Floats, step: float, bond: Bond) -> tuple[Bools, int]:
    """The stations over an opening or a lintel's bearing, and the number of such openings."""
    spanned, count = np.zeros(len(middles), bool), 0
    if bond.bed is None:
        return spanned, 0
    hangs = ~shapely.dwithin(bond.bed, shapely.points(middles), bond.roughness)
    bearing = int(np.ceil((_BEARING * bond.block[0] + bond.roughness) / step))
    for first, last in np.flatnonzero(np.diff(np.r_[False, hangs, False])).reshape(-1, 2):
        if first > 0 and last < len(hangs) and (last - first) * step <= LONGEST_LINTEL:
            spanned[max(first - bearing, 1) : min(last + bearing, len(hangs) - 1)] = True
            count += 1
    return spanned, count


def _cheapest(cost: Floats, *, has_ends: bool) -> Ints:
    """The stations of the joints, with both ends. A half block at an end costs little."""
    last = len(cost) - 1
    total, before = np.zeros(last + 1), np.zeros(last + 1, int)
    for station in range(1, last + 1):
        blocks = (station - np.arange(station)) / _STATIONS
        misfit = 3 * (blocks - 1) ** 2 + 1e2 * (blocks < 0.45)
        if has_ends:
            closers = slice(None) if station == last else slice(1)
            misfit[closers] *= np.where(np.abs(blocks[closers] - 0.7) < 0.25, 0.1, 1)
        options = total[:station] + misfit
        before[station] = options.argmin()
        total[station] = options.min() + cost[station] * (station < last)
    joints = [last]
    while joints[-1]:
        joints.append(int(before[joints[-1]]))
    return np.array(joints[::-1])
