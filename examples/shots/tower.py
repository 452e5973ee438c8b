"""A concrete tower loses a wedge of its ground storey, and falls down a hillside."""

import sys
from itertools import product
from math import pi
from pathlib import Path

import bpy
from mathutils import Matrix

sys.path.insert(0, str(Path(__file__).parent))
import stage
from stage import box, solid

STOREYS, STOREY = 8, 3.0


def hillside(x: float, y: float) -> float:
    bumps = 2.2 * (stage.hills(x, y, 16) - stage.hills(0, 0, 16))
    return bumps - 3 * x / (12 + abs(x)) + 2 * stage.far_hills(x, y)


def build() -> None:
    bpy.context.scene.frame_end = 156
    concrete = stage.weathered("Concrete", (0.42, 0.4, 0.36), (0.2, 0.19, 0.17), (1.2, 1.2, 6))
    columns, slabs, parapets = [], [], []
    for storey in range(STOREYS):
        floor, ceiling = storey * STOREY if storey else -3, (storey + 1) * STOREY - 0.25
        for x, y in product((-3.2, -0.25, 2.7), repeat=2):
            columns.append(box((x, y, floor), (x + 0.5, y + 0.5, ceiling)))
        slabs.append(box((-3.5, -3.5, ceiling), (3.5, 3.5, ceiling + 0.25)))
        side = box((-3.4, -3.4, ceiling + 0.25), (3.22, -3.22, ceiling + 1.25))
        parapets += [Matrix.Rotation(turn * pi / 2, 4, "Z") @ side for turn in range(4)]
    for name, boxes in (("Columns", columns), ("Slabs", slabs), ("Parapets", parapets)):
        solid(name, concrete, boxes)
    earth = stage.weathered("Earth", (0.2, 0.14, 0.075), (0.07, 0.08, 0.025), (9, 9, 9))
    stage.ground(earth, hillside, 200)
    stage.plant_trees(hillside, 26)
    stage.daylight((0.9, -0.7, 0.6))
    stage.camera((17, -34, 2.5), (7, 0, 9.5), 27)


def wreck() -> None:
    settings = bpy.context.scene.tumbledown
    bpy.ops.tumbledown.add_marker(kind="remove")
    zone = bpy.context.object
    zone.location, zone.scale = (2, 0, 3), (3, 4.5, 2.6)
    settings.event[0].frame = 6
    bpy.ops.object.select_all(action="DESELECT")
    settings.fracture.pieces, settings.strength = 2000, 5
    settings.results.dust = 0.3
    bpy.ops.tumbledown.fracture(engine="nscd")


if __name__ == "__main__":
    stage.run(build, wreck, still=60)
