"""Finishing a shot: speed ramps, kept edits, textures, keyframes and exports."""

import subprocess
import sys
from functools import partial

import bpy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from helpers import G, add_box
from tumbledown.panels.exporting import note_for
from tumbledown.scene.animation import fcurves
from tumbledown.scene.elements.merge import values
from tumbledown.scene.playback.carriers import carrier
from tumbledown.scene.playback.tree import get_input, input_of, set_input

HEIGHT, FPS = 8.0, 24
long = partial(pytest.param, marks=pytest.mark.long)


def add_stone(scene, engine="nscd", frames=25):
    """A stone of 1 x 2 x 1 m that falls freely, beside a post. Both have UVs and a material."""
    post, stone = add_box("post", (3, 0, 0), (4, 1, 3)), add_box("stone", (0, 0, 7.5), (1, 2, 8.5))
    for item, colour in ((post, (0, 0, 1, 1)), (stone, (1, 0, 0, 1))):
        item.data.materials.append(material := bpy.data.materials.new(f"{item.name}_paint"))
        if material.node_tree is None:  # before Blender 5.0
            material.use_nodes = True
        material.node_tree.nodes["Principled BSDF"].inputs[0].default_value = colour
        item.data.uv_layers.new().uv.foreach_set("vector", np.linspace(0, 1, 48))
    scene.tumbledown.engine, scene.frame_end = engine, frames
    bpy.context.view_layer.update()
    return stone


def bake():
    bpy.ops.tumbledown.build()
    bpy.ops.tumbledown.bake()
    return bpy.context.scene.tumbledown.built.get("playback")


def points_at(frame, item):
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    shown = item.evaluated_get(bpy.context.evaluated_depsgraph_get())
    matrix = np.array(shown.matrix_world)
    return values(shown.data.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3]


def height_at(frame, item):
    """Of the stone."""
    points = points_at(frame, item)
    return points[points[:, 0] < 2, 2].mean()


def fallen(recorded):
    """The free fall's height, straight between its frames."""
    frames = np.arange(25)
    return np.interp(recorded, frames, HEIGHT - G / 2 * (frames / FPS) ** 2)


def key_speed(item, keys):
    item.animation_data_clear()
    owner, path = input_of(item.modifiers["Playback"], "Speed")
    for frame, speed in keys.items():
        set_input(item.modifiers["Playback"], "Speed", speed)
        owner.keyframe_insert(path, frame=frame)
    return fcurves(item)[0]


def ramp(item):
    """From 1 at frame 11 to 0.2 at frame 21: by then 16 recorded frames have passed."""
    for key in key_speed(item, {11: 1, 21: 0.2}).keyframe_points:
        key.interpolation = "LINEAR"


def test_a_keyed_speed_is_a_rate(scene):
    add_stone(scene)
    playback = bake()
    lamp = bpy.data.objects.new("lamp", None)
    scene.collection.objects.link(lamp)
    lamp.parent, lamp.location = carrier(scene, 1), (0, 0, HEIGHT + 1)
    set_input(playback.modifiers[0], "Speed", 0.5)
    assert height_at(21, playback) == approx(fallen(10), abs=1e-3)
    assert lamp.matrix_world[2][3] == approx(fallen(10) + 1, abs=1e-3)
    ramp(playback)
    for frame, recorded in ((6, 5), (16, 14), (21, 16), (31.5, 18.1), (51, 22)):
        assert height_at(frame, playback) == approx(fallen(recorded), abs=2e-3)
        assert lamp.matrix_world[2][3] == approx(fallen(recorded) + 1, abs=2e-3)
    playback.animation_data_clear()
    set_input(playback.modifiers[0], "Speed", 2)
    assert height_at(6, playback) == approx(fallen(10), abs=1e-3)


