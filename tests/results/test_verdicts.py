"""A run says that a structure stands only if that was checked, and bolts do not decide it."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import tumbledown
from helpers import model_of, simulate, write_obj
from tumbledown.geometry.solids import box
from tumbledown.model.events import ramp
from tumbledown.results.report.words import sentence
from tumbledown.results.run import open_run
from tumbledown.results.verdict import beds_of, doubts, fates

SLAB = {
    "wall 1": box((-0.1, 0, 0), (0.1, 3, 3)),
    "wall 2": box((5.9, 0, 0), (6.1, 3, 3)),
    "slab": box((-0.1, 0, 3), (6.1, 3, 3.2)),
}
TOWER = {"tower": box((-1, -1, 0), (1, 1, 6))}
# Two flat bars lie on the tower, with most of their length over its edge.
BARS = {f"bar {y}": box((0.8, y, 6), (1.8, y + 0.05, 6.01)) for y in (0, 0.5)}


@pytest.mark.parametrize(
    ("engine", "load", "verdict"),
    [("nscd", 50, "inconclusive"), ("bullet", 50, "inconclusive"), ("nscd", 1, "stands")],
)
def test_a_run_tells_of_a_slab_that_is_too_long_to_break(tmp_path, engine, load, verdict):
    keys = {"supports": "wall*", "load": [{"match": "slab", "dead_kn_m2": load}]}
    summary = simulate(tmp_path, SLAB, 0.1, engine=engine, **keys).summary
    assert summary["verdict"] == verdict
    texts = summary["reason"], *summary["warnings"]
    told = [text for text in texts if "overstressed" in text and "'slab'" in text]
    assert len(told) == 2 * (verdict != "stands")


def test_a_passing_load_overstresses_a_long_piece_too(tmp_path):
    push = {"kind": "push", "match": "slab", "force_kn": [0, 0, -500], "at_s": 0, "over_s": 0.1}
    summary = simulate(tmp_path, SLAB, 0.2, engine="nscd", supports="wall*", event=[push]).summary
    assert (summary["verdict"], summary["joints_broken"]) == ("inconclusive", 0)


def test_a_parapet_that_topples_on_the_spot_has_fallen(tmp_path):
    meshes = TOWER | {"parapet": box((-0.075, -0.75, 6), (0.075, 0.75, 6.6))}
    keys = {"joints": "dry", "tilt": 16, "supports": "tower", "engine": "nscd"}
    result = simulate(tmp_path, meshes, 2.5, **keys)
    assert result.summary["max_displacement_m"] < 0.5
    assert result.summary["verdict"] == "local collapse"
    assert open_run(result.folder).fallen(len(result.times_s) - 1).tolist() == [False, True]


def fates_in(model, position, rotation):
    rows = ~model.groups.support
    return fates(model.structure, model.bodies, position, rotation, None, beds_of(model), rows)


def shifted(model, *along_x):
    """Who has fallen and how far the others have slid, if each is moved so far and not turned."""
    position = model.bodies.centroid + np.outer(along_x, (1, 0, 0))
    fallen, slid = fates_in(model, position, np.tile([1.0, 0, 0, 0], (len(position), 1)))
    return fallen.tolist(), slid.tolist()


DRUMS = {f"drum {k}": box((-1, -1, 2 * k), (1, 1, 2 * k + 2)) for k in range(3)}


@pytest.mark.parametrize(
    ("shifts", "fallen", "slid"),
    [
        ((0.8, 0.8, 0.8), [0, 0, 0], [0.8, 0.8, 0.8]),
        ((0, 0.3, 0.6), [0, 0, 0], [0, 0, 0.6]),
        ((0, 0, 2.1), [0, 0, 1], [0, 0, 0]),  # past its bed, and about to drop
        ((3.1, 3.1, 3.1), [1, 1, 1], [0, 0, 0]),  # pushed off by over half of its height
    ],
)
def test_what_has_only_slid_on_its_bed_has_not_fallen(shifts, fallen, slid):
    assert shifted(model_of(DRUMS, joints="dry"), *shifts) == (fallen, pytest.approx(slid))


def test_a_block_that_is_knocked_away_has_fallen_though_its_tower_has_slid_as_far():
    model = model_of(TOWER | {"block": box((1, 0, 0), (1.6, 0.6, 0.6))}, joints="dry")
    assert shifted(model, 0.7, 0.7)[0] == [False, False]
    assert shifted(model, -0.7, 0.7)[0] == [False, True]


@pytest.mark.parametrize(
    "keys", [{"material": "tamped-earth"}, {"event": [{"kind": "tilt", "degrees": 20}]}]
)
def test_soil_that_spreads_and_what_slides_downhill_have_fallen(keys):
    model = model_of(TOWER, **keys)
    assert all(shifted(model, *[0.8] * len(model.mass))[0])


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.floats(-2.5, 2.5), st.floats(0, 15))
def test_a_slide_neither_hides_a_lean_nor_adds_to_it(slide, degrees):
    """The drums tip about their foot as one. The slip under each is that of the foot."""
    model, turn = model_of(DRUMS, joints="dry"), Rotation.from_euler("y", degrees, degrees=True)
    leaning = turn.apply(model.bodies.centroid)
    leant, moved = (
        np.linalg.norm(np.add(leaning, (x, 0, 0)) - model.bodies.centroid, axis=1)
        for x in (0, slide)
    )
    rotation = np.tile(turn.as_quat()[[3, 0, 1, 2]], (3, 1))
    fallen, _ = fates_in(model, np.add(leaning, (slide, 0, 0)), rotation)
    assert fallen.tolist() == (np.minimum(leant, moved) >= 0.5).tolist()


@pytest.mark.parametrize("engine", ["nscd", "bullet"])
def test_a_run_says_how_far_a_house_has_slid(tmp_path, engine):
    """A push of twice the friction for t slides it by mu g t^2, and it stops after 2 t."""
    meshes, weight_kn = {"house": box((-4, -4, 0), (4, 4, 3))}, 192 * 2.4 * 9.81
    push = {"kind": "push", "match": "house", "at_s": 0.6, "over_s": 0.4}
    keys = {"joints": "dry", "friction": 0.5, "event": [push | {"force_kn": [weight_kn, 0, 0]}]}
    early = simulate(tmp_path, meshes, 1.2, engine=engine, **keys).summary
    assert (early["verdict"], "has slid still moves" in early["reason"]) == ("inconclusive", True)
    result = simulate(tmp_path, meshes, 1.6, engine=engine, **keys)
    summary, run = result.summary, open_run(result.folder)
    assert (summary["verdict"], summary["fallen_mass_fraction"]) == ("stands", 0)
    assert summary["slid_m"] == pytest.approx(0.5 * 9.81 * 0.4**2, rel=0.03)
    assert "100% of the mass has slid on its bed, by up to 0." in " ".join(summary["warnings"])
    assert "has slid by up to" in sentence(run)
    assert not run.fallen(run.last).any()
    # An older result agrees with the summary that was stored with it.
    assert replace(run, subject=replace(run.subject, may_slide=None)).fallen(run.last).all()


def test_turning_about_the_vertical_is_no_toppling():
    model = model_of(TOWER)
    for turn, has_toppled in (((1, 0, 0, 1), False), ((1, 1, 0, 0), True)):
        pose = model.bodies.centroid, np.array([turn]) / np.sqrt(2)
        assert fates_in(model, *pose)[0][0] == has_toppled


@pytest.mark.parametrize("engine", ["statics", "nscd"])
@pytest.mark.parametrize("has_beam", [False, True])
def test_loose_bars_are_named_but_a_loose_beam_decides(tmp_path, engine, has_beam):
    meshes = TOWER | BARS | ({"beam": box((0.5, -1, 6), (2.5, -0.8, 6.3))} if has_beam else {})
    keys = {"joints": "dry", "group": [{"match": "bar*", "material": "steel"}]}
    if engine == "statics":
        summary = tumbledown.check(write_obj(tmp_path / "model.obj", meshes), **keys)
    else:
        summary = simulate(tmp_path, meshes, 0.8, engine=engine, **keys).summary
    assert (summary["verdict"] == "stands") != has_beam
    if not has_beam:
        assert summary["loose_parts"] == list(BARS)
        assert summary["max_displacement_m"] < 1e-3
        assert any("'bar 0', 'bar 0.5' come loose" in text for text in summary["warnings"])


def test_a_floating_slab_voids_the_verdict_of_a_heavy_building_and_a_bolt_does_not():
    keep = {"keep": box((-5, -5, 0), (5, 5, 10))}
    slab, bolt = box((0, 0, 11), (3, 3, 11.2)), box((0, 0, 11), (0.02, 0.02, 11.1))
    assert doubts(model_of(keep | {"slab": slab})) == ["'slab' had no path to a support"]
    assert doubts(model_of(keep | {"bolt": bolt})) == []


def clamped_beam():
    meshes = {f"e{k}": box((0.25 * k, 0, 0), (0.25 * k + 0.25, 0.2, 0.25)) for k in range(14)}
    return meshes, {"supports": ["e0", "e13"], "search": {"ground": False}}, "e4", (0, 0, -1)


def pier():
    meshes = {f"e{k}": box((0, 0, 0.4 * k), (0.6, 0.4, 0.4 * k + 0.4)) for k in range(5)}
    return meshes, {}, "e4", (1, 0, 0)


def portal():
    corners = [(x, 0.4 * k) for x in (0, 2) for k in range(6)]
    corners += [(0.4 * k, 2) for k in range(1, 5)]
    meshes = {f"e{k}": box((x, 0, z), (x + 0.4, 0.4, z + 0.4)) for k, (x, z) in enumerate(corners)}
    return meshes, {}, "e5", (1, 0, 0)


@pytest.mark.parametrize(
    ("specimen", "material", "most_kn"),
    [(clamped_beam, "concrete", 15), (pier, "brick", 4), (portal, "brick", 6)],
)
def test_the_check_and_a_slow_run_agree_on_the_first_joint_to_fail(
    tmp_path, specimen, material, most_kn
):
    meshes, keys, piece, way = specimen()
    keys["material"] = material

    def pushed(kn, **more):
        force = [kn * part for part in way]
        return [{"kind": "push", "match": piece, "over_s": 9, "force_kn": force, **more}]

    event = pushed(most_kn, ramp_s=1)
    run = simulate(tmp_path, meshes, 0.85, engine="nscd", fps=100, event=event, **keys)
    first = run.summary["first_to_fail"]
    load = most_kn * ramp(first.pop("time_s"), 1, 1)
    below, above = (
        tumbledown.check(tmp_path / "model.obj", event=pushed(share * load), **keys)
        for share in (0.95, 1.05)
    )
    assert (below["first_to_fail"], above["first_to_fail"]) == (None, first)


def test_the_check_counts_the_thrust_that_keeps_a_clamped_beam_from_shearing(tmp_path):
    """A slow run of this beam fails in shear at 95 kN. Without its thrust it would at 70."""
    meshes, keys, piece, _ = clamped_beam()
    push = {"kind": "push", "match": piece, "over_s": 9, "force_kn": [0, 0, -80]}
    model = write_obj(tmp_path / "model.obj", meshes)
    summary = tumbledown.check(model, material="reinforced", event=[push], **keys)
    assert (summary["stands"], summary["first_to_fail"]) == (True, None)


def test_a_run_that_ends_before_its_column_has_buckled_does_not_stand(tmp_path):
    """The load is a tenth over Euler's, at which the fall takes seconds."""
    meshes = {"post": box((0, 0, 0), (0.1, 0.1, 6)), "cap": box((0, 0, 6), (0.1, 0.1, 6.1))}
    euler = np.pi**2 * 210e9 * 0.1**4 / 12 / 12**2
    keys = {"load": [{"match": "cap", "dead_kn_m2": 1.1 * euler / 10}], "material": "steel"}
    keys["search"] = {"element_size_m": 1}
    summary = simulate(tmp_path, meshes, 0.1, engine="nscd", **keys).summary
    assert (summary["verdict"], "buckles" in summary["reason"]) == ("inconclusive", True)


