"""Joints in real Bullet, at the settings that the product chooses itself."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from helpers import SKEW, G, moved, simulate, travel
from tumbledown.geometry.solids import box

DENSITY, WIDE, DEEP = 2000, 0.3, 0.5
AREA = WIDE * DEEP
STRONG = dict.fromkeys(("compression_mpa", "tension_mpa", "shear_mpa", "bending_mpa"), 50)
WALL = box((-1, -1, -1), (0, 1, 1))
BEAM = box((0, -WIDE / 2, -DEEP / 2), (1.2, WIDE / 2, DEEP / 2))
WEIGHT = DENSITY * AREA * 1.2 * G
UP, DOWN = (Rotation.from_euler("y", angle).as_matrix() for angle in (-np.pi / 2, np.pi / 2))
ROLLED = Rotation.from_euler("x", 0.7).as_matrix()
SIDEWAYS = Rotation.from_euler("x", np.pi / 2).as_matrix()

# A mode, the beam's turn from level, the strength that governs, and the stress under the weight.
CASES = [
    ("compression", UP, "compression_mpa", WEIGHT / AREA),
    ("tension", DOWN, "tension_mpa", WEIGHT / AREA),
    ("shear", np.eye(3), "shear_mpa", WEIGHT / AREA),
    ("shear", ROLLED, "shear_mpa", WEIGHT / AREA),
    ("bending", np.eye(3), "bending_mpa", WEIGHT * 0.6 / (WIDE * DEEP**2 / 6)),
    (
        "bending",
        ROLLED,
        "bending_mpa",
        WEIGHT * 0.6 * (np.cos(0.7) / DEEP + np.sin(0.7) / WIDE) * 6 / AREA,
    ),
    ("bending", SIDEWAYS, "bending_mpa", WEIGHT * 0.6 / (DEEP * WIDE**2 / 6)),
]


def held(tmp_path, meshes, strengths, seconds=0.6, **keys):
    material = {"base": "concrete", "density_kg_m3": DENSITY, **STRONG, **strengths}
    keys = {"supports": "wall", "search": {"ground": False}} | keys
    return simulate(
        tmp_path, meshes, seconds, material="test", materials={"test": material}, **keys
    )


def tilt_to(down):
    toward = np.degrees(np.arctan2(down[1], down[0]))
    return {"kind": "tilt", "degrees": np.degrees(np.arccos(-down[2])), "toward_degrees": toward}


@pytest.mark.parametrize("load", [0.9, 1.1])
@pytest.mark.parametrize(
    ("pose", "fps"), [(np.eye(3), 24), (SKEW, 24), (SKEW.T, 60)], ids=["upright", "skew", "skew60"]
)
@pytest.mark.parametrize(("mode", "turn", "key", "stress"), CASES, ids=[case[0] for case in CASES])
def test_a_joint_holds_at_0_9_and_breaks_at_1_1(tmp_path, mode, turn, key, stress, pose, fps, load):
    meshes = {"wall": moved(WALL, pose @ turn), "beam": moved(BEAM, pose @ turn)}
    result = held(
        tmp_path,
        meshes,
        {key: stress / load / 1e6},
        fps=fps,
        event=[tilt_to(-pose[:, 2])],
    )
    distance = np.linalg.norm(travel(result, "beam"))
    if load < 1:
        assert result.summary["joints_broken"] == 0
        assert distance < 5e-4
    elif mode == "compression" and pose[2, 2] == 1:
        # Its weight at rest crushes it to a fifth, so its centroid sinks from 0.6 m to 0.12 m.
        assert result.broken_in.tolist() == [mode]
        assert distance == pytest.approx(0.48, abs=4e-3)
    else:
        assert result.broken_in.tolist() == [mode]
        # A joint crushed later lands on its collider. Any other lets go entirely, and falls.
        assert 1.5e-3 < distance < 4e-3 if mode == "compression" else distance > 0.5


@pytest.mark.parametrize(("load", "broken"), [(0.9, []), (1.1, ["torsion"])])
def test_torsion(tmp_path, load, broken):
    stub, arm = box((0, -0.1, -0.1), (0.2, 0.1, 0.1)), box((0.2, -0.1, -0.1), (0.4, 2.1, 0.1))
    stress = DENSITY * G * 0.04 * 2.2 * 1.0 / (0.208 * 0.2**3)
    result = held(tmp_path, {"wall": stub, "arm": arm}, {"shear_mpa": stress / load / 1e6})
    assert [mode for mode in result.broken_in if mode] == broken


@pytest.mark.parametrize("load", [0.9, 1.1])
def test_one_threshold_is_the_compressive_strength(tmp_path, load):
    meshes = {"wall": moved(WALL, DOWN), "beam": moved(BEAM, DOWN)}
    result = held(
        tmp_path, meshes, {"compression_mpa": WEIGHT / AREA / load / 1e6}, thresholds="single"
    )
    assert result.summary["constraints"] == 1
    assert result.summary["joints_broken"] == (load > 1) == (travel(result, "beam")[2] < -0.5)


def test_a_soft_joint_within_its_one_threshold_is_not_taken_for_broken(tmp_path):
    """Without its prop, the chain's middle is pulled. Its strength in tension plays no part."""
    meshes = {f"link{k}": moved(BEAM, DOWN, DOWN @ (1.2 * k, 0, 0)) for k in range(10)}
    meshes |= {"wall": moved(WALL, DOWN), "prop": box((-1, -1, -13), (1, 1, -12))}
    keys = {"supports": ["wall", "prop"], "remove": ["prop"], "thresholds": "single"}
    soft = {"substeps": 4, "iterations": 10}
    result = held(tmp_path, meshes, {"tension_mpa": 0.001}, bullet=soft, **keys)
    assert -0.2 < travel(result, "link9")[2] < -0.01
    assert result.summary["joints_broken"] == 0


