"""The tower as its paper built it."""

import numpy as np
import pytest
from pytest import approx

from helpers import model_of
from tumbledown.model.joints import COMPRESSION, POINT
from tumbledown.presets.catalogue import design_of


@pytest.fixture(scope="module")
def tower():
    design = design_of("high-rise-published", {})
    return model_of(design.structure(), **design.settings())


def sides(model):
    return np.append(model.structure.names, "ground").astype(str)[model.joints.pairs]


def test_each_hinged_column_is_held_at_two_points_alone(tower):
    """A third point, such as a girder on its side, would clamp it. So does the basement's soil."""
    joints = tower.joints
    names = sides(tower)
    is_column = np.char.startswith(names, "column") & ~np.char.startswith(names, "column-B")
    rows, side = np.nonzero(is_column)
    assert (joints.kind[rows] == POINT).all()
    held = np.unique(np.c_[joints.pairs[rows, side], joints.anchor[rows].round(4)], axis=0)
    assert np.unique(held[:, 0], return_counts=True)[1].tolist() == [2] * 17 * 32


def test_a_joint_has_the_strength_of_its_weaker_element(tower):
    kinds = np.sort(np.char.partition(sides(tower), "-")[..., 0], axis=1)
    slab, girder, wall = 1.469 * 0.25 * 10 / 3, 0.4 * 0.6 * 10 / 3, 1.469 * 0.3 * 10  # MN
    expected = {
        ("column", "girder"): girder,
        ("column", "slab"): slab,
        ("column", "ground"): 1.6,
        ("slab", "wall"): slab,
        ("wall", "wall"): wall,
    }
    for pair, strength in expected.items():
        rows = (kinds == pair).all(axis=1)
        assert rows.any()
        assert tower.joints.capacity[rows, COMPRESSION] / 1e6 == approx(strength, rel=1e-3)