def test_no_keys_play_it_backwards_or_make_it_jump(scene):
    add_stone(scene)
    playback = bake()

    @settings(max_examples=8)
    @given(st.dictionaries(st.integers(-5, 30), st.floats(0, 3), min_size=1, max_size=4))
    def check(keys):
        key_speed(playback, keys)
        steps = np.diff([height_at(frame, playback) for frame in np.arange(1, 30, 1.5)])
        assert steps.max() < 1e-5
        assert steps.min() > -1.5 * 3.01 * G / FPS  # the top speed, which it has after 1 s

    check()


def test_other_objects_keep_in_step_with_the_ramp(scene):
    add_stone(scene)
    playback, car = bake(), add_box("car", (20, 0, 0), (21, 1, 1))
    for frame in (1, 25):
        car.location.y = frame - 1
        car.keyframe_insert("location", frame=frame)
    for key in fcurves(car)[1].keyframe_points:
        key.interpolation = "LINEAR"
    action = car.animation_data.action
    scene.tumbledown.results.retime = True
    ramp(playback)
    for _ in range(2):
        assert points_at(31, car)[:, 1].mean() == approx(18, abs=1e-3)
        bpy.ops.tumbledown.bake()
    bpy.ops.tumbledown.clear()
    assert (car.animation_data.action, len(car.animation_data.nla_tracks)) == (action, 0)
    assert points_at(21, car)[:, 1].mean() == approx(20)


@pytest.mark.parametrize("engine", ["nscd", "bullet"])
def test_a_new_bake_keeps_keys_modifiers_and_materials(scene, engine):
    stone = add_stone(scene, engine)
    scene.tumbledown.results.one_mesh = True
    playback, gold = bake(), bpy.data.materials.new("gold")
    unramped = height_at(17, playback)
    assert unramped < HEIGHT - 0.2
    ramp(playback)
    playback.modifiers.new("Mine", "TRIANGULATE")
    playback.material_slots["stone_paint"].material = gold
    for click in ("bake", "update", "clear"):
        getattr(bpy.ops.tumbledown, click)()
        assert stone.visible_get() == (click != "bake")
        assert bake() == playback
        assert list(bpy.context.visible_objects) == [playback]
        assert [modifier.name for modifier in playback.modifiers] == ["Playback", "Mine"]
        assert playback.data.materials.keys() == ["post_paint", "gold"]
        assert height_at(21, playback) == approx(unramped, abs=2e-3)
    playback.animation_data_clear()
    set_input(playback.modifiers[0], "Start Frame", 7)
    assert get_input(bake().modifiers[0], "Start Frame") == 7


def test_a_new_bake_makes_its_pieces_anew_only_if_they_would_differ(scene):
    stone, scene.tumbledown.search.element_size_m = add_stone(scene, frames=2), 1
    faces, piece = len(bake().data.polygons), bpy.data.objects["stone #1"]
    scene.tumbledown.material = "brick-masonry"
    assert len(bake().data.polygons) == faces
    assert bpy.data.objects["stone #1"] == piece
    bpy.data.objects.remove(piece)
    assert len(bake().data.polygons) == faces
    stone.data.uv_layers[0].uv.foreach_set("vector", np.full(48, 70.0))
    stone.data.update()
    assert values(bake().data.uv_layers[0].uv, "vector", 2).max() == approx(70)
    stone.data.materials[0] = bpy.data.materials.new("gold")
    assert "gold" in bake().data.materials
    bpy.ops.tumbledown.clear()
    assert (bpy.data.objects.keys(), bpy.data.collections.keys()) == (["post", "stone"], [])


def seen_colour(scene, tmp_path, point, frame):
    """Of the surface that a camera sees along +Y through a point, in Cycles."""
    if scene.camera is None:
        scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
        scene.collection.objects.link(scene.camera)
    camera, render = scene.camera, scene.render
    camera.data.type, camera.data.ortho_scale = "ORTHO", 1e-3
    camera.location, camera.rotation_euler = (point[0], -5, point[1]), (np.pi / 2, 0, 0)
    render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    render.resolution_x = render.resolution_y = 4
    render.image_settings.file_format, render.filepath = "OPEN_EXR", str(tmp_path / "seen.exr")
    scene.frame_set(frame)
    bpy.ops.render.render(write_still=True)
    return np.array(bpy.data.images.load(render.filepath).pixels[:3])


