"""The Geometry Nodes that turn puffs into one volume of dust, at any time and in any order.

The puffs are added up on a coarse grid, together with how far they have travelled. A finer grid
then cuts billows into that, from a pattern which travels with them. All detail is in the voxels,
so the shader only looks them up.
"""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from ...results.drifting import AGE_RATIO, AGES, FIRST_AGE
from .tree import Field, Tree, new_modifier_tree

# Attributes of the mesh, which has a point for each puff at the first of AGES, then at the next.
BORN, RADIUS, REACH = "born_at", "puff_radius", "reach"
_DEPTH = 4.5  # optical, along the radius of a fresh cloud of 10 m; a smaller one is clearer
_LOAD, _MOVED, _CELL = "load", "moved", "cell"
_CELLS, _VIEWPORT_CELLS = 180_000, 5000  # of the coarse grid, at most
_VIEWPORT_PUFFS = 300
_FINER = 2.6  # voxels along a cell
_WIDEST, _VIEWPORT_WIDEST = 4.5, 2  # cells that a puff reaches, at most
_TEAR = 0.65  # of the cloud's radius: the range of the noise that displaces the dust
_OPENING, _CATCHING = 0.1, 0.3  # s in which a puff appears, and in which the wind takes it along
_COARSE_LIFE = 0.15  # of the lifetime
_KERNEL_VOLUME = 32 * np.pi / 105  # of (1 - q²)² within q < 1
_INPUTS: dict[str, tuple[Any, float | None, str]] = {
    "Density": (1.0, 0, "A ratio: how opaque the dust is"),
    "Spread": (1.0, 0.1, "A ratio: how far the cloud reaches"),
    "Lifetime": (4.0, 0.1, "The seconds in which the dust thins to a third"),
    "Wind": ((0.0, 0.0, 0.0), None, "Its velocity, in metres a second"),
    "Billows": (1.0, 0, "A ratio: 0 is an even haze"),
    "Detail": (1.0, 0.1, "A ratio of the voxels along each side, in a render"),
    "Viewport Detail": (1.0, 0.1, "The same in the viewport, where 7 is as fine as a render"),
}


@dataclass(frozen=True)
class Scales:
    """Lengths are in Blender's units."""

    frame_seconds: float
    metres: float  # in a unit
    puffs: int
    cloud: float  # the radius of a ball of all the dust


@dataclass(frozen=True)
class _Grid:
    low: Field
    cell: Field
    counts: Field  # a vector of the nodes along each axis
    strides: Field


def make_dust_tree(clock: Any, material: Any, scales: Scales) -> Any:
    add, points, inputs = new_modifier_tree("Tumbledown dust", _INPUTS)
    density, spread, lifetime, wind, billows, detail, viewport_detail = inputs
    now = Field(add, add.node("GeometryNodeObjectInfo", clock).outputs["Location"]).parts()[0]
    is_viewport = add("GeometryNodeIsViewport")

    def either(in_render: Any, in_viewport: Any) -> Field:
        return add.field(
            "GeometryNodeSwitch", is_viewport, in_render, in_viewport, input_type="FLOAT"
        )

    # A coarse viewport takes only the first puffs, and gives them the dust of the others.
    count = either(scales.puffs, (viewport_detail**2 * _VIEWPORT_PUFFS).clamped(1, scales.puffs))
    puffs = _move_puffs(add, points, count.to("FLOOR"), now, (spread, lifetime, wind), scales)
    # The viewport first refines its voxels up to a render's, and then its cells.
    finer = either(_FINER, (viewport_detail * 1.3).clamped(1, _FINER))
    detail = either(detail, viewport_detail * 1.3 / finer)
    cells = either(_CELLS, _VIEWPORT_CELLS) * detail**3
    grid = _grid_around(add, puffs, cells, either(0.04, 0.15) * scales.cloud / detail)
    seconds = now * scales.frame_seconds
    position, is_fine = add.field("GeometryNodeInputPosition"), either(1, viewport_detail - 1.5)

    def if_fine(place: Field) -> Field:
        """Coarse voxels would not show it, and are spared the work."""
        return add.field("GeometryNodeSwitch", is_fine, position, place, input_type="VECTOR")

    torn = if_fine(_torn(add, seconds, billows, either(3.0, 1.0), scales))
    nodes = _add_up(add, puffs, grid, (either(_WIDEST, _VIEWPORT_WIDEST) * detail).clamped(2, 9))
    load, moved = _interpolate(add, nodes, grid, torn)

    place = if_fine(position - moved / load.to("MAXIMUM", 1e-9))
    thick = _billow(
        add,
        load,
        place,
        seconds,
        billows,
        either(2.0, (viewport_detail / 2 - 1).clamped(0, 2)),
        scales,
    )
    # Past two optical depths in a voxel, more density only shows the voxels.
    most = (grid.cell / finer) ** -1 * 2
    thick = thick * density
    thick = thick / (thick / most + 1)
    thick = thick * thick.to("GREATER_THAN", 0.004 / scales.cloud)  # empty voxels cost nothing
    high = grid.low + (grid.counts - 1) * grid.cell
    voxels = ((grid.counts - 1) * finer + 1.01).parts()
    volume = add("GeometryNodeVolumeCube", thick, 0, grid.low, high, *voxels)
    volume = add("GeometryNodeSetMaterial", volume, None, material)
    sizes = add.node("GeometryNodeAttributeDomainSize", puffs, component="POINTCLOUD")
    has_dust = add.math("GREATER_THAN", sizes.outputs["Point Count"], 0)
    shown = add("GeometryNodeSwitch", has_dust, None, volume, input_type="GEOMETRY")
    add.node("NodeGroupOutput", shown)
    return add.tree


