"""The Great Wall, on short sections. The whole scenarios are `validation/great_wall.py`."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from pytest import approx

import tumbledown
from helpers import (
    ROOT,
    G,
    assert_tight,
    engine_of,
    farthest,
    frames_of,
    model_of,
    shifts,
    write_obj,
)
from tumbledown import InputError
from tumbledown.formats.scenario import write_scenario
from tumbledown.geometry.cells import fill_box
from tumbledown.geometry.solids import box
from tumbledown.model.structure import Mesh
from tumbledown.pipeline.scenario import make_scenario
from tumbledown.pipeline.source import find_source
from tumbledown.presets.catalogue import design_of

SHORT = {"length_m": 2, "width_m": 2, "base_m": 1.3, "ridge_m": 0}


def model(name="great-wall-flat", **parameters):
    design = design_of(name, parameters)
    return model_of(design.structure(), **design.settings())


def fallen(seconds=1.2, **parameters):
    """The parts of which something has moved by 0.3 m."""
    design = design_of("great-wall-flat", SHORT | parameters)
    engine = engine_of(design.structure(), frame=0.1, **design.settings())
    far = np.linalg.norm(shifts(frames_of(engine, seconds))[-1], axis=1) > 0.3
    return {name.split("-")[0] for name in engine.model.structure.names[far]}


def test_the_flat_wall_has_the_papers_sizes_masses_and_bonds():
    wall = model()
    part = wall.structure.labels["collection"]
    body = wall.structure.take(np.flatnonzero(~wall.groups.support))
    assert np.ptp(body.vertices, axis=0) == approx((9.3, 4, 5.5))
    assert len(body) == approx(3000, rel=0.05)
    assert len(np.unique(wall.bodies.centroid[part == "front-stone", 2].round(5))) == 12
    for name, mass in (
        ("battlement-outer", 12.1),
        ("pavement", 12.1),
        ("parapet-cap", 21.5),
        ("rear-stone", 145),
    ):
        assert np.median(wall.mass[part == name]) == approx(mass, rel=0.05)
    in_fill = np.isin(part, ("core", "rubble", "bedding"))[wall.joints.pairs].any(axis=1)
    assert wall.joints.friction == approx(np.where(in_fill, 0.32, 0.86))
    tension = wall.joints.unloaded[:, 1] / wall.joints.contacts.area
    assert tension == approx(np.where(in_fill, 0.1e6, 0.36e6))
    assert_tight(wall)


def test_the_sloped_wall_has_level_steps_of_three_to_five_courses():
    wall = model("great-wall-sloped")
    part, (_, high) = wall.structure.labels["collection"], wall.structure.bounds()
    assert np.diff(np.unique(high[part == "step", 2].round(6))) == approx(0.08, abs=0.005)
    risers = np.unique(wall.structure.bounds()[0][part == "step", 0].round(6), return_counts=True)
    assert 3 <= 6 * np.tan(np.radians(20)) / 0.08 / (risers[1] > 70).sum() <= 5
    body = wall.structure.take(np.flatnonzero(~wall.groups.support)).vertices
    body[:, 2] -= body[:, 0] * np.tan(np.radians(20))
    assert np.ptp(body, axis=0) == approx((6, 5, 3.9))
    assert_tight(wall)


@settings(max_examples=8, phases=[Phase.generate])
@given(
    st.fixed_dictionaries(
        {
            "seed": st.integers(0, 99),
            "slope_degrees": st.floats(0, 35),
            "bulge_m": st.floats(0, 0.6),
            "battlement_lean_degrees": st.floats(0, 40),
            "parapet_lean_degrees": st.floats(0, 40),
            "header_every": st.integers(0, 3),
            "buttresses": st.integers(0, 1),
            "left_end": st.booleans(),
            "wythes_parted": st.booleans(),
            "cracked_feet": st.booleans(),
        }
    )
)
def test_any_starting_shape_is_tight(parameters):
    assert_tight(model(**SHORT | parameters))


def test_a_measured_bulge_and_lean_are_the_starting_shape():
    structure = design_of(
        "great-wall-flat", {"bulge_m": 0.383, "battlement_lean_degrees": 10}
    ).structure()
    part, (low, high) = structure.labels["collection"], structure.bounds()
    assert -(low[part == "front-stone", 1] + structure.origin[1]).min() == approx(0.383, abs=0.005)
    top = high[part == "battlement-cap", 1] + structure.origin[1]
    assert top == approx(1.6 * np.sin(np.radians(10)) + 0.34 * np.cos(np.radians(10)))


@pytest.mark.parametrize(("cohesion", "slides"), [(0.5, True), (2.0, False)])
def test_the_fill_slides_near_coulombs_cohesion(cohesion, slides):
    """A free face of soil needs the cohesion gamma H / 4 x tan(45 - phi / 2)."""
    needed = 1900 * G * 2 / 4 * np.tan(np.pi / 4 - np.arctan(0.32) / 2) / 1e6
    soil = {
        "base": "great-wall-earth",
        "shear_mpa": cohesion * needed,
        "tension_mpa": 2 * cohesion * needed,
    }
    soil |= {"fracture_n_m": 1000}
    pieces = fill_box(np.zeros(3), np.array([2.0, 2, 2]), 0.4, np.random.default_rng(1))
    engine = engine_of(
        pieces,
        frame=0.1,
        material="soil",
        materials={"soil": soil},
        search={"distance_m": 0.002, "prepare": False},
    )
    assert (farthest(frames_of(engine, 1)) > 0.3) == slides


@pytest.mark.parametrize("pressure", [0.093, 0.037])
@pytest.mark.long
def test_the_shear_test_peaks_at_its_strength_and_slides_at_its_friction(tmp_path, pressure):
    result = tumbledown.run(
        "great-wall-shear-test", tmp_path, parameters={"pressure_mpa": pressure}, report=False
    )
    (joint,) = np.flatnonzero((np.sort(result.joint_pairs) == (0, 1)).all(axis=1))
    stress = np.hypot(*result.joint_forces[:, joint, :2].T) / (19.3e3 / 0.36)
    assert stress.max() == approx(0.36 + 0.86 * (pressure - 0.093), rel=0.02)
    assert result.broken_in[joint] == "shear"
    assert np.median(stress[-50:]) / pressure == approx(0.86, rel=0.02)


def test_a_cracked_battlement_topples_and_repointing_holds_it():
    leaning = {"battlement_lean_degrees": 15, "parapet_lean_degrees": 15, "mortar": 0}
    assert fallen(**leaning) == {"battlement"}
    assert fallen(0.6, **leaning, repointing_mpa=0.36) == set()


@pytest.mark.parametrize(
    ("changes", "falls"),
    [({}, True), ({"settlement_m": 0}, False), ({"cracked_feet": False}, False)],
)
def test_a_settlement_tips_the_parapets_if_their_feet_are_cracked(changes, falls):
    """Their centres lie over the facing's inner edge. A sound foot is then used to 40%."""
    sunk = {"settlement_m": 0.2, "cracked_feet": True, "base_m": 0.9} | changes
    assert ("battlement" in fallen(1.5, **sunk)) == falls


