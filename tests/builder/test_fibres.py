"""The fibres of cross-sections: their geometry, their bars, and their confinement."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely.geometry.polygon import orient

from tumbledown.geometry.fibre_mesh import Outlines, grid_cells, lumped, rimmed_cells
from tumbledown.materials.fibres import make_fibres, masonry_fibres
from tumbledown.materials.library import find_material
from tumbledown.model.arrays import starts
from tumbledown.model.entries import MaterialEntry
from tumbledown.model.sections import DRY_FACE, REINFORCED, STEEL, CrossSection


def fibres_of(outline, family=REINFORCED, base="reinforced-c30", is_round=False, **keys):
    material = find_material("m", {"m": MaterialEntry(base=base, **keys)})
    section = CrossSection(outline, is_round, False, False, 0.5, 1.0, 1.0, False)
    return make_fibres(material, family, section)


def outlines_of(polygons, sign=1):
    rings, owner = shapely.get_rings([orient(p, sign) for p in polygons], return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    return Outlines(points, starts(np.bincount(owner[ring])), np.diff(ring, append=-1) != 0)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from([1, -1]))
def test_the_cells_of_many_outlines_are_those_that_clipping_finds(seed, sign):
    """A box, a convex polygon, a star and a star with a hole, running either way round."""
    random = np.random.default_rng(seed)
    angles, radii = np.linspace(0, 2 * np.pi, 9, endpoint=False), random.uniform(0.4, 1, 9)
    star = shapely.Polygon(3 + radii[:, None] * np.c_[np.cos(angles), np.sin(angles)])
    convex = shapely.multipoints(random.uniform(-1, 1, (6, 2)) * [2, 0.1]).convex_hull
    polygons = [shapely.box(0, 1, 2, 1.5), convex, star, star - shapely.box(2.9, 2.8, 3.2, 3.1)]
    points, owner = rimmed_cells(outlines_of(polygons, sign))
    for k, polygon in enumerate(polygons):
        clipped = lumped(grid_cells(polygon), polygon.area)
        cells, rim = np.split(points[owner == k], [len(clipped)])
        assert cells[:, :2] == pytest.approx(clipped[:, :2], abs=1e-9)
        nearest = np.linalg.norm(rim[:, None, :2] - cells[:, :2], axis=2).argmin(axis=1)
        given_up = np.bincount(nearest, rim[:, 2], len(cells))
        assert cells[:, 2] + given_up == pytest.approx(clipped[:, 2])
        hull = polygon.convex_hull
        assert shapely.Polygon(rim[:, :2]).area == pytest.approx(hull.area, rel=0.03)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.floats(0.1, 2), st.floats(0.1, 2), st.floats(0.1, 0.9), st.floats(0.1, 0.9))
def test_fibres_keep_the_area_and_the_moments_of_an_l(width, depth, across, up):
    notch = shapely.box(across * width, up * depth, width, depth)
    points, _ = rimmed_cells(outlines_of([shapely.box(0, 0, width, depth) - notch]))
    fibres = masonry_fibres(find_material("stone"), DRY_FACE, points, np.ones(len(points)))
    rest = width * (1 - across)
    for power, tolerance in ((0, 1e-3), (1, 0.01), (2, 0.03)):
        exact = width * depth ** (power + 1) - rest * depth ** (power + 1) * (1 - up ** (power + 1))
        assert fibres["area"] @ fibres["y"] ** power == pytest.approx(
            exact / (power + 1), tolerance
        )


def test_the_fibres_of_an_ipe_300_give_its_plastic_modulus():
    web = shapely.box(-0.00355, -0.15, 0.00355, 0.15)
    flanges = shapely.box(-0.075, -0.15, 0.075, 0.15) - shapely.box(-1, -0.1393, 1, 0.1393)
    fibres = fibres_of(web | flanges, STEEL, "steel")
    exact = 0.15 * 0.0107 * 0.2893 + 0.0071 * 0.2786**2 / 4
    assert fibres["area"] @ np.abs(fibres["y"]) == pytest.approx(exact, rel=1e-3)


def test_bars_lie_in_their_layers_or_in_a_ring():
    layers = {"top_bars": (3, 20), "bottom_bars": (2, 12), "side_bars": (2, 10), "cover_mm": 50}
    fibres = fibres_of(shapely.box(-0.15, -0.25, 0.15, 0.25), **layers)
    bars = fibres[fibres["is_steel"]]
    for height, area in ((0.2, 3 * 314.16), (-0.2, 2 * 113.1), (0, 2 * 78.54)):
        assert bars["area"][np.isclose(bars["y"], height)].sum() == pytest.approx(area / 1e6, 1e-3)
    fibres = fibres_of(shapely.Point(0, 0).buffer(0.25), is_round=True, **layers)
    bars = fibres[fibres["is_steel"]]
    assert np.hypot(bars["x"], bars["y"]) == pytest.approx(0.2, rel=0.01)
    assert bars["area"].sum() == pytest.approx(1325.8e-6, rel=1e-3)


def test_hoops_raise_the_strength_of_the_core_as_in_manders_chart():
    """A pressure of a tenth of the strength gives 1.565 times that strength."""
    core, spacing = 0.5 - 2 * 0.028, 0.05
    effective = (1 - spacing / (2 * core)) ** 2
    hoop_mpa = 3.8 * core * spacing / (2 * effective * np.pi * 0.006**2)
    hoops = {"link_mm": 12, "link_spacing_mm": 50, "link_mpa": hoop_mpa}
    fibres = fibres_of(shapely.Point(0, 0).buffer(0.25), is_round=True, **hoops)
    concrete = fibres[~fibres["is_steel"]]
    inside = np.hypot(concrete["x"], concrete["y"]) < 0.2
    assert concrete["peak"][inside] == pytest.approx(1.565 * 38e6, rel=2e-3)
    assert concrete["peak"].min() == 38e6


def test_a_steel_with_another_yield_stress_hardens_by_its_bases_ratio():
    soft = find_material("m", {"m": MaterialEntry(base="steel-s235", tension_mpa=117.5)})
    assert soft.value("ultimate_mpa") == 180
    stated = find_material("m", {"m": MaterialEntry(base="reinforced", rupture_rad=0.4)})
    assert "rebar_strain" not in stated.values
