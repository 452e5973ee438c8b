"""No crack shows before it opens: cut glass renders as the uncut glass does."""

import bpy
import numpy as np
import pytest

from helpers import add_box
from tumbledown.scene.elements.merge import values
from tumbledown.scene.playback import cracks, mesh

WHOLE = 2.12  # m², the surface of the pane


def add_pane(scene, engine="nscd", pattern="shards"):
    """Its glass is within a node group. A keyed ball reaches it after frame 3."""
    pane, material = add_box("Pane", (0, 0, 0), (1, 0.03, 1)), bpy.data.materials.new("Glass")
    pane.data.materials.append(material)
    if material.node_tree is None:  # before Blender 5.0
        material.use_nodes = True
    inner, outer = bpy.data.node_groups.new("Clear", "ShaderNodeTree"), material.node_tree
    inner.interface.new_socket("BSDF", in_out="OUTPUT", socket_type="NodeSocketShader")
    (glass := inner.nodes.new("ShaderNodeBsdfGlass")).inputs["Roughness"].default_value = 0
    inner.links.new(glass.outputs[0], inner.nodes.new("NodeGroupOutput").inputs[0])
    (group := outer.nodes.new("ShaderNodeGroup")).node_tree = inner
    outer.links.new(group.outputs[0], outer.nodes["Material Output"].inputs[0])
    ball = add_box("Ball", (0.4, 0.5, 0.7), (0.6, 0.7, 0.9))
    for frame, y in ((3, 0.6), (6, -0.4)):
        ball.location.y += y - ball.matrix_world.translation.y
        ball.keyframe_insert("location", frame=frame)
        bpy.context.view_layer.update()
    ball.hide_render, ball.tumbledown_role = True, "collider"
    settings, scene.frame_end = scene.tumbledown, 7
    settings.engine, settings.material, settings.quality = engine, "glass", "draft"
    settings.search.pattern = pattern
    settings.search.element_size_m = 0.8 if pattern == "shards" else 0.3
    scene.frame_set(1)
    return pane


def glass_area(frame):
    """Of all that the viewport shows, but the ball."""
    bpy.context.scene.frame_set(frame)
    graph = bpy.context.evaluated_depsgraph_get()
    shown = [item.evaluated_get(graph) for item in bpy.context.visible_objects]
    return sum(
        values(item.data.polygons, "area", 1).sum() * item.matrix_world.to_scale().x ** 2
        for item in shown
        if item.type == "MESH" and item.active_material
    )


@pytest.mark.parametrize("engine", ["nscd", pytest.param("bullet", marks=pytest.mark.long)])
def test_cracks_open_alike_in_a_large_playback_and_in_keyframes(scene, monkeypatch, engine):
    add_pane(scene, engine)
    bpy.ops.tumbledown.build()
    assert glass_area(1) == pytest.approx(WHOLE, rel=1e-4)
    bpy.ops.tumbledown.bake()
    areas = [glass_area(frame) for frame in range(1, 8)]
    assert areas[:3] == pytest.approx([WHOLE] * 3, rel=1e-4)
    assert areas[-1] > WHOLE + 0.1
    for module in (cracks, mesh):
        monkeypatch.setattr(module, "MOST_IN_VIEWPORT", 0)
    bpy.ops.tumbledown.bake()
    assert [glass_area(frame) for frame in range(1, 8)] == pytest.approx(areas, rel=1e-4)
    bpy.ops.tumbledown.to_keyframes()
    assert [glass_area(frame) for frame in range(1, 8)] == pytest.approx(areas, rel=1e-4)
    bpy.ops.tumbledown.clear()
    assert "Tumbledown closed cracks" not in bpy.data.node_groups


def test_a_shard_that_leaves_its_place_before_a_bake_is_a_closed_solid(scene):
    add_pane(scene)
    bpy.ops.tumbledown.build()
    shard = bpy.data.objects["Pane #1"]
    for height, is_closed in ((0, False), (0.1, True)):
        shard.location.z = height
        shown = shard.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        assert (len(shown.loops) == 2 * len(shown.edges)) == is_closed


def picture(path, frame):
    """In Cycles, from above and aside, against a sky whose colour is its direction."""
    scene = bpy.context.scene
    scene.camera = camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    camera.location, camera.rotation_euler = (1.7, -1.2, 1.3), (1.13, 0, np.pi / 4)
    scene.collection.objects.link(camera)
    scene.world = bpy.data.worlds.new("Sky")
    if scene.world.node_tree is None:
        scene.world.use_nodes = True
    tree, render = scene.world.node_tree, scene.render
    (colour := tree.nodes.new("ShaderNodeVectorMath")).operation = "ABSOLUTE"
    tree.links.new(tree.nodes.new("ShaderNodeTexCoord").outputs["Generated"], colour.inputs[0])
    tree.links.new(colour.outputs[0], tree.nodes["Background"].inputs[0])
    scene.world.cycles.sampling_method = "NONE"
    render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 8, False
    render.resolution_x, render.resolution_y, render.resolution_percentage = 96, 96, 100
    render.image_settings.file_format, render.filepath = "OPEN_EXR", str(path / "seen.exr")
    scene.frame_set(frame)
    bpy.ops.render.render(write_still=True)
    return np.reshape(bpy.data.images.load(render.filepath).pixels, (96, 96, 4))[..., :3]


IMPORTERS = {
    "glb": lambda path: bpy.ops.import_scene.gltf(filepath=path),
    "fbx": lambda path: bpy.ops.import_scene.fbx(filepath=path, anim_offset=0),
    "abc": lambda path: bpy.ops.wm.alembic_import(filepath=path, as_background_job=False),
    "usdc": lambda path: bpy.ops.wm.usd_import(filepath=path),
}


@pytest.mark.long
@pytest.mark.parametrize("pattern", ["shards", "voronoi"])
def test_cut_glass_renders_as_the_uncut_pane_until_it_is_hit(scene, tmp_path, pattern):
    add_pane(scene, pattern=pattern)
    uncut, changed = picture(tmp_path, 1), {}

    def compare(stage, frame):
        differs = np.abs(picture(tmp_path, frame) - uncut).max(axis=2) > 0.02
        changed[stage] = int(differs.sum())

    bpy.ops.tumbledown.build()
    compare("cut", 1)
    for item in scene.objects:
        for modifier in item.modifiers:
            modifier.show_render = False
    compare("with all faces", 1)
    bpy.ops.tumbledown.bake()
    compare("baked", 2)
    for kind in IMPORTERS:
        bpy.ops.tumbledown.share(filepath=str(tmp_path / f"pane.{kind}"))
    bpy.ops.tumbledown.to_keyframes()
    compare("keyed", 2)
    compare("hit", 7)
    area = glass_area(7)
    bpy.data.batch_remove(list(scene.objects))
    for kind, load in IMPORTERS.items():
        load(str(tmp_path / f"pane.{kind}"))
        for item in scene.objects:
            if item.type == "MESH":
                item.material_slots[0].material = bpy.data.materials["Glass"]
        compare(kind, 2)
        assert glass_area(7) == pytest.approx(area, rel=1e-3)
        bpy.data.batch_remove(list(scene.objects))
    assert min(changed.pop("with all faces"), changed.pop("hit")) > 300
    assert max(changed.values()) <= 5, changed
