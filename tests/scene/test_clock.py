"""Events, colliders and the user's bodies start on the same frame in both engines."""

import bpy
import numpy as np
import pytest
from pytest import approx
from shots import bake, first_moved, give_body, key, ops, select, summary

import tumbledown
from helpers import ROOT, add_box, where
from tumbledown.model.limits import GRAVITY
from tumbledown.pipeline.blender.bake import bake_scene
from tumbledown.scene.timeline import read_timeline

long = pytest.mark.long
KINDS = ("remove", "strike", "blast", "shake", "collider")


def add_stack(scene, engine="bullet", first=1, fps=24):
    """A block of 300 kg that lies loose on a post."""
    scene.frame_start, scene.frame_current, scene.render.fps = first, first, fps
    scene.tumbledown.engine, scene.tumbledown.joints = engine, "dry"
    scene.tumbledown.supports = "post"
    blocks = add_box("post", (-1, -1, 0), (1, 1, 1)), add_box("top", (0, 0, 1), (0.5, 0.5, 1.5))
    select(*blocks)
    return blocks[1]


def add_event(scene, kind, frame):
    """Each moves the block by well over 5 mm within a frame."""
    if kind == "collider":
        ram = add_box("Ram", (-0.52, 0.1, 1.1), (-0.02, 0.4, 1.4))
        key(ram, "delta_location", {frame: (0, 0, 0), frame + 4: (0.4, 0, 0)})
        select(scene.objects["post"], scene.objects["top"])
        return
    event = scene.tumbledown.event.add()
    event.kind = "pulse" if kind == "shake" else kind
    settings = {
        "remove": {"match": "post"},
        "strike": {"use_from_m": True, "from_m": (-0.25, 0.25, 1.25), "velocity_m_s": (8, 0, 0)}
        | {"radius_m": 0.2, "mass_kg": 300, "match": ""},
        "blast": {"point_m": (-2, 0.25, 1.25), "charge_kg": 20},
        "shake": {"acceleration_m_s2": (60, 0, 0), "over_s": 0.1},
    }
    for name, value in settings[kind].items():
        assert hasattr(event, name), name
        setattr(event, name, value)
    event.frame = frame
    assert event.frame == frame


def path_of(item, frames):
    places = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        places.append(where(item))
    return np.array(places)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("first", "fps", "after"),
    [
        (1, 24, 0),
        *(
            pytest.param(*row, marks=long)
            for row in ((1, 24, 1), (1, 24, 4), (1, 24, 24), (0, 30, 0), (1001, 25, 0), (2, 12, 4))
        ),
    ],
)
def test_both_engines_act_on_the_frame_that_was_typed(scene, kind, first, fps, after):
    add_stack(scene, first=first, fps=fps)
    scene.tumbledown.use_friction, scene.tumbledown.friction = True, 0
    add_event(scene, kind, first + after)
    speeds = []
    for scene.tumbledown.engine in ("nscd", "bullet"):
        result, positions = bake(scene, first + after + 3)
        assert first_moved(positions, by=0.004) == after + 2
        assert result.times_s == approx(np.arange(after + 4) / fps)
        assert not any("frames late" in line for line in summary(scene)["warnings"])
        speeds.append(fps * (positions[-1] - positions[-2])[list(result.names).index("top")])
    # Bullet undoes a fifth of an overlap in each substep, which can add a fifth to the speed.
    assert speeds[1] == approx(speeds[0], abs=0.2 * np.linalg.norm(speeds[0]))


@pytest.mark.parametrize("first", [0, 1, pytest.param(1001, marks=long)])
def test_playing_and_every_way_to_bake_give_the_fall_of_a_stone(scene, first, tmp_path):
    top = add_stack(scene, first=first)
    add_event(scene, "remove", first)
    ops.build()
    frames, cache = range(first, first + 7), scene.rigidbody_world.point_cache
    scene.frame_end = frames[-1]
    played = path_of(top, frames)
    fall = GRAVITY * (np.arange(7) / 24) ** 2 / 2
    assert played[0, 2] - played[:, 2] == approx(fall, abs=3e-3)
    assert (cache.is_outdated, cache.is_frame_skip, cache.frame_start) == (False, False, first)
    assert path_of(top, frames[::-1])[::-1] == approx(played)
    scene.frame_set(first + 4, subframe=0.5)  # as motion blur reads it
    assert where(top) == approx(played[4:6].mean(axis=0), abs=1e-4)
    scene.frame_set(first)
    with bpy.context.temp_override(point_cache=cache):
        bpy.ops.ptcache.bake(bake=True)
    assert path_of(top, frames) == approx(played)
    ops.bake()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "baked.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "baked.blend"))
    assert path_of(bpy.data.objects["top"], frames) == approx(played)


