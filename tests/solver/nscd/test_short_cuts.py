"""What saves time in a large model, tried on small ones whose answers are known."""

import numpy as np
import pytest
from pytest import approx

from helpers import G, engine_of, frames_of
from tumbledown.geometry.solids import box
from tumbledown.model import quality
from tumbledown.results.measures.energy import energies, imbalance
from tumbledown.solver.joints.envelope import envelope_of, usage
from tumbledown.solver.nscd.state import AWAKE, BOND


@pytest.fixture(autouse=True)
def every_model_is_large(monkeypatch):
    monkeypatch.setattr(quality, "_LARGE_MODEL", 0)


def cube(x, z, side=0.1):
    return box((x, 0, z), (x + side, side, z + side))


def frozen_heap(meshes, **keys):
    """The meshes drop by 0.3 m onto a floor without friction, and lie there as debris."""
    floor = {"floor": box((-9, -9, 0), (9, 9, 0.7))}
    engine = engine_of(floor | meshes, 0.04, joints="dry", friction=0, supports="floor", **keys)
    frames_of(engine, 1)
    assert engine.world.freezer.frozen[1 : len(meshes) + 1].all()
    return engine


def set_moving(engine, body, speed):
    engine.world.set_state([body], AWAKE)
    engine.world.velocity[body, 0] = speed


def test_a_piece_that_slides_on_a_heap_keeps_awake_only_what_it_presses_on():
    engine = frozen_heap({f"cube-{k}": cube(0, 1 + k / 10) for k in range(4)})
    set_moving(engine, 4, 0.03)
    last = frames_of(engine, 2)[-1]
    assert engine.world.freezer.frozen[1:5].tolist() == [True, True, False, False]
    assert last.position[4] == approx((0.08, 0.05, 1.05), abs=1e-3)


@pytest.mark.parametrize("speed", [0.09, 2.0])
def test_a_frozen_piece_falls_when_its_support_leaves(speed):
    engine = frozen_heap({f"cube-{k}": cube(0, 1 + k / 10) for k in range(2)})
    set_moving(engine, 1, speed)
    assert frames_of(engine, 3)[-1].position[2, 2] == approx(0.75, abs=0.025)


@pytest.mark.parametrize("first_is_awake", [False, True])
def test_a_hit_gives_a_frozen_row_all_of_its_momentum(first_is_awake):
    engine = frozen_heap({f"cube-{k}": cube(x, 1) for k, x in enumerate((-0.5, 0, 0.1, 0.2))})
    set_moving(engine, 1, 2.0)
    frames_of(engine, 1.16)
    if first_is_awake:
        set_moving(engine, 2, 0.0)
    frames_of(engine, 1.4)
    assert engine.world.velocity[1:5, 0] == approx([0.5] * 4, rel=0.01)


def test_a_structure_that_creeps_is_not_frozen_and_nor_is_the_debris_on_it():
    """On a slope 0.02 degrees past its friction, the slab gains 3.5 mm/s in a second."""
    meshes = {"slab": box((-1, -1, 0), (1, 1, 0.2)), "debris": cube(0, 0.5)}
    tilt = {"kind": "tilt", "degrees": np.degrees(np.arctan(0.1)) + 0.02}
    group = [{"match": "slab", "friction": 0.1}]
    engine = engine_of(meshes, 0.04, joints="dry", event=[tilt], group=group)
    speeds = []
    for until in (1.0, 2.0):
        frames_of(engine, until)
        speeds.append(engine.world.velocity[:2, 0].copy())
    assert speeds[1] - speeds[0] == approx([G * np.radians(0.02)] * 2, rel=0.05)


def test_steps_lengthen_only_once_half_of_the_mass_has_fallen_and_unless_one_is_stated():
    def fall(**keys):
        meshes = {"post": box((0, 0, 0), (0.2, 0.2, 3)), "block": cube(0, 3, 1)}
        engine = engine_of(meshes, 0.04, event=[{"kind": "remove", "match": "post"}], **keys)
        frames = frames_of(engine, 0.6)
        assert frames[-1].position[1, 2] == approx(
            frames[0].position[1, 2] - G / 2 * 0.6**2, abs=2e-3
        )
        return np.diff([frame.measures["steps"] for frame in frames]).tolist()

    assert fall() == [20] * 8 + [5] * 7  # it has dropped by 0.5 m after 0.32 s
    assert fall(nscd={"step_s": 0.001}) == [40] * 15


def spill(events=(), **keys):
    """A fifth of the mass falls by 1 m and lands at 0.45 s, beside a slender pile."""
    meshes = {"post": box((0, 0, 0), (0.1, 0.1, 1)), "block": cube(-0.1, 1, 0.3)}
    meshes |= {f"pile-{k}": cube(2, k / 5, 0.2) for k in range(12)}
    engine = engine_of(meshes, 0.04, event=[{"kind": "remove", "match": "post"}, *events], **keys)
    frames = frames_of(engine, 0.64)
    return engine, frames, np.diff([frame.measures["steps"] for frame in frames]).tolist()


