"""What users have stored keeps opening, and the manual's examples run."""

import re

import bpy
import pytest
from pytest import approx

import tumbledown
from helpers import ROOT, add_table, play, where
from tumbledown.scene.settings import read_settings

STORED = ROOT / "tests" / "stored" / "format-1"


def example(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.search(f"```{language}\n(.*?)```", text, re.DOTALL)[1]


def test_a_stored_result_opens():
    result = tumbledown.load_result(STORED)
    assert result.names.tolist() == ["left", "right", "lintel"]
    assert result.positions_m[0, 2] + result.origin_m == approx((4, 0.15, 2.2))
    assert result.summary["verdict"] == "global collapse"
    assert "bending" in result.broken_in


def test_a_stored_scenario_runs():
    assert tumbledown.build(STORED / "settings.toml")["mass_kg"] == approx(1.32 * 2400)


def test_a_stored_build_simulates_updates_and_clears(scene):
    bpy.ops.wm.open_mainfile(filepath=str(STORED / "scene.blend"))
    assert read_settings(bpy.context.scene).event[0].match == ("right",)
    for step in (bpy.ops.tumbledown.bake, bpy.ops.tumbledown.update):
        step()
        play(45)
        assert where(bpy.data.objects["lintel"])[2] < 1.5
    bpy.ops.tumbledown.clear()
    assert sorted(bpy.data.objects.keys()) == ["left", "lintel", "right"]


def test_the_scenario_example(tmp_path):
    (tmp_path / "example.toml").write_text(example("reference.md", "toml"))
    assert tumbledown.build(tmp_path / "example.toml")["elements"] == 102


@pytest.mark.parametrize(
    ("page", "written"), [("reference.md", "frame-run"), ("blender.md", "baked.blend")]
)
def test_the_python_examples(scene, tmp_path, monkeypatch, page, written):
    monkeypatch.chdir(tmp_path)
    add_table()[0].name, scene.frame_end = "column-1", 30
    exec(example(page, "python"), {})
    assert (tmp_path / written).exists()


def test_the_reference_names_every_key_of_a_summary():
    page = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    assert [key for key in tumbledown.build("arch") if f"`{key}`" not in page] == []


def test_a_stored_run_of_contact_dynamics_opens_and_bakes_again(scene):
    folder = STORED.with_name("format-1-nscd")
    result = tumbledown.load_result(folder)
    assert result.history["reaction_z_n"][0] == approx(1.32 * 2400 * 9.81, rel=1e-3)
    assert result.joint_forces.shape == (37, 4, 6)
    bpy.ops.wm.open_mainfile(filepath=str(folder / "scene.blend"))
    bpy.ops.tumbledown.bake()
    assert "global collapse" in bpy.context.scene.tumbledown.built["summary"]
    bpy.ops.tumbledown.clear()
    assert sorted(bpy.data.objects.keys()) == ["left", "lintel", "right"]