def _move_puffs(
    add: Tree,
    paths: Any,
    count: Field,
    now: Field,
    inputs: tuple[Field, Field, Field],
    scales: Scales,
) -> Any:
    """Points for those of the first `count` puffs that are in the air."""
    spread, lifetime, wind = inputs
    index, position = add.field("GeometryNodeInputIndex"), add.field("GeometryNodeInputPosition")

    def read(value: Field, key: Any = 0) -> Field:
        kind = "FLOAT_VECTOR" if value.is_vector else "FLOAT"
        return Field(add, add.sample(paths, value, index + key * scales.puffs, kind))

    age = ((now - read(add.number(BORN))) * scales.frame_seconds).to("MAXIMUM", 0)
    keys = (age / FIRST_AGE + 1).to("LOGARITHM", AGE_RATIO).to("MINIMUM", len(AGES) - 1.001)
    key = keys.to("FLOOR")
    share = (((keys - key) * np.log(AGE_RATIO)).to("EXPONENT") - 1) / (AGE_RATIO - 1)

    def by_now(value: Field) -> Field:
        before = read(value, key)
        return before + (read(value, key + 1) - before) * share

    start, opened = read(position), 1 - (age / -_OPENING).to("EXPONENT")
    moved = (by_now(position) - start) * add.field("ShaderNodeCombineXYZ", spread, spread, 1)
    moved = (
        moved + wind * (age + ((age / -_CATCHING).to("EXPONENT") - 1) * _CATCHING) / scales.metres
    )
    # The area of its shadow, were it spread thin. This is what goes with the energy.
    depth = _DEPTH * (scales.cloud * scales.metres / 10) ** 0.3
    shadow = read(add.number(RADIUS)) ** 3 * (4 / 3 * np.pi * depth / scales.cloud)
    coarse = (age / (lifetime * -_COARSE_LIFE)).to("EXPONENT")  # grains that soon fall out
    left = (age / lifetime * -1).to("EXPONENT") * (coarse * 1.3 + 0.5)
    stands_for = count**-1 * scales.puffs
    points = add("GeometryNodePoints", count, start + moved)
    for name, value in (
        (_LOAD, shadow * left * opened * stands_for),
        (REACH, by_now(add.number(REACH)) * spread**0.7 * stands_for**0.2),
        (_MOVED, moved),
    ):
        points = add.store(points, name, value)
    is_absent = age.to("LESS_THAN", 1e-4) + age.to("GREATER_THAN", lifetime * 6)
    return add("GeometryNodeDeleteGeometry", points, is_absent)


def _grid_around(add: Tree, puffs: Any, most_cells: Field, least_cell: Field) -> _Grid:
    """Its nodes lie at multiples of its cell, so they stay in place while the cloud grows."""
    position, reach = add.field("GeometryNodeInputPosition"), add.number(REACH)

    def extreme(which: str, value: Field) -> Field:
        node = add.node(
            "GeometryNodeAttributeStatistic", puffs, None, value, data_type="FLOAT_VECTOR"
        )
        return Field(add, next(s for s in node.outputs if s.enabled and s.name == which))

    low, high = extreme("Min", position - reach), extreme("Max", position + reach)
    cell = least_cell
    for _ in range(4):  # the rim, of about six cells along each axis, counts too
        x, y, z = (high - low + cell * 6).parts()
        cell = ((x * y * z / most_cells) ** (1 / 3)).to("MAXIMUM", least_cell)
    first = (low / cell).to("FLOOR") - 2
    counts = (high / cell).to("CEIL") + 3 - first
    along_x, along_y, _ = counts.parts()
    strides = add.field("ShaderNodeCombineXYZ", 1, along_x, along_x * along_y)
    return _Grid(first * cell, cell, counts, strides)


