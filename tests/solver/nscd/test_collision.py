"""Collision detection by itself, against plain geometry in numpy."""

import numpy as np
import pytest
from pytest import approx
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from helpers import engine_of, frames_of
from tumbledown.geometry.convex import hull_faces
from tumbledown.geometry.solids import CORNERS, box
from tumbledown.model.structure import Mesh
from tumbledown.solver.nscd.collision.hulls import ball_points, make_hulls
from tumbledown.solver.nscd.state import AWAKE, FREE, TOUCHING

PAIRS = 150
ADRIFT = {"search": {"ground": False}, "joints": "dry", "supports": ["e0"]}


def scattered(halves):
    """A world of boxes that touch nothing. The test moves them by hand."""
    places = 10.0 * np.arange(len(halves))[:, None] * [1, 0, 0]
    return engine_of(
        [box(p - h, p + h) for p, h in zip(places, halves, strict=True)], **ADRIFT
    ).world


def detect(world, positions, turns):
    bodies = world.bodies[: len(positions)]
    bodies["path"] += 1e3
    bodies["position"], bodies["rotation"] = positions, np.roll(turns.as_quat(), 1, axis=1)
    world.integrate_velocities()
    world.velocity[:] = 0
    world.find_contacts()


def widest_axis(corners_a, corners_b, turn_a, turn_b):
    """The direction from a to b in which their corners leave the widest gap, and that gap."""
    a, b = turn_a.as_matrix().T, turn_b.as_matrix().T
    axes = np.vstack([a, b, np.cross(a[:, None], b).reshape(9, 3)])
    axes = axes[np.linalg.norm(axes, axis=1) > 1e-6]
    axes = np.vstack([axes, -axes]) / np.linalg.norm(np.vstack([axes, axes]), axis=1)[:, None]
    gaps = (corners_b @ axes.T).min(axis=0) - (corners_a @ axes.T).max(axis=0)
    return axes[gaps.argmax()], gaps.max()


def distance_from_box(points, position, turn, half):
    """Negative inside."""
    beyond = np.abs(turn.inv().apply(points - position)) - half
    return np.linalg.norm(beyond.clip(0), axis=1) + beyond.max(axis=1).clip(None, 0)


def manifold_of(world, k):
    """Its normal, its points, and their gaps."""
    slot, constraint, frames = world.slots[k], world.constraints[k], []
    for side in "ab":
        body = world.bodies[slot[side]]
        turn = Rotation.from_quat(np.roll(body["rotation"], -1))
        frame = turn * Rotation.from_quat(np.roll(constraint[f"rotation_{side}"], -1))
        frames.append((body["position"] + turn.apply(constraint[f"anchor_{side}"]), frame))
    (origin, frame), (origin_b, frame_b) = frames
    points = origin_b + frame_b.apply(constraint["points"][: constraint["count"]].astype(float))
    return frame.apply([0, 0, 1]), points, frame.inv().apply(points - origin)[:, 2]


