"""The overlaps of polygons, against GEOS."""

import numpy as np
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from tumbledown.geometry.overlaps import overlaps


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.sampled_from([0, 1e-15, 1e-9, 1e-7, 0.3, 5]))
def test_polygons_overlap_in_their_intersection(seed, shift):
    """Each meets each, moved by a rounding error or by more: convex, hollow, round and empty."""
    random = np.random.default_rng(seed)
    square = shapely.box(0, 0, 1, 1)
    shapes = [shapely.multipoints(random.random((n, 2))).convex_hull for n in (3, 5, 20)]
    shapes += [square, square.reverse(), shapely.box(1, 0, 2, 1), shapely.Polygon()]
    shapes += [square - shapely.box(low, 0.2, 0.8, 0.8) for low in (0.2, -1)]
    shapes.append(shapely.Point(0.5, 0.5).buffer(0.4))
    moved = shapely.transform(shapes, lambda points: points + shift * random.normal(size=2))
    first, second = np.repeat(shapes, len(shapes)), np.tile(moved, len(shapes))
    found, exact = overlaps(first, second), shapely.intersection(first, second, grid_size=1e-12)
    assert shapely.area(found) == approx(shapely.area(exact), abs=1e-8)
    real = shapely.area(exact) > 1e-4
    assert shapely.is_valid(found[real]).all()
    middles = (shapely.centroid(polygons[real]) for polygons in (found, exact))
    assert shapely.distance(*middles) == approx(0, abs=1e-5)