def test_the_pre_roll_loads_a_structure_just_as_the_visible_half_second_does(scene):
    """A cantilever swings for long in Bullet, so it remembers how gravity came on."""
    scene.tumbledown.supports, scene.tumbledown.search.ground = "link 0", False
    scene.tumbledown.material, scene.tumbledown.thresholds = "steel-s355", "single"
    for k in range(7):
        add_box(f"link {k}", (k, 0, 3), (k + 1, 0.2, 3.2))
    unseen = bake(scene, 5)[1]
    scene.tumbledown.same_frames = False
    seen = bake(scene, 17)[1]
    sag = np.abs(seen[-1] - seen[0]).max()
    assert sag > 1e-3
    assert unseen[1:] == approx(seen[13:], abs=sag / 500)


def test_a_joint_that_the_weight_breaks_is_recorded_at_the_start(scene):
    add_box("hook", (0, 0, 1), (1, 1, 2))
    add_box("weight", (0, 0, 0), (1, 1, 1))
    materials = {"own": {"base": "concrete", "tension_mpa": 2400 * GRAVITY / 3e6}}
    tumbledown.build(supports="hook", material="own", materials=materials, search={"ground": False})
    result, positions = bake(scene, 7)
    assert result.broken_at_s == approx([0])
    assert np.ptp(positions[..., 2], axis=0).max() == approx(GRAVITY / 32, abs=0.03)


def test_nothing_else_starts_early(scene):
    """Bodies, wind, and animation before the first frame all wait, as do pieces in the air."""
    top = add_stack(scene, first=20)
    lone = add_box("lone", (3, 0, 5), (4, 1, 6))
    pair = [add_box(f"pair {z}", (3, 3, z), (4, 4, z + 1)) for z in (5, 6)]
    stones = [add_box(f"Stone {k}", (6 + 2 * k, 0, 5), (7 + 2 * k, 1, 6)) for k in range(2)]
    for stone, may_sleep in zip(stones, (False, True), strict=True):
        give_body(stone, "ACTIVE", linear_damping=0, use_deactivation=may_sleep)
    ghost = add_box("Ghost", (0.1, 0.1, 1.1), (0.4, 0.4, 1.4))
    key(ghost, "delta_location", {19: (0, 0, 0), 20: (-3, 0, 0)})  # it leaves the block at the last
    bpy.ops.object.effector_add(type="WIND", rotation=(-np.pi / 2, 0, 0))
    wind = bpy.context.object.field
    wind.strength, wind.flow = 24, 0  # 1 N, on stones of 1 kg
    select(top, lone, *pair, scene.objects["post"])
    bake(scene, 26)
    half_squares = (np.arange(7)[:, None] / 24) ** 2 / 2
    for item, push, error in (
        (stones[0], 1, 3e-3),
        (stones[1], 1, 3e-3),
        (lone, 0, 3e-3),
        (pair[0], 0, 0.025),
    ):
        path = path_of(item, range(20, 27))
        assert path - path[0] == approx(half_squares * (0, push, -GRAVITY), abs=error)
    assert np.ptp(path_of(top, range(20, 27)), axis=0).max() < 1e-3
    assert (stones[0].rigid_body.enabled, wind.apply_to_location) == (True, True)


def test_a_bake_that_is_stopped_in_the_pre_roll_leaves_nothing_behind(scene):
    top = add_stack(scene)
    give_body(stone := add_box("Stone", (6, 0, 5), (7, 1, 6)), "ACTIVE", linear_damping=0)
    select(top, scene.objects["post"])
    add_event(scene, "remove", 1)
    ops.build()
    work = bake_scene(scene)
    next(done for stage, done in work if stage == "Letting gravity come on" and done > 0.5)
    work.close()
    assert (scene.frame_current, scene.frame_subframe) == (1, 0)
    for item in (top, stone):
        path = path_of(item, range(1, 8))
        assert path[0, 2] - path[-1, 2] == approx(GRAVITY / 32, abs=3e-3)


def test_older_files_keep_their_timing_and_a_new_one_its_own(scene, tmp_path):
    def reopened():
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "again.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "again.blend"))
        return bpy.context.scene

    scene.tumbledown.event.add().at_s = 0.25
    scene = reopened()
    assert read_timeline(scene).frame_at(0.25) == 7
    assert read_timeline(scene).frame_at(1) == 25
    # As stored before there was a pre-roll: its events wait for gravity.
    scene.tumbledown.property_unset("pre_roll")
    bpy.data.libraries.write(str(tmp_path / "waiting.blend"), {scene})
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "waiting.blend"))
    scene = reopened()
    assert read_timeline(scene).frame_at(0.25) == 13
    add_stack(scene)
    scene.tumbledown.event[0].match = "post"
    ops.build()
    assert any("6 frames late. Tick Settle" in line for line in summary(scene)["warnings"])
    assert first_moved(bake(scene, 15)[1]) == 14
    scene.tumbledown.pre_roll = True
    assert first_moved(bake(scene, 15)[1]) == 8
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "tests/stored/format-1/scene.blend"))
    old = bpy.context.scene
    ops.clear()
    old.render.fps, old.tumbledown.event.add().at_s = 24, 1
    old = reopened()
    assert read_timeline(old).frame_at(1) == 37
    old.tumbledown.same_frames = True
    assert read_timeline(old).frame_at(0) == 1