def test_a_refined_run_lets_the_long_slab_break(tmp_path):
    source = write_obj(tmp_path / "slab.obj", SLAB)
    slab = tumbledown.Assembly()
    for name, x in (("wall 1", -0.1), ("wall 2", 5.9)):
        slab.box(name, (x, 0, 0), (x + 0.2, 3, 3))
    slab.box("slab", (-0.1, 0, 3), (6.1, 3, 3.2))
    keys = {"supports": "wall*", "load": [{"match": "slab", "dead_kn_m2": 50}], "report": False}
    result = tumbledown.run(slab, tmp_path / "out", seconds=0.6, refine=True, **keys)
    assert result.summary["verdict"].endswith("collapse")
    assert any("cut 'slab' shorter" in text for text in result.summary["warnings"])
    assert not list((tmp_path / "out").glob("earlier-*"))
    with pytest.raises(tumbledown.InputError, match="takes --engine nscd"):
        tumbledown.run(source, tmp_path / "out", refine=True, **keys)
    push = {"kind": "push", "match": "slab", "force_kn": [0, 0, -5], "over_s": 1}
    with pytest.raises(tumbledown.InputError, match="cannot cut a model with the events 'push'"):
        tumbledown.run(slab, tmp_path / "out", refine=True, event=[push], **keys)


