"""Fracture on scenes as artists make them: by eye, among other things, and in any language."""

import json

import bpy
import numpy as np
import pytest
from pytest import approx
from shots import add_sheet, bake, key, ops, roles, select, summary

from helpers import add_box, add_mesh
from tumbledown.model.outcome import shot_outcome
from tumbledown.model.structure import Mesh
from tumbledown.panels.outcome import _is_shot
from tumbledown.scene.elements.roles import cast_roles
from tumbledown.scene.keys import VERDICT


def cut(scene, *selected, pieces=12, engine="nscd"):
    scene.tumbledown.fracture.pieces = pieces
    scene.tumbledown.results.dust = scene.tumbledown.results.debris = 0
    select(*selected)
    ops.fracture(engine=engine, bake=False)


def add_floor(name="Plane"):
    return add_sheet(name, lambda x, y: 0)


def unsupported(scene):
    return len(scene.tumbledown.built["sets"]["unsupported"])


def guesses(scene, *selected):
    bpy.context.view_layer.update()
    return {item.name: cast.role for item, cast in cast_roles(scene, list(selected)).items()}


def shaded(item, shader, socket):
    material = bpy.data.materials.new("Material")
    if material.node_tree is None:
        material.use_nodes = True
    tree = material.node_tree
    tree.nodes.remove(tree.nodes["Principled BSDF"])
    tree.links.new(tree.nodes.new(shader).outputs[0], tree.nodes["Material Output"].inputs[socket])
    item.data.materials.append(material)


@pytest.mark.parametrize(("engine", "name"), [("nscd", "Cube"), ("bullet", "Tisch")])
def test_what_a_statue_stands_on_holds_it_until_clear(scene, engine, name):
    add_floor()
    base = add_box(name, (-0.5, -0.5, 0), (0.5, 0.5, 1))
    statue = add_box("Statue", (-0.2, -0.2, 1), (0.2, 0.2, 2))
    hat = add_box("Hat", (-0.3, -0.3, 2), (0.3, 0.3, 2.1))
    cut(scene, statue, engine=engine)
    for _ in range(2):
        assert (roles(scene)[name], roles(scene)["Hat"]) == ("support", "collider")
        assert not unsupported(scene)
        cut(scene, engine=engine)
    hat.tumbledown_role = "ignored"
    ops.clear()
    assert (base.tumbledown_role, hat.tumbledown_role) == ("auto", "ignored")


def test_a_pane_is_held_by_the_wall_that_is_not_selected(scene):
    add_floor()
    wall, hole = (
        add_box("Wall", (-2, -0.15, 0), (2, 0.15, 3)),
        add_box("Hole", (-1, -1, 1), (0, 1, 2)),
    )
    wall.modifiers.new("Hole", "BOOLEAN").object = hole
    cut(scene, add_box("Pane", (-1.01, 0, 0.99), (0.01, 0.01, 2.01)))
    assert roles(scene)["Wall"] == "support"
    assert not unsupported(scene)


@pytest.mark.parametrize(("gap", "end"), [(0.4, 0), (0.04, 0.04)])
def test_a_block_in_the_air_falls_to_the_floor_unless_it_barely_misses_it(scene, gap, end):
    add_floor()
    cut(scene, add_box("Block", (0, 0, gap), (1, 1, 1 + gap)), pieces=4)
    result, positions = bake(scene, 12)
    assert np.average(positions[-1, :, 2], weights=result.mass_kg) == approx(end + 0.5, abs=0.02)
    assert ("had no support" in shot_outcome(result.summary)) == (end == 0)


@pytest.mark.parametrize(
    ("gap", "stands", "holds"), [(0.03, True, True), (0.03, False, False), (0.2, True, False)]
)
def test_open_joints_hold_until_they_are_hit(scene, gap, stands, holds):
    for course in range(3):
        add_box("Block", (0, 0, course * (0.5 + gap)), (2, 0.5, course * (0.5 + gap) + 0.5))
    scene.tumbledown.fracture.stands = stands
    cut(scene)
    assert (unsupported(scene) == 0) == holds


def test_a_ball_stands_on_its_point_and_its_bake_is_given_no_verdict(scene):
    bpy.ops.mesh.primitive_uv_sphere_add(segments=12)
    cut(scene, bpy.context.object)
    assert not unsupported(scene)
    result, positions = bake(scene, 4)
    assert np.abs(positions - positions[0]).max() < 1e-3
    assert shot_outcome(result.summary).startswith("nothing broke")
    assert _is_shot(scene, json.loads(scene[VERDICT]))
    ops.check()
    assert not _is_shot(scene, json.loads(scene[VERDICT]))


def test_a_sky_fog_and_a_light_panel_take_no_part(scene):
    add_floor()
    wall = add_box("Cube", (-2, -0.15, 0), (2, 0.15, 3))
    add_box("Sphere", (-50, -50, -50), (50, 50, 50))
    shaded(fog := add_box("Box", (-9, -9, 0), (9, 9, 9)), "ShaderNodeVolumePrincipled", "Volume")
    shaded(add_sheet("Panel", lambda x, y: 6 + x, half=1), "ShaderNodeEmission", "Surface")
    wanted = {"Plane": "ground", "Cube": "structure"}
    wanted |= dict.fromkeys(("Sphere", "Box", "Panel"), "ignored")
    assert guesses(scene) == guesses(scene, wall, fog) == wanted


