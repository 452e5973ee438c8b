"""Surveyed solids are laid as a mason would lay them."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from manifold3d import Manifold
from surveyed import cuboid, drum, facade, leaning, scanned, semicircle

from helpers import model_of
from tumbledown.geometry.booleans import to_mesh, to_solid
from tumbledown.geometry.courses import lay_courses
from tumbledown.geometry.topology import components
from tumbledown.model.errors import InputError
from tumbledown.model.joints import DRY, GROUND
from tumbledown.model.progress import finish
from tumbledown.pipeline.check import Requests, check
from tumbledown.pipeline.timings import Timings

BLOCK = np.array([0.6, 0.45, 0.3])
COURSES = {"pattern": "courses", "brick_m": BLOCK.tolist()}


def laid(solid, block=BLOCK, **keys):
    mesh = to_mesh(solid) if isinstance(solid, Manifold) else solid
    return model_of([mesh], material="stone", search=COURSES | {"brick_m": list(block)}, **keys)


def where(model):
    return model.contacts.centroid + model.structure.origin


def bounds(model):
    return [end + model.structure.origin for end in model.structure.bounds()]


def test_a_plain_wall_gets_running_bond():
    low, high = bounds(laid(cuboid((0, 0, 0), (3, 0.45, 1.2))))
    edges = [np.sort(low[np.isclose(low[:, 2], z), 0]) for z in (0, 0.3, 0.6)]
    assert edges[0] == pytest.approx([0, 0.6, 1.2, 1.8, 2.4], abs=1e-9)
    assert edges[1] == pytest.approx([0, 0.3, 0.9, 1.5, 2.1, 2.7], abs=1e-9)
    assert edges[2] == pytest.approx(edges[0], abs=1e-9)
    assert high[:, 2] - low[:, 2] == pytest.approx(0.3)


def test_courses_interlock_at_a_corner():
    low, high = bounds(laid(cuboid((0, 0, 0), (3, 0.45, 1.8)) + cuboid((0, 0, 0), (0.45, 3, 1.8))))
    quoins = np.flatnonzero((low[:, :2] < 1e-6).all(axis=1))
    reach = high[quoins[np.argsort(low[quoins, 2])], :2]
    assert reach.min(axis=1) == pytest.approx(0.45)
    assert (reach.max(axis=1) > 0.55).all()
    assert np.abs(np.diff(reach.argmax(axis=1))).tolist() == [1] * 5


def test_no_joint_runs_up_through_a_thick_wall():
    low, high = bounds(laid(cuboid((0, 0, 0), (2.4, 1.2, 0.9)), (0.6, 0.3, 0.3)))
    for y in np.unique(low[:, 1].round(6))[1:]:
        assert ((low[:, 1] < y - 0.1) & (high[:, 1] > y + 0.1)).any()


def test_the_beds_of_a_leaning_wall_lean_with_it():
    model = laid(leaning(cuboid((0, 0, 0), (2, 0.45, 2)), 0.08))
    normals = np.abs(model.contacts.normal[model.contacts.pairs[:, 1] != GROUND])
    beds = normals[normals[:, 2] > 0.9]
    assert beds[:, 1] / beds[:, 2] == pytest.approx(0.08, abs=1e-3)


@pytest.mark.parametrize(
    "solid",
    [
        to_mesh(semicircle(2, 0.15, 1.8)),
        to_mesh((Manifold.sphere(2.1, 48) - Manifold.sphere(1.8, 48)).trim_by_plane((0, 0, 1), 0)),
    ],
    ids=["barrel", "dome"],
)
def test_the_joints_of_a_vault_aim_at_its_centre(solid):
    model = laid(solid)
    assert len(model.structure) > 40
    outward = where(model) * [1, solid.vertices[:, 1].min() < -1, 1]
    assert np.abs((model.contacts.normal * outward).sum(axis=1)).max() < 0.04 * 2


def test_each_web_of_a_groin_vault_has_its_own_voussoirs():
    def cross(radius, half):
        return drum(radius, -half, half) + drum(radius, -half, half).rotate((0, 0, 90))

    vault = (cross(1.8, 3) - cross(1.5, 4)) ^ cuboid((-1.8, -1.8, 0), (1.8, 1.8, 3))
    stones = finish(lay_courses(vault, BLOCK))
    assert (len(stones.blocks), stones.corbelled_m2) == (0, 0)
    assert max(stone.volume() for stone in stones.voussoirs) < BLOCK.prod()


def test_a_soffit_of_another_form_is_reported():
    hollow = Manifold.sphere(1, 32).scale((2.5, 1, 1.2))
    model = laid(cuboid((-3, -1.4, 0), (3, 1.4, 1.5)) - hollow, (0.9, 0.9, 0.5))
    assert any("do not arch" in warning for warning in model.structure.warnings)


def test_a_dense_rough_scan_is_thinned_and_stands_without_mortar():
    scan = scanned(facade(), 0.08)
    model = laid(scan, joints="dry")
    assert (model.structure.source_triangle >= 0).sum() < len(scan.triangles) / 3
    assert model.bodies.volume.sum() == pytest.approx(to_solid(scan).volume(), rel=0.006)
    assert not any("hangs above" in warning for warning in model.structure.warnings)
    low, high = bounds(model)
    assert ((low[:, 0] < 0.9) & (high[:, 0] > 2.3)).sum() == 1  # the lintel
    assert finish(check(model, Requests(), Timings(), None))["verdict"] == "stands"


@settings(max_examples=5, deadline=None, derandomize=True)
@given(
    st.floats(0.3, 1), st.floats(0, 0.1), st.floats(0, 180), st.floats(50, 130), st.floats(0.3, 0.9)
)
@example(0.3359375, 4.44918445343394e-171, 0.0, 50.0, 0.5)
def test_the_blocks_fill_the_solid_and_do_not_overlap(thick, lean, turn, corner, radius):
    front = cuboid((0, 0, 0), (3, thick, 2)) - drum(radius, -1, 2, 2, 0.6)
    side = cuboid((0, -thick, 0), (2, 0, 1.5)).rotate((0, 0, corner))
    solid = leaning(front + side, lean).rotate((0, 0, turn))
    stones = finish(lay_courses(solid, BLOCK))
    pieces = [*stones.blocks, *stones.voussoirs]
    assert sum(piece.volume() for piece in pieces) == pytest.approx(solid.volume(), rel=1e-4)
    assert sum(pieces, Manifold()).volume() == pytest.approx(solid.volume(), rel=1e-4)
    assert max(piece.volume() for piece in pieces) < 8 * BLOCK.prod()


def test_a_base_that_slopes_is_reported():
    wall = cuboid((0, 0, -1), (4, 0.45, 1.2)).trim_by_plane((-0.1, 0, 1), 0)
    assert any("hangs above" in warning for warning in laid(wall).structure.warnings)


def test_too_many_blocks_are_refused():
    with pytest.raises(InputError, match="larger blocks"):
        laid(cuboid((0, 0, 0), (3000, 450, 1200)))


@pytest.mark.parametrize(
    "crack",
    [
        {"points_m": [[1.5, 0, -0.1], [1.5, 0, 1.9]]},
        {"points_m": [[0.7, -0.1, -0.1], [1.3, -0.05, 0.9], [2.4, 0.05, 1.9]]},
        {"points_m": [[1, -1, -1], [1, 3, -1], [2, 0.4, 9]], "faces": [[0, 1, 2]]},
    ],
    ids=["through centroids", "beside the face", "surface"],
)
def test_a_crack_from_top_to_bottom_parts_one_wall_in_two(crack):
    walls = cuboid((0, 0, 0), (3, 0.9, 1.8)) + cuboid((0, 3.5, 0), (3, 3.95, 1.8))
    joints = laid(walls, crack=[crack]).joints
    inner = joints.pairs[:, 1] != GROUND
    bonded = joints.pairs[inner & (joints.kind != DRY)]
    assert components(joints.pairs.max() + 1, *bonded.T).max() + 1 == 3
    assert not joints.capacity[joints.kind == DRY, 1:].any()


def test_a_crack_that_overshoots_a_ring_on_both_sides_opens_one_joint():
    crack = {"points_m": [[1.2, 0, 1.2], [1.6, 0, 1.6]]}
    joints = laid(semicircle(2, 0.15, 0.6), crack=[crack]).joints
    assert (joints.kind == DRY).sum() == 1


def test_a_crack_beside_the_building_is_refused():
    with pytest.raises(InputError, match="'north' passes between no two blocks"):
        laid(
            cuboid((0, 0, 0), (3, 0.45, 1.2)),
            crack=[{"name": "north", "points_m": [[1, 5, 0], [1, 5, 1]]}],
        )