@pytest.mark.long
def test_headers_make_cracked_wythes_act_as_one():
    """With its centroid 0.744 m up, one wythe topples at 6.5 degrees, and both at 12.9."""
    leaning = {"battlement_lean_degrees": 12.4, "mortar": 0}
    assert "battlement" in fallen(2.5, **leaning)
    assert fallen(2.5, **leaning, header_every=2) == set()


@pytest.mark.long
def test_a_washed_fill_bursts_the_facing_unless_it_is_grouted():
    washed = {"cohesion": 0.01, "base_m": 2.3, "width_m": 3, "facing_mortar": 0}
    assert {"front", "rubble"} <= fallen(**washed)
    assert fallen(0.8, **washed, grout_mpa=0.1) == set()


@pytest.mark.parametrize("changes", [{"bulge_m": 0.3}, {"slope_degrees": 20, "left_end": False}])
def test_a_fill_of_soil_is_tight_and_has_a_core_between_rubble(changes):
    wall = model(**SHORT | changes, fill="soil")
    in_core = wall.structure.labels["collection"] == "core"
    assert wall.bodies.volume[in_core].sum() == approx(2 * 0.96 * 1.22, rel=0.02)
    assert wall.groups.density[wall.structure.labels["collection"] == "rubble"] == approx(1700)
    assert_tight(wall)


def test_on_an_open_slope_the_rubble_slips_toward_the_facings_and_the_core_along_them():
    wall = model(**SHORT, slope_degrees=20, left_end=False, fill="soil")
    parts = wall.structure.labels["collection"][wall.joints.pairs]
    across = np.abs(wall.joints.contacts.axes[:, 2, 1])
    is_aslant = (across > 0.1) & (across < 0.9)
    assert is_aslant[(parts == "rubble").all(axis=1)].any()
    assert not is_aslant[(parts == "core").all(axis=1)].any()


def test_rain_finds_a_depth_for_every_joint_behind_an_open_end():
    wall = model("great-wall-stone-collapse-left", length_m=2, lost_facing_m=0, ridge_m=0)
    assert np.isfinite(wall.schedule.depths[0][wall.joints.in_soil]).all()


def test_rain_brings_down_the_rubble_and_the_facing_of_a_section_but_not_its_core():
    design = design_of("great-wall-bulge", SHORT | {"base_m": 3.9, "width_m": 4, "bulge_m": 0})
    keys = design.settings() | {"supports": [], "nscd": {"step_s": 0.003}}
    keys["group"] = [group for group in keys["group"] if group["name"] != "ends"]
    keys["search"] |= {"plane": "x", "plane_at_m": 0.3}
    engine = engine_of(design.structure(), frame=0.1, **keys)
    fell = (
        np.linalg.norm(shifts(frames_of(engine, 1.5))[-1, : len(engine.model.mass)], axis=1) > 0.5
    )
    part, mass = engine.model.structure.labels["collection"], engine.model.mass
    facing, rubble, core = (
        np.average(fell, weights=mass * (part == name))
        for name in ("front-stone", "rubble", "core")
    )
    assert facing > 0.8
    assert rubble > 0.4
    assert core < 0.05


