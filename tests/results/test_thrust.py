"""Lines of thrust and tie rods, against closed forms."""

import numpy as np
import pytest
from manifold3d import Manifold
from surveyed import arch_on_piers, cuboid, facade, leaning, scanned, semicircle, write_ply

import tumbledown
from helpers import DATA, G, facts, model_of, needs_data, simulate
from tumbledown.cli.commands import main
from tumbledown.formats.structures import read_structure
from tumbledown.geometry.booleans import to_mesh
from tumbledown.geometry.solids import box
from tumbledown.model.errors import InputError
from tumbledown.model.progress import finish
from tumbledown.presets.masonry import arch
from tumbledown.results.summary import describe

THINNEST = 0.1075  # t / R of a semicircle, after Milankovitch
COURSES = {"pattern": "courses", "brick_m": [0.6, 0.45, 0.3]}
SEGMENT = semicircle(3, 0.1, 0.6).trim_by_plane((0, 0, 1), 2)
ON_ROLLERS = {
    "joint": [{"between": ["default", "ground"], "friction": 0}],
    "tie": [{"from_m": [-5.3, 0, 0.2], "to_m": [5.3, 0, 0.2]}],
}


def line_of(structure, **keys):
    keys = {"material": "stone", "joints": "dry", "thrust": True} | keys
    return describe(model_of(structure, **keys))["thrust_lines"][0]


@pytest.mark.parametrize("ratio", [0.09, 0.15, 0.25])
def test_the_semicircle_has_the_factor_and_the_hinges_of_the_closed_form(ratio):
    line = line_of(arch(ratio=ratio))
    assert line["factor"] == pytest.approx(ratio / THINNEST, rel=0.005)
    x, _, z = np.array([hinge["at_m"] for hinge in line["hinges"]]).T
    assert np.degrees(np.arctan2(x, z)) == pytest.approx([-90, -54.5, 0, 54.5, 90], abs=1)
    assert np.hypot(x, z) / 5 - 1 == pytest.approx(
        THINNEST / 2 * np.array([1, -1, 1, -1, 1]), rel=0.01
    )


@pytest.mark.long
def test_a_scanned_semicircle_has_that_factor_too():
    line = line_of([scanned(semicircle(5, 0.15, 1.2), 0.1)], search=COURSES)
    assert line["factor"] == pytest.approx(0.15 / THINNEST, rel=0.02)


@pytest.mark.parametrize(
    ("solid", "abutments", "is_warned"),
    [(SEGMENT, False, True), (SEGMENT, True, False), (facade(), False, False)],
)
def test_a_ring_without_its_abutments_is_warned_of(solid, abutments, is_warned):
    model = model_of([to_mesh(solid)], material="stone", search=COURSES, abutments=abutments)
    assert any("--abutments" in text for text in describe(model)["warnings"]) == is_warned
    assert model.groups.support.sum() == 2 * abutments


@needs_data
def test_an_arch_that_is_fused_scanned_and_laid_anew_keeps_its_factor():
    stones = finish(read_structure(DATA / "blocks" / "arch.obj"))
    real = line_of(stones, supports=facts("blocks/arch.obj")["supports"])["factor"]
    ends = [stones.mesh(k).vertices for k in range(len(stones))]
    grown = (Manifold.hull_points(v.mean(axis=0) + 1.001 * (v - v.mean(axis=0))) for v in ends)
    scan = scanned(sum(grown, Manifold()), wave=0)  # a wave would make it another arch
    laid = line_of([scan], search=COURSES, abutments=True)["factor"]
    assert laid == pytest.approx(real, rel=0.05)


def test_the_factor_is_one_at_the_tilt_that_topples_the_arch():
    line = line_of(arch(ratio=0.15), event=[{"kind": "tilt", "degrees": 8.24}])
    assert line["factor"] == pytest.approx(1, abs=0.003)
    assert len(line["hinges"]) == 4


def test_a_leaning_pier_has_its_half_width_over_the_eccentricity():
    line = line_of([to_mesh(leaning(cuboid((0, 0, 0), (1.2, 0.9, 3)), 0.1))], search=COURSES)
    assert line["factor"] == pytest.approx(0.45 / (0.1 * 1.5), rel=0.005)
    assert [hinge["between"][1] for hinge in line["hinges"]] == ["the ground"]


@pytest.mark.parametrize(
    ("solid", "keys", "reason"),
    [
        (to_mesh(facade()), {}, "do not run right through"),
        (
            to_mesh(cuboid((0, 0, 0), (3, 3, 1)) - cuboid((0.45, 0.45, -1), (2.55, 2.55, 2))),
            {},
            "hollow",
        ),
        (box((0, 0, 0), (0.6, 0.6, 2)), {}, "above 10"),
        (to_mesh(semicircle(2, 0.15, 0.6)), {"friction": 0.2}, "slide"),
        (to_mesh(semicircle(2, 0.15, 0.6)), {"search": {}}, "one solid"),
    ],
    ids=["openings", "room", "plumb pier", "slippery", "uncut"],
)
def test_no_factor_is_given_where_it_means_nothing(solid, keys, reason):
    line = line_of([solid], **{"search": COURSES} | keys)
    assert line["factor"] is None and reason in line["reason"]