@pytest.mark.parametrize("kind", ["Generated", "Object", long("another's"), long("unlinked")])
def test_textures_stay_on_their_pieces(scene, tmp_path, kind):
    stone = add_stone(scene)
    stone.rotation_euler.y, stone.scale.x = np.pi, 0.8
    tree = stone.data.materials[0].node_tree
    if kind == "unlinked":
        colour = tree.nodes.new("ShaderNodeTexNoise").outputs["Color"]
    else:
        node = tree.nodes.new("ShaderNodeTexCoord")
        node.object = bpy.data.objects["post"] if kind == "another's" else None
        tree.links.new(
            node.outputs["Generated" if kind == "Generated" else "Object"],
            (absolute := tree.nodes.new("ShaderNodeVectorMath")).inputs[0],
        )
        absolute.operation, colour = "ABSOLUTE", absolute.outputs[0]
    tree.links.new(colour, tree.nodes["Material Output"].inputs[0])
    size = len(tree.nodes), len(tree.links)
    before = seen_colour(scene, tmp_path, (0.7, HEIGHT + 0.3), 1)
    assert np.ptp(before) > 0.02
    bake()
    assert seen_colour(scene, tmp_path, (0.7, fallen(20) + 0.3), 21) == approx(before, abs=0.01)
    if kind == "Object":
        bpy.ops.tumbledown.to_keyframes()
        assert seen_colour(scene, tmp_path, (0.7, fallen(20) + 0.3), 21) == approx(before, abs=0.01)
    bpy.ops.tumbledown.clear()
    assert seen_colour(scene, tmp_path, (0.7, HEIGHT + 0.3), 1) == approx(before, abs=1e-3)
    assert kind == "Object" or (len(tree.nodes), len(tree.links)) == size


@pytest.mark.parametrize("size", [0, long(0.6)])
def test_each_object_keeps_the_uv_map_and_the_colours_that_it_renders(scene, tmp_path, size):
    mesh, scene.tumbledown.search.element_size_m = add_stone(scene, frames=2).data, size
    bpy.data.objects["post"].data.color_attributes.new("Paint", "FLOAT_COLOR", "CORNER")
    mesh.uv_layers.new(name="map1").uv.foreach_set("vector", np.tile([0.2, 0.4], 24))
    mesh.uv_layers["map1"].active_render = True
    for name, blue in (("Mask", 1), ("Dirt", 0.7)):
        layer = mesh.color_attributes.new(name, "FLOAT_COLOR", "POINT")
        layer.data.foreach_set("color", np.tile([0, 0, blue, 1], 8))
    mesh.color_attributes.default_color_name = "Dirt"
    tree = mesh.materials[0].node_tree
    both = tree.nodes.new("ShaderNodeVectorMath")
    tree.links.new(tree.nodes.new("ShaderNodeTexCoord").outputs["UV"], both.inputs[0])
    tree.links.new(tree.nodes.new("ShaderNodeVertexColor").outputs[0], both.inputs[1])
    tree.links.new(both.outputs[0], tree.nodes["Material Output"].inputs[0])
    for click in ("build", "bake", "to_keyframes"):
        getattr(bpy.ops.tumbledown, click)()
        assert seen_colour(scene, tmp_path, (0.7, HEIGHT), 1) == approx((0.2, 0.4, 0.7), abs=0.01)


@pytest.mark.long
def test_motion_blur_is_as_long_as_the_ramp_makes_it(scene, tmp_path):
    add_stone(scene)
    ramp(bake())
    render, scene.render.use_motion_blur, scene.render.motion_blur_shutter = scene.render, True, 1
    seen_colour(scene, tmp_path, (0.5, fallen(18)), 31)
    scene.camera.data.ortho_scale, scene.cycles.samples, scene.cycles.filter_width = 1.2, 64, 0.01
    render.resolution_x, render.resolution_y, render.film_transparent = 4, 240, True
    bpy.ops.render.render(write_still=True)
    cover = np.reshape(bpy.data.images.load(render.filepath).pixels, (240, 4, 4))[..., 3].mean(1)
    # Each of two edges is smeared over a fifth of a frame's fall.
    smear = ((cover > 0.1) & (cover < 0.9)).sum() * 0.005 / 2 / 0.8
    assert smear == approx(0.2 * G * 18 / FPS**2, rel=0.15)


