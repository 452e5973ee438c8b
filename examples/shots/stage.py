"""The modelling, materials, light and camera of the example shots. None of it is Tumbledown's."""

import argparse
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import bmesh
import bpy
import numpy as np
from mathutils import Matrix, Vector, noise

Triple = tuple[float, float, float]


def link(name: str, data: Any = None, parent: Any = None, at: Triple = (0, 0, 0)) -> Any:
    item = bpy.data.objects.new(name, data)
    item.parent, item.location = parent, at
    bpy.context.scene.collection.objects.link(item)
    return item


def box(low: Triple, high: Triple) -> Any:
    """The matrix that makes this box of a unit cube."""
    size = Vector(high) - Vector(low)
    return Matrix.LocRotScale(Vector(low) + size / 2, None, size)


def solid(name: str, material: Any, boxes: Iterable[Any], without: Iterable[Any] = ()) -> Any:
    """One object of these boxes, less the others, with UVs in metres."""
    item, shape = link(name, bpy.data.meshes.new(name)), bmesh.new()
    for matrix in boxes:
        bmesh.ops.create_cube(shape, size=1, matrix=matrix)
    shape.to_mesh(item.data)
    for matrix in without:
        cutter = item.modifiers.new("Hole", "BOOLEAN").object = solid("Hole", None, [matrix])
        with bpy.context.temp_override(object=item):
            bpy.ops.object.modifier_apply(modifier="Hole")
        bpy.data.meshes.remove(cutter.data)
    mesh = item.data
    mesh.materials.clear()
    mesh.materials.append(material)
    uv = (mesh.uv_layers.active or mesh.uv_layers.new()).uv
    for face in mesh.polygons:
        axes = (0, 1) if abs(face.normal.z) > 0.99 else (int(abs(face.normal.x) > 0.7), 2)
        for corner, vertex in zip(face.loop_indices, face.vertices, strict=True):
            uv[corner].vector = [mesh.vertices[vertex].co[axis] for axis in axes]
    return item


def ground(material: Any, height: Callable[[float, float], float], cells: int) -> Any:
    """A sheet of 800 m, which is finest in the middle."""
    steps = 400 * np.sinh(np.linspace(-4, 4, cells + 1)) / np.sinh(4)
    first = np.arange(len(steps) ** 2).reshape(len(steps), -1)[:-1, :-1].reshape(-1, 1)
    quads = first + np.array([0, cells + 1, cells + 2, 1])
    mesh = bpy.data.meshes.new("Ground")
    mesh.from_pydata([(x, y, height(x, y)) for x in steps for y in steps], [], quads.tolist())
    mesh.materials.append(material)
    mesh.shade_smooth()
    return link("Ground", mesh)


def hills(x: float, y: float, width: float) -> float:
    """From about -1 to 1."""
    return float(noise.fractal((x / width + 3.3, y / width + 1.7, 0.5), 1.2, 2, 4))


def far_hills(x: float, y: float) -> float:
    """Level within 60 m of the middle."""
    return float(np.clip((np.hypot(x, y) - 60) / 300, 0, 1) * (16 + 30 * hills(x, y, 160)))


def plant_trees(height: Callable[[float, float], float], clearing: float) -> None:
    """Firs of about 8 m, for scale. They stand behind the clearing, and nothing hits them."""
    random, count = np.random.default_rng(0), 2500
    up, turn = random.random(count) ** 1.5, random.uniform(0, 2 * np.pi, count)
    out = 2.1 * (1.02 - up) * random.random(count) ** 0.6 * (1 - up * 9 % 1 / 2)
    twigs = np.c_[out * np.cos(turn), out * np.sin(turn), 0.7 + 7.5 * up - out / 4]
    corners = twigs[:, None] + random.normal(0, 0.14, (count, 3, 3))
    mesh = bpy.data.meshes.new("Tree")
    mesh.from_pydata(corners.reshape(-1, 3), [], np.arange(3 * count).reshape(-1, 3).tolist())
    mesh.materials.append(paint("Needles", (0.035, 0.07, 0.025)))
    for x, y in random.uniform((-170, 0), (120, 170), (900, 2)):
        if np.hypot(x, y) > clearing and hills(x, y, 35) > 0:
            tree = link("Tree", mesh, at=(x, y, height(x, y) - 0.4))
            tree.scale, tree.tumbledown_role = [random.uniform(0.6, 1.3)] * 3, "ignored"


def node(tree: Any, kind: str, inputs: dict[Any, Any], **properties: Any) -> Any:
    made = tree.nodes.new(f"ShaderNode{kind}")
    made.location = -200 * len(tree.nodes), 0
    for name, value in properties.items():
        setattr(made, name, value)
    for key, value in inputs.items():
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, made.inputs[key])
        else:
            made.inputs[key].default_value = value
    return made


def ramp(tree: Any, value: Any, stops: dict[float, Triple]) -> Any:
    made = node(tree, "ValToRGB", {0: value})
    for stop, (position, colour) in zip(made.color_ramp.elements, stops.items(), strict=True):
        stop.position, stop.color = position, (*colour, 1)
    return made.outputs[0]


def paint(name: str, colour: Triple, **inputs: Any) -> Any:
    """`inputs` are the Principled BSDF's, with _ for a space."""
    material = bpy.data.materials.new(name)
    if material.node_tree is None:  # before Blender 5
        material.use_nodes = True
    material.diffuse_color = (*colour, 1)
    for key, value in ({"Base_Color": (*colour, 1), "Roughness": 0.85} | inputs).items():
        shader = material.node_tree.nodes["Principled BSDF"]
        shader.inputs[key.replace("_", " ")].default_value = value
    return material