def least_thrust():
    """Of the preset's arch: level at the crown's extrados, and touching the intrados below."""
    angle, inner, outer = np.radians(np.arange(5, 90, 5)), 4.625, 5.375
    weight = 2000 * G * angle * (outer**2 - inner**2) / 2
    moment = 2000 * G * (1 - np.cos(angle)) * (outer**3 - inner**3) / 3
    return ((weight * inner * np.sin(angle) - moment) / (outer - inner * np.cos(angle))).max()


def test_the_tie_of_an_arch_on_rollers_takes_the_least_thrust():
    summary = tumbledown.check("arch", **ON_ROLLERS)
    assert summary["verdict"] == "stands"
    assert summary["ties"][0]["force_n"] == pytest.approx(least_thrust(), rel=0.02)
    assert summary["ties"][0]["strength_n"] == pytest.approx(235e6 * np.pi * 0.015**2, rel=1e-3)


@pytest.mark.parametrize(
    "tie", [[], [ON_ROLLERS["tie"][0] | {"diameter_mm": 10}]], ids=["none", "thin"]
)
def test_that_arch_falls_without_a_tie_that_can_carry_it(tie):
    assert tumbledown.check("arch", **ON_ROLLERS | {"tie": tie})["verdict"] == "does not stand"


@pytest.mark.parametrize("engine", ["nscd", pytest.param("bullet", marks=pytest.mark.long)])
def test_a_tie_holds_back_a_pier_that_is_pushed_over(engine, tmp_path):
    meshes = {"pier": box((0, 0, 0), (0.4, 1, 3)), "rock": box((4, 0, 0), (5, 1, 3))}
    push = {"kind": "push", "match": "pier", "force_kn": [-20, 0, 0], "over_s": 9}
    push["ramp_s"] = 0.8 * (engine == "nscd")  # Bullet has no ramp
    tie = {"from_m": [0, 0.5, 2.8], "to_m": [4.5, 0.5, 2.8], "name": "rod [a]"}
    keys = {"material": "stone", "joints": "dry", "supports": ["rock"], "tie": [tie]}
    summary = simulate(tmp_path, meshes, 1.5, engine=engine, event=[push], **keys).summary
    assert summary["verdict"] == "stands"
    by_moments = (20e3 * 1.5 - 1.2 * 2000 * G * 0.2) / 2.8
    wanted = pytest.approx(by_moments, rel=0.03) if engine == "nscd" else None
    assert summary["ties"][0]["force_n"] == wanted


def test_a_tie_that_is_pushed_voids_the_verdict():
    model = tumbledown.Assembly()
    model.box("pier", (0, 0, 0), (0.4, 1, 3))
    model.box("rock", (6, 0, 0), (7, 1, 3))
    summary = tumbledown.check(
        model,
        material="stone",
        joints="dry",
        supports=["rock"],
        tie=[{"from_m": [0, 0.5, 2.8], "to_m": [6.5, 0.5, 2.8]}],
        event=[{"kind": "push", "match": "pier", "force_kn": [20, 0, 0], "over_s": 1}],
    )
    assert summary["verdict"] == "inconclusive" and "would buckle" in summary["reason"]


@pytest.mark.parametrize(
    ("ends", "cause"),
    [([[-5, 0, 0.2], [0, 0, 0.2]], "no masonry"), ([[5, -0.4, 0.2], [5, 0.4, 0.2]], "all the way")],
)
def test_a_tie_without_anchors_or_span_is_refused(ends, cause):
    with pytest.raises(InputError, match=cause):
        tumbledown.check("arch", tie=[{"from_m": ends[0], "to_m": ends[1]}])


@pytest.mark.long
def test_a_scan_goes_from_the_command_line_to_a_report(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    mesh = to_mesh(arch_on_piers())
    write_ply(tmp_path / "gate.ply", mesh._replace(vertices=1000 * mesh.vertices + 5e6))
    (tmp_path / "haunch.csv").write_text(
        "x;y;z\n5001500;5000000;5002700,5\n5002100;5000000;5003100\n"
    )
    line = "check gate.ply --scale 0.001 --material stone --courses 0.6,0.45,0.3 --thrust -o out"
    tie = "4997.8,5000.3,5001.95,5002.2,5000.3,5001.95,25"
    assert main([*line.split(), "--crack", "haunch.csv", "--tie", tie]) == 0
    assert "geometric factor of safety" in capsys.readouterr().out
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert all(words in page for words in ("Hinge between", "Crack haunch", "kN of tension"))
    (tmp_path / "haunch.csv").unlink()
    again = tumbledown.check("out/settings.toml")
    assert again["cracks"][0]["joints"] == 1 and len(again["ties"]) == 1
