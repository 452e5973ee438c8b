"""The object that shows a bake's dust."""

from typing import Any

import bpy
import numpy as np

from ...model.arrays import Floats
from ...model.colours import look_of
from ...results.colours import to_linear
from ...results.drifting import drift
from ...results.dust import Bursts
from ...results.puffs import frame_seconds, make_puffs
from ...results.run import Run
from ..build.record import Placement
from ..elements.merge import values
from ..meshes import new_mesh
from . import dust_nodes
from .keeping import install
from .nodes import ELEMENT
from .tracks import BODIES
from .tree import Field, Tree

_MATERIAL = "Tumbledown dust"
_MORTAR = np.array([0.82, 0.75, 0.63])  # powder is paler than what it is ground from


def add_dust(
    scene: Any, run: Run, placement: Placement, bursts: Bursts, colours: Floats, amount: float
) -> int:
    """`colours` are those of the elements. Returns the number of puffs."""
    if (puffs := make_puffs(run, bursts, amount)) is None:
        return 0
    paths, count = drift(run, puffs), len(puffs.frame)
    mesh = new_mesh(_MATERIAL, placement.to_scene(paths.point.reshape(-1, 3)))
    set_points(mesh, dust_nodes.REACH, paths.reach.ravel() / placement.scale)
    set_points(mesh, dust_nodes.BORN, np.resize(puffs.frame, paths.reach.size))
    set_points(mesh, dust_nodes.RADIUS, np.resize(puffs.radius, paths.reach.size) / placement.scale)
    cloud = puffs.cloud / placement.scale
    scales = dust_nodes.Scales(frame_seconds(run), placement.scale, count, cloud)
    colour = 0.8 * _MORTAR + 0.2 * np.sqrt(colours[puffs.element].mean(axis=0))
    material = bpy.data.materials.get(_MATERIAL) or _new_material(colour, _daylight(scene))
    tree = dust_nodes.make_dust_tree(scene.tumbledown.built["clock"], material, scales)
    install(scene, "dust", mesh, tree)
    return count


def colours_of(playback: Any, run: Run) -> Floats:
    """Of each element: that of its faces if it is plain, and else that of what it is made of."""
    names, which = np.unique(run.subject.material.astype(str), return_inverse=True)
    colours, mesh = to_linear([look_of(str(name)) for name in names])[which], playback.data
    plain = np.array([_plain_colour(slot.material) for slot in playback.material_slots])
    if not len(plain):
        return colours
    first = values(mesh.polygons, "loop_start", 1, np.int32)[:, 0]
    vertex = values(mesh.loops, "vertex_index", 1, np.int32)[first, 0]
    body = values(mesh.attributes[ELEMENT].data, "value", 1, np.int32)[vertex, 0]
    slot = values(mesh.polygons, "material_index", 1, np.int32)[:, 0].clip(0, len(plain) - 1)
    # Each element takes the colour of one of its faces, which is drawn by its area.
    area = values(mesh.polygons, "area", 1)[:, 0]
    order = np.argsort(area / np.random.default_rng(5).exponential(1, len(area)))
    drawn = np.full((mesh[BODIES], 3), np.nan)
    drawn[body[order]] = plain[slot[order]]
    return np.where(np.isnan(drawn[: len(colours)]), colours, drawn[: len(colours)])


def _plain_colour(material: Any) -> tuple[float, ...]:
    """NaN if it has a texture."""
    if material and material.node_tree is None:
        return tuple(material.diffuse_color[:3])
    for node in material.node_tree.nodes if material else ():
        if node.type == "BSDF_PRINCIPLED" and not node.inputs["Base Color"].is_linked:
            return tuple(node.inputs["Base Color"].default_value[:3])
    return (np.nan,) * 3


def set_points(mesh: Any, name: str, values: Floats) -> None:
    kind, field = ("FLOAT", "value") if values.ndim == 1 else ("FLOAT_VECTOR", "vector")
    mesh.attributes.new(name, kind, "POINT").data.foreach_set(
        field, values.astype(np.float32).ravel()
    )


def lasting_material(name: str) -> tuple[Any, Tree]:
    """A material without nodes. It is the user's from now on, and later bakes take it as it is."""
    material = bpy.data.materials.new(name)
    material.use_fake_user = True
    if material.node_tree is None:  # before Blender 5.0
        material.use_nodes = True
    material.node_tree.nodes.clear()
    return material, Tree(material.node_tree)


def _new_material(colour: Floats, daylight: float) -> Any:
    """Light that is scattered many times makes real dust bright. A little glow stands for it."""
    material, add = lasting_material(_MATERIAL)
    material.diffuse_color = (*colour, 1)
    tint, fill = (
        add.node("ShaderNodeRGB", label="Colour"),
        add.node("ShaderNodeValue", label="Fill"),
    )
    tint.outputs[0].default_value, fill.outputs[0].default_value = (*colour, 1), 0.055 * daylight
    density = Field(add, add.node("ShaderNodeVolumeInfo").outputs["Density"])
    inputs = {
        "Color": tint.outputs[0],
        "Anisotropy": 0.1,
        "Emission Color": add.vectors("MULTIPLY", tint.outputs[0], tint.outputs[0]),
        "Emission Strength": density * fill.outputs[0],
    }
    volume = add.by_name("ShaderNodeVolumePrincipled", inputs)
    add.by_name("ShaderNodeOutputMaterial", {"Volume": volume.outputs[0]})
    return material


def _daylight(scene: Any) -> float:
    """Roughly the radiance of a white surface under the scene's suns and sky."""
    lights = [item.data for item in scene.objects if item.type == "LIGHT" and not item.hide_render]
    sun = sum(light.energy * light.color.v for light in lights if light.type == "SUN") / np.pi
    if (world := scene.world) is None:
        return float(sun)
    sky = world.color.v
    for node in world.node_tree.nodes if world.node_tree else ():
        if node.type == "BACKGROUND":
            colour, strength = node.inputs[:2]
            sky = strength.default_value * (
                1 if colour.is_linked else max(colour.default_value[:3])
            )
    return float(sun + sky)