@pytest.mark.parametrize("as_hulls", [False, True])
def test_boxes_in_any_pose_touch_on_both_surfaces_with_their_true_gap(as_hulls):
    """A third of the pairs lie face to face, where edges are parallel and corners tie."""
    random = np.random.default_rng(0)
    halves = random.uniform(0.3, 1.5, (2 * PAIRS, 3))
    world = scattered(halves)
    world.detector.hulls.parts["is_box"] = not as_hulls
    turns = Rotation.random(2 * PAIRS, random_state=1).as_rotvec().reshape(PAIRS, 2, 3)
    turns[::3, 1] = turns[::3, 0]
    turns, gaps = Rotation.from_rotvec(turns.reshape(-1, 3)), random.uniform(-1e-3, 1e-3, PAIRS)
    positions = 20.0 * (np.arange(2 * PAIRS) // 2)[:, None] * [0, 1, 0]
    for pair, gap in enumerate(gaps):
        a, b = 2 * pair, 2 * pair + 1
        positions[b] += random.uniform(-0.3, 0.3, 3)
        corners = (positions[k] + turns[k].apply(CORNERS * halves[k]) for k in (a, b))
        axis, overlap = widest_axis(*corners, turns[a], turns[b])
        positions[b] += axis * (gap - overlap)
    detect(world, positions, turns)

    touching = np.flatnonzero(world.slots["state"] == TOUCHING)
    assert sorted(world.slots["a"][touching] // 2) == list(range(PAIRS))
    assert {1, 4} <= set(world.constraints["count"][touching])
    for k in touching:
        (a, b), (normal, points, heights) = world.slots[["a", "b"]][k], manifold_of(world, k)
        on_a = distance_from_box(
            points - heights[:, None] * normal, positions[a], turns[a], halves[a]
        )
        assert on_a == approx(0, abs=1e-5)
        assert distance_from_box(points, positions[b], turns[b], halves[b]) == approx(0, abs=1e-5)
        assert heights.min() == approx(gaps[a // 2], abs=1e-4)
        assert normal @ (positions[b] - positions[a]) > 0
        if a // 2 % 3 == 0:
            assert heights == approx([gaps[a // 2]] * 4, abs=2e-6)


def test_the_faces_of_hulls_made_together_enclose_each_ones_volume():
    """The first has a low peak on one face, which is merged into that face."""
    random = np.random.default_rng(0)
    clouds = [np.vstack([CORNERS, (0, 0, 1.001)]), ball_points(60), CORNERS * (1, 2, 0)]
    for sides in range(3, 12):  # prisms in any pose, each with a point inside it
        turns = np.exp(2j * np.pi * np.arange(2 * sides) / sides)
        prism = np.c_[turns.real, turns.imag, np.repeat([-1, 1], sides)] * random.uniform(0.5, 2, 3)
        clouds.append(Rotation.random(random_state=sides).apply(np.vstack([(0, 0, 0), prism])))
    count, flat = len(clouds), 2
    boxes = np.tile(np.eye(3), (count, 1, 1)), np.zeros((count, 3)), np.ones((count, 3))
    hulls = make_hulls(np.arange(count), *boxes, dict(enumerate(clouds)))
    assert np.flatnonzero(hulls.parts["is_box"]).tolist() == [flat]
    assert np.diff(hulls.parts["planes"][0]) == 6
    for part, cloud in zip(hulls.parts, clouds, strict=True):
        vertices, volume = hulls.vertices[slice(*part["vertices"])], 0.0
        for face, plane in enumerate(hulls.planes[slice(*part["planes"])], part["loops"]):
            loop = vertices[hulls.loops[slice(*hulls.loop_start[face : face + 2])]]
            volume -= plane[3] * np.cross(loop, np.roll(loop, -1, 0)).sum(axis=0) @ plane[:3] / 6
        assert volume == approx(8 if part["is_box"] else ConvexHull(cloud).volume, rel=0.001)


def test_hulls_of_many_edges_touch_with_the_gap_of_their_minkowski_difference():
    """Each has 78 edges, which is more than are tested at once, and no faces that merge."""
    random, ball = np.random.default_rng(0), ball_points(28) * (1, 0.7, 0.5)
    faces = hull_faces(ball)
    engine = engine_of([Mesh(ball + 10 * k * np.eye(3)[0], faces) for k in range(40)], **ADRIFT)
    world, model = engine.world, engine.model
    shape = model.structure.mesh(0).vertices - model.bodies.centroid[0]
    turns = Rotation.random(40, random_state=2)
    positions = 20.0 * (np.arange(40) // 2)[:, None] * [0, 1, 0]
    for a in range(0, 40, 2):
        difference = (turns[a].apply(shape)[:, None] - turns[a + 1].apply(shape)).reshape(-1, 3)
        hull = ConvexHull(difference)
        face = random.integers(len(hull.simplices))
        middle = difference[hull.simplices[face]].mean(axis=0)
        positions[a + 1] += middle + 1e-3 * hull.equations[face, :3]
    detect(world, positions, turns)
    touching = np.flatnonzero(world.slots["state"] == TOUCHING)
    assert len(touching) == 20
    assert (world.constraints["count"][touching] == 1).sum() >= 3  # edge on edge
    gaps = [manifold_of(world, k)[2].min() for k in touching]
    assert gaps == approx([1e-3] * 20, abs=1e-4)


def test_a_face_with_a_low_peak_bears_on_its_corners():
    """The peak is its deepest vertex, but its triangles have merged into one face."""
    points = np.vstack([CORNERS * (0.3, 0.4, 0.5), (-0.302, 0, 0)])
    engine = engine_of([box((8, -2, -2), (12, 2, 2)), Mesh(points, hull_faces(points))], **ADRIFT)
    world = engine.world
    assert not world.detector.hulls.parts["is_box"][1]
    detect(world, [(0, 0, 0), (2.3, 0, 0)], Rotation.identity(2))
    (touching,) = np.flatnonzero(world.slots["state"] == TOUCHING)
    corners = np.abs(manifold_of(world, touching)[1])
    assert corners == approx(np.tile((2, 0.4, 0.5), (4, 1)), abs=2e-3)


@pytest.mark.parametrize("count", [2, 8, 9, 200])
def test_each_two_overlapping_fat_boxes_have_one_pair_however_they_move(count):
    """The counts fill the tree's nodes partly, exactly, and one over."""
    random = np.random.default_rng(count)
    world, positions = scattered(random.uniform(0.1, 0.6, (count, 3))), np.zeros((count, 3))
    turns, seen = Rotation.random(count, random_state=0), 0
    for _ in range(12):
        moving = random.random(count) < 0.4
        positions[moving] = random.uniform(0, count ** (1 / 3), (moving.sum(), 3))
        detect(world, positions, turns)
        low, high = np.split(world.detector.broad_phase.fat_boxes["bounds"][:, 0], 2, axis=1)
        assert ((low < positions) & (positions < high)).all()
        meets = ((low[:, None] < high) & (low < high[:, None])).all(axis=2)
        pairs = np.sort(world.slots["parts"][world.slots["state"] != FREE], axis=1)
        assert sorted(pairs.tolist()) == np.argwhere(np.triu(meets, 1)).tolist()
        seen += len(pairs)
    assert seen > count


@pytest.mark.parametrize("lead", [0.0, 0.013, 0.027, 0.041])
def test_a_block_that_comes_diagonally_at_an_edge_does_not_sink_in(lead):
    """It cannot turn, moves 50 mm along X and Z in a step, and lands on 30 mm of the top."""
    start = np.array([-0.48 - lead, 0, 0.5 + lead])
    blocks = [
        box((0, -1, -1), (1, 1, 0)),
        box(start - (0.4, 0.2, 0), start + np.array([0, 0.2, 0.4])),
    ]
    engine = engine_of(blocks, frame=0.005, nscd={"step_s": 0.005}, friction=0, **ADRIFT)
    engine.world.bodies["inverse_inertia"][1], engine.world.velocity[1, :3] = 0, (10, 0, -9.75)
    engine.world.set_state([1], AWAKE)
    x, _, z = frames_of(engine, 0.08)[-1].position[1] + engine.model.structure.origin
    assert z == approx(0.2, abs=1e-5)
    assert x > 0


def test_a_block_slides_over_flush_tiles_at_a_long_step():
    tiles = {f"tile{k}": box((k, -1, -1), (k + 1, 1, 0)) for k in range(4)}
    keys = ADRIFT | {"supports": ["tile*"], "friction": 0, "nscd": {"step_s": 0.01}}
    engine = engine_of({"block": box((0.2, -0.2, 0), (0.6, 0.2, 0.2)), **tiles}, **keys)
    engine.world.velocity[0, 0] = 3
    frames_of(engine, 1)
    assert engine.world.velocity[0, :6] == approx((3, 0, 0, 0, 0, 0), abs=1e-3)


def test_plates_that_fall_together_do_not_sink_into_each_other_when_the_lowest_lands():
    """They lie 30 mm apart, and fall 50 mm in a step."""
    plates = [box((-1, -1, z), (1, 1, z + 0.05)) for z in 0.301 + 0.08 * np.arange(3)]
    blocks = [box((-2, -2, -1), (2, 2, 0)), *plates]
    engine = engine_of(blocks, nscd={"step_s": 0.005}, **ADRIFT)
    engine.world.velocity[1:4, 2] = -10
    heights = frames_of(engine, 0.1)[-1].position[1:4, 2] + engine.model.structure.origin[2]
    assert heights == approx([0.025, 0.075, 0.125], abs=5e-4)


def test_a_sleeper_is_off_the_roster_until_a_block_falls_on_it():
    row = [box((2 * k, 0, 0), (2 * k + 1, 1, 1)) for k in range(6)]
    blocks = [box((-1, -1, -1), (13, 2, 0)), *row, box((0.2, 0.2, 5), (0.8, 0.8, 5.5))]
    engine = engine_of(blocks, nscd={"step_s": 0.005}, **ADRIFT)
    frames_of(engine, 0.7)
    assert engine.world.is_awake
    assert not engine.world.detector.roster.words.any()
    height = frames_of(engine, 1.2)[-1].position[7, 2] + engine.model.structure.origin[2]
    assert height == approx(1.25, abs=1e-4)
