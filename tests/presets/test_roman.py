"""The monuments and their parts. Their long studies are `validation/papers.py`."""

import json

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from pytest import approx

import tumbledown
from helpers import ROOT, G, assert_tight, command, engine_of, farthest, frames_of, model_of
from tumbledown import InputError
from tumbledown.geometry.solids import box
from tumbledown.presets.catalogue import PRESETS, design_of


def engine(name, **parameters):
    design = design_of(name, parameters)
    return engine_of(design.structure(), frame=0.05, **design.settings())


@pytest.mark.parametrize(("name", "blocks"), [("arles-aqueduct", 2974), ("nimes-arena", 2670)])
@pytest.mark.long
def test_a_monument_has_about_the_papers_blocks_and_stands_on_its_weight(name, blocks):
    started = engine(name)
    model, frames = started.model, frames_of(started, 0.15)
    assert len(model.structure) == approx(blocks, rel=0.04)
    assert_tight(model, 0.02)  # where the arena bends
    assert (set(model.joints.friction), set(model.groups.density)) == ({0.7}, {2000})
    weight = G * model.mass[~model.groups.support].sum()
    assert frames[-1].measures["reaction_z_n"] == approx(weight, rel=0.01)
    assert farthest(frames) < 2e-4


@pytest.mark.parametrize("name", ["nimes-arena-2d", "barrel-vault", "dome", "pier", "bonded-wall"])
def test_a_section_or_a_part_stands(name):
    assert farthest(frames_of(engine(name), 0.5)) < 1e-3


@settings(max_examples=8, phases=[Phase.generate])
@given(st.floats(2, 7), st.floats(1, 2.5), st.floats(0.7, 1.2), st.integers(1, 2))
def test_an_aqueduct_fills_its_outline(span, width, block, arches):
    given = {"span_m": span, "width_m": width, "block_m": block, "arches": arches, "conduit_m": 0}
    design = design_of("arles-aqueduct", given)
    model = model_of(design.structure(), **design.settings())
    length, _, height = np.ptp(model.structure.vertices, axis=0) - (0.16, 0, 0)
    opening = span * 2.7 + np.pi * span**2 / 8
    imposts = (arches + 1) * 0.3 * (2.26 * (width + 0.16) - 2.1 * width)
    assert model.bodies.volume.sum() - imposts == approx(
        width * (length * height - arches * opening), rel=0.01
    )
    assert_tight(model)


@pytest.mark.long
def test_sixty_bays_close_the_papers_ellipse():
    design = design_of("nimes-arena", {"bays": 60})
    structure = design.structure()
    assert np.ptp(structure.vertices, axis=0)[:2] == approx((133.3 + 0.9, 101.4 + 0.9), abs=0.3)
    assert design.settings()["supports"] == []
    low, high = structure.bounds()
    seam = structure.take(np.flatnonzero((low[:, 1] > 0) & (np.abs(low + high)[:, 0] < 18)))
    model = model_of(seam, joints="dry")
    assert_tight(model, 0.02)
    touching = np.bincount(model.joints.pairs[model.joints.pairs >= 0])
    assert touching[(np.abs(model.bodies.centroid[:, 0]) < 6)].min() >= 3


def test_the_arenas_section_opens_first_at_its_upper_arch_or_outer_wall(tmp_path):
    result = tumbledown.run(
        "nimes-arena-2d", tmp_path, parameters={"motion": "phases"}, seconds=2, report=False
    )
    moved = np.abs(result.positions_m - result.positions_m[0])
    assert moved[25].max() < 1e-3  # the vertical phase
    sway = moved[..., 1]
    first = np.flatnonzero(sway.max(axis=1) > 0.01)[0]  # the frame in which a joint has opened
    assert result.names[sway[first].argmax()].startswith(("attic", "upper-arch"))
    assert moved[..., 0].max() < 1e-6


@pytest.mark.long
def test_motion_collapse_brings_down_the_upper_arch_of_the_arenas_section(tmp_path):
    result = tumbledown.run(
        "nimes-arena-2d", tmp_path, parameters={"motion": "collapse"}, seconds=5, report=False
    )
    dropped = result.positions_m[0, :, 2] - result.positions_m[..., 2] > 0.5
    first = dropped[dropped.any(axis=1)][0]
    assert all(name.startswith("upper-arch") for name in result.names[first])
    assert not any(name.startswith(("pier", "lintel")) for name in result.names[dropped[-1]])
    summary = result.summary
    assert (summary["verdict"], summary["elements_crushed"]) == ("local collapse", 0)
    assert summary["slid_m"] > 0.5  # what is under that arch slides, and stands


def test_only_rigid_blocks_in_the_papers_motions_cannot_crush():
    def strength(name, motion):
        settings = design_of(name, {"motion": motion}).settings()
        (material,) = model_of(
            {"block": box((0, 0, 0), (1, 1, 1))},
            **{key: settings[key] for key in ("material", "materials") if key in settings},
        ).groups.materials
        assert (material.density, material.friction, material.young) == (2000, 0.7, 25e9)
        return material.compression

    assert strength("nimes-arena", "none") == strength("nimes-arena-deformable", "phases") == 6e6
    assert strength("nimes-arena", "phases") == strength("arles-aqueduct-2d", "quake") == 1e12


def test_a_deformable_step_is_rough_by_the_same_tolerance_as_a_rigid_one():
    started = engine("nimes-arena-deformable")
    frames_of(started, 0.05)
    world, convergence = started.world, started.convergence
    for times, rough_steps in ((4, 0), (6, 1)):
        world.residual = times * 2e-4
        convergence.count_step()
        assert convergence.rough_steps == rough_steps


def test_the_three_phases_and_the_record():
    phases = tumbledown.motion("arles-aqueduct", parameters={"motion": "phases"})["components"]
    assert [component["arias_m_s"] for component in phases] == approx(
        [np.pi / 2 / 9.80665 * 25] * 3, rel=2e-3
    )
    quake = tumbledown.motion("nimes-arena", parameters={"motion": "quake"})["components"]
    assert (quake[2]["pga_m_s2"], quake[2]["duration_s"]) == approx((7, 4), rel=0.02)


def test_parameters_are_listed_set_and_checked():
    listed = json.loads(command("presets", "pier", "--json").stdout)["parameters"]
    assert listed[2] | {"about": ""} == {
        "name": "height_m",
        "value": 4.8,
        "about": "",
        "range": [0.1, 100],
        "choices": [],
    }
    done = command("check", "pier", "--set", "height_m=3", "--set", "Length_m = 1", "--json")
    assert json.loads(done.stdout)["volume_m3"] == approx(6)
    assert "is no preset" in command("check", "house.obj", "--set", "a=1").stderr
    for wrong, said in (
        ({"bay": 3}, "Did you mean 'bays'"),
        ({"bays": 61}, "from 1 to 60"),
        ({"bays": 2.5}, "whole"),
    ):
        with pytest.raises(InputError, match=said):
            tumbledown.build("nimes-arena", parameters=wrong)
    with pytest.raises(InputError, match="over 1,000,000 blocks"):
        design_of("pier", {"length_m": 200, "block_m": 0.05, "course_m": 0.05}).structure()


def test_the_manual_names_every_preset_and_parameter():
    text = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "docs").rglob("*.md"))
    names = {
        parameter["name"] for name in PRESETS for parameter in design_of(name, {}).parameters()
    }
    assert [name for name in (*PRESETS, *names) if f"`{name}`" not in text] == []
