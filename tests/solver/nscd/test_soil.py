"""Soil: its joints, its cut and rain. All of its checks are `validation/judge/soil.py`."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import tumbledown
from helpers import G, assert_tight, engine_of, frames_of, model_of
from tumbledown import InputError
from tumbledown.geometry.slip_lines import cut_along_slip_lines
from tumbledown.geometry.solids import box
from tumbledown.loads.actions import actions_of
from tumbledown.presets.catalogue import design_of
from tumbledown.validation.judge import soil

TIGHT = {"distance_m": 0.001, "prepare": False}


def bank(size=0.3, height=2.0):
    """Its face is at X = 0, and a support stands behind it."""
    parts = tumbledown.Assembly()
    parts.soil("soil", [(0, 0), (3, 0), (3, height), (0, height)], 0, 1, size_m=size)
    parts.box("back", (3, 0, 0), (3.3, 1, height))
    return parts


def bank_keys(**rain):
    keys = {"material": "tamped-earth", "supports": ["back"], "search": TIGHT | {"plane": "y"}}
    return keys | {"event": [{"kind": "rain", "match": "soil-*"} | rain]}


@pytest.mark.parametrize("cohesion", [0.0, 500.0])
def test_a_shear_box_softens_from_its_peak_to_its_residual_friction(cohesion):
    earth = {"base": "tamped-earth", "shear_mpa": cohesion / 1e6, "tension_mpa": cohesion / 1e6}
    earth |= {"friction": 0.4, "peak_friction": 0.7, "slip_m": 0.02}
    engine = engine_of(
        {"upper": box((0, 0, 0), (2, 2, 0.2))},
        frame=0.02,
        material="earth",
        materials={"earth": earth},
        event=[{"kind": "drive", "match": "upper", "by_m": [0.03, 0, 0], "over_s": 3}],
        monitor=[{"name": "jack", "match": "upper"}],
    )
    jack = [frame.monitors["jack"] for frame in frames_of(engine, 2.6)]
    slip, force = np.array([(r.displacement[0], r.force[0]) for r in jack]).T
    weight, at = 0.8 * 1900 * G, np.array([0.002, 0.01, 0.018, 0.025])
    left = np.maximum(1 - at / 0.02, 0)
    wanted = left * (4 * cohesion + 0.7 * weight) + (1 - left) * 0.4 * weight
    assert np.interp(at, slip, force) == approx(wanted, rel=0.02)


def test_a_stated_friction_has_no_peak():
    meshes = {"lower": box((0, 0, 0), (1, 1, 1)), "upper": box((0, 0, 1), (1, 1, 2))}
    rule = {"between": ["default", "ground"], "friction": 0.1}
    joints = model_of(meshes, material="tamped-earth", joint=[rule]).joints
    assert joints.first_friction == approx(np.where(joints.pairs[:, 1] < 0, 0.1, 0.58))


@settings(max_examples=25)
@given(st.floats(0.1, 0.4), st.floats(-9, 9), st.floats(-9, 9), st.floats(0, 3))
def test_the_cut_fills_any_outline_without_overlap(size, x, y, turn):
    section = shapely.Polygon([(0, 0), (4, 0.5), (3, 3), (2, 1.5), (-1, 2.5)])
    pieces = [shapely.Polygon(o) for o in cut_along_slip_lines(section, size, (x, y), turn)]
    areas = shapely.area(pieces)
    assert areas.max() == approx(size**2)
    assert shapely.union_all(pieces, grid_size=1e-8).area == approx(areas.sum(), rel=1e-5)
    assert 0.99 * section.area < areas.sum() < 1.00001 * section.area


@pytest.mark.parametrize("degrees", soil.ANGLES)
def test_one_cut_gives_coulombs_thrust_at_either_friction(degrees):
    assert soil.wall_thrust(soil.Bank(degrees, 0.27), roughness=2 / 3) == approx(1, abs=0.1)


def test_a_cut_falls_near_its_critical_height():
    assert [soil.cut_stands(soil.Bank(35, 0.27), ratio) for ratio in (0.85, 1.15)] == [True, False]


@pytest.mark.long
@pytest.mark.parametrize("degrees", soil.ANGLES)
def test_strewn_pieces_heap_up_at_their_angle_of_friction(degrees):
    ratios = [soil.repose(soil.Bank(degrees, 0.19, seed=seed)) for seed in range(3)]
    assert np.mean(ratios) == approx(1, abs=0.15)


def rolled(degrees, **material):
    """The frames of a drum with a radius of 0.2 m and a friction of 0.6, on a slope."""
    parts, rim = tumbledown.Assembly(), (np.arange(40) + 0.5) * np.pi / 20
    parts.prism("drum", 0.2 * np.c_[np.sin(rim), np.cos(rim[0]) - np.cos(rim)], 0, 1, axis="y")
    engine = engine_of(
        parts._structure(),
        frame=0.1,
        material="drum",
        materials={"drum": {"friction": 0.6} | material},
        joint=[{"between": ["default", "ground"], "joints": "dry"}],
        search=TIGHT,
        event=[{"kind": "tilt", "degrees": degrees, "over_s": 0.1}],
    )
    return frames_of(engine, 1.5)


def test_a_loose_piece_rolls_only_down_a_slope_that_is_steeper_than_its_lever():
    """The lever is 0.35 of the radius, or 19 degrees. The drum's facets add up to 4.5 degrees."""
    stone, gentle = rolled(14, base="concrete"), rolled(14, base="loose-rubble")
    steep = rolled(28, base="loose-rubble")
    travel = [frames[-1].position[0, 0] - frames[0].position[0, 0] for frames in (stone, gentle)]
    assert travel[0] > 1
    assert 0.2 * np.radians(15) < travel[1] < 0.3
    assert gentle[-1].measures["kinetic_j"] < 1e-3
    spent = steep[-1].measures
    assert spent["kinetic_j"] > 20
    kinds = "kinetic", "potential", "elastic", "friction", "shock", "damping", "integrator"
    assert sum(spent[f"{kind}_j"] for kind in kinds) == approx(spent["input_j"], rel=0.01)
    weight = 1700 * np.pi * 0.2**2 * G * np.cos(np.radians(28))
    path = steep[-1].position[0, 0] - steep[0].position[0, 0] - 0.2 * np.radians(15)
    assert spent["friction_j"] == approx(0.35 * weight * path, rel=0.2)


