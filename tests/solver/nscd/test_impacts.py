"""Contacts that begin during a run."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from manifold3d import Manifold
from pytest import approx
from scipy.spatial.transform import Rotation

from helpers import G, engine_of, frames_of, moved, shifts, solid
from tumbledown.geometry.solids import box
from tumbledown.results.measures.energy import energies, imbalance
from tumbledown.solver.nscd.pinching import hold_pinched

CUBE = box((-0.1, -0.1, -0.1), (0.1, 0.1, 0.1))
TURNS = st.tuples(*[st.floats(-3, 3)] * 3).map(lambda v: Rotation.from_rotvec(v).as_matrix())


def drop(held, falling, **keys):
    """The body that falls is the second."""
    keys = {"supports": ["held"], "search": {"ground": False}, "joints": "dry", **keys}
    return engine_of({"held": held, "falling": falling}, **keys)


def lowest(engine, frame):
    points = engine.model.structure.mesh(1).vertices - engine.model.bodies.centroid[1]
    turned = Rotation.from_quat(frame.rotation[1, [1, 2, 3, 0]]).apply(points)
    return (turned + frame.position[1] + engine.model.structure.origin)[:, 2].min()


@settings(max_examples=8)
@given(TURNS)
def test_nothing_tunnels_through_a_plate_after_a_fall_of_100_m(turn):
    engine = drop(box((-90, -90, -0.01), (90, 90, 0)), moved(CUBE, turn, (0, 0, 100)))
    frames = frames_of(engine, 4.8)
    assert shifts(frames)[400, 1, 2] == approx(-G * 4**2 / 2, rel=1e-4)
    assert -2e-3 < min(lowest(engine, frame) for frame in frames) < 0.5
    assert imbalance(energies(frames[-1].measures)) < 0.01


@settings(max_examples=10)
@given(TURNS, st.sampled_from([4, 5, 12]))
def test_a_convex_solid_comes_to_rest_on_the_floor(turn, sides):
    cone = solid(Manifold.cylinder(0.2, 0.3, 0.15, sides))
    engine = drop(box((-50, -50, -1), (50, 50, 0)), moved(cone, turn, (0, 0, 1)), frame=0.1)
    while engine.world.is_awake and engine.world.steps < 30_000:
        frames_of(engine, engine.world.context["time"] + 0.2)
    last = engine.frame()
    assert not engine.world.is_awake
    assert lowest(engine, last) == approx(0, abs=1e-3)
    assert last.measures["reaction_z_n"] == approx(G * engine.model.mass[1], rel=0.01)


def test_an_edge_lands_on_an_edge():
    ridge = Rotation.from_euler("x", 45, degrees=True).as_matrix()
    across = Rotation.from_euler("z", 90, degrees=True).as_matrix() @ ridge
    beam = box((-1, -0.1, -0.1), (1, 0.1, 0.1))
    frames = frames_of(drop(moved(beam, ridge), moved(beam, across, (0, 0, 1))), 0.5)
    assert shifts(frames)[-1, 1] == approx((0, 0, 0.2 * 2**0.5 - 1), abs=1e-3)
    assert frames[-1].contact_forces[0, :2] == approx((0, 0), abs=1)


def test_a_block_falls_into_the_hollow_of_a_compound():
    trough = Manifold.cube((2, 2, 1), True) - Manifold.cube((1, 3, 1), True).translate((0, 0, 0.3))
    engine = drop(solid(trough), moved(CUBE, None, (0, 0, 1)))
    assert lowest(engine, frames_of(engine, 1)[-1]) == approx(-0.2, abs=1e-3)


@pytest.mark.parametrize("restitution", [0, 0.5, 0.9])
@pytest.mark.parametrize("theta", [0.5, 1])
def test_a_bounce_reaches_the_square_of_the_restitution(restitution, theta):
    solver = {"restitution": restitution, "theta": theta}
    engine = drop(box((-1, -1, -1), (1, 1, 0)), moved(CUBE, None, (0, 0, 2.1)), nscd=solver)
    height = 2 + shifts(frames_of(engine, 1.4))[65:, 1, 2]
    assert height.max() == approx(2 * restitution**2, abs=0.02)


def test_a_ball_wakes_a_sleeper_and_shares_its_momentum():
    event = {"kind": "strike", "match": "e0", "at_s": 1, "mass_kg": 600, "velocity_m_s": [20, 0, 0]}
    engine = engine_of([box((0, 0, 0), (1, 1, 1))], joints="dry", friction=0, event=[event])
    assert frames_of(engine, 0.9)[-1].measures["steps"] == 900
    assert not engine.world.is_awake
    path = shifts(frames_of(engine, 1.1))
    speeds = (path[-1] - path[-2])[:, 0] / 0.01
    assert speeds @ [2400, 600] == approx(600 * 20, rel=1e-3)
    assert speeds[0] == approx(4, rel=0.1)


@settings(max_examples=5, deadline=None, derandomize=True)
@given(TURNS, st.sampled_from([20.0, 200.0, 2000.0]))
@example(Rotation.identity().as_matrix(), 200.0)
def test_a_shard_keeps_the_energy_of_its_spin_at_any_speed(turn, speed):
    shard = box((5, 0, 0), (5.24, 0.04, 0.01))
    engine = drop(CUBE, shard, nscd={"step_s": 0.01})
    engine.world.velocity[1, 3:6] = speed * turn @ [0.8, 0.48, 0.36]
    before = engine.world.kinetic_energy()[1]
    frames_of(engine, 0.5)
    world = engine.world
    falling = world.bodies["mass"][1] * (world.velocity[1, :3] ** 2).sum() / 2
    assert world.kinetic_energy()[1] - falling == approx(before, rel=0.01)


@pytest.mark.parametrize(
    ("residual", "earlier", "speed"), [(0.1, 0, 3 * 5), (0.1, 1000, 1000), (0, 0, 1000)]
)
def test_only_an_unconverged_step_is_kept_from_shooting_a_shard(residual, earlier, speed):
    solids = {"slab": box((0, 0, 0), (1, 1, 0.2)), "shard": box((3, 0, 0), (3.06, 0.01, 0.01))}
    world = engine_of(solids, joints="dry").world
    world.velocity[:2, 0], world.previous_velocity[1, 0] = (5, 1000), earlier
    hold_pinched(world, residual)
    assert world.velocity[:2, 0] == approx([5, speed])


@pytest.mark.parametrize("residual", [0.1, 0])
def test_a_driven_body_pinches_too_and_a_shard_turns_by_a_radian_at_most(residual):
    solids = {"ram": box((0, 0, 0), (1, 1, 0.2)), "shard": box((3, 0, 0), (3.06, 0.01, 0.01))}
    world = engine_of(solids, joints="dry", supports=["ram"]).world
    world.velocity[:2, 0], world.velocity[1, 4] = (5, 1000), 1e5
    hold_pinched(world, residual)
    turn = world.velocity[1, 4] * world.context["step"]
    assert world.velocity[:2, 0] == approx([5, 15 if residual else 1000])
    assert (turn <= 1) == bool(residual)
