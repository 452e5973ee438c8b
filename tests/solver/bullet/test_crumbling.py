"""Under Bullet a crushed member becomes rubble at once, and stays on its floor."""

import bpy
import numpy as np
import pytest
from pytest import approx

import tumbledown
from helpers import G, add_box, play, simulate, travel, where
from tumbledown.geometry.solids import box

# A column 2 m high, which stands on a floor 1 m above the ground.
CORNERS = {
    "floor": ((-2, -2, 0.8), (2, 2, 1)),
    "post": ((-0.3, -0.3, 0), (0.3, 0.3, 0.8)),
    "column": ((-0.2, -0.2, 1), (0.2, 0.2, 3)),
    "load": ((-0.5, -0.5, 3), (0.5, 0.5, 3.5)),
}


def settings(share, **keys):
    """The column's foot is stressed to this share of its strength."""
    stress = 2400 * G * (0.16 * 2 + 0.5) / 0.16
    materials = {"tested": {"base": "concrete", "compression_mpa": stress / share / 1e6}}
    return {"material": "tested", "materials": materials, "supports": ["floor", "post"], **keys}


@pytest.mark.parametrize(
    ("share", "keys"),
    [
        (0.9, {"crumble": True}),
        (1.1, {"crumble": True}),
        (1.1, {}),
        (0.9, {"joints": "dry"}),
        (3, {"joints": "dry"}),
    ],
    ids=str,
)
def test_an_overloaded_column_leaves_a_fifth_of_its_height_on_its_floor(tmp_path, share, keys):
    meshes = {name: box(*corners) for name, corners in CORNERS.items()}
    result = simulate(tmp_path, meshes, 1.5, **settings(share, **keys))
    gives = share > 1
    assert travel(result, "load")[2] == approx(-1.6 * gives, abs=0.02)
    assert travel(result, "column")[2] == approx(-0.8 * gives, abs=0.02)
    assert result.summary["elements_crushed"] == gives
    assert (result.summary["verdict"] == "stands") != gives


def test_crumble_also_crushes_a_column_that_a_later_load_breaks(tmp_path):
    meshes = {name: box(*corners) for name, corners in CORNERS.items()}
    event = [{"kind": "weaken", "match": "column", "remaining": 0.3, "at_s": 0.2}]
    for crumble in (False, True):
        result = simulate(tmp_path, meshes, 1.5, **settings(0.5, crumble=crumble, event=event))
        assert travel(result, "load")[2] == approx(-1.6 * crumble, abs=0.02)
        assert ("bear on regardless" in str(result.summary["warnings"])) != crumble


def test_the_scene_shows_the_rubble_when_played_and_baked_and_a_new_run_starts_whole(scene):
    objects = {name: add_box(name, *corners) for name, corners in CORNERS.items()}
    column = objects["column"]

    def height(frame):
        scene.frame_set(frame)
        shown = column.evaluated_get(bpy.context.evaluated_depsgraph_get())
        return np.ptp([(shown.matrix_world @ vertex.co).z for vertex in column.data.vertices])

    tumbledown.build(**settings(3, joints="dry"))
    play(50)
    assert where(objects["load"])[2] == approx(1.65, abs=0.02)
    assert [height(50), height(1), height(49)] == approx([0.4, 2, 0.4], abs=0.01)
    for _ in range(2):
        scene.frame_end = 50
        assert bpy.ops.tumbledown.bake() == {"FINISHED"}
        assert [height(1), height(50)] == approx([2, 0.4], abs=0.01)
        assert where(objects["load"])[2] == approx(1.65, abs=0.02)
    bpy.ops.tumbledown.clear()
    assert height(50) == approx(2)