@pytest.mark.parametrize(("margin", "breaks"), [(1.05, False), (0.95, True)])
@pytest.mark.parametrize(
    ("turn", "key"), [(UP, "compression_mpa"), (DOWN, "tension_mpa")], ids=["stack", "chain"]
)
def test_ten_links_need_little_more_than_their_weight(tmp_path, turn, key, margin, breaks):
    links = {f"link{k}": moved(BEAM, turn, turn @ (1.2 * k, 0, 0)) for k in range(10)}
    result = held(
        tmp_path, {"wall": moved(WALL, turn)} | links, {key: margin * 10 * WEIGHT / AREA / 1e6}
    )
    assert (result.summary["joints_broken"] > 0) == breaks


@pytest.mark.parametrize("thresholds", ["directional", "single"])
@pytest.mark.parametrize("kind", ["hinge", "point"])
def test_a_pinned_beam_swings_down_about_its_joint(tmp_path, kind, thresholds):
    result = held(tmp_path, {"wall": WALL, "beam": BEAM}, {}, joints=kind, thresholds=thresholds)
    x, y, z = travel(result, "beam")
    assert z < -0.3
    assert np.hypot(x + 0.6, z) == pytest.approx(0.6, abs=2e-3)
    assert abs(y) < (1e-3 if kind == "hinge" else 0.1)


@pytest.mark.parametrize(("kind", "falls"), [("hinge", False), ("point", True)])
def test_a_hinge_holds_about_its_other_axis(tmp_path, kind, falls):
    result = held(
        tmp_path, {"wall": moved(WALL, UP), "beam": moved(BEAM, UP)}, {}, joints=kind, tilt=20
    )
    assert (travel(result, "beam")[0] > 0.1) == falls


def test_clustered_hinges_turn_and_scattered_ones_do_not(tmp_path):
    slabs = {f"wall{x}{y}": box((x, y, 0), (x + 1, y + 1, 0.2)) for x in (-1, 0) for y in (-1, 0)}
    meshes = slabs | {"column": box((-0.2, -0.2, -3), (0.2, 0.2, 0))}
    keys = {"joints": "hinge", "tilt": 10, "supports": "wall*"}
    assert travel(held(tmp_path, meshes, {}, **keys), "column")[0] > 0.1
    assert travel(held(tmp_path, meshes, {}, cluster_radius_m=0, **keys), "column")[0] < 1e-3


def test_broken_parts_still_collide(tmp_path):
    meshes = {"wall": box((0, 0, 0), (3, 3, 1)), "block": box((1, 1, 1), (2, 2, 2))}
    lift = [{"kind": "push", "match": "block", "force_kn": [0, 0, 30], "at_s": 0.2, "over_s": 0.2}]
    result = held(tmp_path, meshes, {"tension_mpa": 1e-3}, seconds=1.5, event=lift)
    assert result.summary["joints_broken"] == 1
    assert -5e-3 < travel(result, "block")[2] < 0


def test_free_fall_has_no_drag(tmp_path):
    meshes = {"wall": moved(WALL, DOWN), "beam": moved(BEAM, DOWN)}
    result = held(
        tmp_path, meshes, {}, seconds=2, event=[{"kind": "remove", "match": "wall", "at_s": 0.4}]
    )
    assert travel(result, "beam")[2] == pytest.approx(-G * 1.6**2 / 2, rel=3e-3)
    assert result.summary["joints_broken"] == 0


@pytest.mark.parametrize("load", [0.9, 1.1])
@pytest.mark.parametrize(("mode", "turn", "key", "stress"), [CASES[k] for k in (0, 1, 6)])
def test_grouped_thresholds_keep_the_weakest_force_and_moment(
    tmp_path, mode, turn, key, stress, load
):
    meshes = {"wall": moved(WALL, turn), "beam": moved(BEAM, turn)}
    summary = held(tmp_path, meshes, {key: stress / load / 1e6}, thresholds="grouped").summary
    assert (summary["constraints"], summary["joints_broken"]) == (3, load > 1)