def test_steps_are_long_only_while_loose_blocks_spill():
    engine, frames, steps = spill(joints="dry")
    assert steps == [20] * 2 + [5] * 10 + [20] * 4  # it has dropped by 2 cm after 0.064 s
    assert frames[10].position[1, 2] == approx(1.15 - G / 2 * 0.4**2, abs=2e-3)
    assert frames[-1].position[1, 2] == approx(0.15, abs=1e-3)
    assert frames[-1].position[2:] == approx(frames[0].position[2:], abs=1e-5)
    assert imbalance(energies(frames[-1].measures)) < 0.01
    assert engine.world.tolerance == engine.world.quality.tolerance


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {
            "joints": "dry",
            "events": [{"kind": "sine", "over_s": 1, "acceleration_m_s2": [0.1, 0, 0]}],
        },
        {"joints": "dry", "nscd": {"step_s": 0.002}},
    ],
    ids=["bonded", "still shaken", "a stated step"],
)
def test_what_is_no_spill_keeps_its_short_steps(keys):
    assert spill(**keys)[2] == [20] * 16


@pytest.mark.parametrize(
    ("level", "wythes", "spared"), [("normal", 3, 2), ("normal", 2, 0), ("exact", 3, 0)]
)
def test_only_joints_that_are_buried_keep_to_their_corners(level, wythes, spared):
    """In three wythes, the middle cube of the lower two courses has no free face."""
    places = np.argwhere(np.ones((3, wythes, 3))) / 2
    engine = engine_of([box(p, p + 0.5) for p in places], joints="dry", quality=level)
    is_spared = engine.world.fibres.heavy_shares > 0.02
    assert is_spared.sum() == spared
    heights = engine.model.joints.anchor[is_spared, 2] + engine.model.structure.origin[2]
    assert sorted(heights) == approx([0, 0.5][:spared])


def brittle_post(step, pieces=1):
    """Cubes of 2 kg, each on a brittle joint of its own."""
    strengths = {"compression_mpa": 5, "tension_mpa": 1, "shear_mpa": 1.5, "bending_mpa": 2}
    glass = {"density_kg_m3": 2000, "young_gpa": 70, "friction": 0.5, **strengths}
    meshes = {"foot": box((-1, -1, 0), (pieces, 1, 1))}
    meshes |= {f"cube-{k}": cube(k / 5, 1) for k in range(pieces)}
    keys = {"materials": {"m": glass}, "material": "m", "nscd": {"step_s": step, "theta": 1}}
    engine = engine_of(meshes, 0.04, supports="foot", thresholds="single", **keys)
    engine.world.shocks.watch()
    return engine


@pytest.mark.parametrize("step", [1e-3, 4e-3, 1e-2])
@pytest.mark.parametrize("share", [0.9, 1.1])
def test_a_blow_breaks_a_brittle_joint_at_the_same_impulse_whatever_the_step(step, share):
    engine = brittle_post(step)
    impulse = np.zeros((len(engine.world.bodies), 6))
    impulse[1, 2] = share * engine.world.bonds["strength"][0, 1] * 1e-3
    engine.world.apply_impulses(impulse)
    assert frames_of(engine, 0.04)[-1].joints.bonded[0] == (share < 1)


def test_a_sudden_load_that_lasts_is_no_shock():
    engine = brittle_post(1e-2)
    engine.world.bodies["push"][1, 2] = 0.95 * engine.world.bonds["strength"][0, 1]
    assert frames_of(engine, 0.2)[-1].joints.bonded[0]


def test_a_shock_is_judged_on_the_envelope_of_the_static_check():
    engine, random = brittle_post(2e-3, pieces=200), np.random.default_rng(0)
    world, count = engine.world, engine.world.joints
    envelope = envelope_of(engine.model, world.joined.joints)
    envelope.strength[:] = random.uniform(0.5, 2, (count, 6))
    envelope.lever[:] = random.uniform(0, 1, (count, 2))
    envelope.growth[:], envelope.interacts[:] = random.random(count), random.integers(2, size=count)
    for name, values in vars(envelope).items():
        world.bonds[name] = values
    peaks = random.normal(0, 0.5, (count, 6))
    world.shocks.forces[:, 0], world.constraints["impulse"] = 0, 0
    world.shocks.forces[:, 1] = -peaks / 2  # a step of 2 ms has halved them
    world.shocks.break_bonds()
    holds = usage(envelope, peaks)[0] <= 1
    assert 0.2 < holds.mean() < 0.8
    assert ((world.slots["state"][:count] == BOND) == holds).all()


@pytest.mark.parametrize("step", [2e-3, 1e-3, 2.5e-4])
def test_a_dry_joint_is_damped_alike_at_any_step(step):
    """A dashpot of 2 ms times the stiffness gives the frequency omega the ratio omega x 1 ms."""
    rubber = {"base": "rigid-stone", "young_gpa": 0.005}
    keys = {"materials": {"m": rubber}, "material": "m", "nscd": {"step_s": step, "sleep": False}}
    engine = engine_of([cube(0, 0, 1)], 2e-3, joints="dry", **keys)
    mass, stiffness = engine.model.mass[0], engine.world.fibres.stiffness[0, 2]
    engine.world.bodies["push"][0, 2] = -G * mass
    frames = frames_of(engine, 0.1)
    sunk = frames[0].position[0, 2] - min(frame.position[0, 2] for frame in frames)
    ratio = np.sqrt(stiffness / mass) * 1e-3
    overshoot = np.exp(-np.pi * ratio / np.sqrt(1 - ratio**2))
    assert sunk * stiffness / (G * mass) - 1 == approx(overshoot, rel=0.02)
    assert imbalance(energies(frames[-1].measures)) < 0.02
