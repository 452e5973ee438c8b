"""Bricks part along the mortar of a Brick Texture, as Cycles draws it."""

from functools import partial

import bpy
import numpy as np
import pytest

from helpers import add_box

PIXELS, WIDTH = 300, 3.0  # of a picture, whose lower left corner is at 0, 0
long = partial(pytest.param, marks=pytest.mark.long)


def add_wall(scene, source):
    """Its bricks are about 0.4 by 0.15 m, and start neither at its corner nor at the origin."""
    wall, material = (
        add_box("Wall", (0.2, 0, 0.13), (2.7, 0.2, 1.5)),
        bpy.data.materials.new("Brick"),
    )
    wall.data.materials.append(material)
    if material.node_tree is None:  # before Blender 5.0
        material.use_nodes = True
    tree, uv = material.node_tree, wall.data.uv_layers.new().uv
    for loop in wall.data.loops:
        x, _, z = wall.data.vertices[loop.vertex_index].co
        uv[loop.index].vector = 0.3 - x, z + 0.04
    kinds = ("TexCoord", "Mapping", "TexBrick")
    place, mapping, bricks = (tree.nodes.new(f"ShaderNode{kind}") for kind in kinds)
    mapping.inputs["Location"].default_value = 0.11, 0.07, 0.05
    if source != "UV":
        mapping.inputs["Rotation"].default_value = np.pi / 2, 0, 0
    if source == "Generated":
        mapping.vector_type, mapping.inputs["Scale"].default_value = "TEXTURE", (0.4, 0.7, 1)
    sizes = {"Scale": 2, "Brick Width": 0.8, "Row Height": 0.3, "Mortar Size": 0.03}
    for name, value in (sizes | {"Mortar Smooth": 0}).items():
        bricks.inputs[name].default_value = value
    bricks.offset = 0.35
    tree.links.new(place.outputs[source], mapping.inputs[0])
    tree.links.new(mapping.outputs[0], bricks.inputs[0])
    tree.links.new(bricks.outputs[1], tree.nodes["Material Output"].inputs[0])
    settings = scene.tumbledown.fracture
    settings.use_brick_m, settings.roughness = True, 0
    return bricks


def is_mortar(scene, path):
    """For each pixel of the view from the front."""
    scene.camera = camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(camera)
    camera.data.type, camera.data.ortho_scale = "ORTHO", WIDTH
    camera.location, camera.rotation_euler = (WIDTH / 2, -5, WIDTH / 4), (np.pi / 2, 0, 0)
    render, scene.cycles.samples, scene.cycles.use_denoising = scene.render, 1, False
    render.engine, scene.cycles.filter_width = "CYCLES", 0.01
    render.resolution_x, render.resolution_y, render.filepath = PIXELS, PIXELS // 2, str(path)
    bpy.ops.render.render(write_still=True)
    return np.reshape(bpy.data.images.load(str(path)).pixels, (-1, PIXELS, 4))[..., 0] > 0.5


def share_on_mortar(scene, mortar):
    """Of the middles of the cracks in the wall's front."""
    middles = []
    for item in (item for item in scene.objects if "tumbledown_element" in item):
        points = np.array([item.matrix_world @ vertex.co for vertex in item.data.vertices])
        broken = [f for f in item.data.polygons if f.material_index]
        ends = points[np.array([edge for face in broken for edge in face.edge_keys])]
        middles += list(ends[np.abs(ends[..., 1]).max(axis=1) < 1e-4].mean(axis=1))
    x, _, z = (np.array(middles).T * PIXELS / WIDTH).astype(int)
    return mortar[z, x].mean()


@pytest.mark.parametrize("source", ["UV", long("Object"), long("Generated")])
def test_every_crack_lies_in_the_mortar(scene, tmp_path, source):
    add_wall(scene, source)
    mortar, settings = is_mortar(scene, tmp_path / "wall.png"), scene.tumbledown.fracture
    settings.brick_m = 0.35, 0.13
    bpy.ops.tumbledown.fracture(bake=False, engine="nscd")
    assert share_on_mortar(scene, mortar) == 1
    settings.follow_texture = False
    bpy.ops.tumbledown.fracture(bake=False)
    assert share_on_mortar(scene, mortar) < 0.6


def test_larger_pieces_are_whole_courses_high(scene):
    add_wall(scene, "UV")
    scene.tumbledown.fracture.brick_m = 0.9, 0.33
    bpy.ops.tumbledown.fracture(bake=False, engine="nscd")
    pieces = [item for item in scene.objects if "tumbledown_element" in item]
    level = [(i, face) for i in pieces for face in i.data.polygons if abs(face.normal.z) > 0.9]
    heights = [(item.matrix_world @ face.center).z for item, face in level]
    beds = 0.815 - 0.04 - 0.07 + 0.3 * np.arange(-1, 3)  # by its middle, its UVs and the Mapping
    assert np.unique(np.round(heights, 3)) == pytest.approx([0.13, *beds, 1.5])


def test_a_texture_that_cannot_be_read_leaves_the_usual_bricks(scene):
    bricks = add_wall(scene, "UV")
    noise = bricks.id_data.nodes.new("ShaderNodeTexNoise")
    bricks.id_data.links.new(noise.outputs["Color"], bricks.inputs[0])
    scene.tumbledown.fracture.brick_m, counts = (0.9, 0.33), []
    for is_followed in (True, False):
        scene.tumbledown.fracture.follow_texture = is_followed
        bpy.ops.tumbledown.fracture(bake=False, engine="nscd")
        counts.append(sum("tumbledown_element" in item for item in scene.objects))
    assert counts[0] == counts[1] > 9