@pytest.mark.long
def test_prestwood_bridge_carries_its_measured_load():
    assert soil.bridge_curve({"push_m": 0.05})[1].max() == approx(228, rel=0.2)


@pytest.mark.parametrize("rise", [0.6, 3.275])
def test_a_flat_and_a_semicircular_bridge_are_tight(rise):
    design = design_of("arch-bridge", {"rise_m": rise, "piece_m": 0.5, "stones": 15})
    assert_tight(model_of(design.structure(), **design.settings()))


def test_rain_soaks_in_from_the_top_and_the_face_alone():
    model = model_of(bank()._structure(), **bank_keys(depth_m=1.0, remaining=0.2, over_s=2))
    contacts = model.joints.contacts
    points = np.hstack([contacts.corners, contacts.centroid[:, None]]) + model.structure.origin
    x, _, z = np.moveaxis(points, -1, 0)
    depth = np.minimum(x, 2 - z)
    for time in (1.0, 2.0):
        strength, front = actions_of(model).between(time - 0.01, time).strength, time / 2
        # The crumbs that the cut leaves out make notches of up to 5 cm in the top.
        behind, ahead = depth.max(axis=1) < front - 0.01, depth.min(axis=1) > front + 0.05
        assert min(behind.sum(), ahead.sum()) > 10
        assert (strength[behind], strength[ahead]) == (approx(0.2), approx(1))
    assert actions_of(model).lasting().strength == approx(strength)


@pytest.mark.long
def test_rain_brings_down_the_wet_face_and_leaves_the_dry_core(tmp_path):
    keys = bank_keys(depth_m=0.6, remaining=0, over_s=0.3)
    result = tumbledown.run(bank(), tmp_path, seconds=1.2, report=False, **keys)
    x, _, z = (result.positions_m[0] + result.origin_m).T
    moved = np.linalg.norm(result.positions_m[-1] - result.positions_m[0], axis=1)
    assert result.summary["verdict"] == "local collapse"
    assert moved[(x < 0.3) & (z > 1)].min() > 0.2
    assert moved[(x > 0.9) & (z < 1.1)].max() < 0.005


@pytest.mark.parametrize(("remaining", "verdict"), [(1, "stands"), (0, "local collapse")])
def test_rain_loosens_an_overhang_under_bullet(tmp_path, remaining, verdict):
    parts = tumbledown.Assembly()
    parts.box("bank", (0, 0, 0), (1, 1, 1))
    parts.box("clod", (1, 0, 0.7), (1.2, 1, 1))
    rain = {"kind": "rain", "match": "*", "depth_m": 1, "remaining": remaining, "over_s": 0.1}
    keys = {"engine": "bullet", "material": "tamped-earth", "event": [rain], "seconds": 0.6}
    assert tumbledown.run(parts, tmp_path, report=False, **keys).summary["verdict"] == verdict


def test_bad_soil_and_rain_are_refused():
    with pytest.raises(InputError, match="falls on no joint in soil"):
        model_of(bank(1.0)._structure(), **bank_keys() | {"material": "concrete"})
    with pytest.raises(InputError, match="Give a size_m from"):
        bank(size=0)