def _add_up(add: Tree, puffs: Any, grid: _Grid, widest: Field) -> Any:
    """Points in the order of the grid's nodes, with the sums of the puffs that reach each."""
    position = add.field("GeometryNodeInputPosition")
    puffs = add.store(puffs, REACH, (add.number(REACH) / grid.cell).clamped(1.3, widest))
    puffs = add("GeometryNodeSetPosition", puffs, None, (position - grid.low) / grid.cell)
    reach = add.number(REACH)  # now in cells, as the position is
    side = (reach * 2).to("CEIL")
    copies = add.node("GeometryNodeDuplicateElements", puffs, None, side * side * side + 0.5)
    number = Field(add, copies.outputs["Duplicate Index"]) + 0.5
    rows = number, number / side, number / (side * side)
    step = add.field("ShaderNodeCombineXYZ", *(row.to("MODULO", side) for row in rows)).to("FLOOR")
    node = (position - reach).to("CEIL") + step
    away = (node - position) / reach
    falloff = (1 - away.to("DOT_PRODUCT", away)).to("MAXIMUM", 0)
    width = reach * grid.cell
    share = falloff * falloff / (width * width * width * _KERNEL_VOLUME)
    spread = add.store(copies.outputs[0], _LOAD, add.number(_LOAD) * share)
    spread = add.store(spread, _CELL, node.to("DOT_PRODUCT", grid.strides))

    x, y, z = grid.counts.parts()
    index = add.field("GeometryNodeInputIndex")
    nodes = add.store(add("GeometryNodePoints", x * y * z), _CELL, index + 0)
    join = add.node("GeometryNodeJoinGeometry", spread)
    add.feed(join.inputs[0], nodes)  # the later link comes first
    both, load, group = join.outputs[0], add.number(_LOAD), add.number(_CELL)
    for name, value in ((_MOVED, add.vector(_MOVED) * load * 0.5), (_LOAD, load)):
        kind = "FLOAT_VECTOR" if value.is_vector else "FLOAT"
        sums = add.node("GeometryNodeAccumulateField", value, group, data_type=kind)
        total = next(s for s in sums.outputs if s.enabled and s.name == "Total")
        both = add.store(both, name, Field(add, total))
    return both


def _torn(add: Tree, seconds: Field, billows: Field, octaves: Field, scales: Scales) -> Field:
    """Where a voxel takes its dust from. Eddies tear the round outlines of puffs into wisps."""
    position = add.field("GeometryNodeInputPosition")
    rising = seconds * (0, 0, 0.5 / float(np.sqrt(scales.cloud * scales.metres)))
    inputs = {"Vector": position / (0.4 * scales.cloud) - rising, "Scale": 1, "Detail": octaves}
    eddies = add.by_name("ShaderNodeTexNoise", inputs | {"Roughness": 0.6})
    swirl = Field(add, add.vectors("SUBTRACT", eddies.outputs["Color"], 0.5))
    return position + swirl * billows.clamped() * (_TEAR * scales.cloud)


def _interpolate(add: Tree, nodes: Any, grid: _Grid, place: Field) -> tuple[Field, Field]:
    """The sums at any place, from the eight nodes around it."""
    within = ((place - grid.low) / grid.cell).to("MAXIMUM", 0).to("MINIMUM", grid.counts - 1.001)
    corner = within.to("FLOOR")
    first, shares = corner.to("DOT_PRODUCT", grid.strides), (within - corner).parts()
    rows = [first + grid.strides.to("DOT_PRODUCT", step) for step in product((0, 1), repeat=3)]
    found = []
    for name, kind, mixed in ((_LOAD, "FLOAT", "FLOAT"), (_MOVED, "FLOAT_VECTOR", "VECTOR")):
        sums = add.named(name, kind)
        ends = [add.sample(nodes, sums, row, kind) for row in rows]
        for share in reversed(shares):
            pairs = zip(ends[::2], ends[1::2], strict=True)
            ends = [add("ShaderNodeMix", share, *pair, data_type=mixed) for pair in pairs]
        found.append(Field(add, ends[0]))
    return found[0], found[1]


def _billow(
    add: Tree,
    load: Field,
    place: Field,
    seconds: Field,
    billows: Field,
    octaves: Field,
    scales: Scales,
) -> Field:
    """Round lobes upon lobes, with creases between them: the distances to random points."""
    size = 0.5 * scales.cloud
    rolling = seconds * (0, 0, 0.25 / float(np.sqrt(scales.cloud * scales.metres)))
    pattern = add.by_name(
        "ShaderNodeTexVoronoi",
        {
            "Vector": place / size - rolling,
            "Scale": 1,
            "Detail": octaves,
            "Roughness": 0.55,
            "Lacunarity": 2.4,
        },
    )
    mean = octaves * 0.23 + 0.52  # of the distances, summed over the octaves
    lobes = ((mean - Field(add, pattern.outputs["Distance"])) * billows * 6).to("EXPONENT")
    lobes = lobes / (lobes * 0.3 + 0.7)  # or the strongest would stand alone, as balls
    # Only the body of a large cloud has lobes with an edge. They would cut thin dust into lumps.
    depth = load * (scales.cloud / 2)
    is_thick, edge = (
        ((depth - 0.15) / 0.7).clamped(),
        min(0.2 * (scales.cloud * scales.metres) ** 1.5, 7),
    )
    return load * (lobes * 0.7 + lobes**3 * depth * is_thick * is_thick * edge)
