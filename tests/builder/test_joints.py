import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from helpers import model_of
from tumbledown import InputError
from tumbledown.builder.clusters import cluster_within, mean_positions
from tumbledown.geometry.solids import box
from tumbledown.materials.library import built_in_names, find_material
from tumbledown.model.arrays import texts
from tumbledown.model.joints import DRY, HINGE
from tumbledown.model.selectors import select
from tumbledown.model.structure import LABELS

# The beam covers half of the post's top.
POST = {"post": box((0, 0, 0), (0.4, 0.2, 3)), "beam": box((0.2, 0, 3), (5, 0.2, 3.5))}
TWO = [{"name": "posts", "match": "post", "material": "timber"}, {"name": "beams", "match": "b*"}]
PANELS = {"column": box((-0.2, -0.2, 0), (0.2, 0.2, 3))} | {
    f"slab{x}{y}": box((x, y, 3), (x + 1, y + 1, 3.2)) for x in (-1, 0) for y in (-1, 0)
}


def joint_between(model, first=0, second=1):
    return model.joints.pairs.tolist().index([first, second])


def test_the_weaker_material_governs_each_mode():
    model = model_of(POST, group=TWO)
    row, fctm = joint_between(model), 0.3 * 30 ** (2 / 3) * 1e6
    bending = fctm * 0.2**3 / 6
    assert model.joints.capacity[row, :5] == approx(
        [21e6 * 0.04, fctm * 0.04, fctm * 0.04, bending, bending]
    )
    assert model.joints.friction[row] == 0.4
    assert model.mass == approx([420 * 0.24, 2400 * 0.48])


def test_the_papers_smaller_cross_section():
    model = model_of(POST, material="steel", section="element")
    capacity = model.joints.capacity[joint_between(model)]
    assert capacity[0] == approx(235e6 * 0.08)
    assert sorted(capacity[3:5]) == approx([235e6 * 0.4 * 0.2**2 / 6, 235e6 * 0.2 * 0.4**2 / 6])


def test_a_rule_names_a_mortar_or_permissible_forces():
    rules = [
        {"between": ["beams", "posts"], "material": "great-wall-brick", "shear_kn": 7},
        {"between": ["ground", "posts"], "joints": "dry", "friction": 0.25},
    ]
    model = model_of(POST, group=TWO, joint=rules)
    mortar, footing = joint_between(model), joint_between(model, 0, -1)
    assert model.joints.capacity[mortar, 1:3] == approx([0.36e6 * 0.04, 7000])
    assert model.joints.friction[[mortar, footing]] == approx([0.86, 0.25])
    assert model.joints.kind[footing] == DRY


def test_the_first_group_takes_an_element_and_the_looser_kind_a_joint():
    model = model_of(
        POST, group=[{"match": "post", "joints": "hinge"}, {"match": "*", "material": "steel"}]
    )
    assert model.groups.density.tolist() == [2400, 7850]
    assert model.joints.kind[joint_between(model)] == HINGE


def test_supports_carry_what_the_ground_does_not():
    apart = POST | {"lamp": box((9, 0, 2), (10, 1, 3)), "bulb": box((9, 0, 1), (10, 1, 2))}
    assert model_of(apart).standing.tolist() == [True, True, False, False]
    assert model_of(apart, supports="lamp").standing.all()


@pytest.mark.parametrize("keys", [{"joints": "hinge"}, {"cluster_radius_m": 0.25}])
def test_joints_on_a_column_gather_on_its_axis(keys):
    joints = model_of(PANELS, **keys).joints
    on_top = (joints.pairs[:, 0] == 0) & (joints.pairs[:, 1] > 0)
    assert joints.anchor[on_top] == approx(np.tile((0, 0, 3), (4, 1)))
    assert joints.anchor[~on_top] == approx(joints.contacts.centroid[~on_top])
    assert np.abs(joints.hinge_axis[on_top] @ joints.hinge_axis[on_top][0]) == approx(np.ones(4))


@given(st.integers(0, 1000), st.floats(0.01, 1))
def test_no_joint_moves_farther_than_the_cluster_radius(seed, radius):
    points = np.random.default_rng(seed).uniform(0, 2, (150, 3))
    shifts = mean_positions(points, cluster_within(points, radius)) - points
    assert np.linalg.norm(shifts, axis=1).max() <= radius


@pytest.mark.parametrize(
    ("fck", "fctm", "ecm"), [(12, 1.6, 27), (30, 2.9, 33), (50, 4.1, 37), (60, 4.4, 39)]
)
def test_concrete_matches_the_eurocodes_table(fck, fctm, ecm):
    concrete = find_material(f"C{fck}")
    assert (round(concrete.tension / 1e6, 1), round(concrete.young / 1e9)) == (fctm, ecm)


@pytest.mark.parametrize(
    ("name", "size", "mass"),
    [
        ("brick", (0.37, 0.17, 0.08), 12.1),
        ("cap-brick", (0.37, 0.343, 0.11), 21.5),
        ("stone", (1.06, 0.17, 0.32), 145),
    ],
)
def test_great_wall_units_weigh_what_the_paper_says(name, size, mass):
    assert find_material(f"great-wall-{name}").density * np.prod(size) == approx(mass, rel=1e-3)


def test_every_value_has_a_source():
    for name in built_in_names():
        values = find_material(name).values
        assert len(values) >= 7
        assert all(value > 0 and len(source) > 5 for value, source in values.values())


def test_an_own_material_builds_on_another():
    model = model_of(
        POST, material="Steel", materials={"steel": {"base": "steel", "density_kg_m3": 1000}}
    )
    assert model.groups.density.tolist() == [1000, 1000]
    assert model.joints.capacity[joint_between(model), 1] == approx(235e6 * 0.04)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"material": "stele"}, "Did you mean 'steel"),
        (
            {"material": "mine", "materials": {"mine": {"friction": 1}}},
            "'mine' lacks density_kg_m3",
        ),
        (
            {"material": "a", "materials": {"a": {"base": "b"}, "b": {"base": "a"}}},
            "no material 'a'",
        ),
        ({"supports": "psot"}, "Supports: 'psot' matches nothing.*Did you mean 'post'"),
        ({"supports": "clas=IfcBeam"}, "Did you mean 'class'"),
        ({"group": TWO, "joint": [{"between": ["post", "beams"]}]}, "Did you mean 'posts'"),
        ({"group": [{"name": "ground", "match": "*"}]}, "'ground' is taken"),
    ],
)
def test_wrong_names_are_refused_with_a_remedy(keys, message):
    with pytest.raises(InputError, match=message):
        model_of(POST, **keys)


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("w*", [0, 1]),
        ("Wall [2]", [1]),
        ("class=IfcWall", [0, 1]),
        ("class=ifcwall, storey=Level 1, east", [1]),
        ("material=Concrete, cast", [0, 2]),
        ("id=aB", [0]),
        ("a=b", [2]),
    ],
)
def test_selectors(selector, expected):
    labels = dict.fromkeys(LABELS, texts([""] * 3)) | {
        "name": texts(["wall 1", "Wall [2]", "a=b"]),
        "class": texts(["IfcWall", "IfcWallStandardCase", "IfcColumn"]),
        "storey": texts(["Level 1", "Level 1, east", "Level 1, east"]),
        "material": texts(["Concrete, cast", "Brick", "Paint\nConcrete, cast"]),
        "id": texts(["aB", "Ab", "ab"]),
    }
    assert np.flatnonzero(select(labels, [selector], "test")).tolist() == expected
