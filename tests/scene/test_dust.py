"""Dust and debris go with the energy of what happens, and debris ends on the ground."""

import bpy
import numpy as np
import pytest
from pytest import approx
from scipy.spatial import cKDTree

from helpers import G, add_box, add_mesh, simulate
from tumbledown.geometry.solids import box
from tumbledown.model.structure import Mesh
from tumbledown.results.drifting import AGES, drift
from tumbledown.results.dust import find_bursts
from tumbledown.results.puffs import CLOUD_VOLUME, make_chips, make_puffs
from tumbledown.results.run import open_run
from tumbledown.scene.playback.tree import set_input


@pytest.mark.parametrize("engine", ["nscd", "bullet"])
def test_dust_goes_with_the_energy_of_each_landing(tmp_path, engine):
    drops = {"rests": 0, "low": 3, "high": 9, "steel": 9}
    meshes = {
        name: box((8 * k, 0, drop), (8 * k + 1, 1, drop + 1))
        for k, (name, drop) in enumerate(drops.items())
    }
    group = [{"match": "steel", "material": "steel"}]
    run = open_run(simulate(tmp_path, meshes, 1.6, engine=engine, group=group).folder)
    bursts, energies = find_bursts(run), run.result.mass_kg * G * list(drops.values())
    # Gravity's part is known only to within a frame: 0.4 of 7.7 m/s. Bullet adds a bounce of 2 m/s.
    error = 0.12 if engine == "nscd" else 0.2
    assert np.bincount(bursts.element, bursts.energy, 4) == approx(energies, rel=error)
    assert bursts.point[:, 2].max() < 0.7
    puffs, chips = make_puffs(run, bursts, 1), make_chips(run, bursts, 1)
    cloud = np.bincount(puffs.element, 4 / 3 * np.pi * puffs.radius**3, 4)
    assert cloud == approx(CLOUD_VOLUME * energies * (1, 1, 1, 0), rel=0.3)
    counts = np.bincount(chips.element, minlength=4)
    assert counts / counts.sum() == approx([0, 0.25, 0.75, 0], abs=0.03)
    assert (make_puffs(run, bursts, 3).radius ** 3).sum() == approx(3 * (puffs.radius**3).sum())


def test_a_removed_piece_goes_up_in_dust_where_it_stood(tmp_path):
    meshes = {"stays": box((0, 0, 0), (1, 1, 1)), "goes": box((8, 0, 0), (9, 1, 2))}
    event = [{"kind": "remove", "match": "goes", "at_s": 0.25}]
    run = open_run(simulate(tmp_path, meshes, 0.5, engine="nscd", event=event).folder)
    puffs = make_puffs(run, find_bursts(run), 1)
    assert 4 / 3 * np.pi * (puffs.radius**3).sum() == approx(2 * 200 * 0.4)  # m³, kJ/m³, m³/kJ
    assert puffs.point + run.result.origin_m == approx(puffs.point * 0 + (8.5, 0.5, 1), abs=0.7)
    assert np.interp(puffs.frame.min(), range(run.last + 1), run.result.times_s) > 0.2


def test_dust_of_a_landing_runs_out_along_the_ground_and_spreads(tmp_path):
    meshes = {"stays": box((-30, 0, 0), (-29, 1, 1)), "slab": box((-1, -1, 4), (1, 1, 4.4))}
    run = open_run(simulate(tmp_path, meshes, 1.25, engine="nscd").folder)
    puffs = make_puffs(run, find_bursts(run), 1)
    paths, cloud = drift(run, puffs), puffs.cloud
    places = paths.point - run.position(run.last)[1] * (1, 1, 0)
    out, up = np.hypot(places[..., 0], places[..., 1]), places[..., 2] - run.ground_level
    assert paths.point[0, :, :2] == approx(puffs.point[:, :2], abs=1e-5)
    assert up.min() > -1e-6
    assert (np.diff(out.mean(axis=1))[AGES[1:] < 4] > 0).all()
    later = np.searchsorted(AGES, 2)
    assert np.median(out[later]) > max(cloud, 2 * np.median(up[later]))
    assert np.percentile(up[later], 90) > 0.3 * cloud  # it is no film on the ground
    # No puff is left alone: nearly all overlap several others.
    nearest = cKDTree(places[later]).query(places[later], 5)[0][:, -1]
    assert (nearest < 2 * paths.reach[later]).mean() > 0.98