def test_the_wall_stands_on_the_users_terrain(tmp_path):
    corners = np.array([(x, y, 50 - 0.2 * y) for x in (-30, 30) for y in (-30, 30)], float)
    write_obj(tmp_path / "Site.obj", {"hill": Mesh(corners, np.array([(0, 2, 3), (0, 3, 1)]))})
    keys = "".join(f"{key} = {value}\n" for key, value in SHORT.items())
    (tmp_path / "wall.toml").write_text(
        f'source = "great-wall-flat"\n[parameters]\nterrain = "Site.obj"\n{keys}'
    )
    result = tumbledown.run(tmp_path / "wall.toml", tmp_path / "run", seconds=0.1, report=False)
    assert (result.summary["verdict"], result.summary["unsupported_elements"]) == ("stands", 0)
    site = design_of("great-wall-flat", SHORT | {"terrain": str(tmp_path / "Site.obj")}).structure()
    _, y, z = (site.vertices + site.origin).T
    assert (z[y < -7.9].max(), z[y > 9.9].max()) == approx((0.2 * 9, -0.2 * 9))
    write_obj(tmp_path / "Site.obj", {"far": box((100, 0, 0), (110, 10, 1))})
    with pytest.raises(InputError, match="no surface at X = Y = 0"):
        tumbledown.build(tmp_path / "wall.toml")


@pytest.mark.long
def test_a_short_intact_wall_stands_under_bullet(tmp_path):
    small = SHORT | {"base_m": 0.9, "width_m": 1.5, "parapet_m": 0.3, "battlement_m": 0.3}
    summary = tumbledown.run(
        "great-wall-flat", tmp_path, parameters=small, engine="bullet", seconds=0.2, report=False
    ).summary
    assert (summary["verdict"], summary["joints_broken"], summary["constraints"]) == (
        "stands",
        0,
        3 * summary["joints"],
    )


@pytest.mark.parametrize(
    "repair", [{"grout_mpa": 0.1}, {"repointing_mpa": 0.36}, {"cohesion": 1}, {"buttresses": 2}]
)
def test_a_repair_on_a_results_settings_is_the_repair_on_the_preset(tmp_path, repair):
    def scenario(source, **options):
        return make_scenario(find_source(source), None, options)

    overrides = {"seconds": 2, "event": [{"kind": "tilt", "degrees": 3}]}
    settings = scenario("great-wall-bulge", parameters={"length_m": 5}, **overrides)
    write_scenario(settings, path := tmp_path / "settings.toml")
    assert scenario(path) == settings
    repaired = scenario("great-wall-bulge", parameters={"length_m": 5} | repair, **overrides)
    assert scenario(path, parameters=repair) == repaired


@pytest.mark.parametrize("name", ["great-wall-bulge", "great-wall-stone-collapse-left"])
def test_the_fill_follows_the_engine_unless_it_is_stated(tmp_path, name):
    def scenario(source=name, **options):
        return make_scenario(find_source(source), None, options)

    blocks = {"fill": "blocks"}
    assert design_of(name, scenario().parameters).fill == "soil"
    assert scenario(engine="bullet") == scenario(engine="bullet", parameters=blocks)
    assert scenario(engine="bullet", parameters={"fill": "soil"}).group == scenario().group
    write_scenario(scenario(), path := tmp_path / "settings.toml")
    assert scenario(path, engine="bullet") == scenario(engine="bullet")
    # Before there was a soil, a result's settings had the groups of blocks, and stated no fill.
    write_scenario(replace(scenario(parameters=blocks), parameters={}), path)
    assert scenario(path) == scenario(parameters=blocks)
    grout = {"grout_mpa": 0.2}
    assert scenario(path, parameters=grout) == scenario(parameters=blocks | grout)


def test_a_stored_settlement_still_sinks_its_whole_fill():
    path = ROOT / "tests" / "stored" / "format-1-settlement.toml"
    for length in ({}, {"length_m": 3}):
        scenario = make_scenario(find_source(path), None, {"parameters": length})
        wall = design_of("great-wall-settlement", scenario.parameters)
        assert (wall.settled_top, scenario.joint) == (wall.fill_top, ())
        assert [(e.match[0], e.by_m[2]) for e in scenario.event] == [("core-*", -0.2)]
    summary = tumbledown.check(path)  # beside what release 8883fea gave
    assert (summary["elements"], summary["joints"]) == (845, 2179)
    assert summary["mass_kg"] == pytest.approx(272_635, abs=1)