def test_keyframes_match_the_playback_and_outlive_the_build(scene):
    add_stone(scene)
    bpy.data.objects["stone"].location.x = 2.8  # it clips the post, and tumbles
    strike = scene.tumbledown.event.add()
    strike.kind, strike.match, strike.at_s = "strike", "post", 0.3
    scene.frame_end = 40
    playback = bake()
    key_speed(playback, {30: 1, 36: 0.3})
    wanted = {frame: points_at(frame, playback) for frame in (1, 20, 33, 40)}
    bpy.ops.tumbledown.to_keyframes()
    bpy.ops.tumbledown.clear()
    pieces = [bpy.data.objects[f"{name} keyed"] for name in ("post", "stone", "Ball")]
    assert not any(item.modifiers for item in pieces)
    for frame, points in wanted.items():
        assert np.vstack([points_at(frame, item) for item in pieces]) == approx(points, abs=2e-3)


IMPORTERS = {
    "glb": lambda path: bpy.ops.import_scene.gltf(filepath=path),
    "fbx": lambda path: bpy.ops.import_scene.fbx(filepath=path, anim_offset=0),
    "abc": lambda path: bpy.ops.wm.alembic_import(filepath=path, as_background_job=False),
    "usdc": lambda path: bpy.ops.wm.usd_import(filepath=path),
}


@pytest.mark.parametrize("engine", ["nscd", long("bullet")])
def test_exports_carry_the_motion_uvs_and_materials(scene, tmp_path, engine):
    stone = add_stone(scene, engine)
    image = stone.data.materials[0].node_tree.nodes.new("ShaderNodeTexImage")
    image.image = bpy.data.images.new("grain", 4, 4)
    image.image.pixels[0] = 1
    image.image.pack()
    shader = image.id_data.nodes["Principled BSDF"]
    image.id_data.links.new(image.outputs[0], shader.inputs["Roughness"])
    (tmp_path / "textures").mkdir()
    (tmp_path / "textures" / "mine.png").write_text("mine")
    if playback := bake():
        ramp(playback)
    heights = {frame: height_at(frame, playback or stone) for frame in (1, 16, 25)}
    assert heights[25] < HEIGHT - 1
    names = [kind.keys() for kind in (bpy.data.objects, bpy.data.meshes, bpy.data.actions)]
    for kind in IMPORTERS:
        bpy.ops.tumbledown.share(filepath=str(tmp_path / "shot"), kind=kind)
    assert [kind.keys() for kind in (bpy.data.objects, bpy.data.meshes, bpy.data.actions)] == names
    assert height_at(25, playback or stone) == heights[25]
    assert sorted(path.stem for path in (tmp_path / "textures").iterdir()) == ["grain", "mine"]
    for kind, load in IMPORTERS.items():
        bpy.ops.wm.read_homefile(use_empty=True)
        load(str(tmp_path / f"shot.{kind}"))
        meshes = [item for item in bpy.context.scene.objects if item.type == "MESH"]
        (piece,) = (item for item in meshes if item.name.startswith("stone"))
        assert len(meshes) == 2
        assert {frame: height_at(frame, piece) for frame in heights} == approx(heights, abs=2e-3)
        uv = np.unique(values(piece.data.uv_layers[0].uv, "vector", 2).round(4), axis=0)
        assert uv.ravel() == approx(np.linspace(0, 1, 48), abs=1e-3)
        (material,) = piece.data.materials
        assert material.name == "stone_paint"
        if kind != "abc":  # which has only names
            nodes = {node.type: node for node in material.node_tree.nodes}
            assert nodes["BSDF_PRINCIPLED"].inputs[0].default_value[:3] == approx((1, 0, 0))
            assert nodes["TEX_IMAGE"].image.size[0] == 4


