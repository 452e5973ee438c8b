"""Breaking each element in the pattern of its material."""

import zlib
from dataclasses import replace

import numpy as np

from ...geometry.booleans import to_solid
from ...geometry.fracture.brickwork import brickwork
from ...geometry.fracture.cells import Cells
from ...geometry.fracture.mortar import Mortar
from ...geometry.fracture.scattered import scattered
from ...geometry.fracture.shards import shards
from ...geometry.fracture.shatter import shatter, volume_of
from ...model.arrays import Floats, length
from ...model.errors import InputError, listing
from ...model.joints import Bodies
from ...model.limits import MOST_ELEMENTS
from ...model.progress import Work
from ...model.scenario import Scenario
from ...model.selectors import select
from ...model.structure import Mesh, Structure
from ..ground import footings
from .patterns import groups_before_cut, patterns_of
from .sizes import SHARD, SPLINTER, Sizes, Spots

_VOLUME_KEPT = 0.005
_OBLONG = (1 / 1.45, 1, 1.45)
_PANE = 0.2  # a pane is thinner than this share of its width


def fracture(structure: Structure, bodies: Bodies, scenario: Scenario) -> Work[Structure]:
    search, labels = scenario.search, structure.labels
    if not (search.element_size_m or scenario.fracture.pieces):
        return structure
    groups = groups_before_cut(structure, bodies, scenario)
    patterns = patterns_of(groups, scenario)
    sides = np.sort(bodies.half)
    patterns[(patterns == "shards") & (sides[:, 0] > _PANE * sides[:, 1])] = "chunks"  # as a dome
    chosen = select(labels, search.cut, "Cut") if search.cut else ~footings(labels)
    if not len(rows := np.flatnonzero(chosen & (patterns != "whole"))):
        return structure
    sizes = Sizes(structure, bodies, groups, patterns, rows, scenario)
    size = search.element_size_m or sizes.giving(scenario.fracture.pieces)
    if (total := (counts := sizes.counts(size)).sum()) > MOST_ELEMENTS:
        raise InputError(
            f"Fracture would make about {total:,.0f} pieces, past the limit of {MOST_ELEMENTS:,}. "
            "Choose a larger element size or larger bricks, or check the model's scale."
        )
    spots, (low, high) = Spots.of(structure, scenario), structure.bounds()
    pieces, failed, done = {}, [], 0.0
    for element, count, brick in zip(rows.tolist(), counts, sizes.bricks(size), strict=True):
        if count >= 1.5:
            seed = (search.seed, zlib.crc32(structure.names[element].encode()))
            mesh, near = structure.mesh(element), spots.near(low[element], high[element])
            box = bodies.centre[element], bodies.axes[element], bodies.half[element]
            drawn = structure.mortar.get(str(structure.source[element]))
            laying = (brick[0], brick[1]), drawn if scenario.fracture.follow_texture else None
            random = np.random.default_rng(seed)
            cells = _cells(patterns[element], mesh, box, size, laying, near, random)
            parts = yield from _within(shatter(mesh, cells), done / total, count / total)
            if abs(volume_of(parts) / bodies.volume[element] - 1) > _VOLUME_KEPT:
                failed.append(structure.names[element])
            elif len(parts) > 1:
                pieces[element] = parts
        done += count
    parent, cut = labels["parent"].copy(), list(pieces)
    parent[cut] = np.where(labels["id"][cut] != "", labels["id"][cut], structure.names[cut])
    broken = replace(structure, labels=labels | {"parent": parent}).substitute(pieces)
    note = f"{listing(failed)} could not be fractured without losing volume, and stay whole."
    return broken.noting(note) if failed else broken


def _within(work: Work[list[Mesh]], start: float, share: float) -> Work[list[Mesh]]:
    """The progress of one element as a part of that of all."""
    try:
        while True:
            stage, done = next(work)
            yield stage, start + share * done
    except StopIteration as end:
        parts: list[Mesh] = end.value
        return parts


def _cells(
    pattern: str,
    mesh: Mesh,
    box: tuple[Floats, Floats, Floats],
    size: float,
    laying: tuple[tuple[float, float], Floats | None],
    spots: Spots,
    random: np.random.Generator,
) -> Cells:
    """`laying` is the size of a brick, and the rows of `Structure.mortar` to follow."""
    centre, axes, half = box
    order = np.argsort(-half, kind="stable")
    axes, half = np.array([*axes[order[:2]], np.cross(*axes[order[:2]])]), half[order]
    if pattern == "brickwork" and (solid := to_solid(mesh)):
        brick, drawn = laying
        mortar = None if drawn is None else Mortar.of(mesh, drawn, brick)
        return brickwork(mesh, solid, brick, random, mortar)
    if pattern == "shards":
        hit, finer = half[:2] * random.uniform(-0.4, 0.4, 2), 1.0
        if len(spots.rows):
            finest = spots.rows[spots.rows[:, 4] >= 0.9 * spots.rows[:, 4].max(), :3]
            places = (finest - centre) @ axes.T
            hit = places[length(places).argmin(), :2].clip(-0.85 * half[:2], 0.85 * half[:2])
            finer = spots.fineness((centre + hit @ axes[:2])[None])[0]
        return shards(half[:2], hit, SHARD * size / finer**0.5, random).out_of(axes, centre)
    if pattern == "splinters":
        stretch = axes / SPLINTER[:, None]
    else:  # cells that are as long as they are wide look like paving
        turn = np.linalg.qr(random.normal(size=(3, 3)))[0]
        stretch = turn.T @ np.diag(_OBLONG) @ turn
    return scattered(mesh, stretch / size, spots.fineness, random)
