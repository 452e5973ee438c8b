"""Terrain, shells and colliders as plain arrays."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.spatial.transform import Rotation

from helpers import model_of, moved, structure_of
from tumbledown.builder.obstacles import deforming_obstacles, rigid_obstacle
from tumbledown.geometry.booleans import to_mesh, to_solid
from tumbledown.geometry.clusters import Samples
from tumbledown.geometry.convex import planes_of
from tumbledown.geometry.shells import thicken
from tumbledown.geometry.solids import box, join_meshes
from tumbledown.geometry.terrain import USUAL_TRIANGLES, heights_on, normals_of, simplify
from tumbledown.model.structure import Mesh


def sheet(height, half, cells):
    steps = np.linspace(-half, half, cells + 1)
    x, y = (axis.ravel() for axis in np.meshgrid(steps, steps, indexing="ij"))
    first = np.arange(len(x)).reshape(cells + 1, -1)[:-1, :-1].ravel()
    triangles = first[:, None] + [0, cells + 1, cells + 2, 0, cells + 2, 1]
    return Mesh(np.c_[x, y, height(x, y)], triangles.reshape(-1, 3))


def holds(parts, points):
    planes = map(planes_of, parts)
    return np.any([(points @ p[:, :3].T + p[:, 3] < 0).all(axis=1) for p in planes], axis=0)


@settings(max_examples=4)
@given(st.floats(-0.2, 0.2), st.floats(-0.5, 0.5), st.floats(0.8, 1.5))
def test_the_part_of_a_wall_under_a_slope_is_its_support(along, across, depth):
    ground = sheet(lambda x, y: depth + along * x + across * y, 10, 2)
    wall = structure_of([box((-2, -0.15, 0), (2, 0.15, 3))])
    terrain = ground.vertices[ground.triangles]
    model = model_of(replace(wall, terrain=terrain), search={"element_size_m": 1})
    volume, support = model.bodies.volume, model.groups.support
    assert volume.sum() == approx(3.6)
    # The foot reaches up to 7 cm above the ground, where it would leave only a sliver.
    assert 1.2 * depth < volume[support].sum() < 1.2 * (depth + 0.08)
    free = model.structure.take(np.flatnonzero(~support)).vertices
    assert (free[:, 2] > depth + free[:, :2] @ (along, across)).all()
    assert model.standing.all()


def test_a_dense_terrain_is_reduced_most_where_it_is_far_and_keeps_its_hole():
    def height(x, y):
        return np.sin(x / 2) * np.cos(y / 3)

    ground = sheet(height, 30, 90)
    terrain = ground.vertices[ground.triangles]
    terrain = terrain[np.abs(terrain[:, :, :2].mean(axis=1) - (6, 0)).max(axis=1) > 2]
    fewer, error = simplify(terrain, np.array([-1, -1, 0]), np.array([1, 1, 4]))
    middles = fewer.mean(axis=1)
    near = np.hypot(*middles[:, :2].T) < 4
    missed = np.abs(heights_on(fewer, middles) - height(*middles[:, :2].T))[near].max()
    assert len(fewer) <= USUAL_TRIANGLES
    assert max(missed, error) < 0.05
    assert np.abs(normals_of(fewer)[:, 2]).sum() / 2 == approx(3600 - 16, abs=3)


def test_rough_ground_gets_as_many_triangles_as_a_tall_tower_s_debris_needs():
    def height(x, y):
        return 0.4 * np.sin(x) * np.cos(0.8 * y)

    ground = sheet(height, 24, 90)
    fewer, error = simplify(ground.vertices[ground.triangles], np.zeros(3), np.array([1, 1, 25]))
    middles = fewer.mean(axis=1)[np.hypot(*fewer.mean(axis=1)[:, :2].T) < 24]
    assert np.abs(middles[:, 2] - height(*middles[:, :2].T)).max() < 0.08
    assert error <= 0.05


@settings(max_examples=4)
@given(st.lists(st.booleans(), min_size=8, max_size=8), st.floats(0, 6))
def test_a_ring_of_faces_becomes_walls_however_they_are_turned(flips, angle):
    vertices, triangles, _ = box((-3, -2, 0), (3, 2, 3))
    sides = triangles[np.ptp(vertices[triangles, 2], axis=1) > 0]
    ring = Mesh(vertices, np.where(np.c_[flips], sides[:, ::-1], sides))
    ring = moved(ring, Rotation.from_euler("z", angle).as_matrix())
    walls = thicken(ring, np.full(8, 0.2), np.array([0, 0, 1.5]), is_stated=False)
    assert model_of([walls]).bodies.volume.sum() == approx(3 * (24 - 5.6 * 3.6), rel=1e-3)


def test_a_slab_that_lacks_a_face_is_no_shell():
    vertices, triangles, _ = box((0, 0, 0), (6, 4, 0.3))
    slab = Mesh(vertices, triangles[vertices[triangles, 2].max(axis=1) > 0])
    assert thicken(slab, np.full(10, 0.2), np.zeros(3), is_stated=False) is None


@pytest.mark.parametrize("fineness", [1, 5])
def test_a_collider_leaves_its_opening_free(fineness):
    gate = to_solid(box((-2, -0.3, 0), (2, 0.3, 3))) - to_solid(box((-1, -1, -1), (1, 1, 2)))
    obstacle = rigid_obstacle("gate", to_mesh(gate.refine(fineness)), np.eye(4)[None])
    points = np.array([(0, 0, 1), (0.7, 0, 1.6), (1.5, 0.2, 1), (0, 0.2, 2.5)]) - obstacle.position
    assert holds(obstacle.parts, points).tolist() == [False, False, True, True]


def test_an_arm_that_bends_gets_parts_that_follow_each_half():
    arm = join_meshes([box((-1, -0.1, -0.1), (0, 0.1, 0.1)), box((0, -0.1, -0.1), (1, 0.1, 0.1))])
    samples = Samples.of(arm)
    turns = Rotation.from_euler("z", np.linspace(0, np.pi / 2, 6)[:, None]).as_matrix()
    paths = [samples.points(np.r_[arm.vertices[:8], arm.vertices[8:] @ turn.T]) for turn in turns]
    obstacles, error = deforming_obstacles("arm", np.array(paths), 0, samples.normals(arm.vertices))
    bent = [
        Rotation.from_quat(one.rotation[-1, [1, 2, 3, 0]]).apply(one.parts[0]) + one.position[-1]
        for one in obstacles
    ]
    points = np.array([(-0.7, 0.08, 0), (0.08, 0.7, 0), (0.7, 0.08, 0), (-0.4, 0.4, 0)])
    assert holds(bent, points).tolist() == [True, True, False, False]
    assert error < 0.05
    assert len(obstacles) <= 4