def weathered(
    name: str, colour: Triple, stain: Triple, size: Triple = (1, 1, 1), **inputs: Any
) -> Any:
    """With stains of about this size in metres."""
    material = paint(name, colour, **inputs)
    tree = material.node_tree
    place = node(tree, "TexCoord", {}).outputs["Object"]
    place = node(tree, "VectorMath", {0: place, 1: size}, operation="DIVIDE").outputs[0]
    stains = node(tree, "TexNoise", {"Vector": place, "Scale": 1, "Detail": 7, "Roughness": 0.75})
    grain = node(tree, "TexNoise", {"Vector": place, "Scale": 14, "Detail": 3, "Roughness": 0.7})
    both = node(tree, "Mix", {0: 0.35, 2: stains.outputs[0], 3: grain.outputs[0]})
    mixed = ramp(tree, both.outputs[0], {0.43: stain, 0.55: colour})
    tree.links.new(mixed, tree.nodes["Principled BSDF"].inputs["Base Color"])
    return material


def coursed(
    name: str, colours: tuple[Triple, Triple], joint: Triple, unit: tuple[float, float]
) -> Any:
    """Bricks or tiles of this length and height, in running bond."""
    material = weathered(name, (1, 1, 1), (0.6, 0.57, 0.55), (0.8, 0.8, 1.5))
    material.diffuse_color, tree = (*colours[0], 1), material.node_tree
    shader = tree.nodes["Principled BSDF"]
    inputs: dict[str | int, Any] = {"Vector": node(tree, "TexCoord", {}).outputs["UV"], "Scale": 1}
    inputs |= {"Color1": (*colours[0], 1), "Color2": (*colours[1], 1), "Mortar": (*joint, 1)}
    inputs |= {"Mortar Size": 0.007, "Brick Width": unit[0], "Row Height": unit[1]}
    bricks, stains = node(tree, "TexBrick", inputs), shader.inputs["Base Color"].links[0]
    both = {0: bricks.outputs[0], 1: stains.from_socket}
    colour = node(tree, "VectorMath", both, operation="MULTIPLY")
    tree.links.new(colour.outputs[0], shader.inputs["Base Color"])
    return material


def daylight(sun_from: Triple) -> None:
    """A warm sun under a blue sky."""
    sun = link("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.rotation_euler = Vector(sun_from).to_track_quat("Z", "Y").to_euler()
    sun.data.energy, sun.data.color, sun.data.angle = 5, (1, 0.88, 0.72), 0.02
    world = bpy.context.scene.world = bpy.data.worlds.new("Sky")
    if world.node_tree is None:
        world.use_nodes = True
    tree = world.node_tree
    up = node(tree, "SeparateXYZ", {0: node(tree, "TexCoord", {}).outputs["Generated"]}).outputs[2]
    sky = ramp(tree, up, {0: (0.95, 1, 1.05), 0.4: (0.28, 0.5, 1)})
    tree.links.new(sky, tree.nodes["Background"].inputs["Color"])
    tree.nodes["Background"].inputs["Strength"].default_value = 0.6


def camera(at: Triple, aim: Triple, lens: float) -> None:
    scene = bpy.context.scene
    scene.camera = link("Camera", bpy.data.cameras.new("Camera"), at=at)
    scene.camera.rotation_euler = (Vector(at) - Vector(aim)).to_track_quat("Z", "Y").to_euler()
    scene.camera.data.lens, scene.camera.data.clip_end = lens, 2000
    render, cycles = scene.render, scene.cycles
    render.engine, render.resolution_x, render.resolution_y = "CYCLES", 900, 506
    cycles.samples, cycles.diffuse_bounces, cycles.sample_clamp_indirect = 10, 2, 3
    cycles.volume_step_rate = 2
    if hasattr(cycles, "volume_biased"):  # since Blender 5.0; dust then renders sooner
        cycles.volume_biased = True
    scene.view_settings.look = "AgX - Medium High Contrast"


def run(build: Callable[[], None], wreck: Callable[[], None], still: int) -> None:
    """Makes the shot in place of the open scene's objects, and shows the frame `still`."""
    parser = argparse.ArgumentParser(description=sys.modules[build.__module__].__doc__)
    parser.add_argument("--frames", type=int, help="Bake only so many.")
    parser.add_argument("--save", type=Path, help="A .blend file to write.")
    parser.add_argument("--render", type=Path, help="A JPEG file to write.")
    # Blender leaves a script the arguments after "--".
    words = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    given = parser.parse_args(words if bpy.app.binary_path else sys.argv[1:])
    if bpy.data.filepath:
        parser.error("The shot would replace the objects of the open file. Start without one.")
    if not hasattr(scene := bpy.context.scene, "tumbledown"):
        import tumbledown

        tumbledown.register()
    bpy.data.batch_remove(list(scene.objects))
    build()
    scene.frame_end = given.frames or scene.frame_end
    scene.frame_set(1)
    bpy.ops.object.select_all(action="DESELECT")
    wreck()
    scene.frame_set(min(still, scene.frame_end))
    if given.save:
        bpy.ops.wm.save_as_mainfile(filepath=str(given.save.resolve()))
    if given.render:
        scene.render.image_settings.file_format = "JPEG"
        scene.render.filepath = str(given.render.resolve())
        bpy.ops.render.render(write_still=True)