@pytest.mark.parametrize(
    ("engine", "is_keyed"), [("nscd", False), long("nscd", True), long("bullet", False)]
)
def test_fbx_with_collapse_moves_the_pieces_and_the_users_objects(
    scene, tmp_path, engine, is_keyed
):
    stone, car = add_stone(scene, engine), add_box("car", (20, 0, 0), (21, 1, 1))
    for frame in (1, 25):
        car.location.y = frame
        car.keyframe_insert("location", frame=frame)
    lamp = add_box("lamp", (0.4, 0.9, 8.5), (0.6, 1.1, 8.7))
    lamp.parent, lamp.matrix_parent_inverse = stone, stone.matrix_world.inverted()
    lamp.tumbledown_role = "carried"
    add_box("hidden", (30, 0, 0), (31, 1, 1)).hide_set(True)
    height = height_at(20, bake() or stone)
    assert height < HEIGHT - 0.5
    driven = points_at(20, car).mean(axis=0)
    if is_keyed:
        bpy.ops.tumbledown.to_keyframes()
    note = note_for(scene, "EXPORT_SCENE_OT_fbx")
    assert "FBX with Collapse" in note
    assert ("will not move" in note) == (engine == "nscd" and not is_keyed)
    before = bpy.data.objects.keys(), list(bpy.context.visible_objects)
    bpy.ops.tumbledown.export_fbx(filepath=str(tmp_path / "shot"))
    assert (bpy.data.objects.keys(), list(bpy.context.visible_objects)) == before
    bpy.ops.wm.read_homefile(use_empty=True)
    IMPORTERS["fbx"](str(tmp_path / "shot.fbx"))
    found = {item.name: item for item in bpy.context.scene.objects if item.type == "MESH"}
    assert sorted(found) == ["car", "lamp", "post keyed", "stone keyed"]
    assert height_at(20, found["stone keyed"]) == approx(height, abs=2e-3)
    assert height_at(20, found["lamp"]) == approx(height + 0.6, abs=2e-3)
    assert points_at(20, found["car"]).mean(axis=0) == approx(driven, abs=2e-3)


def test_dust_of_a_bake_whose_result_is_gone_is_refused(scene):
    add_stone(scene)
    bake()
    bpy.ops.tumbledown.check()
    with pytest.raises(RuntimeError, match="another has taken its place"):
        bpy.ops.tumbledown.add_dust()


WITHOUT_ADD_ON = """
import bpy, sys
bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=False)
assert "tumbledown" not in sys.modules
for frame in (21, 150):
    bpy.context.scene.frame_set(frame)
    graph = bpy.context.evaluated_depsgraph_get()
    mesh = bpy.data.objects["Tumbledown playback"].evaluated_get(graph).data
    parts = [
        (part.object.type, part.matrix_world.to_scale().x) for part in graph.object_instances
    ]
    chips = sum(kind == "MESH" and 0.002 < size < 0.9 for kind, size in parts)
    clouds = sum(kind == "VOLUME" for kind, _ in parts)
    print("seen", max(v.co.z for v in mesh.vertices), chips, clouds, flush=True)
"""


def test_a_ramp_with_dust_and_debris_plays_without_the_add_on(scene, tmp_path):
    add_stone(scene, frames=40)
    scene.tumbledown.results.dust = scene.tumbledown.results.debris = 1
    ramp(bake())
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "shot.blend"))
    output = subprocess.check_output([sys.executable, "-c", WITHOUT_ADD_ON, path], text=True)
    falling, landed = ([float(k) for k in text.split()[:3]] for text in output.split("seen")[1:])
    assert falling == approx([fallen(16) + 0.5, 0, 0], abs=2e-3)
    assert landed[1] > 20
    assert (landed[0], landed[2]) == approx((3, 1), abs=2e-3)
