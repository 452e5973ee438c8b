"""Force fields under contact dynamics, beside Blender's own in Bullet."""

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mathutils.bvhtree import BVHTree
from pytest import approx
from shots import add_sheet, add_wall, bake, key, ops, select, summary

from helpers import add_box, add_mesh
from tumbledown.geometry.nearest import Surface
from tumbledown.geometry.solids import BOX_QUADS, box

SPOTS = np.array([(0.3, 0.2, 3.1), (1.1, -0.6, 3.6), (-0.7, 0.9, 4.2), (0.9, 1.0, 2.4)])
MASS = 2400 * 0.05**3  # kg: light enough for Noise and Drag, which Blender limits to 10 and 2


def add_field(kind, shape=None, **settings):
    if shape in ("SURFACE", "POINTS"):
        # At an edge, the normal is that of either face. So a wind gets a flat surface.
        item = (
            add_sheet("Field", lambda x, y: 0, 0.5)
            if (kind, shape) == ("WIND", "SURFACE")
            else add_mesh("Field", box((-0.4, -0.5, -0.3), (0.4, 0.5, 0.3)), BOX_QUADS)
        )
        item.tumbledown_role, bpy.context.view_layer.objects.active = "ignored", item
        bpy.ops.object.forcefield_toggle()
        item.field.type = kind
    else:
        bpy.ops.object.effector_add(type=kind)
        item = bpy.context.object
    item.location, item.rotation_euler = (-1.5, 0.5, 3), (0.3, 1.1, 0.2)
    item.field.shape = shape or item.field.shape
    if kind == "TEXTURE":
        item.field.texture = clouds = bpy.data.textures.new("Clouds", "CLOUDS")
        clouds.noise_scale, clouds.noise_depth, item.field.texture_nabla = 2, 0, 0.025
        clouds.cloud_type = settings.pop("cloud_type", "COLOR")
    if settings.pop("moving", False):
        key(item, "location", {1: (-1.5, 0.5, 3), 7: (-2, 1.5, 3.5)})
        key(item, "rotation_euler", {1: (0.3, 1.1, 0.2), 7: (0.8, 0.9, 0.2)})
    item.hide_set(settings.pop("hidden", False))
    for name, value in settings.items():
        setattr(item.field, name, value)
    return item


def pushed_by_fields(scene):
    """m in a quarter of a second, beyond the fall, for each free piece and on each engine."""
    scene.tumbledown.search.ground = False
    select(*(add_box(f"Chip {k}", spot - 0.025, spot + 0.025) for k, spot in enumerate(SPOTS)))
    fields, shifts = (
        [item for item in scene.objects if item.field and item.field.type != "NONE"],
        [],
    )
    for scene.tumbledown.engine in ("nscd", "bullet"):
        ends = []
        for acts in (False, True):
            for item in fields:
                item.field.apply_to_location = acts
            ends.append(bake(scene, 7)[1][-1])
        shifts.append(ends[1] - ends[0])
    return shifts


QUICK = [
    ("WIND", {"strength": 10, "noise": 10, "seed": 5, "flow": 0, "hidden": True}),
    ("TEXTURE", {"strength": 5, "use_object_coords": True, "moving": True}),
    ("FORCE", {"shape": "SURFACE", "strength": 60, "falloff_power": 1}),
]
OTHERS = [
    ("FORCE", {"strength": 60, "falloff_power": 1, "flow": 0.2}),
    ("FORCE", {"shape": "LINE", "strength": 90, "use_gravity_falloff": True}),
    ("FORCE", {"shape": "POINTS", "strength": 20, "falloff_power": 2, "moving": True}),
    ("WIND", {"strength": 200, "falloff_type": "TUBE", "radial_falloff": 2}),
    ("WIND", {"strength": 400, "falloff_type": "CONE", "radial_falloff": 0.7}),
    ("WIND", {"shape": "POINTS", "strength": 80, "falloff_power": 2, "flow": 0}),
    ("WIND", {"shape": "SURFACE", "strength": 30}),
    ("VORTEX", {"shape": "POINT", "strength": 15}),
    ("VORTEX", {"strength": 3}),
    ("MAGNET", {"strength": 1.5}),
    ("MAGNET", {"shape": "PLANE", "strength": 1.5}),
    ("HARMONIC", {"strength": 20, "harmonic_damping": 0.05, "rest_length": 1, "noise": 0.1}),
    ("HARMONIC", {"shape": "POINTS", "strength": 20, "harmonic_damping": 0}),
    ("DRAG", {"linear_drag": 0.05, "quadratic_drag": 0}),
    ("DRAG", {"linear_drag": 0, "quadratic_drag": 1}),
    ("TURBULENCE", {"strength": 150, "size": 2}),
    ("TURBULENCE", {"strength": 150, "size": 3, "use_global_coords": True}),
    ("TEXTURE", {"strength": 5, "use_2d_force": True}),
    ("TEXTURE", {"strength": 5, "texture_mode": "CURL"}),
    ("TEXTURE", {"strength": 8, "texture_mode": "GRADIENT"}),
    ("TEXTURE", {"strength": 5, "cloud_type": "GRAYSCALE"}),
]


@pytest.mark.parametrize(
    ("kind", "settings"), [*QUICK, *(pytest.param(*row, marks=pytest.mark.long) for row in OTHERS)]
)
def test_a_field_pushes_free_pieces_as_it_does_under_bullet(scene, kind, settings):
    add_field(kind, **settings)
    ours, blenders = pushed_by_fields(scene)
    size = np.linalg.norm(blenders)
    assert size > 0.03
    # Contact dynamics holds a force for 8 ms, so one that follows the speed lags by a few percent.
    is_sampled = kind in ("TEXTURE", "TURBULENCE")
    assert np.linalg.norm(ours - blenders) < (0.15 if is_sampled else 0.08) * size


def test_what_only_bullet_has_is_named_before_the_bake(scene):
    wall = add_wall(scene, "nscd")
    (smoke := add_field("FORCE")).name, smoke.field.type = "Smoke", "FLUID_FLOW"
    add_field("WIND", use_absorption=True).name = "Gale"
    add_field("WIND", use_absorption=True).hide_viewport = True
    select(wall)
    ops.build()
    lines = [line for line in summary(scene)["warnings"] if "force fields" in line]
    assert lines == [
        "The force fields 'Smoke' are of a kind that acts only under Bullet.",
        "The force fields 'Gale' act without their Absorption. For that, choose Bullet.",
    ]


@given(st.integers(0, 1000))
def test_the_nearest_point_of_a_surface_is_blenders(seed):
    random = np.random.default_rng(seed)
    corners, points = random.normal(size=(12, 3, 3)), 2 * random.normal(size=(50, 3))
    tree = BVHTree.FromPolygons(
        corners.reshape(-1, 3).tolist(), np.arange(36).reshape(-1, 3).tolist()
    )
    distances = np.linalg.norm(Surface(corners).nearest(points)[0] - points, axis=1)
    errors = distances - [tree.find_nearest(point)[3] for point in points]
    assert np.median(errors) == approx(0, abs=1e-5)
    assert -1e-5 < errors.min() <= errors.max() < 0.1
