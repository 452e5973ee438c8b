"""A scene's colliders and fields outside a bake, and the work that a turning collider does."""

import bpy
import numpy as np
import pytest
from pytest import approx
from shots import add_sheet, add_wall, bake, give_body, key, select

import tumbledown
from helpers import add_box


def add_post(scene, engine="nscd"):
    scene.tumbledown.engine, scene.tumbledown.joints = engine, "dry"
    return add_box("post", (0, 0, 0), (0.3, 0.3, 2))


def save(folder):
    select()
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "shot.blend"))
    return folder / "shot.blend"


def study_of(folder, **options):
    (path := folder / "study.toml").write_text(
        'scenario = "shot.blend"\n[[sweep]]\nkey = "strength"\nvalues = [1]\n'
    )
    return tumbledown.run_study(path, folder / "out", workers=1, **options)


def test_the_work_of_a_swinging_arm_is_the_energy_that_it_gives(scene):
    """It turns about its own centre, so its travel does no work."""
    scene.tumbledown.engine, scene.tumbledown.joints = "nscd", "dry"
    scene.tumbledown.use_friction, scene.tumbledown.friction = True, 0
    block = add_box("Block", (1.5, 0.2, 0), (2, 0.7, 0.5))
    key(
        add_box("Arm", (-2, -0.1, 0.1), (2, 0.1, 0.4)),
        "rotation_euler",
        {1: (0, 0, 0), 9: (0, 0, 1)},
    )
    select(block)
    summary = bake(scene, 9)[0].summary
    energy = summary["energy_j"]
    assert energy["kinetic"] > 0.5 * 300 * (1.5 * 3) ** 2  # it keeps ahead of the arm at 3 rad/s
    assert summary["energy_error"] < 0.01


def add_late_ram():
    """It arrives after the post has stood still for longer than a study waits."""
    key(
        add_box("Ram", (-1, 0, 1.5), (-0.5, 0.3, 1.9)),
        "delta_location",
        {96: (0, 0, 0), 108: (2, 0, 0)},
    )


@pytest.mark.long
def test_a_run_and_a_study_of_a_blend_have_its_colliders_fields_and_ground(scene, tmp_path):
    add_post(scene)
    scene.render.fps = 25  # as a study's
    add_late_ram()
    add_sheet("Grid", lambda x, y: -0.2 * np.maximum(np.hypot(x, y) - 0.5, 0) * (x > 1), 6, 12)
    give_body(add_box("Crate", (-4, -4, 0.5), (-3, -3, 1.5)), "ACTIVE")
    bpy.ops.object.effector_add(type="TURBULENCE")
    bpy.context.object.field.size, bpy.context.object.field.strength = 9, 2000
    run = tumbledown.run(save(tmp_path), tmp_path / "run", report=False)
    assert run.summary["verdict"] == "global collapse"
    summary = study_of(tmp_path)
    assert not any("do not act" in line for line in summary["warnings"])
    worst = tumbledown.load_result(tmp_path / "out/worst")
    assert np.array(worst.positions_m[:130]) == approx(np.array(run.positions_m[:130]), abs=1e-4)
    assert worst.summary["verdict"] == "global collapse"


def test_an_analysis_without_them_names_them(scene, tmp_path):
    add_post(scene, "bullet")
    add_late_ram()
    bpy.ops.object.effector_add(type="WIND")
    bpy.context.object.name = "Gale"
    warnings = tumbledown.check(save(tmp_path))["warnings"]
    assert any("'Ram', 'Gale' do not act here" in line for line in warnings)


@pytest.mark.long
def test_a_study_on_bullet_names_them(scene, tmp_path):
    add_post(scene, "bullet")
    bpy.ops.object.effector_add(type="WIND")
    bpy.context.object.name = "Gale"
    save(tmp_path)
    warnings = study_of(tmp_path, report=False)["warnings"]
    assert any("'Gale' do not act here. For them, study with contact" in line for line in warnings)


@pytest.mark.long
def test_a_run_on_bullet_does_not_blame_the_weight_for_what_a_wind_breaks(scene, tmp_path):
    add_wall(scene, "bullet")
    bpy.ops.object.effector_add(type="WIND", rotation=(np.pi / 2, 0, 0))
    bpy.context.object.field.strength = 24 * 5e4
    summary = tumbledown.run(save(tmp_path), tmp_path / "run", seconds=0.4, report=False).summary
    assert summary["joints_broken"] >= 10
    assert summary["verdict"] == "global collapse"
