"""A wrecking ball swings through a brick house with glass windows."""

import sys
from math import cos, hypot, pi, radians
from pathlib import Path

import bpy
from mathutils import Matrix

sys.path.insert(0, str(Path(__file__).parent))
import stage
from stage import box, solid

BRICK = (0.3, 0.1)
EAVES, RIDGE, PITCH = 2.8, 4.9, radians(45)


def slope(side: int, low: stage.Triple, high: stage.Triple) -> Matrix:
    """A box on one side of the roof, with Y down from the ridge and Z out of the rafters."""
    turn = Matrix.Rotation(side * pi, 4, "Z") @ Matrix.Rotation(-PITCH, 4, "X")
    return Matrix.Translation((0, 0, RIDGE)) @ turn @ box(low, high)


def build_house() -> None:
    reds, greys = ((0.4, 0.12, 0.055), (0.2, 0.06, 0.04)), ((0.1, 0.105, 0.12), (0.05, 0.055, 0.07))
    brick = stage.coursed("Brick", reds, (0.45, 0.41, 0.35), BRICK)
    slate = stage.coursed("Stone slates", greys, (0.015, 0.015, 0.015), BRICK)
    glass = stage.paint("Glass", (0.85, 0.95, 0.92), Roughness=0, Transmission_Weight=1)
    white, oak = stage.paint("White wood", (0.8, 0.78, 0.7)), stage.paint("Oak", (0.3, 0.18, 0.09))

    # Each window is built in the plane Y = 0, facing -Y, and then moved into its wall.
    places = [Matrix.Translation((x, -2.1, 0)) for x in (-1.8, 1.8)]
    places += [Matrix.Rotation(pi, 4, "Z") @ places[0]]
    places += [Matrix.Translation((3, 0, 0)) @ Matrix.Rotation(pi / 2, 4, "Z")]
    holes = [place @ box((-0.6, -0.1, 0.9), (0.6, 0.3, 2.2)) for place in places]
    holes += [box((-2.8, -1.9, -1), (2.8, 1.9, 6)), box((-0.45, -2.2, -1), (0.45, -1.8, 2.2))]
    holes += [slope(side, (-4, -1, 0), (4, 4, 3)) for side in (0, 1)]
    solid("Walls", brick, [box((-3, -2.1, 0), (3, 2.1, 5))], holes)
    bars = [box((x, 0.05, 0.96), (x + 0.06, 0.11, 2.14)) for x in (-0.6, -0.03, 0.54)]
    bars += [box((-0.6, 0.05, z), (0.6, 0.11, z + 0.06)) for z in (0.9, 2.14)]
    panes = [box((x, 0.075, 0.96), (x + 0.51, 0.085, 2.14)) for x in (-0.54, 0.03)]
    solid("Frames", white, [place @ bar for place in places for bar in bars])
    solid("Panes", glass, [place @ pane for place in places for pane in panes])
    green = stage.paint("Green wood", (0.03, 0.12, 0.08), Roughness=0.4)
    solid("Door", green, [box((-0.45, -2.02, 0), (0.45, -1.97, 2.2))])

    down = hypot(2.1, RIDGE - EAVES)
    rows = [((0.99 * k - 0.04, 0, 0), (0.99 * k + 0.04, down + 0.3, 0.12)) for k in range(-3, 4)]
    solid("Rafters", oak, [slope(side, *row) for side in (0, 1) for row in rows])
    sheets = [slope(side, (-3.2, 0, 0.12), (3.2, down + 0.35, 0.16)) for side in (0, 1)]
    solid("Roof", slate, [*sheets, slope(0, (-3.2, -0.16, 0), (3.2, 0, 0.16))])


def build() -> None:
    bpy.context.scene.frame_end = 84
    build_house()
    earth = stage.weathered("Earth", (0.2, 0.15, 0.09), (0.07, 0.085, 0.025), (3, 3, 3))
    stage.ground(earth, stage.far_hills, 80)
    stage.plant_trees(stage.far_hills, 45)

    steel = stage.weathered("Steel", (0.04, 0.04, 0.045), (0.1, 0.05, 0.03), Roughness=0.4)
    crane = stage.link("Crane", at=(1.5, -1.5, 13.7))
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.75, location=(0, 0, -12))
    ball = bpy.context.object
    bpy.ops.mesh.primitive_cylinder_add(
        vertices=8, radius=0.035, depth=11.3, location=(0, 0, -5.65)
    )
    for item, name in ((ball, "Ball"), (bpy.context.object, "Cable")):
        item.name, item.parent = name, crane
        item.data.materials.append(steel)
        item.data.shade_smooth()
    for frame in range(1, 122):  # a pendulum of 12 m has a period of 167 frames
        swing = radians(40) * cos(2 * pi * (frame + 20) / 167) * min(1, 0.985 ** (frame - 22))
        crane.rotation_euler = 0, -swing, radians(90)
        crane.keyframe_insert("rotation_euler", frame=frame)
    stage.daylight((0.35, -1, 0.6))
    stage.camera((10.8, -9.5, 1.6), (0.6, -2.7, 2.3), 35)


def wreck() -> None:
    settings = bpy.context.scene.tumbledown
    settings.fracture.pieces, settings.fracture.chunk_hold = 3500, 3
    bpy.ops.tumbledown.fracture(engine="nscd")


if __name__ == "__main__":
    stage.run(build, wreck, still=41)
