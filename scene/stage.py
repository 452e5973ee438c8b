"""A floor, a sun and a camera around an imported structure, so that it renders as it is."""

from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ..geometry.solids import BOX_QUADS, box
from ..model.arrays import Floats, unit
from .marks import SCENERY
from .meshes import new_mesh, plain_material


def set_stage(scene: Any, low: Floats, high: Floats, soil: Floats) -> None:
    stage = bpy.data.collections.new("Stage")
    scene.collection.children.link(stage)
    centre, size = (low + high) / 2, float(np.linalg.norm(high - low))

    def add(name: str, data: Any, toward: tuple[float, float, float]) -> Any:
        stage.objects.link(item := bpy.data.objects.new(name, data))
        item.location = centre + 1.9 * size * unit(np.array(toward))
        item.rotation_euler = Vector(toward).to_track_quat("Z", "Y").to_euler()
        return item

    scene.camera = add("Camera", bpy.data.cameras.new("Camera"), (0.55, -1, 0.4))
    scene.camera.data.clip_start, scene.camera.data.clip_end = size / 100, size * 100
    add("Sun", bpy.data.lights.new("Sun", "SUN"), (-0.4, -0.7, 1)).data.energy = 3
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.color = (0.55, 0.65, 0.8)
    earth = plain_material("Ground", (0.16, 0.17, 0.14))
    for corners in soil:
        floor = bpy.data.objects.new(
            "Ground", new_mesh("Ground", box(*corners).vertices, BOX_QUADS)
        )
        floor.hide_select = floor[SCENERY] = True
        floor.data.materials.append(earth)
        stage.objects.link(floor)