def test_a_piece_that_is_knocked_off_trails_dust(tmp_path):
    meshes = {"post": box((0, 0, 0), (1, 1, 9)), "stone": box((0.9, 0, 12), (1.9, 1, 13))}
    run = open_run(simulate(tmp_path, meshes, 1.6, engine="nscd").folder)
    puffs = make_puffs(run, find_bursts(run), 1)
    shed = (puffs.element == 1) & (puffs.frame < run.last)
    path = run.result.positions_m[puffs.frame[shed].round().astype(int), 1]
    assert np.ptp(path[:, 2]) > 2
    assert np.linalg.norm(puffs.point[shed] - path, axis=1).max() < 1.3


def chips_at(frame):
    bpy.context.scene.frame_set(frame)
    parts = bpy.context.evaluated_depsgraph_get().object_instances
    return np.array(
        [p.matrix_world.copy() for p in parts if p.is_instance and p.object.type == "MESH"]
    )


@pytest.mark.parametrize(
    ("engine", "scale"), [("nscd", 1), pytest.param("bullet", 0.1, marks=pytest.mark.long)]
)
def test_chips_come_to_rest_on_a_terrain(scene, engine, scale):
    def hills(x, y):
        return 0.03 * np.hypot(x - 10, y) * (1.2 + np.sin(x))

    scene.unit_settings.scale_length, scene.tumbledown.engine, scene.frame_end = scale, engine, 50
    add_box("post", np.array([8, 0, 0]) / scale, np.array([8.2, 0.2, 0.2]) / scale)
    add_box("stone", np.array([9.5, -0.5, 5]) / scale, np.array([10.5, 0.5, 6]) / scale)
    bpy.ops.tumbledown.build()
    bpy.ops.tumbledown.bake()
    x, y = np.mgrid[-10:30.1:0.5, -20:20.1:0.5].reshape(2, -1)
    corner = np.arange(81 * 81).reshape(81, 81)[:-1, :-1].reshape(-1, 1)
    add_mesh("hills", Mesh(np.c_[x, y, hills(x, y)] / scale, corner + np.array([0, 81, 82, 1])))
    bpy.ops.tumbledown.add_dust()
    assert np.abs(chips_at(10)[:, :3, :3]).max() * scale < 1e-3  # nothing has landed yet
    rested = chips_at(200)
    assert len(rested) > 30
    assert (chips_at(300) == rested).all()
    x, y, z = rested[:, :3, 3].T * scale
    beside = (np.hypot(x - 10, y) > 0.8) & (np.abs([x - 10, y]).max(axis=0) < 20)  # on the hills
    assert beside.mean() > 0.5
    assert (z - hills(x, y))[beside] == approx(0.03, abs=0.06)
    flying = np.array([chips_at(frame)[:, 2, 3] * scale for frame in range(25, 35)])
    rate = np.diff(flying, 2, axis=0) * 24**2
    assert np.median(rate[rate < -1]) == approx(-G, rel=0.01)


@pytest.mark.long
def test_the_dust_rendered_is_that_of_the_puffs_and_keeps_its_settings(scene, tmp_path):
    add_box("post", (-9, 0, 0), (-8.8, 0.2, 0.2))
    add_box("stone", (-0.5, -0.5, 5), (0.5, 0.5, 6))
    scene.tumbledown.engine, scene.frame_end, scene.tumbledown.results.dust = "nscd", 30, 1
    bpy.ops.tumbledown.build()
    bpy.ops.tumbledown.bake()
    modifier = scene.tumbledown.built["dust"].modifiers[0]
    for name, value in {"Wind": (4, 0, 0), "Detail": 0.4}.items():
        set_input(modifier, name, value)
    bpy.ops.tumbledown.bake()
    scene.tumbledown.built["playback"].hide_render = True
    scene.camera = camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    scene.collection.objects.link(camera)
    camera.data.type, camera.data.ortho_scale, camera.location.z = "ORTHO", 24, 30
    render, scene.cycles.samples, scene.cycles.use_denoising = scene.render, 4, False
    render.engine, render.film_transparent, render.filepath = (
        "CYCLES",
        True,
        str(tmp_path / "a.png"),
    )
    render.resolution_x = render.resolution_y = 48
    cover = {}
    for frame in (20, 49):
        scene.frame_set(frame)
        bpy.ops.render.render(write_still=True)
        cover[frame] = np.reshape(bpy.data.images.load(render.filepath).pixels, (48, 48, 4))[..., 3]
    assert cover[20].max() == 0
    assert cover[49].sum() / 4 > 4  # m²
    # It lands after 1 s, and 1 s later the wind has taken it less than 4 m.
    assert 2 < np.average(np.arange(48) / 2 - 11.75, weights=cover[49].sum(axis=0)) < 4