def test_loose_bolts_do_not_set_the_tilt_limit(tmp_path):
    """They topple at 5.7 and 11.3 degrees, and the block at the angle of its diagonal."""
    meshes = {"block": box((0, 0, 0), (1, 1, 2.5))}
    meshes |= {f"bolt {k}": box((0.3 * k, 0.4, 2.5), (0.31 * k, 0.42, 2.6)) for k in (1, 2)}
    path = write_obj(tmp_path / "model.obj", meshes)
    summary = tumbledown.check(path, joints="dry", tilt_limit=True)
    assert summary["tilt_limit_degrees"] == pytest.approx(np.degrees(np.arctan(0.4)), abs=0.2)
    assert (summary["stands"], summary["loose_parts"]) == (True, [])
    assert "'bolt 1', 'bolt 2' come loose from a tilt of about 6 degrees" in summary["warnings"][0]


def test_a_section_past_its_squash_load_is_used_by_its_thrust_and_moment_added(tmp_path):
    """The load is three times the squash load, and its moment 0.6 of the plastic one."""
    meshes = {"stub": box((0, 0, 0), (0.1, 0.1, 0.1))}
    steel = {"base": "steel-s235", "tension_mpa": 235, "compression_mpa": 235, "ultimate_mpa": 235}
    load = {"match": "stub", "point_kn": 3 * 2350, "at_m": [0.055, 0.05, 0.1]}
    keys = {"material": "s", "materials": {"s": steel}, "load": [load]}
    (joint,) = tumbledown.check(write_obj(tmp_path / "model.obj", meshes), **keys)["most_used"]
    assert (joint["utilisation"], joint["mode"]) == (pytest.approx(3.6, rel=0.01), "compression")