@pytest.mark.parametrize(
    ("sweep", "role"), [([(3, 0), (4.4, 0.6), (5, 2)], "ground"), ([(5, 0)], "structure")]
)
def test_a_backdrop_is_the_ground_and_a_room_is_not(scene, sweep, role):
    profile = [(-6, 0), *sweep, (5, 7)]
    points = np.array([(x, y, z) for y, z in profile for x in (-6, 6)], float)
    add_mesh("Set", Mesh(points, 2 * np.arange(len(profile) - 1)[:, None] + [0, 1, 3, 2]))
    add_box("Cube", (-2, -0.15, 0), (2, 0.15, 3))
    assert guesses(scene)["Set"] == role


@pytest.mark.parametrize(
    "names", [("Boden", "Stuhl", "Lampe"), ("地面", "椅子", "海报"), ("Пол", "Стул", "Плакат")]
)
def test_roles_are_guessed_from_names_in_other_languages(scene, names):
    add_box(names[0], (-4, -3, -0.5), (4, 3, 0))
    add_box("Cube", (-2, -0.15, 0), (2, 0.15, 3))
    add_box(names[1], (0, 0.15, 0), (0.5, 0.6, 1))
    add_box(names[2], (1, 0.15, 2), (1.3, 0.2, 2.4))
    assert [guesses(scene)[name] for name in names] == ["ground", "collider", "carried"]


@pytest.mark.parametrize("glass", ["Glass", "Verre", "Стекло"])
def test_glass_among_the_faces_of_a_wall_is_a_pane_in_it(scene, glass):
    bpy.ops.mesh.primitive_grid_add(
        x_subdivisions=3, y_subdivisions=3, size=3, rotation=(np.pi / 2, 0, 0)
    )
    wall = bpy.context.object
    for name in ("Concrete", glass):
        wall.data.materials.append(bpy.data.materials.new(name))
    wall.data.polygons[4].material_index = 1
    cut(scene, wall)
    assert summary(scene)["mass_kg"] == approx(8 * 0.2 * 2400 + 0.01 * 2500, rel=1e-3)
    assert not unsupported(scene)


def test_a_selected_empty_stands_for_its_children(scene):
    scene.collection.objects.link(root := bpy.data.objects.new("Root", None))
    add_box("Near", (0, 0, 0), (1, 1, 1)).parent = root
    add_box("Far", (3, 0, 0), (4, 1, 1))
    cut(scene, root)
    assert roles(scene) == {"Near": "structure", "Far": "collider"}


def test_edit_mode_is_named_as_the_reason(scene):
    bpy.ops.mesh.primitive_cube_add(enter_editmode=True)
    for operator in (ops.fracture, ops.add_marker, ops.add_focus):
        with pytest.raises(RuntimeError, match="Switch to Object Mode"):
            operator()


def test_the_guesses_of_one_click_do_not_stop_the_next(scene):
    wall, fence = (
        add_box("Brick wall", (0, 0, 0), (2, 0.3, 1)),
        add_box("Wood", (0, 3, 0), (2, 3.1, 1)),
    )
    cut(scene, wall)
    ops.clear()
    cut(scene, fence)
    assert [g["material"] for g in summary(scene)["groups"] if g["elements"]] == ["timber-c24"]
    assert any("No piece matches 'Brick wall'" in text for text in summary(scene)["warnings"])


def test_keys_that_move_nothing_make_no_collider_and_a_floor_is_not_broken_instead(scene):
    add_floor()
    wall = add_box("Wall", (0, 0, 0), (2, 0.3, 1))
    for frame in (1, 10):
        wall.keyframe_insert("location", frame=frame)
    assert guesses(scene, wall) == {"Plane": "ground", "Wall": "structure"}
    key(wall, "location", {20: (1, 0, 0)})
    with pytest.raises(RuntimeError, match="are animated"):
        cut(scene, wall)


def test_a_deleted_zone_is_named(scene):
    add_box("Wall", (0, 0, 0), (2, 0.3, 1))
    ops.add_marker(kind="remove")
    scene.collection.objects.unlink(bpy.context.object)
    with pytest.raises(RuntimeError, match="'Zone' is gone"):
        cut(scene)


@pytest.mark.long
def test_a_slab_on_columns_stands_under_bullet_until_it_is_hit(scene):
    for x, y in np.ndindex(2, 2):
        add_box("Column", (4.6 * x, 4.6 * y, 0), (4.6 * x + 0.4, 4.6 * y + 0.4, 2))
    add_box("Slab", (0, 0, 2), (5, 5, 2.2))
    key(
        add_box("Ram", (2, 2, 2.3), (3, 3, 3)), "location", {5: (2.5, 2.5, 2.7), 8: (2.5, 2.5, 1.7)}
    )
    scene.tumbledown.strength, scene.frame_end = 0.05, 9
    cut(scene, pieces=24, engine="bullet")
    result, _ = bake(scene, 9)
    assert result.summary["joints_broken"] >= 10
    assert "weight alone" not in result.summary["reason"]
    bpy.data.objects["Ram"].tumbledown_role = "ignored"
    assert bake(scene, 9)[0].summary["joints_broken"] == 0


def test_exports_of_a_scene_in_centimetres_have_the_real_size(scene, tmp_path):
    scene.unit_settings.scale_length = 0.01
    cut(scene, add_box("Wall", (100, 0, 0), (300, 30, 100)), pieces=2)
    bake(scene, 2)
    importers = {"glb": bpy.ops.import_scene.gltf, "usdc": bpy.ops.wm.usd_import}
    for kind in importers:
        ops.share(filepath=str(tmp_path / f"shot.{kind}"))
    for kind, load in importers.items():
        bpy.ops.wm.read_homefile(use_empty=True)
        load(filepath=str(tmp_path / f"shot.{kind}"))
        meshes = [item for item in bpy.context.scene.objects if item.type == "MESH"]
        along = [(item.matrix_world @ v.co).x for item in meshes for v in item.data.vertices]
        assert (min(along), max(along)) == approx((1, 3), abs=1e-3)
